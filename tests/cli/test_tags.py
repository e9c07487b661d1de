"""Long and foreign tags, as ffprobe reads them from each container."""

import json
import pathlib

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
    ("out.aiff", "album, other comments"), ("out.w64", "title, album, other comments"),
    ("out.ogg", "other comments"),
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
