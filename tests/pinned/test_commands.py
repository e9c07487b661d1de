"""Runs of `binfold ctl` give the answers, the status and the settled sound that they gave."""

import json
import os
import shlex
import shutil

import pytest

from stage import Client, Jackd, Probe

# Frames for fades and earlier sounds to end, and frames that are then compared.
SETTLING, HEARD = 6000, 1200
UNSTABLE = {"load", "late", "xruns", "swaps", "engines", "device", "peak_db", "clips",
            "limited_frames"}

# The client's options, then its steps. The sound is heard after each step's last command.
RUNS = {
    "shaped": (
        "--ir live.wav --lowcut 600 --normalize --predelay 5 --low-shelf 4:800 --high-shelf -5",
        "load true.wav",
        "wet -6; dry -12",
        "gain 1 -3; delay 2 2.5; polarity out_1 inverted",
        "bypass on",
        "bypass off; preload other late.wav; preload plain --ir cab.wav; switch other",
        "switch plain",
        "load live.wav",
        "switch main; unload main; unload other; switch other; load absent.wav; load six.wav",
        "load --ir cab.wav --highcut 4000 --slope 12 --match --width 150; mute 2 on",
        "mute all off; dry off; load --lowcut 900 --normalize"),
    "headroom": (
        "--ir live.wav --headroom --low-shelf 9:800 --lowcut 500 --slope 24 --wet -2",
        "replace far.wav; reload",
        "load true.wav",
        "load --ir cab.wav --second far.wav --align --blend 30 --match --high-shelf 6"
        " --ir-gain 0 --second-gain 0",
        "preload quiet --ir cross.conf --highcut 200 --slope 6; switch quiet",
        "switch main; wet 3; gain all 2"),
    "latency": (
        "--ir late.wav --then eq.txt --filter-latency peak --latency 256 --dry -6",
        "load cab44.wav",
        "load --ir cab.wav --lowcut 2000 --phase linear --normalize --predelay 2",
        "bypass on; delay all 1",
        "bypass off; load --preset crossfeed --then late.wav --filter-latency 100",
        "wet off; wet loud; gain 3 0; delay 1 2000; load --wet 3; yaw 10; louder"),
    "head": (
        "--ir set.sofa --speakers stereo --yaw 20 --match --lowcut 600",
        "yaw 70; pitch 30",
        "preload wide --ir set.sofa --speakers 90,-90 --normalize --then cab.wav; switch wide",
        "front; invert yaw; yaw 20; reload",
        "load --ir cab.wav; roll 10"),
    "crossover": (
        "--ir cab.wav --preset crossover-2way --ceiling 6",
        "bypass on; dry 0; load --ir true.wav --layout drivers; gain 3 -4; load far.wav"),
}


@pytest.fixture(scope="module")
def server():
    with Jackd("pinned") as jackd:
        yield jackd


def parsed(text):
    return json.loads(text.replace(f"{os.getcwd()}/", ""), object_hook=lambda fields: {
        key: value for key, value in fields.items() if key not in UNSTABLE})


def answer(server, command):
    words = shlex.split(command)
    if words[0] == "replace":  # the test's own command
        shutil.copy(words[1], "live.wav")
        return None
    done = server.ctl(*words, "--json")
    return {"exit": done.returncode, **parsed(done.stdout)}


def settled(server, client):
    """A new probe plays the same noise from its start."""
    status = client.wait_until(lambda status: status["engines"] == 1 and not status["loading"])
    with Probe(server, status["inputs"], status["outputs"]) as probe:
        probe.play(SETTLING + HEARD - probe.frames())
        recording = probe.take(SETTLING + HEARD)
    assert recording.is_whole()
    return recording.outputs[SETTLING:]


@pytest.mark.parametrize("run", RUNS)
def test_a_run(references, server, run):
    options, *steps = RUNS[run]
    shutil.copy("cab.wav", "live.wav")
    faults = []
    with Client(server, "--backend", "cpu", *shlex.split(options)) as client:
        for number, step in enumerate(["", *steps]):
            answers = [answer(server, command) for command in step.split(";") if command]
            faults += references.faults(f"{run} {number}: {step or options}",
                                        settled(server, client), answers=answers,
                                        status=answer(server, "status"))
    assert not faults, "\n".join(faults)
