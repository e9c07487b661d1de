"""Sets, readers, speakers and tracks that are wrong get a message, and leave no output."""

import pathlib
import shutil
import subprocess

import netCDF4
import numpy as np
import pytest

from commands import command, run, write
from harness import BINFOLD, LV2_PATH, SEED, noise
from sets import KEMAR, random_taps, spherical, write_circle, write_sofa

PLACES = "MC", spherical([0, 90, 180]), "spherical"


def refusal(*words, status=1, channels=2):
    write("in.wav", noise(100, channels))
    said = run("render", "in.wav", "out.wav", *words, status=status).said
    assert not pathlib.Path("out.wav").exists()
    return said


@pytest.mark.parametrize("change, cause", [
    ({"taps": random_taps(3, 4, 9)}, "4 receivers"),
    ({"taps": np.full((3, 2, 9), np.nan)}, "measurement 1 has a tap that is missing"),
    ({"taps": np.ma.masked_all((3, 2, 9))}, "measurement 1 has a tap that is missing"),
    ({"taps": np.full((3, 2, 9), 1e300)}, "Data.IR cannot be read"),
    ({"rate": 0}, "sample rate of 0 Hz"),
    ({"convention": ""}, "not SOFA"),
    ({"convention": "SimpleHeadphoneIR"}, "a measurement of headphones"),
    ({"SourcePosition": ("MC", np.zeros((3, 3)), "spherical")}, "has no direction"),
    ({"Delay": ("IR", [0, -3])}, "delay of -3 frames"),
    ({"SourcePosition": ("MC", spherical([0, np.nan, 5]), "spherical")}, "measurement 2"),
    ({"SourcePosition": ("MC", np.zeros((3, 3)), "cartesian")}, "has no direction"),
    ({"SourcePosition": ("MC", np.ones((3, 3)), "spherical harmonics")}, "spherical harmonics"),
    ({"SourcePosition": ("NC", np.ones((9, 3)), "cartesian")}, "cannot have an axis 'N'")])
def test_a_set_that_makes_no_sense(change, cause):
    write_sofa("set.sofa", **{"taps": random_taps(3, 2, 9), "SourcePosition": PLACES} | change)
    said = refusal("--ir", "set.sofa")
    assert "set.sofa: " in said and cause in said


@pytest.mark.parametrize("name, lengths, cause", [
    ("Data.Real", (3, 2, 9), "SimpleFreeFieldHRTF has no impulse responses"),
    ("Data.IR", (500000, 2, 10000000), "memory"),
    ("Data.IR", (5000000, 2, 1), "over the limit")])
def test_a_set_of_another_kind_or_too_large(name, lengths, cause):
    with netCDF4.Dataset("set.sofa", "w") as file:
        file.SOFAConventions = "SimpleFreeFieldHRTF"
        for axis, length in zip("MRN", lengths):
            file.createDimension(axis, length)
        file.createVariable(name, "f8", tuple("MRN"), zlib=True)
    assert cause in refusal("--ir", "set.sofa")


def test_a_damaged_file_never_takes_the_command_with_it():
    whole = KEMAR.read_bytes()
    pathlib.Path("set.sofa").write_bytes(whole[:len(whole) // 2])
    assert "damaged" in refusal("--ir", "set.sofa")
    rng = np.random.default_rng(SEED)
    for _ in range(12):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[rng.integers(8, 40000, 8)] ^= 0xff
        damaged.tofile("set.sofa")
        done = subprocess.run(command("info", "--ir", "set.sofa"), capture_output=True)
        assert done.returncode == 0 or (done.returncode == 1 and b"set.sofa: " in done.stderr)


def test_a_name_that_looks_like_a_url_is_a_file():
    pathlib.Path("file:").mkdir()
    write_circle("set.sofa")
    shutil.move("set.sofa", "file:/set.sofa#mode=zarr")
    run("info", "--ir", "file://set.sofa#mode=zarr")


@pytest.mark.parametrize("script, cause", [
    (None, "binfold-sofa is missing"), ("kill -SEGV $$", "crashed (SIGSEGV)"),
    ("exec sleep 100", "hung"), ("exit 127", "need netCDF"), ("exit 64", "another version"),
    ("head -c 9999 /dev/zero >&3", "makes no sense")])
def test_a_reader_that_fails(script, cause):
    shutil.copy(BINFOLD, ".")
    if script:
        pathlib.Path("binfold-sofa").write_text(f"#!/bin/sh\n{script}\n")
        pathlib.Path("binfold-sofa").chmod(0o755)
    done = subprocess.run(["./binfold", "info", "--ir", KEMAR], capture_output=True, text=True,
                          timeout=60)
    assert done.returncode == 1 and cause in done.stderr


def test_no_host_gets_netcdf_or_hdf5():
    for binary in BINFOLD, *(LV2_PATH / "binfold.lv2").glob("*.so"):
        libraries = subprocess.check_output(["ldd", binary], text=True)
        assert "libc.so" in libraries and "netcdf" not in libraries and "hdf5" not in libraries


@pytest.mark.parametrize("words, channels, status, cause", [
    (["--speakers", "5.1"], 2, 1, "'5.1' is 6 channels, and there are 2"),
    (["--speakers", "30,"], 2, 2, "nor a list of degrees"),
    (["--speakers", "6.1"], 1, 2, "nor a list of degrees"),
    (["--speakers", "2.0"], 2, 2, "nor a list of degrees"),
    (["--speakers", "0:91,3"], 2, 2, "nor a list of degrees"),
    (["--speakers", "ambix-fuma"], 4, 2, "with or without -n3d"),
    (["--speakers", "ambix"], 6, 1, "there are 6 inputs"),
    ([], 16, 1, "nothing says where 16 inputs stand; --speakers")])
def test_speakers_that_do_not_fit(words, channels, status, cause):
    assert cause in refusal("--ir", KEMAR, *words, status=status, channels=channels)


@pytest.mark.parametrize("text, cause", [
    ("0 0 0 0\n1 5 0\n", "line 2"), ("0 0 0 0 0\n", "more than four"), ("0 nan 0 0\n", "line 1"),
    ("1 0 0 0\n0.5 0 0 0\n", "the time goes back"), ("# nothing\n", "there is no line"),
    ("1735000000 0 0 0\n1735000001 90 0 0\n", "times count from the audio's start")])
def test_a_bad_track(text, cause):
    pathlib.Path("track.txt").write_text(text)
    said = refusal("--ir", KEMAR, "--track", "track.txt")
    assert "track.txt: " in said and cause in said


def test_a_head_is_refused_where_it_would_do_nothing_or_could_not_turn():
    pathlib.Path("track.txt").write_text("0 0 0 0\n")
    write_circle("set.sofa")
    assert "has none" in refusal("--preset", "telephone", "--yaw", 5)
    turning = "--track", "track.txt"
    assert "a track needs" in refusal("--preset", "telephone", *turning, status=2)
    assert "for each ear" in refusal("--ir", "set.sofa", "--preset", "crossfeed", *turning,
                                     status=2)
    assert "widened" in refusal("--ir", "set.sofa", "--width", 50, *turning, status=2)


def test_furse_malham_audio_is_not_taken_for_ambix_or_speakers():
    write("in.amb", noise(100, 4), format="WAVEX")
    with open("in.amb", "r+b") as file:
        file.seek(48)
        file.write(bytes.fromhex("2107d3118644c8c1ca000000"))
    for words in [], ["--speakers", "ambix"]:
        said = run("render", "in.amb", "out.wav", "--ir", KEMAR, *words, status=1).said
        assert "Furse-Malham" in said
