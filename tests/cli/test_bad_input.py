"""Each failure gets one clear message, and leaves the folder as it was."""

import os
import pathlib
import pty
import resource
import signal
import struct
import subprocess

import pytest

from commands import FILTER, ON_CPU, command, run, write
from harness import noise


@pytest.fixture(autouse=True)
def files(in_scratch_folder, audio, taps):
    pathlib.Path("out.wav").write_text("an earlier file")
    pathlib.Path("empty.wav").touch()
    pathlib.Path("garbage.wav").write_bytes(b"RIFF" + bytes(range(256)))
    pathlib.Path("filter.conf").write_text("/impulse/read 1 1 1 0 0 0 1 ir.wav\n")
    write("no-frames.wav", noise(0, 2))
    write("three.wav", noise(10, 3))
    write("nine.wav", noise(10, 9))
    write("mono.wav", noise(10, 1))
    write("wide.wav", noise(10, 257))
    write("slow.wav", noise(10, 2), 4000)
    write("loud.wav", noise(1000, 2) * 3e38)
    os.link("in.wav", "link.wav")
    os.mkdir("folder")
    os.link("in.wav", "folder/in.wav")


def snapshot():
    return {path: path.read_bytes() for path in pathlib.Path().rglob("*") if path.is_file()}


def refusal(*words, status, **options):
    before = snapshot()
    [line] = run(*words, status=status, **options).said.splitlines()
    assert snapshot() == before
    assert line.startswith("binfold: ")
    return line


@pytest.mark.parametrize(
    "words, message",
    [
        ("missing.wav out.wav --ir ir.wav", "missing.wav: No such file"),
        ("empty.wav out.wav --ir ir.wav", "empty.wav: is empty"),
        ("no-frames.wav out.wav --ir ir.wav", "no-frames.wav: holds no audio"),
        ("garbage.wav out.wav --ir ir.wav", "garbage.wav: cannot be read as sound"),
        ("folder out.wav --ir ir.wav", "folder: is a folder"),
        ("- out.wav --ir ir.wav", "standard input: "),
        ("wide.wav out.wav --ir ir.wav", "wide.wav: has 257 channels, and the limit is 256"),
        ("slow.wav out.wav --ir ir.wav", "slow.wav: its rate is 4000 Hz"),
        ("loud.wav out.wav --ir ir.wav --wet 60", "loud.wav: the result is too loud"),
        ("in.wav out.wav --ir missing.wav", "missing.wav"),
        ("in.wav out.wav --ir empty.wav", "empty.wav"),
        ("in.wav out.wav --ir garbage.wav", "garbage.wav"),
        ("in.wav out.wav --ir three.wav", "three.wav"),
        ("in.wav nowhere/out.wav --ir ir.wav", "nowhere/out.wav: cannot write: No such file"),
        ("in.wav folder --ir ir.wav", "folder: cannot write: Is a directory"),
        ("in.wav /dev/full --ir ir.wav", "/dev/full: cannot write: No space left"),
        ("nine.wav out.flac --ir mono.wav", "out.flac: cannot write 9 channels"),
        ("nine.wav out.flac --ir mono.wav", "it holds fewer channels"),
        ("--out-dir out.wav in.wav --ir ir.wav", "out.wav: cannot make the folder"),
        ("--out-dir other in.wav mono.wav --ir missing.wav", "missing.wav"),
    ],
)
def test_bad_files(words, message):
    assert message in refusal("render", *words.split(), *ON_CPU, "--quiet", status=1)


@pytest.mark.parametrize(
    "words, message",
    [
        ("in.wav link.wav --ir ir.wav", "link.wav: the output is also an input"),
        ("in.wav ./ir.wav --ir ir.wav", "./ir.wav: the output is also a file of the filter"),
        ("mono.wav ir.wav --ir filter.conf", "ir.wav: the output is also a file of the filter"),
        ("--out-dir . mono.wav --ir ir.wav", "./mono.wav: the output is also an input"),
        ("--out-dir new in.wav mono.wav folder/in.wav --ir ir.wav", "both be written to new/in"),
        ("--out-dir new - --ir ir.wav", "standard input has no name"),
        ("in.wav --ir ir.wav", "render takes IN OUT"),
        ("in.wav mono.wav out.wav --ir ir.wav", "render takes IN OUT"),
        ("in.wav out.wav", "no filter"),
        ("in.wav out.txt --ir ir.wav", "out.txt: the name must say the format"),
        ("in.wav out.flac --ir ir.wav --format f32", "cannot hold --format f32"),
        ("in.wav out.wav --ir ir.wav --norm", "unknown option '--norm'"),
        ("in.wav out.wav --ir", "--ir needs a value"),
        ("in.wav out.wav --ir ir.wav --no-tail=1", "--no-tail takes no value"),
        ("in.wav out.wav --ir ir.wav --wet nan", "--wet: 'nan' is not a number"),
        ("in.wav out.wav --ir ir.wav --wet 1,5", "--wet: '1,5' is not a number"),
        ("in.wav out.wav --ir ir.wav --block 0", "--block: '0' is not a whole number from 1"),
        ("in.wav out.wav --ir ir.wav --threads 1.5", "--threads: '1.5' is not a whole number"),
        ("in.wav out.wav --ir ir.wav --backend gpu", "not one of auto|cpu|opencl|direct"),
        ("in.wav out.wav --ir ir.wav --layout sideways", "true-stereo"),
        ("in.wav out.wav --preset rumble --preset hall", "--preset: only one"),
        ("in.wav out.wav --preset rumble --phase linear", "--phase is for --lowcut"),
        ("in.wav out.wav --preset rumble --layout split", "give --ir FILE too"),
        ("in.wav out.wav --preset rumble --ir-rate 44100", "give --ir FILE too"),
        ("in.wav out.wav --lowcut 50 --ir-format f32le", "give --ir FILE too"),
        ("in.wav out.wav --ir ir.wav --latency 64", "give --block N too"),
        ("in.wav out.wav --ir ir.wav --backend direct --block 64", "no --block"),
        ("in.wav out.wav --ir ir.wav --backend cpu --device 0", "--device needs"),
    ],
)
def test_wrong_usage(words, message):
    assert message in refusal("render", "--quiet", *words.split(), status=2)


def test_a_file_that_is_corrupt_in_the_middle(audio):
    write("in.flac", audio, subtype="PCM_24")
    with open("in.flac", "r+b") as file:
        file.seek(150000)
        file.write(bytes(3000))
    line = refusal("render", "in.flac", "out.wav", *FILTER, "--quiet", status=1)
    assert "in.flac: cannot be read past frame" in line


@pytest.mark.parametrize("name", ["out.wav", "out.flac", "out.ogg"])
@pytest.mark.parametrize("spare_bytes", [-10000, -1])
def test_a_disk_that_fills(name, spare_bytes):
    run("render", "in.wav", name, *FILTER)
    limit = os.path.getsize(name) + spare_bytes

    def set_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    line = refusal("render", "in.wav", name, *FILTER, "--quiet", status=1, preexec_fn=set_limit)
    assert f"{name}: cannot write: File too large" in line


def test_a_container_that_is_too_small_is_refused_at_once():
    with open("huge.au", "wb") as file:
        file.write(b".snd" + struct.pack(">5I", 24, 2**32 - 1, 3, 48000, 2))
        file.truncate(3 << 30)
    done = run("render", "huge.au", "out.aiff", *FILTER, status=1)
    os.unlink("huge.au")
    assert "out.aiff: would pass 4 GiB" in done.said


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_the_middle(ending):
    before = snapshot()
    words = command("render", "-", "out.wav", *FILTER)
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)
    ) as process:
        # More than a pipe holds, so by now the output is open.
        process.stdin.write(pathlib.Path("in.wav").read_bytes()[:-1000])
        process.stdin.flush()
        process.send_signal(ending)
        assert process.wait() == -ending
    assert snapshot() == before


def test_sound_is_not_read_from_or_written_to_a_terminal():
    ours, terminal = pty.openpty()
    words = (*FILTER, "--quiet")
    assert "is a terminal" in refusal("render", "in.wav", "-", *words, status=2, stdout=terminal)
    assert "is a terminal" in refusal("render", "-", "out.wav", *words, status=1, stdin=terminal)
    os.close(ours)
    os.close(terminal)


def test_standard_input_that_is_the_output():
    with open("in.wav", "rb") as file:
        assert "also an input" in refusal("render", "-", "in.wav", *FILTER, status=2, stdin=file)


def test_a_name_is_only_text():
    line = refusal("render", *FILTER, "--", b"-\x1b[2J\n\xff%s\xc3\xa9", "out.wav", status=1)
    assert r"-\x1b[2J\x0a\xff%sé: No such file" in line
