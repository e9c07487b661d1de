"""The sounds and filters of the pinned tests. Each is seeded by its name, so more can be added, but
the references hold only while these stay as they are."""

import numpy as np
import soundfile

from pins import random_for
from sets import spherical, write_sofa

RATE = 48000

TEXTS = {
    "eq.txt": "Preamp: -3 dB\nFilter 1: ON PK Fc 900 Hz Gain 5 dB Q 1.2\n"
              "Filter 2: ON HSC Fc 6000 Hz Gain -4 dB Q 0.7\n",
    "curve.txt": "100 3\n1000 0\n4000 -2\n16000 -6\n",
    "cross.conf": "/convolver/new 2 2 64 4000\n/impulse/read 1 1 0.8 0 0 0 1 cab.wav\n"
                  "/impulse/read 1 2 0.3 25 0 0 2 cab.wav\n/impulse/copy 2 2 1 1\n"
                  "/impulse/dirac 2 1 -0.2 7\n",
    "series.conf": "/impulse/read 1 1 1 0 0 0 1 cab.wav\n/impulse/read 2 2 1 0 0 0 2 cab.wav\n"
                   "/then eq.txt\n/then late.wav\n",
    "street.conf": "/convolver/new 1 2 64 4000\n/impulse/read 1 1 1 0 0 0 1 cab.wav\n"
                   "/impulse/read 1 2 1 0 0 0 2 cab.wav\n",
    "track.txt": "0 0 0 0\n0.05 70 0 0\n0.1 170 30 -20\n0.15 -170 -10 40\n",
}


def sound(channels, frames=9600):
    return random_for(f"sound {channels}").uniform(-0.25, 0.25, (frames, channels))


def response(name, frames, channels, onset=0, fall_db=40):
    """Silence, a peak, and noise that decays. Later channels begin a little later."""
    noise = random_for(name).uniform(-1, 1, (frames, channels))
    taps = noise * 10 ** (np.linspace(0, -fall_db / 20, frames))[:, None] * 3 / np.sqrt(frames)
    taps[0] = 0.6
    return np.column_stack([np.pad(x, (onset + c % 3 * 2, 0))[:frames]
                            for c, x in enumerate(taps.T)])


def write_all(folder):
    def write(name, samples, rate=RATE):
        soundfile.write(folder / name, samples, rate, "FLOAT")

    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    for channels in 1, 2, 3, 4, 6:
        write(f"in{channels}.wav", sound(channels))
    write("in44.wav", sound(2), 44100)
    for name, shape in {
            "mono": (700, 1, 12), "cab": (900, 2, 30), "late": (500, 2, 140), "true": (1500, 4, 5),
            "room": (12000, 2, 100, 70), "six": (400, 6), "hesuvi": (300, 14), "ears": (200, 8),
            "circle": (128, 24), "Hall L": (1100, 2, 20), "Hall R": (1300, 2, 24)}.items():
        write(f"{name}.wav", response(name, *shape))
    write("loud.wav", 60 * response("loud", 900, 2, 30))
    write("cab44.wav", response("cab44", 800, 2), 44100)
    write("far.wav", 0.3 * response("far", 900, 2, 47) - 0.7 * response("cab", 900, 2, 47))
    for name, ins, outs in ("packed2", 2, 2), ("packed3", 3, 2), ("packed8", 8, 8):
        write(f"{name}.wav", np.vstack([response(f"{name} {i}", 300, outs, i) / ins
                                        for i in range(ins)]))

    taps = response("raw", 300, 1, 20)[:, 0]
    np.savetxt(folder / "list.txt", taps.reshape(-1, 4), "%.6f")
    np.savetxt(folder / "rows.txt", response("rows", 40, 2).T, "%.6f")
    s24 = (taps * 2**23).astype("<i4")
    for name, values in {
            "f32le": taps.astype("<f4"), "f64le": taps, "s16le": (taps * 2**15).astype("<i2"),
            "s24le": s24.view("u1").reshape(-1, 4)[:, :3], "s24le4": s24, "s32le": s24 << 8,
    }.items():
        (folder / f"{name}.raw").write_bytes(values.tobytes())

    # No speaker of these tests is half way between two directions.
    azimuths, elevations = np.meshgrid(np.arange(24) * 15 + 1, [-31, 2, 41])
    pairs = response("set", 200, 2 * azimuths.size, 8).T.reshape(-1, 2, 200)
    pairs *= 0.5 + 0.3 * np.sin(np.radians(azimuths)).reshape(-1, 1, 1) * [[1], [-1]]
    write_sofa(folder / "set.sofa", pairs,
               SourcePosition=("MC", spherical(azimuths.ravel(), elevations.ravel()), "spherical"))
