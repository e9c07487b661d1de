"""The tone options, against the same filters as the Audio EQ Cookbook writes them."""

import numpy as np
import pytest

from commands import ON_CPU, RATE, render, run, write


@pytest.fixture(autouse=True)
def impulse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples = np.zeros((RATE, 2))
    samples[0, 0] = 1
    write("in.wav", samples)


def shelf(s, db):
    a = 10 ** (db / 40)
    middle = np.sqrt(2 * a) * s
    return a * (s * s + middle + a) / (a * s * s + middle + 1)


@pytest.mark.parametrize("options, hz, expected", [
    ("--lowcut 100 --slope 6", 100, lambda s: s / (s + 1)),
    ("--highcut 5000 --slope 12", 5000, lambda s: 1 / (s + 1) ** 2),
    ("--lowcut 80 --slope 24", 80, lambda s: (s * s / (s * s + np.sqrt(2) * s + 1)) ** 2),
    ("--low-shelf 6", 200, lambda s: shelf(s, 6)),
    ("--low-shelf=-24:35.5", 35.5, lambda s: shelf(s, -24)),
    ("--high-shelf -3", 4000, lambda s: shelf(1 / s, -3)),
    ("--high-shelf +24:12000", 12000, lambda s: shelf(1 / s, 24)),
])
def test_a_tone_option_is_the_filter_that_it_names(options, hz, expected):
    spectrum = np.fft.rfft(render(*options.split(), *ON_CPU)[:RATE, 0])[1:-1]
    s = 1j * np.tan(np.pi * np.arange(1, RATE // 2) / RATE) / np.tan(np.pi * hz / RATE)
    exact = expected(s)
    assert np.abs(spectrum - exact).max() < 10 ** (-110 / 20) * np.abs(exact).max()


@pytest.mark.parametrize("percent, first", [(0, [0.5, 0.5]), (150, [1.25, -0.25])])
def test_width_scales_the_difference(percent, first):
    assert render("--width", percent, *ON_CPU)[0] == pytest.approx(first, abs=1e-6)


@pytest.mark.parametrize("options, cause", [
    ("--lowcut 80 --slope 18", "6, 12, 24, 48 or 120"),
    ("--low-shelf 3 --slope 6", "--slope is for"),
    ("--lowcut 80 --slope 6 --phase linear", "minimum phase"),
    ("--low-shelf 200:6", "--low-shelf"),
    ("--low-shelf 3:", "--low-shelf"),
    ("--high-shelf 3:30000", "30000 Hz"),
    ("--width 201", "--width"),
])
def test_a_bad_tone_names_its_cause(options, cause):
    assert cause in run("render", "in.wav", "out.wav", *options.split(), status=2).said
