"""`binfold jack` under PipeWire."""

import os
import subprocess
import time

import numpy as np
import pytest

from harness import BINFOLD, EXACT_DB, convolve, decaying_noise
from stage import (PATIENCE, Client, PipeWire, Probe, change_periods, holding, parallel, preloading,
                   wait_for, write_filter)

# PipeWire waits for no client, so on a busy machine it loses cycles, and its JACK library may skip
# one for a single client, unannounced. A slow clock makes that rare. A take is made again only
# when the recording shows such a cycle, and all that precedes the cycle must still be exact.
SLOW_RATE = 8000
TAKES = 20
TAPS = decaying_noise(SLOW_RATE, 2)


@pytest.fixture
def server():
    with PipeWire() as pipewire:
        pipewire.force("rate", SLOW_RATE)
        yield pipewire


@pytest.fixture
def room(tmp_path):
    return write_filter(tmp_path / "room.wav", TAPS, SLOW_RATE)


def record_period_changes(server, room):
    server.set_period(256)
    with Client(server, "--ir", room, env=preloading("witness")) as client:
        client.wait_until(lambda s: (s["rate_hz"], s["period_frames"]) == (SLOW_RATE, 256))
        with Probe(server, witnessed=True) as probe:
            change_periods(server, client, probe, [256, 64, 100, 1024], 2000)
            probe.play(len(TAPS))
            return probe.take()


def test_exact_while_the_period_changes(server, room):
    for take in range(1, TAKES + 1):
        recording = record_period_changes(server, room)
        kept = recording.until_dropped()
        print(f"take {take}: {len(kept.count)} of {len(recording.count)} frames before a drop")
        assert not kept.inputs.any() or kept.residual_db(parallel(TAPS)) < EXACT_DB
        if len(kept.count) == len(recording.count):
            assert kept.period_runs() == [256, 64, 100, 1024]
            return
    pytest.fail(f"the server dropped a cycle in each of {TAKES} takes")


def test_follows_the_sample_rate(server, tmp_path):
    echo = write_filter(tmp_path / "echo.wav", [0] * 100 + [1], SLOW_RATE)
    with Client(server, "--ir", echo) as client, Probe(server) as probe:
        for factor in (1, 2, 1):
            server.force("rate", rate := factor * SLOW_RATE)
            status = client.wait_until(lambda s: s["rate_hz"] == rate and s["engines"])
            probe.take()
            frames = probe.play(4000)
            recording = probe.take(frames)
            likeness = convolve(recording.outputs[:, 0], recording.inputs[::-1, 0])[frames - 1:]
            assert np.argmax(likeness) == 100 * factor + status["latency_frames"]


def test_says_so_when_the_server_dies(server, room):
    with Client(server, "--ir", room, exit_status=1) as client:
        server.process.kill()
        assert client.process.wait(PATIENCE) == 1
    assert "server has stopped" in client.messages()


def test_a_filter_for_another_rate_is_never_heard(server, tmp_path):
    def wait_for_silence():
        wait_for(lambda: probe.play(1000) and not probe.take().outputs.any(), "silence")
        probe.play(1000)
        assert not probe.take().outputs.any()

    half = write_filter(tmp_path / "half.wav", [0.5], SLOW_RATE)
    with Client(server, "--ir", half, env=preloading("hold")) as client, Probe(server) as probe:
        client.order(f"preload other {write_filter(tmp_path / 'other.wav', [0.25], SLOW_RATE)}")
        with holding(half) as wait_for_load:
            server.force("rate", 2 * SLOW_RATE)
            wait_for_load()
            wait_for_silence()
            assert "rate" in client.status()["silent"]
            half.rename(tmp_path / "away.wav")
        client.wait_for_message("silent at the new rate of 16000 Hz")
        wait_for_silence()
        (tmp_path / "away.wav").rename(half)
        client.order("reload")
        wait_for(lambda: client.ask("switch other")["ok"], "the other filter at the new rate")
        status = client.status()
        assert (status["silent"], status["rate_hz"]) == (None, 2 * SLOW_RATE)
        wait_for(lambda: probe.play(1000) and probe.take().outputs.any(), "sound")


def test_what_played_before_a_sleep_does_not_come_after_it(server, tmp_path):
    echo = write_filter(tmp_path / "echo.wav", [0] * 8000 + [1], SLOW_RATE)
    passive = {"PIPEWIRE_PROPS": "{ node.passive=true node.always-process=false }"}
    with Client(server, "--ir", echo, env=passive, waits=False) as client:
        client.status()
        with Probe(server) as probe:
            wait_for(lambda: abs(probe.take(probe.play(1000)).outputs).max() > 0.1, "the echo")
        time.sleep(2.2)
        with Probe(server) as probe:
            probe.play(4000)
            recording = probe.take()
    assert abs(recording.outputs[recording.count < 7000]).max() < 1e-5


def test_a_name_that_is_taken_is_not_shared(server, room):
    with Client(server, "--ir", room), Client(server, "--ir", room) as second:
        assert second.status()["client"] == "binfold-01"
        assert server.ctl("--name", "binfold-01", "status").returncode == 0
        result = server.run(BINFOLD, "jack", "--ir", room, "--name", "binfold", check=False)
    assert result.returncode == 1 and "if that name is taken" in result.stderr


def heavy_client(server, tmp_path, **options):
    long = write_filter(tmp_path / "long.wav", decaying_noise(40 * SLOW_RATE, 2), SLOW_RATE)
    server.set_period(64)
    return Client(server, "--ir", long, "--threads", 2, **options)


def test_workers_run_just_below_the_audio_thread(server, tmp_path):
    def priorities():
        threads = os.listdir(f"/proc/{client.process.pid}/task")
        return sorted({os.sched_getparam(int(thread)).sched_priority for thread in threads})

    if subprocess.run(["chrt", "--fifo", "88", "true"], capture_output=True).returncode:
        pytest.skip("no right to real-time priority")
    with heavy_client(server, tmp_path) as client:
        wait_for(lambda: (found := priorities()) == [0, found[-1] - 1, found[-1]], "priorities")


def test_workers_ask_rtkit_where_they_cannot_raise_themselves(server, tmp_path):
    with heavy_client(server, tmp_path, env=preloading("rtkit")) as client:
        client.wait_for_message("rtkit: a thread asks for 19")
