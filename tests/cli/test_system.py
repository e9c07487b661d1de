"""A system of loudspeakers in a config: its files, its biquads, and what `info` says of it."""

import pathlib
import re

import numpy as np
import pytest

from commands import RATE, assert_exact, padded, refusal, report, run, taps_of, write
from cookbook import assert_within_a_twentieth_db, biquad, spectrum_of
from harness import SOURCE, decaying_noise


def config(text):
    pathlib.Path("system.conf").write_text(text)
    return "--ir", "system.conf"


@pytest.mark.parametrize("text, filters", [
    ("/design/allpass 700 90:4", [("allpass", 700), ("allpass", 90, 0, 4)]),
    ("/design/highpass 35 q=1.3\n/then\n/design/lowpass 9000 q=0.5",
     [("highpass", 35, 0, 1.3), ("lowpass", 9000, 0, 0.5)]),
])
def test_all_passes_and_cuts_with_a_q_are_the_cookbook_s(text, filters):
    exact = np.prod([biquad(*values) for values in filters], axis=0)
    assert_within_a_twentieth_db(spectrum_of(text)[0], exact)


def test_the_manual_s_file_lines():
    page = (SOURCE / "docs/formats.md").read_text()
    taps = decaying_noise(200, 5)
    write("woofer.wav", taps[:, 0], 44100)
    write("tweeter.wav", taps[:, 1], 44100)
    write("sub, both.wav", taps[:, 2:4], 44100)
    taps[:, 4].astype("<f4").tofile("room.raw")
    actual, _ = taps_of(*config(re.search("```conf\n(.*?)```", page, re.S)[1]), rate=44100)
    exact = padded(taps[:, [0, 1, 3, 4]].astype(float), 209)
    exact[:, 1] = -10**(-4.5 / 20) * np.roll(exact[:, 1], round(0.2 * 44.1))
    assert_exact(actual, exact)


@pytest.mark.parametrize("line, inputs, fed, channels", [
    ("/file two.wav", 2, 1, [None, 1]),
    ("/file two.wav", 1, 0, [0, 1]),
    ("/file two.wav channel=1", 3, 2, [None, None, 0]),
    ("/file 'a=b c.wav' in=2 out=1", 2, 1, [0]),
    ("/file my one.wav # remark", 2, 0, [0, None]),
])
def test_a_file_s_line_spreads_as_a_design_does(line, inputs, fed, channels):
    taps = write("two.wav", decaying_noise(50, 2))
    for name in ("a=b c.wav", "my one.wav"):
        write(name, taps[:, 0])
    exact = np.column_stack([taps[:, 0] * 0 if c is None else taps[:, c] for c in channels])
    assert_exact(taps_of(*config(line), inputs=inputs, fed=fed)[0], exact)


def test_a_text_file_is_at_its_line_s_rate_and_its_delay_in_ms():
    pathlib.Path("taps.txt").write_text("0\n" * 96 + "0.5\n")
    band = report("info", *config("/file taps.txt rate=96000 delay=2"), "--rate", RATE)["bands"][0]
    assert (band["delay_ms"], band["gain_db"]) == pytest.approx((3, -6.02), abs=0.01)


@pytest.mark.parametrize("text, words", [
    ("/file two.wav in=1 out=1", "two.wav has 2 channels; choose one with channel="),
    ("/file two.wav channel=3", "there is no channel 3"),
    ("/file gain=3", "the file name is missing"),
    ("/file two.wav format=wav", "format must be f32le"),
    ("/file two.wav exact=yes", 'no option "exact=yes"'),
    ("/design/highpass 2000\n/file two.wav", "line 2: its sound is added to that of the cut"),
    ("/design/highpass 80 q=1 slope=24", 'no option "slope=24"'),
    ("/design/highpass 2000 q=0.5\n/design/allpass 100", "passes what that cuts"),
])
def test_a_wrong_line_is_refused(text, words):
    write("two.wav", decaying_noise(50, 2))
    assert words in refusal(*config(text))


def test_info_gives_each_output_s_band_gain_and_delay():
    write("linear.wav", np.sinc((np.arange(481) - 240) / 4) / 4 * np.kaiser(481, 9))
    words = config("/design/crossover 300 3000 phase=linear in=1 out=1\n/then\n"
                   "/design/delay 1 gain=-4 in=3 out=3\n/file linear.wav in=2 out=4\n"
                   "/design/delay 0 in=1 out=1\n/design/delay 0 in=2 out=2\n"
                   "/design/delay 0 in=1 out=6")
    facts = report("info", *words, "--inputs", 1)
    own = 1000 * facts["filter_latency_frames"] / RATE
    assert [[band[key] for key in ("low_hz", "high_hz", "gain_db", "delay_ms")]
            for band in facts["bands"][:5]] == [
        pytest.approx(row, rel=0.01, abs=0.05) for row in (
            [None, 300, 0, own], [300, 3000, 0, own], [3000, None, -4, own + 1],
            [300, 3000, 0, own + 5], [None] * 4)]
    text = run("info", *words, "--inputs", 1).stdout.decode()
    assert f"3: from 3000 Hz, at -4.0 dB, after {own + 1:.2f} ms" in text
    assert "1 other is silent" in text


@pytest.mark.parametrize("lines, low, gain, bass", [
    ("/design/highshelf 3000:13", None, 0, 0),
    ("/design/lowshelf 80:16 gain=-14", None, -14, 2),
    ("/design/highpass 2000 q=0.5 gain=-3", 1950, -3.2, -55),
])
def test_only_a_cut_gives_an_edge(lines, low, gain, bass):
    band = report("info", *config(lines))["bands"][0]
    assert [band["low_hz"], band["high_hz"], band["gain_db"], band["bass_db"]] == pytest.approx(
        [low, None, gain, bass], rel=0.02, abs=0.3)


@pytest.mark.parametrize("text", [
    'coeff 0 { filename: "h.wav"; format: "FLOAT_LE"; };\n'
    'filter_length: 64; sampling_rate: 48000;\n'
    'input 0 { channels: 1; }; output 0 { channels: 1; };\n'
    'filter 0 { from_inputs: 0; to_outputs: 0; coeff: 0; };',
    "filters:\n  h: {type: Conv, parameters: {type: Raw, filename: h.wav, format: FLOAT32LE}}",
])
def test_a_header_is_not_played_as_raw_samples(text):
    write("h.wav", decaying_noise(20, 1))
    assert "would be played as raw samples" in refusal(*config(text))


def test_a_text_of_several_lines_is_quoted_on_one():
    text = 'filters:\n  h: {type: Conv, parameters: {type: Wav, filename: "one\\ntwo"}}'
    assert "one two: No such file" in refusal(*config(text))


def test_a_sum_of_inputs_counts_whole_and_a_difference_is_not_silent():
    words = config("/design/delay 0 in=1 out=1\n/design/delay 0 in=2 out=1\n"
                   "/design/delay 0 in=1 out=2\n/design/delay 0 in=2 out=2 polarity=inverted")
    gains = [band["gain_db"] for band in report("info", *words)["bands"]]
    assert gains == pytest.approx([6.02, 0], abs=0.01)


def test_files_at_two_rates_are_channels_only_by_a_layout():
    write("a.wav", [0.5], 44100)
    write("b.wav", [0.5], 48000)
    assert "{rate}" in refusal("--ir", "a.wav", "--ir", "b.wav")
    assert report("info", "--ir", "a.wav", "--ir", "b.wav", "--layout", "parallel")["outputs"] == 2


def test_a_heading_says_which_column_is_the_left():
    pathlib.Path("sides.csv").write_text("Right,Left\n0.5,0.25\n0.125,-0.0625\n")
    assert_exact(taps_of("--ir", "sides.csv", inputs=2)[0], np.array([[0.25, 0], [-0.0625, 0]]))
