"""The row for a crossover: binfold and BruteFIR play one config, under a jackd with no sound card.

Each trial is this file again, so that the private server is in no other row's environment.
"""

import contextlib
import json
import os
import pathlib
import signal
import subprocess
import sys
import time
from collections.abc import Iterator

import numpy as np

from figures import OURS, Figure, Race, is_wrong
from setting import RATE, Setting
from turning_rows import connect, cpu_seconds, running, wait_for_ports

PEER = "BruteFIR"
PERIOD = 1024  # and BruteFIR's partition
TAPS = 65536
SECONDS = 6
SERVER = "binfold-crossover"
BANDS = {"low": (0, 300), "mid": (300, 3000), "high": (3000, RATE)}
SIDES = "L", "R"
DRIVERS = [(band, side) for band in BANDS for side in SIDES]


def channels(kind: str, names: list[str]) -> str:
    quoted = [f'"{name}"' for name in names]
    ports = ", ".join(f'""/{name}' for name in quoted)
    return (f'{kind} {", ".join(quoted)} {{ sample: "AUTO"; channels: {len(names)};\n'
            f'  device: "jack" {{ clientname: "crossover"; ports: {ports}; }}; }};\n')


def write_config(folder: pathlib.Path) -> None:
    """Each driver has its own filter: its band of decaying noise, so that no partition is empty."""
    text = (f"sampling_rate: {RATE}; filter_length: {PERIOD},{TAPS // PERIOD}; float_bits: 32;\n"
            f'modules_path: "/usr/lib/brutefir"; convolver_config: "{folder}/wisdom";\n'
            "overflow_warnings: false; show_progress: false;\n"
            + channels("input", [f"in_{side}" for side in SIDES])
            + channels("output", [f"{band}_{side}" for band, side in DRIVERS]))
    hz = np.fft.rfftfreq(TAPS, 1 / RATE)
    envelope = 1e-3 ** (np.arange(TAPS) / TAPS) * 2 / np.sqrt(TAPS)
    for seed, (band, side) in enumerate(DRIVERS):
        name, (low, high) = f"{band}_{side}", BANDS[band]
        spectrum = np.fft.rfft(np.random.default_rng(seed).standard_normal(TAPS))
        taps = np.fft.irfft(spectrum * (hz >= low) * (hz < high)) * envelope
        taps.astype("<f4").tofile(folder / f"{name}.pcm")
        text += (f'coeff "{name}" {{ filename: "{folder}/{name}.pcm"; format: "FLOAT_LE"; }};\n'
                 f'filter "{name}" {{ from_inputs: "in_{side}"; to_outputs: "{name}"; '
                 f'coeff: "{name}"; }};\n')
    (folder / "config").write_text(text)


def compare(folder: pathlib.Path) -> tuple[float, int]:
    """The worst driver's residual from a convolution in doubles, once the filter is full, and the
    frames by which the outputs lag."""
    rows = np.fromfile(folder / "recording", np.float32)
    columns = 2 + len(SIDES) + len(DRIVERS)
    rows = rows[:len(rows) - len(rows) % columns].reshape(-1, columns).astype(float)
    frames, first = len(rows), TAPS + 4 * PERIOD
    if frames < SECONDS * RATE or (np.diff(rows[:, 0]) != 1).any():
        sys.exit("the server lost cycles; run the row on a quiet machine")
    size = 1 << (frames + TAPS).bit_length()
    exact = np.column_stack([
        np.fft.irfft(np.fft.rfft(rows[:, 2 + SIDES.index(side)], size)
                     * np.fft.rfft(np.fromfile(folder / f"{band}_{side}.pcm", "<f4"), size))
        for band, side in DRIVERS])

    def residual_db(lag: int) -> float:
        wanted = exact[slice(first - lag, frames - lag)]
        errors = np.sum((rows[first:, -len(DRIVERS):] - wanted) ** 2, axis=0)
        return float(10 * np.log10(np.max(errors / np.sum(wanted**2, axis=0))))

    return min((residual_db(lag), lag) for lag in range(0, 4 * PERIOD, PERIOD))


def crossover(setting: Setting) -> list[Figure]:
    folder = setting.scratch / "crossover"
    folder.mkdir(exist_ok=True)
    write_config(folder)
    lags = {}

    def measure(name: str) -> tuple[float, float | None]:
        [report] = setting.reports([sys.executable, "-B", __file__, name, folder,
                                    setting.program("binfold"), setting.program("bench-probe")])
        residual, lags[name] = compare(folder)
        return report["cpu_percent"], residual

    cpu = setting.in_turn([OURS, PEER], measure)
    if is_wrong(PEER, cpu[PEER]):
        sys.exit(f"BruteFIR did not play the config: residual {cpu[PEER].residual_db:.0f} dB")
    title = f"Stereo 3-way crossover under JACK, {TAPS:,} taps, {PERIOD:,} frames"
    remark = f"binfold's outputs lag by {lags[OURS]} frames, and BruteFIR's by {lags[PEER]}"
    return [Race(title, "% of a core", 1, 2, cpu, remark=remark)]


@contextlib.contextmanager
def running_as_group(*command: object) -> Iterator[int]:
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            yield process.pid
        finally:
            for ending in signal.SIGTERM, signal.SIGKILL:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, ending)
                    time.sleep(0.5)


def members_of(group: int) -> list[int]:
    """BruteFIR's filters run in processes that it disowns, so they are not among its children."""
    members = []
    for path in pathlib.Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError):
            members += [int(path.name)] if os.getpgid(int(path.name)) == group else []
    return members


def trial(name: str, folder: str, binfold: str, probe: str) -> None:
    os.environ.update(JACK_DEFAULT_SERVER=SERVER, JACK_NO_START_SERVER="1", XDG_STATE_HOME=folder,
                      JACK_NO_AUDIO_RESERVATION="1", XDG_RUNTIME_DIR=folder)
    os.chdir(folder)
    command = ([binfold, "jack", "--ir", "config", "--backend", "cpu", "--quiet"] if name == OURS
               else ["brutefir", "-quiet", "-nodefault", "config"])
    inputs = [f"crossover:in_{side}" for side in SIDES]
    outputs = [f"crossover:{band}_{side}" for band, side in DRIVERS]
    with contextlib.ExitStack() as stack:
        stack.enter_context(running("jackd", "-n", SERVER, "-S", "-t", 20000, "-d", "dummy", "-r",
                                    RATE, "-p", PERIOD))
        wait_for_ports("system:playback_1", 1)
        group = stack.enter_context(running_as_group(*command))
        wait_for_ports(outputs[-1], 1)
        connect(inputs[0], "system:capture_1")  # which is silent, and succeeds once it is active
        time.sleep(1)  # BruteFIR passes silence while it starts
        with open("recording", "wb") as recording, subprocess.Popen(
                [probe, "noise", *inputs, "--", *outputs], stdin=subprocess.PIPE, stdout=recording):
            time.sleep(0.5 + TAPS / RATE)  # for the sound to fill the filters
            members = members_of(group)
            start, used = time.monotonic(), sum(map(cpu_seconds, members))
            time.sleep(SECONDS)
            percent = 100 * (sum(map(cpu_seconds, members)) - used) / (time.monotonic() - start)
    print(json.dumps({"cpu_percent": percent}))


if __name__ == "__main__":
    trial(*sys.argv[1:])
