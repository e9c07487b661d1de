"""A project's whole life in Ardour. With no plugin its export is dry and still succeeds, so every
test compares samples."""

import collections
import copy
import os
import pathlib
import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from ardour import Project
from harness import BINFOLD, EXACT_DB, LV2_PATH, convolve, decaying_noise, noise, residual_db

RATE = 48000
LIVE_DB = -110  # the live stage against the same cuts in the taps
SOUND = noise(3 * RATE, 2) / 4
TAPS = decaying_noise(RATE, 4)  # true stereo: LL, LR, RL, RR
EXACT = np.stack([sum(convolve(SOUND[:, i], TAPS[:, 2 * i + o]) for i in range(2))
                  for o in range(2)], axis=1)

PRESET = """
<urn:test:preset> a <http://lv2plug.in/ns/ext/presets#Preset> ;
    <http://lv2plug.in/ns/lv2core#appliesTo> <urn:binfold:stereo> ;
    <http://www.w3.org/2000/01/rdf-schema#label> "Test" ;
    <http://lv2plug.in/ns/ext/state#state> [ {} ] .
"""


def new_project(home, **files):
    """With the plugin on SOUND, and a file under each of these keys of its state."""
    soundfile.write(home / "sound.wav", SOUND, RATE, "FLOAT")
    bundle = home / "presets/test.lv2"
    bundle.mkdir(parents=True)
    state = " ; ".join(f"<urn:binfold:{key}> <{path.as_uri()}>" for key, path in files.items())
    (bundle / "manifest.ttl").write_text(PRESET.format(state))

    project = Project(home, [LV2_PATH, bundle.parent])
    project.create(home / "sound.wav", len(TAPS) - 1, "urn:binfold:stereo", "urn:test:preset")
    shutil.rmtree(bundle)  # from here on, only the project knows the files
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    home = tmp_path_factory.mktemp("ardour")
    soundfile.write(home / "a room.wav", TAPS, RATE, "FLOAT")
    project = new_project(home, ir=home / "a room.wav")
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


def test_a_config_and_a_second_file_export_the_same_when_moved_and_as_an_archive(tmp_path):
    # All three sound files have one name, and the even blend of config and file is TAPS.
    library = tmp_path / "library"
    near, far = TAPS + TAPS[:, ::-1], TAPS - TAPS[:, ::-1]
    for folder, taps in {"from 0": near[:, :2], "from 1": near[:, 2:], "far": far}.items():
        (library / folder).mkdir(parents=True)
        soundfile.write(library / folder / "room.wav", taps, RATE, "FLOAT")
    (library / "near.conf").write_text(f"/convolver/new 2 2 64 {len(TAPS)}\n" + "".join(
        f'/impulse/read {i + 1} {o + 1} 1 0 0 0 {o + 1} "from {i}/room.wav"\n'
        for i in range(2) for o in range(2)))
    project = new_project(tmp_path, ir=library / "near.conf", second=library / "far/room.wav")
    project.move("deeper/down/moved")
    assert_exact(project.export())

    project.move("project")  # where its links hold again
    project.archive("archive")
    shutil.rmtree(library)
    shutil.rmtree(tmp_path / "project")
    assert_exact(project.export())


def test_raw_cabinets_play_at_the_inputs_level_also_after_a_reset(tmp_path):
    for name, gain in ("near", 200), ("far", 30):
        soundfile.write(tmp_path / f"{name}.wav", gain * TAPS[:2000, :2], RATE, "FLOAT")
    project = new_project(tmp_path, ir=tmp_path / "near.wav", second=tmp_path / "far.wav")

    def gain_db():
        return 10 * np.log10(np.mean(project.export()[:len(SOUND)] ** 2) / np.mean(SOUND ** 2))

    assert abs(gain_db()) < 1
    project.set_controls(match=1, wet=-12)
    assert abs(gain_db() + 12) < 1
    project.reset_parameters()
    assert abs(gain_db()) < 1


def test_automation_is_exported_as_it_was_drawn(project, tmp_path):
    lanes = {"lowcut": (9, 200, 600), "predelay": (6, 5, 30), "length": (8, 300, 900)}
    begin, end = RATE, 3 * RATE // 2
    project.set_controls(backend=1, buffered=0)
    automated = copy.copy(project)
    automated.archive("automated")
    automated.automate({index: [(0, first), (begin, first), (end, last), (len(EXACT), last)]
                        for index, first, last in lanes.values()})
    for symbol in lanes:
        assert "NotAutomatable" not in automated.control_flags(symbol)
    samples = automated.export()

    def render(which):
        options = [word for symbol, lane in lanes.items() for word in (f"--{symbol}", lane[which])]
        subprocess.run(map(str, [BINFOLD, "render", project.home / "sound.wav", tmp_path / "r.wav",
                                 "--ir", project.home / "a room.wav", *options]), check=True)
        return soundfile.read(tmp_path / "r.wav")[0]

    before, after = render(1), render(2)
    early, late = slice(0, begin - 8192), slice(end + RATE // 2, len(SOUND) + RATE // 2)
    residuals = residual_db(samples[early], before[early]), residual_db(samples[late], after[late])
    print("residuals {:.1f} and {:.1f} dB".format(*residuals))
    assert max(residuals) < LIVE_DB
    # On the way the level is between the two.
    for first in range(begin, end, RATE // 10):
        now, *ends = (10 * np.log10(np.mean(x[first:first + RATE // 10] ** 2))
                      for x in (samples, before, after))
        assert min(ends) - 1 < now < max(ends) + 1


@pytest.mark.parametrize("phase", [0, 1])
def test_a_project_of_the_first_release_exports_as_it_did(tmp_path, phase):
    """Every control is off its default. Ardour made the project and the exports with release 0.1,
    so they are never to be made again."""
    saved = pathlib.Path(__file__).parent / "ardour-v1"
    project = Project(tmp_path, [LV2_PATH])
    shutil.copytree(saved / "project", project.folder)
    project.set_controls(phase=phase)
    residual = residual_db(project.export(), soundfile.read(saved / f"phase-{phase}.wav")[0])
    print(f"residual {residual:.1f} dB")
    assert residual < (EXACT_DB if phase else LIVE_DB)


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
    assert share == 100 if latency else 0 < share < 100, project.log.read_text()

    trace = project.home / f"trace-{latency}"
    assert_exact(project.export(POCL_TRACING="text", POCL_TRACING_OPT=str(trace)))
    assert bytes_streamed(trace.read_text()) >= SOUND.nbytes
