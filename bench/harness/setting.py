"""Where a run finds its programs and puts its files."""

import dataclasses
import json
import math
import os
import pathlib
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any

from figures import Series

RATE = 48000
BUILD = pathlib.Path(__file__).resolve().parents[2] / "build/bench"


@dataclasses.dataclass
class Setting:
    build: pathlib.Path
    scratch: pathlib.Path
    repeats: int

    def program(self, name: str) -> pathlib.Path:
        return self.build / "bin" / name

    def run(self, command: Sequence[object], stdin: IO[bytes] | None = None) -> str:
        """Returns what the command printed, and ends the benchmark if it fails."""
        words = [str(word) for word in command]
        # BruteFIR writes its defaults and its FFT plans into the home folder.
        places = {"HOME": str(self.scratch), "LV2_PATH": f"{self.build}/lv2:/usr/lib/lv2"}
        done = subprocess.run(
            words,
            stdin=stdin or subprocess.DEVNULL,
            env=os.environ | places,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(f"{' '.join(words)}\nfailed with status {done.returncode}:\n{done.stderr}")
        return done.stdout

    def reports(
        self, command: Sequence[object], stdin: IO[bytes] | None = None
    ) -> list[dict[str, Any]]:
        """The lines of JSON among what the command printed, with NaN for each null."""
        lines = [line for line in self.run(command, stdin).splitlines() if line.startswith("{")]
        return [
            {key: math.nan if value is None else value for key, value in json.loads(line).items()}
            for line in lines
        ]

    def in_turn(
        self, names: Iterable[str], trial: Callable[[str], tuple[float, float | None]]
    ) -> dict[str, Series]:
        """Runs each contender once, then each again, so that drift touches all alike."""
        results = {name: Series() for name in names}
        for _ in range(self.repeats):
            for name, series in results.items():
                series.add(*trial(name))
        return results


Trial = Callable[[Setting], tuple[float, float | None]]  # a cost, and the residual
