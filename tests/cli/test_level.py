"""No output clips, and no gain is absurd."""

import io
import json
import os
import pathlib
import subprocess

import numpy as np
import pytest

from commands import FILTER, ON_CPU, RATE, parallel, read, report, run, write
from harness import noise, residual_db

UNCHANGED = ("--ir", "one.wav", *ON_CPU)


@pytest.fixture(autouse=True)
def unit_tap(in_scratch_folder):
    write("one.wav", [1.0])


def decibels(samples):
    return 20 * np.log10(np.abs(samples).max())


def played(path):
    """Mono, by FFmpeg's decoders, in floats."""
    words = ["ffmpeg", "-nostdin", "-i", path, "-f", "f32le", "-"]
    return np.frombuffer(subprocess.run(words, capture_output=True, check=True).stdout, "<f4")


def results(*words):
    return [json.loads(line) for line in run(*words, "--json").stdout.splitlines()]


@pytest.mark.parametrize("source, name, form, error", [
    ("in.wav", "out.wav", "s16", 1.6 / 2**15), ("in.wav", "out.flac", "s24", 2e-6),
    ("-", "out.aiff", "s32", 2e-6),
])
def test_what_would_clip_is_lowered_just_enough(audio, taps, source, name, form, error):
    exact = parallel(audio, taps) * 10 + np.pad(audio, ((0, 3000), (0, 0)))
    done = run("render", source, name, *FILTER, "--wet", 20, "--dry", 0, "--format", form, "--json",
               input=pathlib.Path("in.wav").read_bytes())
    result = json.loads(done.stdout)
    assert 0 < result["lowered_db"] - decibels(exact) < 0.011
    assert f"warning: {name} is lowered by {result['lowered_db']:.2f} dB" in done.said
    assert np.abs(read(name) - exact * 10 ** (-result["lowered_db"] / 20)).max() < error
    assert (result["clipped_samples"], result["limited_frames"]) == (0, 0)


@pytest.mark.parametrize("name", ["out.flac", "-"])
def test_full_scale_itself_is_left_alone(name):
    audio = write("in.wav", np.sign(noise(30000, 2)))
    write("late.wav", np.eye(1, 300, 299).T)
    done = run("render", "in.wav", name, "--ir", "late.wav", *ON_CPU, "--format", "s24", "--quiet")
    assert done.said == ""
    assert np.abs(read(io.BytesIO(done.stdout) if name == "-" else name)[299:] - audio).max() < 2e-6


@pytest.mark.parametrize("name, wet", [("out.ogg", 0), ("out.opus", 180), ("out.mp3", 0)])
def test_a_lossy_file_does_not_clip_in_a_player(name, wet):
    write("in.wav", np.sign(np.sin(np.arange(20000) * 0.05)) * 0.99)
    result = report("render", "in.wav", name, *UNCHANGED, "--wet", wet)
    assert result["lowered_db"] > wet and -1 < decibels(played(name)) <= 0
    assert result["clipped_samples"] == 0
    said = run("render", "in.wav", name, *UNCHANGED, "--ceiling", 0).said
    assert "would clip in a player" in said and decibels(played(name)) > 0


@pytest.mark.parametrize("name, ceiling, words", [
    ("-", "off", "a limiter held 1 frame down to full scale"),
    ("out.wav", "0", "the ceiling held down 1 frame"), ("out.wav", "6", "the ceiling held"),
])
def test_a_pipe_and_a_ceiling_keep_the_level(name, ceiling, words):
    audio = noise(2 * RATE, 2) / 2
    audio[1000] = 3, 1.5
    write("in.wav", audio)
    done = run("render", "in.wav", name, *UNCHANGED, "--format", "s24", "--ceiling", ceiling)
    assert words in done.said and "lowered" not in done.said
    result = read(io.BytesIO(done.stdout) if name == "-" else name)
    assert result[1000] == pytest.approx([1, 0.5], abs=1e-5)
    for part in (slice(1000), slice(-1000, None)):
        assert np.abs(result[part] - audio[part]).max() < 1e-6


@pytest.mark.parametrize("options", [(), ("--keep-loudness",)])
def test_an_album_is_lowered_as_one(options):
    names = ["0.wav", "1.wav", "2.wav"]
    tracks = [write(name, noise(20000, 1, n) * [0.1, 8, 3][n]) for n, name in enumerate(names)]
    exact = np.concatenate(tracks)
    words = ("render", "--out-dir", "x", *names, *UNCHANGED, "--format", "s24", *options)
    assert [r["lowered_db"] > 0 for r in results(*words)] == [False, True, True]
    [lowered] = {r["lowered_db"] for r in results(*words, "--gapless")}
    assert 0 < lowered - decibels(exact) < 0.011
    os.unlink("x/0.wav")
    said = run(*words, "--gapless", "--skip-existing").said
    assert said.count(f"the album is lowered by {lowered:.2f} dB") == 1
    joined = np.concatenate([read(f"x/{name}") for name in names])
    assert np.abs(joined - exact * 10 ** (-lowered / 20)).max() < 1e-6


def test_a_lossy_album_gets_one_gain_that_suits_its_loudest_track():
    square = np.sign(np.sin(np.arange(10000) * 0.05))
    write("0.wav", square / 10)
    write("1.wav", square)
    pathlib.Path("list.tsv").write_text("0.wav\t0.ogg\n1.wav\t1.ogg\n")
    words = ("render", "--batch", "list.tsv", "--gapless", "--skip-existing", *UNCHANGED)
    [lowered] = {r["lowered_db"] for r in results(*words)}
    assert lowered > 0 and -1 < decibels(played("1.ogg")) <= 0
    os.unlink("0.ogg")
    assert results(*words)[0]["lowered_db"] == lowered


@pytest.mark.parametrize("alone", [[0], [0, 1]])
@pytest.mark.parametrize("extension", ["flac", "raw", "ogg", "opus", "mp3"])
def test_an_album_keeps_no_track_that_was_rendered_at_another_level(extension, alone):
    tone = np.sin(np.arange(9600) * 0.05) * np.hanning(9600)
    lines = [f"{n}.wav\t{n}.{extension}\n" for n in range(2)]
    pathlib.Path("list.tsv").write_text("".join(lines))
    options = (*UNCHANGED, *(("--format", "s32") if extension == "raw" else ()))
    for n, level in enumerate([0.5, 4]):
        write(f"{n}.wav", tone * level)
        if n in alone:
            run("render", f"{n}.wav", f"{n}.{extension}", *options)
    words = ("render", "--batch", "list.tsv", "--gapless", "--skip-existing", *options)
    assert not results(*words)[0].get("skipped")
    quiet, loud = (np.fromfile(f"{n}.raw", "<i4") if extension == "raw"
                   else played(f"{n}.{extension}") for n in range(2))
    assert decibels(loud) - decibels(quiet) == pytest.approx(decibels(8), abs=0.5)
    file = os.stat(f"0.{extension}").st_ino
    assert [r.get("skipped") for r in results(*words)] == [True, True]
    assert os.stat(f"0.{extension}").st_ino == file


# The last packet of Opus is full, all but full, or has room for the encoder's delay.
@pytest.mark.parametrize("extension, frames, most_error", [
    ("opus", 9600, 0.05), ("opus", 9540, 0.05), ("opus", 9900, 0.05), ("ogg", 9600, 0.05),
    ("mp3", 9600, 0.15)])
def test_a_lossy_file_does_not_end_in_a_click(extension, frames, most_error):
    tone = write("in.wav", 0.8 * np.sin(2 * np.pi * 440 * np.arange(frames) / RATE))[:, 0]
    assert report("render", "in.wav", f"out.{extension}", *UNCHANGED)["lowered_db"] == 0
    # FFmpeg 5.1 does not trim Vorbis to its length.
    heard = read("out.ogg")[:, 0] if extension == "ogg" else played(f"out.{extension}")
    assert len(heard) == frames and np.abs(heard - tone).max() < most_error


def test_an_album_in_opus_has_no_click_at_its_joins():
    tone = 0.3 * np.sin(2 * np.pi * 440 * np.arange(3 * 9600) / RATE)
    for n, part in enumerate(np.split(tone, 3)):
        write(f"{n}.wav", part)
    lines = "".join(f"{n}.wav\t{n}.opus\n" for n in range(3)).encode()
    run("render", "--batch", "-", "--gapless", *UNCHANGED, input=lines)
    assert np.abs(np.concatenate([played(f"{n}.opus") for n in range(3)]) - tone).max() < 0.05


@pytest.mark.parametrize("rate", [8000, 12000, 16000, 24000])
def test_opus_at_a_lower_rate_keeps_its_length_and_its_time(rate):
    tone = write("in.wav", np.sin(np.arange(4001) * 0.1) * np.hanning(4001) / 2, rate)
    write("one.wav", [1.0], rate)
    run("render", "in.wav", "out.opus", *UNCHANGED)
    assert len(played("out.opus")) == len(tone) * RATE // rate
    assert residual_db(read("out.opus"), tone) < -20


def test_the_second_render_starts_with_the_head_where_the_first_did():
    write("in.wav", noise(9000, 2) * 8)
    write("circle.wav", np.eye(72))
    pathlib.Path("track.txt").write_text("0 0 0 0\n0.1 90 0 0\n")
    words = ("--ir", "circle.wav", "--layout", "circle", "--track", "track.txt", *ON_CPU)
    run("render", "in.wav", "floats.wav", *words)
    lowered = report("render", "in.wav", "out.flac", *words)["lowered_db"]
    assert lowered > 0
    assert residual_db(read("out.flac"), read("floats.wav") * 10 ** (-lowered / 20)) < -110


def test_keeping_the_loudness_does_not_raise_what_the_filter_removed():
    write("in.wav", np.sin(2 * np.pi * 10000 * np.arange(RATE) / RATE) * np.hanning(RATE))
    words = ("render", "in.wav", "out.wav", "--keep-loudness", *ON_CPU)
    assert "adds at most 40 dB" in run(*words, "--highcut", 100, status=1).said
    write("faint.wav", [1e-3])
    assert "takes 60.0 dB off" in run(*words, "--ir", "faint.wav", status=1).said
    assert "no loudness" in run(*words, "--ir", "one.wav", "--wet", "off", status=1).said
    assert not os.path.exists("out.wav")
    gain = report(*words, "--ir", "faint.wav", "--wet", 30)["loudness_gain_db"]
    assert gain == pytest.approx(30, abs=0.001)
