"""`binfold jack` under PipeWire."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from harness import BINFOLD, EXACT_DB, convolve, decaying_noise, residual_db
from stage import (PATIENCE, Client, PipeWire, Probe, change_periods, holding, preloading,
                   wait_for, write_filter)

# PipeWire waits for no client, so on a busy machine it loses cycles. A slow clock makes that rare.
# Its JACK library also skips a client's cycles, unannounced, from each change of the period until
# the client's main thread has heard of it.
SLOW_RATE = 8000
TAPS = decaying_noise(SLOW_RATE, 2)


@pytest.fixture
def server():
    with PipeWire() as pipewire:
        pipewire.force("rate", SLOW_RATE)
        yield pipewire


@pytest.fixture
def room(tmp_path):
    return write_filter(tmp_path / "room.wav", TAPS, SLOW_RATE)


def test_exact_at_each_period_but_for_the_cycles_that_are_skipped(server, room):
    """Each run of whole cycles is judged from one length of the filter after its start."""
    def judged_frames(period):
        judged = 0
        for run in probe.peek(probe.play(1000)).whole_runs():
            if len(run.count) > len(TAPS) + 1000:
                exact = np.stack([convolve(run.inputs[:, c], TAPS[:, c]) for c in range(2)], axis=1)
                late = slice(len(TAPS), len(run.count))
                assert residual_db(run.outputs[late], exact[late]) < EXACT_DB
                judged += np.sum(run.periods[late] == period)
        return judged

    server.set_period(256)
    with Client(server, "--ir", room, env=preloading("witness")) as client:
        client.wait_until(lambda s: (s["rate_hz"], s["period_frames"]) == (SLOW_RATE, 256))
        with Probe(server, witnessed=True) as probe:
            for period in 256, 64, 100, 1024:
                change_periods(server, client, probe, [period], 0)
                wait_for(lambda: judged_frames(period), f"whole cycles of {period}")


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


def test_with_reconnect_it_outlasts_the_server(server, tmp_path):
    half = write_filter(tmp_path / "half.wav", [0.5], SLOW_RATE)
    with Client(server, "--ir", half, "--reconnect") as client:
        for _ in range(3):
            with Probe(server) as probe:
                wait_for(lambda: np.allclose((heard := probe.take(probe.play(2000))).outputs,
                                             heard.inputs / 2, 0, 1e-6), "sound")
                server.process.kill()
                server.process.wait()
                probe.process.kill()
            client.wait_until(lambda status: status["silent"] == "the server is away")
            server.launch()
            server.force("rate", SLOW_RATE)
            client.wait_until(lambda status: not status["silent"])


def test_programs_that_come_and_go_do_not_stop_it(server, room):
    def come_and_go():
        for _ in range(40):
            subprocess.run(["pw-jack", BINFOLD, "jack", "--lowcut", "80", "--inputs", "16"],
                           input=b"quit\n", env=server.env, capture_output=True, timeout=PATIENCE)

    with Client(server, "--ir", room) as client, ThreadPoolExecutor() as pool:
        for task in [pool.submit(come_and_go) for _ in range(3)]:
            task.result()
        assert client.status()["silent"] is None and "stopped" not in client.messages()


def test_no_start_with_a_latency_hangs(server, tmp_path):
    half = write_filter(tmp_path / "half.wav", [0.5], SLOW_RATE)
    links = [word for port in (1, 2)
             for word in ("--connect-in", f"a:out_{port}", "--connect-out", f"b:in_{port}")]
    with Client(server, "--ir", half, "--name", "a"), Client(server, "--ir", half, "--name", "b"):
        for start in range(500):
            result = subprocess.run(
                ["pw-jack", BINFOLD, "jack", "--ir", half, "--latency", "1024", "--backend", "cpu",
                 "--name", f"start{start}", "--json", *links], input="gain 1 0\nstatus\nquit\n",
                env=server.env, capture_output=True, text=True, timeout=PATIENCE)
            assert result.returncode == 0, result.stderr
            assert json.loads(result.stdout.splitlines()[1])["latency_frames"] == 1024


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
