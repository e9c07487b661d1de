"""Fast, exact convolution of NumPy arrays with other arrays, filter files and presets.

Arrays are frames by channels, or one-dimensional. The arithmetic is in float32.
"""

from ._convolver import Convolver
from ._filters import FilterLike, Info, Value, info, load, parameters, presets
from ._library import BinfoldError, BinfoldNote, BinfoldWarning, version
from ._offline import convolve

__version__ = version()
__all__ = ["BinfoldError", "BinfoldNote", "BinfoldWarning", "Convolver", "FilterLike", "Info",
           "Value", "convolve", "info", "load", "parameters", "presets"]
