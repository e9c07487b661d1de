"""What a render must not cost: a file's owner, a link, a sample, or the cause of a failure."""

import json
import os
import pathlib
import re
import select
import signal
import subprocess

import numpy as np
import pytest

from commands import FILTER, RATE, assert_exact, command, parallel, read, render, report, run, write


@pytest.fixture(autouse=True)
def files(in_scratch_folder, audio, taps):
    pass


def test_a_replaced_file_keeps_its_owner_and_group():
    groups = [4321] if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not groups:
        pytest.skip("this user has no second group")
    owner = (1234 if os.geteuid() == 0 else os.geteuid(), min(groups))
    write("out.wav", [0.0])
    os.chown("out.wav", *owner)
    assert len(render(*FILTER)) > 1
    assert (os.stat("out.wav").st_uid, os.stat("out.wav").st_gid) == owner


def test_a_replaced_file_keeps_its_extended_attributes():
    attributes = {"user.rating": b"\0\5", "user.empty": b""}
    write("out.wav", [0.0])
    try:
        for name, value in attributes.items():
            os.setxattr("out.wav", name, value)
    except OSError:
        pytest.skip("this file system has no extended attributes")
    assert len(render(*FILTER)) > 1
    assert {name: os.getxattr("out.wav", name) for name in attributes} == attributes


def test_a_dangling_link_is_followed(audio, taps):
    os.mkdir("folder")
    os.symlink("folder/next.wav", "out.wav")
    os.symlink("real.wav", "folder/next.wav")
    render(*FILTER)
    assert os.path.islink("out.wav") and os.path.islink("folder/next.wav")
    assert_exact(read("folder/real.wav"), parallel(audio, taps))


@pytest.mark.parametrize("link, exists", [(os.symlink, False), (os.symlink, True), (os.link, True)])
def test_two_outputs_that_are_one_file_are_refused(audio, link, exists):
    write("other.wav", audio)
    os.mkdir("x")
    if exists:
        pathlib.Path("x/in.wav").write_text("earlier")
    link(os.path.abspath("x/in.wav"), "x/other.wav")
    said = run("render", "--out-dir", "x", "in.wav", "other.wav", *FILTER, status=2).said
    assert "would both be written to x/other.wav: in.wav and other.wav" in said
    assert [p.read_text() for p in pathlib.Path("x").glob("in.wav")] == ["earlier"] * exists


def render_list(*lines, options=(), status=1):
    pathlib.Path("list.tsv").write_text("\n".join(lines).replace(" ", "\t"))
    return run("render", "--batch", "list.tsv", *FILTER, *options, status=status).said


def test_two_discs_in_one_folder_are_told_the_remedy(audio):
    os.mkdir("CD2")
    write("CD2/in.wav", audio)
    words = ("render", "--out-dir", "x", "in.wav", "CD2/in.wav", *FILTER)
    assert "--keep-folders" in run(*words, status=2).said


def test_no_way_through_a_folder_that_is_yet_to_be_made_reaches_an_input(audio):
    os.symlink("new/..", "link")
    assert "also an input" in run("render", "--out-dir", "new/..", "in.wav", *FILTER, status=2).said
    said = render_list("in.wav new/a.wav", "in.wav link/in.wav", "in.wav other/../in.wav")
    assert said.count("also read by line 1") == 2
    assert np.array_equal(read("in.wav"), audio)


def test_a_folder_that_is_yet_to_be_made_hides_no_output():
    os.symlink("new", "link")
    said = render_list("in.wav new/a.wav", "in.wav link/a.wav", "in.wav other/../new/a.wav")
    assert said.count("also written by line 1") == 2
    write("old.wav", [0.5])
    render_list("in.wav third/../old.wav", options=["--skip-existing"], status=0)
    assert read("old.wav").tolist() == [[0.5]]


@pytest.mark.parametrize("step", [1, -1])
def test_no_line_writes_a_file_that_the_config_of_another_names(step):
    room = write("room.wav", [0.5])
    pathlib.Path("room.conf").write_text(
        "/convolver/new 2 2 256 100\n/impulse/read 1 1 1 0 0 0 1 room.wav\n")
    said = render_list(*["in.wav room.wav", "in.wav a.wav room.conf"][::step])
    assert "room.wav: the output is also read by line" in said and "1 of 2 files failed" in said
    assert np.array_equal(read("room.wav"), room)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("reader", ["room-{rate}.wav", "room.conf"])
@pytest.mark.parametrize("rate, victim", [(44100, 44100), (88200, 96000), (88200, 88200)])
def test_no_line_writes_a_file_that_another_reaches_by_its_rate(audio, step, reader, rate, victim):
    """At 88200 Hz the nearest file plays, and one for that rate would take its place."""
    rooms = {r: write(f"room-{r}.wav", [r / 2**17], r) for r in (44100, 48000, 96000)}
    pathlib.Path("room.conf").write_text(
        "/convolver/new 2 2 256 100\n/impulse/read 1 1 1 0 0 0 1 room-{rate}.wav\n")
    write("other.wav", audio, rate)
    said = render_list(*[f"in.wav room-{victim}.wav", f"other.wav a.wav {reader}"][::step])
    assert f"room-{victim}.wav: the output is also read by" in said and "1 of 2 files" in said
    assert all(np.array_equal(read(f"room-{r}.wav"), rooms[r]) for r in rooms)
    assert not os.path.exists("room-88200.wav")


def test_no_output_of_a_folder_replaces_the_filter_of_another_rate(audio):
    os.mkdir("x")
    room = write("x/44100.wav", [0.5], 44100)
    write("x/48000.wav", [0.5])
    write("44100.wav", audio)
    write("slow.wav", audio, 44100)
    words = ("render", "--out-dir", "x", "44100.wav", "slow.wav", "--ir", "x/{rate}.wav")
    assert "also a file of the filter" in run(*words, status=2).said
    assert np.array_equal(read("x/44100.wav"), room)


@pytest.mark.parametrize("victim", ["fl/r-44100.wav", "fl/r-11025.wav", "link.wav"])
@pytest.mark.parametrize("words", [
    ("--ir", "fl/r-{rate}.wav"), ("--ir", "any.conf"), ("--ir", "{rate}/own.conf"),
    ("--ir", "ir.wav", "--then", "fl/r-{rate}.wav")], ids=" ".join)
def test_no_output_replaces_the_filter_of_a_rate_that_no_input_has(victim, words):
    os.mkdir("fl")
    config = "/convolver/new 2 2 256 100\n/impulse/read 1 1 1 0 0 0 1 %s/fl/r-%s.wav\n"
    pathlib.Path("any.conf").write_text(config % (".", "{rate}"))
    for rate in (8000, 11025, 44100, RATE):
        write(f"fl/r-{rate}.wav", [0.5], rate)
        os.mkdir(str(rate))
        pathlib.Path(f"{rate}/own.conf").write_text(config % ("..", rate))
    os.link("fl/r-44100.wav", "link.wav")
    words = (*words, "--backend", "cpu")
    sound = pathlib.Path("in.wav").read_bytes()
    line = f"in.wav\t{victim}".encode()
    for done in (run("render", "in.wav", victim, *words, status=2),
                 run("render", "-", victim, *words, input=sound, status=2),
                 run("render", "--batch", "-", *words, input=line, status=1)):
        assert f"{victim}: the output is also a file of the filter" in done.said
    assert read(victim).tolist() == [[0.5]]
    write("fl/r-44100-wet.wav", [0.5])
    run("render", "in.wav", "fl/r-44100-wet.wav", *words)
    assert len(read("fl/r-44100-wet.wav")) >= len(read("in.wav"))


def test_no_line_from_a_pipe_reads_an_earlier_output_by_its_rate():
    lines = b"in.wav\t48000.wav\nin.wav\ta.wav\t{rate}.wav\nin.wav\tb.wav\t{rate}.wav\n"
    said = run("render", "--batch", "-", *FILTER, input=lines, status=1).said
    assert said.count("48000.wav: is the output of line 1") == 2


@pytest.mark.parametrize(
    "extension", ["wav", "rf64", "w64", "aiff", "caf", "au", "raw", "flac", "ogg", "opus", "mp3"])
def test_only_a_whole_output_is_skipped(extension):
    write("in.wav", read("in.wav") / 20)
    path = pathlib.Path(f"out.{extension}")
    words = ("render", "in.wav", path, *FILTER, "--skip-existing")
    frames = report(*words)["frames"]
    whole = path.read_bytes()
    assert report(*words)["skipped"]
    for damaged in (whole[:-8], whole[:len(whole) // 2], whole[:20]):
        path.write_bytes(damaged)
        assert report(*words).get("frames") == frames == 43001
        assert path.stat().st_size == len(whole)


def test_a_missing_filter_is_the_only_failure_that_is_reported():
    words = ("render", "--out-dir", "x", "in.wav", "absent.wav", "--ir", "none.wav", "--threads", 2)
    [line] = run(*words, status=1).said.splitlines()
    assert "none.wav" in line


def run_without(descriptors, *words, **options):
    def close():
        for descriptor in descriptors:
            os.close(descriptor)

    return subprocess.run(command(*words), preexec_fn=close, timeout=100, **options)


@pytest.mark.parametrize("closed", [(0, 1, 2), (2,), (1, 2)], ids=str)
def test_a_device_works_with_standard_descriptors_closed(audio, taps, closed):
    words = ("render", "in.wav", "out.wav", "--ir", "ir.wav", "--backend", "opencl")
    assert run_without(closed, *words).returncode == 0
    assert_exact(read("out.wav"), parallel(audio, taps))


def test_no_message_lands_in_a_copied_pipe(audio):
    audio = write("in.flac", audio, subtype="PCM_24")
    write("ir.wav", [1.0], RATE)
    words = ("render", "-", "out.wav", *FILTER, "--layout", "parallel", "--ir-rate", 8000)
    assert run_without((1, 2), *words, input=pathlib.Path("in.flac").read_bytes()).returncode == 0
    assert_exact(read("out.wav"), audio)


@pytest.mark.parametrize("words", [["-"], ["/dev/stdout"], ["out.wav", "--json"]], ids=str)
def test_what_cannot_reach_a_closed_standard_output_is_a_failure(words):
    done = run_without((1,), "render", "in.wav", *words, *FILTER, stderr=subprocess.PIPE)
    assert done.returncode == 1 and re.search(rb"(standard output|/dev/stdout): c", done.stderr)


def test_a_killed_helper_fails_the_file_that_it_held(audio, taps):
    os.mkfifo("held.wav")
    words = command("render", "--batch", "-", "--ir", "ir.wav", "--backend", "opencl", "--json")
    pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
    sound = pathlib.Path("in.wav").read_bytes()
    with subprocess.Popen(words, bufsize=0, **pipes) as batch:
        batch.stdin.write(b"held.wav\ta.wav\nin.wav\tb.wav\n")
        with open("held.wav", "wb", buffering=0) as held:
            held.write(sound[:200000])  # more than a pipe holds, so the engine is built
            tasks = pathlib.Path(f"/proc/{batch.pid}/task").glob("*/children")
            [helper] = [os.pidfd_open(int(n)) for task in tasks for n in task.read_text().split()]
            signal.pidfd_send_signal(helper, signal.SIGKILL)
            assert select.select([helper], [], [], 100)[0]
            os.close(helper)
            try:
                held.write(sound[200000:])
            except BrokenPipeError:
                pass
        printed, said = batch.communicate()
    first, second = map(json.loads, printed.splitlines())
    assert first["error"].startswith("held.wav: ") and b"line 1: held.wav: " in said
    assert batch.returncode == 1 and not os.path.exists("a.wav")
    assert second["error"] is None
    assert_exact(read("b.wav"), parallel(audio, taps))


def test_a_batch_with_no_device_names_the_file_where_it_stopped():
    words = ("render", "--out-dir", "x", "in.wav", "--ir", "ir.wav", "--backend", "opencl")
    assert "binfold: in.wav: " in run(*words, "--device", 9, "--quiet", status=1).said


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("depth, cause", [(12, "No such file"), (60, "File name too long")])
def test_a_long_path_leaves_room_for_the_cause(place, depth, cause):
    names = ["in.wav", "out.wav", "ir.wav"]
    names[place] = ("é" * 100 + "/") * depth + "x.wav"
    done = run("render", *names[:2], "--ir", names[2], "--backend", "cpu", "--quiet", status=1)
    assert "x.wav: " in done.said and cause in done.said and "\\x" not in done.said
