"""Ambisonics to two ears, from the filters of harmonics and from a set of directions."""

import numpy as np
import pytest
import soundfile

from commands import ON_CPU, assert_exact, render, run, write
from harness import FIELD, needs_field, noise, residual_db
from sets import (KEMAR, direction, harmonics, leftness_db, random_taps, read_sofa, rotation,
                  spherical, through, write_sofa, write_track)

AMBIX = ("--speakers", "ambix", *ON_CPU)
HEAD = 40, -25, 70
STILL = "--yaw", HEAD[0], "--pitch", HEAD[1], "--roll", HEAD[2]


def plane_waves(ways, order):
    return noise(12000, len(ways)).astype(float) @ harmonics(ways, order)


def mirrored(left):
    signs = [-1 if m < 0 else 1 for n in range(6) for m in range(-n, n + 1)]
    return np.stack([left, left * np.array(signs[:len(left)])[:, None]], axis=1)


def check_turns(path, pairs, order):
    ways = direction([10, 100, -130], [0, 50, -20])
    write("in.wav", plane_waves(ways, order), subtype="DOUBLE")
    exact = through(plane_waves(ways @ rotation(*HEAD), order), pairs)
    assert_exact(render("--ir", path, *AMBIX), through(plane_waves(ways, order), pairs))
    assert_exact(render("--ir", path, *AMBIX, *STILL), exact)
    turned = render("--ir", path, *AMBIX, *write_track((0, 0, 0, 0), (0.1, *HEAD)))
    assert_exact(turned[6000:], exact[6000:])


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("ears", [1, 2])
def test_a_turn_is_the_same_as_sources_that_stand_elsewhere(order, ears):
    taps = random_taps((order + 1) ** 2, ears, 100)
    write("ir.wav", taps.reshape(-1, 100).T)
    check_turns("ir.wav", taps if ears == 2 else mirrored(taps[:, 0]), order)


@needs_field
def test_omnitones_filters():
    path = FIELD / "ambi_sh_hrir_order_3.wav"
    check_turns(path, mirrored(soundfile.read(path)[0].T), 3)
    write("in.wav", plane_waves(direction([90]), 3))
    assert leftness_db(render("--ir", path, *AMBIX)) > 6


@pytest.mark.parametrize("order", [1, 3, 5])
def test_a_decoder_from_a_head_keeps_its_bass_its_treble_and_its_sides(order):
    rate, places, taps = read_sofa(KEMAR)
    hz = np.fft.rfftfreq(2048, 1 / rate)
    for azimuth in 30, 90, 240:
        write("in.wav", harmonics(direction([azimuth]), order), rate)
        ears = render("--ir", KEMAR, *AMBIX)
        measured = taps[np.flatnonzero((places == [azimuth, 0]).all(axis=1))[0]].T
        decoded, wanted = (np.fft.rfft(x, 2048, axis=0) for x in (ears, measured))
        bass, treble = (hz > 100) & (hz < 300), (hz > 4000) & (hz < 16000)
        assert np.linalg.norm((decoded - wanted)[bass]) < 0.25 * np.linalg.norm(wanted[bass])
        gain = np.linalg.norm(decoded[treble]) / np.linalg.norm(wanted[treble])
        assert abs(20 * np.log10(gain)) < (4 if order == 1 else 2)
        assert np.sign(leftness_db(ears)) == np.sign(leftness_db(measured))


@pytest.mark.parametrize("place, head", [((0, 0), (-90, 0, 0)), ((0, 90), (0, 0, 90)),
                                         ((180, 0), (0, 90, 90))])
def test_a_source_that_a_turn_puts_on_the_left_is_louder_there(place, head):
    write("in.wav", plane_waves(direction(*place)[None], 3))
    ears = render("--ir", KEMAR, *AMBIX, *write_track((0, 0, 0, 0), (0.05, *head)))
    assert leftness_db(ears[4000:]) > 6


def test_a_room_that_is_of_first_order_is_decoded_as_it_is():
    azimuths, elevations = (x.ravel() for x in np.meshgrid(np.arange(0, 360, 15),
                                                           np.arange(-84, 85, 7)))
    pairs = random_taps(4, 2, 420)
    taps = np.tensordot(harmonics(direction(azimuths, elevations), 1), pairs, 1)
    write_sofa("set.sofa", taps, 8000,
               SourcePosition=("MC", spherical(azimuths, elevations), "spherical"))
    audio = write("in.wav", noise(1000, 4), 8000)
    assert residual_db(render("--ir", "set.sofa", *AMBIX), through(audio, pairs)) < -22


def test_orders_that_the_filter_lacks_are_named():
    taps = write("ir.wav", random_taps(4, 50).T)
    audio = write("in.wav", noise(1000, 9))
    assert "past 4 are not heard" in run("render", "in.wav", "x.wav", "--ir", "ir.wav", *AMBIX).said
    assert_exact(render("--ir", "ir.wav", *AMBIX), through(audio[:, :4], mirrored(taps.T)))


@pytest.mark.parametrize("order, ears, widths", [
    (3, 1, [8, 8]), (2, 1, [8, 1]), (1, 1, [2, 2]), (2, 1, [2] * 5), (3, 1, [2] * 8),
    (3, 2, [8] * 4), (1, 2, [2] * 4)])
def test_harmonics_may_be_cut_into_files(order, ears, widths):
    """The last file is shorter, and Omnitone fills it up with silence."""
    taps = random_taps((order + 1) ** 2, ears, 100)
    channels = np.zeros((sum(widths), 100))
    channels[:taps.size // 100] = taps.reshape(-1, 100)
    channels[-widths[-1]:, 60:] = 0
    words = []
    for n, part in enumerate(np.split(channels, np.cumsum(widths)[:-1])):
        write(f"{n}.wav", part.T[:60 if n == len(widths) - 1 else 100])
        words += "--ir", f"{n}.wav"
    taps = channels[:taps.size // 100].reshape(taps.shape)
    audio = write("in.wav", noise(1000, len(taps)))
    assert_exact(render(*words, *AMBIX),
                 through(audio, taps if ears == 2 else mirrored(taps[:, 0])))


def test_two_files_of_a_whole_order_are_one_for_each_ear():
    pairs = random_taps(9, 2, 100)
    write("l.wav", pairs[:, 0].T)
    write("r.wav", pairs[:, 1].T)
    audio = write("in.wav", noise(1000, 9))
    words = "--ir", "l.wav", "--ir", "r.wav", *AMBIX
    assert_exact(render(*words), through(audio, pairs))
    write("r.wav", pairs[:, 1].T, 44100)
    assert "r.wav are at another rate" in run("render", "in.wav", "x.wav", *words, status=1).said


def test_a_stereo_file_is_not_taken_for_harmonics():
    write("ir.wav", random_taps(2, 50).T)
    assert "4, 9, 16" in run("info", "--ir", "ir.wav", *AMBIX, status=1).said


@pytest.mark.parametrize("name", ["ambix-n3d", "ambix3-n3d"])
def test_n3d_sounds_as_the_same_scene_does_in_sn3d(name):
    ways = direction([10, 100, -130], [0, 50, -20])
    levels = np.sqrt([1] + [3] * 3 + [5] * 5 + [7] * 7)
    pairs = random_taps(16, 2, 100)
    write("ir.wav", pairs.reshape(-1, 100).T)
    write("in.wav", plane_waves(ways, 3), 44100, subtype="DOUBLE")
    from_set = render("--ir", KEMAR, *AMBIX)
    n3d = "--speakers", name, *ON_CPU
    write("in.wav", plane_waves(ways, 3) * levels, 44100, subtype="DOUBLE")
    assert_exact(render("--ir", KEMAR, *n3d), from_set)
    write("in.wav", plane_waves(ways, 3) * levels, subtype="DOUBLE")
    exact = through(plane_waves(ways @ rotation(*HEAD), 3), pairs)
    assert_exact(render("--ir", "ir.wav", *n3d, *STILL), exact)
    assert_exact(render("--ir", "ir.wav", *n3d, *write_track((0, *HEAD))), exact)
