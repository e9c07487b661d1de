"""What the tests of the built programs share: where things are, and the exact answer."""

import os
import pathlib

import numpy as np
import pytest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("BINFOLD_BUILD", SOURCE / "build/test"))
BINFOLD = BUILD / "bin/binfold"
LV2_PATH = BUILD / "lv2"
FIELD = pathlib.Path(os.environ.get("BINFOLD_FIELD", SOURCE.parent / "shared/field"))
SEED = int(os.environ.get("BINFOLD_SEED", 1))
EXACT_DB = -125

# The sanitizer's libraries, if the build has one, and the environment in which another's host can
# then load the plugin. Such a host's own leaks and races are not ours.
SANITIZER = os.environ.get("BINFOLD_SANITIZER", "")
FOR_HOSTS = {"LD_PRELOAD": SANITIZER,
             "ASAN_OPTIONS": "detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0",
             "TSAN_OPTIONS": "ignore_noninstrumented_modules=1"} if SANITIZER else {}

needs_field = pytest.mark.skipif(not FIELD.is_dir(), reason="no folder of real filter files")
needs_jalv = pytest.mark.skipif(
    "libasan" in SANITIZER,
    reason="jalv misaligns its event buffers, which stops UndefinedBehaviorSanitizer")


def noise(frames, channels, salt=0):
    """Seeded white noise as float32, frames by channels."""
    rng = np.random.default_rng([SEED, salt])
    return rng.uniform(-0.5, 0.5, (frames, channels)).astype(np.float32)


def decaying_noise(frames, channels, salt=1):
    """A dense filter of about unit gain that decays by 20 dB."""
    envelope = 0.1 ** (np.arange(frames) / frames) * 4 / np.sqrt(frames)
    return (noise(frames, channels, salt) * envelope[:, None]).astype(np.float32)


def convolve(signal, taps):
    """One channel's whole convolution in double precision: the direct sum to about -300 dB."""
    frames = len(signal) + len(taps) - 1
    size = 1 << frames.bit_length()
    spectra = [np.fft.rfft(np.asarray(x, np.float64), size) for x in (signal, taps)]
    return np.fft.irfft(spectra[0] * spectra[1], size)[:frames]


def residual_db(actual, exact):
    assert actual.shape == exact.shape
    error = np.sum((np.asarray(actual, np.float64) - exact) ** 2)
    return 10 * np.log10(max(error, 1e-300) / np.sum(np.square(exact, dtype=np.float64)))
