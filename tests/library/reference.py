"""Random work in every form that NumPy has, and SciPy's answer in double precision."""

import numpy as np
from scipy.signal import fftconvolve

import binfold
from harness import EXACT_DB, residual_db


def exact(x, h):
    x, h = np.asarray(x, np.float64), np.asarray(h, np.float64)
    if x.ndim == h.ndim == 1:
        return fftconvolve(x, h)
    x = x.reshape(len(x), -1)
    if h.ndim == 3:
        return fftconvolve(x[:, :, None], h, axes=0).sum(axis=1)
    return fftconvolve(x, h.reshape(len(h), -1), axes=0)


def strewn(random, *shape):
    """Noise of some type, byte order and alignment, whose axes lie in any order and direction."""
    kind = np.dtype(random.choice(["f4", "f4", "f8", "f8", ">f4", ">f8"]))
    steps = random.choice([1, 1, 1, -1, 2, -3], len(shape))
    order = random.permutation(len(shape))
    whole = (np.array(shape) * abs(steps))[order]
    offset = int(random.random() < 0.2)
    memory = np.full(whole.prod() * kind.itemsize + offset, 255, np.uint8)  # NaNs
    array = memory[offset:].view(kind).reshape(whole).transpose(np.argsort(order))
    array = array[tuple(slice(None, None, step) for step in steps)]
    array[...] = random.standard_normal(shape)
    array.flags.writeable = False
    return array


def random_work(random, longest=20000):
    frames, taps = np.exp(random.uniform(0, np.log(longest), 2)).astype(int)
    inputs, outputs = random.integers(1, 5, 2)
    shapes = [((), ()), ((inputs,), ()), ((), (outputs,)), ((inputs,), (inputs,)),
              ((1,), (outputs,)), ((inputs,), (1,)), ((inputs,), (inputs, outputs)),
              ((), (1, outputs))]
    of_x, of_h = shapes[random.integers(len(shapes))]
    return strewn(random, frames, *of_x), strewn(random, taps, *of_h)


def check_random_work(seed, count, **keywords):
    random = np.random.default_rng(seed)
    for _ in range(count):
        x, h = random_work(random)
        y = binfold.convolve(x, h, **keywords)
        assert y.dtype == np.result_type(x, h)
        assert residual_db(y, exact(x, h)) < EXACT_DB, (seed, x.shape, h.shape)
    return count
