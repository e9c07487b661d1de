"""Parametric EQ and a whole speaker system, against the cookbook's formulas and against sox."""

import pathlib
import re
import subprocess

import numpy as np
import pytest

from commands import ON_CPU, RATE, padded, read, refusal, render, report, taps_of, write
from cookbook import SIZE, assert_within_a_twentieth_db, biquad, q_of_slope, spectrum_of
from harness import SOURCE, decaying_noise, noise, residual_db


@pytest.mark.parametrize("text, filters", [
    ("/design/peak 21:-15:30 38,5:9:20 16000:6:0.5",
     [("peak", 21, -15, 30), ("peak", 38.5, 9, 20), ("peak", 16000, 6, 0.5)]),
    ("/design/lowshelf 40:9\n/then\n/design/highshelf 9000:-4:1.2",
     [("lowshelf", 40, 9), ("highshelf", 9000, -4, 1.2)]),
    ("/design/highpass 30 type=butterworth slope=24",
     [("highpass", 30, 0, 0.5411961), ("highpass", 30, 0, 1.306563)]),
    ("Filter Settings file\r\n\r\nNotes: 2\r\n\r\n12\r\nFilter  1: ON  PK  Fc  1.250 Hz  Gain  "
     "-3,5 dB  Q  4,000\r\nFilter  2: ON  None\r\nFilter  3: OFF PK Fc 50 Hz Gain 9 dB Q 1\r\n",
     [("peak", 1250, -3.5, 4)]),
    ("Filter: ON LSC Fc 105 Hz Gain 5.5 dB Q 0.70\nFilter: ON HSC 6 dB Fc 8 kHz Gain -3dB",
     [("lowshelf", 105, 5.5, 0.7), ("highshelf", 8000, -3, q_of_slope(-3, 0.5))]),
    ("Filter: ON LS Fc 300 Hz Gain 5 dB\nFilter: ON HS 12dB Fc 2000 Hz Gain 8 dB",
     [("lowshelf", 300, 5, q_of_slope(5, 0.9)), ("highshelf", 2000 / 10**0.1, 8)]),
    ("Filter: ON HP Fc 30 Hz\nFilter: ON LPQ Fc 9000 Hz Q 2\nFilter: ON NO Fc 50 Hz\n"
     "Filter: ON AP Fc 900 Hz Q 0.5\nFilter: ON BP Fc 100 Hz BW Oct 2",
     [("highpass", 30), ("lowpass", 9000, 0, 2), ("notch", 50, 0, 30), ("allpass", 900, 0, 0.5),
      ("bandpass", 100, 0, 2 / 3)]),
])
@pytest.mark.parametrize("rate", [44100, 96000])
def test_a_parametric_eq_is_its_biquads(text, filters, rate):
    exact = np.prod([biquad(*values, rate=rate) for values in filters], axis=0)
    assert_within_a_twentieth_db(spectrum_of(text, rate=rate)[0], exact, rate)


def test_autoeq_s_sample_and_an_odd_butterworth():
    text = (SOURCE / "tests/load/samples/11-parametric.txt").read_text()
    assert_within_a_twentieth_db(spectrum_of(text)[0], 10**-0.2 * biquad("peak", 250, 3.5, 1.2))
    s = 1j * np.tan(np.pi * np.fft.rfftfreq(SIZE)) / np.tan(np.pi * 2000 / RATE)
    for name, top in (("lowpass", 1), ("highpass", s**3)):
        [actual] = spectrum_of(f"/design/{name} 2000 type=butterworth slope=18")
        assert_within_a_twentieth_db(actual, top / (s + 1) / (s * s + s + 1))


@pytest.mark.parametrize("text, effect", [
    ("/design/peak 30:-12:15", "equalizer 30 15q -12"),
    ("Filter: ON PK Fc 9000 Hz Gain 6 dB BW Oct 1.5", "equalizer 9000 1.5o 6"),
    ("/design/lowshelf 100:6:0.9", "bass 6 100 0.9q"),
    ("Filter: ON HSC 6 dB Fc 3000 Hz Gain -7 dB", "treble -7"),
])
def test_sox_agrees(text, effect):
    write("click.wav", np.eye(4 * RATE, 1) / 4)
    subprocess.run(["sox", "click.wav", "-e", "signed", "-b", "32", "sox.wav", *effect.split()],
                   check=True)
    assert_within_a_twentieth_db(spectrum_of(text)[0], np.fft.rfft(4 * read("sox.wav")[:, 0], SIZE))


def test_equalizer_apo_s_channels_delays_and_files():
    write("ir.wav", [[0.5], [0.25]])
    pathlib.Path("more.txt").write_text("Preamp: -20 dB\nChannel: C\nPreamp: -20 dB\n")
    pathlib.Path("eq").write_text("Channel: R SL\nInclude: more.txt\nDelay: 2 samples\n"
                                  "Channel: 2\nConvolution: ir.wav\nGraphicEQ: 20 20; 900 20\n")
    for fed, taps in {0: [1], 1: [0, 0, 0.5, 0.25], 2: [0.1], 4: [0, 0, 0.1]}.items():
        actual, _ = taps_of("--ir", "eq", inputs=6, fed=fed)
        assert residual_db(actual, padded(np.outer(taps, np.eye(6)[fed]), len(actual))) < -120


@pytest.mark.parametrize("text, words", [
    ("Include: eq", "includes itself"),
    ("Filter: ON PK Fc 100 Hz Gain 3 dB", "no Q"),
    ("Filter: ON PK Fc 100 Hz Q 1", "no Gain"),
    ("Filter: ON XX Fc 100 Hz", "not 'ON XX'"),
    ("Filter: ON PK Fc 20.000 Hz Gain 3.0 dB Q 1", "could be 20 Hz"),
    ("Filtre 1: ON PK Fc 50 Hz Gain 3 dB Q 1\nPreamp: -3 dB", "line 1"),
    ("/design/peak 100:3", "expected /design/peak HZ:DB:Q"),
    ("/design/peak 30000:3:1", "half the sample rate"),
    ("/design/peak 1:60:1000", "over the limit"),
])
def test_an_eq_that_cannot_be_followed_is_refused(text, words):
    pathlib.Path("eq").write_text(text)
    assert words in refusal("--ir", "eq")


@pytest.mark.parametrize("text, options", [
    ("Hz dB degrees\n8000 -3 0\n1000 0 0\n1000 0 5\n100 4 0\n0 4 0\n", ["--ir-format", "curve"]),
    ("/design/curve 'my target.txt'", []),
])
def test_a_target_curve_is_an_eq_when_the_user_says_so(text, options):
    pathlib.Path("my target.txt").write_text("100 4\n1000 0\n8000 -3\n")
    hz = np.fft.rfftfreq(SIZE, 1 / RATE)[1:]
    curve = np.interp(np.log(hz), np.log([100, 1000, 8000]), [4, 0, -3])
    assert abs(20 * np.log10(abs(spectrum_of(text, *options)[0, 1:])) - curve).max() < 0.11


def test_the_manual_s_three_way_system_is_exact():
    page = (SOURCE / "docs/series.md").read_text()
    pathlib.Path("system.conf").write_text(re.search("```conf\n(.*?)```", page, re.S)[1])
    room = write(f"room-{RATE}.wav", decaying_noise(4000, 2))
    drivers = write("drivers.wav", decaying_noise(300, 6, salt=2))
    size = 1 << 18
    hz = np.fft.rfftfreq(size, 1 / RATE)
    # No delay can be exact at half the rate, so the noise ends at 20 kHz.
    audible = np.fft.irfft(np.fft.rfft(noise(20000, 2).T, size) * (hz < 20000))[:, :20000]
    audio = write("in.wav", audible.T * np.hanning(20000)[:, None]**2)

    def section(*values):
        return biquad(*values, size=size)

    def late(ms, db):
        return 10**(db / 20) * np.exp(-2j * np.pi * hz * ms / 1000)

    low, high = ([section(kind, edge)**2 for edge in (300, 2500)]
                 for kind in ("lowpass", "highpass"))
    woofer = low[0] * (low[1] + high[1]) * section("peak", 110, 2, 1.5)
    ways = [woofer * section("peak", 48, -5, 6), woofer * section("peak", 52, -4, 6)]
    ways += 2 * [high[0] * low[1] * late(0.21, -2.5)]
    ways += 2 * [high[0] * high[1] * section("highshelf", 9000, 1.5) * late(0.34, -6)]
    output = render("--ir", "system.conf", *ON_CPU)
    for o, way in enumerate(ways):
        parts = [np.fft.rfft(x, size) for x in (audio[:, o % 2], room[:, o % 2], drivers[:, o])]
        exact = np.fft.irfft(way * np.prod(parts, axis=0))[:len(output)]
        print(f"output {o + 1}: {residual_db(output[:, o], exact):.1f} dB")
        assert residual_db(output[:, o], exact) < -120


def test_then_follows_the_order_of_the_options_and_info_gives_the_headroom():
    pathlib.Path("boost").write_text("Channel: 2\nFilter: ON PK Fc 40 Hz Gain 9 dB Q 8")
    after = report("info", "--preset", "crossover-2way", "--then", "boost", "--inputs", 1)
    before = report("info", "--then", "boost", "--preset", "crossover-2way")
    assert [round(output["tone_db"], 1) for output in after["headroom"]] == [0, 0]
    assert [round(output["tone_db"], 1) for output in before["headroom"]] == [0, 9, 0, 0]
