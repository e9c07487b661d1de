"""`binfold-desktop` for any filter: no sound is lost, and `off` undoes it."""

import subprocess

import numpy as np
import pytest

from harness import BINFOLD
from home import LEVEL, SINK, Home
from stage import RATE, Client, stop, wait_for, write_filter

LATE = RATE // 2


@pytest.fixture
def home():
    with Home() as server:
        yield server


def late_filter(home):
    """As a correction that peaks at 500 ms."""
    return write_filter(home.runtime / "late.wav", [0] * LATE + [0.5] + [0] * 100)


def wait_for_sleep(home):
    wait_for(lambda: home.states().get("card") in ("idle", "suspended"), "the graph to sleep")


def suspend_if_idle(home):
    """Returns the state that the card was in."""
    state = home.states().get("card")
    if state == "idle":
        home.suspend("card")
    return state


def test_desktop_sound_goes_through_the_filter_until_that_is_undone(home, tmp_path):
    write_filter(tmp_path / "my 'room'\t.wav", [0.5])
    files = set(home.runtime.glob("config/**/*.*"))
    assert home.on("--ir", "my 'room'\t.wav", cwd=tmp_path).stderr == ""
    assert "running as 'binfold'" in home.command("status").stdout
    card = home.listen()
    program = home.play_level()
    card.wait_for_gains([0.5, 0.5])
    for line, gain in [("set-volume @DEFAULT_AUDIO_SINK@ 0.5", 0.5 / 8),
                       ("set-mute @DEFAULT_AUDIO_SINK@ 1", 0),
                       ("set-mute @DEFAULT_AUDIO_SINK@ 0", 0.5 / 8),
                       ("set-volume @DEFAULT_AUDIO_SINK@ 1", 0.5)]:
        home.run("wpctl", *line.split())
        card.wait_for_gains([gain, gain])
    stop(program)
    wait_for_sleep(home)

    home.order("gain", 2, -20)
    home.crash()
    home.launch()
    home.wait_for_state("running")
    program = home.play_level()
    card.wait_for_gains([0.5, 0.05])
    stop(program)
    home.on("--ir", "my 'room'\t.wav", "--wet", -20, cwd=tmp_path)
    program = home.play_level()
    card.wait_for_gains([0.05, 0.005])
    stop(program)
    assert abs(card.since()[:, 1:]).max() <= 0.6 * LEVEL

    assert home.command("off").returncode == 0
    home.play_level()
    card.wait_for_gains([1, 1])
    assert home.output() == "card" and not {"binfold", SINK} & set(home.states())
    assert set(home.runtime.glob("config/**/*.*")) == files
    assert not list(home.runtime.glob("config/binfold/*"))
    assert home.command("status").returncode == 1


def test_off_carries_the_volume_over(home):
    home.on("--ir", write_filter(home.runtime / "unit.wav", [1]))
    card = home.listen()
    home.run("wpctl", "set-volume", "@DEFAULT_AUDIO_SINK@", 0.25)
    program = home.play_level()
    card.wait_for_gains([1 / 64, 1 / 64])
    first = card.frames()
    assert home.command("off").returncode == 0
    stop(program)
    home.play_level()
    card.wait_for_gains([1 / 64, 1 / 64])
    assert abs(card.since(first)[:, 1:]).max() < 1.2 * LEVEL / 64


def test_a_filter_of_another_size_takes_over_at_the_same_volume(home):
    half = write_filter(home.runtime / "half.wav", [0.5])
    home.on("--ir", half)
    home.run("wpctl", "set-volume", "@DEFAULT_AUDIO_SINK@", 0.5)
    card = home.listen()
    home.play_level()
    for inputs in 2, 6, 4, 2:
        home.on("--ir", half, "--inputs", inputs)
        card.wait_for_gains([0.5 / 8] * 2)
    assert abs(card.since()[:, 1:]).max() < 1.2 * LEVEL * 0.5 / 8


def test_a_wrong_start_changes_nothing(home):
    text = home.write("taps.txt", "0.5\n0.25\n")
    for words, status, cause in [(["on"], 2, "Usage"), (["on", "--ir", "absent.wav"], 1, "absent"),
                                 (["on", "--lowcut", "80", "--inputs", "3"], 1, "3 inputs"),
                                 (["on", "--ir", text], 1, "--ir-rate")]:
        result = home.command(*words)
        assert result.returncode == status and cause in result.stderr
    stop(home.manager)
    result = home.command("on", "--lowcut", 80)
    assert result.returncode == 1 and "WirePlumber is not running" in result.stderr
    assert not (home.runtime / "config/binfold").exists() and SINK not in home.nodes()


def test_a_configs_system_is_the_card_and_the_sink_is_never_fed_back(home):
    home.on("--ir", home.write("out.conf", "/convolver/new 2 2 256 1000\n/design/delay 0\n"
                                           "/output/name 2 rear system:playback_5\n"))
    card = home.listen()
    home.play_level()
    card.wait_for_gains([0, 0, 0, 0, 1, 0])

    # Beside it, `system` is the sink. PipeWire also gives that name to the default input, which
    # here would be the card.
    home.run("pw-metadata", 0, "default.audio.source", '{"name":"binfold-desktop"}')
    with Client(home, "--lowcut", 80, "--name", "loop", "--connect-in", "Filtered by binfold",
                "--connect-out", "system") as client:
        client.wait_for_message("the sink which feeds the inputs")
        assert home.ports()["loop:out_1"] == []


def test_system_connects_to_the_default_output(home):
    with Client(home, "--lowcut", 80, "--connect-out", "system"):
        wait_for(lambda: [home.ports()[f"binfold:out_{o}"] for o in (1, 2)] == [
            [f"{home.CARD}:playback_{side}"] for side in ("FL", "FR")], "connections")


def test_it_runs_again_with_a_tracker_and_outlives_its_folder(home, tmp_path):
    (folder := tmp_path / "downloads").mkdir()
    for gain in 0.5, 0.25:
        home.on("--ir", write_filter(tmp_path / "room.wav", [gain]), "--osc", 29471, cwd=folder)
    folder.rmdir()
    home.systemctl("restart")
    card = home.listen()
    home.play_level()
    card.wait_for_gains([0.25, 0.25])


def test_on_and_status_say_why_a_filter_does_not_play(home):
    home.on("--ir", room := write_filter(home.runtime / "room.wav", [0.5]))
    room.rename(away := home.runtime / "away.wav")
    home.systemctl("restart")
    home.wait_for_state("room.wav: No such file")
    away.rename(room)
    home.wait_for_state("running")


def test_a_short_beep_is_heard_before_the_graph_sleeps(home):
    home.on("--ir", late_filter(home))
    card = home.listen()
    wait_for_sleep(home)
    home.start_playing(np.pad(np.full((4800, 2), LEVEL), ((0, 4800), (0, 0)))).wait()
    wait_for(lambda: card.since()[:, 1].any(), "the beep")
    wait_for_sleep(home)
    assert np.sum(card.since()[:, 1]) == pytest.approx(4800 * LEVEL / 2, rel=1e-3)


def test_mute_does_not_wait_for_the_filter_and_players_are_told_its_delay(home):
    home.on("--ir", write_filter(home.runtime / "late.wav", [0] * 4 * LATE + [0.5]))
    card = home.listen()
    home.play_level()
    card.wait_for_gains([0.5, 0.5])

    def told():
        """As pw_stream_get_time() reckons it."""
        stream = home.id_of("pw-play")
        return [(latency["minRate"] + latency["maxRate"]) / 2 for port in home.objects("Port")
                if port["info"]["props"]["node.id"] == stream
                for latency in port["info"]["params"].get("Latency", [])
                if latency["direction"] == "Input"]

    wait_for(lambda: told() == [4 * LATE] * 2, "the delay")
    home.run("wpctl", "set-mute", "@DEFAULT_AUDIO_SINK@", 1)
    first = card.frames()
    card.wait_for_gains([0, 0])
    assert np.count_nonzero(card.since(first)[:, 1]) < 2 * LATE


@pytest.mark.parametrize("follows", [False, True])
def test_a_stream_at_another_rate_loses_nothing(home, follows):
    for rate, gain in [(48000, 0.5), (44100, -0.25), (96000, 0.125)]:
        write_filter(home.runtime / f"room-{rate}.wav", [gain], rate)
    home.run("pw-metadata", "-n", "settings", 0, "clock.allowed-rates", "[ 44100 48000 96000 ]")
    home.on("--ir", home.runtime / ("room-{rate}.wav" if follows else "room-48000.wav"))
    card = home.listen()
    for rate, gain in [(44100, -0.25), (96000, 0.125), (44100, -0.25), (48000, 0.5)]:
        wait_for(lambda: suspend_if_idle(home) == "suspended", "the card to sleep")
        first = card.frames()
        beep = np.pad(np.full((rate // 10, 2), LEVEL), ((0, rate // 5), (0, 0)))
        home.start_playing(beep, rate=rate).wait()
        wait_for_sleep(home)
        heard = card.since(first)
        assert set(heard[abs(heard[:, 1]) > 0, 0]) == {rate if follows else RATE}
        seconds = np.sum(heard[:, 1] / heard[:, 0]) / LEVEL / (gain if follows else 0.5)
        assert seconds == pytest.approx(0.1, abs=0.002)


def test_no_sample_passes_full_scale(home):
    home.on("--ir", write_filter(home.runtime / "room.wav", [1.9]))
    card = home.listen()
    home.play_level(levels=(4, 4))
    card.wait_for_gains([4, 4])
    assert home.ctl("set", "ceiling", "off").returncode == 1
    assert abs(card.since()[:, 1:]).max() <= 1


def test_each_card_has_its_own_filter(home):
    home.on("--ir", write_filter(home.runtime / "speakers.wav", [0.5]))
    home.plug("phones", "FL FR", "Phones")
    home.choose("phones")
    wait_for(lambda: home.output() == "phones", "the choice")
    home.on("--ir", write_filter(home.runtime / "phones.wav", [0.25]))
    cards = {"card": home.listen(), "phones": home.listen("phones", 2)}
    for name, sink, gain in [("card", SINK, 0.5), ("phones", f"{SINK}-2", 0.25)]:
        home.choose(name)
        wait_for(lambda: home.output() == sink, "its sink")
        program = home.play_level()
        cards[name].wait_for_gains([gain, gain])
        stop(program)
    assert [abs(card.since()[:, 1:]).max() <= 1.2 * gain * LEVEL
            for card, gain in zip(cards.values(), (0.5, 0.25))] == [True, True]
    assert home.ctl("--name", "binfold-2", "status").returncode == 0
    assert home.command("status").stdout.count("running") == 2


def test_a_7_1_file_gets_eight_channels_and_its_bypass_keeps_the_centre(home):
    home.on("--ir", write_filter(home.runtime / "hesuvi.wav", [np.arange(1, 15) / 100]))
    card = home.listen()
    program = home.play_level("--channel-map", "FL,FR,FC,LFE,RL,RR,SL,SR", levels=[0] * 6 + [1, 0])
    card.wait_for_gains([0.03, 0.04])
    stop(program)
    home.order("bypass", "on")
    home.play_level("--channel-map", "FL,FR,FC,LFE,RL,RR,SL,SR", levels=[0, 0, 1] + [0] * 5)
    card.wait_for_gains([0.5 ** 0.5] * 2)


# What release 0.1 wrote for `on --ir "my taps.txt" --wet -6`. It is never to be changed.
OLD_FILES = {
    "binfold/desktop": r"""#!/usr/bin/env bash
# Written by binfold-desktop.
cd {folder} || cd /
export PIPEWIRE_PROPS=\{{\ node.passive=true\ node.always-process=false\ """
    r"""node.lock-quantum=false\ jack.merge-monitor=true\ jack.short-name=false\ """
    r"""jack.filter-name=false\ \}}
exec pw-jack {binfold} jack --reconnect --card Ed\'s\ card\ \(5.1\):\ \$HOME --connect-in """
    r"""Filtered\ by\ binfold --ir my\ taps.txt --wet -6
""",
    "binfold/desktop-before": "Ed's card (5.1): $HOME\n\n[ 48000 ]\n",
    "pipewire/pipewire.conf.d/binfold-desktop.conf": """# Written by binfold-desktop.
context.properties = {{ default.clock.allowed-rates = [ 44100 48000 88200 96000 176400 192000 ] }}
context.objects = [ {{ factory = adapter args = {{ factory.name=support.null-audio-sink \
node.name=binfold-desktop node.description="Filtered by binfold" media.class=Audio/Sink \
audio.position=[ FL FR ] monitor.channel-volumes=true }} }} ]
""",
}


@pytest.mark.parametrize("has_run", [True, False])
def test_a_set_up_of_release_0_1_sounds_the_same_and_is_undone(home, has_run):
    home.write("my taps.txt", "# These are taps\n4\n")
    for name, text in OLD_FILES.items():
        (path := home.runtime / "config" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.format(folder=home.runtime, binfold=BINFOLD))
        path.chmod(0o755)
    home.crash()
    home.launch()
    home.choose(SINK)
    card = home.listen()
    unit = BINFOLD.parents[1] / "share/binfold/binfold-desktop.service"
    subprocess.run(["systemctl", "--user", "enable", unit], env=home.env, check=True)
    for _ in range(2 * has_run):
        home.systemctl("restart")
        home.wait_for_state("running")
        program = home.play_level()
        card.wait_for_gains([4 * 10 ** (-6 / 20)] * 2)
        stop(program)
    result = home.command("off")
    assert result.returncode == 0 and ("left muted" in result.stdout) != has_run
    wait_for(lambda: home.output() == "card", "the card")
    assert not list(home.runtime.glob("config/**/*desktop*"))
    assert "[ 48000 ]" in home.run("pw-metadata", "-n", "settings").stdout
