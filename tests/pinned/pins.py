"""What binfold has done since release 0.1, or since a change on purpose, to compare builds with.

Each test file has a file of references beside it, with one to a line. A test that has none fails.
To record those that are missing, from a build that is known to be right:

    BINFOLD_RECORD=1 BINFOLD_BUILD=/that/build /usr/bin/python3 -B -m pytest tests/pinned

That replaces nothing. To change a behaviour on purpose, delete its line first.
"""

import json
import os
import zlib

import numpy as np

IS_RECORDING = os.environ.get("BINFOLD_RECORD") == "1"
SAME_DB = -110
SUMS = 48


def random_for(name):
    """NumPy promises never to change this generator's numbers."""
    return np.random.RandomState(zlib.crc32(name.encode()))


def sketch(samples):
    """Adds each sample, with a random sign, to one of a few sums. Two sounds' sums then differ by
    the energy that their samples do, give or take 1 dB, wherever the difference lies."""
    flat = np.asarray(samples, np.float64).ravel()
    lots = random_for("sketch").randint(2 * SUMS, size=len(flat))
    return np.bincount(lots // 2, flat * (lots % 2 * 2 - 1), SUMS)


def sound_faults(samples, stored):
    if list(samples.shape) != stored["shape"]:
        yield f"frames and channels are {list(samples.shape)}, and were {stored['shape']}"
        return
    error = np.sum((sketch(samples) - stored["sums"]) ** 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        residual, level = 10 * np.log10(np.array([error, np.sum(samples ** 2)]) / stored["energy"])
    if error != 0 and not residual < SAME_DB:
        yield f"the residual is {residual:.1f} dB, and the level has moved by {level:.4f} dB"


def fact_faults(now, then, where=""):
    """A field that is new is no fault."""
    if isinstance(now, dict) and isinstance(then, dict):
        for key, value in then.items():
            yield from fact_faults(now.get(key, "(absent)"), value, f"{where}/{key}")
    elif isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        for index, pair in enumerate(zip(now, then)):
            yield from fact_faults(*pair, f"{where}/{index}")
    elif now != then and not ({type(now), type(then)} <= {int, float} and abs(now - then) < 1e-4):
        yield f"{where} is {now!r}, and was {then!r}"


class References:
    def __init__(self, path):
        self.path = path
        self.stored = dict(map(json.loads, path.read_text().splitlines() if path.exists() else []))

    def faults(self, name, samples=None, **facts):
        """Each way in which the sound and the facts differ from those stored under this name."""
        samples = np.zeros((0, 0)) if samples is None else np.asarray(samples, np.float64)
        if name not in self.stored:
            assert IS_RECORDING, f"'{name}' has no reference: see pins.py"
            self.record(name, samples, facts)
        stored = self.stored[name]
        found = [*fact_faults(facts, stored["facts"]), *sound_faults(samples, stored)]
        return [f"{name}: {fault}" for fault in found]

    def check(self, name, samples=None, **facts):
        faults = self.faults(name, samples, **facts)
        assert not faults, "\n".join(faults)

    def record(self, name, samples, facts):
        energy, *sums = (float(f"{x:.8g}") for x in (np.sum(samples ** 2), *sketch(samples)))
        self.stored[name] = {"facts": facts, "shape": list(samples.shape), "energy": energy,
                             "sums": sums}
        with self.path.open("a") as file:
            print(json.dumps([name, self.stored[name]], separators=(",", ":")), file=file)
