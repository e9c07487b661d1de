"""scripts/gpu-report: a packed build runs from anywhere, and its report says what happened."""

import os
import re
import signal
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


def test_a_report_that_is_killed_has_the_steps_so_far(packed, tmp_path):
    with subprocess.Popen([packed / "gpu-report"], cwd=tmp_path, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "TMPDIR": str(tmp_path)},
                          start_new_session=True) as running:
        assert running.stdout.readline().startswith("verify, offline: passed")
        os.killpg(running.pid, signal.SIGKILL)
    text = (tmp_path / "binfold-gpu-report.txt").read_text()
    assert "Device 0" in text and "agrees with the direct sum" in text


def test_the_telling_steps_take_under_eight_minutes_at_worst():
    steps = re.search(r"under 8 minutes.\n(.*?)\n\n", SCRIPT.read_text(), re.S)[1]
    limits = re.findall(r'(?:step (?:"[^"]*"|\S+)|pace_matrix \S+ \d+) (\d+)', steps)
    assert "bench" in steps and len(limits) == 5
    assert sum(int(limit) + 2 for limit in limits) < 480


def test_a_driver_in_nvidias_folder_of_a_container_is_found(packed, tmp_path):
    driver = (BUILD / "tests/simulator/vendors/simulated.icd").read_text().strip()
    (tmp_path / "libnvidia-opencl.so.1").symlink_to(driver)
    status, text = report(packed, tmp_path, NVIDIA_LIBRARIES=str(tmp_path))
    assert status == 0, text
    assert re.search("imulated.*\n.*\n.*\n  the default for --backend opencl, and for auto", text)
