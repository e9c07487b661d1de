"""`binfold measure` under jackd, with `binfold jack` as a room and microphone.c as a card."""

import contextlib
import signal
import subprocess

import numpy as np
import pytest
from rooms import RATE, SHORT, levels, measure, miss_db, room, run, speaker, taps_of, write

import stage
from harness import BINFOLD, BUILD

LATENCY = 333  # of microphone.c


@pytest.fixture
def jackd():
    with stage.Jackd("measure") as server:
        yield server


@contextlib.contextmanager
def through(server, paths, *microphone):
    """Plays the paths as "room", into "mic", as fast as it can."""
    write("room.wav", np.column_stack(paths))
    with subprocess.Popen([BUILD / "bin/jack_microphone", *microphone], env=server.env, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as card:
        assert card.stdout.readline() == "ready\n"
        with stage.Client(server, "--name", "room", "--ir", "room.wav", "--ir-gain", "0"):
            for side in (1, 2):
                server.run("jack_connect", f"room:out_{side}", f"mic:in_{side}")
            server.set_freewheel(True)
            yield
            server.set_freewheel(False)


def ports(option, name, *numbers):
    return [word for number in numbers for word in (option, f"{name}_{number}")]


def test_true_stereo_comes_back_in_order_with_its_levels_and_delays(jackd):
    delays = [480, 733, 1201, 97]
    paths = [speaker((100, 5, 2), (500 * (n + 1), n - 6, 1), delay=delay) / (1 + n / 3)
             for n, delay in enumerate(delays)]
    with through(jackd, paths):
        ir, report = measure(*ports("--play", "room:in", 1, 2), *ports("--record", "mic:out", 1, 2),
                             env=jackd.env)
    assert report["loop_latency_frames"] == LATENCY and report["layout"] == "true-stereo"
    assert [path["delay_frames"] for path in report["paths"]] == delays
    assert list(abs(ir).argmax(axis=0)) == delays
    assert max(miss_db(taps, wanted) for taps, wanted in zip(ir.T, paths)) < 0.1
    assert all(0.3 < path["distortion_percent"] < 1.5 for path in report["paths"])
    assert "sweep 2 of 2, on room:in_2" in report["said"]


def test_a_reference_or_a_loop_in_software_needs_no_latency(jackd):
    with through(jackd, [speaker(delay=50)]):
        for wiring in ("--record mic:out_1 --reference mic:out_3 --reference-play mic:in_3",
                       "--record room:out_1 --repeat 2"):
            ir, _ = measure("--play", "room:in_1", *wiring.split(), *SHORT, env=jackd.env)
            assert abs(ir).argmax() == 50 and miss_db(ir[:, 0], speaker()) < 0.1


def test_a_corrected_room_measures_as_predicted(jackd):
    rooms = [room(salt=side, delay=200 + 30 * side) / 2 for side in range(2)]
    silence = 0 * rooms[0]
    with through(jackd, [rooms[0], silence, rooms[1], silence]):
        before, _ = measure(*ports("--play", "room:in", 1, 2), "--record", "mic:out_1",
                            env=jackd.env)
        write("speakers.wav", before)
        _, facts = taps_of("/design/correct speakers.wav", 2)
        with stage.Client(jackd, "--ir", "c.conf"):
            for side in (1, 2):
                jackd.run("jack_connect", f"binfold:out_{side}", f"room:in_{side}")
            after, _ = measure(*ports("--play", "binfold:in", 1, 2), "--record", "mic:out_1",
                               env=jackd.env)
    # The measurement of the corrected room is smoothed as that of any other.
    _, again = taps_of("/design/correct ir.wav", 2)
    for side, (first, second) in enumerate(zip(facts["corrections"], again["corrections"])):
        misses = [now["measured_db"] + first["headroom_db"] - then["predicted_db"]
                  for then, now in zip(first["points"], second["points"]) if 30 < now["hz"] < 18000]
        assert max(map(abs, misses)) < 0.5
        spreads = [np.std(levels(taps[:, side], np.geomspace(40, 500), 1 / 6))
                   for taps in (before, after)]
        assert spreads[1] < 0.7 * spreads[0]


def test_a_dropout_and_wrong_ports_are_refused(jackd):
    with through(jackd, [speaker()], str(RATE)):
        for wiring, cause in [("room:in_1 --record mic:out_1", "has a dropout"),
                              ("room:in_1 --record mic:out_3", "holds no sweep above its noise"),
                              ("room:in_1 --record room:out_2", "is silent"),
                              ("room:in_9 --record mic:out_1", "no audio port 'room:in_9'"),
                              ("room:out_1 --record mic:out_1", "cannot be played into")]:
            assert cause in run("measure", "ir.wav", *SHORT, "--play", *wiring.split(),
                                env=jackd.env, status=1).stderr


def test_it_keeps_off_a_crossovers_drivers(jackd):
    def refusal(port, *options):
        return run("measure", "ir.wav", *SHORT, "--play", port, "--record", "system:capture_1",
                   *options, env=jackd.env, status=1).stderr

    with open("x.conf", "w") as file:
        print("/design/crossover 2000", file=file)
    with stage.Client(jackd, "--ir", "x.conf", "--inputs", "1", "--connect-out", "system"):
        stage.wait_for(lambda: jackd.ports()["system:playback_2"], "the wire")
        for port in ("system:playback_1", "system:playback_2"):
            assert "measure through that client, as with --play binfold:in_1" in refusal(port)
    assert "give --range 1" in refusal("system:playback_2")
    assert "is silent" in refusal("system:playback_2", "--range", "2000:20000")


def test_a_signal_fades_the_sweep_out_at_once(jackd):
    with stage.Client(jackd, "--ir", write("one.wav", np.ones(1)), "--inputs", "1"):
        with stage.Probe(jackd, inputs=0, outputs=1) as probe:
            sweep = subprocess.Popen([BINFOLD, "measure", "ir.wav", "--play", "binfold:in_1",
                                      "--record", "binfold:out_1", "--seconds", "60", "--quiet"],
                                     env=jackd.env)
            stage.wait_for(lambda: abs(probe.peek(probe.play(256)).outputs).max() > 0.005, "sound")
            sweep.send_signal(signal.SIGINT)
            assert sweep.wait(stage.PATIENCE) == -signal.SIGINT
            heard = probe.take(probe.play(4800)).outputs[:, 0]
    assert not heard[-2400:].any() and np.count_nonzero(heard) < 10 * RATE
    assert abs(np.diff(heard)).max() < 1e-3
