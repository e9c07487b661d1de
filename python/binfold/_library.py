"""binfold.h, as far as the package uses it. ctypes lets go of the interpreter's lock in a call."""

import ctypes
import os
import sys
import warnings
from ctypes import (POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_size_t,
                    c_ssize_t, c_uint32, c_uint64, c_void_p)
from typing import Any

FOLDER = os.path.dirname(__file__)
c = ctypes.CDLL(os.path.join(FOLDER, "libbinfold.so.1"))

BAD_ARGUMENT, BAD_FILE, OVER_LIMIT, NO_MEMORY = 1, 2, 3, 4
OF_FILTER, OF_ENGINE, OF_MIX = 1, 2, 3
STEP_FILE, STEP_PRESET, STEP_THEN, STEP_SECOND = range(4)
OFFLINE, EXPORT = 0, 2
SOURCE_GIVEN, SOURCE_NONE = 1, 3
AT_ONCE = 2
MAX_CHANNELS = 256
MAX_TAPS = 1 << 24


class BinfoldError(RuntimeError):
    """What the library refuses. It is also a ValueError, OSError or MemoryError where one fits."""


class BinfoldWarning(UserWarning):
    """Something that may not be what was meant."""


class BinfoldNote(BinfoldWarning):
    """A choice that was made, such as how a file's channels are routed."""


class BadValue(BinfoldError, ValueError):
    pass


class BadFile(BinfoldError, OSError):
    pass


class MissingFile(FileNotFoundError, BinfoldError):
    pass


class NoMemory(BinfoldError, MemoryError):
    pass


def fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


class Error(ctypes.Structure):
    _fields_ = fields(message=c_char * 1024, param=c_int, step=c_uint32)


class ParamInfo(ctypes.Structure):
    _fields_ = fields(size=c_size_t, symbol=c_char_p, option=c_char_p, about=c_char_p,
                      unit=c_char_p, kind=c_int, scope=c_int, minimum=c_double, maximum=c_double,
                      initial=c_double, words=c_void_p, is_for_reading=c_bool)


class Values(ctypes.Structure):
    _fields_ = fields(of=c_double * 96, speakers=c_char * 1024)


class Step(ctypes.Structure):
    _fields_ = fields(kind=c_int, name=c_char_p)


class Kept(ctypes.Structure):
    _fields_ = fields(has_gain=c_bool, gain_db=c_double, loudness_lu=c_double, rate=c_uint32)


class Request(ctypes.Structure):
    _fields_ = fields(size=c_size_t, steps=POINTER(Step), step_count=c_size_t,
                      values=POINTER(Values), rate=c_uint32, inputs=c_uint32, outputs=c_uint32,
                      mask=c_uint32, head_turns=c_bool, track=c_char_p, wording=c_int,
                      locate=c_void_p, locate_context=c_void_p, kept=Kept * 2,
                      joins_plainly=c_bool)


class Path(ctypes.Structure):
    _fields_ = fields(input=c_uint32, output=c_uint32, taps=c_void_p, length=c_uint32)


class File(ctypes.Structure):
    _fields_ = fields(path=c_char_p, format=c_char_p, rate=c_uint32, channels=c_uint32,
                      frames=c_uint64, is_cut_short=c_bool)


class Note(ctypes.Structure):
    _fields_ = fields(is_warning=c_bool, param=c_int, text=c_char_p)


class FilterInfo(ctypes.Structure):
    _fields_ = fields(size=c_size_t, rate=c_uint32, inputs=c_uint32, outputs=c_uint32,
                      length=c_uint32, latency=c_uint32, path_count=c_uint32, bytes=c_uint64,
                      is_silent=c_bool, has_directions=c_bool, turns=c_bool, is_for_7_1=c_bool,
                      follows_rate=c_bool, layouts=c_uint32, kept=Kept * 2, gain_db=c_double * 2,
                      match_db=c_double, normalize_db=c_double, headroom_db=c_double,
                      aligned_ms=c_double, is_flipped=c_bool, files=POINTER(File),
                      file_count=c_size_t, notes=POINTER(Note), note_count=c_size_t,
                      speakers=c_void_p, speaker_count=c_uint32, input_names=c_void_p,
                      output_names=c_void_p, client_name=c_char_p, server_name=c_char_p)


class Config(ctypes.Structure):
    _fields_ = fields(size=c_size_t, rate=c_uint32, inputs=c_uint32, outputs=c_uint32, mode=c_int,
                      block=c_uint32, frames=c_uint64, slots=c_uint32, device=c_int,
                      is_direct=c_bool, hooks=c_void_p * 5)


class Change(ctypes.Structure):
    _fields_ = fields(size=c_size_t, slot=c_uint32, source=c_int, filter=c_void_p,
                      values=POINTER(Values), hand_over=c_int, takes_gains_alone=c_bool,
                      is_as_heard=c_bool)


class Slot(ctypes.Structure):
    _fields_ = fields(source=c_void_p, filter=c_void_p, wanted=Values, played=Values)


class EngineInfo(ctypes.Structure):
    _fields_ = fields(size=c_size_t, device=c_char * 128, reason=c_char * 512,
                      failure=c_char * 512, is_warning=c_bool, on_device=c_bool, is_gpu=c_bool,
                      overflow=c_char_p, block=c_uint32, latency=c_uint32)


class Array(ctypes.Structure):
    _fields_ = fields(first=c_void_p, frames=c_uint64, channels=c_uint32, is_double=c_bool,
                      frame_stride=c_ssize_t, channel_stride=c_ssize_t)


class Pass(ctypes.Structure):
    _fields_ = fields(size=c_size_t, read=c_void_p, context=c_void_p, input=POINTER(Array),
                      output=POINTER(Array), mix=POINTER(Values), no_tail=c_bool,
                      is_checked=c_bool)


class Extent(ctypes.Structure):
    _fields_ = fields(tail=c_uint64, most_frames=c_size_t)


class Chunk(ctypes.Structure):
    _fields_ = fields(samples=c_void_p, frames=c_size_t, first=c_uint64)


def declare(name: str, result: Any, *arguments: Any) -> None:
    function = getattr(c, f"binfold_{name}")
    function.restype, function.argtypes = result, arguments


def declare_fallible(name: str, *arguments: Any) -> None:
    declare(name, c_int, *arguments, POINTER(Error))


declare("version", c_char_p)
declare("param_info", POINTER(ParamInfo), c_int)
declare("default_values", None, POINTER(Values))
declare("preset_name", c_char_p, c_size_t)
declare("filter_ref", c_void_p, c_void_p)
declare("filter_unref", None, c_void_p)
declare("filter_info", POINTER(FilterInfo), c_void_p)
declare("filter_path", Path, c_void_p, c_uint32)
declare("free", None, c_void_p)
declare("lock", None, c_void_p)
declare("unlock", None, c_void_p)
declare("slot", POINTER(Slot), c_void_p, c_uint32)
declare("fill_engine_info", None, c_void_p, POINTER(EngineInfo))
declare("set", None, c_void_p, c_int, c_double)
declare("set_host", None, c_void_p, c_uint32, c_int)
declare("render_end", None, c_void_p)
declare("reset", None, c_void_p)
declare("process", c_bool, c_void_p, c_void_p, c_void_p, c_size_t)
declare_fallible("param_parse", c_int, c_char_p, POINTER(Values))
declare_fallible("filter_load", POINTER(Request), POINTER(c_void_p))
declare_fallible("filter_from_taps", c_uint32, c_uint32, c_uint32, POINTER(Path), c_size_t,
                 POINTER(c_void_p))
declare_fallible("filter_shape", POINTER(c_void_p), POINTER(Values))
declare_fallible("new", POINTER(Config), POINTER(c_void_p))
declare_fallible("put", c_void_p, POINTER(Change))
declare_fallible("render_begin", c_void_p, POINTER(Pass), POINTER(Extent))
declare_fallible("render_next", c_void_p, POINTER(Chunk))


class Filter(c_void_p):
    """A reference that goes with this object."""

    def __del__(self, unref: Any = c.binfold_filter_unref) -> None:
        unref(self)


class Handle(c_void_p):
    """A convolver that goes with this object."""

    def __del__(self, free: Any = c.binfold_free) -> None:
        free(self)


def text(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")


def version() -> str:
    return text(c.binfold_version())


def call(function: Any, *arguments: Any, about: str = "") -> None:
    """For a function that returns a status."""
    error = Error()
    if status := function(*arguments, error):
        kinds = {BAD_ARGUMENT: BadValue, BAD_FILE: BadFile, OVER_LIMIT: BadValue,
                 NO_MEMORY: NoMemory}
        hint = "" if about or error.step else remedy(error.param)
        raise kinds.get(status, BinfoldError)(about + text(error.message) + hint)


def remedy(param: int) -> str:
    """Names the parameter that would change what a message says."""
    row = c.binfold_param_info(param)
    return f" (see {text(row.contents.symbol)}=)" if row else ""


def warn(message: str, category: type[BinfoldWarning] = BinfoldWarning) -> None:
    """As from the line that called the package."""
    level = 1
    while sys._getframe(level).f_code.co_filename.startswith(FOLDER + os.sep):
        level += 1
    warnings.warn(message, category, level + 1)


def engine_info(convolver: Handle) -> EngineInfo:
    engine = EngineInfo(ctypes.sizeof(EngineInfo))
    c.binfold_fill_engine_info(convolver, engine)
    return engine
