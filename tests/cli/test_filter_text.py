"""Seeded random text: filters in every form give their taps, and nothing else is played as taps."""

import pathlib

import numpy as np
import pytest

from commands import assert_exact, refusal, run, taps_of
from harness import SEED

ROUNDS = 8


def lines(rows, between=" ", end="\n", number="{:.9e}"):
    return "".join(between.join(number.format(v) for v in np.atleast_1d(r)) + end for r in rows)


def wrapped(values, width):
    return [values[start:start + width] for start in range(0, len(values), width)]


def timed(taps, times, number="{:.8g}"):
    return "".join(number.format(time) + " " + lines([row]) for time, row in zip(times, taps))


def seconds(taps):
    return np.arange(len(taps)) / 48000


# Each gives the text for taps of `channels`, which needs the options.
FORMS = {
    "columns": (3, [], lambda h: lines(h, "\t")),
    "decimal commas": (2, [], lambda h: lines(h, ";", "\r\n").replace(".", ",")),
    "titled": (1, [], lambda h: "Channel: left\nDelay: 2 ms\n" + lines(h, end=" # tap\n")),
    "one row": (1, [], lambda h: lines(h.T, ", ")),
    "rows": (2, ["--layout", "rows"], lambda h: lines(h.T)),
    "blocks": (2, ["--layout", "rows"], lambda h: "\n".join(map(lines, h.T))),
    "headed blocks": (2, ["--layout", "rows"],
                      lambda h: f"Left:\n{lines(h[:, 0])}Right:\n{lines(h[:, 1])}"),
    "alternate": (2, [], lambda h: "Left and right on alternate lines.\n" + lines(h.flat)),
    "wrapped": (1, [], lambda h: lines(wrapped(h[:, 0], 6), ",")),
    "list": (1, ["--layout", "list"], lambda h: lines(wrapped(h[:, 0], 2))),
    "C": (1, [], lambda h: f"/* 2 bands */\n#define N {len(h)}\nconst float h[{len(h)}] =\n{{\n"
          + lines(wrapped(h[:, 0], 4), ", ", ", // 1.5\n", "{:.9e}f") + "};\n"),
    "Python": (1, [], lambda h: f"h = np.array({h[:, 0].tolist()})"),
    "MATLAB": (2, [], lambda h: "% 2 ways\nh = [" + lines(h, end=";\n") + "];"),
    "coe": (1, [], lambda h: "; mine\nRadix = 10;\nCoefData = " + lines(h, end=",\n")[:-2] + ";"),
    "pandas": (2, [], lambda h: "0,1\n" + lines(h, ",")),
    "pandas with index": (2, [], lambda h: ",0,1\n" + timed(h, range(len(h))).replace(" ", ",")),
    "Audacity with index": (2, [], lambda h: "a.txt   2 channels (stereo)\nLength processed\n\n"
                            + timed(h, range(1, len(h) + 1))),
    "pandas with tabs": (2, [], lambda h: "\tL\tR\n" + timed(h, range(len(h))).replace(" ", "\t")),
    "sox": (2, [], lambda h: "; Sample Rate 48000\n; Channels 2\n" + timed(h, seconds(h))),
    "seconds": (1, [], lambda h: timed(h, seconds(h) - 0.001, "{:.7f}")),
    "milliseconds": (2, [], lambda h: "Time (ms) L R\n" + timed(h, 1000 * seconds(h), "{:.4f}")),
    "rounded times": (1, [], lambda h: "# Sample rate: 48000\n" + timed(h, seconds(h), "{:.4f}")),
}


def random_taps(rng, channels):
    frames = 6 * rng.integers(3, 40) + rng.integers(1, 6)
    envelope = np.exp(-rng.uniform(0, 8) * np.arange(frames) / frames)[:, None]
    return (rng.uniform(-1, 1, (frames, channels)) * envelope).astype(np.float32).astype(float)


@pytest.mark.parametrize("form", FORMS)
def test_a_filter_in_any_form_gives_its_taps(form):
    channels, options, text_of = FORMS[form]
    rng = np.random.default_rng([SEED, list(FORMS).index(form)])
    for _ in range(ROUNDS):
        taps = random_taps(rng, channels)
        pathlib.Path("ir").write_text(text_of(taps))
        assert_exact(taps_of("--ir", "ir", *options)[0], taps)


@pytest.mark.parametrize("taps", [
    [1, 2, 1], [-1, -2, -1], [1, 4, 6, 4, 1], [100] * 8, [32767, 0, 0, 0], [3, 1, 1, 1],
    [21, 60, 100, 60, 21], [[32767, 32767], [16384, 16384], [0, 0]], [[0, 1], [1, 0], [0, 0]],
    [[1000, -900], [500, 400], [100, 50]], [0.1, 0.2, 0.3, 0.4], [-0.5, -0.25, -0.125, -0.06],
    (300 * np.sinc(np.arange(-20, 21) / 8) * np.hanning(41)).tolist(),
    np.outer(0.9 ** np.arange(40), [-1, 1]).tolist(),
    np.outer(0.9 ** np.arange(20)[::-1], [1, 0.5]).tolist(), [[0, 1], [0.125, 0], [0.25, 0]],
    [-1, -8, -28, -56, -70, -56, -28, -8, -1], [-16] * 4, [0, 0, -8, 0.5],
], ids=str)
def test_plain_columns_and_whole_numbers_keep_their_meaning(taps):
    pathlib.Path("ir").write_text(lines(taps, number="{:.9g}"))
    assert_exact(taps_of("--ir", "ir")[0], np.array(taps, float).reshape(len(taps), -1))


@pytest.mark.parametrize("text", [
    "# Kaiser window, by its attenuation in dB\n0.5\n-0.25\n", "/* mine */\n0.5\n-0.25\n",
    "# not interleaved\n0.5\n-0.25\n", "Type: Convolution\n0.5\n-0.25\n",
    "Filter 1: Lowpass Fc 200 Hz\n0.5\n-0.25\n", "Channel: left\nb0 = 0.5,\nb1 = -0.25\n",
    "Filter: lowpass\nh = [0.5, -0.25]\n",
    "# Created by Octave 8.4.0\n# name: h\n# type: matrix\n 0.5 -0.25\n\n\n",
])
def test_a_title_does_not_hide_the_taps(text):
    pathlib.Path("ir").write_text(text)
    assert_exact(taps_of("--ir", "ir")[0], np.array([[0.5], [-0.25]]))


@pytest.mark.parametrize("taps", [-10 * 0.9 ** np.arange(20), [1024, 2048, 4096, 8192],
                                  [4, 0.5, 0.25, -0.125, 0.125]], ids=len)
def test_taps_that_look_like_something_else_have_a_way_out(taps):
    pathlib.Path("ir").write_text(lines(taps))
    assert "write '# These are taps'" in refusal("--ir", "ir")
    pathlib.Path("ir").write_text("# These are taps\n" + lines(taps))
    assert_exact(taps_of("--ir", "ir")[0], np.array([taps], float).T)


@pytest.mark.parametrize("between", ";\t")
def test_numbered_columns_get_a_warning(between):
    pathlib.Path("ir").write_text(lines([[0, 1], [0.5, 0.25]], between, number="{}"))
    assert "if it only numbers the columns" in taps_of("--ir", "ir")[1]


def test_notes_above_an_eq_may_speak_of_filters():
    pathlib.Path("ir").write_text("Notes: tried Fc 40 first\nPreamp: -20 dB\n")
    assert_exact(taps_of("--ir", "ir")[0], np.array([[0.1]]))


def response(rng):
    count = rng.choice([2, 3, 5, 12, 31, 400])
    low, high = rng.choice([1, 10, 20, 30]), rng.choice([200, 20000, 24000])
    hz = rng.choice([np.geomspace, np.linspace])(low, high, count).round(rng.integers(3))
    hz[0] = rng.choice([hz[0], 0])
    db = rng.uniform(-12, 12, count).round(rng.integers(3)) + rng.choice([0, 75, -40])
    table = np.column_stack([hz, db, rng.uniform(-180, 180, count)])[:, :rng.integers(2, 4)]
    table = np.repeat(table, [1] * (count - 1) + [rng.integers(1, 3)], axis=0)
    return table[::-1] if count > 2 and rng.random() < 0.3 else table


def decibels(rng):
    taps = random_taps(rng, rng.integers(1, 3))
    return 20 * np.log10(abs(taps) / 2).round(rng.integers(1, 6)) + rng.choice([0, 0, 170])


def axis(rng):
    """Before taps, at a rate that no file has."""
    taps = random_taps(rng, rng.integers(1, 3))
    steps = np.arange(len(taps)) + rng.integers(2)
    return np.column_stack([rng.choice([steps, steps / 5000, (steps / 5000).round(3)]), taps])


def stray(rng):
    taps = random_taps(rng, 1)[:, 0]
    strays = [(44100, 0), (96000, len(taps)), (len(taps), 0), (50000, 1), (44.1, 0), (48, 0),
              ([0, 0.02, len(taps)], 0), ([1, 1, 32, len(taps), 0, 48000], 0),
              ([48000, len(taps)], len(taps))]
    value, place = strays[rng.integers(len(strays))]
    return np.insert(taps, place, value)


@pytest.mark.parametrize("kind", [response, decibels, axis, stray])
def test_what_is_no_filter_is_never_played(kind):
    rng = np.random.default_rng([SEED, len(kind.__name__)])
    for _ in range(8 * ROUNDS):
        text = lines(kind(rng), rng.choice([" ", "\t", ";", ", "]), number="{:.9g}")
        pathlib.Path("ir").write_text(rng.choice(["", "My file\n", "* saved\n\n"]) + text)
        layout = rng.choice(["auto", "parallel"])
        assert refusal("--ir", "ir", "--layout", layout).startswith("binfold: ir: ")


@pytest.mark.parametrize("text, layouts", [
    ("0.5\n0.2\n-0.1\n\n0.5\n0.1\n0.2\n", {"rows", "list"}),
    ("0.5 0.1\n0.2 0.3\n\n0.5\n", {"rows", "list"}),
    ("0.5\n0.25\nRight\n0.25\n", {"rows"}),
    ("0.5 0.1\n0.2 -0.3\n\n0.4 0.1\n-0.1 0.2\n", {"rows", "list", "parallel"}),
])
def test_a_refusal_offers_just_the_layouts_that_read_the_text(text, layouts):
    pathlib.Path("ir").write_text(text)
    said = refusal("--ir", "ir")
    offers = {"rows": "--layout rows", "list": "list all", "parallel": "any other layout"}
    for layout, words in offers.items():
        assert (words in said) == (layout in layouts)
        if layout in layouts:
            run("info", "--ir", "ir", "--layout", layout)
        else:
            refusal("--ir", "ir", "--layout", layout)


@pytest.mark.parametrize("text, options, words", [
    ("0.5\n0.25\n\n0.25\n0.5\n", [], "2 blocks, the second from line 4"),
    ("0.5\n0.25\nRight\n0.25\n", [], "--layout rows"),
    ("Channels: 2\n0.5\n0.25\n", [], "speaks of several channels"),
    ("h = 0.5,\n0.25\n", [], "a title or the first tap"),
    ("Level (dB)\n-0.5\n0.25\n", [], "as the title says"),
    ("[-inf]\n-6.0\n", [], "silence in dB"),
    ("b = [0.5, 0.25]\na = [1, 0.5]\n", [], "more than one list"),
    ("float h[] = {0.5, 0.25,\n", [], "lacks its closing"),
    ("radix=16;\ncoefdata=10,20;", [], "radix 10"),
    ("0.2 0.4 0.2 1 -0.3 0.1\n1 2 1 1 -0.5 0.4\n", [], "biquads"),
    ("/order 1\nmatrix {\n0.5 0.4\n0.5 -0.4\n", [], "another program's config"),
    ('{"weights": [0.5, 0.25]}', [], "JSON"),
    ("20 0; 100 3; 1000 0; 8000 -2", [], "frequency response"),
    ("20 100 1000 5000 9000\n0 3 0 -1 -2\n", ["--layout", "rows"], "frequency response"),
    ('20,4.5\n"1,000",0.5\n', [], "no mark for thousands"),
    ("20 4\n100 2\n1.000 0\n8.000 -3\n", [], "frequency response"),
    ("30 6\n80 0\n", ["--layout", "list"], "frequency response"),
    ("0.5 0.25\n0.25 0.5\n", ["--ir-format", "curve"], "lines of Hz and dB"),
    ("6 20\n0 200\n-3 20000\n", [], "frequency response"),
    ("20 200 20000\n6 0 -4\n", [], "frequency response"),
    ("Fc,Gain,Q\n105,-3.2,0.7\n60,2,1.4\n", [], "frequency response"),
    ("kHz dB\n0.02 0.5\n0.1 0\n", [], "frequency response"),
    ("0.02 5\n0.1 2\n1 0\n10 -3\n", [], "only rises"),
    ("0 0\n0.1 0\n0.2 -40\n1 -60\n", [], "only rises"),
    ("delay_ms,gain\n0,0.5\n0.7,0.25\n", [], "only rises"),
    ("0\n" * 20 + "-12\n-24\n", [], "levels in dB"),
    ("-6.02\n-12.04\n", [], "levels in dB"),
    ("Gain of each band in dB\n4\n-2\n3\n", [], "as the title says"),
    ("0 0.5\n2e-5 0.25\n4e-5 0.1\n6e-5 0\n", [], "only rises"),
    ("16\n" + "900\n-300\n" * 8, [], "their count"),
    ("48000\n-9000\n4194304\n70000\n", [], "sample rate"),
    ("# Created by Octave 8\n# name: g\n2\n\n# name: h\n0.5\n0.25\n", [], "several variables"),
    ("% Coefficient Format: Binary\nNumerator:\n0010\n0111\n", [], "export as decimal"),
    ("NAME\nMine\nBREAKPOINTS\n20 6\n200 0\nLOWLIMITHZ\n10\n", [], "Dirac Live"),
    ("20 78\n1000 80\n", ["--ir-format", "curve"], "sound levels"),
])
def test_a_refusal_names_the_cause(text, options, words):
    pathlib.Path("ir").write_text(text)
    assert words in refusal("--ir", "ir", *options)
