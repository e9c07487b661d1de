"""`binfold measure`: each bad recording is refused with its cause, and hard ones are not."""

import pathlib

import numpy as np
import pytest
from rooms import RATE, SHORT, measure, read, record, room, run, speaker, write
from scipy import signal

from harness import FIELD, needs_field, noise

ROOM = room(0.3, delay=200)
START = 7000 + int(1.7 * RATE)  # of the sweep in a recording; it lasts 2.3 s


def sweep_with(*options):
    run("measure", "--write-sweep", "sweep.wav", *SHORT, *options)
    return read("sweep.wav")


def refusal(recording, *options, status=1):
    pathlib.Path("ir.wav").write_text("earlier")
    said = run("measure", "ir.wav", "--from", write("r.wav", recording), *options,
               status=status).stderr
    assert pathlib.Path("ir.wav").read_text() == "earlier"
    return said


def without(samples, seconds, frames):
    at = START + int(seconds * RATE)
    return np.delete(samples, np.s_[at:at + frames], axis=0)


def silenced(samples, seconds, frames):
    at = START + int(seconds * RATE)
    return np.concatenate([samples[:at], np.zeros((frames, 1)), samples[at + frames:]])


@pytest.mark.parametrize("spoil, cause", [
    (lambda r: np.clip(r, -0.9 * abs(r).max(), 1), "channel 1 clipped at"),
    (lambda r: np.clip(40 * r, -1, 1), "channel 1 clipped at"),
    (lambda r: 0 * r, "channel 1 is silent"),
    (lambda r: np.hstack([r, 0 * r]), "channel 2 is silent"),
    (lambda r: r[:0], "holds no audio"),
    (lambda r: r[:START + 2 * RATE], "cut short: it ends 0.3"),
    (lambda r: r[START + RATE // 2:], "cut short: it begins 0.50"),
    (lambda r: noise(len(r), 1) * np.sin(np.arange(len(r)) / 5000)[:, None] ** 4, "holds no sweep"),
    (lambda r: np.sin(np.arange(len(r)) / 20) / 9 + noise(len(r), 1)[:, 0] / 1e4, "holds no sweep"),
    (lambda r: record(sweep_with("--seconds", 3), [[ROOM]]), "or another"),
    (lambda r: record(sweep_with("--range", "20:20000"), [[ROOM]]), "or another"),
    (lambda r: r[::-1], "or another"),
    (lambda r: without(r, 3, 256), "dropout, or another sweep: 256 frames are missing"),
    (lambda r: r * np.nan, "not numbers"),
    *((lambda r, at=at, frames=frames, how=how: how(r, at, frames), "dropout")
      for at, frames in [(0.7, 1024), (1.3, 64), (2.1, 256)] for how in (without, silenced)),
])
def test_a_spoilt_recording_is_refused(spoil, cause):
    assert cause in refusal(spoil(record(sweep_with(), [[ROOM]])), *SHORT)


@pytest.mark.parametrize("top, cause", [(18000, "dropout"), (22000, "or another")])
def test_a_sweep_that_is_nearly_the_given_one_is_refused(top, cause):
    given, played = (signal.chirp(np.arange(5 * RATE) / RATE, 20, 5, hz, "log")[:, None] / 4
                     for hz in (20000, top))
    assert cause in refusal(record(played, [[ROOM]]), "--sweep", write("s.wav", given))


def test_a_dropout_in_the_player_and_a_missing_take_are_too():
    sweep = sweep_with()
    assert "dropout" in refusal(record(silenced(sweep, 1, 256), [[ROOM]]), *SHORT)
    sweep = sweep_with("--inputs", 2)
    assert "not heard" in refusal(record(sweep, [[ROOM], [[0.0]]]), "--sweep", "sweep.wav")
    recording = record(sweep_with("--repeat", 2), [[ROOM]])
    assert "do not agree" in refusal(without(recording, 3, 100)[START - 9000:], "--sweep",
                                     "sweep.wav")


@pytest.mark.parametrize("harden, subtype", [
    (lambda s: record(s / 8, [[[1.0]]], 0), "PCM_16"),
    (lambda s: record(s / abs(s).max(), [[[1.0]]], 0), "PCM_24"),
    (lambda s: record(np.tanh(60 * s) / 60, [[speaker(high=5000)]]), "FLOAT"),
    (lambda s: record(s, [[ROOM]], 3e-3), "FLOAT"),
    (lambda s: record(s, [[ROOM]]) + 0.5 * (np.arange(len(s) + 19000) == 3000)[:, None], "FLOAT"),
    (lambda s: record(s, [[ROOM]]) + 0.003 * np.sin(np.arange(len(s) + 19000) / 152.8)[:, None],
     "FLOAT"),
])
def test_a_faint_loud_distorted_or_noisy_one_is_not(harden, subtype):
    recording = write("r.wav", harden(sweep_with()), subtype=subtype)
    assert measure("--from", recording, *SHORT)[1]["paths"][0]["delay_frames"] < 600


@needs_field
@pytest.mark.parametrize("seconds", [4.6, 5.5, 6.5, 7.8])
def test_a_dropout_is_found_in_a_real_recording(seconds):
    recording = read(FIELD / "sweep_recorded_room.wav")
    spoilt = without(recording, seconds - START / RATE, 128)
    assert "dropout" in refusal(spoilt, "--sweep", FIELD / "sweep_played.wav")


@pytest.mark.parametrize("arguments, cause", [
    ("ir.wav", "give --play and --record"),
    ("ir.wav --play a:b", "go together"),
    ("r.wav --from ./r.wav", "would be lost"),
    ("ir.flac --from r.wav", "keeps every sample"),
    ("ir.wav --from r.wav --sweep r.wav --level -6", "leave out its other options"),
    ("ir.wav --from r.wav --range 100:150", "an octave or more"),
    ("ir.wav --from r.wav --plot ir.jpg", ".png or .svg"),
    ("ir.wav --from r.wav --reference left", "a channel's number"),
])
def test_wrong_usage_is_named(arguments, cause):
    write("r.wav", noise(100, 1))
    assert cause in run("measure", *arguments.split(), status=2).stderr
