"""`binfold ctl set` and `get`, under jackd."""

import json
import socket
import subprocess

import numpy as np
import pytest
import soundfile

from harness import BINFOLD, EXACT_DB, convolve, decaying_noise, residual_db
from stage import RATE, Client, Probe, holding, preloading, write_filter

TAPS = 3 * RATE


@pytest.fixture
def room(tmp_path):
    taps = decaying_noise(TAPS, 2) * 0.01 ** (np.arange(TAPS) / TAPS)[:, None]
    return write_filter(tmp_path / "room.wav", taps)


def rendered(tmp_path, *options):
    """The taps that `render` plays with these options."""
    click = write_filter(tmp_path / "click.wav", [[1, 1]])
    subprocess.run([BINFOLD, "render", click, tmp_path / "taps.wav", "--quiet",
                    *map(str, options)], check=True)
    return soundfile.read(tmp_path / "taps.wav")[0]


def residual_from(first, recording, taps):
    assert recording.is_whole()
    exact = np.stack([convolve(recording.inputs[:, c], taps[:, c]) for c in range(2)], axis=1)
    return residual_db(recording.outputs[first:], exact[first:len(recording.outputs)])


def test_a_sounding_tail_plays_on_and_ends_as_a_render(server, room, tmp_path):
    moves = {"lowcut": 120, "length": 2500, "decay": 70}
    with Client(server, "--ir", room) as client, Probe(server) as probe:
        probe.play(RATE)
        for name, value in moves.items():
            result = server.ctl("set", name, value)
            assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
        moved = probe.frames()
        recording = probe.take(probe.play(2 * RATE))
        assert client.status()["swaps"] == 1
    options = [word for name, value in moves.items() for word in (f"--{name}", value)]
    taps = rendered(tmp_path, "--ir", room, *options)
    # The filter is longer than the time since the move, so this holds the tail from before it.
    assert residual_from(moved + RATE * 3 // 2, recording, taps) < EXACT_DB
    levels = np.square(recording.outputs[RATE // 2:][:RATE * 2]).reshape(-1, 960).mean(axis=1)
    assert levels.min() > levels.max() / 4


def test_every_parameter_is_reached_and_a_failure_changes_nothing(server, tmp_path):
    short = write_filter(tmp_path / "short.wav", decaying_noise(480, 2))
    with Client(server, "--ir", short, "--highcut", 9000) as client:
        before = client.ask("get all")
        assert before["highcut"] == "9000" and before["length"] == "all" and len(before) > 40
        for name, value in list(before.items())[1:]:
            assert client.ask(f"set {name} {value}")["ok"] != (name in ("yaw", "pitch", "roll"))
        for line, cause in [("set start 500", "leaves nothing"), ("set decay 5", "10 to 200"),
                            ("set highcut 30000", "half"), ("set layout hesuvi", "hesuvi"),
                            ("set volume 3", "no parameter"), ("get volume", "no parameter")]:
            assert cause in client.ask(line)["error"], line
        assert client.ask("get all") == before and client.status()["swaps"] == 1

        for line in ["set trim-start 1", "set low_shelf 3:90", "set wet -6", "set enabled off",
                     "set ceiling -1", "set latency 512", "reload"]:
            client.order(line)
        assert server.ctl("get", "start").stdout == "1\n"
        assert json.loads(server.ctl("get", "low-shelf-hz", "--json").stdout)["value"] == "90"
        status = client.status()
    assert [status[key] for key in ("wet_db", "bypass", "ceiling_db", "latency_frames")] == [
        -6, True, -1, 512]


def test_each_filter_keeps_its_own_values(server, tmp_path):
    half = write_filter(tmp_path / "half.wav", [0.5])
    with Client(server, "--ir", half) as client, Probe(server) as probe:
        client.order(f"preload other {half}")
        before = 0.5
        for line, gain, value in [("set normalize on", 1, "on"), ("switch other", 0.5, "off"),
                                  ("switch main", 1, "on"), (f"load --ir {half}", 0.5, "off")]:
            client.order(line)
            probe.expect_move(before, gain)
            before = gain
            assert client.ask("get normalize")["value"] == value


def test_headroom_holds_for_every_filter(server, tmp_path):
    half, loud = (write_filter(tmp_path / f"{gain}.wav", [gain]) for gain in (0.5, 8))
    with Client(server, "--ir", half) as client, Probe(server) as probe:
        for line in [f"preload loud {loud}", "set headroom on", "switch loud"]:
            client.order(line)
        taken = client.status()["headroom_db"]
        assert taken == pytest.approx(20 * np.log10(8), abs=0.1)
        start = probe.play(RATE // 4)
        recording = probe.take(probe.play(RATE // 4))
        assert abs(recording.outputs[start:]).max() <= abs(recording.inputs).max() * 1.001
        client.order("set headroom off")
        client.order("switch main")
        assert client.ask("get headroom")["value"] == "off"


def test_a_failed_load_that_is_mended_keeps_later_values(server, tmp_path):
    half = write_filter(tmp_path / "half.wav", [0.5])
    with Client(server, "--ir", half, "--watch") as client, Probe(server) as probe:
        assert not client.ask(f"load {tmp_path / 'late.wav'}")["ok"]
        client.order("set normalize on")
        write_filter(tmp_path / "late.wav", [-8])
        probe.expect_move(1, -1)


def test_a_set_that_waits_is_for_the_filter_that_played(server, tmp_path):
    half = write_filter(tmp_path / "half.wav", [0.5])
    with Client(server, "--ir", half, env=preloading("hold")) as client:
        client.order(f"preload other {half}")
        with socket.socket(socket.AF_UNIX) as link, holding(half) as wait_for_load:
            client.send("reload")
            wait_for_load()
            link.connect(str(next(server.runtime.glob("binfold/*.socket"))))
            link.sendall(b"status\nset normalize on\n")
            assert json.loads(link.makefile().readline())["loading"]
            assert server.ctl("switch", "other").returncode == 0
        assert client.answer()["ok"]
        client.order("reload")  # which waits behind the set
        assert client.ask("get normalize")["value"] == "off"
        client.order("switch main")
        assert client.ask("get normalize")["value"] == "on"


def test_the_head_reads_back_as_it_was_set(server, tmp_path):
    circle = write_filter(tmp_path / "circle.wav", decaying_noise(16, 720))
    with Client(server, "--ir", circle) as client:
        for line in ["set yaw 90", "front", "set yaw 20"]:
            client.order(line)
        assert client.ask("get yaw")["value"] == "20"
        assert client.status()["head"]["yaw"] == pytest.approx(-70)


def test_a_layout_reads_the_file_again(server, tmp_path):
    four = write_filter(tmp_path / "four.wav", [[0.5, 0.25, 0, 1]])
    with Client(server, "--ir", four, "--layout", "true-stereo") as client:
        write_filter(four, [[0.125, -1]])
        client.order("set layout parallel")
        with Probe(server) as probe:
            probe.expect_move([0.125, -1], [0.125, -1])


def test_a_crossover_is_guarded_and_never_heard_half_moved(server):
    with Client(server, "--preset", "crossover-3way") as client:
        for line in ["set enabled off", "set dry 0", "set trim-start 12.3", "set length 0.1"]:
            assert not client.ask(line)["ok"], line
        client.order("set high-shelf -3")
        client.wait_until(lambda status: status["swaps"] == 2)
