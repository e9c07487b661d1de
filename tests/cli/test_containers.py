"""What render reads and writes: containers, sample formats, tags and pipes."""

import io
import json
import os
import pathlib
import struct
import subprocess

import numpy as np
import pytest
import soundfile

from commands import (
    FILTER,
    ON_CPU,
    RATE,
    assert_exact,
    command,
    parallel,
    read,
    render,
    report,
    run,
    write,
)
from harness import noise, residual_db

UNCHANGED = ("--ir", "one.wav", "--backend", "direct")


@pytest.fixture(autouse=True)
def unit_tap(in_scratch_folder):
    write("one.wav", [1.0])


@pytest.mark.parametrize(
    "name, container, subtype",
    [
        ("out.WAV", "WAV", "FLOAT"),
        ("out.rf64", "RF64", "FLOAT"),
        ("out.w64", "W64", "FLOAT"),
        ("out.aif", "AIFF", "FLOAT"),
        ("out.caf", "CAF", "FLOAT"),
        ("out.au", "AU", "FLOAT"),
        ("out.flac", "FLAC", "PCM_24"),
    ],
)
def test_the_name_picks_the_container(audio, name, container, subtype):
    run("render", "in.wav", name, *UNCHANGED)
    info = soundfile.info(name)
    assert (info.format, info.subtype, info.samplerate) == (container, subtype, RATE)
    assert_exact(read(name), audio)
    assert b"PEAK" not in pathlib.Path(name).read_bytes()[:200].upper()


@pytest.mark.parametrize("name", ["out.ogg", "out.opus", "out.mp3"])
def test_lossy_containers_both_ways(name):
    if name != "out.ogg" and "MP3" not in soundfile.available_formats():
        pytest.skip("libsndfile is older than 1.1")
    tone = write("in.wav", np.sin(np.arange(20000) * 0.05) * np.hanning(20000) / 2)
    run("render", "in.wav", name, *UNCHANGED)
    assert "warning" not in run("render", name, "back.wav", *UNCHANGED).said
    assert residual_db(read("back.wav"), tone) < -20


@pytest.mark.parametrize("name, bits", [("s24", 24), ("s32", 32), ("f64", 200)])
def test_samples_are_rounded_to_the_nearest_step(name, bits):
    audio = write("in.wav", noise(5000, 3) * np.float32([2, 0.01, 1e-6]))
    assert np.abs(render(*UNCHANGED, "--format", name) - audio).max() <= 2.0**-bits


def test_16_bits_get_triangular_dither():
    audio = write("in.wav", np.tile(np.float32([0.25, 0.5]) / 32768, (100000, 1)))
    error = (render(*UNCHANGED, "--format", "s16") - audio) * 32768
    assert np.abs(error.mean(axis=0)).max() < 0.01
    assert error.var(axis=0) == pytest.approx(0.25, abs=0.01)
    assert abs(np.corrcoef(error.T)[0, 1]) < 0.02
    assert abs(np.corrcoef(error[1:, 0], error[:-1, 0])[0, 1]) < 0.02


def test_floats_do_not_clip():
    audio = write("in.wav", [0.5, 2.0])
    assert run("render", "in.wav", "out.wav", *UNCHANGED, "--quiet").said == ""
    assert np.array_equal(read("out.wav"), audio)


@pytest.mark.parametrize("target", ["out.wav", "out.flac", "-"])
def test_tags_are_kept(target):
    tags = {"title": "Étude", "artist": "Nobody", "album": "Tests", "tracknumber": "3"}
    with soundfile.SoundFile("in.flac", "w", RATE, 2) as file:
        for tag, text in tags.items():
            setattr(file, tag, text)
        file.write(noise(100, 2))
    done = run("render", "in.flac", target, *UNCHANGED)
    with soundfile.SoundFile(io.BytesIO(done.stdout) if target == "-" else target) as file:
        assert {tag: getattr(file, tag) for tag in tags} == tags
        assert_exact(file.read(), read("in.flac"))


def wav_bytes(samples, declared=None, chunks=b""):
    data = np.asarray(samples, "<f4").tobytes()
    fields = struct.pack("<IHHIIHH", 16, 3, 2, RATE, 8 * RATE, 8, 32)
    size = len(data) if declared is None else declared
    header = b"WAVEfmt " + fields + chunks + b"data" + struct.pack("<I", size)
    return b"RIFF" + struct.pack("<I", min(len(header) + size, 2**32 - 1)) + header + data


def test_the_broadcast_time_stamp_is_kept(audio):
    fields = b"Take 7".ljust(338, b"\0") + struct.pack("<Q", 123456789)
    chunk = b"bext" + struct.pack("<I", 602) + fields.ljust(602, b"\0")
    pathlib.Path("in.wav").write_bytes(wav_bytes(audio, chunks=chunk))
    assert np.array_equal(render(*UNCHANGED), audio)
    assert fields in pathlib.Path("out.wav").read_bytes()


@pytest.mark.parametrize("declared", [None, 0, 0x7FFFF000, 0xFFFFFFFF])
def test_a_piped_wav_is_read_to_its_end(audio, taps, declared):
    done = run("render", "-", "out.wav", *FILTER, input=wav_bytes(audio, declared))
    assert "warning" not in done.said
    assert pathlib.Path("out.wav").read_bytes()[:4] == b"RIFF"
    assert_exact(read("out.wav"), parallel(audio, taps))


@pytest.mark.parametrize("declared", [0x7FFFF000, 0xFFFFFFFF])
def test_a_saved_stream_is_read_to_its_end(audio, declared):
    pathlib.Path("in.wav").write_bytes(wav_bytes(audio, declared))
    assert "warning" not in run("render", "in.wav", "out.wav", *UNCHANGED).said
    assert np.array_equal(read("out.wav"), audio)


def test_a_recording_whose_header_was_never_finished(audio):
    pathlib.Path("in.wav").write_bytes(wav_bytes(audio, 0))
    assert "never finished" in run("render", "in.wav", "out.wav", *UNCHANGED).said
    assert np.array_equal(read("out.wav"), audio)


def test_sound_past_a_stale_size_is_not_dropped(audio):
    path = pathlib.Path("in.wav")
    path.write_bytes(wav_bytes(audio, 8000))
    said = run("render", "in.wav", "out.wav", *UNCHANGED, status=1).said
    assert f"{4 * audio.size - 8000} bytes follow" in said and not os.path.exists("out.wav")
    path.write_bytes(wav_bytes(audio) + b"APETAGEX" + bytes(range(24)))
    assert np.array_equal(render(*UNCHANGED), audio)


def test_24_bits_somewhere_in_4_bytes_are_refused(audio):
    sound = bytearray(wav_bytes(audio))
    sound[20], sound[34] = 1, 24
    pathlib.Path("in.wav").write_bytes(sound)
    assert "24 bits in 4 bytes" in run("render", "in.wav", "out.wav", *UNCHANGED, status=1).said


@pytest.mark.parametrize("name", ["in.aiff", "in.au", "in.flac", "in.w64", "in.caf", "in.rf64"])
def test_other_formats_can_be_piped_in(name):
    audio = write(name, noise(30000, 2), subtype="PCM_24")
    done = run("render", "-", "out.wav", *UNCHANGED, input=pathlib.Path(name).read_bytes())
    assert "warning" not in done.said
    assert np.array_equal(read("out.wav"), audio)


def test_two_renders_in_a_pipeline(audio, taps):
    first = run("render", "-", "-", *FILTER, "--json", input=wav_bytes(audio, 0xFFFFFFFF))
    assert json.loads(first.said.splitlines()[-1])["frames"] == 43001
    second = run("render", "-", "/dev/stdout", *FILTER, input=first.stdout)
    assert_exact(read(io.BytesIO(second.stdout)), parallel(parallel(audio, taps), taps))


def test_a_stream_says_its_length_when_that_is_known(audio):
    stream = run("render", "in.wav", "-", *UNCHANGED).stdout
    assert stream.endswith(b"data" + struct.pack("<I", 4 * audio.size) + wav_bytes(audio)[44:])
    assert struct.unpack("<I", stream[4:8]) == (len(stream) - 8,)


def test_standard_output_may_be_a_file(audio):
    with open("out.wav", "wb") as file:
        run("render", "in.wav", "-", *UNCHANGED, stdout=file)
    assert np.array_equal(read("out.wav"), audio)


def test_a_named_pipe_is_written_and_not_replaced(audio):
    os.mkfifo("pipe.raw")
    with subprocess.Popen(command("render", "in.wav", "pipe.raw", *UNCHANGED)) as process:
        samples = np.frombuffer(pathlib.Path("pipe.raw").read_bytes(), "<f4")
    assert process.returncode == 0 and pathlib.Path("pipe.raw").is_fifo()
    assert np.array_equal(samples, audio.ravel())


def test_replacing_a_file_keeps_its_mode_and_links_to_it(audio):
    write("real.wav", [0.0])
    os.chmod("real.wav", 0o640)
    os.symlink("real.wav", "out.wav")
    assert np.array_equal(render(*UNCHANGED), audio)
    assert os.path.islink("out.wav") and os.stat("real.wav").st_mode & 0o777 == 0o640


@pytest.mark.parametrize("source", ["in.wav", "in.aiff", "in.w64", "in.rf64", "in.au", "-"])
def test_audio_that_is_cut_short_renders_with_a_warning(audio, source):
    name = "in.wav" if source == "-" else source
    write(name, audio)
    os.truncate(name, os.path.getsize(name) - 8000)
    sound = pathlib.Path(name).read_bytes()
    done = run("render", source, "out.wav", *UNCHANGED, input=sound)
    assert "is cut short, and ends after 39001 frames" in done.said
    assert np.array_equal(read("out.wav"), audio[:39001])


def test_the_most_channels():
    audio = write("in.wav", noise(700, 256))
    assert report("render", "in.wav", "out.wav", "--ir", "one.wav", *ON_CPU)["outputs"] == 256
    assert_exact(read("out.wav"), audio)


@pytest.mark.parametrize(
    "in_wav, in_ogg",
    [
        ("FL FR", "FL FR"),
        ("FL FR FC", "FL FC FR"),
        ("FL FR RL RR", "FL FR RL RR"),
        ("FL FR FC RL RR", "FL FC FR RL RR"),
        ("FL FR FC LFE RL RR", "FL FC FR RL RR LFE"),
        ("FL FR FC LFE RC SL SR", "FL FC FR SL SR RC LFE"),
        ("FL FR FC LFE RL RR SL SR", "FL FC FR SL SR RL RR LFE"),
    ],
)
def test_speakers_keep_their_places_through_ogg(in_wav, in_ogg):
    names = in_wav.split()
    burst = 0.5 * np.sin(2 * np.pi * np.arange(4000) * 60 / RATE) * np.hanning(4000)
    write("in.wav", np.kron(np.eye(len(names)), burst[:, None]))

    def speakers(path):
        return [names[frame // len(burst)] for frame in abs(read(path)).argmax(axis=0)]

    run("render", "in.wav", "out.ogg", *UNCHANGED)
    assert speakers("out.ogg") == in_ogg.split()
    run("render", "out.ogg", "out.wav", *UNCHANGED)
    assert speakers("out.wav") == names


@pytest.mark.parametrize("backend", ["cpu", "direct"])
def test_the_ceiling_holds_a_peak_down_and_leaves_the_rest(backend):
    audio = noise(2 * RATE, 2) / 2
    audio[1000, 1] = 3
    write("in.wav", audio)
    words = ("--ir", "one.wav", "--backend", backend, "--ceiling", -6)
    assert report("render", "in.wav", "out.wav", *words)["limited_frames"] == 1
    result = read("out.wav")
    assert 0.49 < np.abs(result).max() <= 10 ** (-6 / 20)
    for part in (slice(1000), slice(-1000, None)):
        assert_exact(result[part], audio[part])
