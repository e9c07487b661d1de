"""The rows for arrays in memory: Python against SciPy, with a new filter for each clip."""

import importlib
import sys
import time
from collections.abc import Callable

import numpy as np
from scipy.signal import fftconvolve, oaconvolve  # type: ignore[import]

from figures import OURS, Figure, Race
from setting import Setting

RATE = 16000
CLIPS = 500
CHECKED_CLIPS = 10
Work = list[tuple[np.ndarray, np.ndarray]]


def clips(scale: float) -> Work:
    """Clips of 2 to 6 s and rooms of 0.3 to 1 s, times `scale`."""
    random = np.random.default_rng(0)

    def noise(least: float, most: float, decay: float) -> np.ndarray:
        frames = max(1, int(random.uniform(least, most) * scale * RATE))
        envelope = decay ** (np.arange(frames) / frames)
        samples: np.ndarray = (random.uniform(-0.5, 0.5, frames) * envelope).astype(np.float32)
        return samples

    return [(noise(2, 6, 1), noise(0.3, 1, 1e-3)) for _ in range(CLIPS)]


def trial(convolve: Callable[[np.ndarray, np.ndarray], np.ndarray],
          work: Work) -> tuple[float, float]:
    """Microseconds of all threads for each clip, and the residual."""
    began = time.process_time()
    for x, h in work:
        convolve(x, h)
    spent = time.process_time() - began
    residuals = []
    for x, h in work[:CHECKED_CLIPS]:
        exact = fftconvolve(x.astype(float), h.astype(float))
        residuals.append(10 * np.log10(np.sum((convolve(x, h) - exact) ** 2) / np.sum(exact**2)))
    return spent / len(work) * 1e6, max(residuals)


def arrays(setting: Setting) -> list[Figure]:
    sys.path.insert(0, str(setting.build / "python"))
    contenders = {OURS: importlib.import_module("binfold").convolve, "fftconvolve": fftconvolve,
                  "oaconvolve": oaconvolve}

    def race(scale: float) -> Race:
        work = clips(scale)
        times = setting.in_turn(contenders, lambda name: trial(contenders[name], work))
        title = "Arrays of 2 to 6 s through 0.3 to 1 s, 16 kHz"
        return Race(title, "µs of CPU a clip", 3, 6, times)

    whole = race(1)
    scale = 0.5
    while scale > 1e-4 and race(scale).ratio > 1:
        scale /= 2
    whole.remark = (f"SciPy wins at about {4 * RATE * scale:.0f} frames through "
                    f"{0.65 * RATE * scale:.0f} taps, and not at twice that")
    return [whole]
