"""What one job launches, transfers and reads, counted under Oclgrind."""

import functools
import re
import subprocess

import pytest

from harness import BUILD

BLOCK = 64
BIN_BYTES = 8


@functools.cache
def one_job(channels, partitions, steps=1):
    """Oclgrind's report on one job of a dense matrix, planned for a GPU of 80 compute units."""
    shape = [str(n) for n in (channels, BLOCK, partitions, steps)]
    command = ["oclgrind", "--inst-counts", "--compute-units", "80", BUILD / "bin/one_job", *shape]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return report.split("the job\n")[1]


def launches(report):
    return re.findall(r"executed for kernel '(\w+)'", report)


def multiply_bytes(report):
    """All that the multiply loads from global memory, and all that it stores there."""
    counts = report.split("kernel 'multiply")[1].split("Instructions executed")[0]
    assert "memcpy" not in counts and "vload" not in counts, "their bytes would go uncounted"
    moved = dict(re.findall(r"(load|store) global \(([\d,]+) bytes\)", counts))
    return [int(moved[kind].replace(",", "")) for kind in ("load", "store")]


@pytest.mark.parametrize("channels", [1, 2, 16])
def test_a_step_is_one_upload_four_launches_and_one_download(channels):
    report = one_job(channels, 8)
    assert launches(report) == ["forward", "multiply_step", "overlap_add", "inverse"]
    audio = str(channels * BLOCK * 4)
    assert re.findall(r"(\w+load) (\d+)\n", report) == [("upload", audio), ("download", audio)]


def test_a_matrix_of_16_by_16_moves_little_more_than_its_filters():
    filters = 16 * 16 * 8 * BLOCK * BIN_BYTES
    loaded, stored = multiply_bytes(one_job(16, 8))
    print(f"loads {loaded / filters:.3f} and stores {stored / filters:.3f} times the filters")
    # The filters once, and the delay line once for every four outputs.
    assert loaded >= 1.25 * filters
    assert loaded + stored <= 1.5 * filters


def test_eight_steps_in_a_job_read_the_filters_once():
    filters = 2 * 2 * 32 * BLOCK * BIN_BYTES
    report = one_job(2, 32, steps=8)
    assert launches(report) == ["forward", "multiply_steps", "overlap_add", "inverse"]
    # The filters once, and under twice as many bytes of the delay line.
    assert 2 * filters <= multiply_bytes(report)[0] < 3 * filters
