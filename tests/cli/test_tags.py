"""Long and foreign tags, as ffprobe reads them from each container."""

import json
import pathlib
import struct

import numpy as np
import pytest
import soundfile

from commands import RATE, read, run, tool, write
from harness import residual_db

UNCHANGED = ("--ir", "one.wav", "--backend", "direct", "--quiet")
TONE = np.sin(np.arange(9000) * 0.05)[:, None] * np.hanning(9000)[:, None] / 2
TITLE = "Überlänge: ночь на Лысой горе, 交響詩 🎻"


@pytest.fixture(autouse=True)
def unit_tap(in_scratch_folder):
    write("one.wav", [1.0])


def write_flac(**tags):
    write("in.flac", TONE, subtype="PCM_24")
    for name, text in tags.items():
        pathlib.Path(name).write_text(text, "utf-8")
    options = [f"--set-tag-from-file={name}={name}" for name in tags]
    tool("metaflac", "--no-utf8-convert", *options, "in.flac")


def tags_of(path):
    words = ("-v", "error", "-of", "json", "-show_entries", "format_tags:stream_tags", path)
    found = json.loads(tool("ffprobe", *words).encode("latin-1"))
    tags = {**found["format"].get("tags", {}), **found["streams"][0].get("tags", {})}
    return {name.lower().replace("author", "artist"): text for name, text in tags.items()}


@pytest.mark.parametrize("extension", ["wav", "rf64", "aiff", "caf", "ogg", "opus", "mp3"])
def test_a_long_tag_spoils_neither_the_sound_nor_the_other_tags(extension):
    name = f"out.{extension}"
    long = {"comment": "xé交" * 12000, "copyright": "©" * 35000}
    write_flac(**long, title=TITLE, artist="Dvořák")
    [line] = run("render", "in.flac", name, *UNCHANGED).said.splitlines()
    assert line.endswith("were shortened: copyright, comment") and name in line
    tags = tags_of(name)
    assert (tags["title"], tags["artist"]) == (TITLE, "Dvořák")
    assert run("render", name, "back.flac", *UNCHANGED).said == ""
    assert residual_db(read("back.flac"), TONE) < -20
    back = tags_of("back.flac")
    assert (back["title"], back["artist"]) == (TITLE, "Dvořák")
    for tag, text in long.items():
        assert len(back[tag].encode()) > 2000 and text.startswith(back[tag])


def test_a_long_tag_of_an_input_hides_no_other_or_is_named():
    tags = {"comment": "é" * 9000, "title": TITLE}
    write_flac(**tags)
    for name in ("in.wav", "in.aiff"):
        tool("ffmpeg", "-nostdin", "-i", "in.flac", name)
    assert run("render", "in.wav", "out.flac", *UNCHANGED).said == ""
    assert tags_of("out.flac").items() >= tags.items()
    assert residual_db(read("out.flac"), TONE) < -70
    assert "a tag of over" in run("render", "in.aiff", "out.flac", *UNCHANGED, status=1).said


def test_mp3_holds_every_tag_in_any_letters():
    tags = {"title": TITLE, "artist": "é", "album": "Ünï", "comment": "ça\nva", "genre": "Fünk",
            "date": "1999-12-31", "copyright": "© Moi", "license": "libre à tous"}
    write_flac(**tags, tracknumber="3/12")
    assert run("render", "in.flac", "out.mp3", *UNCHANGED).said == ""
    assert tags_of("out.mp3").items() >= {**tags, "track": "3/12"}.items()
    assert soundfile.info("out.mp3").frames == len(TONE)


@pytest.mark.parametrize("name, lost", [
    ("out.aiff", "album, discnumber"), ("out.w64", "title, album, discnumber"),
    ("out.wav", "discnumber"),
])
def test_what_has_no_place_is_named(name, lost):
    write_flac(title="a", album="b", discnumber="1", replaygain_track_gain="1 dB")
    assert run("render", "in.flac", name, *UNCHANGED).said.endswith(f"were left out: {lost}\n")


def test_text_of_no_known_encoding_stays_only_in_its_own_kind_of_file():
    with soundfile.SoundFile("in.wav", "w", RATE, 1) as file:
        file.title, file.artist = "????", "Someone"
        file.write(TONE)
    title = "Ночь".encode("cp1251")
    path = pathlib.Path("in.wav")
    path.write_bytes(path.read_bytes().replace(b"????", title, 1))
    assert run("render", "in.wav", "out.wav", *UNCHANGED).said == ""
    assert title in pathlib.Path("out.wav").read_bytes()[:200]
    for name in ("out.mp3", "out.flac"):
        assert run("render", "in.wav", name, *UNCHANGED).said.endswith("left out: title\n")
        assert "title" not in tags_of(name) and tags_of(name)["artist"] == "Someone"


USUAL = {"title": TITLE, "comment": "ça va", "track": "3/12"}
FURTHER = {"album_artist": "Divers é", "disc": "2", "composer": "Dvořák", "mood": "calm"}


def convert(name, tags, *options):
    write("plain.wav", TONE)
    words = [word for pair in tags.items() for word in ("-metadata", "=".join(pair))]
    tool("ffmpeg", "-nostdin", "-i", "plain.wav", *options, *words, name)


@pytest.mark.parametrize("source, options, name", [
    ("in.ogg", (), "out.ogg"), ("in.opus", (), "out.opus"), ("in.mp3", (), "out.mp3"),
    ("in.flac", (), "out.mp3"), ("in.caf", (), "out.flac"),
    ("in.mp3", ("-id3v2_version", "3"), "out.opus"),
    ("in.aiff", ("-write_id3v2", "1"), "out.ogg")])
def test_every_text_is_kept_or_named(source, options, name):
    convert(source, {**USUAL, **FURTHER, "replaygain_track_gain": "1 dB"}, *options)
    assert run("render", source, name, *UNCHANGED).said == ""
    tags = tags_of(name)
    assert tags.items() >= {**USUAL, **FURTHER}.items() and "replaygain_track_gain" not in tags
    said = run("render", source, "out.wav", *UNCHANGED).said
    lost = said.lower().strip().split("left out: ")[1].split(", ")
    assert sorted(lost) == ["albumartist", "composer", "discnumber", "mood"]


@pytest.mark.parametrize("extension", ["ogg", "opus", "mp3"])
def test_a_long_further_tag_is_kept_or_named(extension):
    write_flac(notes="é" * 400000, more="x" * 400000)
    name = f"out.{extension}"
    assert run("render", "in.flac", name, *UNCHANGED).said.endswith("left out: more\n")
    assert run("render", name, "back.flac", *UNCHANGED).said == ""
    assert tags_of("back.flac")["notes"] == "é" * 400000
    assert residual_db(read("back.flac"), TONE) < -20


def test_a_wav_keeps_its_track_and_names_the_rest():
    convert("in.wav", {**USUAL, "language": "fra"})
    assert run("render", "in.wav", "out.wav", *UNCHANGED).said.endswith("left out: ILNG\n")
    assert tags_of("out.wav").items() >= USUAL.items()


@pytest.mark.parametrize("source, tags, said", [
    ("in.wav", {"title": "abc"}, ""), ("in.wav", USUAL, "left out: others\n"),
    ("in.ogg", USUAL, "left out: any that an Ogg pipe does not show\n")])
def test_what_a_pipe_hides_is_not_lost_in_silence(source, tags, said):
    convert(source, tags)
    done = run("render", "-", "out.wav", *UNCHANGED, input=pathlib.Path(source).read_bytes())
    assert done.said.endswith(said) and bool(done.said) == bool(said)
    assert tags_of("out.wav")["title"] == tags["title"]


def test_a_cover_is_named():
    convert("in.mp3", USUAL, "-f", "lavfi", "-i", "color=s=8x8:d=0.04", "-map", "0", "-map", "1")
    convert("in.ogg", {"METADATA_BLOCK_PICTURE": "AAAA"})
    for name in ("in.mp3", "in.ogg"):
        assert run("render", name, "out.mp3", *UNCHANGED).said.endswith("left out: pictures\n")


def id3(version, frames, flags=0):
    """Each frame is under 128 bytes, where all versions count alike."""
    body = b"".join(name + (struct.pack(">I", len(data))[1:] if version == 2 else
                            struct.pack(">IH", len(data), 0)) + data for name, data in frames)
    body = body.replace(b"\xff", b"\xff\0") if flags & 0x80 else body
    return b"ID3" + bytes([version, 0, flags, 0, 0, len(body) >> 7, len(body) & 127]) + body


@pytest.mark.parametrize("tag, kept, lost", [
    (id3(2, [(b"TT2", b"\0\xe9t\xe9"), (b"COM", b"\0eng\0hi"), (b"POP", b"x")]),
     {"title": "été", "comment": "hi"}, "POP"),
    (id3(3, [(b"TIT2", b"\1" + "ночь".encode("utf-16")), (b"PRIV", b"x"),
             (b"USLT", b"\0eng\0la\nla")], 0x80),
     {"title": "ночь", "lyrics": "la\nla"}, "PRIV"),
    (id3(4, [(b"TPE1", b"\3one\0two"), (b"TALB", b"\3\xff")]), {"artist": "one;two"}, "TALB"),
    (id3(4, [(b"TIT2", b"\3a")]).replace(b"\0\0\0\2", b"\0\0\0\7"), {}, "others"),
], ids=["2.2", "2.3", "2.4", "broken"])
def test_each_version_of_id3_is_read(tag, kept, lost):
    convert("bare.mp3", {}, "-id3v2_version", "0")
    pathlib.Path("in.mp3").write_bytes(tag + pathlib.Path("bare.mp3").read_bytes())
    assert run("render", "in.mp3", "out.flac", *UNCHANGED).said.endswith(f"{lost}\n")
    assert tags_of("out.flac").items() >= kept.items()
