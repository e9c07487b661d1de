"""What follows the ears of a turning head is one stereo filter, and sounds as for a still one."""

import pathlib

import numpy as np
import pytest

from commands import ON_CPU, RATE, parallel, render, write
from harness import decaying_noise, noise, residual_db
from sets import random_taps, through, write_circle, write_sofa, write_track
from stage import Client, Jackd, Probe
from test_live import expect_sound

EQ = ("--then", "eq.wav")


@pytest.fixture(autouse=True)
def correction(in_scratch_folder):
    return write("eq.wav", decaying_noise(9000, 2) / 8)


@pytest.mark.parametrize("shaping", [
    (*EQ, "--then", "eq.wav", "--ir-gain", -7),
    ("--lowcut", 80, "--highcut", 9000, "--predelay", 3),
    (*EQ, "--lowcut", 300, "--phase", "linear", "--low-shelf", 4),
    ("--length", 4, "--highcut", 5000),
], ids=str)
@pytest.mark.parametrize("is_ambisonic", [False, True])
def test_a_turn_ends_as_the_still_head_sounds(shaping, is_ambisonic):
    write_circle("set.sofa", steps=12)
    write("harmonics.wav", random_taps(4, 300).T)
    words = (("--ir", "harmonics.wav", "--speakers", "ambix") if is_ambisonic
             else ("--ir", "set.sofa")) + shaping + ON_CPU
    write("in.wav", np.pad(noise(4000, 4), ((RATE // 4, 0), (0, 0))))
    turned = render(*words, *write_track((0, 0, 0, 0), (0.05, 60, 0, 0)))
    assert residual_db(turned, render(*words, "--yaw", 60)) < -120


def test_an_edit_in_time_is_of_the_set_and_leaves_the_correction_whole(correction):
    write_circle("set.sofa", steps=12)
    write("in.wav", noise(4000, 2))
    words = ("--ir", "set.sofa", "--length", 3, "--reverse", *ON_CPU)
    exact = parallel(render(*words), correction)
    assert residual_db(render(*words, *EQ, *write_track((0, 0, 0, 0))), exact) < -120


@pytest.mark.parametrize("level", ["--match", "--normalize"])
def test_the_level_is_that_of_the_set_and_what_follows_together(level):
    write_circle("set.sofa", steps=12)
    write("in.wav", noise(4000, 2))
    words = ("--ir", "set.sofa", *EQ, "--lowcut", 200, "--ir-gain", 20, level, *ON_CPU)
    assert residual_db(render(*words, *write_track((0, 0, 0, 0))), render(*words)) < -120


def test_a_set_too_large_to_hold_the_eq_in_every_direction_plays(correction):
    """In every direction, the taps alone would be 80 GB."""
    count = 10000
    ways = np.column_stack([np.arange(count) * 360 / count, np.zeros(count), np.ones(count)])
    taps = random_taps(count, 2, 4)
    write_sofa("set.sofa", taps, SourcePosition=("MC", ways, "spherical"))
    pathlib.Path("late.conf").write_text("/impulse/dirac 1 1 1 999999\n/impulse/dirac 2 2 1 999999")
    audio = write("in.wav", np.pad(noise(999, 1), ((RATE // 4, 0), (0, 0))))
    ears = render("--ir", "set.sofa", "--then", "late.conf", *EQ, "--speakers", 0, *ON_CPU,
                  *write_track((0, 0, 0, 0), (0.05, -90, 0, 0)))
    assert residual_db(ears[999999:], parallel(through(audio, taps[[2500]]), correction)) < -125


def test_live_the_correction_stays_through_turns_changes_and_a_switch(correction):
    taps = write_circle("set.sofa")
    with Jackd("test_after_ears", 128) as server, Probe(server) as probe, \
            Client(server, "--ir", "set.sofa", *EQ, "--ir-gain", 0, *ON_CPU) as client:
        client.order("yaw 10")
        expect_sound(probe, lambda x: parallel(through(x, taps[[4, 64]]), correction))
        client.order("set ir-gain -20")
        client.order("yaw 50")
        expect_sound(probe, lambda x: parallel(through(x, taps[[68, 56]]), correction / 10))
        client.order("preload other --ir set.sofa --then eq.wav --ir-gain 0 --speakers 90,-90")
        client.order("switch other")
        expect_sound(probe, lambda x: parallel(through(x, taps[[8, 44]]), correction))
