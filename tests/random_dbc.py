"""Seeded DBC files with every kind of signal, which cantools writes."""

from random import Random
from typing import Any

from cantools.database import Database, Message, Signal
from cantools.database.conversion import BaseConversion

SCALES: list[tuple[float, float]] = [
    (1, 0),
    (0.1, -40),
    (0.015625, 0),
    (-0.5, 3.25),
    (100 / 255, 0),
    (1e-7, -210),
    (250, 0),
]
LENGTHS = [1, 2, 3, 5, 8, 8, 8, 12, 20, 64]


def signals_between(
    dice: Random, first_byte: int, end_byte: int, prefix: str, **options: Any
) -> list[Signal]:
    """Signals of one byte order, side by side with gaps."""
    is_big, bit, signals = dice.random() < 0.5, 8 * first_byte, []
    while (bit := bit + dice.randrange(3)) < 8 * end_byte:
        bits = min(dice.choice([1, 1, 2, 4, 7, 8, 12, 16, 24, 32, 33, 64]), 8 * end_byte - bit)
        is_float = bits in (32, 64) and dice.random() < 0.6
        names: Any = {0: "Off", 1: "On, or so"} if bits == 2 else None
        scale, offset = dice.choice(SCALES)
        options["conversion"] = BaseConversion.factory(scale, offset, names, is_float)
        options["byte_order"] = "big_endian" if is_big else "little_endian"
        options["unit"], options["is_signed"] = dice.choice([None, "°C", "km/h"]), dice.random() < 0.4
        # Past 32 letters a name goes into an attribute.
        name = f"{prefix}_{bit}" + dice.choice(["", "", "_with_a_name_that_is_too_long_for_a_dbc"])
        signals.append(Signal(name, bit ^ 7 if is_big else bit, bits, **options))
        bit += bits
    return signals


def multiplexed(dice: Random, length: int, prefix: str) -> list[Signal]:
    """Some have pages within a page, and signals that are on several pages."""
    outer, inner = f"{prefix}_Outer", f"{prefix}_Inner"
    signals = [Signal(outer, 0, 2, is_multiplexer=True)]
    pages = [(outer, [0]), (outer, [1]), (outer, [2]), (outer, [3])]
    if dice.random() < 0.5:
        signals.append(
            Signal(inner, 4, 1, is_multiplexer=True, multiplexer_signal=outer, multiplexer_ids=[3])
        )
        pages = [(outer, [0, 2]), (outer, [1]), (inner, [0]), (inner, [1])]
    for place, (switch, ids) in enumerate(pages):
        signals += signals_between(
            dice, 1, length, f"{prefix}_{place}", multiplexer_signal=switch, multiplexer_ids=ids
        )
    return signals


def random_database(dice: Random, count: int) -> Database:
    """None of its IDs is one of the car's."""
    messages = []
    for number in range(count):
        length, is_extended, name = dice.choice(LENGTHS), dice.random() < 0.4, f"M{number}"
        if length > 1 and dice.random() < 0.3:
            signals = multiplexed(dice, length, name)
        else:
            middle = dice.randrange(length + 1)
            signals = signals_between(dice, 0, middle, name) + signals_between(dice, middle, length, name)
        frame_id = 1 + number + (dice.randrange(1 << 20) << 9 if is_extended else 0)
        messages.append(
            Message(
                frame_id,
                name,
                length,
                signals,
                is_extended_frame=is_extended,
                senders=["Rest"],
            )
        )
    return Database(messages)
