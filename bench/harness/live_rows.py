"""The rows for live use: plugins paced in real time, live plans flat out, and the FFTs."""

import collections
import math
from typing import Any

import numpy as np

from figures import OURS, Bound, Figure, Race, Series, growth
from setting import BUILD, RATE, Setting

X42 = "http://gareus.org/oss/lv2/zeroconvolv"
LSP = "http://lsp-plug.in/plugins/lv2/impulse_responses_stereo"
PLUGINS = {
    OURS: ["urn:binfold:stereo", "backend=1", "patch=urn:binfold:ir"],
    "x42": [f"{X42}#CfgStereo", "buffered=0", f"state={X42}#ir"],
    "LSP": [LSP, "dry=0", "cs_l=1", "cs_r=2", f"patch={LSP}/ports#ifn0"],
}
CPU = "% of a core"
# Dry at -12 dB, a pre-delay of 20 ms, and cuts at 80 Hz and 8 kHz. x42 has no cuts.
OUR_TONE = ["dry=-12", "predelay=20", "lowcut=80", "highcut=8000"]
LSP_TONE = ["dry=0.25", "pd_l=20", "pd_r=20", "wpp=1", "lcf=80", "hcf=8000"]
TONES = {
    "gentle": {OURS: [*OUR_TONE, "slope=12"], "LSP": [*LSP_TONE, "lcm=1", "hcm=1"]},
    "steep": {OURS: OUR_TONE, "LSP": [*LSP_TONE, "lcm=3", "hcm=3"]},
}

# Timed stretches are powers of two, so that they hold a whole number of every partition.
PACED_FRAMES = 1 << 18


Project = collections.namedtuple("Project", "instances taps block frames tone",
                                 defaults=[PACED_FRAMES, None])


def host(setting: Setting, plugin: str, project: Project, *more: str) -> dict[str, Any]:
    """Any build's plugin runs in this build's host."""
    uri, *controls = PLUGINS[plugin]
    *size, tone = project
    if tone:
        controls = ["toned", *controls, *TONES[tone][plugin]]
    program = BUILD / "bin/bench-paced"
    [report] = setting.reports([program, uri, setting.scratch, *size, *more, *controls])
    return report


def paced(setting: Setting, project: Project, required: float, goal: float) -> list[Figure]:
    callbacks: dict[str, list[float]] = collections.defaultdict(list)
    is_realtime = []

    def trial(plugin: str) -> tuple[float, float | None]:
        report = host(setting, plugin, project)
        callbacks[plugin] += report["callback_microseconds"]
        is_realtime.append(report["realtime"])
        return report["cpu_percent"], report["residual_db"]

    cpu = setting.in_turn(TONES[project.tone] if project.tone else PLUGINS, trial)
    name = f"{project.taps // RATE} s" if project.taps >= RATE else f"{project.taps:,} taps"
    name += f", {project.tone} cuts" if project.tone else ""
    who = "Plugin" if project.instances == 1 else f"{project.instances} plugins"
    race = Race(f"{who}, {project.block} frames, {name}", CPU, required, goal, cpu)
    race.remark = "run at SCHED_FIFO" if all(is_realtime) else "run without real-time rights"
    figures: list[Figure] = [race]
    if project.taps >= RATE and project.instances == 1:
        # All runs are pooled, as one alone has only four callbacks past this percentile.
        tails = {
            plugin: Series([float(np.percentile(callbacks[plugin], 99.9))], series.residual_db)
            for plugin, series in cpu.items()
        }
        title = f"99.9th-percentile callback, {name}"
        figures.append(Race(title, "µs", 1, 2, tails, is_detail=True))
    return figures


def instances(setting: Setting) -> list[Figure]:
    few, many = (Project(count, 3 * RATE, 128, 1 << 13) for count in (4, 32))
    with_few, unlocked = (host(setting, OURS, project) for project in (few, many))
    locked = host(setting, OURS, many, "lock")
    more_threads = Series([unlocked["threads"] - with_few["threads"]], unlocked["residual_db"])
    counts = f"{with_few['threads']} to {unlocked['threads']} in the process"
    before, after = (Series([run["mebibytes"]], run["residual_db"]) for run in (unlocked, locked))
    return [
        Bound("Threads, from 4 plugins to 32", " more", 2, more_threads, counts),
        growth("Memory of 32 plugins, 3 s, when the host locks it", 1.25, before, after, " MiB"),
    ]


Size = collections.namedtuple("Size", "inputs outputs routing taps block frames")


def flat_out(setting: Setting, convolver: str, size: Size, field: str) -> tuple[float, float]:
    program = setting.program("bench-live-" + convolver.split("-")[0])
    [report] = setting.reports([program, *size])
    return report[field], report["residual_db"]


def matrix(setting: Setting, name: str, size: Size, required: float, goal: float) -> list[Figure]:
    cpu = setting.in_turn(
        [OURS, "zita-convolver"], lambda who: flat_out(setting, who, size, "cpu_percent")
    )
    return [Race(f"{name}, {size.taps // RATE} s, {size.block} frames", CPU, required, goal, cpu)]


def scaling(setting: Setting) -> list[Figure]:
    sizes = {
        "short": Size(2, 2, "parallel", RATE, 64, 1 << 22),
        "long": Size(2, 2, "parallel", 10 * RATE, 64, 1 << 22),
        "few": Size(4, 4, "full", RATE, 128, 1 << 21),
        "many": Size(10, 16, "full", RATE, 128, 1 << 18),
    }
    cpu = setting.in_turn(sizes, lambda name: flat_out(setting, OURS, sizes[name], "cpu_percent"))
    memory = Series()
    size = Size(16, 16, "full", RATE, 128, 1 << 14)
    engine_bytes, residual_db = flat_out(setting, OURS, size, "bytes_per_tap")
    memory.add(engine_bytes + 4, residual_db)
    return [
        growth("Live CPU, stereo, from 1 s to 10 s", 2, cpu["short"], cpu["long"], CPU),
        growth("Live CPU, 1 s, from 16 paths to 160", 10, cpu["few"], cpu["many"], CPU),
        Bound("Memory, 16x16, 1 s", " bytes a tap", 12, memory, "taps, spectra and delay lines"),
    ]


def fft(setting: Setting) -> list[Figure]:
    """The program checks both transforms itself, and fails if one is wrong."""
    sizes: dict[int, dict[str, Series]] = {}
    for _ in range(setting.repeats):
        for report in setting.reports([setting.program("bench_fft")]):
            times = sizes.setdefault(report["points"], {OURS: Series(), "FFTW": Series()})
            times[OURS].add(report["binfold_ns"])
            times["FFTW"].add(report["fftw_ns"])
    races = [
        Race(f"FFT and inverse, {points:,} points", "ns a point", 1, 1.5, times, is_detail=True)
        for points, times in sizes.items()
    ]
    means = {
        name: Series([math.prod(t[name].median for t in sizes.values()) ** (1 / len(sizes))])
        for name in (OURS, "FFTW")
    }
    title = f"FFT and inverse, {min(sizes):,} to {max(sizes):,} points"
    return [*races, Race(title, "ns a point", 1, 1.5, means, remark="geometric means")]
