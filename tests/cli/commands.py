"""Runs `binfold` on files in the working folder."""

import json
import os
import subprocess

import numpy as np
import soundfile

from harness import BINFOLD, EXACT_DB, convolve, residual_db

RATE = 48000
ON_CPU = ("--backend", "cpu")
FILTER = ("--ir", "ir.wav", *ON_CPU)


def command(*words):
    return [os.fsencode(w if isinstance(w, bytes) else str(w)) for w in (BINFOLD, *words)]


def run(*words, status=0, **options):
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(command(*words), stderr=subprocess.PIPE, timeout=200, **options)
    done.said = done.stderr.decode()
    assert done.returncode == status, done.said
    return done


def tool(*words):
    """What another program prints."""
    return subprocess.run(words, capture_output=True, check=True).stdout.decode("latin-1")


def report(*words, **options):
    return json.loads(run(*words, "--json", **options).stdout)


def write(path, samples, rate=RATE, subtype="FLOAT", **options):
    """Returns what the file holds."""
    soundfile.write(path, samples, rate, subtype, **options)
    return read(path)


def read(path):
    return soundfile.read(path, always_2d=True)[0]


def render(*options):
    """From in.wav, by way of out.wav."""
    run("render", "in.wav", "out.wav", *options)
    return read("out.wav")


def taps_of(*options, inputs=1, fed=0, rate=RATE):
    """What each output makes of an impulse on input `fed`, and what the command said."""
    write("impulse.wav", np.eye(inputs)[fed:fed + 1], rate)
    said = run("render", "impulse.wav", "taps.wav", *options, *ON_CPU).said
    return read("taps.wav"), said


def refusal(*options):
    return run("info", *options, status=1).said


def parallel(audio, taps):
    """The exact result with a filter for each channel."""
    return np.column_stack([convolve(x, h) for x, h in zip(audio.T, taps.T, strict=True)])


def padded(samples, frames):
    return np.pad(samples, ((0, frames - len(samples)), (0, 0)))


def assert_exact(actual, exact):
    assert residual_db(actual, exact) <= EXACT_DB
