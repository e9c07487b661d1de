"""The kernels compile for real GPUs, with nothing spilled from registers to memory."""

import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

KERNELS = Path(__file__).parents[2] / "kernels"
OPTIONS = ["-cl-std=CL1.2", "-cl-denorms-are-zero", "-DGROUP_BITS=8"]
CLANG = ["clang-15", "-x", "cl", *OPTIONS, "-w", "-O3", "-Xclang", "-finclude-default-header", "-S"]
NVIDIA_LIBRARY = Path("/usr/lib/clc/nvptx64--nvidiacl.bc")

# It has an array that is indexed at run time, and too large for any GPU's registers.
SPILLING = """
KERNEL void spilling(global float* data, global const uint* order)
{
    float kept[4096];
    for (uint k = 0; k < 4096; ++k) {
        kept[order[k] % 4096] = data[k * get_global_id(0)];
    }
    data[get_global_id(0)] = kept[order[get_global_id(0)] % 4096];
}
"""

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64",
                                reason="Debian has these compilers for x86-64")


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def amd(source, target):
    """Each of these gives, for each kernel, whether it uses private memory."""
    text = run(*CLANG, "-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", source, "-o", "-",
               "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode")
    found = re.findall(r"\.amdhsa_kernel (\w+).*?private_segment_fixed_size (\d+)", text, re.S)
    return {name: size != "0" for name, size in found}


def intel(source, target):
    run("ocloc", "compile", "-q", "-file", source, "-device", target, "-options", " ".join(OPTIONS),
        "--format", "zebin", "-output_no_suffix", "-output", "binary", "-out_dir", source.parent)
    text = (source.parent / "binary").read_bytes().decode("latin-1")
    entries = text.split("\nkernels:\n")[1].split("kernels_misc_info")[0].split("- name:")[1:]
    return {entry.split()[0]: "per_thread_memory_buffers" in entry for entry in entries}


def nvidia(source, target):
    if not shutil.which("ptxas") or not NVIDIA_LIBRARY.exists():
        pytest.skip("NVIDIA's ptxas, or libclc-15, is not installed")
    ptx = source.with_suffix(".ptx")
    run(*CLANG, "-target", "nvptx64--nvidiacl", "-march=sm_75", source, "-o", ptx,
        "-Xclang", "-mlink-builtin-bitcode", "-Xclang", NVIDIA_LIBRARY)
    text = run("ptxas", "-v", f"-arch={target}", ptx, "-o", source.with_suffix(".cubin"))
    print(text)
    found = re.findall(r"entry function '(\w+)'.*?(\d+) bytes stack frame", text, re.S)
    return {name: size != "0" for name, size in found}


@pytest.mark.parametrize("compiler, target", [
    (amd, "gfx906"), (amd, "gfx1030"), (intel, "skl"), (intel, "dg2"),
    (nvidia, "sm_75"), (nvidia, "sm_86"),
])
def test_only_a_kernel_that_is_made_to_spill_does(tmp_path, compiler, target):
    parts = "arguments.h", "common.cl", "fft.cl", "multiply.cl"
    text = "".join((KERNELS / part).read_text() for part in parts) + SPILLING
    source = tmp_path / "all.cl"
    source.write_text(text)
    expected = {name: name == "spilling" for name in re.findall(r"KERNEL void (\w+)", text)}
    assert compiler(source, target) == expected
