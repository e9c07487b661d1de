#!/usr/bin/python3
"""Runs `binfold jack` for a long time, swapping two 10 s filters, and checks every sample.

    tests/jack/soak.py [MINUTES [OPTION...]]      20 by default; the options go to the client

It uses the build in build/test, or in BINFOLD_BUILD, and a private jackd at 64 frames. The fades
are part of the expected signal, so the samples during a swap are checked too.
"""

import pathlib
import random
import sys
import tempfile
import time

import numpy as np

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "support"))

from harness import EXACT_DB, SEED, convolve, decaying_noise, residual_db  # noqa: E402
from stage import FADE, RATE, Client, Jackd, Probe, write_filter  # noqa: E402

PERIOD = 64
LENGTH = 10 * RATE
STRETCH = 20 * RATE
MARKS = (0.25, 0.75)  # each filter's third channel is one tap, which shows when it took over
MOST_GROWTH = 1.05


class Checker:
    """Takes the recording a stretch at a time."""

    def __init__(self, filters):
        self.filters = [taps.astype(np.float64) for taps in filters]
        self.history = np.zeros((LENGTH, 2))
        self.frames = 0
        self.swaps = []
        self.was_fading = False

    def find_swaps(self, recording):
        played, heard = (x[:, 2].astype(np.float64).reshape(-1, PERIOD)
                         for x in (recording.inputs, recording.outputs))
        gains = np.sum(played * heard, axis=1) / np.sum(played * played, axis=1)
        is_fading = np.minimum(abs(gains - MARKS[0]), abs(gains - MARKS[1])) > 1e-4
        starts = is_fading & ~np.append(self.was_fading, is_fading[:-1])
        self.swaps += list(self.frames + PERIOD * np.nonzero(starts)[0])
        self.was_fading = is_fading[-1]

    def second_share(self, start, frames):
        """How much of each frame of input goes to the second filter."""
        finished = sum(swap + FADE < start for swap in self.swaps)
        share = np.full(frames, finished % 2, np.float64)
        for index, swap in enumerate(self.swaps[finished:], finished):
            position = np.clip((start + np.arange(frames) - swap) / FADE, 0, 1)
            share += (-1)**index * position**2 * (3 - 2 * position)
        return share

    def residual_db(self, recording):
        assert recording.is_whole(self.frames), "the server lost a cycle"
        self.find_swaps(recording)
        signal = np.vstack([self.history, recording.inputs[:, :2]])
        share = self.second_share(self.frames - LENGTH, len(signal))
        exact = np.stack([
            sum(convolve(signal[:, c] * weight, taps[:, c])[LENGTH:len(signal)]
                for weight, taps in zip((1 - share, share), self.filters)) for c in range(2)], 1)
        self.history = signal[-LENGTH:]
        self.frames += len(exact)
        return residual_db(recording.outputs[:, :2], exact)


def footprint(pid):
    """Resident MiB of its own (JACK maps far more, shared), threads and open files."""
    folder = pathlib.Path(f"/proc/{pid}")
    fields = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    return (int(fields["RssAnon"].split()[0]) / 1024, int(fields["Threads"]),
            len(list((folder / "fd").iterdir())))


def summarize(footprints):
    """Memory by its median: after a few short pauses in a row, one more tail is still ringing."""
    return np.array([np.median(footprints[:, 0]), *footprints[:, 1:].max(axis=0)])


def soak(folder, minutes, options):
    filters = [decaying_noise(LENGTH, 2, salt) for salt in (1, 2)]
    files = [write_filter(folder / f"{mark}.wav", np.column_stack([taps, mark * np.eye(LENGTH, 1)]))
             for taps, mark in zip(filters, MARKS)]
    checker, pauses, residuals, footprints, loads = Checker(filters), random.Random(SEED), [], [], 0
    with Jackd("soak", PERIOD) as server:
        with Client(server, "--ir", files[0], "--inputs", 3, *options) as client:
            with Probe(server, 3, 3) as probe:
                while checker.frames < minutes * 60 * RATE:
                    probe.play(int(pauses.uniform(3, 5) * RATE))
                    loads += 1
                    client.order(f"load {files[loads % 2]}")
                    footprints.append(footprint(client.process.pid))
                    if probe.frames() >= STRETCH:
                        residuals.append(checker.residual_db(probe.take(STRETCH)))
                        status = client.status()
                        print(f"{checker.frames // RATE:5} s {len(checker.swaps):4} swaps "
                              f"{residuals[-1]:7.1f} dB {footprints[-1][0]:6.1f} MiB "
                              f"load {status['load']:5.1%} late {status['late']}", flush=True)
    assert len(checker.swaps) > loads / 2, "the swaps were not seen"
    return max(residuals), np.array(footprints)


def main():
    minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 20
    began = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="binfold-") as folder:
        worst, footprints = soak(pathlib.Path(folder), minutes, sys.argv[2:])
    first, *_, last = (summarize(part) for part in np.array_split(footprints, 4))
    print(f"{time.monotonic() - began:.0f} s in all; the worst stretch was at {worst:.1f} dB")
    for name, early, late in zip(("median MiB", "most threads", "most open files"), first, last):
        print(f"{name}: {early:.1f} in the first quarter, {late:.1f} in the last")
    return 0 if worst < EXACT_DB and np.all(last <= MOST_GROWTH * first) else 1


if __name__ == "__main__":
    sys.exit(main())
