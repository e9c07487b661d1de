"""`binfold jack` on an OpenCL device: moving there, failing over, and moving back."""

import os
import pathlib
import signal

import pytest

from harness import EXACT_DB, decaying_noise
from stage import RATE, Client, Probe, change_periods, parallel, write_filter

TAPS = decaying_noise(3 * RATE // 2, 2)


@pytest.fixture
def room(tmp_path):
    return write_filter(tmp_path / "room.wav", TAPS)


def is_settled_on_device(status):
    return status["engines"] == 1 and status["device"]["share"] > 0 and status["device"]["jobs"]


def helper_of(client):
    tasks = pathlib.Path(f"/proc/{client.process.pid}/task")
    (child,) = (int(pid) for path in tasks.glob("*/children") for pid in path.read_text().split())
    return child


def play_on_device(client, probe):
    """Plays a filter's length with the device doing its share, and returns its status.

    The server must freewheel, or on a busy machine the device would be late and be given a rest.
    """
    before = client.wait_until(is_settled_on_device)["device"]
    probe.play(len(TAPS) + RATE)
    after = client.status()["device"]
    assert after["failovers"] == before["failovers"] and after["jobs"] > before["jobs"]
    return after


@pytest.mark.parametrize("latency", [0, 32768])
def test_exact_from_the_cpu_to_the_device(server, room, latency):
    with Client(server, "--ir", room, "--backend", "opencl", "--latency", latency) as client:
        with Probe(server, paced=True) as probe:
            probe.play(1)
            server.set_freewheel(True)
            device = play_on_device(client, probe)
            server.set_freewheel(False)
            change_periods(server, client, probe, [256, 64], RATE // 2)
            recording = probe.take()
        assert client.status()["latency_frames"] == latency
        assert "opencl" not in pathlib.Path(f"/proc/{client.process.pid}/maps").read_text().lower()
    residual = recording.residual_db(parallel(TAPS), latency)
    print(f"latency {latency}: {residual:.1f} dB with {device}")
    assert residual < EXACT_DB
    assert device["backend"] == "opencl" and f"running on {device['name']}" in client.messages()
    assert device["share"] == pytest.approx(1) if latency else 0.1 < device["share"] < 1
    assert device["round_trip_seconds"] > 0 and device["slack_seconds"] > 0


def test_the_cpu_takes_over_and_the_device_is_tried_again(server, room):
    with Client(server, "--ir", room, "--backend", "opencl") as client:
        with Probe(server, paced=True) as probe:
            probe.play(1)
            server.set_freewheel(True)
            device = client.wait_until(is_settled_on_device)["device"]
            warnings = client.messages().count("warning")
            os.kill(helper_of(client), signal.SIGKILL)
            client.wait_for_message("warning", warnings + 1)
            client.wait_until(lambda status: status["device"]["failovers"] > device["failovers"])
            client.wait_for_message(f"running on {device['name']}", 2)
            play_on_device(client, probe)
            server.set_freewheel(False)
            recording = probe.take()
    assert recording.residual_db(parallel(TAPS)) < EXACT_DB


def test_with_no_device_it_warns_once_and_plays_on(server, room, tmp_path):
    no_drivers = {"OCL_ICD_VENDORS": str(tmp_path)}
    with Client(server, "--ir", room, "--backend", "opencl", env=no_drivers) as client:
        with Probe(server) as probe:
            client.wait_for_message("warning: running on CPU")
            probe.play(RATE // 2)
            recording = probe.take()
        status = client.status()
    assert recording.residual_db(parallel(TAPS)) < EXACT_DB
    assert (status["device"]["backend"], status["swaps"]) == ("cpu", 1)
    assert "OpenCL" in status["device"]["reason"]
    assert client.messages().count("warning") == 1
