"""A crossover from a CamillaDSP config, played live."""

import numpy as np
import pytest

from stage import RATE, Client, write_filter

CROSSOVER = """\
devices:
  samplerate: {rate}
  capture: {{channels: 1}}
  playback: {{channels: 3}}
mixers:
  ways:
    channels: {{in: 1, out: 3}}
    mapping:
    - {{dest: 0, sources: [{{channel: 0}}]}}
    - {{dest: 1, sources: [{{channel: 0, gain: -3}}]}}
filters:
  low: {{type: BiquadCombo, parameters: {{type: LinkwitzRileyLowpass, freq: 2000, order: 4}}}}
  high: {{type: BiquadCombo, parameters: {{type: LinkwitzRileyHighpass, freq: {hz}, order: 4}}}}
  room: {{type: Conv, parameters: {{type: Wav, filename: /home/pi/coeffs/room.wav}}}}
  trim: {{type: Conv, parameters: {{type: Raw, filename: trim.txt}}}}
pipeline:
- {{type: Filter, names: [room, trim]}}
- {{type: Mixer, name: ways}}
- {{type: Filter, channels: [0], names: [low]}}
- {{type: Filter, channels: [1], names: [high], bypassed: {bypassed}}}
"""


def save(folder, name="speakers.yml", rate=RATE, hz=2000, bypassed="false"):
    (folder / name).write_text(CROSSOVER.format(rate=rate, hz=hz, bypassed=bypassed))
    return folder / name


@pytest.fixture
def folder(server, tmp_path):
    server.forget()
    write_filter(tmp_path / "room.wav", [0.5])
    (tmp_path / "trim.txt").write_text("1\n")
    return tmp_path


@pytest.mark.parametrize("rate", [RATE, 44100])
def test_its_tweeter_is_guarded(server, folder, rate):
    with Client(server, "--ir", save(folder, rate=rate)) as client:
        assert client.status()["crossover"]
        for line, words in {
                "bypass on": "bands", "dry -20": "bands", "gain 2 100": "output 2",
                f"load {save(folder, 'lower.yml', rate, hz=500)}": "bass",
                f"load {save(folder, 'open.yml', rate, bypassed='true')}": "bass"}.items():
            assert words in client.ask(line).get("error", ""), line
        client.order(f"load {save(folder, 'higher.yml', rate, hz=2500)}")


def test_watch_follows_the_config_and_its_files(server, folder):
    with Client(server, "--ir", save(folder), "--watch") as client:
        taps = client.status()["taps"]
        write_filter(folder / "room.wav", np.eye(101)[100] / 2)
        client.wait_until(lambda status: status["taps"] == taps + 100)
        (folder / "trim.txt").write_text("0\n0\n1\n")
        client.wait_until(lambda status: status["taps"] == taps + 102)
        save(folder, bypassed="true")
        client.wait_for_message("the filter is unchanged")
        assert client.status()["taps"] == taps + 102
        save(folder, hz=2500)
        client.wait_for_message("playing", 4)
