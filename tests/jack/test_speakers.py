"""`binfold-desktop` with a three-way crossover: what reaches the tweeters' ports."""

import random
import subprocess
import time

import numpy as np
import pytest

from harness import SEED
from home import SINK, THREE_WAY, TONES, TWEETERS, Home, kill_player, tone_db
from stage import RATE, stop, wait_for

NARROW = "/design/crossover 300 350 slope=24\n"


@pytest.fixture
def home():
    with Home() as server:
        yield server


def turn_on(home):
    """Returns what the card hears."""
    card = home.listen()
    home.on("--ir", home.write("speakers.conf", THREE_WAY), "--watch")
    return card


def move_to_card(home):
    """As a mixer's window does."""
    card = home.node("card")
    stream = home.id_of("pw-play")
    home.run("pw-metadata", stream, "target.node", card["id"], "Spa:Id")
    home.run("pw-metadata", stream, "target.object", card["info"]["props"]["object.serial"],
             "Spa:Id")


def test_a_refused_edit_and_the_trims_outlast_restarts_until_they_are_forgotten(home):
    card = turn_on(home)
    home.play_tones()
    card.wait_for_treble()
    for line in "gain 5 -30", "mute 6 on", "gain all -10":
        home.order(*line.split())
    card.wait_for_treble(-40)
    first = card.frames()
    home.write("speakers.conf", NARROW)
    wait_for(lambda: "unchanged" in home.log(), "the refusal")
    home.systemctl("restart")
    home.wait_for_state("binfold ctl forget")
    assert "forget" in home.command("on", "--ir", home.runtime / "speakers.conf").stderr
    home.write("speakers.conf", THREE_WAY)
    home.wait_for_state("running")
    card.wait_for_treble(-40)
    assert tone_db(card.since(first), TWEETERS, TONES[2]) < -38
    card.assert_tweeters_were_safe()

    home.order("forget")
    home.write("speakers.conf", NARROW)
    wait_for(lambda: tone_db(card.next(), TWEETERS, TONES[1]) > -45, "the new crossover")


def test_no_program_goes_round_the_crossover(home):
    card = home.listen()
    program = home.start_playing(np.zeros((10 * RATE, 6)))
    move_to_card(home)
    time.sleep(1.5)  # for WirePlumber to remember that
    stop(program)
    home.on("--ir", home.write("speakers.conf", THREE_WAY))
    first = card.frames()
    for options, action in [([], None), ([], move_to_card), (["--target", "card"], None),
                            ([], lambda home: home.choose("card"))]:
        program = home.play_tones(*options, channels=6)
        if action:
            action(home)
        wait_for(lambda: home.output() == SINK and tone_db(card.next(), TWEETERS, 6000) > -20,
                 "sound through the crossover")
        card.next()
        stop(program)

    home.systemctl("disable", "--now")
    home.choose("card")
    home.play_tones("--target", "card", channels=6)
    home.id_of("pw-play")
    time.sleep(0.5)
    card.assert_tweeters_were_safe(first)


def test_jack_programs_start_and_keep_no_link_to_the_card(home):
    """Their link is cut once it is made, so a cycle of their sound may pass. It seldom does."""
    card = turn_on(home)
    for _ in range(6):
        metronome = subprocess.Popen(["pw-jack", "jack_metro", "-b", "600", "-D", "99"],
                                     env=home.env, stdout=subprocess.DEVNULL)
        home.leftovers.callback(stop, metronome)
        wait_for(lambda: metronome.poll() is not None or "metro:600_bpm" in home.ports(), "a port")
        home.run("jack_connect", "metro:600_bpm", f"{home.CARD}:playback_RL", check=False)
        wait_for(lambda: home.ports()["metro:600_bpm"] == [], "the link to go")
        metronome.kill()  # its own handler can hang while it starts
        metronome.wait()
    home.play_tones()
    card.wait_for_treble()


def test_every_driver_sounds_after_the_card_is_suspended_under_a_program(home):
    """WirePlumber does that to a program which starts just as the card's idle time runs out."""
    card = turn_on(home)
    home.play_tones()
    card.wait_for_treble()
    for _ in range(3):
        home.suspend("card")
        card.next()
        wait_for(lambda: card.next()[:, 1:].all(axis=1).mean() > 0.9, "sound on all six channels")


def test_the_card_stays_fenced_under_a_stereo_filter_until_that_is_forgotten(home):
    card = turn_on(home)
    home.on("--ir", home.write("speakers.conf", "/design/peak 48:-5:6\n"))
    home.systemctl("restart")
    home.wait_for_state("running")
    program = home.play_tones("--target", "card", channels=6)
    wait_for(lambda: card.next()[:, 1].any(), "sound")
    card.assert_tweeters_were_safe()
    stop(program)
    home.order("forget")
    wait_for(lambda: "guard" not in home.command("status").stdout, "the guard to go")
    assert "muted" not in home.command("off").stdout


def test_off_waits_for_a_card_that_it_could_not_mute(home):
    turn_on(home)
    home.unplug("card")
    result = home.command("off")
    assert result.returncode == 1 and "its crossover stays on" in result.stderr
    home.order("forget")
    assert home.command("off").returncode == 0


def test_the_card_is_the_output_again_after_each_off(home):
    for _ in range(6):
        home.on("--ir", home.write("speakers.conf", THREE_WAY))
        assert home.command("off").returncode == 0
        wait_for(lambda: home.output() == "card", "the card")


def test_off_leaves_the_card_muted_and_open_to_programs(home):
    card = turn_on(home)
    program = home.play_tones(channels=6)
    wait_for(lambda: tone_db(card.next(), TWEETERS, 6000) > -20, "sound")
    assert "left muted" in home.command("off").stdout
    stop(program)
    home.play_tones(channels=6)
    home.id_of("pw-play")
    card.next(24000)
    card.assert_tweeters_were_safe()
    home.run("wpctl", "set-mute", home.id_of("card"), 0)
    wait_for(lambda: tone_db(card.next(), TWEETERS, TONES[0]) > -1, "the program itself")


def test_only_the_same_card_with_the_same_channels_gets_the_sound(home):
    card = turn_on(home)
    home.play_tones()
    card.wait_for_treble()
    twin = home.listen("twin", is_there=False)
    home.plug("twin")
    home.unplug("card")
    home.wait_for_state("is not there")
    home.plug("card", "FL FR RL RR")
    home.wait_for_state("playback_FC, which is not there")
    assert "playback_FC" in home.status()["silent"]
    first = card.frames()
    time.sleep(0.5)
    assert not card.since(first)[:, 1:].any() and not twin.since()[:, 1:].any()

    home.unplug("card")
    home.plug("card", "RL RR FC LFE FL FR")
    home.wait_for_state("running")
    wait_for(lambda: abs(tone_db(card.next(), slice(0, 2), TONES[2])) < 1.5, "treble on RL and RR")
    assert tone_db(card.since(first), slice(0, 2), TONES[1]) < -40


def test_a_three_way_is_refused_on_headphones(home):
    home.plug("phones", "FL FR", "Phones")
    home.choose("phones")
    wait_for(lambda: home.output() == "phones", "the choice")
    result = home.command("on", "--preset", "crossover-3way")
    assert result.returncode == 1 and "'Phones' has no channel 3" in result.stderr
    phones = home.listen("phones", 2)
    home.play_level()
    phones.wait_for_gains([1, 1])


EDITS = [
    THREE_WAY, THREE_WAY, NARROW, "/design/cross", "/design/delay 0\n",
    THREE_WAY + "/design/peak 5000:-3:2 in=1 out=5\n",
    "".join(f"/design/delay 0 in={o % 2 + 1} out={o + 1}\n" for o in range(6)),
    "/convolver/new 2 6 256 99999\n/design/delay 0\n/then\n/design/crossover 300 3000 in=1 out=4",
    *(f"/design/crossover {edges}\n" for edges in (
        "300", "300 2800 slope=48", "300 1500 slope=24", "300 3000 slope=12",
        "300 3000 gain=12 slope=24")),
]
COMMANDS = [
    "gain all 20", "gain all 3", "gain all 0", "gain 5 15", "gain 6 -30", "wet 20", "wet 0",
    "bypass on", "dry 0", "mute all on", "mute all off", "set stretch 200", "set stretch 100",
    "set trim-start 0.3", "set trim-start 0", "set length 1", "set length all", "reload",
    "load --preset crossover-3way", "load --lowcut 20", "delay 5 3", "set reverse on",
]


def test_no_run_of_events_puts_a_low_tone_on_a_tweeter(home):
    chance = random.Random(SEED)
    card = turn_on(home)
    programs = [home.play_tones()]

    def restart_server():
        home.crash()
        home.launch()

    def swap_card():
        home.unplug("card")
        home.plug("card", "FL FR FC LFE")
        home.unplug("card")
        home.plug("card")

    def start_program(*options):
        stop(programs.pop())
        programs.append(home.play_tones(*options, rate=chance.choice([44100, 48000, 96000]),
                                        channels=6 if options else 2, seconds=20))

    events = [
        *[lambda: home.write("speakers.conf", chance.choice(EDITS))] * 4,
        *[lambda: home.ctl(*chance.choice(COMMANDS).split())] * 6,
        lambda: home.systemctl("restart"), lambda: kill_player(home), restart_server, swap_card,
        lambda: home.force("rate", chance.choice([0, 44100, 96000])), lambda: home.choose("card"),
        start_program, lambda: start_program("--target", "card"),
        lambda: home.command("on", "--ir", home.runtime / "speakers.conf", "--watch"),
    ]
    for event in chance.sample(events * 3, 3 * len(events)):
        event()
        if programs[0].poll() is not None:
            start_program()
        time.sleep(chance.choice([0, 0.1, 0.6]))

    home.systemctl("disable", "--now")
    home.order("forget")
    home.on("--ir", home.write("speakers.conf", THREE_WAY))
    start_program()
    card.wait_for_treble()
    print(f"{card.frames()} frames")
    card.assert_tweeters_were_safe()
