"""FLAC's widths and Opus's channel mappings, as flac and FFmpeg write them."""

import json
import pathlib
import struct

import numpy as np
import pytest

from commands import RATE, assert_exact, read, run, taps_of, tool, write

UNCHANGED = ("--ir", "one.wav", "--backend", "direct")


@pytest.fixture(autouse=True)
def unit_tap(in_scratch_folder):
    write("one.wav", [1.0])


def write_flac(path, bits, frames=9000):
    """Stereo noise that reaches both ends of the scale. Returns it."""
    full = 2 ** (bits - 1)
    steps = np.random.default_rng(bits).integers(-full, full, (frames, 2))
    steps[0] = -full, full - 1
    data = (steps << (32 - bits)).astype("<i4").view("u1").reshape(-1, 4)[:, -bits // 8:]
    width = data.shape[1]
    fields = struct.pack("<IHHIIHHHHI", 40, 0xFFFE, 2, RATE, 2 * width * RATE, 2 * width,
                         8 * width, 22, bits, 3) + bytes.fromhex("0100000000001000800000aa00389b71")
    body = b"WAVEfmt " + fields + b"data" + struct.pack("<I", data.size) + data.tobytes()
    pathlib.Path("source.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    tool("flac", "--lax", "--tag=TITLE=Étude", "-o", path, "source.wav")
    assert tool("metaflac", "--show-bps", path) == f"{bits}\n"
    return np.float32(steps / full)


@pytest.mark.parametrize("bits", [12, 16, 18, 20, 24, 32])
def test_flac_of_any_width_is_audio_and_a_filter(bits):
    sound = write_flac("in.flac", bits)
    assert "warning" not in run("render", "in.flac", "out.wav", *UNCHANGED).said
    assert np.array_equal(read("out.wav"), sound)
    assert "Étude".encode() in pathlib.Path("out.wav").read_bytes()[:200]
    run("render", "-", "out.wav", *UNCHANGED, input=pathlib.Path("in.flac").read_bytes())
    assert np.array_equal(read("out.wav"), sound)
    taps, said = taps_of("--ir", "in.flac")
    assert_exact(taps, sound)
    assert "cut short" not in said


@pytest.mark.parametrize("bits", [16, 20])
def test_flac_that_is_cut_short_gives_its_whole_blocks(bits):
    sound = write_flac("in.flac", bits)
    file = pathlib.Path("in.flac")
    whole = file.read_bytes()
    file.write_bytes(whole + b"TAG" + bytes(125))
    assert "warning" not in run("render", "in.flac", "out.wav", *UNCHANGED).said
    file.write_bytes(whole[:-100])
    assert "ends after 8192 frames" in run("render", "in.flac", "out.wav", *UNCHANGED).said
    assert np.array_equal(read("out.wav"), sound[:8192])
    taps, said = taps_of("--ir", "in.flac")
    assert_exact(taps, sound[:8192])
    assert "cut short" in said


BURST = 0.5 * np.sin(2 * np.pi * np.arange(4000) * 60 / RATE) * np.hanning(4000)


def write_opus(channels, family):
    """Each channel sounds in its turn."""
    write("source.wav", np.kron(np.eye(channels), BURST[:, None]))
    tool("ffmpeg", "-nostdin", "-i", "source.wav", "-c:a", "libopus", "-mapping_family",
         "1" if family == 1 else "255", "in.opus")
    # FFmpeg 5.1 writes no ambisonics. Family 2 differs from 255 by its number alone.
    data = bytearray(pathlib.Path("in.opus").read_bytes())
    head = data[28:28 + data[27]]
    head[18] = family
    if family == 3:
        head[21:] = (np.eye(channels) * 32767).astype("<i2").tobytes()
    page = data[:22] + bytes([0, 0, 0, 0, 1, len(head)]) + head
    check = 0
    for byte in page:
        check ^= byte << 24
        for _ in range(8):
            check = check << 1 ^ (0x104C11DB7 if check >> 31 else 0)
    page[22:26] = struct.pack("<I", check)
    pathlib.Path("in.opus").write_bytes(page + data[28 + data[27]:])


def turns(samples):
    return list(abs(samples).argmax(axis=0) // len(BURST))


@pytest.mark.parametrize("channels, family", [(6, 1), (3, 255), (6, 255), (8, 255), (4, 2), (6, 2)])
def test_only_the_surround_family_of_opus_is_reordered(channels, family):
    write_opus(channels, family)
    for source in ("in.opus", "-"):
        run("render", source, "out.wav", *UNCHANGED, input=pathlib.Path("in.opus").read_bytes())
        assert turns(read("out.wav")) == list(range(channels))
        mask = struct.unpack("<I", pathlib.Path("out.wav").read_bytes().split(b"fmt ")[1][24:28])
        assert mask == (0x3F if family == 1 else 0,)
    if family != 1:
        assert turns(taps_of("--ir", "in.opus")[0]) == list(range(channels))
        assert "fixed speakers" in run("render", "in.opus", "out.opus", *UNCHANGED, status=1).said


def test_opus_with_a_demixing_matrix_is_refused_by_name():
    write_opus(4, 3)
    assert "mapping family 3" in run("render", "in.opus", "out.wav", *UNCHANGED, status=1).said
    assert "mapping family 3" in run("info", "--ir", "in.opus", status=1).said


def test_ambisonic_opus_is_not_taken_for_four_speakers():
    write_opus(4, 2)
    write("circle.wav", np.eye(72))
    words = ("render", "in.opus", "out.wav", "--ir", "circle.wav", "--layout", "circle", "--json")
    assert "give --speakers ambix" in run(*words, "--backend", "cpu", status=1).said
    assert json.loads(run(*words, "--backend", "cpu", "--speakers", "ambix").stdout)["outputs"] == 2
