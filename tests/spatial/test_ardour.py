"""Ardour's exports of many channels, through the matrix and the binaural plugins."""

import pathlib

import numpy as np
import pytest

from ardour import Project
from commands import RATE, write
from harness import EXACT_DB, LV2_PATH, convolve, decaying_noise, noise, residual_db
from sets import SURROUND, through, write_circle

TAPS = 9000  # long enough for the device to get a share
PRESET = """
<urn:test:preset> a <http://lv2plug.in/ns/ext/presets#Preset> ;
    <http://lv2plug.in/ns/lv2core#appliesTo> <{}> ;
    <http://www.w3.org/2000/01/rdf-schema#label> "Test" ;
    <http://lv2plug.in/ns/ext/state#state> [ <urn:binfold:ir> <{}> ] .
"""


def matrix16():
    sound = write("sound.wav", noise(RATE // 2, 16) / 4)
    taps = write("filter", decaying_noise(16 * TAPS, 16), format="WAV").reshape(16, TAPS, 16)
    exact = np.column_stack([sum(convolve(sound[:, i], taps[i, :, o]) for i in range(16))
                             for o in range(16)])
    return exact, {"layout": 5}


def binaural():
    sound = write("sound.wav", noise(RATE // 2, 6) / 4)
    taps = write_circle("filter", steps=36, frames=TAPS)
    return through(sound, taps[(np.array(SURROUND) - 20) // 10]), {"speakers": 2, "yaw": 20}


@pytest.mark.parametrize("variant", [matrix16, binaural])
def test_an_export_is_exact_on_the_cpu_and_on_opencl(variant):
    exact, controls = variant()
    home, uri = pathlib.Path.cwd(), f"urn:binfold:{variant.__name__}"
    bundle = home / "presets/test.lv2"
    bundle.mkdir(parents=True)
    (bundle / "manifest.ttl").write_text(PRESET.format(uri, (home / "filter").as_uri()))
    project = Project(home, [LV2_PATH, bundle.parent])
    project.create(home / "sound.wav", TAPS - 1, uri, "urn:test:preset", exact.shape[1])
    for backend in 1, 2:
        project.set_controls(backend=backend, **controls)
        if backend == 2:
            assert project.reopen_and_save()[1] > 0
        residual = residual_db(project.export(), exact)
        print(f"residual {residual:.1f} dB")
        assert residual < EXACT_DB
