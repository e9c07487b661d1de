"""A list of clips as people render it with SciPy, at its best: in floats, each room read once."""

import functools
import sys

import numpy as np
import soundfile
from scipy.signal import fftconvolve  # type: ignore[import]


@functools.cache
def room(path: str) -> np.ndarray:
    taps: np.ndarray = soundfile.read(path, dtype="float32")[0]
    return taps


def main() -> None:
    with open(sys.argv[1]) as lines:
        for line in lines:
            source, target, filter_file = line.rstrip("\n").split("\t")
            clip, rate = soundfile.read(source, dtype="float32")
            soundfile.write(target, fftconvolve(clip, room(filter_file)), rate, "FLOAT")


if __name__ == "__main__":
    main()
