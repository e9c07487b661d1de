"""Real filter files, with audio at their own rates, on the CPU and on OpenCL."""

import pytest
import soundfile

from commands import assert_exact, parallel, read, report, run, write
from harness import EXACT_DB, FIELD, decaying_noise, needs_field, noise

FILES = {
    "cab_80s_UK_001.wav": 1,
    "cab_Vintage_US_002.wav": 1,
    "reverb_Rymer_4ch_96k.wav": 2,
    "reverb_St. Margaret's Church.wav": 2,
    "truestereo_MLV-00256_44k.wav": 2,
    "truestereo_MLV-22000_48k.wav": 2,
}


def check(path, inputs, backend):
    taps, rate = soundfile.read(path, always_2d=True)
    audio = write("in.wav", noise(8000, inputs), rate)
    if taps.shape[1] == 4:
        exact = parallel(audio[:, [0, 0]], taps[:, :2]) + parallel(audio[:, [1, 1]], taps[:, 2:])
    else:
        channels = max(inputs, taps.shape[1])
        exact = parallel(*(x.repeat(channels // x.shape[1], axis=1) for x in (audio, taps)))
    words = ["--ir", path, "--backend", backend]
    rendered = report("render", "in.wav", "out.wav", *words)
    assert_exact(read("out.wav"), exact)
    verified = report("verify", "in.wav", *words)
    assert verified["residual_db"] <= EXACT_DB
    for result in rendered, verified:
        assert (result["backend"], result["device_jobs"] > 0) == (backend, backend == "opencl")


@needs_field
@pytest.mark.parametrize("backend", ["cpu", "opencl"])
@pytest.mark.parametrize("name", FILES)
def test_field_files_render_and_verify(name, backend):
    check(FIELD / name, FILES[name], backend)


def test_a_made_up_file_renders_and_verifies_on_opencl():
    write("ir.wav", decaying_noise(5000, 4))
    check("ir.wav", 2, "opencl")


def test_a_device_that_was_asked_for_and_is_not_used_gets_a_warning():
    write("ir.wav", [0.5, 0.25])
    for options in ["--backend", "opencl", "--block", 64], ["--device", 0]:
        done = run("verify", "--ir", "ir.wav", "--quiet", *options)
        assert "warning: the device is not used: " in done.said
