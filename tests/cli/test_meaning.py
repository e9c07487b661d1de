"""Channel maps and tags, as ffprobe and metaflac read them."""

import pathlib
import struct

import numpy as np
import pytest

from commands import RATE, read, run, tool, write
from harness import noise

UNCHANGED = ("--ir", "one.wav", "--backend", "direct")
MASK = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK"
B_FORMAT_GUID = bytes.fromhex("2107d3118644c8c1ca000000")


@pytest.fixture(autouse=True)
def unit_tap(in_scratch_folder):
    write("one.wav", [1.0])


def layout(path):
    words = ("-show_entries", "stream=channel_layout", "-of", "default=nw=1:nk=1")
    return tool("ffprobe", "-v", "error", *words, path).strip()


def steps(channels):
    """Channel n is n / 32 throughout."""
    return np.tile(np.arange(1, channels + 1, dtype=np.float32) / 32, (2000, 1))


def write_with_mask(path, channels, mask, samples=None):
    write(path, steps(channels) if samples is None else samples, format="WAVEX")
    with open(path, "r+b") as file:
        file.seek(40)
        file.write(struct.pack("<I", mask))


def write_caf(channels, tag, labels=()):
    description = struct.pack(">d4s5I", RATE, b"lpcm", 1, 4 * channels, 1, channels, 32)
    chan = struct.pack(">3I", tag << 16 | (channels if tag else 0), 0, len(labels))
    chan += b"".join(struct.pack(">I16x", label) for label in labels)
    data = bytes(4) + steps(channels).astype(">f4").tobytes()
    chunks = {b"desc": description, b"chan": chan, b"data": data}
    body = b"".join(name + struct.pack(">Q", len(part)) + part for name, part in chunks.items())
    pathlib.Path("in.caf").write_bytes(b"caff\0\1\0\0" + body)


@pytest.mark.parametrize(
    "tag, labels, order, name",
    [
        (123, (), [1, 3, 2, 6, 4, 5], "5.1(side)"),  # film order
        (124, (), [2, 3, 1, 6, 4, 5], "5.1(side)"),
        (128, (), [1, 2, 3, 4, 7, 8, 5, 6], "7.1"),
        (0, (1, 3, 2, 5, 6, 4), [1, 3, 2, 6, 4, 5], "5.1"),
        (0, (1, 3, 2, 5, 6, 33, 34, 4), [1, 3, 2, 8, 6, 7, 4, 5], "7.1"),
        (0, (2, 1), [2, 1], "unknown"),
        (147, (), [1, 2, 3, 4], "unknown"),
    ],
)
def test_a_caf_file_is_put_in_wav_order(tag, labels, order, name):
    write_caf(len(order), tag, labels)
    assert "warning" not in run("render", "in.caf", "out.wav", *UNCHANGED).said
    assert list(read("out.wav")[0] * 32) == order
    assert layout("out.wav") == name


@pytest.mark.parametrize("mask", [0x63F, 0x6CF])
@pytest.mark.parametrize(
    "name, codec", [("in.caf", "pcm_s16be"), ("in.aiff", "pcm_s16be"), ("in.aifc", "pcm_f32be")]
)
def test_a_file_from_ffmpeg_is_in_wav_order_already(mask, name, codec):
    write_with_mask("in.wav", 8, mask)
    tool("ffmpeg", "-nostdin", "-i", "in.wav", "-c:a", codec, name)
    run("render", name, "out.wav", *UNCHANGED)
    assert np.array_equal(read("out.wav"), steps(8)) and layout("out.wav") == layout("in.wav")


def test_an_aiff_file_with_its_layout_after_its_format_is_reordered():
    write("in.aiff", steps(8), subtype="PCM_16")
    chan = b"CHAN" + struct.pack(">4I", 12, 128 << 16 | 8, 0, 0)
    body = pathlib.Path("in.aiff").read_bytes()[8:].replace(b"SSND", chan + b"SSND", 1)
    pathlib.Path("in.aiff").write_bytes(b"FORM" + struct.pack(">I", len(body)) + body)
    run("render", "in.aiff", "out.wav", *UNCHANGED)
    assert list(read("out.wav")[0] * 32) == [1, 2, 3, 4, 7, 8, 5, 6]


def test_a_map_that_is_not_understood_is_said():
    write_caf(3, 0, (1, 2, 35))
    assert "in.caf: its channel map" in run("render", "in.caf", "out.wav", *UNCHANGED).said
    assert list(read("out.wav")[0] * 32) == [1, 2, 3] and layout("out.wav") == "unknown"


def test_speakers_that_are_not_understood_are_not_placed_by_guess():
    write_caf(6, 0, (1, 3, 2, 35, 36, 4))
    write("ears.wav", np.eye(14))
    write("circle.wav", np.eye(72))
    words = ("render", "in.caf", "out.wav", "--backend", "cpu", "--ir")
    assert "cannot place them" in run(*words, "ears.wav", status=1).said
    assert "with --speakers" in run(*words, "circle.wav", "--layout", "circle", status=1).said
    run(*words, "circle.wav", "--layout", "circle", "--speakers", "30,0,-30,60,-60,0")


@pytest.mark.parametrize(
    "channels, mask, name", [(8, 0x63F, "7.1"), (6, 0x3F, "5.1"), (3, 0xB, "2.1"), (2, 0xC, "")]
)
def test_speakers_last_through_every_container_that_can_name_them(channels, mask, name):
    write_with_mask("in.wav", channels, mask)
    source = "in.wav"
    for target in ("a.caf", "a.flac", "a.aiff", "a.rf64", "a.wav"):
        run("render", source, target, *UNCHANGED)
        if target != "a.aiff" or channels > 2:
            assert layout(target) == (name or "2 channels (FC+LFE)"), target
        source = target
    pathlib.Path("piped.wav").write_bytes(run("render", source, "-", *UNCHANGED).stdout)
    assert layout("piped.wav") == layout("in.wav")
    assert np.array_equal(read("piped.wav"), steps(channels))


@pytest.mark.parametrize("name, subtype", [("in.flac", "PCM_16"), ("in.ogg", "VORBIS")])
def test_eight_channels_of_flac_and_ogg_are_7_1(name, subtype):
    write(name, steps(8), subtype=subtype)
    run("render", name, "out.wav", *UNCHANGED)
    assert layout(name) == layout("out.wav") == "7.1"


@pytest.mark.parametrize("bands", [2, 3])
def test_the_bands_of_a_crossover_are_no_speakers(bands):
    write("in.wav", noise(100, 2))
    paths = [f"/impulse/dirac {o % 2 + 1} {o + 1} 1 0\n" for o in range(2 * bands)]
    pathlib.Path("bands.conf").write_text("".join(paths))
    words = ("--ir", "bands.conf", "--backend", "cpu")
    for name in ("out.wav", "out.rf64", "out.caf", "out.flac"):
        assert "warning" not in run("render", "in.wav", name, *words).said
    assert "fixed speakers" in run("render", "in.wav", "out.ogg", *words, status=1).said
    assert {layout(name) for name in ("out.wav", "out.rf64", "out.caf")} == {"unknown"}
    assert tool("metaflac", f"--show-tag={MASK}", "out.flac") == f"{MASK}=0x0000\n"


def test_each_file_of_a_batch_is_routed_by_its_own_speakers():
    write("ears.wav", np.eye(14))  # HeSuVi: the left side is channel 2, and the left back 4
    for name, mask in (("side.wav", 0x60F), ("back.wav", 0x3F)):
        write_with_mask(name, 6, mask, np.eye(6)[4:5])
    run("render", "--out-dir", "x", "side.wav", "back.wav", "--ir", "ears.wav", "--threads", 1)
    assert [read(f"x/{name}.wav")[:, 0].argmax() for name in ("side", "back")] == [2, 4]


def test_channels_that_change_places_lose_their_map():
    write_with_mask("in.wav", 3, 0x7)
    paths = [f"/impulse/dirac {i} {i % 3 + 1} 1 0\n" for i in (1, 2, 3)]
    pathlib.Path("turn.conf").write_text("".join(paths))
    run("render", "in.wav", "out.wav", "--ir", "turn.conf", "--backend", "cpu")
    assert layout("out.wav") == "unknown"


def test_b_format_keeps_its_flag_until_it_is_decoded():
    def is_b_format(path):
        return B_FORMAT_GUID in pathlib.Path(path).read_bytes()[:200]

    write("plain.wav", steps(4))
    run("render", "plain.wav", "in.amb", *UNCHANGED)
    run("render", "--out-dir", "x", "in.amb", *UNCHANGED)
    run("render", "x/in.amb", "out.caf", *UNCHANGED)
    run("render", "-", "out.wav", *UNCHANGED, input=pathlib.Path("out.caf").read_bytes())
    assert all(is_b_format(path) for path in ("in.amb", "x/in.amb", "out.wav"))
    assert np.array_equal(read("out.wav"), steps(4)) and layout("out.wav") == "unknown"

    paths = [f"/impulse/dirac {i} {o} 0.5 0\n" for i in (1, 2, 3, 4) for o in (1, 2, 3, 4)]
    pathlib.Path("decoder.conf").write_text("".join(paths))
    run("render", "in.amb", "out.wav", "--ir", "decoder.conf", "--backend", "cpu")
    assert not is_b_format("out.wav")
    write("ten.wav", steps(10))
    assert "never has 10 channels" in run("render", "ten.wav", "x.amb", *UNCHANGED, status=1).said


def blocks(path, kind):
    return tool("metaflac", "--list", "--no-utf8-convert", f"--block-type={kind}", path)


def comments(path):
    return tool("metaflac", "--no-utf8-convert", "--export-tags-to=-", path)


def test_flac_keeps_every_comment_and_picture_but_replay_gain():
    kept = ["ARTIST=One", "ARTIST=Two", "DISCNUMBER=2", "Lyrics=la\nla=la", "COMPOSER=Faur?"]
    stale = ["REPLAYGAIN_TRACK_GAIN=-3 dB", "replaygain_album_peak=1"]
    for n in (1, 2, 3):
        write(f"{n}.flac", noise(588 * n, 2), subtype="PCM_16")
        pathlib.Path("cover").write_bytes(noise(20000, 1, n).tobytes())
        tags = [f"--set-tag={tag}" for tag in [*stale, f"TITLE={n}", *kept]]
        pictures = [f"--import-picture-from={kind}|image/png|x|9x9x24|cover" for kind in (3, 4)]
        tool("metaflac", *tags, *pictures, f"{n}.flac")
        file = pathlib.Path(f"{n}.flac")
        file.write_bytes(file.read_bytes().replace(b"Faur?", b"Faur\xe9"))  # Latin-1
    run("render", "--out-dir", "x", "--gapless", "1.flac", "2.flac", "3.flac", "--preset", "room")
    for n in (1, 2, 3):
        expected = "\n".join([f"TITLE={n}", *kept, ""]).replace("?", "\xe9")
        assert comments(f"x/{n}.flac") == expected
        before, after = (blocks(p, "PICTURE").splitlines() for p in (f"{n}.flac", f"x/{n}.flac"))
        assert len(before) == len(after) > 10000
        assert all(a == b or "is last" in a for a, b in zip(before, after))
        tool("flac", "--test", f"x/{n}.flac")


def test_a_cue_sheet_ends_where_the_tail_does():
    write("in.flac", noise(588 * 150, 2), 44100, "PCM_16")
    write("two.wav", [0.5, 0.25], 44100)
    tracks = [f"TRACK 0{n + 1} AUDIO\nINDEX 01 00:0{n}:00\n" for n in (0, 1)]
    pathlib.Path("cue").write_text('FILE "in.flac" WAVE\n' + "".join(tracks))
    tool("metaflac", "--import-cuesheet-from=cue", "in.flac")
    run("render", "in.flac", "out.flac", "--ir", "two.wav", "--backend", "cpu")
    sheet = blocks("out.flac", "CUESHEET")
    assert "offset: 44100\n" in sheet and f"offset: {588 * 150 + 1}\n" in sheet
