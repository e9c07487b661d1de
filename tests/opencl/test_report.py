"""scripts/gpu-report: a packed build runs from anywhere, and its report says what happened."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import BUILD

SCRIPT = Path(__file__).parents[2] / "scripts/gpu-report"


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack") / "packed"
    subprocess.run([SCRIPT, "pack", BUILD, folder], check=True)
    return folder.rename(folder.with_name("moved here"))


def report(packed, folder, *arguments, **variables):
    done = subprocess.run([packed / "gpu-report", *arguments], cwd=folder,
                          env={**os.environ, "QUICK": "1", **variables})
    return done.returncode, (folder / "binfold-gpu-report.txt").read_text()


def test_the_libraries_go_along_but_not_the_c_runtime(packed):
    names = {path.name.split(".")[0] for path in (packed / "runtime").iterdir()}
    assert {"libOpenCL", "libsndfile", "libsoxr"} <= names and "libc" not in names


def test_the_report_names_the_device_and_has_each_step(packed, tmp_path):
    status, text = report(packed, tmp_path)
    assert status == 0, text
    assert "Device 0" in text and "verify, live: passed" in text
    assert text.count("agrees with the direct sum") == 2


def test_a_step_that_fails_is_in_the_report(packed, tmp_path):
    status, text = report(packed, tmp_path, "31")
    assert status == 1
    assert "verify, offline: FAILED" in text and "no OpenCL device 31" in text


def test_with_no_driver_the_report_says_what_to_do(packed, tmp_path):
    status, text = report(packed, tmp_path, OCL_ICD_VENDORS=str(tmp_path))
    assert status == 2 and "needs its OpenCL driver" in text
