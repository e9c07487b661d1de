"""Projects that a release saved still sound as they did. Their filter files are those of inputs.py.
A project that is missing is made and saved when references are recorded."""

import json
import os
import pathlib
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from ardour import Project
from harness import FOR_HOSTS, LV2_PATH, SOURCE
from inputs import sound
from pins import IS_RECORDING

HERE = pathlib.Path(__file__).resolve().parent
CUTS = {"lowcut": 300, "highcut": 5000}
TONE = {"low_shelf": 4, "low_shelf_hz": 300, "high_shelf": -5, "width": 140}

# The plugin, how many inputs are fed, and the files and controls that it was given. The state has
# version 1, unless the name says otherwise.
PROJECTS = {
    "mono": ("mono", 1, dict(ir="mono.wav", predelay=3.3, start=0.2, length=10, fade_in=1, wet=-3,
                             dry=-12, lowcut=200, slope=24)),
    "mono-to-stereo": ("mono-to-stereo", 1, dict(ir="room.wav", decay=140, high_decay=60,
                                                 stretch=80, match=1, pan=20, **TONE)),
    "second-file": ("stereo", 2, dict(ir="cab.wav", second="far.wav", blend=35, align=1, pan=-30,
                                      second_pan=50, second_delay=0.1, match=1, **CUTS)),
    "whole-set": ("stereo", 2, dict(ir="Hall L.wav", whole_set=1, trim_onset=1, normalize=1)),
    "preset": ("stereo", 2, dict(preset="booth", wet=-6, dry=0, predelay=8, sum_inputs=1)),
    "series": ("stereo", 2, dict(ir="series.conf", filter_latency=-1, dry=-6)),
    "raw": ("stereo", 2, dict(ir="s16le.raw", raw_format=3, file_rate=44100, reverse=1)),
    "cuts-alone": ("stereo", 2, dict(slope=12, **CUTS, **TONE)),
    "linear-cuts": ("stereo", 2, dict(ir="cab.wav", phase=1, normalize=1, dry=-9, **CUTS)),
    "normalize-live-cuts": ("stereo", 2, dict(ir="true.wav", normalize=1, predelay=4, **CUTS,
                                              **TONE)),
    "buffered": ("stereo", 2, dict(ir="room.wav", buffered=1, buffer_frames=1024, dry=-6,
                                   filter_latency=100, lowcut=300)),
    "bypassed": ("stereo", 2, dict(ir="late.wav", filter_latency=-1, enabled=0)),
    "binaural-stereo": ("binaural", 2, dict(ir="set.sofa", speakers=0, match=1, yaw=20)),
    # Not all three at once: with Normalize, a cut and a turned head, release 0.1 exports at another
    # level than it plays.
    "binaural-5.1": ("binaural", 6, dict(ir="set.sofa", speakers=2, normalize=1, pitch=25)),
    "binaural-cuts": ("binaural", 4, dict(ir="set.sofa", speakers=1, normalize=1, **CUTS)),
    "binaural-ambisonics": ("binaural", 4, dict(ir="ears.wav", speakers=8, match=1, roll=30)),
    "binaural-hesuvi": ("binaural", 2, dict(ir="hesuvi.wav", speakers=0, match=1)),
    "matrix": ("matrix8", 8, dict(ir="packed8.wav", layout=5, match=1, highcut=9000)),
    "matrix-partly-used": ("matrix8", 2, dict(ir="cross.conf", match=1)),
    "raw-cabinet": ("stereo", 2, dict(ir="loud.wav", wet=-36)),
    "raw-cabinets-matched": ("stereo", 2, dict(ir="loud.wav", second="far.wav", match=1)),
    "one-input-of-two": ("stereo", 2, dict(ir="street.conf")),
    "v2-two-cabinets": ("stereo", 2, dict(ir="loud.wav", second="far.wav", blend=35, wet=-3)),
    "v2-one-input-of-two": ("stereo", 2, dict(ir="street.conf")),
    "v2-text": ("mono", 1, dict(ir="list.txt", length=4)),
    "v2-surround": ("matrix8", 6, dict(ir="true.wav", match=1)),
}
# Controls that are then moved while it plays.
MOVES = {
    "normalize-live-cuts": dict(lowcut=2000, predelay=1, low_shelf=-6),
    "cuts-alone": dict(normalize=1, slope=48),
    "linear-cuts": dict(phase=0),
    "second-file": dict(blend=80, length=8, highcut=2000),
    "binaural-stereo": dict(yaw=-70),
    "matrix": dict(match=0, start=1),
}
TEXTS = ("ir", "second", "preset")


def first_state(subject, uri, given):
    """What a person would write, with only the names."""
    names = " ; ".join(
        f"<urn:binfold:{key}> " + (f'"{name}"' if key == "preset" else
                                   f"<{pathlib.Path(name).resolve().as_uri()}>")
        for key, name in given.items() if key in TEXTS)
    return f"""<{subject}> a <http://lv2plug.in/ns/ext/presets#Preset> ;
        <http://lv2plug.in/ns/lv2core#appliesTo> <{uri}> ;
        <http://www.w3.org/2000/01/rdf-schema#label> "First" ;
        <http://lv2plug.in/ns/ext/state#state> [ {names} ] ."""


def controls_of(given):
    return {key: value for key, value in given.items() if key not in TEXTS}


def keep(source, target):
    """Copies a saved text, without the folders of the machine that saved it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(re.sub(r'(#location\d*> ")[^"]*/', r"\1/nowhere/", source.read_text()))


def host(*jobs):
    variables = os.environ | FOR_HOSTS | {"PYTHONPATH": str(SOURCE / "tests/support")}
    done = subprocess.run([sys.executable, "-B", HERE / "host.py"], input=json.dumps(jobs),
                          env=variables, stdout=subprocess.PIPE, text=True, timeout=200, check=True)
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", PROJECTS)
def test_a_state_plays_live_and_exported_and_after_another_save(references, name):
    variant, channels, given = PROJECTS[name]
    uri, saved = f"urn:binfold:{variant}", HERE / f"states/{name}.ttl"
    np.save("sound.npy", sound(channels, 16000))

    def job(state, output, save=None, moves=None, **controls):
        return dict(uri=uri, state=state, sound="sound.npy", output=f"{output}.npy",
                    controls=controls, moves=moves, save=save)

    if IS_RECORDING and not saved.exists():
        pathlib.Path("first.ttl").write_text(first_state("", uri, given))
        host(job("first.ttl", "first", "saved.ttl", **controls_of(given)))
        keep(pathlib.Path("saved.ttl"), saved)

    shutil.copy(saved, "saved.ttl")
    jobs = [job("saved.ttl", "exported", freewheel=1), job("saved.ttl", "live", "again.ttl"),
            job("again.ttl", "again", freewheel=1)]
    if name in MOVES:
        jobs.append(job("saved.ttl", "moved", moves=MOVES[name], freewheel=1))
    faults = []
    for done, ports in zip(jobs, host(*jobs)):
        key, heard = (f"{name}, moved", np.s_[-4000:]) if done["moves"] else (name, np.s_[:])
        faults += [f"{done['output']}: {fault}" for fault in references.faults(
            key, np.load(done["output"])[heard], latency=ports["latency"], status=ports["status"])]
    assert not faults, "\n".join(faults)


def test_ardour_exports_its_project_as_it_did(references, inputs, tmp_path):
    saved, uri = HERE / "ardour", "urn:binfold:stereo"
    given = dict(ir="cab.wav", second="far.wav", backend=1, blend=35, align=1, match=1, stretch=120,
                 predelay=4, slope=24, dry=-12, buffered=1, buffer_frames=512, **CUTS, **TONE)
    if IS_RECORDING and not saved.exists():
        bundle = tmp_path / "first/presets/first.lv2"
        bundle.mkdir(parents=True)
        (bundle / "manifest.ttl").write_text(first_state("urn:test:first", uri, given))
        first = Project(tmp_path / "first", [LV2_PATH, bundle.parent])
        first.create(inputs / "in2.wav", 4800, uri, "urn:test:first")
        first.set_controls(**controls_of(given))
        first.reopen_and_save()
        state = max(first.folder.glob("plugins/*/state*/state.ttl"), key=os.path.getmtime)
        for path in first.folder / "s.ardour", state:
            keep(path, saved / path.relative_to(first.folder))

    project = Project(tmp_path, [LV2_PATH])
    shutil.copytree(saved, project.folder)
    sounds = project.folder / "interchange/project/audiofiles"
    sounds.mkdir(parents=True)
    shutil.copy("in2.wav", sounds)
    for key in "ir", "second":
        shutil.copy(given[key], next(project.folder.glob("plugins/*/state*")))
    references.check("ardour", project.export())
