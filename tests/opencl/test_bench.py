"""`binfold bench`: what it reports and how it fails. No time is asserted."""

import json
import math
import os
import re
import subprocess

import pytest

from harness import BINFOLD, BUILD, EXACT_DB

ONE_CORE = [min(os.sched_getaffinity(0))]


def bench(*arguments, preexec=None, **environment):
    small = "--seconds", "1", "--matrix", "3", "--instances", "2"
    return subprocess.run([BINFOLD, "bench", *small, *arguments], capture_output=True, text=True,
                          env={**os.environ, **environment}, preexec_fn=preexec)


def check_figures(figures):
    assert figures["error"] is None
    assert -150 < figures["residual_db"] <= EXACT_DB
    trip = figures["round_trip_seconds"]
    assert 0 < trip["p50"] <= trip["p99"] <= trip["max"]
    for rate in "offline_speed", "filter_bytes_per_second", "copy_bytes_per_second":
        assert figures[rate] > 0
    assert [row["block_frames"] for row in figures["live"]] == [64, 256, 1024]
    for row in figures["live"]:
        assert math.isqrt(row["tested_paths"]) ** 2 == row["tested_paths"]
        assert row["paths"] == pytest.approx(row["tested_paths"] * row["tested_speed"], abs=1.01)
    assert [(row["instances"], row["paths"]) for row in figures["paced"]] == [(1, 9), (2, 2)]
    for row in figures["paced"]:
        assert row["played"] and row["host_load"] > 0 and row["audio_load"] > 0


def test_json_has_the_figures_of_the_cpu_and_the_device():
    result = bench("--json", "--device", "0")
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    (device,) = report["devices"]
    check_figures(report["cpu"])
    check_figures(device)
    assert device["index"] == 0 and report["error"] is None
    assert all(row["device_share"] == 0 for row in report["cpu"]["live"])
    assert any(row["device_share"] > 0 for row in device["live"])


def test_with_no_driver_it_measures_the_cpu_and_says_so(tmp_path):
    result = bench(OCL_ICD_VENDORS=str(tmp_path))
    assert result.returncode == 0
    assert "measuring only the CPU" in result.stderr
    labels = re.findall(r"^ +(verified|round trip|offline|bandwidth|paced|\d+)", result.stdout,
                        re.M)
    assert labels == ["verified", "round trip", "offline", "bandwidth", "64", "256", "1024",
                      "paced", "paced"]


def test_a_matrix_that_the_cpu_could_never_carry_is_not_built_there(tmp_path):
    result = bench("--paced", "0.1", "--matrix", "256", "--instances", "1", "--json",
                   preexec=lambda: os.sched_setaffinity(0, ONE_CORE), OCL_ICD_VENDORS=str(tmp_path))
    cpu = json.loads(result.stdout)["cpu"]
    assert [row["played"] for row in cpu["paced"]] == [False, True] and "live" not in cpu


def test_the_simulated_gpu_is_called_modelled():
    result = bench("--paced", "0.1", SIMULATED_GPU_HOLLOW="1",
                   OCL_ICD_VENDORS=str(BUILD / "tests/simulator/vendors"))
    assert result.returncode == 0, result.stderr
    assert re.search(r"\(modelled\)\n +paced +3x3: .*\n +[1-9]\d*% on the device, with standby",
                     result.stdout)


def test_a_device_that_cannot_start_is_named_and_the_cpu_is_still_measured():
    result = bench("--json", "--device", "0", POCL_MAX_WORK_GROUP_SIZE="32")
    report = json.loads(result.stdout)
    if report["devices"][0]["gpu"]:
        pytest.skip("device 0 is not PoCL")
    assert result.returncode == 1
    assert "too small" in result.stderr and "too small" in report["devices"][0]["error"]
    assert "live" not in report["devices"][0]
    check_figures(report["cpu"])


@pytest.mark.parametrize("arguments, status, cause", [
    (["--device", "99"], 1, "99"),
    (["--seconds", "0"], 2, "--seconds"),
    (["file.wav"], 2, "file.wav"),
])
def test_bad_arguments_are_named(arguments, status, cause):
    result = bench(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr
