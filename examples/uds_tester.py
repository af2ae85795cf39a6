"""A scan tool made of udsoncan and can-isotp. Run `acnet up` first.

Identifiers and data are in hex; docs/reference/diagnostics.md lists them.
"""

import argparse
import logging
import sys
import time
from typing import Any

import can
import isotp
import udsoncan
from udsoncan.client import Client
from udsoncan.connections import PythonIsoTpConnection
from udsoncan.exceptions import NegativeResponseException, TimeoutException

REQUEST_AND_RESPONSE_IDS = {
    "acamp": (0x744, 0x764),
    "ecm": (0x7E0, 0x7E8),
    "bcm": (0x745, 0x765),
    "ipdm": (0x74D, 0x76D),
    "meter": (0x743, 0x763),
}
EXTENDED_SESSION, ANY_STATUS, SHORT_TERM_ADJUSTMENT, RETURN_CONTROL = 0x03, 0xFF, 0x03, 0x00


class RawBytes(udsoncan.DidCodec):
    def encode(self, *values: Any) -> bytes:
        return bytes(values[0])

    def decode(self, did_payload: bytes) -> bytes:
        return did_payload

    def __len__(self) -> int:
        raise udsoncan.DidCodec.ReadAllRemainingData


def data_of(response: Any) -> Any:
    """udsoncan's types allow for no response at all, which only a suppressed one gives."""
    return response.service_data


def codes(client: Client, _: argparse.Namespace) -> None:
    for dtc in data_of(client.get_dtc_by_status_mask(ANY_STATUS)).dtcs:
        name = f"{'PCBU'[dtc.id >> 22]}{dtc.id >> 8 & 0x3FFF:04X}"
        print(name, "current" if dtc.status.test_failed else "history")


def clear(client: Client, _: argparse.Namespace) -> None:
    client.clear_dtc()


def read(client: Client, args: argparse.Namespace) -> None:
    print(data_of(client.read_data_by_identifier(args.id)).values[args.id].hex().upper())


def write(client: Client, args: argparse.Namespace) -> None:
    client.change_session(EXTENDED_SESSION)
    client.write_data_by_identifier(args.id, args.data)


def test(client: Client, args: argparse.Namespace) -> None:
    client.change_session(EXTENDED_SESSION)
    client.io_control(args.id, SHORT_TERM_ADJUSTMENT, [args.data])
    for _ in range(args.seconds):
        time.sleep(1)
        client.tester_present()
    client.io_control(args.id, RETURN_CONTROL)


def routine(client: Client, args: argparse.Namespace) -> None:
    client.change_session(EXTENDED_SESSION)
    client.start_routine(args.id)
    while data_of(client.get_routine_result(args.id)).routine_status_record == b"\x01":
        time.sleep(0.5)
    print("done")


def identifier(text: str) -> int:
    return int(text, 16)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=29536, help="the port of `acnet bus`")
    parser.add_argument("ecu", choices=REQUEST_AND_RESPONSE_IDS)
    actions = parser.add_subparsers(required=True)
    for action, operands, summary in [
        (codes, 0, "list the trouble codes"),
        (clear, 0, "clear them"),
        (read, 1, "read an identifier"),
        (write, 2, "change a workshop setting"),
        (test, 2, "run an active test"),
        (routine, 1, "run a routine to its end"),
    ]:
        command = actions.add_parser(action.__name__, help=summary)
        command.set_defaults(action=action)
        if operands >= 1:
            command.add_argument("id", type=identifier)
        if operands >= 2:
            command.add_argument("data", type=bytes.fromhex)
        if action is test:
            command.add_argument("--seconds", type=int, default=5)
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    logging.disable(logging.ERROR)  # The libraries also log what they raise.
    request_id, response_id = REQUEST_AND_RESPONSE_IDS[args.ecu]
    address = isotp.Address(txid=request_id, rxid=response_id)
    with (
        can.Bus("vcan0", "socketcand", host="127.0.0.1", port=args.port, tcp_tune=True) as bus,
        Client(PythonIsoTpConnection(isotp.CanStack(bus, address=address))) as client,
    ):
        client.set_config("data_identifiers", {"default": RawBytes})
        client.set_config("input_output", {"default": RawBytes})
        args.action(client, args)


if __name__ == "__main__":
    try:
        main()
    except (NegativeResponseException, TimeoutException, ValueError, OSError, can.CanError) as error:
        sys.exit(f"error: {error}")
