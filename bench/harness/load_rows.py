"""The rows for large filters: the time to load one, and what `binfold info` says of its memory."""

import json
import os
import pathlib
import subprocess
import time
from collections.abc import Callable, Sequence

import numpy as np
import soundfile

from figures import OURS, Bound, Figure, Race, Series
from render_rows import seconds_of
from setting import RATE, Setting

SIZE = 64
BLOCK = 256
PLAYED_FRAMES = 256


def matrix_file(setting: Setting, size: int, taps: int) -> pathlib.Path:
    """Decaying noise on every path, in the packed layout."""
    path = setting.scratch / "matrix.wav"
    random = np.random.default_rng(0)
    envelope = 1e-3 ** (np.arange(taps) / taps) * 4 / np.sqrt(taps * size)
    with soundfile.SoundFile(path, "w", RATE, size, "FLOAT") as file:
        for _ in range(size):
            file.write((random.random((taps, size), np.float32) - 0.5) * envelope[:, None])
        file.flush()
    return path


def loader(setting: Setting) -> Callable[[Setting, str], tuple[float, float]]:
    """A whole process that plays one block. The input is a unit sample on the last channel."""
    size = SIZE
    matrix = matrix_file(setting, size, RATE)
    source, target, config = (setting.scratch / name for name in ("in.wav", "out.wav", "m.conf"))
    unit = np.zeros((PLAYED_FRAMES, size))
    unit[0, -1] = 1
    soundfile.write(source, unit, RATE, "FLOAT")
    exact, _ = soundfile.read(matrix, PLAYED_FRAMES, (size - 1) * RATE)
    lines = [f"/convolver/new {size} {size} {BLOCK} {RATE} 1"]
    for i, o in np.ndindex(size, size):
        lines.append(f"/impulse/read {i + 1} {o + 1} 1 0 {i * RATE} {RATE} {o + 1} {matrix}")
    config.write_text("\n".join(lines) + "\n")
    live = ["--layout", f"packed:{size}", "--block", BLOCK, "--no-tail", "--backend", "cpu"]

    def trial(setting: Setting, name: str) -> tuple[float, float]:
        commands: dict[str, list[object]] = {
            OURS: [setting.program("binfold"), "render", source, target, "--ir", matrix, *live],
            "fconvolver": ["fconvolver", "-T", config, source, target],
        }
        runs = 2 if name == OURS else 1  # in a virtual machine, untouched memory is slow
        for _ in range(runs):
            target.unlink(missing_ok=True)
            seconds = seconds_of(setting, commands[name])
        actual, _ = soundfile.read(target, PLAYED_FRAMES)
        return seconds, float(10 * np.log10(np.sum((actual - exact) ** 2) / np.sum(exact**2)))

    return trial


def speed(setting: Setting) -> list[Figure]:
    trial = loader(setting)
    times = setting.in_turn([OURS, "fconvolver"], lambda name: trial(setting, name))
    remark = "fconvolver reads all channels of the file for each path"
    title = f"Load {SIZE}x{SIZE} paths of 1 s"
    return [Race(title, "s of wall time", 6.5, 13, times, remark=remark)]


def render_peak(setting: Setting, options: Sequence[object], inputs: int) -> int:
    """From a pipe, whose length is unknown, so that a second of input gets a long one's plan."""
    source = setting.scratch / "in.wav"
    soundfile.write(source, np.full((RATE, inputs), 0.01), RATE, "FLOAT")
    kibibytes = setting.scratch / "kibibytes"
    feed = ["ffmpeg", "-v", "error", "-nostdin", "-i", str(source), "-c", "copy", "-f", "wav", "-"]
    with subprocess.Popen(feed, stdout=subprocess.PIPE) as feeder:
        render = [setting.program("binfold"), "render", "-", "/dev/null", *options]
        setting.run(["time", "-f", "%M", "-o", kibibytes, *render], feeder.stdout)
    return int(kibibytes.read_text()) << 10


def jack_peak(setting: Setting, options: Sequence[object]) -> int:
    name = f"binfold-bench-{os.getpid()}"
    jackd = ["jackd", "-n", name, "-d", "dummy", "-r", str(RATE), "-p", str(BLOCK)]
    words = [setting.program("binfold"), "jack", "--server", name, "--reconnect", *options]
    quiet = subprocess.DEVNULL
    with (
        subprocess.Popen(jackd, stdout=quiet, stderr=quiet) as server,
        subprocess.Popen(list(map(str, words)), stdin=quiet, stderr=subprocess.PIPE) as client,
    ):
        try:
            time.sleep(1)
            if server.poll() is not None or not any(b"playing" in x for x in client.stderr or ()):
                raise SystemExit("the JACK server or the client did not start")
            time.sleep(3)  # for whatever the client builds once it plays
            status = pathlib.Path(f"/proc/{client.pid}/status").read_text()
        finally:
            client.terminate()
            client.wait()
            server.terminate()
    return int(status.split("VmHWM:")[1].split()[0]) << 10


def estimate(setting: Setting) -> list[Figure]:
    figures: list[Figure] = []
    for size, taps in (2, 2048), (2, 3 * RATE), (8, RATE), (36, RATE):
        matrix = matrix_file(setting, size, taps)
        options = ["--ir", matrix, "--layout", f"packed:{size}"]
        facts = json.loads(setting.run([setting.program("binfold"), "info", "--json", *options]))
        for command, plan, peak in (
            ("render", "offline", render_peak(setting, options, size)),
            ("jack", "live", jack_peak(setting, options)),
        ):
            said = facts[plan]["memory_bytes"]
            title = f"Error in the memory that info gives for {command}, {size}x{size}, {taps} taps"
            detail = f"{said / 2**20:.1f} MiB for a peak of {peak / 2**20:.1f}"
            figures.append(Bound(title, "%", 10, Series([100 * abs(said / peak - 1)]), detail))
    return figures
