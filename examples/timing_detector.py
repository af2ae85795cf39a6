"""An intrusion detector that looks at nothing but when each ID comes.

    acnet run dataset --out data
    python examples/timing_detector.py data/quiet.reference.labels.csv data/*.labels.csv

It learns each ID's period from the first file. In the others, a frame that comes less than half a period
after the last of its ID is an alarm. The labels serve only to mark its work.
"""

import argparse
import csv
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

# An ID with fewer frames, such as a scan tool's, has no period.
LEAST_FRAMES = 100


def frames(path: Path) -> Iterator[tuple[float | None, dict[str, str]]]:
    """Each row, with the seconds since the last frame of its ID."""
    last_s: dict[str, float] = {}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            time_s = float(row["time_s"])
            yield (time_s - last_s[row["id"]] if row["id"] in last_s else None), row
            last_s[row["id"]] = time_s


def learn(quiet: Path) -> dict[str, float]:
    """The shortest gap that is no alarm, for each ID."""
    gaps_s = defaultdict(list)
    for gap_s, row in frames(quiet):
        if gap_s is not None:
            gaps_s[row["id"]].append(gap_s)
    return {
        id: statistics.median(gaps) / 2 if len(gaps) >= LEAST_FRAMES else 0 for id, gaps in gaps_s.items()
    }


def mark(path: Path, least_gaps_s: dict[str, float]) -> str:
    # A stranger is held to the pace of the fastest ID.
    strangers_s = min(gap_s for gap_s in least_gaps_s.values() if gap_s > 0)
    counts: Counter[tuple[bool, bool]] = Counter()
    for gap_s, row in frames(path):
        is_alarm = gap_s is not None and gap_s < least_gaps_s.get(row["id"], strangers_s)
        counts[bool(row["attack"]), is_alarm] += 1
    caught, missed, false, passed = (counts[it, alarm] for it in (True, False) for alarm in (True, False))
    return (
        f"caught {caught} of {caught + missed} attack frames; {false} false alarms in {false + passed} others"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("quiet", type=Path, help="the labels of a run with no attack")
    parser.add_argument("labels", type=Path, nargs="+", help="those of the runs to judge")
    args = parser.parse_args()
    least_gaps_s = learn(args.quiet)
    for path in args.labels:
        print(f"{path.name}: {mark(path, least_gaps_s)}")


if __name__ == "__main__":
    main()
