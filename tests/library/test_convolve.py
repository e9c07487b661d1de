"""binfold.convolve and binfold.load."""

import pathlib
import subprocess
import time
import tracemalloc

import numpy as np
import pytest
import soundfile
from reference import check_random_work, exact

import binfold
import sets
from harness import BINFOLD, EXACT_DB, SEED, decaying_noise, noise, residual_db

X, H = noise(5000, 2), decaying_noise(3000, 2)


@pytest.mark.parametrize("backend, count", [("auto", 400), ("opencl", 30)])
def test_random_shapes_types_and_strides_give_what_scipy_does(backend, count):
    check_random_work(SEED, count, backend=backend)


def test_long_work_on_several_threads_does_too():
    x, h = noise(700000, 3), decaying_noise(90000, 6).reshape(-1, 3, 2)
    assert residual_db(binfold.convolve(x, h, threads=3), exact(x, h)) < EXACT_DB


@pytest.mark.parametrize("x, h", [
    ([1, 2, 3], [1, -1]), (np.arange(50, dtype=np.int16), H[:, 0]), (X > 0, H),
    (X.astype(np.float16), H), (np.broadcast_to(0.5, (300, 2)), np.broadcast_to(0.25, (40, 2, 3))),
    (X, np.pad(H, ((700, 900), (0, 0)))), (noise(300, 256), H[:100, 0]),
    (X * np.float64(1e-20) * 1e-9, H), (X.astype(float) * 1e200, H.astype(float) * 1e-120),
    (X.astype(float) * 1e-60, H.astype(float) * 1e-60)])
def test_other_numbers_are_taken(x, h):
    assert residual_db(binfold.convolve(x, h, wet=0, dry=None), exact(x, h)) < EXACT_DB


def test_nothing_gives_nothing():
    assert binfold.convolve(X[:0], H).shape == (0, 2)
    assert binfold.convolve([], [1.0, 2.0]).shape == (0,)
    assert np.array_equal(binfold.convolve(X, np.zeros(10)), np.zeros((5009, 2)))


def test_the_input_is_not_copied():
    x = noise(400000, 4).astype(float)[::2, ::3]
    tracemalloc.start()
    y = binfold.convolve(x, H)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < y.nbytes + x.nbytes / 10


def spoilt(array, value):
    array = array.astype(float)
    array[1234, 1] = value
    return array


@pytest.mark.parametrize("x, h, keywords, kind, cause", [
    (spoilt(X, np.nan), H, {}, ValueError, "frame 1234 of input 1 is not finite"),
    (spoilt(X, 1e300), H, {}, ValueError, "frame 1234 of input 1 .* too large"),
    (X, spoilt(H, -np.inf), {}, ValueError, "tap 1234 from input 1 to output 1 is not finite"),
    (spoilt(X, 1e38), H * 1e6, {}, ValueError, "too large for a float"),
    (X, [], {}, ValueError, "h has 0 taps"),
    (X, np.broadcast_to(1.0, (1 << 24) + 1), {}, ValueError, "may have 1 to 16777216"),
    (X.T, H, {}, ValueError, "time must be its first axis"),
    (X[:, :0], H, {}, ValueError, "1 to 256 channels"),
    (X, noise(9, 3), {}, ValueError, "does not suit an input of 2 channels"),
    (X[:, 0], H.reshape(-1, 2, 2), {}, ValueError, "does not suit an input of 1 channel"),
    (1.0, H, {}, ValueError, "0 dimensions"),
    (X, None, {}, TypeError, "real numbers"),
    (X * 1j, H, {}, TypeError, "real numbers"),
    (X, H, {"colour": 3}, TypeError, "no parameter 'colour'"),
    (X, H, {"backend": "gpu"}, ValueError, "backend: 'gpu' is not auto, cpu or opencl"),
    (X, H, {"wet": np.nan}, ValueError, "wet: 'nan' is not a number"),
    (X, H, {"lowcut": 100}, ValueError, "lowcut needs the sample rate"),
    (X, H, {"layout": "split"}, ValueError, "layout is for files"),
    (X, H, {"rate": 100}, ValueError, "100 Hz is outside"),
    (X, H, {"rate": (1 << 32) + 48000}, ValueError, "rate cannot be"),
    (X, H, {"backend": "opencl", "device": 9}, binfold.BinfoldError, "9"),
    (X, "missing.wav", {"rate": 8000}, FileNotFoundError, "No such file.*missing.wav"),
    (X, "Hall", {"rate": 8000}, FileNotFoundError, "no preset"),
    (X, ["hall", "plate"], {"rate": 8000}, ValueError, "no preset: see then="),
    (X * 1e30, H * 1e30, {}, ValueError, "too large for float32"),
    (X, "hall\0", {"rate": 8000}, ValueError, "null character"),
])
def test_bad_input_is_refused_with_its_cause(x, h, keywords, kind, cause):
    began = time.monotonic()
    with pytest.raises(kind, match=cause):
        binfold.convolve(x, h, **keywords)
    assert time.monotonic() - began < 20


@pytest.mark.parametrize("h, options, keywords", [
    ("hall", "--preset hall --dry -3 --decay 50", {"dry": -3, "decay": 50}),
    (pathlib.Path("hall"), "--ir hall --lowcut 200 --phase linear --dry 0",
     {"lowcut": 200.0, "phase": "linear", "dry": 0}),
    ("./hall", "--ir hall --then hall --trim-start 2 --match",
     {"then": ["./hall"], "trim_start": np.float32(2), "match": True, "highcut": None}),
])
def test_files_presets_and_parameters_are_as_in_a_render(h, options, keywords):
    soundfile.write("hall", H, 16000, "FLOAT", format="WAV")
    soundfile.write("in.wav", X, 16000, "FLOAT")
    subprocess.run([BINFOLD, "render", "in.wav", "out.wav", "--quiet", *options.split()],
                   check=True, capture_output=True)
    y = binfold.convolve(X, h, rate=16000, **keywords)
    assert y.dtype == np.float32
    assert residual_db(y, soundfile.read("out.wav")[0]) < EXACT_DB


def test_a_file_with_no_rate_given_is_used_as_it_is_and_says_so():
    soundfile.write("ir.wav", H[:, 0], 44100, "FLOAT")
    with pytest.warns(binfold.BinfoldWarning, match="taken to be at 44100 Hz") as told:
        y = binfold.convolve(X[:, 0], "ir.wav")
    assert told[0].filename == __file__
    assert residual_db(y, exact(X[:, 0], H[:, 0])) < EXACT_DB


@pytest.mark.parametrize("channels, inputs, shape", [
    (1, None, ()), (1, 3, ()), (2, None, (2,)), (2, 1, (2,)), (4, None, (2, 2)), (4, 4, (4,))])
def test_loaded_taps_have_the_simplest_shape(channels, inputs, shape):
    taps = decaying_noise(500, channels)
    soundfile.write("ir.wav", taps, 44100, "FLOAT")
    assert np.array_equal(binfold.load("ir.wav", inputs=inputs), taps.reshape(500, *shape))
    assert binfold.info("ir.wav", inputs=inputs).rate == 44100


def test_resampled_taps_give_the_files_result_after_their_latency():
    soundfile.write("ir.wav", H, 48000, "FLOAT")
    latency = binfold.info("ir.wav", rate=16000).latency
    with pytest.warns(binfold.BinfoldNote, match=f"first {latency} taps come before time zero"):
        taps = binfold.load("ir.wav", rate=16000)
    assert residual_db(binfold.convolve(X, "ir.wav", rate=16000),
                       exact(X, taps)[latency:]) < EXACT_DB


def test_a_set_of_directions_is_placed_by_the_parameters():
    taps = sets.write_circle("set.sofa")
    pair = binfold.load("set.sofa", speakers="60", yaw=20)
    assert np.array_equal(pair, taps[8].T.astype(np.float32))


def test_a_loud_file_is_warned_of_and_levels_of_the_mix_are_not_taps():
    soundfile.write("ir.wav", H * 100, 48000, "FLOAT")
    with pytest.warns(binfold.BinfoldWarning, match="ir.wav: the filter is very loud"):
        binfold.load("ir.wav")
    assert residual_db(binfold.load("ir.wav", ir_gain=-40), H) < EXACT_DB
    with pytest.raises(ValueError, match="ir_gain"):
        binfold.load("hall", wet=-6)
