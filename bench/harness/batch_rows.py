"""The rows for a data set: many short clips, each through one of many rooms."""

import pathlib
import resource
import shutil
import sys
from collections.abc import Sequence

import numpy as np
import soundfile

from figures import OURS, Figure, Race, Series, growth
from setting import Setting

CLIPS = 2000
ROOMS = 200
CHECKED_CLIPS = 20


class DataSet:
    """Mono clips of 2 to 6 s in 16 bits, and rooms of 0.3 to 1.5 s, paired at random."""

    def __init__(self, setting: Setting, rate: int) -> None:
        self.setting = setting
        self.folder = setting.scratch / f"data-{rate}"
        self.folder.mkdir(exist_ok=True)
        random = np.random.default_rng(0)
        for room in range(ROOMS):
            taps = int(random.uniform(0.3, 1.5) * rate)
            envelope = 1e-3 ** (np.arange(taps) / taps) * 4 / np.sqrt(taps)
            noise = random.uniform(-0.5, 0.5, taps)
            soundfile.write(self.folder / f"room{room}.wav", noise * envelope, rate, "FLOAT")
        for clip in range(CLIPS):
            samples = random.integers(-8000, 8000, int(random.uniform(2, 6) * rate), np.int16)
            with soundfile.SoundFile(self.folder / f"{clip}.wav", "w", rate, 1) as file:
                file.write(samples)

    def lines(self, count: int) -> list[list[pathlib.Path]]:
        rooms = np.random.default_rng(1).integers(ROOMS, size=count)
        return [
            [self.folder / name for name in (f"{n % CLIPS}.wav", f"wet/{n}.wav", f"room{room}.wav")]
            for n, room in enumerate(rooms)
        ]

    def trial(self, command: Sequence[object], count: int) -> tuple[float, float]:
        """CPU seconds of user and system, and the residual. The list is the last argument."""
        lines = self.lines(count)
        listed = self.folder / "list.tsv"
        listed.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))
        (self.folder / "wet").mkdir()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.setting.run([*command, listed])
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        residual = max(residual_db(*line) for line in lines[:: count // CHECKED_CLIPS])
        shutil.rmtree(self.folder / "wet")
        return after.ru_utime - before.ru_utime + after.ru_stime - before.ru_stime, residual


def residual_db(source: pathlib.Path, target: pathlib.Path, room: pathlib.Path) -> float:
    clip, actual, taps = (soundfile.read(path)[0] for path in (source, target, room))
    frames = len(clip) + len(taps) - 1
    size = 1 << frames.bit_length()
    exact = np.fft.irfft(np.fft.rfft(clip, size) * np.fft.rfft(taps, size))[:frames]
    return float(10 * np.log10(np.sum((actual - exact) ** 2) / np.sum(exact**2)))


def binfold(setting: Setting) -> list[object]:
    return [setting.program("binfold"), "render", "--backend", "cpu", "--quiet", "--batch"]


def race(setting: Setting, rate: int) -> Race:
    data = DataSet(setting, rate)
    script = pathlib.Path(__file__).with_name("scipy_batch.py")
    commands: dict[str, list[object]] = {OURS: binfold(setting), "SciPy": [sys.executable, script]}
    data.trial(commands[OURS], CLIPS)  # in a virtual machine, untouched memory is slow
    times = setting.in_turn(commands, lambda name: data.trial(commands[name], CLIPS))
    shutil.rmtree(data.folder)
    title = f"2,000 clips through 200 rooms, {rate // 1000} kHz"
    return Race(title, "s of CPU time", 3, 4, times, is_detail=rate != 48000)


def speed(setting: Setting) -> list[Figure]:
    return [race(setting, rate) for rate in (48000, 16000)]


def scaling(setting: Setting) -> list[Figure]:
    """At 16 kHz, where ten times the lines write 6 GB."""
    data = DataSet(setting, 16000)
    kibibytes = setting.scratch / "kibibytes"
    command = ["time", "-f", "%M", "-o", kibibytes, *binfold(setting)]
    counts = {"few": CLIPS, "many": 10 * CLIPS}
    memory = {name: Series() for name in counts}

    def trial(name: str) -> tuple[float, float]:
        result = data.trial(command, counts[name])
        memory[name].add(int(kibibytes.read_text()) * 1024 / 1e6)
        return result

    times = setting.in_turn(counts, trial)
    few, many = memory.values()
    shutil.rmtree(data.folder)
    return [
        growth("Batch CPU time, from 2,000 lines to 20,000", 11, times["few"], times["many"], " s"),
        growth("Batch memory, from 2,000 lines to 20,000", 1.05, few, many, " MB"),
    ]
