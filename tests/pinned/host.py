"""A small LV2 host on lilv, which knows nothing of binfold's sources.

    host.py < JOBS

JOBS is a JSON list of arguments for play(), and the answer lists what each returned. It is a
program of its own so that a sanitizer's library can be loaded before the plugin.
"""

import ctypes as c
import json
import os
import sys

import numpy as np

from harness import LV2_PATH

RATE = 48000
BLOCK = 256
LV2 = b"http://lv2plug.in/ns/"
P, U32 = c.c_void_p, c.c_uint32
LILV = c.CDLL("liblilv-0.so.0")
uris = []


def lilv(name, *arguments, result=P):
    function = LILV[f"lilv_{name}"]
    function.restype = result
    value = function(*arguments)
    return P(value) if result is P else value


def pointers(*things):
    return (P * len(things))(*(c.cast(thing, P) for thing in things))


def urid(uri):
    if uri not in uris:
        uris.append(uri)
    return uris.index(uri) + 1


MAP = pointers(None, c.CFUNCTYPE(U32, P, c.c_char_p)(lambda _, uri: urid(uri)))
UNMAP = pointers(None, c.CFUNCTYPE(P, P, U32)(lambda _, n: c.cast(uris[n - 1], P).value))
MAP_URI = LV2 + b"ext/urid#map"
FEATURES = pointers(pointers(MAP_URI, MAP), None)
FLOAT = urid(LV2 + b"ext/atom#Float")


class Descriptor(c.Structure):
    _fields_ = [("uri", P), ("instantiate", P), ("connect", c.CFUNCTYPE(None, P, U32, P)),
                ("activate", c.CFUNCTYPE(None, P)), ("run", c.CFUNCTYPE(None, P, U32))]


class Instance(c.Structure):
    _fields_ = [("calls", c.POINTER(Descriptor)), ("handle", P)]


def play(world, uri, state, sound, output, controls, moves, save):
    """Restores the file `state`, sets `controls`, and plays one NumPy file into another, with
    any `moves` of controls after a few calls. It may then save a state in the working folder.
    Returns the values of all control ports."""
    plugin = lilv("plugins_get_by_uri", lilv("world_get_all_plugins", world),
                  lilv("new_uri", world, uri.encode()))
    symbols = [lilv("node_as_string", lilv("port_get_symbol", plugin, lilv(
        "plugin_get_port_by_index", plugin, index)), result=c.c_char_p).decode()
        for index in range(lilv("plugin_get_num_ports", plugin, result=U32))]
    values = np.zeros(len(symbols), np.float32)
    lilv("plugin_get_port_ranges_float", plugin, None, None, P(values.ctypes.data))
    instance = lilv("plugin_instantiate", plugin, c.c_double(RATE), FEATURES,
                    result=c.POINTER(Instance))
    calls, handle = instance[0].calls[0], instance[0].handle

    @c.CFUNCTYPE(None, c.c_char_p, P, c.POINTER(c.c_float), U32, U32)
    def set_port(symbol, _, value, size, kind):
        values[symbols.index(symbol.decode())] = value[0]

    @c.CFUNCTYPE(P, c.c_char_p, P, c.POINTER(U32), c.POINTER(U32))
    def get_port(symbol, _, size, kind):
        size[0], kind[0] = 4, FLOAT
        return values[symbols.index(symbol.decode()):].ctypes.data

    def move(changes):
        for symbol, value in changes.items():
            values[symbols.index(symbol)] = value

    restored = lilv("state_new_from_file", world, MAP, None, state.encode())
    assert restored, f"{state} is no state"
    lilv("state_restore", restored, instance, set_port, None, 0, None)
    move(controls)

    samples = np.load(sound)
    audio = {symbol: np.zeros(len(samples), np.float32) for symbol in symbols
             if symbol.startswith(("in_", "out_"))}
    for channel, column in enumerate(samples.T):
        audio[f"in_{channel + 1}"][:] = column
    for index, symbol in enumerate(symbols):
        is_for_messages = symbol in ("control", "notify")
        calls.connect(handle, index, None if is_for_messages else values[index:].ctypes.data)
    calls.activate(handle)
    for first in range(0, len(samples), BLOCK):
        if moves and first == 8 * BLOCK:
            move(moves)
        for symbol, buffer in audio.items():
            calls.connect(handle, symbols.index(symbol), buffer[first:].ctypes.data)
        calls.run(handle, min(BLOCK, len(samples) - first))
    np.save(output, np.column_stack([x for symbol, x in audio.items() if symbol[0] == "o"]))

    if save:
        here = os.getcwdb()
        saved = lilv("state_new_from_instance", plugin, instance, MAP, None, None, here, here,
                     get_port, None, 0, None)
        assert not lilv("state_save", world, MAP, UNMAP, saved, None, here, save.encode(),
                        result=c.c_int)
    lilv("instance_free", instance)
    return dict(zip(symbols, values.tolist()))


if __name__ == "__main__":
    world = lilv("world_new")
    bundle = lilv("new_file_uri", world, None, bytes(LV2_PATH.resolve() / "binfold.lv2") + b"/")
    lilv("world_load_bundle", world, bundle)
    json.dump([play(world, **job) for job in json.load(sys.stdin)], sys.stdout)
