"""binfold.Convolver."""

import copy
import pickle

import numpy as np
import pytest
import soundfile
from reference import exact, random_work

import binfold
import sets
from harness import EXACT_DB, SEED, decaying_noise, noise, residual_db

X, H = noise(40000, 2), decaying_noise(8000, 2)


def stream(convolver, x, block=500):
    return np.concatenate([convolver.process(x[at:at + block]) for at in range(0, len(x), block)])


def test_blocks_of_any_length_type_and_strides_give_what_scipy_does():
    random = np.random.default_rng(SEED)
    for _ in range(60):
        x, h = random_work(random, 50000)
        convolver = binfold.Convolver(h, inputs=x[0].size)
        blocks = np.split(x, np.sort(random.integers(len(x) + 1, size=6)))
        y = [convolver.process(block) for block in [*blocks, np.zeros((len(h) - 1, *x.shape[1:]))]]
        assert [len(part) for part in y[:-1]] == [len(block) for block in blocks]
        wanted = exact(x, h)
        assert residual_db(np.concatenate(y).reshape(wanted.shape), wanted) < EXACT_DB


def test_a_reset_starts_a_new_stream_and_a_refusal_changes_nothing():
    convolver = binfold.Convolver(H, rate=8000)
    stream(convolver, X[::-1])
    convolver.reset()
    first = convolver.process(X[:100])
    for block in (X[:, 0], X[:9].T, np.full((9, 2), np.nan)):
        with pytest.raises(ValueError):
            convolver.process(block)
    for keywords in ({"wet": -6, "decay": 1}, {"wet": -6, "stretch": 200, "start": 9000}):
        with pytest.raises(ValueError):
            convolver.set(**keywords)
    y = np.concatenate([first, stream(convolver, X[100:])])
    assert residual_db(y, exact(X, H)[:len(X)]) < EXACT_DB


@pytest.mark.parametrize("keywords", [
    {"wet": -6, "dry": -12}, {"length": 300, "ir_gain": -3}, {"predelay": 10}, {"reverse": True},
    {"lowcut": 200, "phase": "linear"}, {"latency": 512, "dry": 0}, {"enabled": False},
    {"backend": "opencl", "latency": 4096}])
def test_parameters_hold_from_the_first_frame_or_from_soon_after_they_are_set(keywords):
    wanted = binfold.convolve(X, H, rate=8000, **keywords)
    convolver = binfold.Convolver(H, rate=8000, **keywords)
    y = stream(convolver, X)[convolver.latency:]
    assert residual_db(y, wanted[:len(y)]) < EXACT_DB
    assert convolver.device.startswith("CPU") == ("backend" not in keywords)

    convolver = binfold.Convolver(H, rate=8000)
    before = stream(convolver, X[:10000])
    convolver.set(**keywords)
    y = np.concatenate([before, stream(convolver, X[10000:])])[convolver.latency:]
    assert residual_db(y[25000:], wanted[25000:len(y)]) < EXACT_DB


def test_the_head_turns():
    taps = sets.write_circle("set.sofa")
    convolver = binfold.Convolver("set.sofa", rate=48000, inputs=1, speakers="60")
    for yaw in (0, 20):
        convolver.set(yaw=yaw)
        y = stream(convolver, X[:, 0])
        assert residual_db(y[9000:], exact(X[:, 0], taps[12 - yaw // 5].T)[9000:len(X)]) < EXACT_DB


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy,
                                   lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_goes_on_with_the_stream(clone):
    convolver = binfold.Convolver(H, rate=8000)
    convolver.set(wet=20)
    x = np.tile(X, (3, 1))
    stream(convolver, x[:-3000])
    wanted = 10 * exact(x, H)[len(x) - 3000:len(x)]
    for one in (clone(convolver), convolver):
        assert residual_db(stream(one, x[-3000:]), wanted) < EXACT_DB


def test_a_copy_keeps_its_files_and_channels_whatever_was_set(monkeypatch):
    soundfile.write("ir.wav", decaying_noise(500, 4), 8000, "FLOAT")
    convolver = binfold.Convolver("ir.wav", rate=8000, inputs=2)
    monkeypatch.chdir("/")
    convolver.set(layout="drivers")
    assert residual_db(copy.copy(convolver).process(X), convolver.process(X)) < EXACT_DB


def test_a_mono_file_takes_a_mono_stream():
    soundfile.write("ir.wav", H[:, 0], 8000, "FLOAT")
    y = binfold.Convolver("ir.wav", rate=8000).process(X[:, 0])
    assert residual_db(y, exact(X[:, 0], H[:, 0])[:len(X)]) < EXACT_DB
