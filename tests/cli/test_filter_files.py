"""The files in tests/load/samples, and others of their kinds: each gives its taps, or a refusal."""

import pathlib
import struct

import numpy as np
import pytest

from commands import ON_CPU, assert_exact, read, refusal, run, taps_of, write
from harness import SOURCE

SAMPLES = SOURCE / "tests/load/samples"
L = [0.5, -0.25, 0.125, 0.0625, -0.03125, 0.02, -0.01, 0.005]
R = [0.25, 0.125, -0.0625, 0.03, 0.015, -0.008, 0.004, 0.002]
MONO, STEREO = np.array([L]).T, np.array([L, R]).T
IN_24_BITS = np.round(STEREO * 2**23) / 2**23


@pytest.mark.parametrize("name, options, taps, warning", [
    ("05-alternate-lines.txt", [], STEREO, None),
    ("05-first-tap-after-equals.coe", [], MONO, None),
    ("05-four-per-line.txt", ["--layout", "list"], MONO, None),
    ("05-four-per-line.txt", [], MONO.reshape(2, 4), "--layout list"),
    ("05-numbered-columns.csv", [], STEREO, "'0,1', is skipped"),
    ("05-two-rows.txt", ["--layout", "rows"], STEREO, None),
    ("06-time-column.dat", [],
     np.loadtxt(SAMPLES / "06-time-column.dat", comments=";")[:, 1:], None),
    ("07-s24-in-4-bytes.raw", ["--ir-format", "s24le4"], IN_24_BITS[:6, :1], None),
    ("07-s24-in-4-bytes.wav", [], IN_24_BITS, None),
    ("10-data-size-0.wav", [], STEREO, "never finished"),
    ("11-array.h.txt", [], MONO, None),
    ("11-five-per-line.txt", [], MONO, None),
    ("11-room.wir", [], STEREO, None),
])
def test_a_sample_gives_its_taps(name, options, taps, warning):
    actual, said = taps_of("--ir", SAMPLES / name, *options)
    assert_exact(actual, taps)
    assert warning in said if warning else "warning" not in said


@pytest.mark.parametrize("name, words", [
    ("01-db-scale.txt", "in dB .* linear"),
    ("02-row.mat", "MATLAB .* audiowrite"),
    ("02-taps-and-fs.mat", "MATLAB .* audiowrite"),
    ("03-response.frd", "frequency response .* --ir-format curve"),
    ("03-target-curve.txt", "frequency response .* --ir-format curve"),
    ("05-two-rows.txt", "2 rows .* --layout rows"),
    ("07-s24-in-4-bytes.raw", "raw .* s24le4"),
    ("11-hdf5-magic.sofa", "SOFA"),
    ("11-set.zip", "ZIP .* unpack"),
    ("11-taps.npy", "NumPy .* savetxt"),
    ("12-brutefir_config", "BruteFIR .* has no input"),
    ("12-decoder.config", "ambix .* filter files"),
])
def test_a_sample_is_refused_with_its_format_and_a_way_out(name, words):
    said = refusal("--ir", SAMPLES / name).replace(name, "")
    assert all(part in said for part in words.split(" .* "))


@pytest.mark.parametrize("name", ["11-convolver.cfg", "12-camilla.yml", "13-loose.conf"])
def test_other_programs_configs_are_parallel(name):
    for side in (0, 1):
        taps, said = taps_of("--ir", SAMPLES / name, inputs=2, fed=side)
        assert_exact(taps, STEREO * np.eye(2)[side])
        assert "warning" not in said


def test_side_speakers_get_the_side_filters():
    run("render", SAMPLES / "04-side-left-5.1.wav", "out.wav", *ON_CPU,
        "--ir", SAMPLES / "04-hesuvi-identity.wav")
    assert_exact(read("out.wav"), np.eye(14)[:, 2:4])


def test_an_unfinished_wav_is_audio_too():
    said = run("render", SAMPLES / "10-data-size-0.wav", "out.wav", *ON_CPU,
               "--ir", write_unit_tap()).said
    assert_exact(read("out.wav"), STEREO)
    assert "warning" in said


@pytest.mark.parametrize("rest, is_stray", [
    (struct.pack("<4f", *L[4:]), True), (b"TAG" + b"x" * 125, False), (bytes(16), False),
    (b"note\4\0\0\0mine", False),
], ids=["samples", "tag", "zeros", "chunk"])
def test_samples_past_a_stale_size_get_a_warning(rest, is_stray):
    pathlib.Path("ir.wav").write_bytes(
        struct.pack("<4sI8sIHHIIHH4sI4f", b"RIFF", 52, b"WAVEfmt ", 16, 3, 1, 48000, 192000, 4, 32,
                    b"data", 16, *L[:4]) + rest)
    taps, said = taps_of("--ir", "ir.wav")
    assert_exact(taps, MONO[:4])
    as_audio = run("render", "ir.wav", "out.wav", *ON_CPU, "--ir", write_unit_tap(),
                   status=int(is_stray)).said
    assert ("bytes follow" in said, "bytes follow" in as_audio) == (is_stray, is_stray)


def write_unit_tap():
    pathlib.Path("unit.txt").write_text("1\n")
    return "unit.txt"


@pytest.mark.parametrize("inputs, fed", [(2, 1), (8, 6)])
def test_sixteen_channels_are_pairs_of_ears(inputs, fed):
    path = SAMPLES / "08-16-channels.wav"
    assert_exact(taps_of("--ir", path, inputs=inputs, fed=fed)[0],
                 read(path)[:, 2 * fed:2 * fed + 2])


def test_b_format_is_decoded_and_a_packed_file_unpacked():
    w, x, y, _ = read(SAMPLES / "08-b-format.amb").T
    for side, sign in enumerate((1, -1)):
        cardioid = (2**0.5 * w + x / 2 + sign * y * 3**0.5 / 2) / 2
        assert_exact(taps_of("--ir", SAMPLES / "08-b-format.amb", inputs=2, fed=side)[0],
                     np.outer(cardioid, np.eye(2)[side]))
        assert_exact(taps_of("--ir", SAMPLES / "08-packed-ikey.wav", inputs=2, fed=side)[0],
                     STEREO[4 * side:4 * side + 4])
    assert "packed for 2" in refusal("--ir", SAMPLES / "08-packed-ikey.wav", "--inputs", 3)


def test_a_correction_beside_a_crossover_is_refused():
    said = refusal("--ir", SAMPLES / "14-tweeter-plus-eq.conf")
    assert "line 2" in said and "/then" in said and "add=yes" in said


def test_convolver_s_gains_delays_and_windows_names():
    write("pair.wav", STEREO)
    pathlib.Path("c.cfg").write_text("48000 2 3 3F\r\n0 1\r\n0 0 0.5\r\nC:\\My files\\pair.wav\r\n"
                                     "1\r\n0.0 -1.5\r\n-0.0 2.25\r\n\r\n")
    expected = np.zeros((80, 3))
    expected[48:56, 0], expected[72:, 2] = 0.5 * STEREO[:, 1], -0.125 * STEREO[:, 1]
    assert_exact(taps_of("--ir", "c.cfg", inputs=2, fed=1)[0], expected)
    pathlib.Path("c.cfg").write_text("48000 2 2 0\n0 0\n0 0\npair.wav\n0\n2.0\n0.0\n")
    assert "line 6: an input must be from 0 to 1" in refusal("--ir", "c.cfg")


def wav_of_24_in_4(words):
    data = np.array(words, "<i4").tobytes()
    pathlib.Path("ir.wav").write_bytes(
        struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", 36 + len(data), b"WAVEfmt ", 16, 1, 1, 48000,
                    192000, 4, 24, b"data", len(data)) + data)


def test_24_bits_in_4_bytes_are_found_or_refused():
    words = (IN_24_BITS[:, 0] * 2**23).astype(int)
    for placed in (words, words << 8):
        wav_of_24_in_4(placed)
        assert_exact(taps_of("--ir", "ir.wav")[0], IN_24_BITS[:, :1])
    wav_of_24_in_4([0x400000])
    assert "do not show in which 3" in refusal("--ir", "ir.wav")
    raw = SAMPLES / "07-s24-in-4-bytes.raw"
    for wrong in ("s24le", "s32le"):
        assert "as in s24le4" in taps_of("--ir", raw, "--ir-format", wrong)[1]


def test_an_old_matlab_file_is_refused():
    pathlib.Path("h.mat").write_bytes(struct.pack("<5I3sd", 0, 1, 1, 0, 3, b"fs", 48000)
                                      + struct.pack("<5I2s8d", 0, 1, 8, 0, 2, b"h", *L))
    assert "MATLAB" in refusal("--ir", "h.mat")
