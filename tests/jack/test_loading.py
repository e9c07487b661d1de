"""Loads that are slow, that fail, that are made ahead, and that --watch makes."""

import fcntl
import json
import os
import select
import signal
import subprocess

import numpy as np
import pytest

from harness import BINFOLD
from stage import PATIENCE, Client, Probe, holding, preloading, stop, wait_for, write_filter

HOLD = preloading("hold")


@pytest.fixture
def half(tmp_path):
    return write_filter(tmp_path / "half.wav", [0.5])


def write_config(path, *sounds):
    path.write_text(f"/convolver/new {len(sounds)} {len(sounds)} 256 100000\n" + "".join(
        f"/impulse/read {n} {n} 1 0 0 0 1 {sound}\n" for n, sound in enumerate(sounds, 1)))
    return path


def flat(path, taps):
    return write_filter(path, np.ones(taps) / taps)


def test_sigterm_does_not_wait_for_a_load(server, half):
    with Client(server, "--ir", half, env=HOLD) as client, holding(half) as wait_for_load:
        client.send("reload")
        wait_for_load()
        client.process.terminate()
        assert client.process.wait(PATIENCE) == 0
        assert "binfold:in_1" not in server.ports()


def test_sigterm_does_not_wait_for_the_first_load(server, half):
    with holding(half) as wait_for_load:
        with Client(server, "--ir", half, env=HOLD, waits=False) as client:
            wait_for_load()
            client.process.terminate()
            assert client.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("stream, line", [("stdout", b"status\n"), ("stderr", b"nonsense\n")])
def test_sigterm_does_not_wait_for_a_reader(server, half, stream, line):
    unread, end = os.pipe()
    fcntl.fcntl(end, fcntl.F_SETPIPE_SZ, 4096)
    process = subprocess.Popen([BINFOLD, "jack", "--ir", half, "--quiet"], env=server.env,
                               stdin=subprocess.PIPE, **{stream: end})
    try:
        os.write(process.stdin.fileno(), line * 1000)
        wait_for(lambda: not select.select([], [end], [], 0)[1], "a full pipe")
        wait_for(lambda: server.ctl("status").returncode == 0, "an answer")
    finally:
        assert stop(process) == 0
        os.close(unread)
        os.close(end)


def test_others_are_obeyed_during_a_load_and_answers_keep_their_order(server, half, tmp_path):
    slow = write_filter(tmp_path / "slow.wav", [-1])
    ahead = write_filter(tmp_path / "ahead.wav", [0.25])
    with Client(server, "--ir", half, env=HOLD) as client, Probe(server) as probe:
        client.order(f"preload ahead {ahead}")
        ahead.unlink()
        with holding(slow) as wait_for_load:
            client.send(f"load {slow}\nstatus")
            wait_for_load()
            assert json.loads(server.ctl("status", "--json").stdout)["loading"]
            before = 0.5
            for line, gain in [("switch ahead", 0.25), ("wet -20", 0.025), ("switch main", 0.05),
                               ("switch ahead", 0.025)]:
                assert server.ctl(*line.split()).returncode == 0
                probe.expect_move(before, gain)
                before = gain
            assert not select.select([client.process.stdout], [], [], 0)[0]
        assert client.answer() == {"ok": True}
        assert client.answer()["filter"] == "ahead"
        # The load was for the filter that played when it began.
        client.order("switch main")
        probe.expect_move(0.025, -0.1)
        client.order("unload ahead")
        assert client.status()["filters"] == ["main"]


def test_a_filter_that_is_ready_follows_the_period_and_its_file(server, half, tmp_path):
    other = flat(tmp_path / "other.wav", 10)
    with Client(server, "--ir", half, "--watch") as client:
        client.order(f"preload other {other}")
        server.set_period(64)
        client.wait_until(lambda status: status["period_frames"] == 64)
        flat(other, 20)
        wait_for(lambda: client.order("switch main") or client.order("switch other")
                 or client.status()["taps"] == 20, "the new file")
        assert client.status()["period_frames"] == 64


def test_load_keeps_the_preset(server, half, tmp_path):
    with Client(server, "--ir", half, "--preset", "telephone") as client:
        taps = client.status()["taps"]
        client.order(f"load {flat(tmp_path / 'longer.wav', 101)}")
        assert (client.status()["preset"], client.status()["taps"]) == ("telephone", taps + 100)


def test_load_keeps_what_follows_in_series(server, half, tmp_path):
    inverse = write_filter(tmp_path / "inverse.wav", [-1])
    with Client(server, "--ir", half) as client, Probe(server) as probe:
        before = 0.5
        for line, gain in [(f"--ir {half} --then {half}", 0.25), (inverse, -0.5), (half, 0.25)]:
            client.order(f"load {line}")
            probe.expect_move(before, gain)
            before = gain


def test_watch_follows_the_files_of_a_load_that_failed(server, half, tmp_path):
    config = write_config(tmp_path / "room.conf", half.name)
    with Client(server, "--ir", config, "--watch") as client:
        write_config(config, "later.wav")
        client.wait_for_message("the filter is unchanged")
        flat(tmp_path / "later.wav", 20)
        client.wait_until(lambda status: status["taps"] == 20)

        other = write_config(tmp_path / "other.conf", "absent.wav")
        assert not client.ask(f"load {other}")["ok"]
        write_config(other, half.name)
        client.wait_until(lambda status: status["files"] == [str(other)])


@pytest.mark.parametrize("name", ["room.wav", "room.txt"])
def test_watch_never_plays_half_of_a_file(server, half, tmp_path, name):
    def content(taps):
        return flat(tmp_path / "whole.wav", taps).read_bytes() if "wav" in name else b".01\n" * taps

    path, whole = tmp_path / name, content(2000)
    path.write_bytes(content(10))
    with Client(server, "--ir", path, "--watch") as client:
        # The watcher looks at every filter in turn, so one that it reloads twice is its clock.
        with open(path, "wb", buffering=0) as copy:
            copy.write(whole[:len(whole) // 2])
            assert "still being written" in client.ask("reload").get("error", "")
            client.order(f"preload clock {half}")
            for turn in (1, 2):
                write_filter(half, [0.5], 44100)
                client.wait_for_message("44100", turn)
            copy.write(whole[len(whole) // 2:])
        client.wait_until(lambda status: status["taps"] == 2000)
        assert client.messages().count("playing") == 2


def test_watch_never_plays_a_copy_that_broke_off(server, tmp_path):
    path = flat(tmp_path / "room.wav", 10)
    with Client(server, "--ir", path, "--watch") as client:
        path.write_bytes(flat(tmp_path / "whole.wav", 2000).read_bytes()[:4000])
        client.wait_for_message("cut short")
        assert client.status()["taps"] == 10


def test_watch_does_not_miss_a_change_during_the_first_load(server, half, tmp_path):
    first = flat(tmp_path / "first.wav", 10)
    config = write_config(tmp_path / "room.conf", first.name, half.name)
    with holding(half) as wait_for_load:
        client = Client(server, "--ir", config, "--watch", env=HOLD, waits=False)
        wait_for_load()
        flat(first, 20)
    with client:
        client.wait_until(lambda status: status["taps"] == 20)


def test_sighups_during_a_load_make_one_more(server, half):
    with Client(server, "--ir", half, env=HOLD) as client:
        with holding(half) as wait_for_load:
            client.process.send_signal(signal.SIGHUP)
            wait_for_load()
            for _ in range(30):
                client.process.send_signal(signal.SIGHUP)
                client.status()
        client.wait_for_message("playing", 3)
        client.order("reload")
        assert client.messages().count("playing") == 4
