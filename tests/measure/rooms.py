"""Simulated loudspeakers and rooms, and responses worked out with no help from binfold."""

import json
import subprocess

import numpy as np
import soundfile
from scipy import signal

from harness import BINFOLD, SEED, convolve

RATE = 48000
AUDIBLE = np.geomspace(30, 18000, 400)
SHORT = ["--seconds", "2", "--tail", "1"]  # a quicker sweep


def run(*arguments, status=0, **options):
    result = subprocess.run([BINFOLD, *map(str, arguments)], text=True, capture_output=True,
                            timeout=100, **options)
    assert result.returncode == status, result.stderr
    return result


def measure(*arguments, **options):
    """The taps by channel, and the report."""
    result = run("measure", "ir.wav", "--json", *arguments, **options)
    return read("ir.wav"), json.loads(result.stdout) | {"said": result.stderr}


def read(path):
    return soundfile.read(path, always_2d=True)[0]


def write(path, samples, rate=RATE, subtype="FLOAT"):
    soundfile.write(path, samples, rate, subtype)
    return path


def peak(hz, db, q):
    gain, angle = 10 ** (db / 40), 2 * np.pi * hz / RATE
    alpha, middle = np.sin(angle) / (2 * q), -2 * np.cos(angle)
    return np.array([[1 + alpha * gain, middle, 1 - alpha * gain,
                      1 + alpha / gain, middle, 1 - alpha / gain]]) / (1 + alpha / gain)


def speaker(*peaks, low=25, high=None, delay=0, frames=RATE // 2):
    sections = [signal.butter(2, low, "high", fs=RATE, output="sos"), *(peak(*p) for p in peaks)]
    sections += [signal.butter(4, high, fs=RATE, output="sos")] if high else []
    return signal.sosfilt(np.vstack(sections), signal.unit_impulse(frames, delay))


def room(seconds=0.3, salt=0, **speakers):
    """A speaker with modes, and a diffuse tail that decays by 60 dB in so many seconds."""
    time = np.arange(int(1.5 * seconds * RATE)) / RATE
    tail = np.random.default_rng([SEED, salt]).standard_normal(len(time)) * 1e-3 ** (time / seconds)
    tail *= 0.5 / np.linalg.norm(tail)
    tail[0] = 1
    return convolve(speaker((52 + 9 * salt, 9, 6), (130, 7, 4), (300, -4, 1), **speakers), tail) / 2


def record(played, paths, noise=1e-5, lead=7000):
    """`paths` are by input, and then by output."""
    frames = lead + len(played) + RATE // 4
    recording = np.random.default_rng(SEED).standard_normal((frames, len(paths[0]))) * noise
    for sweep, row in zip(played.T, paths, strict=True):
        for channel, taps in zip(recording.T, row):
            sound = convolve(sweep, taps)[:frames - lead]
            channel[lead:lead + len(sound)] += sound
    return recording


def gains(taps, hz=AUDIBLE, rate=RATE):
    size = 1 << 20
    return np.fft.rfft(taps, size)[np.rint(hz * size / rate).astype(int)]


def levels(taps, hz=AUDIBLE, octaves=0, rate=RATE):
    """In dB: at each frequency, or the mean power in a band around it."""
    if not octaves:
        return 20 * np.log10(abs(gains(taps, hz, rate)))
    size = 1 << 20
    sums = np.cumsum(abs(np.fft.rfft(taps, size)) ** 2)
    low, high = (np.rint(np.minimum(hz * 2 ** (side * octaves / 2) / rate, 0.5) * size).astype(int)
                 for side in (-1, 1))
    return 10 * np.log10((sums[high] - sums[low]) / (high - low))


def miss_db(taps, wanted, hz=AUDIBLE, octaves=0):
    return abs(levels(taps, hz, octaves) - levels(wanted, hz, octaves)).max()


def taps_of(config, inputs=1):
    """The config's filter for each channel, and what `info` says of it."""
    with open("c.conf", "w") as file:
        print(config, file=file)
    write("click.wav", np.ones((1, inputs)))
    run("render", "click.wav", "taps.wav", "--ir", "c.conf")
    return read("taps.wav"), json.loads(run("info", "--ir", "c.conf", "--inputs", inputs,
                                            "--json").stdout)
