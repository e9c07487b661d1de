"""What render computes: routing, length, alignment, mix and batches."""

import json
import os
import pathlib
import pty
import re
import subprocess
import time

import numpy as np
import pytest

from commands import (
    FILTER,
    ON_CPU,
    assert_exact,
    command,
    padded,
    parallel,
    read,
    render,
    report,
    run,
    write,
)
from harness import convolve, decaying_noise, noise, residual_db

ENGINES = [
    "--backend cpu",
    "--backend cpu --threads 1",
    "--backend cpu --block 37",
    "--backend cpu --block 256 --latency 20000",
    "--backend direct",
]


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_gives_the_whole_convolution_with_dry_in_time(audio, engine):
    taps = write("ir.wav", decaying_noise(301, 2))
    exact = 10 ** (-6 / 20) * parallel(audio, taps)
    exact += 10 ** (-3 / 20) * padded(audio, len(exact))
    assert_exact(render("--ir", "ir.wav", "--wet", -6, "--dry=-3", *engine.split()), exact)


@pytest.mark.parametrize("frames", [1, 16383, 16384, 16385, 32768])
def test_lengths_around_a_chunk(taps, frames):
    audio = write("in.wav", noise(frames, 2))
    assert_exact(render(*FILTER), parallel(audio, taps))
    assert_exact(render(*FILTER, "--no-tail", "--dry", 0), parallel(audio, taps)[:frames] + audio)


def test_long_filter_on_long_audio():
    audio = write("in.wav", noise(700000, 1))
    taps = write("ir.wav", decaying_noise(150000, 1))
    exact = parallel(audio, taps)
    assert_exact(render(*FILTER, "--dry", 0), exact + padded(audio, len(exact)))


def test_split_has_the_dry_signal_on_every_output():
    audio = write("in.wav", noise(5000, 1))
    taps = write("ir.wav", decaying_noise(500, 3))
    exact = parallel(np.tile(audio, 3), taps)
    assert_exact(render(*FILTER, "--dry", 0), exact + padded(audio, len(exact)))


def test_true_stereo(audio):
    taps = write("ir.wav", decaying_noise(500, 4))
    exact = parallel(audio[:, [0, 0]], taps[:, :2]) + parallel(audio[:, [1, 1]], taps[:, 2:])
    assert_exact(render(*FILTER), exact)


def test_many_inputs_to_fewer_outputs():
    audio = write("in.wav", noise(9000, 5))
    taps = write("ir.wav", decaying_noise(500, 1))
    exact = sum(convolve(x, h) for x, h in zip(audio.T, taps.reshape(5, 100)))
    assert_exact(render(*FILTER, "--layout", "packed:5"), exact[:, None])


def test_wet_off_leaves_the_input(audio, taps):
    assert np.array_equal(render(*FILTER, "--wet", "off", "--dry", 0, "--no-tail"), audio)


@pytest.mark.parametrize("engine", ["--backend cpu", "--backend direct"])
@pytest.mark.parametrize("latency", ["peak", 100])
def test_declared_latency_is_removed_and_dry_is_aligned(audio, engine, latency):
    write("ir.wav", np.eye(150)[100] / 4)
    output = render("--ir", "ir.wav", "--filter-latency", latency, "--dry", 0, *engine.split())
    assert_exact(output, 1.25 * padded(audio, len(audio) + 49))


@pytest.mark.parametrize("filter_", ["--highcut 12000 --phase linear", "--ir 44100.wav"])
def test_the_delay_of_a_design_or_of_resampling_is_removed(filter_):
    tone = np.sin(np.arange(20000) * 0.1) * np.hanning(20000) / 2
    audio = write("in.wav", tone)
    write("44100.wav", [1.0], 44100)
    assert residual_db(render(*filter_.split(), *ON_CPU, "--no-tail"), audio) < -45


def test_shaping_options_reach_the_filter():
    write("in.wav", [1.0])
    taps = write("ir.wav", decaying_noise(4800, 1))
    output = render(*FILTER, "--trim-start", 10, "--predelay", 5, "--length", 50)
    assert len(output) == 240 + 2400
    assert np.abs(output[:240]).max() < 1e-7
    assert_exact(output[800:1400], taps[1040:1640])
    assert np.sum(render(*FILTER, "--normalize") ** 2) == pytest.approx(1, 1e-5)


@pytest.mark.parametrize("engine", ["--backend cpu", "--backend direct"])
def test_nan_and_infinity_are_read_as_zero(audio, engine):
    taps = write("ir.wav", decaying_noise(100, 2))
    audio[[0, 20000, 40000], [0, 1, 1]] = np.nan, np.inf, -np.inf
    write("in.wav", audio)
    done = run("render", "in.wav", "out.wav", "--ir", "ir.wav", "--dry", 0, *engine.split())
    clean = np.nan_to_num(audio, nan=0, posinf=0, neginf=0)
    assert_exact(read("out.wav"), parallel(clean, taps) + padded(clean, 40100))
    assert "in.wav: 3 samples were NaN or infinite" in done.said


def test_it_ends_with_one_line_or_json_or_nothing(audio, taps):
    peak_db = 20 * np.log10(np.abs(parallel(audio, taps)).max())
    last = run("render", "in.wav", "out.wav", *FILTER).said.splitlines()[-1]
    assert re.fullmatch(rf"out.wav: 0.9 s on CPU.*x real time, peak {peak_db:+.1f} dBFS", last)
    assert run("render", "in.wav", "out.wav", *FILTER, "--quiet").said == ""
    result = report("render", "in.wav", "out.wav", *FILTER)
    assert result["peak_db"] == pytest.approx(peak_db, abs=1e-4)
    expected = {"error": None, "backend": "cpu", "frames": 43001, "format": "f32", "outputs": 2}
    assert result.items() >= expected.items()


def test_progress_is_shown_on_a_terminal(audio, taps):
    sound = pathlib.Path("in.wav").read_bytes()
    ours, theirs = pty.openpty()
    words = command("render", "-", "out.wav", *FILTER)
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=theirs) as process:
        # A pipe holds 64 KiB, so this returns once the first chunk has been read.
        process.stdin.write(sound[:250000])
        process.stdin.flush()
        time.sleep(0.15)
        process.stdin.write(sound[250000:])
    os.close(theirs)
    shown = b""
    while b"dBFS" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    assert re.search(rb"\r +\d+%  standard input\x1b\[K.*\r\x1b\[Kout.wav: ", shown, re.S)


def test_a_batch_goes_on_past_a_bad_file(audio):
    taps = write("ir.wav", decaying_noise(300, 1))
    mono = write("mono.aiff", noise(1000, 1))
    write("fast", noise(1000, 2), 96000, format="WAV")
    pathlib.Path("bad.wav").write_text("not sound")
    names = ["in.wav", "bad.wav", "fast", "mono.aiff"]
    done = run("render", "--out-dir", "new/folder", *names, *FILTER, "--json", status=1)
    assert sorted(os.listdir("new/folder")) == ["fast.wav", "in.wav", "mono.aiff"]
    assert_exact(read("new/folder/in.wav"), parallel(audio, np.tile(taps, 2)))
    assert_exact(read("new/folder/mono.aiff"), parallel(mono, taps))
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [result.get("rate") for result in results] == [48000, None, 96000, 48000]
    assert results[1]["error"].startswith("bad.wav: ")
    assert "1 of 4 files failed" in done.said
