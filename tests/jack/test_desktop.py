"""`binfold-desktop`, and `binfold jack` beside WirePlumber."""

import contextlib
import json
import subprocess

import numpy as np
import pytest
import soundfile

from harness import BINFOLD
from stage import HERE, RATE, Client, Desktop, Probe, stop, wait_for, write_filter

SCRIPT = BINFOLD.with_name("binfold-desktop")
LEVEL = 0.25


@pytest.fixture
def desktop():
    with Desktop() as server:
        (server.runtime / "bin").mkdir()
        (server.runtime / "bin/systemctl").symlink_to(HERE / "systemctl.sh")
        server.env["PATH"] = f"{server.runtime}/bin:{server.env['PATH']}"
        yield server
        script(server, "off")


def script(desktop, *words, **options):
    return subprocess.run([SCRIPT, *words], env=desktop.env, capture_output=True, text=True,
                          timeout=60, **options)


def status_of(desktop):
    return json.loads(desktop.ctl("status", "--json").stdout)


def wait_for_connections(desktop):
    wait_for(lambda: all(map(desktop.ports().get, ("binfold:in_2", "binfold:out_2"))),
             "connections")


@contextlib.contextmanager
def playing(desktop, rate=RATE):
    """A program plays a constant level. It keeps its two ports on any sink, since PipeWire 0.3.65
    can stall a stream for good when a move changes their number."""
    path = desktop.runtime / "level.wav"
    soundfile.write(path, np.full((100 * rate, 2), LEVEL, np.float32), rate, "PCM_16")
    player = subprocess.Popen(["pw-play", "-P", "{ stream.dont-remix=true }", path],
                              env=desktop.env, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        stop(player)


@contextlib.contextmanager
def listening(desktop):
    """Yields a function that waits until the card gets the level with a gain. Apart from a step's
    overshoot, nothing louder than `loudest` may ever reach it."""
    def wait_for_gain(gain, loudest=0.5):
        def is_there():
            heard = probe.take(probe.play(4096)).outputs / LEVEL
            assert abs(heard).max() <= 1.2 * loudest
            return np.allclose(heard, gain, rtol=0, atol=1e-4)
        wait_for(is_there, f"a gain of {gain}")

    monitors = [f"{desktop.CARD}:monitor_{side}" for side in ("FL", "FR")]
    with Probe(desktop, 0, 0, also=monitors) as probe:
        yield wait_for_gain


def test_desktop_sound_goes_through_the_filter_until_that_is_undone(desktop, tmp_path):
    for rate, gain in [(48000, 0.5), (44100, -0.25)]:
        write_filter(tmp_path / f"my 'room' {rate}.wav", [gain], rate)
    files = set(desktop.runtime.glob("config/**/*.*"))
    result = script(desktop, "on", "--ir", "my 'room' {rate}.wav", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    wait_for(lambda: desktop.output() == "binfold-desktop" and status_of(desktop)["ok"], "a start")
    wait_for_connections(desktop)

    with playing(desktop, 44100):
        wait_for(lambda: status_of(desktop)["rate_hz"] == 44100, "the stream's rate")
        with listening(desktop) as wait_for_gain:
            wait_for_gain(-0.25)
            for line, gain in [("set-volume @DEFAULT_AUDIO_SINK@ 0.5", -0.25 / 8),
                               ("set-mute @DEFAULT_AUDIO_SINK@ 1", 0),
                               ("set-mute @DEFAULT_AUDIO_SINK@ 0", -0.25 / 8),
                               ("set-volume @DEFAULT_AUDIO_SINK@ 1", -0.25)]:
                desktop.run("wpctl", *line.split())
                wait_for_gain(gain)
    wait_for(lambda: {desktop.states()[node] for node in ("card", "binfold-desktop")}
             == {"suspended"}, "the sinks to sleep")
    assert desktop.states()["binfold"] != "running"
    assert status_of(desktop)["rate_hz"] == 44100

    desktop.ctl("gain", "2", "-20")
    desktop.crash()
    desktop.launch()
    wait_for(lambda: desktop.output() == "binfold-desktop", "the sink")
    # When binfold comes or goes, the sink changes its clock. On a busy core that can stall pw-play,
    # so each start of binfold is judged by a player that began after it.
    with listening(desktop) as wait_for_gain:
        wait_for_connections(desktop)
        with playing(desktop):
            wait_for_gain([0.5, 0.05])
            assert script(desktop, "on", "--ir", "my 'room' {rate}.wav", "--wet", "-20",
                          cwd=tmp_path).returncode == 0
            wait_for_connections(desktop)
        with playing(desktop):
            wait_for_gain(0.05)
            assert script(desktop, "off").returncode == 0
            wait_for_gain(1, loudest=1)
    assert desktop.output() == "card" and not {"binfold", "binfold-desktop"} & set(desktop.states())
    assert set(desktop.runtime.glob("config/**/*.*")) == files
    assert "[ 48000 ]" in desktop.run("pw-metadata", "-n", "settings").stdout


def test_a_wrong_filter_changes_nothing_and_a_config_s_system_is_the_card(desktop, tmp_path):
    for words, status, cause in [(["on"], 2, "Usage"), (["on", "--ir", "absent.wav"], 1, "absent"),
                                 (["on", "--lowcut", "80", "--inputs", "3"], 1, "3 inputs")]:
        result = script(desktop, *words)
        assert result.returncode == status and cause in result.stderr
    assert desktop.output() == "card" and not (desktop.runtime / "config/binfold").exists()

    config = tmp_path / "speakers.conf"
    config.write_text("/convolver/new 2 4 256 100000\n/design/crossover 2000\n"
                      "/output/name 3 high system:playback_5\n")
    assert script(desktop, "on", "--ir", config).returncode == 0
    wait_for(lambda: desktop.ports().get("binfold:high") == [f"{desktop.CARD}:playback_RL"],
             "a connection")
    assert desktop.ports()["binfold:out_1"] == []

    # Beside it, `system` is the sink, and its monitor must not be fed back into it. PipeWire also
    # gives that name to the default input, which here would be the card.
    desktop.run("pw-metadata", 0, "default.audio.source", '{"name":"binfold-desktop"}')
    with Client(desktop, "--lowcut", 80, "--name", "loop", "--connect-in", "Filtered by binfold",
                "--connect-out", "system") as client:
        client.wait_for_message("the sink which feeds the inputs")
        assert desktop.ports()["loop:out_1"] == []


def test_system_connects_to_the_default_output(desktop):
    with Client(desktop, "--lowcut", 80, "--connect-out", "system"):
        wait_for(lambda: [desktop.ports()[f"binfold:out_{o}"] for o in (1, 2)] == [
            [f"{desktop.CARD}:playback_{side}"] for side in ("FL", "FR")], "connections")


def test_the_folder_that_it_was_turned_on_in_may_go(desktop, tmp_path):
    (folder := tmp_path / "downloads").mkdir()
    room = write_filter(tmp_path / "room.wav", [0.5])
    assert script(desktop, "on", "--ir", room, cwd=folder).returncode == 0
    folder.rmdir()
    subprocess.run(["systemctl", "--user", "restart", "binfold-desktop"], env=desktop.env,
                   check=True)
    wait_for(lambda: status_of(desktop)["ok"], "a start")
