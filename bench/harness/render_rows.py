"""The rows for rendering files: speed against the peers, memory, and time to load."""

import pathlib
import subprocess
import time
from collections.abc import Sequence

import numpy as np
import soundfile

from figures import OURS, Bound, Figure, Race, Series, growth
from setting import RATE, Setting

MINUTE = 60 * RATE
TAPS = 10 * RATE
CHECKED_FRAMES = 8192

BRUTEFIR_CONFIG = """
float_bits: 32; sampling_rate: {rate}; filter_length: 131072,4; overflow_warnings: false;
show_progress: false; lock_memory: false; safety_limit: 0; convolver_config: "{folder}/wisdom";
max_dither_table_size: 0; allow_poll_mode: false; monitor_rate: false; powersave: false;
modules_path: "/usr/lib/brutefir"; sdf_length: -1;
coeff 0 {{ filename: "{folder}/taps0.raw"; format: "FLOAT_LE"; }};
coeff 1 {{ filename: "{folder}/taps1.raw"; format: "FLOAT_LE"; }};
input 0, 1 {{ device: "file" {{ path: "{source}"; skip: {skip}; }};
              sample: "FLOAT_LE"; channels: 2; }};
output 0, 1 {{ device: "file" {{ path: "{target}"; }};
               sample: "FLOAT_LE"; channels: 2; dither: false; }};
filter 0 {{ from_inputs: 0; to_outputs: 0; coeff: 0; }};
filter 1 {{ from_inputs: 1; to_outputs: 1; coeff: 1; }};
"""


def noise(frames: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).random((frames, 2), np.float32) - np.float32(0.5)


def filter_file(setting: Setting) -> pathlib.Path:
    path = setting.scratch / "filter.wav"
    if not path.exists():
        envelope = 1e-3 ** (np.arange(TAPS) / TAPS) * 4 / np.sqrt(TAPS)
        soundfile.write(path, noise(TAPS, 0) * envelope[:, None], RATE, "FLOAT")
    return path


def audio_file(setting: Setting, frames: int) -> pathlib.Path:
    path = setting.scratch / f"noise-{frames}.wav"
    if not path.exists():
        with soundfile.SoundFile(path, "w", RATE, 2, "FLOAT") as file:
            for start in range(0, frames, MINUTE):
                file.write(noise(min(MINUTE, frames - start), 1 + start))
            file.flush()  # or the kernel would write it back in the middle of someone's run
    return path


def residual_db(setting: Setting, source: pathlib.Path, target: pathlib.Path, gain: float) -> float:
    """At the start, the middle and the end of the input, against a convolution in doubles."""
    taps, _ = soundfile.read(filter_file(setting))
    frames = soundfile.info(source).frames
    is_raw = target.suffix == ".raw"
    raw = {"samplerate": RATE, "channels": 2, "subtype": "FLOAT"} if is_raw else {}
    error = energy = 0.0
    for start in (0, frames // 2, max(frames - CHECKED_FRAMES, 0)):
        stop = min(start + CHECKED_FRAMES, frames)
        first = max(start - TAPS, 0)
        signal, _ = soundfile.read(source, start=first, stop=stop)
        size = 1 << (TAPS + CHECKED_FRAMES).bit_length() + 1
        product = np.fft.rfft(signal, size, axis=0) * np.fft.rfft(taps, size, axis=0)
        exact = np.fft.irfft(product, axis=0)[slice(start - first, stop - first)]
        actual, _ = soundfile.read(target, start=start, stop=stop, fill_value=0, **raw)
        error += float(np.sum((actual / gain - exact) ** 2))
        energy += float(np.sum(exact**2))
    return float(10 * np.log10(error / energy))


def binfold(setting: Setting, source: object, target: object) -> list[object]:
    options = ["--ir", filter_file(setting), "--backend", "cpu"]
    return [setting.program("binfold"), "render", source, target, *options]


def ffmpeg(setting: Setting, source: pathlib.Path, target: pathlib.Path) -> list[object]:
    afir = ["-filter_complex", "afir=gtype=none:minp=32768:maxp=32768"]
    return ["ffmpeg", "-i", source, "-i", filter_file(setting), *afir, "-c:a", "pcm_f32le", target]


def brutefir(setting: Setting, source: pathlib.Path, target: pathlib.Path) -> list[object]:
    taps, _ = soundfile.read(filter_file(setting), dtype="float32")
    for channel in range(2):
        taps[:, channel].copy().tofile(setting.scratch / f"taps{channel}.raw")
    skip = source.stat().st_size - 8 * soundfile.info(source).frames
    config = setting.scratch / "brutefir.conf"
    names = {"folder": setting.scratch, "source": source, "target": target}
    config.write_text(BRUTEFIR_CONFIG.format(rate=RATE, skip=skip, **names))
    return ["brutefir", "-quiet", "-nodefault", config]


def seconds_of(setting: Setting, command: Sequence[object]) -> float:
    start = time.perf_counter()
    setting.run(command)
    return time.perf_counter() - start


def timed_render(
    setting: Setting, name: str, frames: int, options: Sequence[object] = ()
) -> tuple[float, float | None]:
    """Each run reads its input from the page cache and writes a new file."""
    source = audio_file(setting, frames)
    target = setting.scratch / ("out.raw" if name == "BruteFIR" else "out.wav")
    if name == "cp":
        seconds = seconds_of(setting, ["cp", "--reflink=never", source, target])
        residual = None
    else:
        command = {OURS: binfold, "ffmpeg afir": ffmpeg, "BruteFIR": brutefir}[name]
        seconds = seconds_of(setting, [*command(setting, source, target), *options])
        gains = (1, 2) if name == "ffmpeg afir" else (1,)  # version 5.1 is 6 dB loud
        residual = min(residual_db(setting, source, target, gain) for gain in gains)
    target.unlink()
    return seconds, residual


def speed(setting: Setting) -> list[Figure]:
    timed_render(setting, "BruteFIR", RATE)  # its first run measures FFT plans, and keeps them
    timed_render(setting, OURS, 10 * MINUTE)  # in a virtual machine, untouched memory is slow
    names = [OURS, "ffmpeg afir", "BruteFIR", "cp"]
    times = setting.in_turn(names, lambda name: timed_render(setting, name, 10 * MINUTE))
    floor = ("cp", times.pop("cp"))
    return [Race("Render 10 minutes of stereo, 10 s", "s of wall time", 7, 10, times, floor)]


def peak_megabytes(setting: Setting, minutes: int) -> Series:
    """Through pipes, which spares 5 GB of disk for 100 minutes."""
    loop = ["-stream_loop", str(minutes - 1), "-i", str(audio_file(setting, MINUTE))]
    feed = ["ffmpeg", "-v", "error", "-nostdin", *loop, "-c", "copy", "-f", "wav", "-"]
    kibibytes = setting.scratch / "kibibytes"
    with subprocess.Popen(feed, stdout=subprocess.PIPE) as feeder:
        command = ["time", "-f", "%M", "-o", kibibytes, *binfold(setting, "-", "/dev/null")]
        [report] = setting.reports([*command, "--json"], feeder.stdout)
    if report["input_frames"] != minutes * MINUTE:
        raise SystemExit(f"binfold read {report['input_frames']} frames of {minutes} minutes")
    return Series([int(kibibytes.read_text()) * 1024 / 1e6])


def footprint(setting: Setting) -> list[Figure]:
    lengths = {"short": MINUTE, "long": 10 * MINUTE}
    times = setting.in_turn(lengths, lambda name: timed_render(setting, OURS, lengths[name]))
    live = ["--block", 64, "--no-tail"]
    [ready] = setting.in_turn([OURS], lambda name: timed_render(setting, name, 64, live)).values()
    ready.values = [1000 * seconds for seconds in ready.values]
    ten, hundred = (peak_megabytes(setting, minutes) for minutes in (10, 100))
    return [
        growth("Render time, from 1 minute to 10", 10, times["short"], times["long"], " s"),
        Bound("Render memory, 10 minutes", " MB", 200, ten),
        growth("Render memory, from 10 minutes to 100", 1.05, ten, hundred, " MB"),
        Bound("A 10 s stereo filter, ready to play", " ms", 100, ready, "the whole process"),
    ]
