"""Starting, stopping and steering `binfold jack`."""

import contextlib
import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios

import numpy as np
import pytest

from harness import BINFOLD
from stage import PATIENCE, RATE, Client, Jackd, Probe, stop, wait_for, write_filter


@pytest.fixture
def half(tmp_path):
    return write_filter(tmp_path / "half.wav", [0.5])


def fail_to_start(server, *arguments):
    result = server.run(BINFOLD, "jack", *arguments, check=False)
    assert result.stdout == ""
    return result.returncode, result.stderr


@contextlib.contextmanager
def plain_client(server, *arguments, **options):
    process = subprocess.Popen([BINFOLD, "jack", *arguments], env=server.env, **options)
    try:
        wait_for(lambda: "binfold:out_2" in server.ports(), "the ports")
        yield process
    finally:
        assert stop(process) == 0


def test_with_no_server_it_says_how_to_start_one(server, half, monkeypatch):
    monkeypatch.setitem(server.env, "JACK_DEFAULT_SERVER", server.name + "-absent")
    status, message = fail_to_start(server, "--ir", half)
    assert status == 1 and "jackd -d alsa" in message and "pw-jack" in message
    assert len(message.splitlines()) == 1


@pytest.mark.parametrize("arguments, status, cause", [
    ([], 2, "no filter"),
    (["--ir", "absent.wav"], 1, "absent.wav"),
    (["--lowcut", "80", "--name", "a:b"], 2, "colon"),
    (["--lowcut", "80", "--name", "n" * 500], 2, "bytes"),
    (["--lowcut", "80", "--name", "system"], 1, "--name"),
    (["--lowcut", "80", "--server", "binfold-absent"], 1, "jackd -n binfold-absent"),
    (["--lowcut", "80", *["--connect-in", "system:capture_1"] * 3], 2, "--connect-in"),
    (["--highcut", "30000"], 2, "30000"),
    (["--lowcut", "80", "--backend", "cpu", "--device", "0"], 2, "--device needs"),
])
def test_a_bad_start_names_the_cause(server, arguments, status, cause):
    result = fail_to_start(server, *arguments)
    assert result[0] == status and cause in result[1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signals_exit_0(server, half, number):
    with Client(server, "--ir", half) as client:
        client.process.send_signal(number)
        assert client.process.wait(PATIENCE) == 0
    assert "binfold:in_1" not in server.ports()


def test_says_so_when_the_server_dies(half):
    with Jackd("dying") as server, Client(server, "--ir", half, exit_status=1) as client:
        server.process.terminate()
        assert client.process.wait(PATIENCE) == 1
    assert "server has stopped" in client.messages()


def test_with_reconnect_it_waits_for_the_server_and_keeps_its_settings(half):
    with Jackd("dying") as server:
        stop(server.process)
        with Client(server, "--ir", half, "--reconnect", "--connect-out", "system",
                    waits=False) as client:
            client.wait_for_message("waiting for the server")
            server.launch(RATE)
            client.order("gain 2 -20")
            server.process.kill()
            client.wait_until(lambda status: status["silent"] == "the server is away")
            client.order("polarity 1 inverted")
            server.process.wait()
            server.launch(RATE)
            wait_for(lambda: server.ports().get("binfold:out_2") == ["system:playback_2"], "links")
            with Probe(server) as probe:
                probe.expect_move([-0.5, 0.05], [-0.5, 0.05])


def test_exits_even_if_the_server_has_stalled(half):
    with Jackd("dying") as server, Client(server, "--ir", half) as client:
        server.process.send_signal(signal.SIGSTOP)
        try:
            client.process.terminate()
            assert client.process.wait(PATIENCE) == 0
        finally:
            server.process.kill()


def test_keeps_running_when_its_input_and_output_are_closed(server, half):
    with Client(server, "--ir", half) as client:
        client.process.stdout.close()
        client.process.stdin.write(b"status\nreload")  # the last line needs no newline
        client.process.stdin.close()
        client.wait_for_message("playing", 2)
        client.process.send_signal(signal.SIGHUP)
        client.wait_for_message("playing", 3)


def test_plays_with_no_standard_descriptors_at_all(server, half):
    with plain_client(server, "--ir", half, preexec_fn=lambda: os.closerange(0, 3)):
        with Probe(server) as probe:
            probe.play(5000)
            assert probe.take().residual_db({(0, 0): [0.5], (1, 1): [0.5]}) < -125


def test_answers_in_text_and_quits(server, half):
    result = subprocess.run([BINFOLD, "jack", "--ir", half, "--quiet"], env=server.env, text=True,
                            input="# a comment\n\n wet -6 \r\nstatus\nhelp\nquit\nnever\n",
                            capture_output=True, timeout=PATIENCE)
    assert (result.returncode, result.stderr) == (0, "")
    for text in [str(half), "wet -6 dB, dry off", "48000 Hz, period 256", "CPU", "fail-overs 0",
                 "bypass on|off"]:
        assert text in result.stdout


def test_a_bad_line_changes_nothing(server, half, tmp_path):
    wide = tmp_path / "wide.conf"
    wide.write_text("/convolver/new 2 3 256 10\n/impulse/dirac 1 3 1 0\n")
    with Client(server, "--ir", half) as client:
        for line, cause in [("louder", "unknown command"), ("wet", "DB"), ("wet nan", "nan"),
                            ("dry 1e9", "1e9"), ("bypass maybe", "maybe"),
                            ("status now", "no value"),
                            ("load absent.wav", "absent.wav"), (f"load {wide}", "2 in, 3 out"),
                            ("load --ir 'open", "not closed"), ("load --wet 3", "--wet"),
                            ("load --normalize", "no filter"), ("load" + " --ir x" * 400, "words"),
                            ("gain 3 0", "1 to 2"), ("gain 1", "OUT DB"), ("mute '1 on", "closed"),
                            ("delay 1 -1", "0 to 1000"), ("switch other", "'other'"),
                            ("unload main", "is playing"), ("preload '' x", "NAME"),
                            (f"preload {'n' * 64} {half}", "63 bytes"),
                            ("x" * 20000, "too long"), (b"wet 3\0", "zero byte"),
                            (b"\xff\x1b[2J", "unknown command")]:
            answer = client.ask(line)
            assert not answer["ok"] and cause in answer["error"], line
        status = client.status()
    assert (status["files"], status["swaps"]) == ([str(half)], 1)
    assert (status["wet_db"], status["dry_db"], status["bypass"]) == (0, None, False)
    assert "\x1b" not in client.messages()


def test_watch_follows_each_way_of_saving(server, tmp_path):
    def wait_for_taps(count):
        client.wait_until(lambda status: status["taps"] == count)

    first = write_filter(tmp_path / "first.wav", np.ones(10) / 10)
    link = tmp_path / "link.wav"
    link.symlink_to(first)
    config = tmp_path / "room.conf"
    config.write_text("/convolver/new 1 1 256 1000\n/impulse/read 1 1 1 0 0 0 1 link.wav\n")
    with Client(server, "--ir", config, "--watch") as client:
        write_filter(first, np.ones(20) / 20)
        wait_for_taps(20)
        write_filter(tmp_path / "new.wav", np.ones(30) / 30).replace(first)
        wait_for_taps(30)
        first.write_bytes(b"RIFF")
        client.wait_for_message("the filter is unchanged")
        assert client.status()["taps"] == 30
        link.unlink()
        link.symlink_to(write_filter(tmp_path / "second.wav", np.ones(40) / 40))
        wait_for_taps(40)
        config.write_text(config.read_text().replace("1 1 1 0 0", "1 1 1 5 0"))
        wait_for_taps(45)


def test_names_and_connections_come_from_the_config(server, tmp_path):
    config = tmp_path / "speakers.conf"
    config.write_text(f"/jack/client speakers\n/jack/server {server.name}\n"
                      "/convolver/new 1 2 256 10\n/impulse/dirac 1 1 1 0\n"
                      "/input/name 1 mic system:capture_2\n/output/name 2 low system:playback_1\n")
    with Client(server, "--ir", config, env={"JACK_DEFAULT_SERVER": server.name + "-absent"}):
        ports = server.ports()
    assert {name: to for name, to in ports.items() if name.startswith("speakers:")} == {
        "speakers:mic": ["system:capture_2"], "speakers:out_1": [],
        "speakers:low": ["system:playback_1"]}

    with Client(server, "--ir", config, "--name", "other", "--connect-out", "system:playback_1",
                "--connect-out", "system:playback_2"):
        ports = server.ports()
    assert [ports[f"other:{name}"] for name in ("mic", "out_1", "low")] == [
        ["system:capture_2"], ["system:playback_1"], ["system:playback_2"]]


def test_connects_to_a_port_whenever_it_appears(server, half):
    with Client(server, "--ir", half, "--connect-in", "-", "--connect-in", "later:out_1",
                "--connect-out", "system:capture_1") as client:
        assert "later:out_1: there is no such port yet" in client.messages()
        assert "both are outputs" in client.messages()
        for life in (1, 2):
            with Client(server, "--ir", half, "--name", "later"):
                wait_for(lambda: server.ports()["binfold:in_2"] == ["later:out_1"], "a connection")
            client.wait_for_message("no such port", life + 1)
        assert server.ports()["binfold:in_1"] == []


def test_connects_to_a_port_that_came_back_before_it_was_missed(server, half):
    def is_connected(port):
        return server.ports()[f"binfold:in_{port}"] == [f"later:out_{port}"]

    with Client(server, "--ir", half, "--connect-in", "later") as client:
        with Client(server, "--ir", half, "--name", "later"):
            wait_for(lambda: is_connected(1) and is_connected(2), "connections")
        # The client looks ten times a second, so it usually does not see the gap.
        with Client(server, "--ir", half, "--name", "later"):
            wait_for(lambda: is_connected(1) and is_connected(2), "connections")

            server.run("jack_disconnect", "later:out_1", "binfold:in_1")
            with Client(server, "--ir", half, "--name", "stranger"):
                client.status()
                client.status()
                assert not is_connected(1)


def test_a_second_client_gets_a_name_of_its_own(server, half):
    with Client(server, "--ir", half) as first, Client(server, "--ir", half) as second:
        assert first.status()["client"] == "binfold" != second.status()["client"]


def test_the_widest_matrix(server, half):
    with Client(server, "--ir", half, "--inputs", 256):
        assert {"binfold:in_256", "binfold:out_256"} <= server.ports().keys()


def test_a_terminal_shows_meters_and_takes_typing(server, half):
    def wait_to_see(text):
        def is_seen():
            while select.select([screen], [], [], 0)[0]:
                shown.extend(os.read(screen, 4096))
            return text.encode() in shown

        shown = bytearray()
        wait_for(is_seen, f"'{text}' on the terminal")

    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    mode = termios.tcgetattr(terminal)
    with plain_client(server, "--ir", half, stdin=terminal, stdout=terminal, stderr=terminal):
        with Probe(server):
            wait_to_see("in #########.  -6  out ########.. -12 dB  load ")
            wait_to_see("late 0")
            os.write(screen, b"bypass ox")
            wait_to_see("> bypass ox")
            os.write(screen, b"\x7fn\n")
            wait_to_see("BYPASS")
    assert termios.tcgetattr(terminal) == mode
