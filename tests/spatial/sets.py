"""Writes and reads sets of directions, and does their geometry, with no help from binfold."""

import pathlib
from math import factorial

import netCDF4
import numpy as np

from harness import convolve, decaying_noise

KEMAR = pathlib.Path("/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa")
SURROUND = [30, -30, 0, 0, 110, -110]


def direction(azimuth, elevation=0):
    a, e = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    return np.stack([np.cos(e) * np.cos(a), np.cos(e) * np.sin(a), np.sin(e)], axis=-1)


def rotation(yaw=0, pitch=0, roll=0):
    """Its columns are the head's front, left and top."""
    def about(degrees, i, j):
        matrix, angle = np.eye(3), np.radians(degrees)
        matrix[i, i] = matrix[j, j] = np.cos(angle)
        matrix[j, i], matrix[i, j] = np.sin(angle), -np.sin(angle)
        return matrix
    return about(yaw, 0, 1) @ about(pitch, 0, 2) @ about(roll, 1, 2)


def spherical(azimuths, elevations=0, radius=1.5):
    return np.column_stack(np.broadcast_arrays(azimuths, elevations, radius)).astype(float)


def random_taps(*shape):
    return decaying_noise(shape[-1], np.prod(shape[:-1])).T.reshape(shape).astype(float)


def write_sofa(path, taps, rate=48000, convention="SimpleFreeFieldHRIR", axes=None, zlib=False,
               **variables):
    """Each variable is (axes, values) or (axes, values, type); Delay stands for Data.Delay."""
    axes = axes or ("MRN" if taps.ndim == 3 else "MREN")
    with netCDF4.Dataset(path, "w") as file:
        file.Conventions, file.SOFAConventions, file.DataType = "SOFA", convention, "FIR"
        for name, length in ({"I": 1, "C": 3, "E": 1} | dict(zip(axes, taps.shape))).items():
            file.createDimension(name, length)
        file.createVariable("Data.IR", "f8", tuple(axes), zlib=zlib, shuffle=zlib)[:] = taps
        file.createVariable("Data.SamplingRate", "f8", ("I",))[:] = rate
        for name, (letters, values, *kind) in variables.items():
            variable = file.createVariable(name.replace("Delay", "Data.Delay"), "f8",
                                           tuple(letters))
            variable[:] = np.reshape(values, variable.shape)
            if kind:
                variable.Type = kind[0]


def write_circle(path, steps=72, frames=300, **options):
    """A source that goes round to the left. Returns the taps."""
    taps = random_taps(steps, 2, frames)
    write_sofa(path, taps, SourcePosition=("MC", spherical(np.arange(steps) * 360 / steps),
                                           "spherical"), **options)
    return taps


def read_sofa(path):
    """The rate, the directions and the taps of a plain set."""
    with netCDF4.Dataset(path) as file:
        places = np.array(file["SourcePosition"][:])
        return int(file["Data.SamplingRate"][0]), places[:, :2], np.array(file["Data.IR"][:])


def through(audio, pairs):
    """Each channel through its pair of ears, summed."""
    return np.column_stack([sum(convolve(x, pair[ear]) for x, pair in zip(audio.T, pairs,
                                                                          strict=True))
                            for ear in range(2)])


def leftness_db(ears):
    return 10 * np.log10(np.sum(ears[:, 0] ** 2) / np.sum(ears[:, 1] ** 2))


def write_track(*lines):
    pathlib.Path("track.txt").write_text("".join(" ".join(map(str, x)) + "\n" for x in lines))
    return "--track", "track.txt"


def harmonics(way, order):
    """ambiX, from the definition."""
    azimuth, z = np.arctan2(way[..., 1], way[..., 0]), np.clip(way[..., 2], -1, 1)
    values = []
    for n in range(order + 1):
        for m in range(-n, n + 1):
            k = abs(m)
            legendre = np.polynomial.Legendre.basis(n).deriv(k)(z) * (1 - z * z) ** (k / 2)
            level = np.sqrt((2 - (m == 0)) * factorial(n - k) / factorial(n + k))
            values.append(level * legendre * (np.sin if m < 0 else np.cos)(k * azimuth))
    return np.stack(values, axis=-1)
