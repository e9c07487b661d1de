"""The .deb and an install to the home folder, each moved elsewhere and then put to work."""

import json
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import types

import numpy as np
import pytest
import sets
import soundfile
import stage
from harness import (BUILD, EXACT_DB, FOR_HOSTS, LV2_PATH, SANITIZER, SOURCE, convolve,
                     decaying_noise, needs_jalv, noise, residual_db)

CMAKE = pathlib.Path(os.environ.get("BINFOLD_CMAKE", shutil.which("cmake")))
TAPS = decaying_noise(48000, 2)


def run(*command, **variables):
    result = subprocess.run(command, env=os.environ | variables, text=True, capture_output=True,
                            timeout=200, cwd="/")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def names(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("no tools for Debian packages")
    folder = tmp_path_factory.mktemp("package")
    run(CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("*.deb"))


@pytest.fixture(scope="module", params=["deb", "home"])
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    root = folder / "root"
    if request.param == "deb":
        run("dpkg-deb", "--extract", request.getfixturevalue("deb"), root)
        prefix, bundle = root / "usr", root / "usr/lib/lv2/binfold.lv2"
    else:
        root.mkdir()
        prefix, bundle = root / ".local", root / ".lv2/binfold.lv2"
        run(CMAKE, "--install", BUILD, "--prefix", prefix, HOME=str(root),
            PATH=f"{pathlib.Path(sys.executable).parent}:{os.environ['PATH']}")
    (folder / "my plugins").mkdir()
    return types.SimpleNamespace(bundle=bundle.rename(folder / "my plugins/binfold.lv2"),
                                 prefix=prefix.rename(folder / "moved prefix"))


@pytest.fixture(scope="module")
def jackd():
    with stage.Jackd("install") as server:
        yield server


def children(process):
    """The programs that a process has started."""
    lists = pathlib.Path(f"/proc/{process.pid}/task").glob("*/children")
    return {pathlib.Path(f"/proc/{pid}/exe").resolve() for found in lists
            for pid in found.read_text().split()}


@pytest.mark.skipif(bool(SANITIZER), reason="a sanitizer's build names its sources")
def test_everything_is_there_and_nothing_points_back_at_the_build(installed):
    assert names(installed.bundle) == names(LV2_PATH / "binfold.lv2")
    files = {name.removesuffix(".gz") for name in names(installed.prefix) if "/doc/" not in name}
    library = {name for name in files if re.match("lib|include", name) and "exec" not in name}
    assert {"libbinfold.so", "libbinfold.so.1", "binfold.h", "binfold.pc", "py.typed"} <= {
        pathlib.Path(name).name for name in library}
    assert files - library == {
        "bin/binfold", "libexec/binfold/binfold-opencl", "share/man/man1/binfold.1",
        "share/bash-completion/completions/binfold", "bin/binfold-desktop",
        "share/binfold/binfold-desktop.service", "libexec/binfold/binfold-sofa",
        "share/bash-completion/completions/binfold-desktop"}
    assert {"copyright", "docs/install.md"} <= names(installed.prefix / "share/doc/binfold")
    programs = [installed.prefix / "bin/binfold", *installed.bundle.iterdir(),
                *(installed.prefix / name for name in library)]
    for path in programs:
        assert bytes(SOURCE) + b"/" not in path.read_bytes(), path
        assert bytes(BUILD) + b"/" not in path.read_bytes(), path


def test_the_package_depends_on_each_library_that_it_links(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path)
    depends = run("dpkg-deb", "--field", deb, "Depends").replace(",", " ").split()
    programs = [path for path in tmp_path.rglob("binfold*")
                if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]
    headers = run("objdump", "--private-headers", *programs).splitlines()
    libraries = {line.split()[1] for line in headers if "NEEDED" in line}
    assert {"libsndfile.so.1", "libOpenCL.so.1"} <= libraries
    owned = run("dpkg", "--search", *(f"*/{library}" for library in libraries)).splitlines()
    for library in libraries:
        owners = {line.split(":")[0] for line in owned if line.endswith(f"/{library}")}
        assert owners & set(depends), library


def test_it_renders_on_opencl(installed, tmp_path):
    sound = noise(20000, 2)
    soundfile.write(tmp_path / "in.wav", sound, 48000, "FLOAT")
    # As on a PATH of links, the helper must be found from the program and not from the link.
    (tmp_path / "link").symlink_to(installed.prefix / "bin/binfold")
    report = run(tmp_path / "link", "render", tmp_path / "in.wav", tmp_path / "out.wav", "--ir",
                 stage.write_filter(tmp_path / "ir.wav", TAPS), "--backend", "opencl", "--json")
    assert json.loads(report)["backend"] == "opencl"
    exact = np.stack([convolve(sound[:, c], TAPS[:, c]) for c in range(2)], axis=1)
    assert residual_db(soundfile.read(tmp_path / "out.wav")[0], exact) < EXACT_DB


def test_it_runs_under_jackd_with_its_own_helper(installed, jackd, tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "BINFOLD", installed.prefix / "bin/binfold")
    ir = stage.write_filter(tmp_path / "ir.wav", TAPS)
    with stage.Client(jackd, "--ir", ir, "--backend", "opencl") as client:
        with stage.Probe(jackd) as probe:
            client.wait_until(lambda status: status["device"]["jobs"])
            probe.play(24000)
            assert probe.take().residual_db(stage.parallel(TAPS)) < EXACT_DB
        assert children(client.process) == {installed.prefix / "libexec/binfold/binfold-opencl"}


@needs_jalv
def test_the_moved_bundle_loads_in_a_host_with_its_own_helper(installed, jackd):
    host = subprocess.Popen(
        ["jalv", "-i", "-c", "backend=2", "-c", "lowcut=20", "urn:binfold:stereo"],
        env=jackd.env | FOR_HOSTS | {"LV2_PATH": str(installed.bundle.parent)},
        stdout=subprocess.DEVNULL)
    try:
        helper = installed.bundle / "binfold-opencl"
        stage.wait_for(lambda: helper in children(host), "the bundle's helper")
    finally:
        stage.stop(host)


@pytest.fixture(scope="module")
def examples(installed, tmp_path_factory):
    """Each is built in another of the two ways."""
    if SANITIZER:
        pytest.skip("they would be built without the sanitizer")
    folder = tmp_path_factory.mktemp("examples")
    sources = installed.prefix / "share/doc/binfold/examples"
    run(CMAKE, "-S", sources, "-B", folder, "-G", "Ninja", CMAKE_PREFIX_PATH=str(installed.prefix))
    run(CMAKE, "--build", folder, "--target", "live")
    found = next(installed.prefix.rglob("binfold.pc")).parent
    flags = run("pkg-config", "--cflags", "--libs", "binfold", "sndfile",
                PKG_CONFIG_PATH=str(found))
    run("cc", sources / "reverb.c", "-o", folder / "reverb", *shlex.split(flags),
        f"-Wl,-rpath,{found.parent}")
    return folder


@pytest.fixture(params=["cpu", "opencl"])
def backend(request):
    return request.param


@pytest.fixture
def ears(tmp_path):
    """A SOFA file, and its paths from a stereo pair."""
    taps = sets.write_circle(tmp_path / "set.sofa", 12, 9000)
    return tmp_path / "set.sofa", taps[[1, -1]]


def test_the_example_renders_through_a_sofa_file(examples, backend, ears, tmp_path):
    sound = noise(50000, 2)
    soundfile.write(tmp_path / "in.wav", sound, 48000, "FLOAT")
    said = run(examples / "reverb", tmp_path / "in.wav", tmp_path / "out.wav", ears[0], "backend",
               backend)
    assert ("on CPU" in said) == (backend == "cpu")
    result = soundfile.read(tmp_path / "out.wav")[0]
    assert residual_db(result, sets.through(sound, ears[1])) < EXACT_DB


@pytest.mark.parametrize("backend, sweep", [("cpu", 0), ("opencl", 0), ("cpu", 2)])
def test_the_example_plays_a_sofa_file_under_jackd(examples, jackd, backend, sweep, ears):
    client = subprocess.Popen(
        [examples / "live", ears[0], str(sweep), "backend", backend, "ir_gain", "0"],
        env=jackd.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def is_there():
        print(file=client.stdin, flush=True)
        return ("on CPU" in client.stdout.readline()) == (backend == "cpu")

    with client:
        stage.wait_for(is_there, backend)
        with stage.Probe(jackd, client="live") as probe:
            recording = probe.take(probe.play(36000))
    assert client.returncode == 0
    if sweep:
        levels = np.sum(np.diff(recording.outputs[9000:35401, 0]).reshape(11, -1) ** 2, axis=1)
        assert levels.max() > 100 * levels.min() > 0
    else:
        paths = {(i, o): ears[1][i, o] for i in range(2) for o in range(2)}
        assert recording.residual_db(paths) < EXACT_DB


def check_python(python, ears, folder, **variables):
    sound = noise(50000, 2)
    np.save(folder / "in.npy", sound)
    run(python, "-B", "-c", f"""if True:
        import binfold, numpy as np
        x = np.load({str(folder / "in.npy")!r})
        np.save({str(folder / "out.npy")!r}, [
            binfold.convolve(x, {str(ears[0])!r}, rate=48000, backend=backend)
            for backend in ("cpu", "opencl")])""", **variables)
    for result in np.load(folder / "out.npy"):
        assert residual_db(result, sets.through(sound, ears[1])) < EXACT_DB


@pytest.mark.skipif(bool(SANITIZER), reason="Python was built without the sanitizer")
def test_python_finds_its_package_and_that_its_library(installed, ears, tmp_path):
    path = next(installed.prefix.glob("lib/*/*/binfold")).parent
    assert f"/usr/{path.relative_to(installed.prefix)}" in sys.path or path == pathlib.Path(
        sysconfig.get_path("purelib", "posix_user", {"userbase": installed.prefix}))
    check_python(sys.executable, ears, tmp_path, PYTHONPATH=str(path))


@pytest.mark.skipif(bool(SANITIZER), reason="it makes a build of its own")
def test_pip_installs_it_from_a_checkout_that_then_goes(ears, tmp_path):
    checkout, python = tmp_path / "checkout", tmp_path / "venv/bin/python"
    shutil.copytree(SOURCE, checkout, ignore=shutil.ignore_patterns("build", ".git", "tests"))
    run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", tmp_path / "venv")
    # Unoptimised, it builds in a third of the time.
    run(python, "-m", "pip", "install", "--no-build-isolation", "--no-index", checkout,
        CMAKE_BUILD_TYPE="None")
    shutil.rmtree(checkout)
    check_python(python, ears, tmp_path)


def test_another_prefix_holds_the_bundle_itself_and_can_be_cleared(tmp_path):
    run(CMAKE, "--install", BUILD, "--prefix", "/opt/audio", DESTDIR=str(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["opt"]
    plugins = run("lv2ls", LV2_PATH=str(next(tmp_path.glob("opt/audio/lib*/lv2"))))
    assert plugins.split() == [
        "urn:binfold:binaural", "urn:binfold:matrix16", "urn:binfold:matrix64",
        "urn:binfold:matrix8", "urn:binfold:mono", "urn:binfold:mono-to-stereo",
        "urn:binfold:stereo"]

    (tmp_path / "opt/audio/bin/another").touch()
    run(CMAKE, "-P", BUILD / "uninstall.cmake", DESTDIR=str(tmp_path))
    assert names(tmp_path) == {"opt/audio/bin/another"}
    assert not list(tmp_path.rglob("binfold*"))
