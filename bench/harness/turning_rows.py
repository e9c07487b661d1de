"""The row for a head that turns: binfold beside SSR, as clients of a jackd with no sound card.

SSR listens on every address. So each trial is this file again, in a network namespace of its own.
"""

import contextlib
import json
import os
import pathlib
import re
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import soundfile

from figures import OURS, Figure, Race, Series, growth
from setting import RATE, Setting

PEER = "SSR"
STEPS = 360
PERIOD = 128
PORT = 4711
TURNS_A_SECOND = 100
SECONDS = 4
SERVER = "binfold-turning"
OPENING = 1  # seconds that a program gets to reach the server
PATIENCE = 45  # seconds for a JACK tool, which waits for as long as a client stalls the server

Turn = Callable[[int], object]


def circle_file(setting: Setting) -> pathlib.Path | None:
    if os.geteuid() != 0:
        print("\nThe row 'turning' is left out: only root can give SSR a network of its own")
        return None
    circle = setting.scratch / "circle.wav"
    taps = np.random.default_rng(0).standard_normal((RATE, 2 * STEPS), np.float32)
    taps *= 0.01 * 0.001 ** (np.arange(RATE) / RATE)[:, None]
    soundfile.write(circle, taps, RATE, "FLOAT")
    return circle


def measure(setting: Setting, name: str, circle: pathlib.Path) -> dict[str, Any]:
    [report] = setting.reports(["unshare", "--net", sys.executable, "-B", __file__, name,
                                setting.program("binfold"), circle])
    if name == OURS and "stalled" in report:
        sys.exit(f"the JACK server stalled in a trial of {setting.build}: {report['stalled']}")
    return report


def turning(setting: Setting) -> list[Figure]:
    if not (circle := circle_file(setting)):
        return []
    names = OURS, PEER
    still, turned, memory = ({name: Series() for name in names} for _ in range(3))
    floor = Series()
    stalls = 0
    for _ in range(setting.repeats):
        for name in names:
            report = measure(setting, name, circle)
            if "stalled" in report:
                stalls += 1
                if stalls == setting.repeats:
                    sys.exit(f"the JACK server stalled in each trial of SSR: {report['stalled']}")
                continue
            still[name].add(report["still"])
            turned[name].add(report["turning"])
            memory[name].add(report["mebibytes"])
            if name == OURS:
                floor.add(report["floor"])
    title = f"2 sources, {STEPS} angles of 1 s, {PERIOD} frames"
    cpu = "% of a core"
    remark = f"SSR takes {still[PEER].median:.3g}% when still; the outputs are not compared"
    if stalls:
        remark += f"; left out, since the JACK server stalled: {stalls} of SSR's runs"
    return [
        Race(f"{title}, turning", cpu, 10, 10, turned, ("a bare client", floor), remark),
        Race(f"{title}, peak memory", "MiB", 1, 1.5, memory, is_detail=True),
        growth("Turning against still", 4, still[OURS], turned[OURS], cpu),
    ]


@contextlib.contextmanager
def running(*command: object) -> Iterator[int]:
    """Its standard input stays open, because at the end of that SSR spins."""
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL) as process:
        try:
            # Under jackd 1.9.21, a client that opens while a JACK tool closes can keep that tool's
            # semaphore. It then never wakes the next client, and the server stalls.
            time.sleep(OPENING)
            yield process.pid
            if process.poll() is not None:
                sys.exit(f"{command[0]} ended early")
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(2)
            process.kill()


def jack_tool(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


def wait_for_ports(pattern: str, count: int) -> list[str]:
    for _ in range(200):
        ports = jack_tool("jack_lsp").stdout
        if len(found := re.findall(f"^{pattern}$", ports, re.M)) >= count:
            return found
        time.sleep(0.1)
    sys.exit(f"no ports like {pattern}")


def start_binfold(stack: contextlib.ExitStack, program: str, circle: str) -> tuple[int, Turn]:
    pid = stack.enter_context(running(program, "jack", "--ir", circle, "--name", "turning", "--osc",
                                      PORT, "--backend", "cpu", "--quiet"))
    for port in wait_for_ports(r"turning:in_\d", 2):
        connect(port)
    tracker = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    tracker.connect(("127.0.0.1", PORT))
    return pid, lambda angle: tracker.send(b"/yaw\0\0\0\0,f\0\0" + struct.pack(">f", angle))


def start_ssr(stack: contextlib.ExitStack, circle: str) -> tuple[int, Turn]:
    """It aborts if a client connects while a scene is loaded, so it starts with none."""
    pid = stack.enter_context(running("ssr-brs.nox", "--name=turning", f"--ip-server={PORT}"))
    wait_for_ports(r"turning:out_\d", 2)
    time.sleep(0.5)
    link = stack.enter_context(socket.create_connection(("127.0.0.1", PORT)))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def request(text: str) -> None:
        link.sendall(f"<request>{text}</request>\0".encode())
        with contextlib.suppress(BlockingIOError):
            link.recv(1 << 20, socket.MSG_DONTWAIT)

    for source in 1, 2:
        request(f'<source new="true" name="s{source}" port="p{source}" '
                f'properties-file="{circle}"><position x="0" y="1"/></source>')
    for port in wait_for_ports(r"turning:in_.*", 2):
        connect(port)
    return pid, lambda angle: request(f'<reference><orientation azimuth="{angle}"/></reference>')


def connect(port: str, source: str = "jack_simple_client:output1") -> None:
    wait_for_ports(source, 1)
    for _ in range(100):  # a client has its ports before it is active
        if jack_tool("jack_connect", source, port).returncode == 0:
            return
        time.sleep(0.1)
    sys.exit(f"cannot connect {port}")


def cpu_seconds(pid: int) -> float:
    threads = pathlib.Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def cpu_percent(pid: int, turn: Turn | None) -> float:
    start, used = time.monotonic(), cpu_seconds(pid)
    for step in range(1, SECONDS * TURNS_A_SECOND + 1):
        if turn:
            turn(step % STEPS)
        time.sleep(max(0, start + step / TURNS_A_SECOND - time.monotonic()))
    return 100 * (cpu_seconds(pid) - used) / (time.monotonic() - start)


def trial(name: str, program: str, circle: str) -> None:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    os.environ.update(JACK_DEFAULT_SERVER=SERVER, JACK_NO_START_SERVER="1",
                      JACK_NO_AUDIO_RESERVATION="1", XDG_RUNTIME_DIR=os.path.dirname(circle))
    os.chdir(os.path.dirname(circle))  # SSR saves its scene where it stands
    with contextlib.ExitStack() as stack:
        stack.enter_context(running("jackd", "-n", SERVER, "-S", "-t", 20000, "-d", "dummy", "-r",
                                    RATE, "-p", PERIOD))
        wait_for_ports("system:playback_1", 1)
        sine = stack.enter_context(running("jack_simple_client"))
        pid, turn = (start_binfold(stack, program, circle) if name == OURS
                     else start_ssr(stack, circle))
        time.sleep(1.5)  # for the sound to fill the filters
        report = {"still": cpu_percent(pid, None)}
        used = cpu_seconds(sine)
        report["turning"] = cpu_percent(pid, turn)
        report["floor"] = 100 * (cpu_seconds(sine) - used) / SECONDS
        status = pathlib.Path(f"/proc/{pid}/status").read_text()
        report["mebibytes"] = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
    print(json.dumps(report))


if __name__ == "__main__":
    try:
        trial(*sys.argv[1:])
    except subprocess.TimeoutExpired as stall:
        print(json.dumps({"stalled": str(stall)}))
