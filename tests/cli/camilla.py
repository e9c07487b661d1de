"""What CamillaDSP's filters and pipelines do, as spectra from their difference equations."""

import json
import pathlib

import numpy as np

from commands import RATE
from cookbook import biquad, q_of_slope

SIZE = 1 << 15


def ratio(zeros, poles=(1,)):
    return np.fft.rfft(zeros, SIZE) / np.fft.rfft(poles, SIZE)


def analog(zeros, poles, hz, rate):
    """Polynomials in s, with s = j at `hz`, under the bilinear transform."""
    s = 1j * np.tan(np.pi * np.fft.rfftfreq(SIZE)) / np.tan(np.pi * hz / rate)
    return np.polyval(zeros, s) / np.polyval(poles, s)


def one_biquad(rate, type, freq=0, gain=0, q=None, slope=None, bandwidth=None, **p):
    a, tan = 10**(gain / 40), np.tan(np.pi * freq / rate)
    if type == "Free":
        return ratio([p["b0"], p["b1"], p["b2"]], [1, p["a1"], p["a2"]])
    if type == "GeneralNotch":
        zero, pole = (2 * np.pi * p[f"freq_{s}"] / rate for s in "zp")
        alpha = np.sin(pole) / 2 / p["q_p"]
        notch = ratio([1, -2 * np.cos(zero), 1], [1 + alpha, -2 * np.cos(pole), 1 - alpha])
        return notch / notch[0 if p.get("normalize_at_dc") else -1]
    if type == "LinkwitzTransform":
        middle = (p["freq_act"] + p["freq_target"]) / 2
        sides = [[1, p[f"freq_{s}"] / middle / p[f"q_{s}"], (p[f"freq_{s}"] / middle)**2]
                 for s in ("act", "target")]
        return analog(*sides, middle, rate)
    if type.endswith("FO"):
        return ratio(*{
            "LowpassFO": ([tan, tan], [tan + 1, tan - 1]),
            "HighpassFO": ([1, -1], [tan + 1, tan - 1]),
            "AllpassFO": ([tan - 1, tan + 1], [tan + 1, tan - 1]),
            "LowshelfFO": ([a * (a * tan + 1), a * (a * tan - 1)], [tan + a, tan - a]),
            "HighshelfFO": ([a * (tan + a), a * (tan - a)], [a * tan + 1, a * tan - 1]),
        }[type])
    angle = 2 * np.pi * freq / rate
    q = q or (q_of_slope(gain, slope / 12) if slope else
              0.5 / np.sinh(np.log(2) / 2 * bandwidth * angle / np.sin(angle)))
    return biquad(type.lower().removesuffix("ing"), freq, gain, q, rate, SIZE)


def combo(rate, type, freq=0, order=0, gain=0, gains=(), freq_min=20, freq_max=20000, **p):
    if type == "Tilt":
        bands = [("Lowshelf", 110, -gain / 2, 0.35), ("Highshelf", 3500, gain / 2, 0.35)]
    elif type == "FivePointPeq":
        bands = [({"ls": "Lowshelf", "hs": "Highshelf"}.get(b, "Peaking"), p[f"f{b}"], p[f"g{b}"],
                  p[f"q{b}"]) for b in ("ls", "p1", "p2", "p3", "hs")]
    elif type == "GraphicEqualizer":
        octaves = np.log2(freq_max / freq_min) / len(gains)
        bands = [("Peaking", freq_min * 2**((b + 0.5) * octaves), db, None, None, octaves)
                 for b, db in enumerate(gains)]
    else:
        times = 2 if type.startswith("Linkwitz") else 1
        n = order // times
        poles = np.poly(np.exp(1j * np.pi * (2 * np.arange(n) + n + 1) / (2 * n))).real
        return analog([1] + [0] * n * type.endswith("Highpass"), poles, freq, rate)**times
    return np.prod([one_biquad(rate, *band) for band in bands], axis=0)


def late(frames):
    return np.exp(-2j * np.pi * np.fft.rfftfreq(SIZE) * frames)


def delayed(rate, version, delay, unit="ms", subsample=False):
    frames = delay * {"ms": rate / 1e3, "us": rate / 1e6, "mm": rate / 343e3, "samples": 1}[unit]
    whole, poles = np.floor(frames if subsample else frames + 0.5), [1]
    if subsample and version < 4 and frames > whole:
        poles = [1, 1 - (frames - whole)]
    elif subsample and version == 4 and frames >= 0.1:
        order = 1 if frames < 1.1 else 2
        whole = max(0, np.floor(frames - 1.1))
        off = frames - whole - order  # Thiran's formula
        poles = [(-1)**k * (order if k == 1 else 1) *
                 np.prod([(off + n) / (off + k + n) for n in range(order + 1)]) if k else 1
                 for k in range(order + 1)]
    return late(max(whole, version in (2, 3))) * ratio(poles[::-1], poles)


def factor(gain=0, scale="dB", inverted=False, mute=False, channel=None):
    return (gain if scale == "linear" else 10**(gain / 20)) * (-1 if inverted else 1) * (not mute)


def spectrum(filter, rate=RATE, version=4):
    p = filter["parameters"]
    return {
        "Biquad": lambda: one_biquad(rate, **p),
        "BiquadCombo": lambda: combo(rate, **p),
        "Delay": lambda: delayed(rate, version, **p),
        "Gain": lambda: factor(**p) * late(0),
        "DiffEq": lambda: ratio(p.get("b") or [1], [1, *p.get("a", [])[1:]]),
        "Conv": lambda: ratio(p.get("values", [1])),
    }[filter["type"]]()


def play(config, version, sound):
    """The config's outputs for `sound`, in SIZE frames."""
    channels = np.fft.rfft(sound.T.astype(float), SIZE)
    for step in config["pipeline"]:
        if step.get("bypassed"):
            continue
        if step["type"] == "Mixer":
            mixer = config["mixers"][step["name"]]
            mixed = np.zeros((mixer["channels"]["out"], channels.shape[1]), complex)
            for mapping in mixer["mapping"]:
                for source in [] if mapping.get("mute") else mapping["sources"]:
                    mixed[mapping["dest"]] += factor(**source) * channels[source["channel"]]
            channels = mixed
            continue
        chosen = [step["channel"]] if "channel" in step else step.get("channels", slice(None))
        for name in step["names"]:
            channels[chosen] *= spectrum(config["filters"][name], config["devices"]["samplerate"],
                                         version)
    return np.fft.irfft(channels).T


def filter_of(kind, type=None, **parameters):
    return {"type": kind, "parameters": {**({"type": type} if type else {}), **parameters}}


def devices(inputs, outputs, rate=RATE, version=4):
    """In the spellings of that version."""
    card = {"type": "Alsa", "device": "hw:0", "format": "S32_LE" if version == 4 else "S32LE"}
    return {"samplerate": rate, "chunksize": 1024, "capture": {**card, "channels": inputs},
            "playback": {**card, "channels": outputs},
            **({"enable_resampling": False} if version == 1 else {})}


def step_on(channel, names, version=4):
    where = {"channel": channel} if version < 3 else {"channels": [channel]}
    return {"type": "Filter", **where, "names": names}


def side_by_side(filters, rate=RATE, version=4):
    """A config that sends one input through each filter to an output of its own."""
    count = len(filters)
    mapping = [{"dest": c, "sources": [{"channel": 0}]} for c in range(count)]
    return {"devices": devices(1, count, rate, version),
            "mixers": {"all": {"channels": {"in": 1, "out": count}, "mapping": mapping}},
            "filters": {f"f{c}": filter for c, filter in enumerate(filters)},
            "pipeline": [{"type": "Mixer", "name": "all"},
                         *(step_on(c, [f"f{c}"], version) for c in range(count))]}


def save(config, name="c.yml"):
    """JSON is YAML too."""
    text = json.dumps(config) if isinstance(config, dict) else config
    path = pathlib.Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return name
