"""Other people's filter files through `binfold render`, against readers that are not ours."""

import shutil
import subprocess

import numpy as np
import pytest
import soundfile

from harness import BINFOLD, EXACT_DB, FIELD, needs_field, noise, residual_db

RAMP = [-1, -0.5, 0, 0.5]


def render(folder, signal, rate, *options):
    soundfile.write(folder / "in.wav", signal, rate, "FLOAT")
    subprocess.run([BINFOLD, "render", "in.wav", "out.wav", "--backend", "cpu", "--quiet",
                    *options], cwd=folder, check=True)
    return soundfile.read(folder / "out.wav", always_2d=True)[0]


def assert_taps(folder, taps, rate, *options):
    """One impulse through every channel gives the taps back."""
    assert residual_db(render(folder, np.ones((1, 1)), rate, *options), taps) < EXACT_DB


@needs_field
@pytest.mark.parametrize("path", sorted(FIELD.glob("*.wav")), ids=lambda path: path.name)
def test_sound_files(tmp_path, path):
    taps, rate = soundfile.read(path, always_2d=True)
    assert_taps(tmp_path, taps, rate, "--ir", path)
    if taps.shape[1] in (2, 4):
        right_only = taps[:, 2:] if taps.shape[1] == 4 else taps * [0, 1]
        output = render(tmp_path, np.array([[0.0, 1.0]]), rate, "--ir", path)
        assert residual_db(output, right_only) < EXACT_DB


@needs_field
@pytest.mark.parametrize("name, raw_format, last", [
    ("camilla_float32.raw", "f32le", 1),
    ("camilla_float64.raw", "f64le", 1),
    ("camilla_int16.raw", "s16le", 1 - 2**-15),
    ("camilla_int243.raw", "s24le", 1 - 2**-23),
])
def test_raw_files(tmp_path, name, raw_format, last):
    taps = np.array([RAMP + [last]]).T
    assert_taps(tmp_path, taps, 48000, "--ir", FIELD / name, "--ir-format", raw_format)


@needs_field
@pytest.mark.parametrize("name, titles", [("camilla_text_header.txt", 1),
                                          ("brutefir_crosspath.txt", 0)])
def test_text_files(tmp_path, name, titles):
    taps = np.loadtxt(FIELD / name, skiprows=titles, ndmin=2)
    assert_taps(tmp_path, taps, 48000, "--ir", FIELD / name)


def assert_matches_fconvolver(folder, config, inputs):
    # fconvolver's output is only right as far as its input goes.
    signal = np.pad(noise(20000, inputs), ((0, 25000), (0, 0)))
    ours = render(folder, signal, 48000, "--ir", config)
    subprocess.run([shutil.which("fconvolver"), config, folder / "in.wav", folder / "peer.wav"],
                   cwd=config.parent, check=True)
    theirs = soundfile.read(folder / "peer.wav", always_2d=True)[0]
    residual = residual_db(ours[:len(signal)], theirs[:len(signal)])
    print(f"{config.name}: {residual:.1f} dB")
    assert residual < -120


@needs_field
@pytest.mark.parametrize("name, inputs", [("street.conf", 1), ("uhjenc.conf", 4)])
def test_real_configs_match_fconvolver(tmp_path, name, inputs):
    assert_matches_fconvolver(tmp_path, FIELD / name, inputs)


def test_every_impulse_command_matches_fconvolver(tmp_path):
    soundfile.write(tmp_path / "my ir.wav", noise(3000, 2, salt=1) / 20, 48000, "FLOAT")
    config = tmp_path / "test.conf"
    config.write_text("""
/convolver/new 2 3 256 4096 1.0
/impulse/read 1 1 0.5 100 20 1000 2 "my ir.wav"
/impulse/copy 2 3 1 1
/impulse/read 1 1 -0.25 700 0 0 1 my\\ ir.wav
/impulse/dirac 2 1 0.125 4095
/impulse/hilbert 2 2 0.25 600 1024
""")
    assert_matches_fconvolver(tmp_path, config, 2)
