"""The head of a JACK client, moved by commands and by OSC."""

import pathlib
import socket
import struct
import subprocess
import time

import numpy as np
import pytest

from commands import write
from harness import EXACT_DB, SEED, residual_db
from sets import KEMAR, direction, harmonics, random_taps, rotation, through, write_circle
from stage import RATE, Client, Jackd, Probe, wait_for

PERIOD = 128
SET = ("--ir", "set.sofa", "--backend", "cpu")


@pytest.fixture(scope="module")
def server():
    with Jackd("test_live", PERIOD) as jackd:
        yield jackd


@pytest.fixture
def port():
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def text(string):
    return string.encode() + bytes(4 - len(string) % 4)


def message(path, *numbers, kind="f"):
    return text(path) + text("," + kind * len(numbers)) + struct.pack(
        f">{len(numbers)}{kind}", *numbers)


def bundle(*packets):
    return text("#bundle") + bytes(8) + b"".join(struct.pack(">I", len(p)) + p for p in packets)


def send(port, *packets):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for packet in packets:
            sender.sendto(packet, ("127.0.0.1", port))


def head_of(client):
    head = client.status()["head"]
    return pytest.approx([head["yaw"], head["pitch"], head["roll"]], abs=1e-3)


def expect_sound(probe, exact):
    """Waits until a quarter of a second is exact, on all the input before it."""
    def is_exact():
        recording = probe.peek(probe.play(RATE // 4))
        assert recording.is_whole()
        end = slice(len(recording.rows) - RATE // 4, len(recording.rows))
        return residual_db(recording.outputs[end], exact(recording.inputs)[end]) < EXACT_DB
    wait_for(is_exact, "the sound of that direction")


def test_commands_turn_the_head_and_it_stays_through_a_switch(server):
    taps = write_circle("set.sofa", frames=3000)
    with Client(server, *SET, "--yaw", 10) as client, Probe(server) as probe:
        expect_sound(probe, lambda x: through(x, taps[[4, 64]]))
        client.order("preload other --ir set.sofa --speakers 90,-90")
        client.order("yaw 50")
        expect_sound(probe, lambda x: through(x, taps[[68, 56]]))
        client.order("front")
        client.order("invert yaw")
        client.order("yaw 70")
        assert [-20, 0, 0] == head_of(client)
        client.order("switch other")
        expect_sound(probe, lambda x: through(x, taps[[22, 58]]))
        client.order("load --lowcut 100")
        assert "does not begin with a set" in client.ask("yaw 3")["error"]


def test_a_load_turns_the_head_by_the_angles_that_it_gives(server):
    taps = write_circle("set.sofa")
    write("plain.wav", [1.0])
    with Client(server, *SET, "--pitch", 5) as client, Probe(server) as probe:
        client.order("load --ir set.sofa --yaw 50")
        assert [50, 5, 0] == head_of(client)
        expect_sound(probe, lambda x: through(x, taps[[68, 56]]))
        client.order("yaw 20")
        assert "share the head" in client.ask("preload b --ir set.sofa --yaw 70")["error"]
        assert "has none" in client.ask("load --ir plain.wav --yaw 70")["error"]
        assert not client.ask("load --ir missing.sofa --yaw 70")["ok"]
        for order in "reload", "load set.sofa", "load plain.wav", "reload", "load --ir set.sofa":
            client.order(order)
            assert [20, 5, 0] == head_of(client)


def test_ambisonic_inputs_turn(server, port):
    pairs = random_taps(4, 2, 100)
    write("ir.wav", pairs.reshape(-1, 100).T)
    ways = direction([0, 90, 180, 0], [0, 0, 0, 90])
    turn = np.linalg.solve(harmonics(ways, 1), harmonics(ways @ rotation(40, -25, 70), 1))
    with (Client(server, "--ir", "ir.wav", "--speakers", "ambix1", "--osc", port),
          Probe(server, inputs=4) as probe):
        expect_sound(probe, lambda x: through(x, pairs))
        send(port, message("/ypr", 40, -25, 70))
        expect_sound(probe, lambda x: through(x @ turn, pairs))


def test_each_trackers_messages(server, port):
    write_circle("set.sofa")
    cosine, sine = np.cos(np.radians(15)), np.sin(np.radians(15))
    with Client(server, *SET, "--osc", port, "--invert", "roll") as client:
        for packet, angles in [
                (message("/ypr", 10, 20, 30), [10, 20, -30]),
                (message("/pitch", -5, kind="i"), [10, -5, -30]),
                (bundle(message("/yaw", 400, kind="d"), bundle(message("/roll", 0))), [40, -5, 0]),
                (message("/quaternion", cosine, 0, 0, sine), [30, 0, 0]),
                (message("/quaternion", cosine, 0, -sine, 0), [0, 30, 0]),
                (message("/quaternion", 2 * cosine, 2 * sine, 0, 0), [0, 0, -30]),
                (message("/SceneRotator/ypr", 25, 0, 0), [-25, 0, 0]),
                (message("/SceneRotator/quaternions", cosine, 0, 0, sine), [-30, 0, 0]),
                (message("/bridge/quat", cosine, sine, 0, 0), [0, 30, 0]),
                (message("/bridge/quat", cosine, 0, sine, 0), [-30, 0, 0]),
                (message("/front", 1), [0, 0, 0]),
                (message("/ypr", 90, 10, 0), [120, 10, 0])]:
            send(port, packet)
            wait_for(lambda: angles == head_of(client), f"the head at {angles}")


def quaternion(**degrees):
    """The product of right-handed turns about the named axes. The last one acts first."""
    w, v = 1, np.zeros(3)
    for name, angle in degrees.items():
        c, u = np.cos(np.radians(angle / 2)), np.sin(np.radians(angle / 2)) * np.eye(3)[
            "xyz".index(name)]
        w, v = w * c - v @ u, w * u + c * v + np.cross(v, u)
    return w, *v


def pose_after(client, port, packet):
    taken = client.status()["head"]["osc_taken"]
    send(port, packet)
    client.wait_until(lambda status: status["head"]["osc_taken"] > taken)
    head = client.status()["head"]
    return pytest.approx(rotation(head["yaw"], head["pitch"], head["roll"]), abs=1e-4)


def test_opentrack_and_iem_mean_what_their_own_programs_do(server, port):
    write_circle("set.sofa")
    with Client(server, *SET, "--osc", port) as client:
        # opentrack counts a turn to the right, a look up and a tilt to the left, and gives Qt's
        # fromEulerAngles the pitch, the yaw and minus the roll.
        right, up, tilt = 40, 25, 15
        sent = message("/bridge/quat", *quaternion(y=right, x=up, z=-tilt))
        assert rotation(-right, up, -tilt) == pose_after(client, port, sent)
        # SceneRotator turns the scene about x, then y, then z. The head's pose is the inverse,
        # whose rows are where the scene's axes go.
        w, *v = quaternion(z=40, y=25, x=15)
        head = np.array([e + 2 * np.cross(v, np.cross(v, e) + w * e) for e in np.eye(3)])
        assert head[0, 2] == pytest.approx(-np.sin(np.radians(25)))
        assert head == pose_after(client, port, message("/SceneRotator/ypr", 40, 25, 15))
        assert head == pose_after(client, port, message("/SceneRotator/quaternions", w, *v))


def test_bad_packets_and_floods_change_nothing(server, port):
    taps = write_circle("set.sofa")
    good = message("/ypr", 1, 2, 3)
    deep = good
    for _ in range(50):
        deep = bundle(deep)
    bad = [b"", b"/", good[:-3], good[:10], good + bytes(5000), deep, bundle(good)[:-4],
           bundle()[:12], bundle() + b"\xff\xff\xff\xfc", message("/ypr", 1, np.nan, 3),
           message("/yaw", np.inf), message("/ypr", 1, 2), message("/quaternion", 0, 0, 0, 0),
           message("/quaternion", 1e300, 0, 0, 0, kind="d"), message("/quit"), message("/wet", -9),
           text("/yaw") + text(",s") + text("5"), text("/yaw") + text(",b") + b"\x7f\xff\xff\xff"]
    rng = np.random.default_rng(SEED)
    with Client(server, *SET, "--osc", port) as client, Probe(server) as probe:
        send(port, *bad)
        client.wait_until(lambda status: status["head"]["osc_ignored"] == len(bad))
        send(port, *(text("/ypr") + b"," + rng.bytes(rng.integers(40)) for _ in range(20000)))
        assert client.status()["head"]["osc_taken"] == 0
        probe.play(RATE // 10)
        assert probe.peek().residual_db({(i, ear): taps[m, ear] for i, m in enumerate((6, 66))
                                         for ear in range(2)}) < EXACT_DB
        send(port, *(message("/yaw", angle) for angle in range(20000)))
        wait_for(lambda: send(port, message("/yaw", 30)) or [30, 0, 0] == head_of(client), "30")
        expect_sound(probe, lambda x: through(x, taps[[0, 60]]))


def udp_addresses(client):
    links = {str(fd.readlink()) for fd in pathlib.Path(f"/proc/{client.process.pid}/fd").iterdir()}
    rows = [line.split() for table in pathlib.Path("/proc/net").glob("udp*")
            for line in table.read_text().splitlines()[1:]]
    return [row[1] for row in rows if f"socket:[{row[9]}]" in links]


def test_it_listens_only_when_asked_and_then_on_the_loopback(server, port):
    write_circle("set.sofa")
    with Client(server, *SET) as client:
        assert udp_addresses(client) == []
    with Client(server, *SET, "--osc", port) as client:
        assert udp_addresses(client) == [f"0100007F:{port:04X}"]
        for place, status, cause in (port, 1, "in use"), ("0", 2, "is not a port"):
            with Client(server, *SET, "--osc", place, waits=False, exit_status=status) as second:
                second.process.wait()
                assert cause in second.messages()


def test_a_sine_has_no_click_under_oscsend(server, port):
    with (Client(server, "--ir", KEMAR, "--speakers", "0", "--osc", port) as client,
          Probe(server, inputs=1, signal="sine") as probe):
        start = probe.play(RATE // 2)
        for step in range(100):
            sender = subprocess.Popen(["oscsend", "127.0.0.1", str(port), "/ypr", "fff",
                                       str(7 * step), str(step % 40), "0"])
            time.sleep(0.01)
            assert sender.wait() == 0
        client.wait_until(lambda status: status["head"]["osc_taken"] == 100)
        recording = probe.peek(probe.play(PERIOD))
    assert recording.is_whole()
    ears = recording.outputs[start:].astype(float)
    # A sine of 240 frames is all predicted by its last two samples, and a step in it is not.
    surprise = ears[2:] - 2 * np.cos(2 * np.pi / 240) * ears[1:-1] + ears[:-2]
    assert 1e-5 < np.abs(surprise).max() / np.abs(ears).max() < 1e-3
