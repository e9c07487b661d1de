"""From arrays, files and keywords to the library's filters and values, and back to arrays."""

import ctypes
import errno
import itertools
import math
import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, SupportsFloat, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library as lib
from ._library import BadValue, c, call

Name = Union[str, "os.PathLike[str]"]
FilterLike = Union[ArrayLike, Name, Sequence[Name]]
Value = Union[str, bool, SupportsFloat, Name, Sequence[Name], None]
Samples = NDArray[Any]

DEFAULT_RATE = 48000
STEP_KEYWORDS = {"then": lib.STEP_THEN, "second": lib.STEP_SECOND}

ROWS = {number: row.contents for number, row in
        enumerate(itertools.takewhile(bool, map(c.binfold_param_info, itertools.count(1))), 1)}
NUMBERS = {lib.text(name).replace("-", "_"): number
           for number, row in ROWS.items() for name in (row.option, row.symbol)}
OF_ENGINE = [number for number, row in ROWS.items() if row.scope == lib.OF_ENGINE]
OF_MIX = [number for number, row in ROWS.items() if row.scope == lib.OF_MIX]
PRESETS = [lib.text(name) for name in
           itertools.takewhile(bool, map(c.binfold_preset_name, itertools.count()))]
DEFAULTS = lib.Values()
c.binfold_default_values(DEFAULTS)


class Info(NamedTuple):
    """Facts about a filter."""

    rate: int
    inputs: int
    outputs: int
    length: int
    """Taps in the longest path."""
    latency: int
    """Taps that come before time zero. `convolve` removes that many frames."""


def presets() -> list[str]:
    """The names of the built-in filters."""
    return list(PRESETS)


def parameters() -> dict[str, str]:
    """Every parameter's keyword, and what it does."""
    return {lib.text(row.symbol): lib.text(row.about + b" [%s]" % row.unit * bool(row.unit))
            for row in ROWS.values()}


def whole(value: Value, name: str, least: int = 1) -> int:
    """For a field of the library's, where one below `least` means that none was given."""
    if value is None:
        return least - 1
    if not isinstance(value, (int, float, np.integer, np.floating)):
        raise TypeError(f"{name} takes a number, not {type(value).__name__}")
    if not least <= float(value) < 1 << 31 or value != int(value):
        raise BadValue(f"{name} cannot be {value}")
    return int(value)


def real_array(given: ArrayLike, name: str, most_dimensions: int) -> Samples:
    """In float32 or float64. Those are never copied."""
    array = np.asarray(given)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if not 1 <= array.ndim <= most_dimensions:
        raise BadValue(f"{name} has {array.ndim} dimensions, and may have 1 to {most_dimensions}")
    if not all(1 <= count <= lib.MAX_CHANNELS for count in array.shape[1:]):
        raise BadValue(f"{name} has the shape {array.shape}: time must be its first axis, with 1 "
                       f"to {lib.MAX_CHANNELS} channels")
    is_short = array.dtype.kind == "f" and array.itemsize <= 4
    return array.astype(np.float32 if is_short else np.float64, copy=False)


def names_in(given: object) -> list[Name]:
    """Empty for what is neither a name nor a list of them."""
    many = given if isinstance(given, (list, tuple)) else [given]
    return list(many) if all(isinstance(one, (str, os.PathLike)) for one in many) else []


def anchored(given: Any) -> Any:
    """With each file's name made absolute."""
    return [name if name in PRESETS else os.path.abspath(name) for name in names_in(given)] or given


def with_values(values: lib.Values, keywords: Mapping[str, Value]) -> lib.Values:
    """A copy with these changes. None is the default."""
    values = lib.Values.from_buffer_copy(values)
    for name, value in keywords.items():
        if name in ("rate", "inputs", "device", *STEP_KEYWORDS):
            raise TypeError(f"{name} is settled already, and cannot be given here")
        if name not in NUMBERS:
            raise TypeError(f"there is no parameter '{name}': see binfold.parameters()")
        if value is None:
            values.of[NUMBERS[name]] = DEFAULTS.of[NUMBERS[name]]
            values.speakers = b"" if name == "speakers" else values.speakers
            continue
        if isinstance(value, (bool, np.bool_)):
            value = "on" if value else "off"
        elif isinstance(value, (int, float, np.number)):
            value = repr(float(value)).removesuffix(".0")
        elif not isinstance(value, str):
            raise TypeError(f"{name} takes a number, a word or a bool, not {type(value).__name__}")
        call(c.binfold_param_parse, NUMBERS[name], c_text(value), values, about=f"{name}: ")
    return values


def changed_by(keywords: Mapping[str, Value]) -> set[str]:
    """The parameters that these take from their defaults."""
    values = with_values(DEFAULTS, {name: keywords[name] for name in keywords if name in NUMBERS})
    return {lib.text(row.symbol) for number, row in ROWS.items()
            if values.of[number] != DEFAULTS.of[number]}


def c_text(name: Name) -> bytes:
    raw = os.fsencode(name)
    if b"\0" in raw:
        raise BadValue(f"{name!r} holds a null character")
    return raw


def from_array(taps: Samples, rate: int, inputs: int) -> lib.Filter:
    """Channels pair up as in NumPy, and a third axis makes it a matrix of inputs by outputs."""
    if not 1 <= len(taps) <= lib.MAX_TAPS:
        raise BadValue(f"h has {len(taps)} taps, and may have 1 to {lib.MAX_TAPS}")
    if inputs > lib.MAX_CHANNELS:
        raise BadValue(f"{inputs} inputs are over the limit of {lib.MAX_CHANNELS}")
    columns = taps.shape[1] if taps.ndim > 1 else 1
    inputs = inputs or columns
    if inputs != columns and (taps.ndim == 3 or 1 not in (inputs, columns)):
        raise BadValue(f"h of the shape {taps.shape} does not suit an input of {inputs} channels")
    outputs = taps.shape[2] if taps.ndim == 3 else max(inputs, columns)
    if taps.dtype != np.float32 or taps.strides[0] != taps.itemsize or not taps.flags.aligned:
        with np.errstate(over="ignore"):  # the library names the tap
            taps = np.array(taps, np.float32, order="F")
    first, (_, across, along) = taps.ctypes.data, (*taps.strides, 0, 0)[:3]
    if taps.ndim == 3:
        joins = [(i, o, i * across + o * along) for i in range(inputs) for o in range(outputs)]
    else:
        joins = [(o % inputs, o, o % columns * across) for o in range(outputs)]
    paths = (lib.Path * len(joins))(
        *[lib.Path(i, o, first + at, len(taps)) for i, o, at in joins])
    made = lib.Filter()
    call(c.binfold_filter_from_taps, rate or DEFAULT_RATE, inputs, outputs, paths, len(paths), made)
    return made


def from_names(h: list[Name], later: Mapping[str, Value], request: lib.Request) -> lib.Filter:
    if len(h) > 1 and any(name in PRESETS for name in h):
        raise BadValue("a list holds files that lie side by side, and no preset: see then=")
    named = [(lib.STEP_FILE, name) for name in h]
    for keyword, given in later.items():
        if given is not None and not names_in(given):
            raise TypeError(f"{keyword} takes the names of files")
        named += [(STEP_KEYWORDS[keyword], name) for name in names_in(given)]
    steps = [lib.Step(lib.STEP_PRESET if name in PRESETS and kind != lib.STEP_SECOND else kind,
                      c_text(name)) for kind, name in named]
    for step in steps:
        path = os.fsdecode(step.name)
        if step.kind != lib.STEP_PRESET and "{rate}" not in path and not os.path.exists(path):
            hint = "" if os.path.splitext(path)[1] else ", and no preset in binfold.presets()"
            raise lib.MissingFile(errno.ENOENT, os.strerror(errno.ENOENT) + hint, path)
    request.steps = (lib.Step * len(steps))(*steps)
    request.step_count = len(steps)
    made = lib.Filter()
    call(c.binfold_filter_load, request, made)
    return made


def paths_of(made: lib.Filter) -> list[lib.Path]:
    return [c.binfold_filter_path(made, index) for index in range(facts_of(made).path_count)]


def is_one_filter(made: lib.Filter) -> bool:
    """As a mono file is, for which the library takes two inputs unless it is told otherwise."""
    files, paths = facts_of(made).files, paths_of(made)
    return (bool(files) and files[0].channels == 1 and len(paths) == facts_of(made).inputs == 2
            and paths[0].taps == paths[1].taps)


def check_taps_suit(keywords: Mapping[str, Value], rate: int) -> None:
    for name, value in keywords.items():
        row = ROWS.get(NUMBERS.get(name, 0))
        if value is not None and (not row or row.is_for_reading):
            raise BadValue(f"{name} is for files, and h is an array")
        if value is not None and row and row.scope == lib.OF_FILTER and not rate:
            raise BadValue(f"{name} needs the sample rate: give rate=")


def read(h: FilterLike, rate: int, inputs: int, keywords: Mapping[str, Value],
         head_turns: bool = False) -> tuple[lib.Filter, lib.Values]:
    """The filter before it is shaped. A rate or a count of 0 is the filter's own."""
    later = {name: value for name, value in keywords.items() if name in STEP_KEYWORDS}
    values = with_values(DEFAULTS, {name: keywords[name] for name in keywords if name not in later})
    if names := names_in(h):
        request = lib.Request(ctypes.sizeof(lib.Request), values=ctypes.pointer(values), rate=rate,
                              inputs=inputs, head_turns=head_turns)
        made = from_names(names, later, request)
        if not inputs and is_one_filter(made):
            request.inputs = 1
            made = from_names(names, later, request)
        return made, values
    check_taps_suit(keywords, rate)
    return from_array(real_array(h, "h", 3), rate, inputs), values  # type: ignore[arg-type]


def facts_of(made: ctypes.c_void_p) -> lib.FilterInfo:
    """They last as long as the filter."""
    facts: lib.FilterInfo = c.binfold_filter_info(made).contents
    return facts


def notes_of(made: ctypes.c_void_p) -> list[tuple[str, type[lib.BinfoldWarning]]]:
    facts = facts_of(made)
    return [(lib.text(note.text) + lib.remedy(note.param),
             lib.BinfoldWarning if note.is_warning else lib.BinfoldNote)
            for note in facts.notes[:facts.note_count]]


def warn_of_rate(h: FilterLike, rate: int, made: lib.Filter) -> None:
    if not rate and names_in(h):
        lib.warn(f"with no rate=, the sound is taken to be at {facts_of(made).rate} Hz")


def shaped(h: FilterLike, rate: int, inputs: int,
           keywords: Mapping[str, Value]) -> tuple[lib.Filter, lib.Values]:
    made, values = read(h, rate, inputs, keywords)
    call(c.binfold_filter_shape, made, values)
    for note in notes_of(made):
        lib.warn(*note)
    return made, values


def shaped_alone(h: FilterLike, rate: Value, inputs: Value,
                 keywords: Mapping[str, Value]) -> lib.Filter:
    if levels := changed_by(keywords) & {"wet", "dry", "ceiling", "enabled"}:
        raise BadValue(f"{min(levels)} acts on a sound, and not on taps: ir_gain scales those")
    return shaped(h, whole(rate, "rate"), whole(inputs, "inputs"), keywords)[0]


def info(h: FilterLike, *, rate: Value = None, inputs: Value = None,
         **parameters: Value) -> Info:
    """The facts of what `load` gives for the same arguments, such as a file's own rate."""
    made = shaped_alone(h, rate, inputs, parameters)
    return Info(*operator.attrgetter(*Info._fields)(facts_of(made)))


def load(h: FilterLike, *, rate: Value = None, inputs: Value = None,
         **parameters: Value) -> NDArray[np.float32]:
    """A filter's taps, from any format or preset, resampled to `rate` and shaped by the parameters.

    The shape is the simplest that `convolve` takes for the same filter: (taps,), (taps, channels)
    or (taps, inputs, outputs). `inputs` says how many channels the filter is to be routed for.
    """
    made = shaped_alone(h, rate, inputs, parameters)
    facts = facts_of(made)
    paths = paths_of(made)
    is_matrix = facts.inputs > 1 and (facts.inputs != facts.outputs
                                      or any(path.input != path.output for path in paths))
    shape = [facts.inputs, facts.outputs] if is_matrix else [facts.outputs]
    taps = np.zeros((max(facts.length, 1), *shape), np.float32, order="F")
    for path in paths:
        column = taps[:, path.input, path.output] if is_matrix else taps[:, path.output]
        ctypes.memmove(column.ctypes.data, path.taps, path.length * column.itemsize)
    if facts.latency:
        lib.warn(f"the first {facts.latency} taps come before time zero", lib.BinfoldNote)
    is_one = not is_matrix and facts.inputs == facts.outputs and (taps == taps[:, :1]).all()
    return taps[:, 0].copy() if is_one else taps


def exponent_of(array: Samples) -> int:
    """The power of two that an array must be divided by to lie well within float32; mostly 0."""
    if not array.size or 1e-9 < abs(array.item(array.size // 2)) < 1e9:
        return 0
    peak = max(float(array.max()), -float(array.min()))
    return 0 if 1e-9 < peak < 1e9 else math.frexp(peak)[1]
