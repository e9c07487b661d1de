"""Compares this build with another of binfold, as the median ratio of runs made in pairs."""

import dataclasses
import itertools
import pathlib
import statistics
from collections.abc import Callable, Iterator

import numpy as np

import batch_rows
import client_rows
import load_rows
import moving_rows
import render_rows
import turning_rows
from figures import OUR_RESIDUAL_DB, OURS
from live_rows import Project, Size, flat_out, host
from setting import Setting, Trial


Costs = Callable[[Setting], tuple[dict[str, float], float | None]]  # by title, and the residual


def plugins(row: str, project: Project) -> Costs:
    def trial(setting: Setting) -> tuple[dict[str, float], float]:
        report = host(setting, OURS, project)
        tail = float(np.percentile(report["callback_microseconds"], 99.9))
        return {row: report["cpu_percent"], "  99.9th percentile": tail}, report["residual_db"]

    return trial


def listener(circle: pathlib.Path) -> Costs:
    def trial(setting: Setting) -> tuple[dict[str, float], None]:
        report = turning_rows.measure(setting, OURS, circle)
        return {f"a head, {way}": report[way] for way in ("still", "turning")}, None

    return trial


def titled(title: str, single: Trial) -> Costs:
    def trial(setting: Setting) -> tuple[dict[str, float], float | None]:
        cost, residual_db = single(setting)
        return {title: cost}, residual_db

    return trial


def trials(row: str, setting: Setting, work: Project | Size | None) -> Iterator[Costs]:
    """The rows that measure a cost. The others are ratios within one build."""
    if isinstance(work, Project):
        yield plugins(row, work)
    elif row == "turning" and (circle := turning_rows.circle_file(setting)):
        yield listener(circle)
    else:
        yield from itertools.starmap(titled, single_trials(row, setting, work))


def single_trials(row: str, setting: Setting, work: Size | None) -> Iterator[tuple[str, Trial]]:
    if isinstance(work, Size):
        size = work
        yield row, lambda s: flat_out(s, OURS, size, "cpu_percent")
    elif row == "moving":
        for block in 64, 1024:
            for symbol in moving_rows.SWEEPS:
                yield f"moving {symbol}, {block} frames", moving_rows.sweeper(symbol, block)
    elif row == "client":
        folder = client_rows.prepare(setting, client_rows.CABINET)
        yield row, lambda s: client_rows.measure(s, OURS, client_rows.CABINET, folder)[:2]
    elif row == "render":
        yield row, lambda s: render_rows.timed_render(s, OURS, 10 * render_rows.MINUTE)
    elif row == "footprint":
        live = ["--block", 64, "--no-tail"]
        yield "ready to play", lambda s: render_rows.timed_render(s, OURS, 64, live)
    elif row == "batch":
        data = batch_rows.DataSet(setting, 48000)
        yield row, lambda s: data.trial(batch_rows.binfold(s), batch_rows.CLIPS)
    elif row == "load":
        load = load_rows.loader(setting)
        yield row, lambda s: load(s, OURS)


def compare(row: str, setting: Setting, work: Project | Size | None, other: pathlib.Path) -> bool:
    """Prints a line for each cost. Returns false if any output was wrong."""
    sides = [setting, dataclasses.replace(setting, build=other)]
    is_right = True
    for trial in trials(row, setting, work):
        runs: tuple[list[dict[str, float]], list[dict[str, float]]] = [], []
        for pair in range(setting.repeats):
            for side in (pair % 2, 1 - pair % 2):  # each goes first in turn
                costs, residual_db = trial(sides[side])
                runs[side].append(costs)
                is_right &= residual_db is None or residual_db <= OUR_RESIDUAL_DB
        for title in runs[0][0]:
            ratios = sorted(ours[title] / theirs[title] for ours, theirs in zip(*runs))
            ours, theirs = (statistics.median(run[title] for run in side) for side in runs)
            print(f"{title:<30}{ours:8.3g} against {theirs:<8.3g}{statistics.median(ratios):5.2f}x "
                  f"({ratios[0]:.2f} to {ratios[-1]:.2f}){'' if is_right else ', WRONG'}",
                  flush=True)
    return is_right
