"""What keeps speakers safe, under jackd and under PipeWire with WirePlumber."""

import json
import subprocess

import numpy as np
import pytest

from harness import BINFOLD, EXACT_DB, convolve, decaying_noise
from stage import RATE, Client, Desktop, Probe, parallel, preloading, wait_for, write_filter

BASS_FRAMES = 1200  # in a cycle of the probe's tone: 40 Hz
TWEETERS = [4, 5]
TO_THE_PROBE = [word for port in (1, 2) for word in ("--connect-in", f"source:{port}")] + [
    word for port in range(3, 9) for word in ("--connect-out", f"sink:{port}")]


@pytest.fixture(scope="module")
def desktop():
    with Desktop() as server:
        server.set_period(1024)
        yield server


@pytest.fixture(params=["server", "desktop"])
def either(request):
    server = request.getfixturevalue(request.param)
    server.forget()
    return server


def bass_db(sound):
    """The highest level of the tone in any eight of its cycles."""
    window = np.hanning(8 * BASS_FRAMES)
    phase = 2 * np.pi * np.arange(len(window)) / BASS_FRAMES
    parts = [convolve(sound, window * wave(phase)) for wave in (np.sin, np.cos)]
    return 20 * np.log10(np.hypot(*parts).max() * 2 / window.sum() + 1e-30)


def test_nothing_puts_bass_on_a_tweeter(either, tmp_path):
    def wait_for_bass():
        wait_for(lambda: abs(probe.peek(probe.play(2000)).outputs[-2000:, 0]).max() > 0.4, "bass")

    crossover = tmp_path / "speakers.conf"
    crossover.write_text("/design/crossover 300 3000 phase=linear\n")
    full = tmp_path / "full.conf"
    full.write_text("".join(f"/design/delay 0 in={o % 2 + 1} out={o + 1}\n" for o in range(6)))
    crossed = tmp_path / "crossed.conf"
    crossed.write_text("".join(
        f"/design/{band} in={i} out={i + 2 * b}\n" for i in (1, 2)
        for b, band in enumerate(["highpass 3000", "bandpass 300 3000", "lowpass 300"])))
    refused = {"bypass on": "bands", "dry 0": "bands", "dry -40": "bands", "wet 100": "bass",
               "gain 5 100": "output 5", f"load {full}": "bass", f"load {crossed}": "bass",
               f"preload full {full}": "bass", "switch full": "no filter",
               f"load --ir {crossover} --trim-start 12.3": "bass", "load absent.wav": "absent",
               "load --preset crossover-2way": "4 out", "load --lowcut 20": "2 out"}
    answers = {}
    client = Client(either, "--ir", crossover, "--watch")
    with client, Probe(either, 2, 6, "bass") as probe:
        wait_for_bass()
        for line in refused:
            answers[line] = client.ask(line)
            probe.play(500)
        for line in ["bypass off", "dry off", "reload", "preload b --preset crossover-3way",
                     "switch b", "switch main", "gain all 3", "polarity 5 inverted", "delay 6 1",
                     "mute 5 on", "mute 5 off"]:
            answers[line] = client.ask(line)
            probe.play(500)
        if isinstance(either, Desktop):
            for rate in (2 * RATE, RATE):
                either.force("rate", rate)
                client.wait_until(lambda status: status["rate_hz"] == rate)
                wait_for_bass()
        before = crossover.read_text()
        crossover.write_text(full.read_text())
        wait_for(lambda: "unchanged" in client.messages().splitlines()[-1]
                 or client.status()["taps"] == 1, "the watcher")
        wait_for_bass()
        crossover.write_text(before)
        client.order("quit")
        client.process.wait()
        with Client(either, "--ir", crossover, *TO_THE_PROBE):
            wait_for_bass()
            recording = probe.take()
    levels = [bass_db(recording.outputs[:, o]) for o in (0, *TWEETERS)]
    print(f"40 Hz on a woofer and the tweeters: {np.round(levels, 1)} dBFS")
    assert levels[0] > -7 and max(levels[1:]) < -80
    for line, answer in answers.items():
        assert refused[line] in answer.get("error", "") if line in refused else answer["ok"], line


def test_an_edit_that_lowers_a_band_is_refused(server, tmp_path):
    def load(edges):
        (path := tmp_path / "speakers.conf").write_text(f"/design/crossover {edges}\n")
        return client.ask(f"load --ir {path}")

    with Client(server, "--preset", "crossover-3way") as client:
        for edges in "300 350", "300 1500", "100 3000", "300 3000 slope=12":
            assert "kept the bass from" in load(edges)["error"], edges
        for edges in "300 3000 slope=24", "250 2500", "500 5000 slope=24":
            assert load(edges)["ok"], edges


def test_the_guard_and_the_trims_go_with_the_outputs_until_they_are_forgotten(server, tmp_path):
    def start(*options):
        result = subprocess.run([BINFOLD, "jack", "--json", *options], input="status\nquit\n",
                                env=server.env, capture_output=True, text=True, timeout=60)
        return json.loads(result.stdout.splitlines()[0]) if result.stdout else result.stderr

    (full := tmp_path / "full.conf").write_text("/design/delay 0\n")
    to_card = ["--connect-out", "system"]
    with Client(server, "--preset", "crossover-2way", "--inputs", 1, *to_card) as client:
        for line in "gain 2 -30", "mute 1 on", "delay 1 2", "polarity 2 inverted", "gain all -10":
            client.order(line)
        trims = client.status()["output_ports"]
    assert [port["gain_db"] for port in trims] == [-10, -40]
    assert start("--preset", "crossover-2way", "--inputs", "1", *to_card)["output_ports"] == trims
    for options in [to_card, ["--name", "other", *to_card], [],
                    ["--inputs", "1", "--connect-out", "system:playback_2"]]:
        assert "`binfold ctl forget`" in start("--ir", full, *options)
    for options in [["--name", "other"], ["--inputs", "4"],
                    ["--inputs", "1", "--connect-out", "system:playback_1"]]:
        status = start("--ir", full, *options)
        assert not status["crossover"] and status["output_ports"][0]["gain_db"] == 0
    assert server.ctl("forget").returncode == 0
    assert start("--ir", full, *to_card)["output_ports"][1]["gain_db"] == 0


def test_all_acts_on_top_of_each_outputs_own(server, tmp_path):
    with Client(server, "--ir", write_filter(tmp_path / "unit.wav", [1])) as client:
        with Probe(server) as probe:
            gains = [1, 1]
            for line, after in [("gain 2 -40", [1, 0.01]), ("gain all -20", [0.1, 0.001]),
                                ("polarity 1 inverted", [-0.1, 0.001]),
                                ("polarity all inverted", [0.1, -0.001]), ("mute all on", [0, 0]),
                                ("mute 1 off", [0.1, 0]), ("mute 2 on", [0.1, 0]),
                                ("mute all off", [0.1, 0]), ("gain all 0", [1, 0])]:
                probe.play(1000)
                client.order(line)
                probe.expect_move(gains, after)
                gains = after


def test_a_crossover_does_not_start_with_dry_sound(server):
    result = server.run(BINFOLD, "jack", "--preset", "crossover-3way", "--dry", -20, check=False)
    assert result.returncode == 1 and "bands for different drivers" in result.stderr
    assert "--full-range" in result.stderr


def test_full_range_outputs_are_not_guarded(server):
    with Client(server, "--preset", "crossover-3way", "--dry", -20, "--full-range") as client:
        for line in ["bypass on", "reload", "gain 5 100"]:
            client.order(line)
        assert not client.status()["crossover"]


@pytest.mark.parametrize("config, is_crossover", [
    ("crossover 2000 slope=12", True),
    ("highpass 80 slope=24 in=1 out=1; lowpass 80 slope=24 in=1 out=2 gain=10", True),
    ("delay 0 in=1 out=1; highpass 4000 slope=12 in=2 out=2 gain=-30", True),
    ("delay 0 in=1 out=1; lowpass 80 slope=24 in=1 out=2", True),
    ("bandpass 300 3400", False),
    ("room 1000:300", False),
    ("delay 0 in=1 out=1; lowpass 700 slope=12 in=2 out=1; delay 0 in=2 out=2", False),
    ("bandpass 70 5000 slope=24 in=1 out=1; bandpass 110 3500 slope=24 in=2 out=2", False),
    ("delay 0 in=1 out=1; delay 0 in=2 out=3 gain=-60", False),
])
def test_what_counts_as_a_crossover(server, tmp_path, config, is_crossover):
    path = tmp_path / "filter.conf"
    path.write_text("".join(f"/design/{line}\n" for line in config.split("; ")))
    with Client(server, "--ir", path) as client:
        assert client.ask("bypass on")["ok"] != is_crossover == client.status()["crossover"]


def test_a_crossover_is_not_loaded_during_a_bypass_and_may_be_made_gentler(server, tmp_path):
    def load(slope):
        (path := tmp_path / "crossover.conf").write_text(f"/design/crossover 500 slope={slope}\n")
        return client.ask(f"load --ir {path}")

    with Client(server, "--inputs", 1, "--preset", "booth") as client:
        client.order("bypass on")
        assert "bypass would" in load(120)["error"]
        client.order("bypass off")
        assert load(120)["ok"] and load(24)["ok"]
        client.order("wet off")
        assert "output 2" in client.ask("load --preset booth")["error"]


def test_no_sample_passes_the_ceiling(either, tmp_path):
    loud = write_filter(tmp_path / "loud.wav", 1000 * decaying_noise(4800, 2))
    with Client(either, "--ir", loud, "--ceiling", -1) as client, Probe(either) as probe:
        for line in ["reload", "gain 1 40", "dry 20", "wet 60", "delay 2 3"]:
            probe.play(RATE // 20)
            client.order(line)
        recording = probe.take(probe.play(RATE // 10))
        status = client.wait_until(lambda status: status["limited_frames"])
        client.wait_for_message("the ceiling held")
    assert 0.8 < abs(recording.outputs.astype(np.float64)).max() <= 10 ** (-1 / 20)
    assert [port["clips"] for port in status["output_ports"]] == [0, 0]
    assert status["latency_frames"] == 0 and status["output_ports"][0]["peak_db"] <= -1


def test_the_ceiling_changes_nothing_below_it(either, tmp_path):
    # One tap has no memory, so a cycle that PipeWire drops spoils no other.
    half = write_filter(tmp_path / "half.wav", [0.5])
    with Client(either, "--ir", half, "--ceiling", -1, env=preloading("witness")) as client:
        with Probe(either, witnessed=True) as probe:
            recording = probe.take(probe.play(RATE // 4))
        assert client.status()["limited_frames"] == 0 and "warning" not in client.messages()
    is_run = recording.inputs[:, 2] == recording.outputs[:, 2]
    assert is_run.any()
    assert abs(recording.outputs[is_run, :2] - 0.5 * recording.inputs[is_run, :2]).max() < 1e-6


def test_headroom_lowers_each_filter_by_what_it_needs(server, tmp_path):
    comb = np.array([[2, 1], [0, 0], [2, 0]])
    with Client(server, "--ir", write_filter(tmp_path / "comb.wav", comb), "--headroom") as client:
        with Probe(server) as probe:
            recording = probe.take(probe.play(RATE // 10))
        lowered = client.status()["headroom_db"]
        client.order(f"load {write_filter(tmp_path / 'half.wav', [0.5])}")
        assert client.status()["headroom_db"] == 0
    assert lowered == pytest.approx(20 * np.log10(4), abs=0.01)
    assert recording.residual_db(parallel(comb * 10 ** (-lowered / 20))) < EXACT_DB
