"""`binfold ctl` and the control socket."""

import contextlib
import json
import os
import socket
import stat
import threading

import numpy as np
import pytest

from harness import EXACT_DB, decaying_noise
from stage import FADE, PATIENCE, RATE, Client, Probe, parallel, write_filter


@pytest.fixture
def half(tmp_path):
    return write_filter(tmp_path / "half.wav", [0.5])


def order(server, *words, **options):
    result = server.ctl(*words, **options)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def status_of(server, *words):
    return json.loads(server.ctl(*words, "status", "--json").stdout)


def connect(server):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(server.runtime / "binfold/binfold.socket"))
    connection.settimeout(PATIENCE)
    return connection


def test_answers_and_exit_statuses(server, half):
    assert "preload NAME FILE|FILTER" in server.ctl("help").stdout
    cases = [([], 2, "no command"), (["louder"], 2, "unknown command"), (["wet"], 2, "DB"),
             (["load", "a\nquit"], 2, "line break"), (["--name"], 2, "needs a value"),
             (["--name", "n" * 200, "status"], 2, "too long"),
             (["--name=other", "status"], 1, "no client called 'other'"),
             (["gain", "3", "0"], 2, "1 to 2"), (["load", "--wet", "3"], 2, "--wet"),
             (["load", "absent\x1b.wav"], 1, "absent\\x1b.wav"), (["switch", "b"], 1, "'b'")]
    with Client(server, "--ir", half) as client:
        for words, code, cause in cases:
            result = server.ctl(*words)
            assert (result.returncode, result.stdout) == (code, "") and cause in result.stderr
            result = server.ctl("--json", *words)
            assert result.returncode == code and not json.loads(result.stdout)["ok"]
        order(server, "wet", "-6")
        assert json.loads(server.ctl("dry", "--json", "-12").stdout) == {"ok": True}
        assert "wet -6 dB, dry -12 dB" in server.ctl("status").stdout
        assert status_of(server).keys() == client.status().keys()
        order(server, "quit")
        assert "binfold:in_1" not in server.ports()
        assert client.process.wait(PATIENCE) == 0
    assert not list((server.runtime / "binfold").iterdir())


def test_names_are_taken_as_they_are_and_paths_from_the_sender(server, half, tmp_path):
    name = "it's \"--a\"  b.wav"
    write_filter(tmp_path / name, np.ones(7))
    with Client(server, "--ir", half, "--name", "../a b"):
        for words in (["load", name], ["load", "--ir", name], ["load", f"--ir={name}"],
                      ["preload", "o'ther one", name], ["switch", "o'ther one"]):
            order(server, "--name", "../a b", *words, cwd=tmp_path)
            status = status_of(server, "--name", "../a b")
            assert (status["files"], status["taps"]) == ([str(tmp_path / name)], 7)
        assert status["filters"] == ["main", "o'ther one"]
        assert [path.parent.name for path in server.runtime.rglob("*.socket")] == ["binfold"]


def test_each_output_has_a_gain_a_mute_a_polarity_and_a_delay(server, tmp_path):
    gains = write_filter(tmp_path / "gains.wav", [[4, 1]])
    with Client(server, "--ir", gains, "--ir-gain", "0"), Probe(server) as probe:
        before = [4, 1]
        probe.expect_move(before, before)
        left, right = status_of(server)["output_ports"]
        assert left["peak_db"] == pytest.approx(6, abs=0.1) and left["clips"] > FADE / 4
        assert right["peak_db"] == pytest.approx(-6, abs=0.1) and right["clips"] == 0
        for line, after in [("gain 1 -20", [0.4, 1]), ("mute out_2 on", [0.4, 0]),
                            ("polarity all inverted", [-0.4, 0]), ("mute 2 off", [-0.4, -1])]:
            order(server, *line.split())
            probe.expect_move(before, after)
            before = after
        order(server, "clear")
        order(server, "delay", "2", "2.5")
        probe.take(probe.play(RATE // 4))
        recording = probe.take(probe.play(RATE // 20))
        status = status_of(server)
    assert np.allclose(recording.outputs[120:, 1], -recording.inputs[:-120, 1], rtol=0, atol=1e-6)
    assert np.allclose(recording.outputs[:, 0], -0.4 * recording.inputs[:, 0], rtol=0, atol=1e-6)
    assert status["latency_frames"] == 0
    assert status["input_ports"][0]["peak_db"] == pytest.approx(-6, abs=0.1)
    assert status["output_ports"][0] == {
        "name": "out_1", "peak_db": pytest.approx(-14, abs=0.1), "clips": 0, "gain_db": -20,
        "mute": False, "inverted": True, "delay_ms": 0}


def test_bad_connections_harm_neither_the_sound_nor_the_others(server, tmp_path):
    def pour(connection, chunk):
        with contextlib.suppress(OSError):
            while True:
                connection.sendall(chunk)

    taps = decaying_noise(4800, 2)
    with Client(server, "--ir", write_filter(tmp_path / "room.wav", taps)) as client:
        with Probe(server) as probe, contextlib.ExitStack() as stack:
            probe.play(1)
            silent = [stack.enter_context(connect(server)) for _ in range(100)]
            silent[-1].sendall(b"wet -")
            endless, deaf = (stack.enter_context(connect(server)) for _ in range(2))
            pourers = [threading.Thread(target=pour, args=pair)
                       for pair in [(endless, b"x" * 4096), (deaf, b"status\n" * 100)]]
            for pourer in pourers:
                pourer.start()
            for _ in range(20):
                with connect(server) as hasty:
                    hasty.sendall(b"load absent.wav\nstatus\n")
            with connect(server) as garbled:
                garbled.sendall(b"\xff\0\x1b\n--text\nwet 1e999\n\n# comment\nstatus")
                garbled.shutdown(socket.SHUT_WR)
                answers = [json.loads(line)["ok"] for line in garbled.makefile("rb")]
            assert answers == [False, False, False, True]
            pourers[0].join()
            assert status_of(server)["wet_db"] == client.status()["wet_db"] == 0
            deaf.shutdown(socket.SHUT_RDWR)
            pourers[1].join()
            recording = probe.take(probe.play(RATE // 10))
    assert recording.residual_db(parallel(taps)) < EXACT_DB


def test_only_its_owner_can_open_the_socket_and_a_stale_one_is_replaced(server, half):
    folder = server.runtime / "binfold"
    folder.mkdir(0o700, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(folder / "binfold.socket"))
    assert "no client" in server.ctl("status").stderr
    with Client(server, "--ir", half):
        assert status_of(server)["ok"]
    folder.rmdir()

    with Client(server, "--ir", half):
        modes = [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())]
        assert modes == [0o700, 0o600]

    folder.chmod(0o755)
    with Client(server, "--ir", half) as client:
        assert "open to others" in client.messages() and not list(folder.iterdir())
        assert "open to others" in server.ctl("status").stderr
    folder.chmod(0o700)


def test_a_login_reaches_a_client_that_was_started_without_one(server):
    name = f"service-{os.getpid()}"
    with Client(server, "--lowcut", 80, "--name", name, env={"XDG_RUNTIME_DIR": ""}) as client:
        order(server, "--name", name, "wet", "-30")
        assert client.status()["wet_db"] == -30
