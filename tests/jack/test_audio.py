"""What comes out of `binfold jack` under jackd."""

import re
import signal

import numpy as np
import pytest

from harness import BUILD, EXACT_DB, decaying_noise
from stage import RATE, Client, Probe, change_periods, parallel, wait_for, write_filter

GUARD = BUILD / "lib/libjack_guard.so"
TAPS = decaying_noise(RATE // 2, 2)


@pytest.fixture
def room(tmp_path):
    return write_filter(tmp_path / "room.wav", TAPS)


def test_exact_while_the_period_changes(server, room):
    with Client(server, "--ir", room) as client, Probe(server) as probe:
        change_periods(server, client, probe, [256, 64, 100, 1024], RATE // 4)
        probe.play(len(TAPS))
        recording = probe.take()
    assert recording.period_runs() == [256, 64, 100, 1024]
    print(f"jackd: {(residual := recording.residual_db(parallel(TAPS))):.1f} dB")
    assert residual < EXACT_DB


def test_exact_through_freewheel(server, room):
    with Client(server, "--ir", room) as client, Probe(server) as probe:
        probe.play(RATE // 10)
        server.set_freewheel(True)
        client.wait_until(lambda status: status["freewheel"])
        probe.play(RATE)
        server.set_freewheel(False)
        client.wait_until(lambda status: not status["freewheel"])
        probe.play(RATE // 10)
        recording = probe.take()
    assert recording.residual_db(parallel(TAPS)) < EXACT_DB


def test_a_matrix_from_a_config(server, room, tmp_path):
    config = tmp_path / "matrix.conf"
    config.write_text(f"/convolver/new 2 3 256 {len(TAPS)}\n"
                      f"/impulse/read 1 3 1 0 0 0 1 {room.name}\n"
                      f"/impulse/read 2 3 1 0 0 0 2 {room.name}\n"
                      "/impulse/dirac 2 1 0.5 7\n")
    with Client(server, "--ir", config), Probe(server, 2, 3) as probe:
        probe.play(RATE // 2)
        recording = probe.take()
    paths = {(0, 2): TAPS[:, 0], (1, 2): TAPS[:, 1], (1, 0): [0] * 7 + [0.5]}
    assert recording.residual_db(paths) < EXACT_DB
    assert not recording.outputs[:, 1].any()


def wait_for_latency(server, frames):
    for port, way in [("binfold:out_2", "capture"), ("binfold:in_1", "playback")]:
        line = f"{way} latency = [ {frames} {frames} ]"
        wait_for(lambda: line in server.run("jack_lsp", "-l", port).stdout, line)


def test_latency_is_as_reported_and_dry_lines_up(server, room):
    with Client(server, "--ir", room, "--latency", 300, "--filter-latency", 40, "--wet", -20,
                "--dry", 0) as client, Probe(server) as probe:
        probe.play(RATE // 2)
        recording = probe.take()
        assert client.status()["latency_frames"] == 340
        wait_for_latency(server, 340)
        client.order(f"load --ir {room} --filter-latency 1000")
        wait_for_latency(server, 1300)
    mixed = 0.1 * TAPS.astype(np.float64)
    mixed[40] += 1
    assert recording.residual_db(parallel(mixed), latency=300) < EXACT_DB


def test_reloads_and_failed_loads_are_inaudible(server, room, tmp_path):
    with Client(server, "--ir", room) as client, Probe(server, signal="sine") as probe:
        probe.play(RATE // 4)
        client.process.send_signal(signal.SIGHUP)
        client.wait_until(lambda status: status["swaps"] == 2)
        assert not client.ask(f"load {tmp_path}/absent.wav")["ok"]
        for _ in range(20):
            client.order("reload")
        client.wait_until(lambda status: status["engines"] == 1)
        recording = probe.take()
    assert recording.residual_db(parallel(TAPS)) < -110


def test_commands_change_the_sound(server, tmp_path):
    half = write_filter(tmp_path / "half.wav", [0.5])
    inverse = write_filter(tmp_path / "the inverse.wav", [-1])
    with Client(server, "--ir", half) as client, Probe(server) as probe:
        before = 0.5
        probe.expect_move(before, before)
        for line, gain in [("wet -20", 0.05), ("dry 0", 1.05), ("bypass on", 1), ("dry off", 1),
                           ("bypass off", 0.05), (f"load {inverse}", -0.1),
                           (f"load --normalize --ir '{half}'", 0.1), ("wet off", 0)]:
            client.order(line)
            probe.expect_move(before, gain)
            before = gain


@pytest.mark.skipif(not GUARD.exists(), reason="a sanitizer's library must be loaded first")
def test_the_callback_never_allocates_locks_or_touches_a_file(server, room):
    with Client(server, "--ir", room, env={"LD_PRELOAD": str(GUARD)}) as client:
        with Probe(server) as probe:
            change_periods(server, client, probe, [256, 64, 1000], RATE // 10)
            for line in ["dry -6", "bypass on", "bypass off", "load --lowcut 90 --phase linear",
                         *(f"load --ir {room} --predelay {ms}" for ms in range(8))]:
                client.order(line)
                probe.play(2000)
            server.set_freewheel(True)
            probe.play(RATE)
            server.set_freewheel(False)
    assert re.search(r"guard: 0 forbidden calls in [1-9]\d+ callbacks", client.messages())
