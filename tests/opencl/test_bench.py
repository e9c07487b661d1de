"""`binfold bench`: what it reports and how it fails. Nothing here depends on speed."""

import json
import math
import os
import re
import subprocess

import pytest

from harness import BINFOLD, EXACT_DB


def bench(*arguments, **environment):
    return subprocess.run([BINFOLD, "bench", "--seconds", "1", *arguments], capture_output=True,
                          text=True, env={**os.environ, **environment})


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
    labels = re.findall(r"^ +(verified|round trip|offline|bandwidth|\d+)", result.stdout, re.M)
    assert labels == ["verified", "round trip", "offline", "bandwidth", "64", "256", "1024"]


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
