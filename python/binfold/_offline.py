"""The convolution of a whole array."""

import ctypes

import numpy as np
from numpy.typing import ArrayLike

from . import _filters as filters
from . import _library as lib
from ._filters import FilterLike, Samples, Value
from ._library import c, call

# The last convolver, on a device and on the CPU. The next then finds the driver started, and its
# tables and memory ready. It keeps only a small filter.
_last: dict[bool, lib.Handle] = {}
MOST_KEPT_BYTES = 1 << 18


def array_of(samples: Samples) -> lib.Array:
    channels, stride = (samples.shape[1], samples.strides[1]) if samples.ndim > 1 else (1, 0)
    return lib.Array(samples.ctypes.data, len(samples), channels, samples.itemsize == 8,
                     samples.strides[0], stride)


def render(x: Samples, y: Samples, made: lib.Filter, values: lib.Values, device: int) -> None:
    facts = filters.facts_of(made)
    config = lib.Config(ctypes.sizeof(lib.Config), facts.rate, facts.inputs, facts.outputs,
                        lib.OFFLINE, 0, len(x), 1, device)
    convolver = lib.Handle()
    call(c.binfold_new, config, convolver)
    # The filter is shaped already.
    unshaping = lib.Values.from_buffer_copy(filters.DEFAULTS)
    for number in filters.OF_ENGINE:
        unshaping.of[number] = values.of[number]
    size = ctypes.sizeof(lib.Change)
    call(c.binfold_put, convolver,
         lib.Change(size, 0, lib.SOURCE_GIVEN, made, ctypes.pointer(unshaping)))
    call(c.binfold_render_begin, convolver,
         lib.Pass(ctypes.sizeof(lib.Pass), None, None, ctypes.pointer(array_of(x)),
                  ctypes.pointer(array_of(y)), ctypes.pointer(values)), lib.Extent())
    chunk = lib.Chunk()
    while chunk.first + chunk.frames < len(y):  # signals are handled between the calls
        call(c.binfold_render_next, convolver, chunk)
    engine = lib.engine_info(convolver)
    c.binfold_render_end(convolver)
    if engine.on_device or facts.bytes > MOST_KEPT_BYTES or len(y) * facts.outputs > 1 << 18:
        call(c.binfold_put, convolver, lib.Change(size, 0, lib.SOURCE_NONE))
    _last[engine.on_device] = convolver
    if engine.is_warning or engine.failure:
        lib.warn(lib.text(engine.failure or engine.reason))


def convolve(x: ArrayLike, h: FilterLike, *, rate: Value = None,
             device: Value = None, **parameters: Value) -> Samples:
    """The full convolution along the first axis, as scipy.signal.fftconvolve(x, h, axes=0).

    x is (frames,) or (frames, channels). h is (taps,), (taps, channels), a matrix of (taps, inputs,
    outputs), a preset's name, or one or more files, which are resampled to the `rate` of x. The
    result is float32 if x and h are, and otherwise float64.

    Keywords are those of `parameters()`, such as backend="opencl" or dry=0.
    """
    x = filters.real_array(x, "x", 2)
    taps = None if filters.names_in(h) else filters.real_array(h, "h", 3)  # type: ignore[arg-type]
    dtype = x.dtype if taps is None or taps.itemsize <= x.itemsize else taps.dtype
    # Powers of two are exact, so nothing is lost by bringing very faint data into range.
    x_exponent = filters.exponent_of(x)
    h_exponent = 0 if taps is None else filters.exponent_of(taps)
    if x_exponent or h_exponent:
        changed = filters.changed_by(parameters)
        x_exponent *= "ceiling" not in changed
        h_exponent *= changed <= {"backend", "threads", "wet"}
    taps = np.ldexp(taps, -h_exponent) if taps is not None and h_exponent else taps
    x = np.ldexp(x, -x_exponent) if x_exponent else x

    whole_rate = filters.whole(rate, "rate")
    inputs = x.shape[1] if x.ndim > 1 else 1
    made, values = filters.shaped(h if taps is None else taps, whole_rate, inputs, parameters)
    filters.warn_of_rate(h, whole_rate, made)
    facts = filters.facts_of(made)
    frames = len(x) and len(x) + max(facts.length - facts.latency - 1, 0)
    is_flat = x.ndim == 1 and (facts.outputs == 1 if taps is None else taps.ndim == 1)
    y = np.empty((frames,) if is_flat and facts.outputs == 1 else (frames, facts.outputs), dtype)
    render(x, y, made, values, filters.whole(device, "device", 0))
    if x_exponent + h_exponent:
        with np.errstate(over="ignore"):
            np.ldexp(y, x_exponent + h_exponent, out=y)
        if not np.isfinite(y).all():
            raise lib.BadValue(f"the result grew too large for {dtype}")
    return y
