"""The bundle under the LV2 tools."""

import os
import re
import subprocess

import pytest
import soundfile
from harness import BINFOLD, EXACT_DB, FOR_HOSTS, LV2_PATH, noise, residual_db

BUNDLE = LV2_PATH / "binfold.lv2"
PLUGINS = ["urn:binfold:mono", "urn:binfold:mono-to-stereo", "urn:binfold:stereo",
           "urn:binfold:matrix8", "urn:binfold:matrix16", "urn:binfold:matrix64",
           "urn:binfold:binaural"]
ENVIRONMENT = os.environ | {"LV2_PATH": str(LV2_PATH)}


def run(*command):
    variables = ENVIRONMENT | (FOR_HOSTS if command[0] in ("lv2apply", "lv2bench") else {})
    result = subprocess.run(command, env=variables, text=True, timeout=200,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == 0, result.stdout
    return result.stdout


def test_the_turtle_validates():
    # The validator exits 0 on a syntax error, so it must have nothing else to say.
    output = run("lv2_validate", *BUNDLE.glob("*.ttl"))
    assert re.fullmatch(r"(Skipping file /usr/.*\n)*Found 0 errors among .*\n", output), output


def test_only_the_entry_point_is_exported():
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", BUNDLE / "binfold.so")
    assert symbols.split() == ["lv2_descriptor"]


def test_no_driver_or_window_library_comes_with_the_plugin():
    assert not re.search("OpenCL|X11|cairo|fftw", run("ldd", BUNDLE / "binfold.so"))


def test_lv2apply_gives_what_the_command_gives(tmp_path):
    """It offers no features, and runs a frame at a time."""
    sound, applied, rendered = (tmp_path / name for name in ("in.wav", "a.wav", "b.wav"))
    soundfile.write(sound, noise(48000, 2), 48000, "FLOAT")
    run("lv2apply", "-i", sound, "-o", applied, "-c", "lowcut", "300", "-c", "wet", "-3",
        PLUGINS[2])
    run(BINFOLD, "render", sound, rendered, "--lowcut", "300", "--wet", "-3", "--no-tail",
        "--backend", "direct", "--format", "f64")
    assert residual_db(soundfile.read(applied)[0], soundfile.read(rendered)[0]) < EXACT_DB


@pytest.mark.parametrize("plugin", PLUGINS)
def test_lv2bench_runs_it(plugin):
    # It exits 0 when it skips a plugin, but then prints no time.
    assert re.search(rf"^[0-9.]+\s+{plugin}$", run("lv2bench", "-n", "65536", plugin), re.M)
