"""Seeded random text: filters in every form give their taps, and nothing else is played as taps."""

import pathlib

import numpy as np
import pytest

from commands import assert_exact, refusal, taps_of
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
], ids=str)
def test_plain_columns_and_whole_numbers_keep_their_meaning(taps):
    pathlib.Path("ir").write_text(lines(taps, number="{:.9g}"))
    assert_exact(taps_of("--ir", "ir")[0], np.array(taps, float).reshape(len(taps), -1))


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
    value, place = [(44100, 0), (96000, len(taps)), (len(taps), 0), (50000, 1)][rng.integers(4)]
    return np.insert(taps, place, value)


@pytest.mark.parametrize("kind", [response, decibels, axis, stray])
def test_what_is_no_filter_is_never_played(kind):
    rng = np.random.default_rng([SEED, len(kind.__name__)])
    for _ in range(8 * ROUNDS):
        text = lines(kind(rng), rng.choice([" ", "\t", ";", ", "]), number="{:.9g}")
        pathlib.Path("ir").write_text(rng.choice(["", "My file\n", "* saved\n\n"]) + text)
        layout = rng.choice(["auto", "parallel"])
        assert refusal("--ir", "ir", "--layout", layout).startswith("binfold: ir: ")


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
    ("20 78\n1000 80\n", ["--ir-format", "curve"], "sound levels"),
])
def test_a_refusal_names_the_cause(text, options, words):
    pathlib.Path("ir").write_text(text)
    assert words in refusal("--ir", "ir", *options)
