"""The options for reverbs and cabinets, each against its definition."""

import numpy as np
import pytest

from commands import FILTER, ON_CPU, RATE, assert_exact, padded, parallel, read, render, report
from commands import run, write
from harness import EXACT_DB, FIELD, decaying_noise, needs_field, noise

# ITU-R BS.1770 at 48 kHz, highest power of z first.
K_WEIGHTING = [
    ([1.53512485958697, -2.69169618940638, 1.19839281085285],
     [1, -1.69065929318241, 0.73248077421585]),
    ([1, -2, 1], [1, -1.99004745483398, 0.99007225036621]),
]


def pink(rate, channels):
    """Five seconds, from 20 Hz to 20 kHz."""
    hz = np.fft.rfftfreq(5 * rate, 1 / rate)
    level = ((hz >= 20) & (hz <= 20000)) / np.sqrt(np.maximum(hz, 1))
    return np.fft.irfft(np.fft.rfft(noise(5 * rate, channels), axis=0) * level[:, None], axis=0)


def weighted_db(samples, rate):
    hz = np.fft.rfftfreq(len(samples), 1 / rate)
    z = np.exp(2j * np.pi * np.minimum(hz, 24000) / 48000)
    weight = np.prod([np.polyval(b, z) / np.polyval(a, z) for b, a in K_WEIGHTING], axis=0)
    spectrum = np.fft.rfft(samples, axis=0) * weight[:, None]
    return 10 * np.log10(np.sum(np.abs(spectrum) ** 2) / len(samples))


def assert_matched(rate, channels, *options):
    audio = write("in.wav", pink(rate, channels), rate)
    out = render(*options, *ON_CPU, "--match")
    assert weighted_db(out, rate) == pytest.approx(weighted_db(audio, rate), abs=1)


@pytest.mark.parametrize("rate", [44100, 96000])
def test_match_keeps_the_loudness_of_a_room(rate):
    assert_matched(rate, 2, "--preset", "chamber", "--decay", 50)


@needs_field
@pytest.mark.parametrize("rate", [44100, 96000])
@pytest.mark.parametrize("name, channels", [
    ("cab_80s_UK_001.wav", 1), ("cab_Vintage_US_002.wav", 2), ("reverb_Rymer_4ch_96k.wav", 2),
    ("reverb_St. Margaret's Church.wav", 2), ("street.conf", 1),
])
def test_match_keeps_the_loudness_of_real_files(name, channels, rate):
    assert_matched(rate, channels, "--ir", FIELD / name)


def test_the_gain_of_match_is_reported(audio):
    write("ir.wav", np.array([[8.0, 8.0]]))
    assert "a gain of -18.1 dB" in run("render", "in.wav", "out.wav", *FILTER, "--match").said
    assert_exact(read("out.wav"), audio * 8 * 10 ** (-18.1 / 20))
    assert report("info", *FILTER, "--match")["match_gain_db"] == pytest.approx(-18.1)
    assert b"-18.1 dB from --match" in run("info", *FILTER, "--match").stdout


@pytest.mark.parametrize("options, first, second, delay", [
    ("", [0.5, 0.5], [0.5, 0.5], 0),
    ("--blend 0", [1, 1], [0, 0], 0),
    ("--blend 25 --second-invert --second-delay 1", [0.75, 0.75], [-0.25, -0.25], 48),
    ("--pan -100 --second-pan 50", [0.5, 0], [0.5 ** 1.5, 0.5], 0),
])
def test_a_blend_is_the_direct_sum(audio, taps, options, first, second, delay):
    other = write("other.wav", decaying_noise(4000, 2, salt=5) / 4)
    both = padded(taps, 4000 + delay) * first + np.pad(other, ((delay, 0), (0, 0))) * second
    words = [*FILTER, "--second", "other.wav", *options.split()]
    assert_exact(render(*words), parallel(audio, both))
    assert report("verify", "in.wav", *words)["residual_db"] <= EXACT_DB


def test_align_undoes_a_delay_and_a_polarity_across_rates():
    time = np.arange(8000) / 96000

    def ring(delay):
        late = np.maximum(time - delay, 0)
        return np.exp(-late * 500) * (1 - np.exp(-(late * 4000) ** 2)) * np.sin(late * 9000)

    write("ir.wav", ring(0.001)[::2])
    write("other.wav", -ring(0.00133), 96000)
    facts = report("info", *FILTER, "--second", "other.wav", "--align")
    assert facts["aligned_ms"] == pytest.approx(-0.33, abs=0.001)
    assert facts["aligned_inverted"]
    assert [source["path"] for source in facts["sources"]] == ["ir.wav", "other.wav"]


def test_summed_inputs_and_a_reversed_filter_with_a_fade(audio, taps):
    fade = np.sin(np.pi / 2 * np.minimum(np.arange(len(taps)) / 480, 1))[:, None] ** 2
    mean = audio.mean(axis=1, keepdims=True).repeat(2, axis=1)
    out = render(*FILTER, "--sum-inputs", "--reverse", "--fade-in", 10)
    assert_exact(out, parallel(mean, taps[::-1] * fade))


@pytest.mark.parametrize("options, factor", [("--decay 50", 0.5), ("--decay 180", 1.8),
                                             ("--stretch 70", 0.7)])
def test_a_room_decays_as_asked(options, factor):
    before = report("info", "--preset", "studio", *ON_CPU)["decay_seconds"]
    after = report("info", "--preset", "studio", *ON_CPU, *options.split())["decay_seconds"]
    assert after == pytest.approx(factor * before, rel=0.05)


def test_a_shorter_decay_of_the_highs_takes_only_highs():
    write("in.wav", np.ones((1, 1)))
    before, after = (np.abs(np.fft.rfft(render("--preset", "studio", *ON_CPU, *more)[:, 0], RATE))
                     for more in ([], ["--high-decay", 25]))
    assert after[100:1000] == pytest.approx(before[100:1000], abs=1e-3 * before.max())
    assert np.sum(after[5000:] ** 2) < 0.6 * np.sum(before[5000:] ** 2)


@pytest.mark.parametrize("option, frame", [("--trim-onset", 11), ("--minimum-phase", 0)])
def test_a_late_filter_comes_at_once(option, frame):
    write("ir.wav", np.r_[np.zeros(500), 0.25, 0.5, np.zeros(50)])
    assert report("info", *FILTER, option)["peak"]["frame"] == frame


@pytest.mark.parametrize("options, status, words", [
    ("--blend 0", 2, "give --second FILE too"),
    ("--align", 2, "give --second FILE too"),
    ("--match --normalize", 2, "give one"),
    ("--decay 0", 2, "from 10 to 200"),
    ("--second ir.wav --second ir.wav", 2, "only one"),
    ("--second nowhere.wav", 1, "nowhere.wav"),
])
def test_what_cannot_be_done_is_refused(audio, taps, options, status, words):
    said = run("render", "in.wav", "out.wav", *FILTER, *options.split(), status=status).said
    assert words in said


def test_a_set_that_is_not_whole_is_named(audio, taps):
    said = run("render", "in.wav", "out.wav", *FILTER, "--whole-set").said
    assert "ir.wav: no whole set lies beside it" in said
