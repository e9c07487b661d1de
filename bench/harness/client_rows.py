"""The rows for the JACK client: it and a peer play one config, under a jackd with no sound card.

Each trial is this file again, so that the private server is in no other row's environment.
"""

import contextlib
import dataclasses
import json
import os
import pathlib
import signal
import subprocess
import sys
import time
from collections.abc import Iterator

import numpy as np
import soundfile

from figures import OURS, Figure, Race, is_wrong
from setting import BUILD, RATE, Setting
from turning_rows import connect, cpu_seconds, running, wait_for_ports

SECONDS = 6
SERVER = "binfold-client"
SIDES = "L", "R"


@dataclasses.dataclass
class Work:
    title: str
    peer: str
    taps: int
    period: int  # and the peer's partition
    bands: dict[str, tuple[int, int]]

    @property
    def outputs(self) -> list[str]:
        return [f"{band}_{side}" for band in self.bands for side in SIDES]


CABINET = Work("Stereo cabinet", "jconvolver", 2048, 128, {"out": (0, RATE)})
CROSSOVER = Work("Stereo 3-way crossover", "BruteFIR", 65536, 1024,
                 {"low": (0, 300), "mid": (300, 3000), "high": (3000, RATE)})
WORKS = {work.peer: work for work in (CABINET, CROSSOVER)}


def channels(kind: str, names: list[str]) -> str:
    quoted = [f'"{name}"' for name in names]
    ports = ", ".join(f'""/{name}' for name in quoted)
    return (f'{kind} {", ".join(quoted)} {{ sample: "AUTO"; channels: {len(names)};\n'
            f'  device: "jack" {{ clientname: "client"; ports: {ports}; }}; }};\n')


def brutefir_config(work: Work, folder: pathlib.Path) -> str:
    return (f"sampling_rate: {RATE}; filter_length: {work.period},{work.taps // work.period};\n"
            f'modules_path: "/usr/lib/brutefir"; convolver_config: "{folder}/wisdom";\n'
            "float_bits: 32; overflow_warnings: false; show_progress: false;\n"
            + channels("input", [f"in_{side}" for side in SIDES])
            + channels("output", work.outputs)
            + "".join(f'coeff "{name}" {{ filename: "{folder}/{name}.pcm"; '
                      f'format: "FLOAT_LE"; }};\n'
                      f'filter "{name}" {{ from_inputs: "in_{name[-1]}"; to_outputs: "{name}"; '
                      f'coeff: "{name}"; }};\n' for name in work.outputs))


def jconvolver_config(work: Work) -> str:
    return f"/convolver/new 2 2 {work.period} {work.taps}\n" + "".join(
        f"/input/name {port} in_{name[-1]}\n/output/name {port} {name}\n"
        f"/impulse/read {port} {port} 1 0 0 0 1 {name}.wav\n"
        for port, name in enumerate(work.outputs, 1))


def prepare(setting: Setting, work: Work) -> pathlib.Path:
    """Each output has its own filter: its band of decaying noise, so that no partition is empty."""
    folder = setting.scratch / work.peer
    folder.mkdir(exist_ok=True)
    hz = np.fft.rfftfreq(work.taps, 1 / RATE)
    envelope = 1e-3 ** (np.arange(work.taps) / work.taps) * 2 / np.sqrt(work.taps)
    for seed, name in enumerate(work.outputs):
        low, high = work.bands[name[:-2]]
        spectrum = np.fft.rfft(np.random.default_rng(seed).standard_normal(work.taps))
        taps = (np.fft.irfft(spectrum * (hz >= low) * (hz < high)) * envelope).astype("<f4")
        taps.tofile(folder / f"{name}.pcm")
        soundfile.write(folder / f"{name}.wav", taps, RATE, "FLOAT")
    text = brutefir_config(work, folder) if work is CROSSOVER else jconvolver_config(work)
    (folder / "config").write_text(text)
    return folder


def compare(work: Work, folder: pathlib.Path) -> tuple[float, int]:
    """The worst output's residual from a convolution in doubles, once the filter is full, and the
    frames by which the outputs lag."""
    rows = np.fromfile(folder / "recording", np.float32)
    columns = 2 + len(SIDES) + len(work.outputs)
    rows = rows[:len(rows) - len(rows) % columns].reshape(-1, columns).astype(float)
    frames, first = len(rows), work.taps + 4 * work.period
    if frames < SECONDS * RATE or (np.diff(rows[:, 0]) != 1).any():
        sys.exit("the server lost cycles; run the row on a quiet machine")
    size = 1 << (frames + work.taps).bit_length()
    exact = np.column_stack([
        np.fft.irfft(np.fft.rfft(rows[:, 2 + SIDES.index(name[-1])], size)
                     * np.fft.rfft(np.fromfile(folder / f"{name}.pcm", "<f4"), size))
        for name in work.outputs])

    def residual_db(lag: int) -> float:
        wanted = exact[slice(first - lag, frames - lag)]
        errors = np.sum((rows[first:, -len(work.outputs):] - wanted) ** 2, axis=0)
        return float(10 * np.log10(np.max(errors / np.sum(wanted**2, axis=0))))

    return min((residual_db(lag), lag) for lag in range(0, 4 * work.period, work.period))


def measure(setting: Setting, name: str, work: Work,
            folder: pathlib.Path) -> tuple[float, float, int]:
    """The cost, the residual and the lag."""
    [report] = setting.reports([sys.executable, "-B", __file__, name, work.peer, folder,
                                setting.program("binfold"), BUILD / "bin/bench-probe"])
    return report["cpu_percent"], *compare(work, folder)


def client(setting: Setting, work: Work) -> list[Figure]:
    folder = prepare(setting, work)
    lags = {}

    def cost(name: str) -> tuple[float, float | None]:
        percent, residual, lags[name] = measure(setting, name, work, folder)
        return percent, residual

    peer = work.peer
    cpu = setting.in_turn([OURS, peer], cost)
    if is_wrong(peer, cpu[peer]):
        sys.exit(f"{peer} did not play the config: residual {cpu[peer].residual_db:.0f} dB")
    title = f"{work.title} under JACK, {work.taps:,} taps, {work.period:,} frames"
    remark = f"binfold's outputs lag by {lags[OURS]} frames, and {peer}'s by {lags[peer]}"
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


def trial(name: str, peer: str, folder: str, binfold: str, probe: str) -> None:
    os.environ.update(JACK_DEFAULT_SERVER=SERVER, JACK_NO_START_SERVER="1", XDG_STATE_HOME=folder,
                      JACK_NO_AUDIO_RESERVATION="1", XDG_RUNTIME_DIR=folder)
    os.chdir(folder)
    work = WORKS[peer]
    command = {
        OURS: [binfold, "jack", "--ir", "config", "--name", "client", "--backend", "cpu",
               "--quiet"],
        "BruteFIR": ["brutefir", "-quiet", "-nodefault", "config"],
        "jconvolver": ["jconvolver", "-N", "client", "-s", SERVER, "config"],
    }[name]
    inputs = [f"client:in_{side}" for side in SIDES]
    outputs = [f"client:{output}" for output in work.outputs]
    with contextlib.ExitStack() as stack:
        stack.enter_context(running("jackd", "-n", SERVER, "-S", "-t", 20000, "-d", "dummy", "-r",
                                    RATE, "-p", work.period))
        wait_for_ports("system:playback_1", 1)
        group = stack.enter_context(running_as_group(*command))
        wait_for_ports(outputs[-1], 1)
        connect(inputs[0], "system:capture_1")  # which is silent, and succeeds once it is active
        time.sleep(1)  # BruteFIR passes silence while it starts
        with open("recording", "wb") as recording, subprocess.Popen(
                [probe, "noise", *inputs, "--", *outputs], stdin=subprocess.PIPE, stdout=recording):
            time.sleep(0.5 + work.taps / RATE)  # for the sound to fill the filters
            members = members_of(group)
            start, used = time.monotonic(), sum(map(cpu_seconds, members))
            time.sleep(SECONDS)
            percent = 100 * (sum(map(cpu_seconds, members)) - used) / (time.monotonic() - start)
    print(json.dumps({"cpu_percent": percent}))


if __name__ == "__main__":
    trial(*sys.argv[1:])
