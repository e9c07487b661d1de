"""A crossover in BruteFIR's config, played by the JACK client."""

import numpy as np
import pytest

from harness import EXACT_DB
from stage import RATE, Client, Probe, wait_for

CONFIG = """sampling_rate: 48000; filter_length: 256,4;
logic: "cli" { port: 3000; };
coeff "low" { filename: "/home/someone/low.pcm"; format: "FLOAT_LE"; };
coeff "high" { filename: "high.pcm"; format: "FLOAT_LE"; attenuation: 20; };
input "mono" { device: %s; sample: "AUTO"; channels: 1; };
output "woofer", "tweeter" { device: %s; sample: "AUTO"; channels: %s; delay: 0, 7; };
filter 0 { from_inputs: "mono"; to_outputs: "woofer"; coeff: "low"; };
filter 1 { from_inputs: "mono"; to_outputs: "tweeter"//-1; coeff: "high"; };
"""
ON_A_CARD = '"alsa" { device: "hw:0"; }'


@pytest.fixture
def bands(tmp_path):
    time = np.arange(-500, 501)
    low = np.sinc(time * 4000 / RATE) * 4000 / RATE * np.kaiser(len(time), 12)
    taps = {"low": low.astype("<f4"), "high": ((time == 0) - low).astype("<f4")}
    for name, band in taps.items():
        band.tofile(tmp_path / f"{name}.pcm")
    return taps


def test_it_is_connected_as_its_ports_say_and_guarded(server, bands, tmp_path):
    (config := tmp_path / "config").write_text(CONFIG % (
        '"jack" { clientname: "speakers"; ports: "system:capture_2"; }',
        '"jack" { ports: "system:playback_2"/"$woofer %s", "system:playback_1"; }', "2/1,0"))
    (swapped := tmp_path / "swapped").write_text(
        config.read_text().replace('"woofer", "tweeter"', '"tweeter", "woofer"'))
    wanted = {"speakers:input-0": ["system:capture_2"], "speakers:output-0": ["system:playback_1"],
              "speakers:$woofer %s": ["system:playback_2"]}
    with Client(server, "--ir", config) as client:
        wait_for(lambda: wanted.items() <= server.ports().items(), "the connections")
        for line, cause in {"bypass on": "bands", "dry 0": "bands",
                            f"load {swapped}": "bass"}.items():
            assert cause in client.ask(line).get("error", ""), line
        client.order("reload")
    with Client(server, "--ir", config, "--connect-out", "system"):
        wait_for(lambda: wanted.items() <= server.ports().items(), "the same connections")
    with Client(server, "--ir", swapped, waits=False, exit_status=1) as client:
        client.process.wait(60)
        assert "kept the bass from" in client.messages()


def test_it_keeps_to_the_cards_channels_and_watch_follows_its_files(server, bands, tmp_path):
    def assert_plays(low, high):
        with Probe(server, 1, 8) as probe:
            recording = probe.take(probe.play(8000))
        paths = {(0, 5): low, (0, 2): np.pad(high.astype(float), (7, 0)) / -10}
        assert recording.residual_db(paths) < EXACT_DB

    (config := tmp_path / "config").write_text(  # with numbers for names, which the probe knows
        (CONFIG % (ON_A_CARD, ON_A_CARD, "8/5,2"))
        .replace('"mono"', "0").replace('"woofer"', "0").replace('"tweeter"', "1"))
    with Client(server, "--ir", config, "--watch") as client:
        assert_plays(bands["low"], bands["high"])
        swaps = client.status()["swaps"]
        (bands["low"] / 2).tofile(tmp_path / "low.pcm")
        client.wait_until(lambda status: status["swaps"] > swaps and status["engines"] == 1)
        assert_plays(bands["low"] / 2, bands["high"])
        bands["low"].tofile(tmp_path / "high.pcm")
        client.wait_for_message("kept the bass from")
        assert_plays(bands["low"] / 2, bands["high"])
