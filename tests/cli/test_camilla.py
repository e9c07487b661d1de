"""CamillaDSP's configs, against a calculation of what CamillaDSP plays."""

import functools
import json
import time

import numpy as np
import pytest

from camilla import SIZE, devices, filter_of, play, save, side_by_side, spectrum, step_on
from commands import ON_CPU, RATE, padded, refusal, render, report, run, taps_of, write
from harness import EXACT_DB, SEED, decaying_noise, noise, residual_db

BIQUAD, COMBO, CONV, DELAY, DIFFEQ, GAIN = (functools.partial(filter_of, kind) for kind in (
    "Biquad", "BiquadCombo", "Conv", "Delay", "DiffEq", "Gain"))
FILTERS = [
    *(BIQUAD(kind, freq=hz, q=1.3) for kind in ("Lowpass", "Highpass") for hz in (45, 15000)),
    *(BIQUAD(kind, freq=9000, **width) for kind in ("Bandpass", "Notch", "Allpass")
      for width in ({"q": 2.5}, {"bandwidth": 0.8})),
    BIQUAD("Peaking", freq=70, gain=-9, q=3), BIQUAD("Peaking", freq=12000, gain=7, bandwidth=1.5),
    *(BIQUAD(kind, freq=800, gain=db, **width) for kind in ("Lowshelf", "Highshelf")
      for db, width in ((8, {"q": 0.9}), (-11, {"slope": 7}), (3, {"q": 2, "slope": 5}))),
    *(BIQUAD(f"{kind}FO", freq=3000) for kind in ("Lowpass", "Highpass", "Allpass")),
    *(BIQUAD(f"{kind}shelfFO", freq=2000, gain=db) for kind in ("Low", "High") for db in (-7, 5)),
    *(BIQUAD("GeneralNotch", freq_p=900, freq_z=1400, q_p=2, normalize_at_dc=at_dc)
      for at_dc in (False, True)),
    BIQUAD("LinkwitzTransform", freq_act=90, q_act=1.1, freq_target=40, q_target=0.6),
    BIQUAD("LinkwitzTransform", freq_act=4000, q_act=0.6, freq_target=9000, q_target=0.9),
    BIQUAD("Free", a1=-1.2, a2=0.6, b0=0.3, b1=-0.1, b2=0.25),
    *(COMBO(f"{kind}{side}pass", freq=1200, order=order) for side in ("Low", "High")
      for kind, orders in (("Butterworth", (1, 4, 7)), ("LinkwitzRiley", (2, 4, 6, 16)))
      for order in orders),
    COMBO("Tilt", gain=-9),
    COMBO("FivePointPeq", fls=120, gls=4, qls=0.7, fp1=300, gp1=-3, qp1=2, fp2=1500, gp2=5, qp2=1,
          fp3=5000, gp3=-6, qp3=4, fhs=9000, ghs=2, qhs=0.5),
    COMBO("GraphicEqualizer", gains=[3, 0, -4, 6, -2]),
    COMBO("GraphicEqualizer", gains=[-5, 2, 8], freq_min=200, freq_max=9000),
    DIFFEQ(a=[1, -0.9, 0.5, -0.2, 0.05], b=[0.2, 0.1]), DIFFEQ(b=[0.5, 0, 0, -0.25]),
    DIFFEQ(a=[2, -0.5]), DIFFEQ(a=[], b=[]), DIFFEQ(a=[1, 0.4], b=[0.1, -0.05, 0.02] * 30),
    GAIN(gain=-7.5), GAIN(gain=2, inverted=True), GAIN(gain=-0.3, scale="linear"),
    CONV("Values", values=[0.5, -0.25, 1e-3]), CONV("Values", values=[-0.5]),
    CONV("Dummy", length=4096),
    DELAY(delay=2.31), DELAY(delay=500, unit="mm"), DELAY(delay=730, unit="us"),
    DELAY(delay=0.77, subsample=True),
]


def worst_db(actual, exact):
    pairs = zip(padded(actual, len(exact)).T, exact.T, strict=True)
    return max(residual_db(*pair) for pair in pairs)


def heard(config, *options, **more):
    return taps_of("--ir", save(config), *options, **more)


@pytest.mark.parametrize("rate", [44100, 96000])
def test_each_filter_is_camilladsps(rate):
    config = side_by_side(FILTERS, rate)
    worst = worst_db(heard(config, rate=rate)[0], play(config, 4, np.ones((1, 1))))
    print(f"the worst of {len(FILTERS)} filters: {worst:.1f} dB")
    assert worst < -100


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_each_version_has_its_own_delays(version):
    config = side_by_side([DELAY(delay=frames, unit="samples", subsample=is_fine)
                           for frames in (0, 0.05, 0.4, 1.05, 1.5, 7, 7.05, 7.6)
                           for is_fine in (False, True)], version=version)
    taps, said = heard(config)
    assert worst_db(taps, play(config, version, np.ones((1, 1)))) < -100
    assert ("a whole frame" in said) == (version in (2, 3))


@pytest.mark.parametrize("own, rate", [(44100, 96000), (96000, 48000)])
def test_at_another_rate_the_sound_is_the_same(own, rate):
    # Each is late enough for the resampler to ring before it.
    config = side_by_side(FILTERS, own)
    config["filters"]["wait"] = DELAY(delay=400, unit="samples")
    config["pipeline"].insert(0, step_on(0, ["wait"]))
    taps = heard(config, rate=rate)[0]
    bins = np.geomspace(20, 19800, 40) * SIZE // own
    seconds = np.arange(len(taps)) / rate - 400 / own
    turns = np.exp(-2j * np.pi * np.outer(bins * own / SIZE, seconds))
    exact = np.array([spectrum(filter, own)[bins.astype(int)] for filter in FILTERS]).T
    error = abs(turns @ taps - exact) / abs(exact).max(axis=0)
    print(f"the worst error: {20 * np.log10(error.max()):.1f} dB")
    assert error.max() < 1e-5


def random_config(rng, version):
    def chance(p):
        return bool(rng.random() < p)

    def source(width):
        gain = {"gain": rng.uniform(-1, 1), "scale": "linear"} if chance(0.3) else {
            "gain": rng.uniform(-12, 3)}
        return {"channel": int(rng.integers(width)), **gain, "inverted": chance(0.3),
                "mute": chance(0.1)}

    inputs = width = int(rng.integers(1, 4))
    mixers, steps = {}, []
    for s in range(8):
        if chance(0.3):
            outputs = int(rng.integers(1, 6))
            mixers[f"m{s}"] = {"channels": {"in": width, "out": outputs}, "mapping": [
                {"dest": int(rng.integers(outputs)), "mute": chance(0.1),
                 "sources": [source(width) for _ in range(rng.integers(3))]} for _ in range(6)]}
            # So that something is heard.
            mixers[f"m{s}"]["mapping"].append({"dest": 0, "sources": [{"channel": 0}]})
            steps.append({"type": "Mixer", "name": f"m{s}", "bypassed": chance(0.2)})
            width = width if steps[-1]["bypassed"] else outputs
            continue
        names = [f"f{f}" for f in rng.choice(len(FILTERS), rng.integers(1, 4))]
        step = {**step_on(int(rng.integers(width)), names, version), "bypassed": chance(0.1)}
        if version > 2 and chance(0.6):
            step["channels"] = [c for c in range(width) if chance(0.6)]
        elif version > 2:
            del step["channels"]
        steps.append(step)
    cut = COMBO("LinkwitzRileyHighpass", freq=rng.uniform(100, 3000), order=4)
    return {"devices": devices(inputs, width, version=version), "mixers": mixers,
            "filters": {"cut": cut, **{f"f{f}": filter for f, filter in enumerate(FILTERS)}},
            "pipeline": [step_on(0, ["cut"], version), *steps]}


@pytest.mark.parametrize("salt", range(12))
def test_random_pipelines(salt):
    version = 2 + salt % 3
    config = random_config(np.random.default_rng([SEED, salt]), version)
    sound = write("in.wav", noise(500, config["devices"]["capture"]["channels"], salt) / 8)
    actual = render("--ir", save(config), *ON_CPU)[:SIZE]
    error = np.sum((padded(actual, SIZE) - (exact := play(config, version, sound)))**2)
    # Cuts that meet leave next to nothing, and then the floor is that of any 32-bit filter.
    floor = np.sum(sound**2) * 10**(EXACT_DB / 10)
    assert error < max(np.sum(exact**2) * 10**(-100 / 10), floor)


def test_raw_files_in_every_format():
    whole = np.random.default_rng(SEED).integers(-2**15, 2**15, 12)
    taps = whole / 2**15
    in_three = (whole << 8).astype("<i4").view("u1").reshape(-1, 4)[:, :3]
    samples = {"S16LE S16_LE": whole.astype("<i2"), "S24LE3 S24_3_LE": in_three,
               "S24LE S24_4_RJ_LE": (whole << 8 & 0xFFFFFF).astype("<u4"),
               "S32LE S32_LE S24_4_LJ_LE": (whole << 16).astype("<i4"),
               "FLOAT32LE F32_LE": taps.astype("<f4"), "FLOAT64LE F64_LE": taps.astype("<f8")}
    filters, exact = [], []
    for names, data in samples.items():
        for name in names.split():
            filters += [CONV("Raw", filename=save(data.tobytes(), f"{name}.txt"), format=name),
                        CONV("File", filename=save(b"RIFF!" + data.tobytes(), name), format=name,
                             skip_bytes_lines=5, read_bytes_lines=data[:7].nbytes + 1)]
            exact += [taps, taps * (np.arange(12) < 7)]
    lines = "".join(f" {tap:.12e}\r\n" for tap in taps)
    filters += [CONV("Raw", filename=save(lines, "taps")),
                CONV("Raw", filename=save(f"Rate: 8000\n\n12\n{lines}end", "titled"), format="TEXT",
                     skip_bytes_lines=3, read_bytes_lines=7)]
    assert worst_db(heard(side_by_side(filters))[0], np.array(exact + exact[:2]).T) < -125


def test_a_wav_is_at_the_configs_rate_whatever_it_says():
    taps = write("ir.wav", decaying_noise(300, 3), 22050, "PCM_24")
    actual, said = heard(side_by_side([CONV("Wav", filename="ir.wav", channel=2),
                                       CONV("Wav", filename="ir.wav")]))
    assert worst_db(actual, taps[:, [2, 0]]) < -125
    assert "says 22050 Hz" in said and "resampled" not in said


@pytest.mark.parametrize("rate, gain", [(44100, 0.5), (96000, 0.25), (48000, 0.5)])
def test_tokens_take_the_audios_rate_where_there_is_something_for_it(rate, gain):
    config = side_by_side([CONV("Wav", filename="ir_$samplerate$_$channels$.wav"), None], 44100)
    config["pipeline"][2]["names"] = ["eq $samplerate$"]
    for own, own_gain in (44100, 0.5), (96000, 0.25):
        taps = np.eye(400)[200] * own_gain
        write(f"ir_{own}_1.wav", taps, RATE)
        config["filters"][f"eq {own}"] = CONV("Values", values=list(taps))
    taps = heard(config, rate=rate)[0]
    assert taps.sum(axis=0) == pytest.approx([gain, gain], abs=1e-3)
    assert list(taps.argmax(axis=0)) == [218 if rate == 48000 else 200] * 2


@pytest.mark.parametrize("name", ["/home/pi/camilladsp/coeffs/é.txt", "../coeffs/é.txt",
                                  "C:\\camilladsp\\coeffs\\é.txt"])
def test_files_are_found_in_camilladsps_usual_folders(name):
    save("0.5\n0.25\n", "dsp/coeffs/é.txt")
    config = save(side_by_side([CONV("Raw", filename=name)]), "dsp/configs/c.yml")
    assert worst_db(taps_of("--ir", config)[0], np.array([[0.5], [0.25]])) < -125


BY_HAND = """\
---
title: ~
devices: {samplerate: 48000, chunksize: 1024, resampler: null,
          capture: &card {type: Stdin, channels: 2}, playback: *card}
mixers:
filters:
  "Höhen: 1":   # quoted for its colon
    type: Biquad
    description: |
      Filter 1: ON PK Fc 50 Hz Gain 3 dB Q 1
    parameters: {type: Peaking, freq: 1e3, gain: +6., q: .5, bandwidth: null}
  2: {type: Gain, parameters: {gain: 20}}
  2: &quiet
    type: Gain
    parameters: {gain: -3, inverted: False, mute: null}
  again: *quiet
  unused: {type: Limiter, parameters: {clip_limit: -3}}
pipeline:
- &step
  type: Filter
  channels: null
  names: ['Höhen: 1', 2, again]
- *step
- {type: Processor, name: none, bypassed: true}
"""


@pytest.mark.parametrize("text", [
    BY_HAND, "\ufeff" + BY_HAND.replace("\n", "\r\n") + "---\r\n", BY_HAND.encode("utf-16")],
    ids=["plain", "windows", "utf-16"])
def test_yaml_as_people_write_it(text):
    once = spectrum(BIQUAD("Peaking", freq=1000, gain=6, q=0.5)) * 10**(-6 / 20)
    taps, said = heard(text, inputs=2, fed=1)
    assert worst_db(taps[:, 1:], np.fft.irfft(once**2)[:, None]) < -100 and not taps[:, 0].any()
    assert "devices are passed over" in said and "warning" not in said


def test_faders_are_at_rest_and_dither_is_passed_over():
    config = side_by_side([
        filter_of("Volume", fader="Aux1", ramp_time=200), filter_of("Dither", "Flat", bits=16),
        filter_of("Loudness", reference_level=-25), filter_of("Volume", fader="Aux2", limit=-20),
        filter_of("Loudness", reference_level=4, low_boost=8, attenuate_mid=True)])
    config["devices"].update(volume_limit=-6, resampler={"type": "Synchronous"})
    lifted = spectrum(BIQUAD("Lowshelf", freq=70, gain=4, slope=12)) * spectrum(
        BIQUAD("Highshelf", freq=3500, gain=5, slope=12)) * 10**(-5 / 20)
    exact = np.fft.irfft([lifted**0 * gain for gain in (1, 1, 1, 0.1)] + [lifted]) * 10**(-6 / 20)
    taps, said = heard(config)
    assert worst_db(taps, exact.T) < -100
    for words in ("'f0' is a Volume", "'f1' is dither", "'f2' is a Loudness, and counts as a wire",
                  "resampler are passed over", "limit of -6 dB"):
        assert words in said


def test_an_exported_eq_plays_on_every_channel_at_the_audios_rate():
    filters = {"Preamp": GAIN(gain=-4), "Filter 9": BIQUAD("Peaking", freq=9000, gain=4, q=1),
               "Filter 10": BIQUAD("Lowshelf", freq=200, gain=3, q=0.7)}
    exact = np.fft.irfft(np.prod([spectrum(f, 96000) for f in filters.values()], axis=0))
    steps = {"pipeline": [{"type": "Filter", "names": list(filters)}]}
    template = {"samplerate": "$samplerate$", "capture": {"channels": "$channels$"}}
    for more in {}, steps, {**steps, "devices": template}:
        taps = heard({"filters": filters, **more}, inputs=3, fed=2, rate=96000)[0]
        assert worst_db(taps[:, 2:], exact[:, None]) < -100


def test_a_filter_that_many_steps_name_is_read_once():
    config = side_by_side([CONV("Raw", filename=save("0.5\n0.25\n", "taps.txt"))] * 2)
    config["pipeline"][2]["names"] = ["f0"]
    assert str(report("info", "--ir", save(config))).count("taps.txt") == 1


GOOD = """\
devices:
  samplerate: 48000
  capture: {channels: 2}
  playback: {channels: 3}
mixers:
  split:
    channels: {in: 2, out: 3}
    mapping:
    - dest: 2
      sources: [{channel: 1}]
filters:
  low:
    type: Biquad
    parameters: {type: Lowpass, freq: 80, q: 0.7}
processors:
  squeeze: {type: Compressor}
  hush: {type: NoiseGate}
pipeline:
- {type: Mixer, name: split}
- {type: Filter, channels: [2], names: [low]}
"""
LOW = "Biquad\n    parameters: {type: Lowpass, freq: 80, q: 0.7}"


def low_as(kind, parameters):
    return LOW, f"{kind}\n    parameters: {{{parameters}}}"


@pytest.mark.parametrize("old, new, line, words", [
    (*low_as("Limiter", "clip_limit: -3"), 12, "'low': a Limiter .* driver .* out of the pipeline"),
    ("Mixer, name: split", "Processor, name: squeeze", 19, "Compressor 'squeeze' .* bypassed"),
    ("Mixer, name: split", "Processor, name: hush", 19, "NoiseGate 'hush' .* driver"),
    ("freq:", "frq:", 14, "no key 'frq'"),
    ("channels: [2]", "chanels: [2]", 20, "no key 'chanels'"),
    ("pipeline:", "pipelines:", 18, "no key 'pipelines'"),
    ("  capture:", "  volume_limt: -20\n  capture:", 3, "no key 'volume_limt'"),
    ("{channel: 1}", "{channel: 1, '%s%n': 1}", 10, "mixer 'split' .* no key '%s%n'"),
    ("q: 0.7", "q: 0.7, q: 7", 14, "'q' was already given"),
    (", q: 0.7", "", 14, "'q' is missing"),
    ("  samplerate: 48000\n", "", 1, "'samplerate' is missing"),
    ("[low]", "[low, high]", 20, "no 'high' under 'filters:'"),
    ("name: split", "name: spilt", 19, "no 'spilt' under 'mixers:'"),
    ("[2]", "[3]", 20, "no channel '3' .* 0 to 2"),
    ("[2]", "[2, 2]", 20, "twice"),
    ("[2]", "2", 20, "must be a list"),
    ("dest: 2", "dest: 3", 9, "no channel '3'"),
    ("channel: 1", "channel: -1", 10, "no channel '-1'"),
    ("in: 2", "in: 1", 7, "takes 1 channel, but the step on line 19 gives it 2"),
    ("{channels: 3}", "{channels: 4}", 4, "has 4 channels .* ends with 3"),
    ("Lowpass", "LowPass", 14, "'LowPass' is not one of .* Lowpass"),
    ("freq: 80", "freq: 24000", 14, "under half the sample rate"),
    ("0.7", "'0,7'", 14, "must be a number, not '0,7'"),
    ("0.7", "0", 14, "q must be from"),
    ("name: split", "name: split, bypassed: no", 19, "true or false"),
    (*low_as("Biquad", "type: Free, a1: 0, a2: 1, b0: 1, b1: 0, b2: 0"), 12, "unstable"),
    (*low_as("DiffEq", "a: [1, 0, 0, -1.01]"), 12, "unstable"),
    (*low_as("DiffEq", f"a: {[1] + [0] * 65}"), 14, "limit of 64"),
    (*low_as("BiquadCombo", "type: LinkwitzRileyLowpass, freq: 80, order: 3"), 14, "even"),
    (*low_as("Delay", "delay: 1e6"), 12, "limit"),
    (*low_as("Conv", "type: Wav, filename: gone.wav"), 14, "gone.wav: No such file"),
    (*low_as("Conv", "type: Wav, filename: ir.wav, channel: 2"), 14, "ir.wav: there is no channel"),
    (*low_as("Conv", "type: Raw, filename: c.yml"), 14, "line 1: 'devices:' is not one number"),
    (*low_as("Conv", "type: Raw, filename: ir.wav, format: S16LE, skip_bytes_lines: 999"), 14,
     "no taps"),
    ("    type: Biquad", "\ttype: Biquad", 13, "not valid YAML .* with a tab"),
    ("    type: Biquad", "    type: \udce9", 13, "UTF-8"),
    ("    type: Biquad", "    <<: {type: Biquad}", 13, "'<<'"),
    ("pipeline:", "---\npipeline:", 18, "second YAML document"),
    ("[low]", "*names", 20, "no anchor"),
    ("[low]", "&names [*names]", 20, "inside its own anchor"),
], ids=lambda value: str(value)[:16])
def test_a_fault_is_refused_with_its_line_and_cause(old, new, line, words):
    write("ir.wav", np.ones((4, 2)))
    said = refusal("--ir", save(GOOD.replace(old, new).encode(errors="surrogateescape")))
    assert f"c.yml: line {line}: " in said
    assert all(part in said for part in words.split(" .* ")), said


def test_a_mixer_with_no_routes_and_a_mute_are_silent():
    muted, empty = side_by_side([GAIN(gain=6, mute=True)], 44100), side_by_side([FILTERS[0]], 44100)
    empty["mixers"]["all"]["mapping"] = []
    assert not heard(muted)[0].any() and not heard(empty)[0].any()


def test_the_audio_must_have_the_configs_inputs():
    write("in.wav", noise(10, 3))
    assert "takes 2 inputs" in run("render", "in.wav", "out.wav", "--ir", save(GOOD), status=1).said


@pytest.mark.parametrize("filters", [
    {"left 1": BIQUAD("Notch", freq=50, q=9), "right 1": BIQUAD("Notch", freq=60, q=9)},
    {"way 1": BIQUAD("Lowpass", freq=900, q=1), "way 2": BIQUAD("Highpass", freq=900, q=1)}])
def test_filters_with_no_pipeline_are_refused_unless_they_are_one_eq(filters):
    assert "add a 'pipeline:'" in refusal("--ir", save({"filters": filters}))


def laughs(levels, width):
    return "title:\n- &a0 [x]\n" + "".join(
        f"- &a{n + 1} [{', '.join([f'*a{n}'] * width)}]\n" for n in range(levels))


@pytest.mark.parametrize("text, words", [
    ("title: " + "[" * 200000, "32 levels"), (laughs(40, 1), "32 levels"),
    (laughs(20, 9), "1048576 values"), (laughs(1, 5000), "4096 anchors and aliases"),
    ("title:\n" + "".join(f" k{k}: 1\n" for k in range(5000)), "4096 keys"),
    (f"- &s {{type: Filter, channels: [], names: [{'low, ' * 200}]}}\n" + "- *s\n" * 200,
     "16384 names"),
    ("- {type: Filter, names: [%s]}\n" % ("flat, " * 9000), "4194304 values")], ids=range(7))
def test_past_a_limit_the_refusal_is_quick(text, words):
    flat = json.dumps(COMBO("GraphicEqualizer", gains=[0] * 9000))
    start = time.monotonic()
    config = GOOD.replace("filters:\n", f"filters:\n  flat: {flat}\n") + text
    assert f"limit of {words}" in refusal("--ir", save(config))
    assert time.monotonic() - start < 10
