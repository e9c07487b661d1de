"""The commands that only print: verify, info, presets, --help and --version."""

import os
import pathlib
import re

import numpy as np
import pytest

from commands import FILTER, ON_CPU, RATE, parallel, render, report, run, write
from harness import EXACT_DB, decaying_noise, residual_db

COMMANDS = ["render", "verify", "info", "presets"]


def test_version():
    assert re.fullmatch(rb"binfold \d+\.\d+\.\d+\n", run("--version").stdout)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_is_listed_fits_a_terminal_and_names_each_option_once(name):
    assert f"\n  {name} " in run("--help").stdout.decode()
    text = run(name, "--help").stdout.decode()
    assert text.startswith(f"Usage: binfold {name} ")
    assert max(map(len, text.splitlines())) <= 80
    options = re.findall(r"^  (--[a-z-]+)", text, re.M)
    assert "--json" in options and len(options) == len(set(options))


@pytest.mark.parametrize(
    "words", ["", "reverb", "--fast", "info a.wav", "presets nothing", "verify --backend direct"]
)
def test_wrong_usage(words):
    done = run(*words.split(), status=2)
    assert done.said and not done.stdout


def test_output_that_cannot_be_written_is_a_failure():
    with open("/dev/full", "wb") as full:
        assert "standard output" in run("presets", stdout=full, status=1).said


def test_verify_finds_what_numpy_finds(audio):
    taps = write("ir.wav", decaying_noise(500, 2))
    output, exact = render(*FILTER), parallel(audio, taps)
    errors = np.abs(output - exact)
    result = report("verify", "in.wav", *FILTER)
    assert result["agrees"] and result["checked_samples"] == result["samples"] == exact.size
    assert result["residual_db"] == pytest.approx(residual_db(output, exact), abs=0.01)
    worst = result["worst"]
    assert worst["error"] == pytest.approx(errors.max(), rel=1e-4)
    assert errors[worst["frame"], worst["output"] - 1] == errors.max()
    assert b"checked   all 81000 samples" in run("verify", "in.wav", *FILTER).stdout


def test_verify_makes_its_own_noise():
    words = ["--highcut", 2000, "--phase", "linear", "--rate", 8000, "--inputs", 1, "--dry", -6]
    result = report("verify", *words, "--block", 100, "--latency", 300, *ON_CPU)
    assert (result["input"], result["rate"], result["inputs"]) == (None, 8000, 1)
    assert result["agrees"] and result["residual_db"] < EXACT_DB


def test_verify_allows_for_a_filter_that_removes_the_sound():
    write("in.wav", np.sin(np.arange(20000) * 0.01) * np.hanning(20000))
    write("ir.wav", np.convolve(decaying_noise(500, 1)[:, 0], [1, -2, 1]))
    result = report("verify", "in.wav", *FILTER)
    assert result["agrees"] and result["judged_db"] < EXACT_DB < result["residual_db"]


def test_info_tells_what_was_read():
    taps = np.zeros((1000, 4))
    taps[10, 0], taps[20, 1], taps[300, 2], taps[999, 3] = 0.25, 0.125, -0.5, 0.25
    write("ir.wav", taps, 44100, "PCM_24")
    words = ["info", "--ir", "ir.wav", "--filter-latency", "peak", "--block", 64, "--latency", 128]
    facts = report(*words)
    [source] = facts["sources"]
    assert (source["rate"], source["channels"], source["frames"]) == (44100, 4, 1000)
    assert (facts["rate"], facts["layout"], facts["taps"]) == (44100, "true-stereo", 1000)
    gains = {(path["input"], path["output"]): round(path["gain_db"]) for path in facts["paths"]}
    assert gains == {(1, 1): -12, (1, 2): -18, (2, 1): -6, (2, 2): -12}
    assert facts["peak"] == {"input": 2, "output": 1, "frame": 300, "value": -0.5}
    assert facts["highest_gain_db"] == pytest.approx(-6.02, abs=0.01)
    assert (facts["filter_latency_frames"], facts["live"]["latency_frames"]) == (300, 428)
    for plan in facts["live"], facts["offline"]:
        last = plan["stages"][-1]
        assert last["first_tap"] + last["partitions"] * last["partition_taps"] >= 1000
        assert plan["memory_bytes"] > 0

    text = run(*words).stdout.decode()
    for fact in "24-bit", "44100 Hz", "true-stereo", "2 -> 1", "frame 300", "428 frames", "MiB":
        assert fact in text


def test_info_measures_decay_at_another_rate():
    write("ir.wav", decaying_noise(RATE, 1) * 1e-4 ** np.linspace(0, 1, RATE)[:, None])
    facts = report("info", "--ir", "ir.wav", "--rate", 96000, "--inputs", 3)
    assert (facts["rate"], facts["inputs"]) == (96000, 3)
    assert facts["decay_seconds"] == pytest.approx(0.6, rel=0.05)


@pytest.mark.parametrize(
    "line, seconds",
    [
        ("highpass 20", None),
        ("lowpass 10", None),
        ("lowpass 1000 phase=linear width=10", None),
        ("bandpass 1000 1020", None),
        ("crossover 300 3000 phase=linear", None),
        ("eq 120:-50 300:-7 1800:2 4800:-60", None),
        ("room 1000:200", 0.2),
        ("room 1000:1000 tone=200", 1),
    ],
)
def test_only_a_reverb_has_a_decay_time(line, seconds):
    pathlib.Path("filter.conf").write_text(f"/design/{line}")
    facts = report("info", "--ir", "filter.conf", "--inputs", 1)
    assert facts["decay_seconds"] == (seconds and pytest.approx(seconds, rel=0.15))


def test_info_writes_a_load_of_many_cores_in_full():
    write("ir.wav", decaying_noise(4096, 64))
    words = ["info", "--ir", "ir.wav", "--layout", "packed:64", "--rate", 48000, "--block", 1]
    percent = 100 * report(*words)["live"]["estimated_load"]
    assert percent > 100 and f" {percent:.0f}% of a core" in run(*words).stdout.decode()


@pytest.mark.parametrize("rate", [8000, 16000])
def test_latency_at_the_peak_is_the_file_s_and_not_the_preset_s(rate):
    write("ir.wav", np.eye(801)[400], 8000)
    words = ["info", "--ir", "ir.wav", "--rate", rate, "--filter-latency", "peak", "--preset"]
    assert report(*words, "room")["filter_latency_frames"] == rate // 20
    facts = report(*words, "crossover-2way")
    assert facts["filter_latency_frames"] == facts["peak"]["frame"] > rate // 20


def test_info_on_a_silent_filter():
    write("ir.wav", np.zeros(10))
    assert report("info", "--ir", "ir.wav")["peak"] is None
    assert b"silent" in run("info", "--ir", "ir.wav").stdout


def test_a_filter_that_is_shaped_to_silence_gets_a_warning(audio):
    write("ir.wav", np.eye(1000)[900])
    words = ["render", "in.wav", "out.wav", "--ir", "ir.wav", "--quiet"]
    assert not run(*words).said
    assert "warning: the filter is silent" in run(*words, "--length", 10).said


def test_names_from_files_are_only_text(taps):
    name = b'"\\\x1b[2J\xff\xc3\xa9.wav'
    os.rename("ir.wav", name)
    assert report("info", "--ir", name)["sources"][0]["path"] == '"\\\x1b[2J\ufffdé.wav'
    assert r'"\\x1b[2J\xffé.wav' in run("info", "--ir", name).stdout.decode()


@pytest.mark.parametrize("name, start", [("plot.png", b"\x89PNG"), ("plot.svg", b"<?xml")])
def test_info_draws(taps, name, start):
    run("info", "--ir", "ir.wav", "--plot", name)
    assert pathlib.Path(name).read_bytes().startswith(start)


def warnings_for(text, *options):
    pathlib.Path("filter").write_text(text)
    return report("info", "--ir", "filter", *options)["warnings"]


@pytest.mark.parametrize("line", ["30:12 60:0 length=2", "20:12 20.5:-30 21:12"])
def test_a_curve_that_is_missed_gets_a_warning(line):
    [warning] = warnings_for(f"# Bass\n/design/eq {line}", "--rate", 8000)
    db, hz = map(float, re.search(r"filter: line 2: .* by (.*) dB at (.*) Hz", warning).groups())
    write("in.wav", [1.0], 8000)
    taps = render("--ir", "filter")[:, 0]
    gain = abs(taps @ np.exp(-2j * np.pi * hz / 8000 * np.arange(len(taps))))
    points = np.array([word.split(":") for word in line.split() if ":" in word], float)
    curve = np.interp(np.log(max(hz, 1)), np.log(points[:, 0]), points[:, 1])
    assert db > 6 and db == pytest.approx(abs(20 * np.log10(gain) - curve), rel=0.1)


def test_text_of_integer_samples_gets_a_warning():
    assert not warnings_for("2.5\n-3\n")
    [warning] = warnings_for("1200\n-32768\n45\n")
    assert "very loud, with a gain of up to +91 dB" in warning


def test_the_remedy_for_a_loud_filter_works_where_normalize_does_not():
    taps = np.sin(2 * np.pi * 200 / 48000 * np.arange(480))
    text = "# These are taps\n" + "".join(f"{tap:f}\n" for tap in taps)
    [warning] = warnings_for(text, "--normalize")
    [remedy] = re.findall(r"--[a-z]+", warning)
    assert "very loud" in warning and not warnings_for(text, remedy)


def test_equalizer_apo_s_lines_are_not_misread():
    curve = "GraphicEQ: 200 3; 2000 0"
    assert not warnings_for(f"{curve} in=1 out=1 gain=-3\n{curve} in=2 out=2")
    [warning] = warnings_for(f"{curve} gain=0\n{curve}")
    assert "line 2: this filter's sound is added" in warning
    pathlib.Path("filter").write_text("Preamp: -3 dB\n/design/delay 0")
    assert "/then FILE" in run("info", "--ir", "filter", status=1).said


def test_a_preset_can_be_saved_and_used_as_a_file(audio):
    presets = report("presets")["presets"]
    listed = [line.split()[0] for line in run("presets").stdout.decode().splitlines()]
    assert listed == [preset["name"] for preset in presets] and "booth" in listed
    pathlib.Path("mine.conf").write_bytes(run("presets", "booth").stdout)
    assert np.array_equal(render("--ir", "mine.conf", *ON_CPU), render("--preset=booth", *ON_CPU))
