"""`binfold devices` and `binfold render` with drivers that are missing, abort or hang."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
import soundfile

from harness import BINFOLD, BUILD, EXACT_DB, convolve, decaying_noise, noise, residual_db

HELPER = BUILD / "libexec/binfold/binfold-opencl"
STAND_IN = BUILD / "tests/device/stand-in/binfold-opencl"
RATE = 48000


def run(*arguments, program=BINFOLD, stdin=None, **variables):
    done = subprocess.run([program, *arguments], env={**os.environ, **variables}, input=stdin,
                          capture_output=True, timeout=200)
    return done.returncode, done.stdout, done.stderr.decode()


def faulty(folder, fault):
    """The environment in which the only driver is the test driver, with that fault."""
    control = folder / "control"
    control.write_text(fault)
    variables = {"OCL_ICD_VENDORS": str(BUILD / "tests/device/vendors"),
                 "BINFOLD_TEST_CONTROL": str(control)}
    if fault.startswith("hang"):
        variables["BINFOLD_DEVICE_TIMEOUT"] = "1"
    return variables


def write(path, samples, rate=RATE):
    soundfile.write(path, samples, rate, subtype="FLOAT")
    return path


def test_devices_lists_pocl_and_auto_does_not_take_it():
    status, text, _ = run("devices", "--json")
    assert status == 0
    found = json.loads(text)
    pocl = next(d for d in found["devices"] if "Portable" in d["platform"] and d["type"] == "cpu")
    assert found["auto_device"] != pocl["index"]
    assert found["opencl_device"] is not None and found["error"] is None
    assert f"Device {pocl['index']}: {pocl['name']}" in run("devices")[1].decode()


def test_devices_marks_a_gpu_for_auto(tmp_path):
    status, text, said = run("devices", **faulty(tmp_path, ""))
    assert (status, said) == (0, "")
    assert b"GPU, " in text and b"and for auto" in text


def test_devices_with_no_driver_says_what_to_do(tmp_path):
    status, text, said = run("devices", OCL_ICD_VENDORS=str(tmp_path))
    assert status == 0
    assert text.startswith(b"CPU: ") and b"Device" not in text
    assert "no GPU was found" in said and "driver" in said


def test_devices_with_no_usable_loader_says_so(tmp_path):
    (tmp_path / "libOpenCL.so.1").touch()
    status, text, said = run("devices", LD_LIBRARY_PATH=str(tmp_path))
    assert status == 0 and text.startswith(b"CPU: ")
    assert "libOpenCL.so.1, is not installed" in said


def test_libraries_that_the_host_brought_along_do_not_reach_the_helper(tmp_path):
    for folder in "bundle/bin", "bundle/lib", "drivers", "empty":
        (tmp_path / folder).mkdir(parents=True)
        if folder != "empty":
            (tmp_path / folder / "libOpenCL.so.1").touch()
    program = shutil.copy(BINFOLD, tmp_path / "bundle/bin")
    shutil.copy(HELPER, tmp_path / "bundle/bin")

    def devices(*folders):
        path = ":".join(str(tmp_path / folder) for folder in folders)
        return run("devices", program=program, LD_LIBRARY_PATH=path)

    assert b"Device 0" in devices("bundle/lib", "empty", "bundle/bin")[1]
    assert "is not installed" in devices("bundle/lib", "empty", "drivers")[2]


PROBE_FAULTS = [("abort-in-probe", "aborted"), ("hang-in-probe", "did not answer")]


@pytest.mark.parametrize("fault, message", PROBE_FAULTS)
def test_devices_survives_the_driver(tmp_path, fault, message):
    status, text, said = run("devices", "--json", **faulty(tmp_path, fault))
    assert status == 1
    assert message in said and message in json.loads(text)["error"]


def render_much(tmp_path, backend, fault, program=BINFOLD):
    """Enough work for auto to look for a GPU: many channels at a high rate, from a pipe.

    Returns the exit status and the messages, having checked any audio.
    """
    channels, rate = 32, 768000
    audio, taps = noise(3000, channels), decaying_noise(20000, 1)
    stream = bytearray(write(tmp_path / "in.au", audio, rate).read_bytes())
    stream[8:12] = b"\xff" * 4  # of unknown length
    out = tmp_path / "out.wav"
    status, _, said = run("render", "-", out, "--threads", "1", "--backend", backend,
                          "--ir", write(tmp_path / "ir.wav", taps, rate),
                          program=program, stdin=bytes(stream), **faulty(tmp_path, fault))
    assert out.exists() == (status == 0), said
    if status == 0:
        exact = np.stack([convolve(channel, taps[:, 0]) for channel in audio.T], axis=1)
        assert residual_db(soundfile.read(out)[0], exact) < EXACT_DB
    return status, said


@pytest.mark.parametrize("fault, message", PROBE_FAULTS + [("wrong", "self-test")])
def test_auto_renders_on_the_cpu_and_says_why(tmp_path, fault, message):
    status, said = render_much(tmp_path, "auto", fault)
    assert status == 0
    assert message in said and "CPU" in said


@pytest.mark.parametrize("backend, expected", [("auto", 0), ("opencl", 1)])
def test_a_driver_that_aborts_in_mid_render(tmp_path, backend, expected):
    program = shutil.copy(BINFOLD, tmp_path)
    shutil.copy(STAND_IN, tmp_path)
    status, said = render_much(tmp_path, backend, "abort", program)
    assert status == expected and "aborted" in said


@pytest.mark.parametrize("fault, message", PROBE_FAULTS)
def test_opencl_fails_with_the_cause_and_no_file(tmp_path, fault, message):
    sound = write(tmp_path / "in.wav", noise(1000, 1))
    status, _, said = run("render", sound, tmp_path / "out.wav", "--ir", sound,
                          "--backend", "opencl", **faulty(tmp_path, fault))
    assert status == 1 and message in said
    assert sorted(p.name for p in tmp_path.iterdir()) == ["control", "in.wav"]


def test_the_helper_is_found_from_where_the_program_really_lies(tmp_path):
    program = tmp_path / "moved here/bin/binfold"
    program.parent.mkdir(parents=True)
    shutil.copy(BINFOLD, program)
    link = tmp_path / "link"
    link.symlink_to(program)
    status, _, said = run("devices", program=link)
    assert status == 1 and "binfold-opencl is missing" in said

    shutil.copytree(HELPER.parent, tmp_path / "moved here/libexec/binfold")
    status, text, _ = run("devices", program=link)
    assert status == 0 and b"Device 0" in text


def test_the_helper_works_with_the_standard_descriptors_closed():
    status, text, _ = run("-c", '"$0" devices <&- 2>&-', BINFOLD, program="sh")
    assert status == 0 and b"Device 0" in text


def test_the_helper_of_another_version_says_so():
    status, _, said = run("--serve=0.0.0/0", program=HELPER)
    assert status == 64 and "same version" in said


def test_only_the_helper_links_opencl():
    def links_opencl(path):
        return b"libOpenCL" in run(path, program="ldd")[1]

    assert links_opencl(HELPER)
    assert not any(map(links_opencl, [BINFOLD, *BUILD.glob("lv2/binfold.lv2/*.so")]))


def test_a_driver_before_opencl_1_2_is_passed_over_with_the_advice_for_mesa():
    clover = {"OCL_ICD_VENDORS": str(BUILD / "tests/simulator/vendors"), "SIMULATED_GPU_OLD": "1"}
    status, text, said = run("devices", **clover)
    assert status == 0 and b"too old" in text and "RUSTICL_ENABLE" in said
    assert json.loads(run("devices", "--json", **clover)[1])["opencl_device"] is None
    status, _, said = run("verify", "--preset", "hall", "--backend", "opencl", "--device", "0",
                          **clover)
    assert status == 1 and "has no OpenCL 1.2" in said and "RUSTICL_ENABLE" in said
