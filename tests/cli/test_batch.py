"""Lists, albums and their folders."""

import json
import os
import pathlib
import select
import signal
import subprocess

import numpy as np
import pytest

from commands import FILTER, ON_CPU, RATE, assert_exact, command, parallel, read, run, write
from harness import decaying_noise, noise


def listed(*lines):
    pathlib.Path("list.tsv").write_text("".join("\t".join(line) + "\n" for line in lines))
    return ("render", "--batch", "list.tsv", *ON_CPU)


def results(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def contents(folder):
    return {path.name: path.read_bytes() for path in pathlib.Path(folder).iterdir()}


@pytest.fixture
def data_set():
    """Clips of many lengths, mono and stereo, each with one of four rooms."""
    rooms = [write(f"room{r}.wav", decaying_noise(700 + 4000 * r, 1, r)) for r in range(4)]
    clips = [write(f"{c}.wav", noise(1 + 977 * c, 1 + c % 3 // 2, c)) for c in range(40)]
    lines = [(f"{c}.wav", f"{c}.wav", f"room{c % 4}.wav") for c in range(40)]
    return lines, [parallel(x, rooms[c % 4].repeat(x.shape[1], 1)) for c, x in enumerate(clips)]


def test_each_line_gets_its_own_filter_and_is_reported_in_order(data_set):
    lines, exact = data_set
    done = run(*listed(*lines), "--out-dir", "wet", "--threads", 4, "--json")
    assert [(r["line"], r["output"]) for r in results(done)] == [
        (c + 1, f"wet/{c}.wav") for c in range(40)
    ]
    for c, samples in enumerate(exact):
        assert_exact(read(f"wet/{c}.wav"), samples)


def test_the_bytes_depend_on_neither_the_order_nor_the_threads_nor_the_cache(data_set):
    lines, _ = data_set
    run(*listed(*lines), "--out-dir", "a", "--threads", 1, "--dry", -3)
    run(*listed(*lines[::-1]), "--out-dir", "b", "--threads", 5, "--dry", -3, "--cache", 3)
    run(*listed(*lines), "--out-dir", "c", "--threads", 2, "--dry", -3, "--cache", 0)
    assert contents("a") == contents("b") == contents("c")


@pytest.mark.parametrize("mebibytes, loads", [(64, 2), (0, 6)])
def test_a_filter_is_loaded_once_while_there_is_room(audio, mebibytes, loads):
    for name in "ab":
        write(f"{name}.wav", [0.0])  # each load warns of it
    lines = [("in.wav", f"out{n}.wav", f"{name}.wav") for n, name in enumerate("ababab")]
    said = run(*listed(*lines), "--threads", 1, "--cache", mebibytes).said
    assert said.count("the filter is silent") == loads


def test_a_line_may_leave_out_the_filter_and_the_output_or_give_two_files(audio, taps):
    write("left.wav", taps[:, 1])
    write("right.wav", taps[:, 0])
    run(*listed(["in.wav"], ["in.wav", "a/b.wav", "left.wav", "right.wav"]), *FILTER, "--out-dir=x")
    assert_exact(read("x/in.wav"), parallel(audio, taps))
    assert_exact(read("x/a/b.wav"), parallel(audio, taps[:, ::-1]))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffin.wav\ta é.wav\tir.wav\r\n\r\nin.wav\t#b.wav\tir.wav\t\t\r\n\t\t\r\n",
        "in.wav\ta é.wav\tir.wav\r \rin.wav\t#b.wav\tir.wav",
        '"in.wav"\t"a é.wav"\t"ir.wav"\t""\n""\n"in.wav"\t#b.wav\t"ir.wav"\n',
    ],
)
def test_a_list_as_spreadsheets_save_it(audio, taps, text):
    done = run("render", "--batch", "-", *ON_CPU, "--json", input=text.encode())
    assert [(r["line"], r["output"]) for r in results(done)] == [(1, "a é.wav"), (3, "#b.wav")]
    assert_exact(read("#b.wav"), parallel(audio, taps))


def test_a_list_in_utf_16_is_refused_by_name():
    done = run("render", "--batch", "-", input="a\tb\tc\nd\te\tf".encode("utf-16"), status=1)
    [line] = done.said.splitlines()
    assert "UTF-16" in line


@pytest.mark.parametrize(
    "line, message",
    [
        (["no.wav", "x.wav", "ir.wav"], "no.wav: No such file"),
        (["in.wav", "x.wav", "no.wav"], "in.wav: no.wav: "),
        (["in.wav", "x.txt", "ir.wav"], "x.txt: the name must say the format"),
        (["in.wav", "x.wav"], "in.wav: the line has no filter"),
        (["in.wav,x.wav,ir.wav"], "in.wav,x.wav,ir.wav: no output: a line is the input, the"),
        (["", "x.wav", "ir.wav"], "no input"),
        (["in.wav", "-", "ir.wav"], 'in.wav: a list takes files, and no "-"'),
        (["in.wav", "in.wav/x.wav", "ir.wav"], "in.wav: in.wav/: cannot make the folder"),
        (["in.wav", "new/./a.wav", "ir.wav"], "new/./a.wav: the output is also written by line 1"),
        (["in.wav", "link.wav", "ir.wav"], "link.wav: the output is also written by line 1"),
        (["in.wav", "late.wav", "ir.wav"], "late.wav: the output is also read by line 3"),
        (["in.wav", "ir.wav", "late.wav"], "ir.wav: the output is also read by line 1"),
        (["new/a.wav", "x.wav", "ir.wav"], "new/a.wav: is the output of line 1"),
        (["x" * 70000], "the line is longer than 64 KiB"),
    ],
    ids=range(14),
)
def test_a_bad_line_fails_alone_and_is_named(audio, taps, line, message):
    os.symlink("new/a.wav", "link.wav")
    write("late.wav", audio)
    words = listed(["in.wav", "new/a.wav", "ir.wav"], line, ["late.wav", "b.wav", "ir.wav"])
    done = run(*words, "--json", status=1)
    failure, summary = done.said.splitlines()
    assert failure.startswith(f"binfold: list.tsv: line 2: {message}")
    assert summary == "binfold: 1 of 3 files failed"
    assert [r["error"] is None for r in results(done)] == [True, False, True]
    for name in ("new/a.wav", "b.wav"):
        assert_exact(read(name), parallel(audio, taps))


def test_a_line_with_its_own_filter_spares_that_of_the_command(audio, taps):
    said = run(*listed(["in.wav", "ir.wav", "in.wav"]), *FILTER, status=1).said
    assert "line 1: ir.wav: the output is also a file of the filter" in said


def test_a_clash_is_found_among_many_lines():
    lines = [("missing.wav", f"{n}.wav", "ir.wav") for n in [*range(3000), 7, 2999]]
    said = run(*listed(*lines), status=1).said
    assert said.count("also written") == 2
    assert "line 3001: 7.wav: the output is also written by line 8" in said


def test_a_line_from_a_pipe_is_answered_before_the_next_comes(audio, taps):
    words = command("render", "--batch", "-", *ON_CPU, "--json", "--threads", 3)
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as batch:
        for name in ("a.wav", "b.wav"):
            batch.stdin.write(f"in.wav\t{name}\tir.wav\n".encode())
            assert select.select([batch.stdout], [], [], 100)[0]
            assert json.loads(batch.stdout.readline())["output"] == name
            assert_exact(read(name), parallel(audio, taps))
    assert batch.returncode == 0


@pytest.mark.parametrize("options", [
    "--ir taps.txt", "--ir taps.raw --ir-format f32le", "--ir ir.wav --then taps.txt",
    "--ir ir.wav --second taps.txt", "--ir taps.conf",
])
def test_a_filter_with_no_rate_is_asked_for_it_among_mixed_rates(audio, options):
    write("ir.wav", [1.0])
    write("slow.wav", audio, 44100)
    write("again.wav", audio)
    taps = np.r_[np.zeros(480), 0.5, np.zeros(19)]
    np.savetxt("taps.txt", taps)
    taps.astype("<f4").tofile("taps.raw")
    pathlib.Path("taps.conf").write_text("/impulse/read 1 1 1 0 0 0 1 taps.txt\n"
                                         "/impulse/read 2 2 1 0 0 0 1 taps.txt\n")
    words = ("--out-dir", "x", *options.split())
    for batch in (listed(["in.wav"], ["slow.wav"]), ("render", "in.wav", "slow.wav")):
        [line] = run(*batch, *words, status=2).said.splitlines()
        assert "48000 and 44100 Hz" in line and "--ir-rate" in line and not os.path.exists("x")
    run(*listed(["in.wav"], ["again.wav"]), *words)
    write("slow.wav", np.eye(1, 1000).T.repeat(2, 1), 44100)
    run(*listed(["in.wav"], ["slow.wav"]), *words, "--ir-rate", RATE)
    assert 100 + read("x/slow.wav")[100:, 0].argmax() == 441  # 10 ms


def test_each_line_may_have_a_filter_with_no_rate_for_its_own(audio):
    write("slow.wav", audio, 44100)
    for name in ("a.txt", "b.txt", "44100.txt", "48000.txt"):
        pathlib.Path(name).write_text("0.5\n0.25\n0.125\n")
    pathlib.Path("eq.txt").write_text("Preamp: -6 dB\n")
    for first, second in (("a.txt", "b.txt"), ("{rate}.txt",) * 2, ("eq.txt",) * 2):
        run(*listed(["in.wav", "x.wav", first], ["slow.wav", "y.wav", second]))
    lines = b"in.wav\tx.wav\ta.txt\nslow.wav\tz.wav\ta.txt\n"
    said = run("render", "--batch", "-", *ON_CPU, input=lines, status=1).said
    assert "line 2: slow.wav: a.txt gives no sample rate" in said and not os.path.exists("z.wav")
    os.mkfifo("pipe.wav")
    assert "the pipe pipe.wav" in run(*listed(["pipe.wav", "x.wav", "a.txt"]), status=2).said


def test_a_stopped_run_goes_on(data_set):
    lines, _ = data_set
    words = (*listed(*lines), "--threads", 3, "--json", "--out-dir")
    run(*words, "whole")
    os.rename("20.wav", "kept.wav")
    os.mkfifo("20.wav")  # the run cannot get past it
    with subprocess.Popen(command(*words, "parts"), stdout=subprocess.PIPE) as batch:
        for _ in range(10):
            batch.stdout.readline()
        batch.terminate()
        assert batch.wait() == -signal.SIGTERM
    os.replace("kept.wav", "20.wav")
    os.truncate("parts/3.wav", 0)
    there = {f"parts/{name}" for name, data in contents("parts").items() if data}
    done = run(*words, "parts", "--skip-existing")
    assert {r["output"] for r in results(done) if r.get("skipped")} == there
    assert contents("parts") == contents("whole")


def test_folders_are_kept_and_never_left(audio, taps):
    names = ["album/1/a.wav", "album/2/a.wav", "album/./3/a.wav", "album/1/../4/a.wav"]
    names.append(os.path.abspath("in.wav"))
    for name in names[:4]:
        os.makedirs(os.path.dirname(name))
        write(name, audio)
    run("render", "--out-dir", "x", "--keep-folders", *names, *FILTER)
    found = {str(path) for path in pathlib.Path("x").rglob("*.wav")}
    assert found == {f"x/{name}" for name in [*names[:2], "3/a.wav", "4/a.wav", names[4][1:]]}


def album(*lengths):
    names = [f"{n}.wav" for n in range(len(lengths))]
    tracks = [write(name, noise(lengths[n], 2, n)) for n, name in enumerate(names)]
    write("joined.wav", np.concatenate(tracks))
    return names


@pytest.mark.parametrize(
    "options",
    [
        "--ir long.wav",
        "--ir long.wav --no-tail --block 100 --latency 500",
        "--lowcut 60 --phase linear --dry -6",
        "--ir long.wav --keep-loudness",
    ],
)
def test_a_gapless_album_joins_to_the_render_of_the_joined_input(options):
    write("long.wav", decaying_noise(20000, 2))
    lengths = [1, 16383, 16384, 50, 40001, 3, 2, 700]
    names = album(*lengths)
    run("render", "joined.wav", "whole.wav", *options.split(), *ON_CPU)
    run("render", "--out-dir", "x", "--gapless", *names, *options.split(), *ON_CPU)
    tracks = [read(f"x/{name}") for name in names]
    assert [len(track) for track in tracks[:-1]] == lengths[:-1]
    assert_exact(np.concatenate(tracks), read("whole.wav"))


def test_a_gapless_list_goes_on_with_the_tails_of_what_it_skips(taps):
    text = "".join(f"{name}\tx/{name}\tir.wav\n" for name in album(5000, 100, 5000)).encode()
    words = ("render", "--batch", "-", "--gapless", "--skip-existing", "--json", *ON_CPU)
    run(*words, input=text)
    os.unlink("x/1.wav")
    assert [r.get("skipped") for r in results(run(*words, input=text))] == [True, None, True]
    joined = np.concatenate([read(f"x/{n}.wav") for n in range(3)])
    assert_exact(joined, parallel(read("joined.wav"), taps))


@pytest.mark.parametrize(
    "line, message",
    [
        (["slow.wav", "x.wav", "ir.wav"], "2 channels at 48000 Hz, not 2 at 44100 Hz"),
        (["in.wav", "x.wav", "slow.wav"], "needs the first line's filter"),
        (["no.wav", "x.wav", "ir.wav"], "no.wav: No such file"),
    ],
)
def test_a_gapless_batch_that_cannot_join_writes_nothing(audio, taps, line, message):
    write("slow.wav", audio, 44100)
    said = run(*listed(["in.wav", "a.wav", "ir.wav"], line), "--gapless", status=1).said
    assert "line 2" in said and message in said and "0 of 2 files were written" in said
    assert not os.path.exists("a.wav")


def loudness(path):
    words = ["ffmpeg", "-nostdin", "-i", path, "-af", "ebur128", "-f", "null", "-"]
    summary = subprocess.run(words, capture_output=True, check=True, text=True).stderr
    return float(summary.split(" I: ")[-1].split()[0])


def test_each_output_is_as_loud_as_its_input():
    write("boom.wav", np.cumsum(decaying_noise(9000, 1), 0) * np.linspace(1, 0, 9000)[:, None])
    speech = np.repeat([0.3, 0.001, 0.1, 0, 0.2, 0.02], RATE // 2)[:, None]
    write("a.wav", noise(len(speech), 2) * speech)
    write("b.wav", noise(len(speech), 6) * speech * [1, 1, 1, 9, 0.1, 2], format="WAVEX")
    words = ("render", "--ir", "boom.wav", "--dry", -6, "--keep-loudness", *ON_CPU)
    run(*words, "--out-dir", "x", "a.wav", "b.wav")
    run(*words, "-", "piped.wav", input=pathlib.Path("a.wav").read_bytes())
    for name in ("a.wav", "b.wav"):
        assert loudness(f"x/{name}") == pytest.approx(loudness(name), abs=0.11)
    assert_exact(read("piped.wav"), read("x/a.wav"))


@pytest.mark.parametrize("frames, level, gain_db", [(10, 1, 20), (30000, 1e-6, 20), (30000, 0, 0)])
def test_the_loudness_of_what_is_very_short_or_quiet(frames, level, gain_db):
    write("in.wav", noise(frames, 1) * level)
    write("ir.wav", [0.1])
    [result] = results(run("render", "in.wav", "out.wav", *FILTER, "--keep-loudness", "--json"))
    assert result["loudness_gain_db"] == pytest.approx(gain_db, abs=0.001)
