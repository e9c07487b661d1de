"""/design/correct."""

import pathlib

import numpy as np
import pytest
from rooms import RATE, levels, measure, room, run, speaker, taps_of, write
from scipy import signal

from harness import FIELD, convolve, needs_field

ALL = np.geomspace(10, 22000, 800)
MIDRANGE = np.geomspace(200, 4000, 100)


def between(low, high):
    return np.geomspace(low, high, 200)


def deviation(taps, low=30, high=500):
    """From flat, at its own mean level, in sixths of an octave."""
    return np.std(levels(taps, between(low, high), 1 / 6))


def test_peaks_and_wide_dips_go_and_the_filter_is_minimum_phase_with_its_headroom():
    measured = speaker((60, 10, 4), (300, -4, 0.7), (3000, 4, 0.7), delay=500)
    taps, facts = taps_of(f"/design/correct {write('m.wav', measured / 50)}")
    assert np.ptp(levels(convolve(measured, taps[:, 0]), between(45, 12000))) < 2
    assert levels(taps[:, 0], ALL).max() <= 0 and not facts["warnings"]
    cepstrum = np.fft.irfft(np.log(abs(np.fft.rfft(taps[:, 0], 1 << 20))))
    assert taps[0, 0] == pytest.approx(np.exp(cepstrum[0]), rel=1e-3)


@pytest.mark.parametrize("low, high", [(70, 9000), (30, 120), (2000, None)])
def test_nothing_is_raised_outside_the_speakers_range(low, high):
    taps, _ = taps_of(f"/design/correct {write('m.wav', speaker(low=low, high=high))}")
    outside = ALL[levels(speaker(low=low, high=high), ALL) < -8]
    assert abs(levels(taps[:, 0], outside) + 6).max() < 0.15


def test_it_keeps_to_from_to_and_boost():
    write("m.wav", speaker((50, 9, 3), (150, -14, 0.6), (3000, 6, 1)))
    taps, _ = taps_of("/design/correct m.wav from=70 to=500 boost=4")
    assert abs(levels(taps[:, 0], ALL[(ALL < 70) | (ALL > 500)]) + 4).max() < 0.15
    assert -0.25 < levels(taps[:, 0], ALL).max() <= 0


def test_a_narrow_null_is_not_filled():
    taps, _ = taps_of(f"/design/correct {write('m.wav', speaker((90, -30, 30)))}")
    assert levels(taps[:, 0], between(60, 140)).max() < -6 + 1.5


def test_the_treble_is_smoothed_more_than_the_bass():
    taps, _ = taps_of(f"/design/correct {write('m.wav', speaker((100, 9, 8), (8000, 9, 8)))}")
    bass, treble = levels(taps[:, 0], np.array([100, 8000])) + 6
    assert bass < -6.5 and -4 < treble < -0.5


def test_powers_are_averaged_so_delays_do_not_cancel():
    write("seat 1.wav", speaker((200, 6, 1)))
    write("seat2.wav", -signal.resample_poly(speaker(delay=300), 2, 1) / 2, 2 * RATE)
    taps, _ = taps_of('/design/correct "seat 1.wav" seat2.wav')
    assert np.diff(levels(taps[:, 0], np.array([200, 2000]))) == pytest.approx(
        10 * np.log10((4 + 1) / 2), abs=0.3)


def test_it_follows_a_target_at_any_level():
    pathlib.Path("house curve.txt").write_text("40 81\n160 75\n1000 75\n16000 71\n")
    measured = speaker((500, 5, 1), low=15)
    write("m.wav", measured)
    taps, _ = taps_of('/design/correct m.wav target="house curve.txt" boost=9')
    result = levels(convolve(measured, taps[:, 0]), np.array([40, 80, 500, 4000]))
    assert result - result[2] == pytest.approx([6, 3, 0, -2], abs=0.5)


def test_left_and_right_keep_their_balance_in_one_line_or_two():
    pair = np.column_stack([speaker((70, 9, 3), (140, -8, 1)), speaker((90, 5, 3)) / 2])
    write("pair.wav", pair)
    together, facts = taps_of("/design/correct pair.wav", 2)
    apart, _ = taps_of("/design/correct pair.wav channel=1 in=1 out=1\n"
                       f"/design/correct {write('right.wav', pair[:, 1])} in=2 out=2", 2)
    assert np.array_equal(together, apart) and len(facts["corrections"]) == 2
    left, right = (np.median(levels(convolve(pair[:, c], together[:, c]), MIDRANGE)
                             - levels(pair[:, c], MIDRANGE)) for c in range(2))
    assert left == pytest.approx(right, abs=0.3)
    run("info", "--ir", "c.conf", "--plot", "c.svg")
    assert 'height="1540' in pathlib.Path("c.svg").read_text()


@pytest.mark.parametrize("line, cause", [
    ("", "a measurement's file name is missing"),
    ("none.wav", "none.wav: "),
    ("zeros.wav", "speaker 1 is silent"),
    ("three.wav", "3 channels, for 2 speakers"),
    ("two.wav in=1 out=1", "choose one with channel="),
    ("two.wav m.wav", "m.wav is of 1 speaker, and the file before it of 2"),
    ("m.wav from=900 to=100", "from 900 to 100 Hz"),
    ("two.wav channel=3", "has no channel 3"),
    ("m.wav\n/design/correct m.wav", "is added to that of the correction"),
    ("sweep.wav", "is no speaker's impulse response"),
    ("m.wav boost=-1", "boost must be from 0 to 24"),
    ("m.wav target=none.txt", "none.txt: "),
])
def test_a_wrong_line_is_refused_with_its_cause(line, cause):
    for name, channels in [("m", 1), ("two", 2), ("three", 3)]:
        write(f"{name}.wav", np.tile(room()[:2000, None], channels))
    run("measure", "--write-sweep", "sweep.wav")
    write("zeros.wav", np.zeros(100))
    pathlib.Path("c.conf").write_text(f"/design/correct {line}\n")
    assert cause in run("info", "--ir", "c.conf", status=1).stderr


@needs_field
def test_a_real_rooms_deviation_in_the_bass_is_halved():
    ir, _ = measure("--from", FIELD / "sweep_recorded_room.wav",
                    "--sweep", FIELD / "sweep_played.wav",
                    "--calibration", FIELD / "sweep_mic_calibration.txt")
    taps, _ = taps_of("/design/correct ir.wav")
    assert deviation(convolve(ir[:, 0], taps[:, 0])) < deviation(ir[:, 0]) / 2
