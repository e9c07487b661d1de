"""The Audio EQ Cookbook's filters by their formulas, and a file's spectrum to hold against them."""

import pathlib

import numpy as np

from commands import RATE, taps_of

SIZE = 1 << 19
BUTTERWORTH = 0.5**0.5


def biquad(kind, hz, db=0, q=BUTTERWORTH, rate=RATE, size=SIZE):
    """The Audio EQ Cookbook's filter, at the bins of a real FFT."""
    w = 2 * np.pi * hz / rate
    a, cos, alpha = 10**(db / 40), np.cos(w), np.sin(w) / 2 / q
    poles = [1 + alpha, -2 * cos, 1 - alpha]

    def shelf(sign, flip):
        middle, edge = (a + 1) + sign * (a - 1) * flip * cos, 2 * a**0.5 * alpha
        return np.array([middle + edge, -2 * flip * (sign * (a - 1) + (a + 1) * flip * cos),
                         middle - edge])

    zeros, poles = {
        "peak": ([1 + alpha * a, -2 * cos, 1 - alpha * a],
                 [1 + alpha / a, -2 * cos, 1 - alpha / a]),
        "lowshelf": (a * shelf(-1, 1), shelf(1, 1)),
        "highshelf": (a * shelf(-1, -1), shelf(1, -1)),
        "lowpass": (np.array([1, 2, 1]) * (1 - cos) / 2, poles),
        "highpass": (np.array([1, -2, 1]) * (1 + cos) / 2, poles),
        "bandpass": ([alpha, 0, -alpha], poles),
        "notch": ([1, -2 * cos, 1], poles),
        "allpass": (poles[::-1], poles),
    }[kind]
    return np.fft.rfft(zeros, size) / np.fft.rfft(poles, size)


def spectrum_of(text, *options, **more):
    pathlib.Path("eq").write_text(text)
    return np.fft.rfft(taps_of("--ir", "eq", *options, **more)[0].T, SIZE)


def assert_within_a_twentieth_db(actual, exact, rate=RATE):
    """And within the phase that goes with it, down to 60 dB below unity."""
    hz = np.fft.rfftfreq(SIZE, 1 / rate)
    heard = (hz >= 20) & (hz <= 20000) & (abs(exact) > 1e-3)
    assert 20 * np.log10(1 + abs(actual[heard] / exact[heard] - 1).max()) < 0.05


def q_of_slope(db, slope):
    a = 10**(db / 40)
    return ((a + 1 / a) * (1 / slope - 1) + 2)**-0.5
