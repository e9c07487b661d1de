"""Runs binfold beside its peers, checks every output, and prints medians and ratios."""

import argparse
import json
import os
import pathlib
import platform
import re
import sys
import tempfile
from collections.abc import Callable

import batch_rows
import load_rows
import paired
import plot
import render_rows
from array_rows import arrays
from client_rows import CABINET, CROSSOVER, client
from figures import Figure, Race
from live_rows import Project, Size, fft, instances, matrix, paced, scaling
from moving_rows import moving
from setting import BUILD, RATE, Setting
from turning_rows import turning

PROJECTS = {
    "project-2048": Project(24, 2048, 128),
    "project-2048-gentle": Project(24, 2048, 128, tone="gentle"),
    "project-2048-steep": Project(24, 2048, 128, tone="steep"),
    "project-3s": Project(24, 3 * RATE, 128),
    "project-3s-steep": Project(24, 3 * RATE, 128, tone="steep"),
    "plugin-2048": Project(1, 2048, 64),
    "plugin-3s": Project(1, 3 * RATE, 64),
    "plugin-10s": Project(1, 10 * RATE, 64),
}
SIZES = {
    "true-stereo": Size(2, 2, "full", 10 * RATE, 64, 1 << 21),
    "16x16": Size(16, 16, "full", RATE, 128, 1 << 18),
    "64x64": Size(64, 64, "full", RATE, 256, 1 << 16),
}
ROWS: dict[str, Callable[[Setting], list[Figure]]] = {
    "project-2048": lambda s: paced(s, PROJECTS["project-2048"], required=4, goal=6),
    "project-2048-gentle": lambda s: paced(s, PROJECTS["project-2048-gentle"], required=4, goal=8),
    "project-2048-steep": lambda s: paced(s, PROJECTS["project-2048-steep"], required=4, goal=8),
    "project-3s": lambda s: paced(s, PROJECTS["project-3s"], required=3.5, goal=6),
    "project-3s-steep": lambda s: paced(s, PROJECTS["project-3s-steep"], required=4, goal=8),
    "plugin-2048": lambda s: paced(s, PROJECTS["plugin-2048"], required=3, goal=6),
    "plugin-3s": lambda s: paced(s, PROJECTS["plugin-3s"], required=3.5, goal=6),
    "plugin-10s": lambda s: paced(s, PROJECTS["plugin-10s"], required=5.5, goal=8),
    "instances": instances,
    "moving": moving,
    "turning": turning,
    "client": lambda s: client(s, CABINET),
    "crossover": lambda s: client(s, CROSSOVER),
    "true-stereo": lambda s: matrix(s, "True stereo", SIZES["true-stereo"], required=2, goal=4),
    "16x16": lambda s: matrix(s, "16x16", SIZES["16x16"], required=3, goal=6),
    "64x64": lambda s: matrix(s, "64x64", SIZES["64x64"], required=4.5, goal=8),
    "render": render_rows.speed,
    "batch": batch_rows.speed,
    "arrays": arrays,
    "batch-scaling": batch_rows.scaling,
    "load": load_rows.speed,
    "estimate": load_rows.estimate,
    "fft": fft,
    "scaling": scaling,
    "footprint": render_rows.footprint,
}


def describe_machine() -> str:
    found = re.search(r"^model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text(), re.M)
    processor = found.group(1) if found else platform.machine()
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{processor}, {len(os.sched_getaffinity(0))} cores, {system}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="It exits with 1 if binfold's output is wrong or a required figure is not met.",
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help="default all: " + " ".join(ROWS))
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="default 3")
    parser.add_argument("--json", type=pathlib.Path, default=BUILD / "results.json", metavar="FILE")
    parser.add_argument("--plot", type=pathlib.Path, default=BUILD / "results.svg", metavar="FILE")
    parser.add_argument("--no-build", action="store_true", help="install and build nothing first")
    parser.add_argument("--against", type=pathlib.Path, metavar="FOLDER",
                        help="compare with this other build of the bench preset, not with peers")
    arguments = parser.parse_args()
    for row in arguments.rows:
        if row not in ROWS:
            parser.error(f"there is no row '{row}'; choose from {' '.join(ROWS)}")
    if arguments.repeats < 1:
        parser.error("--repeats must be 1 or more")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    machine = describe_machine()
    print(f"{machine}; median of {arguments.repeats}")
    results: dict[str, list[Figure]] = {}
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=BUILD) as scratch:
        setting = Setting(BUILD, pathlib.Path(scratch), arguments.repeats)
        if arguments.against:
            are_right = [
                paired.compare(row, setting, PROJECTS.get(row) or SIZES.get(row),
                               arguments.against.resolve())
                for row in arguments.rows or ROWS
            ]
            return 0 if all(are_right) else 1
        for row in arguments.rows or ROWS:
            results[row] = ROWS[row](setting)
            for figure in results[row]:
                print("", *figure.lines(), sep="\n", flush=True)

    rows = {row: [figure.as_json() for figure in found] for row, found in results.items()}
    document = {"machine": machine, "repeats": arguments.repeats, "rows": rows}
    arguments.json.write_text(json.dumps(document, indent=1) + "\n")
    print(f"\nWrote {arguments.json}")
    figures = [figure for found in results.values() for figure in found]
    if races := [race for race in figures if isinstance(race, Race) and not race.is_detail]:
        arguments.plot.write_text(plot.svg(races, machine))
        print(f"Wrote {arguments.plot}")
    return 0 if all(figure.verdict.endswith("met") for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
