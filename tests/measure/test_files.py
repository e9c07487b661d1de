"""`binfold measure --from`: what comes back from a good recording."""

import pathlib

import numpy as np
import pytest
from rooms import (AUDIBLE, RATE, SHORT, gains, levels, measure, miss_db, read, record, room, run,
                   speaker, write)
from scipy import signal

from harness import FIELD, needs_field, noise, residual_db

CABINET = speaker((100, 6, 2), (2500, 8, 1), (900, -6, 2), delay=100)


def own_sweep(*options):
    run("measure", "--write-sweep", "sweep.wav", *options)
    return read("sweep.wav")


def test_the_sweep_is_quiet_fades_in_and_keeps_to_its_range():
    sweep = own_sweep()[:, 0]
    assert abs(sweep).max() == pytest.approx(10 ** (-24 / 20), rel=1e-3)
    for start in np.flatnonzero((sweep[1:] != 0) & (sweep[:-1] == 0))[:2]:
        assert abs(sweep[start:start + 200]).max() < 0.002
    tweeter = own_sweep("--range", "2000:20000", "--level", "-6")[:, 0]
    assert levels(tweeter, np.geomspace(20, 1500)).max() < levels(tweeter, np.array([4000])) - 70


@pytest.mark.parametrize("taps", [CABINET, np.ones(1), speaker(low=60, high=5000)])
def test_gain_phase_and_distortion_are_true_with_default_settings(taps):
    sweep = own_sweep()
    level = abs(sweep).max()
    squared = signal.resample_poly(signal.resample_poly(sweep, 4, 1) ** 2, 1, 4)  # with no alias
    bent = sweep + 0.02 * squared / level
    ir, report = measure("--from", write("r.wav", record(bent, [[taps]]) + 0.01))
    band = AUDIBLE[levels(taps) > -20]
    assert miss_db(ir[:, 0], taps, band) < 0.05
    shift = abs(ir).argmax() - abs(taps).argmax()
    ratio = gains(ir[:, 0], band) / gains(np.roll(np.pad(taps, (0, 9000)), shift), band)
    assert abs(np.angle(ratio)).max() < 0.02
    assert len(ir) < 0.9 * RATE and report["drift_ppm"] == 0 and not report["said"]
    assert report["paths"][0]["distortion_percent"] == pytest.approx(1, abs=0.25)


def test_the_tail_ends_in_the_noise_and_repeats_lower_that():
    taps = room(0.6)
    lengths, noises = [], []
    for repeats in (1, 4):
        options = [*SHORT, "--repeat", repeats]
        ir, report = measure("--from", write("r.wav", record(own_sweep(*options), [[taps]], 1e-3)),
                             *options)
        assert report["paths"][0]["decay_seconds"] == pytest.approx(0.6, rel=0.1)
        assert miss_db(ir[:, 0], taps, octaves=1 / 3) < 0.3
        lengths.append(len(ir))
        noises.append(report["paths"][0]["peak_over_noise_db"])
    assert noises[1] - noises[0] == pytest.approx(6, abs=1)
    assert 0.3 * RATE < min(lengths) and max(lengths) < 0.95 * RATE


def test_a_tail_that_outlasts_the_silence_is_named():
    _, report = measure("--from", write("r.wav", record(own_sweep(*SHORT), [[room(2)]])), *SHORT)
    assert report["paths"][0]["is_cut_off"] and "longer --tail" in report["said"]


@pytest.mark.parametrize("inputs, outputs", [(2, 1), (1, 2), (2, 2), (3, 2)])
def test_each_layout_plays_back_as_it_was_measured(inputs, outputs):
    paths = [[speaker((1000, 3 * i - 2 * o, 1), low=80, high=9000, delay=200 + 70 * i + 31 * o)
              / (1 + i + 2 * o) for o in range(outputs)] for i in range(inputs)]
    sweep = own_sweep("--inputs", inputs, *SHORT)
    loop = [np.ones(1)] + [np.zeros(1)] * (inputs - 1)
    recording = record(sweep, [[*row, wire] for row, wire in zip(paths, loop)], 1e-7)
    _, report = measure("--from", write("r.wav", recording), "--sweep", "sweep.wav", "--reference",
                        outputs + 1)
    assert [path["delay_frames"] for path in report["paths"]] == [
        abs(taps).argmax() for row in paths for taps in row]
    sound = signal.sosfilt(signal.butter(4, 40, "high", fs=RATE, output="sos"),
                           noise(20000, inputs), axis=0)
    run("render", write("in.wav", sound), "out.wav", "--ir", "ir.wav", "--no-tail")
    wanted = (np.hstack([record(sound[:, [i]], [paths[i]], 0, 0) for i in range(inputs)])
              if outputs == 1 else record(sound, paths, 0, 0))
    assert residual_db(read("out.wav"), wanted[:len(sound)]) < -60


def test_a_path_with_no_sound_is_silent():
    sweep = own_sweep("--inputs", 2, *SHORT)
    paths = [[CABINET, [0.0]], [[0.0], np.roll(CABINET, 50)]]
    ir, report = measure("--from", write("r.wav", record(sweep, paths)), "--inputs", 2, *SHORT)
    delays = [path["delay_frames"] for path in report["paths"]]
    assert not ir[:, 1:3].any() and delays[1:] == [None, None, delays[0] + 50]


@pytest.mark.parametrize("ppm", [-80, 30])
def test_a_drifting_clock_is_made_up_for(ppm):
    sweep = own_sweep("--inputs", 2, *SHORT)
    taps = speaker((100, 6, 2), high=15000, delay=100)
    recording = record(sweep, [[taps], [taps]])[:500000]
    drifted = signal.resample(np.pad(recording, ((0, 500000 - len(recording)), (0, 0))),
                              500000 + ppm // 2)
    ir, report = measure("--from", write("r.wav", drifted), "--sweep", "sweep.wav")
    assert report["drift_ppm"] == pytest.approx(ppm, abs=0.5)
    assert residual_db(ir[:400, 1], ir[:400, 0]) < -15
    assert miss_db(ir[:, 1], taps) < 0.1
    assert np.sum(np.sort(ir[:, 0] ** 2)[-4:]) > 0.9 * np.sum(np.sort(taps**2)[-4:])


@pytest.mark.parametrize("rate, given", [(44100, []), (96000, ["--sweep", "sweep.wav"]),
                                         (44100, ["--sweep", "sweep.wav"])])
def test_a_recording_may_have_another_rate(rate, given):
    taps = speaker((100, 6, 2), high=15000, delay=100)
    recording = signal.resample_poly(record(own_sweep(), [[taps]]), rate, RATE,
                                     window=("kaiser", 9))
    ir, report = measure("--from", write("r.wav", recording, rate, "PCM_24"), *given)
    band = AUDIBLE[AUDIBLE < 15000]
    assert report["rate"] == rate
    assert abs(levels(ir[:, 0], band, rate=rate) - levels(taps, band)).max() < 0.1


@pytest.mark.parametrize("method", ["logarithmic", "linear"])
def test_another_programs_sweep_serves(method):
    time = np.arange(3 * RATE) / RATE
    sweep = signal.chirp(time, 5, 3, 23000, method, -90) / 2
    sweep *= signal.windows.tukey(len(time), 0.002)
    write("other.wav", np.column_stack([sweep, sweep]), subtype="PCM_16")
    recording = record(np.pad(sweep, (0, RATE))[:, None], [[CABINET / 4]])
    ir, report = measure("--from", write("r.wav", recording), "--sweep", "other.wav")
    assert miss_db(ir[:, 0], CABINET / 4, AUDIBLE[AUDIBLE > 50]) < 0.1
    assert (report["paths"][0]["distortion_percent"] is None) == (method == "linear")
    assert report["drift_ppm"] is None


@pytest.mark.parametrize("low, high, taps", [(1500, 20000, speaker(low=1200, delay=150)),
                                             (15, 300, speaker(low=35, high=150, delay=150))])
def test_a_lone_driver_is_right_within_its_range(low, high, taps):
    options = ["--range", f"{low}:{high}", "--seconds", 3]
    ir, _ = measure("--from", write("r.wav", record(own_sweep(*options), [[taps]], 1e-6)), *options)
    assert miss_db(ir[:, 0], taps, np.geomspace(1.3 * low, high / 1.2)) < 0.3


def test_a_microphones_response_is_taken_out():
    microphone = speaker((9000, 4, 1), low=15)
    hz = np.geomspace(5, 23900, 500)
    np.savetxt("mic.txt", np.column_stack([hz, levels(microphone, hz)]), comments="",
               header='"Sens Factor =-.8643dB, SERNO: 1"')
    recording = record(own_sweep(), [[np.convolve(CABINET, microphone)]], 1e-6)
    ir, _ = measure("--from", write("r.wav", recording), "--calibration", "mic.txt", "--plot",
                    "ir.svg")
    assert miss_db(ir[:, 0], CABINET) < 0.1
    assert 'height="1230' in pathlib.Path("ir.svg").read_text()


@needs_field
def test_a_real_room_agrees_with_a_plain_division_of_spectra():
    played, recorded = (FIELD / f"sweep_{name}.wav" for name in ("played", "recorded_room"))
    ir, report = measure("--from", recorded, "--sweep", played)
    spectra = [np.fft.rfft(read(path)[:, 0], 1 << 20) for path in (recorded, played)]
    plain = np.fft.irfft(spectra[0] / spectra[1])
    plain = plain[abs(plain).argmax() - 2400:][:RATE]
    assert miss_db(ir[:, 0], plain, 1000 * 2 ** (np.arange(-15, 14) / 3), 1 / 3) < 0.2
    assert report["paths"][0]["peak_over_noise_db"] == pytest.approx(85, abs=2)


def test_rumble_does_not_lengthen_the_decay():
    clean = record(own_sweep(), [[room(0.3)]])
    for seed in range(4):
        rumble = signal.sosfilt(signal.butter(2, 60, fs=RATE, output="sos"),
                                np.random.default_rng(seed).standard_normal(clean.shape), axis=0)
        _, report = measure("--from", write("r.wav", clean + rumble / rumble.std() * 0.003))
        assert report["paths"][0]["decay_seconds"] == pytest.approx(0.3, rel=0.2)
        assert report["paths"][0]["delay_ms"] < 2


def test_strong_distortion_moves_neither_the_start_nor_the_end():
    sweep = own_sweep()
    bent = signal.resample_poly(np.tanh(signal.resample_poly(sweep, 8, 1) * 32), 1, 8) / 5
    driven = record(bent, [[speaker(low=70, high=5000)]])
    ir, report = measure("--from", write("r.wav", driven))
    assert report["paths"][0]["delay_ms"] < 2 and len(ir) < 0.8 * RATE


def test_a_sweep_with_no_fades_may_drift():
    sweep = signal.chirp(np.arange(4 * RATE) / RATE, 20, 4, 20000, "log", phi=-90)[:, None] / 4
    taps = room(0.3, high=16000)
    heard = record(sweep, [[taps]])
    ir, _ = measure("--from", write("r.wav", signal.resample(heard, len(heard) + 10)),
                    "--sweep", write("s.wav", sweep))
    assert miss_db(ir[:, 0], taps, np.geomspace(50, 10000), 1 / 3) < 0.2


def test_one_channel_of_a_stereo_recorder():
    recording = record(own_sweep(*SHORT), [[np.zeros(1), CABINET]])
    ir, _ = measure("--from", write("r.wav", recording), *SHORT, "--channel", 2)
    assert ir.shape[1] == 1 and miss_db(ir[:, 0], CABINET) < 0.1
