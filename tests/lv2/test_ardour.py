"""A project's whole life in Ardour. With no plugin its export is dry and still succeeds, so every
test compares samples."""

import collections
import os
import re
import shutil

import numpy as np
import pytest
import soundfile
from ardour import Project
from harness import EXACT_DB, LV2_PATH, convolve, decaying_noise, noise, residual_db

RATE = 48000
SOUND = noise(3 * RATE, 2) / 4
TAPS = decaying_noise(RATE, 4)  # true stereo: LL, LR, RL, RR
EXACT = np.stack([sum(convolve(SOUND[:, i], TAPS[:, 2 * i + o]) for i in range(2))
                  for o in range(2)], axis=1)

PRESET = """
<urn:test:preset> a <http://lv2plug.in/ns/ext/presets#Preset> ;
    <http://lv2plug.in/ns/lv2core#appliesTo> <urn:binfold:stereo> ;
    <http://www.w3.org/2000/01/rdf-schema#label> "Test" ;
    <http://lv2plug.in/ns/ext/state#state> [ <urn:binfold:ir> <{}> ] .
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    home = tmp_path_factory.mktemp("ardour")
    soundfile.write(home / "sound.wav", SOUND, RATE, "FLOAT")
    soundfile.write(home / "a room.wav", TAPS, RATE, "FLOAT")
    bundle = home / "presets/test.lv2"
    bundle.mkdir(parents=True)
    (bundle / "manifest.ttl").write_text(PRESET.format((home / "a room.wav").as_uri()))

    project = Project(home, [LV2_PATH, bundle.parent])
    project.create(home / "sound.wav", len(TAPS) - 1, "urn:binfold:stereo", "urn:test:preset")
    shutil.rmtree(bundle)  # from here on, only the project knows the file
    project.move("moved")
    return project


def assert_exact(samples):
    residual = residual_db(samples, EXACT)
    print(f"residual {residual:.1f} dB")
    assert residual < EXACT_DB


@pytest.mark.parametrize("latency", [0, 4096])
def test_an_export_is_exact_and_aligned(project, latency):
    project.set_controls(backend=0, buffered=int(latency > 0), buffer_frames=4096)
    assert project.reopen_and_save()[0] == latency
    assert_exact(project.export())


def test_a_missing_file_is_silent_and_named_and_outlives_a_save(project):
    project.set_controls(backend=0, buffered=0)
    away = (project.home / "a room.wav").rename(project.home / "away")
    try:
        project.reopen_and_save()
        log = project.log.read_text()
        samples = project.export()
    finally:
        away.rename(project.home / "a room.wav")
    assert not samples.any()
    *older, _ = sorted(project.folder.glob("plugins/*/state*"), key=os.path.getmtime)
    for state in older:
        shutil.rmtree(state)  # as Ardour's clean-up does
    assert re.search("binfold: .*a room", log), log
    assert_exact(project.export())


def bytes_streamed(trace):
    """What PoCL says was read back from queues that ran kernels for job after job. The self-test
    and the measurements before it use a queue only a few times, or for a few bytes."""
    reads = collections.defaultdict(list)
    for queue, size in re.findall(r"CQ (\d+) \| read_buffer \| complete .* size=(\d+)", trace):
        reads[queue].append(int(size))
    kernels = collections.Counter(re.findall(r"CQ (\d+) \| ndrange_kernel \| complete", trace))
    return sum(sum(sizes) for queue, sizes in reads.items() if kernels[queue] > len(sizes) > 5)


@pytest.mark.parametrize("latency", [0, 32768])
def test_an_export_on_opencl_is_exact_and_the_kernels_did_the_work(project, latency):
    project.set_controls(backend=2, buffered=int(latency > 0), buffer_frames=32768)
    reported, share = project.reopen_and_save()
    print(f"{share:.0f}% of the taps on the device")
    assert reported == latency
    assert share == 100 if latency else 0 < share < 100

    trace = project.home / f"trace-{latency}"
    assert_exact(project.export(POCL_TRACING="text", POCL_TRACING_OPT=str(trace)))
    assert bytes_streamed(trace.read_text()) >= SOUND.nbytes
