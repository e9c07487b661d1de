"""The ways in which SOFA files say where the listener, the ears and the loudspeakers were."""

import numpy as np
import pytest

from commands import ON_CPU, assert_exact, render, run, write
from harness import FIELD, needs_field, noise
from sets import (KEMAR, direction, random_taps, read_sofa, rotation, spherical, through,
                  write_sofa, write_track)

SET = ("--ir", "set.sofa", *ON_CPU)
FIVE = [0, 30, -30, 110, -110]


def check_room(room, stands, turns):
    """Each input is to play from its own loudspeaker, with the head turned by 10 degrees."""
    turns = list(turns)
    taps = random_taps(len(turns), 2, len(stands), 20)
    write_sofa("set.sofa", taps, convention="MultiSpeakerBRIR",
               ListenerPosition=("IC", [3, 2, 1], "cartesian"),
               SourcePosition=("IC", [3, 2, 1], "cartesian"),
               EmitterPosition=("ECI", 2 * direction(stands) @ room.T, "cartesian"),
               ListenerView=("MC", direction(turns) @ room.T, "cartesian"),
               ListenerUp=("IC", room[:, 2], "cartesian"))
    audio = write("in.wav", noise(500, len(stands)))
    assert_exact(render(*SET, "--speakers", ",".join(map(str, stands)), "--yaw", 10),
                 through(audio, taps[turns.index(10)].swapaxes(0, 1)))


@pytest.mark.parametrize("facing", [0, 90, 180, -53])
@pytest.mark.parametrize("stands, turns", [
    (FIVE, range(-90, 91, 10)), (FIVE, range(0, 360, 10)), (FIVE, range(-180, 180, 10)),
    ([30, -30], range(0, 91, 10)), ([30, -30], range(-30, 121, 10)),
    ([0, 40, 110], range(-40, 41, 10))])
def test_a_room_may_lie_any_way(facing, stands, turns):
    check_room(rotation(facing), stands, turns)


@pytest.mark.parametrize("facing, first", [(0, 0), (0, -180), (90, 0), (-53, 0)])
@pytest.mark.parametrize("stands", [[45, -45, 135, -135], [0, 40, 110]])
def test_loudspeakers_that_show_no_front_count_from_the_start_of_a_circle(facing, first, stands):
    check_room(rotation(facing), stands, range(first, first + 360, 10))


def test_a_room_may_have_y_up():
    check_room(np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]]), FIVE, range(-90, 91, 10))


def test_a_listener_who_faces_back_may_have_loudspeakers_among_the_measurements():
    taps = random_taps(2, 19, 2, 20)
    write_sofa("set.sofa", taps.reshape(38, 2, 20), convention="SingleRoomSRIR",
               SourcePosition=("MC", spherical([210, 150]).repeat(19, 0), "spherical"),
               ListenerView=("MC", spherical(np.tile(np.arange(90, 271, 10), 2)), "spherical"))
    audio = write("in.wav", noise(500, 2))
    assert_exact(render(*SET), through(audio, taps[:, 9]))


@pytest.mark.parametrize("facing, radius", [(0, 1.5), (180, 1.5), (0, 0)])
def test_directions_along_the_emitters_follow_the_head(facing, radius):
    taps = random_taps(36, 2, 20)
    write_sofa("set.sofa", taps.transpose(1, 2, 0)[None], axes="MRNE", convention="FreeFieldHRIR",
               SourcePosition=("IC", [0, 0, 0], "spherical"),
               ListenerView=("IC", direction(facing), "cartesian"),
               EmitterPosition=("ECI", spherical(facing + np.arange(36) * 10, 0, radius),
                                "spherical"))
    audio = write("in.wav", noise(9000, 2))
    assert_exact(render(*SET), through(audio, taps[[3, -3]]))
    exact = through(audio, taps[[-2, -8]])
    assert_exact(render(*SET, "--yaw", 50), exact)
    assert_exact(render(*SET, *write_track((0, 0, 0, 0), (0.05, 50, 0, 0)))[4000:], exact[4000:])


@pytest.mark.parametrize("radii, height", [(0, 0), ([1, 0, 0, 0, 0], 0), ([0, 1, 1, 1, 1], 0),
                                           (0, 1.7)])
def test_angles_at_a_distance_of_zero_are_a_direction(radii, height):
    taps = random_taps(5, 2, 20)
    places = spherical([0, 90, 180, 270, 0], [0, 0, 0, 0, 90], radii)
    write_sofa("set.sofa", taps, SourcePosition=("MC", places, "spherical"),
               ListenerPosition=("IC", [0, 0, height], "cartesian"))
    audio = write("in.wav", noise(500, 4))
    assert_exact(render(*SET, "--speakers", "90,0,0:90,-90"), through(audio, taps[[1, 0, 4, 3]]))


def shaded_circle():
    """The left ear is first, and the near one is up to 12 dB louder."""
    taps = np.zeros((12, 2, 8))
    left = np.sin(np.radians(np.arange(12) * 30))
    taps[:, 0, 2], taps[:, 1, 3] = 0.5 + 0.3 * left, 0.5 - 0.3 * left
    return taps


@pytest.mark.parametrize("is_swapped, first_ear_y, plays_swapped, said", [
    (False, 0.09, False, None), (False, -0.09, False, None),
    (True, 0.09, True, "warning: set.sofa: the set seems to be mirrored"),
    (True, -0.09, False, "its first receiver is the right ear")])
def test_ears_change_places_only_if_the_file_and_the_sound_agree(is_swapped, first_ear_y,
                                                                 plays_swapped, said):
    taps = shaded_circle()
    write_sofa("set.sofa", taps[:, ::-1] if is_swapped else taps,
               SourcePosition=("MC", spherical(np.arange(12) * 30), "spherical"),
               ReceiverPosition=("RCI", [[0, first_ear_y, 0], [0, -first_ear_y, 0]], "cartesian"))
    audio = write("in.wav", noise(500, 1))
    assert_exact(render(*SET, "--speakers", 90),
                 through(audio, taps[[3], ::-1] if plays_swapped else taps[[3]]))
    told = run("render", "in.wav", "x.wav", *SET, "--speakers", 90).said
    assert said in told if said else "mirrored" not in told and "receiver" not in told


@pytest.mark.parametrize("path, is_mirrored", [
    (KEMAR, False),
    pytest.param(FIELD / "FHK_HRIR_L2354.sofa", False, marks=needs_field),
    pytest.param(FIELD / "UniS_Room_A_BRIR_16k.sofa", True, marks=needs_field)])
def test_a_real_set_is_warned_of_if_its_far_ear_hears_first(path, is_mirrored):
    """binfold goes by the levels, and this by the times. Surrey's azimuths go clockwise."""
    rate, places, taps = read_sofa(path)
    on_the_left = np.abs(taps[np.argmax(direction(*places.T)[:, 1])])
    left, right = (np.argmax(ear > ear.max() / 5) for ear in on_the_left)
    assert (right < left) == is_mirrored
    write("in.wav", noise(100, 1))
    write_sofa("set.sofa", taps, rate,
               SourcePosition=("MC", spherical(-places[:, 0], places[:, 1]), "spherical"))
    for name, is_warned_of in (path, is_mirrored), ("set.sofa", not is_mirrored):
        told = run("render", "in.wav", "x.wav", "--ir", name, *ON_CPU).said
        assert ("mirrored" in told) == is_warned_of and "receiver" not in told
