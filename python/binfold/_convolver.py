"""The convolution of a stream, block by block."""

import ctypes
import os
import threading
import warnings
from typing import Any, Optional

import numpy as np
from numpy.typing import ArrayLike

from . import _filters as filters
from . import _library as lib
from ._filters import FilterLike, Samples, Value
from ._library import BadValue, c, call

LONGEST_CALL = 16384  # frames, between which signals are handled
OPENCL = 2  # as a value of `backend`
TONE_SECONDS = 3  # for which the pre-delay and the cuts can ring on after the filter


class Engine:
    """The library's convolver. It serves only the process that made it."""

    def __init__(self, h: FilterLike, rate: int, inputs: int, device: int,
                 keywords: dict[str, Value]) -> None:
        self.process_id = os.getpid()
        self.lock = threading.RLock()
        self.told: set[str] = set()
        self.is_at_rest = True
        source, self.values = filters.read(h, rate, inputs, keywords, head_turns=True)
        filters.warn_of_rate(h, rate, source)
        facts = filters.facts_of(source)
        self.rate, self.inputs, self.outputs = facts.rate, facts.inputs, facts.outputs
        self.handle = lib.Handle()
        call(c.binfold_new, lib.Config(ctypes.sizeof(lib.Config), self.rate, self.inputs,
                                       self.outputs, lib.EXPORT, 0, 0, 1, device), self.handle)
        self.put(self.values, source)

    def put(self, values: lib.Values, source: Optional[lib.Filter] = None) -> None:
        call(c.binfold_put, self.handle,
             lib.Change(ctypes.sizeof(lib.Change), 0, lib.SOURCE_GIVEN if source else 0, source,
                        ctypes.pointer(values), lib.AT_ONCE if self.is_at_rest else 0))
        self.values = values
        for number in filters.OF_MIX:
            c.binfold_set(self.handle, number, values.of[number])
        c.binfold_lock(self.handle)
        try:
            slot = c.binfold_slot(self.handle, 0).contents
            played = lib.Filter(c.binfold_filter_ref(slot.filter))
        finally:
            c.binfold_unlock(self.handle)
        # Frames of input that can still be heard.
        self.reach: int = (filters.facts_of(played).length + lib.engine_info(self.handle).latency
                           + TONE_SECONDS * self.rate)
        self.notes = filters.notes_of(played)

    def run(self, x: Samples, y: Samples) -> bool:
        """Each is channels by frames, in rows of float32. True if there may be news to tell."""
        if self.is_at_rest:
            c.binfold_set_host(self.handle, x.shape[1], 0)
            self.is_at_rest = False
        inputs, outputs = ((ctypes.c_void_p * len(rows))(*range(
            rows.ctypes.data, rows.ctypes.data + len(rows) * rows.strides[0], rows.strides[0]))
            for rows in (x, y))
        return bool(c.binfold_process(self.handle, inputs, outputs, x.shape[1]))

    def tell(self) -> None:
        """Gives each warning once."""
        engine = lib.engine_info(self.handle)
        is_spurned = self.values.of[filters.NUMBERS["backend"]] == OPENCL and not engine.on_device
        faults = [engine.reason * (engine.is_warning or (is_spurned and not self.is_at_rest)),
                  engine.overflow]
        news = self.notes + [(lib.text(fault), lib.BinfoldWarning) for fault in faults if fault]
        for message, category in news:
            if message not in self.told:
                self.told.add(message)
                lib.warn(message, category)


class Convolver:
    """Convolves a stream in blocks of any length, with no delay but `latency`.

    h and the keywords are as for `convolve`. `inputs` is the stream's channels, by default those of
    h. In a forked child, and when it is pickled or copied, the stream goes on from where it was.
    """

    def __init__(self, h: FilterLike, *, rate: Value = None,
                 inputs: Value = None, device: Value = None,
                 **parameters: Value) -> None:
        self._h = filters.anchored(h) if filters.names_in(h) else np.array(h, order="F")
        self._given_rate = filters.whole(rate, "rate")
        self._device = filters.whole(device, "device", 0)
        self._keywords = {name: filters.anchored(value) if name in filters.STEP_KEYWORDS else value
                          for name, value in parameters.items()}
        self._values = b""  # as they were last set
        self._own: Optional[Engine] = Engine(self._h, self._given_rate,
                                             filters.whole(inputs, "inputs"), self._device,
                                             self._keywords)
        self.rate: int = self._own.rate
        self.inputs: int = self._own.inputs
        self.outputs: int = self._own.outputs
        # The latest input, up to `_end`. Blocks are played from here, and so is the past when
        # another process must catch up.
        self._past = np.empty((self.inputs, 0), np.float32)
        self._end = 0
        self._own.tell()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_own": None, "_past": self._past[:, :self._end].copy()}

    def _engine(self) -> Engine:
        if self._own is None or self._own.process_id != os.getpid():
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", lib.BinfoldWarning)  # they have been given
                engine = Engine(self._h, self._given_rate, self.inputs, self._device,
                                self._keywords)
                if (engine.rate, engine.outputs) != (self.rate, self.outputs):
                    raise lib.BadFile("the filter's file has changed its rate or its channels")
                if self._values:
                    engine.put(lib.Values.from_buffer_copy(self._values))
                engine.tell()
            for start in range(0, self._end, LONGEST_CALL):
                past = self._past[:, start:min(start + LONGEST_CALL, self._end)]
                engine.run(past, np.empty((self.outputs, past.shape[1]), np.float32))
            self._own = engine
        return self._own

    def _make_room(self, frames: int, reach: int) -> None:
        if self._end + frames > self._past.shape[1]:
            kept = self._past[:, max(self._end - reach, 0):self._end]
            self._end = kept.shape[1]
            if 2 * self._end + frames > self._past.shape[1]:
                self._past = np.empty((self.inputs, 2 * self._end + frames), np.float32)
            self._past[:, :self._end] = kept

    @property
    def latency(self) -> int:
        """Frames by which the output is late. It is 0 unless the filter or a parameter has some."""
        latency: int = lib.engine_info(self._engine().handle).latency
        return latency

    @property
    def device(self) -> str:
        """What computes, such as "CPU (AVX2)". It is settled with the first block."""
        return lib.text(lib.engine_info(self._engine().handle).device)

    def process(self, block: ArrayLike) -> Samples:
        """The next frames of the output, as many as `block` has and of its type.

        A block that is refused changes nothing. To get the tail, process zeros.
        """
        x = filters.real_array(block, "the block", 2)
        rows = x.T if x.ndim > 1 else x[None]
        if len(rows) != self.inputs:
            raise BadValue(f"the block has the shape {x.shape}, and the Convolver has "
                           f"inputs={self.inputs}")
        if len(x) and not (-3e38 < x.min() and x.max() < 3e38):
            raise BadValue("the block has a sample that is not finite, or too large for a float")
        y = np.empty((self.outputs, len(x)), np.float32)
        engine = self._engine()
        with engine.lock:
            for start in range(0, len(x), LONGEST_CALL):
                part = rows[:, start:start + LONGEST_CALL]
                self._make_room(part.shape[1], engine.reach)
                kept = self._past[:, self._end:self._end + part.shape[1]]
                kept[...] = part
                self._end += part.shape[1]
                if engine.run(kept, y[:, start:]):
                    engine.tell()
        is_flat = x.ndim == self.outputs == 1 and getattr(self._h, "ndim", 1) == 1
        return (y[0] if is_flat else y.T).astype(x.dtype, copy=False)

    def set(self, **parameters: Value) -> None:
        """Changes parameters from the next block on, smoothly. A refusal changes nothing."""
        engine = self._engine()
        with engine.lock:
            values = filters.with_values(engine.values, parameters)
            if not filters.names_in(self._h):
                filters.check_taps_suit(parameters, self._given_rate)
            engine.put(values)
            self._values = bytes(values)
            engine.tell()

    def reset(self) -> None:
        """Forgets all past input, for a new stream."""
        self._end = 0
        engine = self._engine()
        with engine.lock:
            c.binfold_reset(engine.handle)
            engine.is_at_rest = True
