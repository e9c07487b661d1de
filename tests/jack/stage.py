"""Private JACK and PipeWire servers, `binfold jack` on them, and a probe to play and record."""

import contextlib
import json
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import threading
import time

import numpy as np
import soundfile

from harness import BINFOLD, BUILD, convolve, residual_db

HERE = pathlib.Path(__file__).resolve().parent
RATE = 48000
FADE = RATE // 50
PATIENCE = 60  # seconds, for what takes milliseconds on an idle machine


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(0.02)
    return result


def stop(process):
    if process.poll() is None:
        process.terminate()
    try:
        return process.wait(PATIENCE)
    except subprocess.TimeoutExpired:
        process.kill()
        raise


def write_filter(path, taps, rate=RATE):
    soundfile.write(path, np.asarray(taps, np.float32), rate, subtype="FLOAT")
    return path


def preloading(name):
    """The environment for a client with one of this folder's libraries."""
    return {"LD_PRELOAD": str(BUILD / f"lib/libjack_{name}.so"),
            "ASAN_OPTIONS": "verify_asan_link_order=0"}


@contextlib.contextmanager
def holding(path):
    """Holds up a client with hold.c that opens `path`. Yields a function that waits for one."""
    hold, held = (path.with_name(path.name + suffix) for suffix in (".hold", ".held"))
    held.unlink(missing_ok=True)
    hold.touch()
    try:
        yield lambda: wait_for(held.exists, f"a load of {path.name}")
    finally:
        hold.unlink()


class Server(contextlib.AbstractContextManager):
    prefix = []  # of a client's command line

    def __init__(self):
        """Its sockets and settings are in a folder of its own, and it sees no bus or display."""
        self.folder = tempfile.TemporaryDirectory(prefix="binfold-")
        self.runtime = pathlib.Path(self.folder.name)
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(
            ("PIPEWIRE", "WIREPLUMBER", "JACK", "DISPLAY", "WAYLAND"))}
        self.env.update(
            XDG_RUNTIME_DIR=self.folder.name, XDG_CONFIG_HOME=f"{self.runtime}/config",
            XDG_STATE_HOME=f"{self.runtime}/state", DISABLE_RTKIT="1",
            DBUS_SESSION_BUS_ADDRESS="disabled:", DBUS_SYSTEM_BUS_ADDRESS="disabled:")

    def start(self, *command):
        self.process = subprocess.Popen(
            command, env=self.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            restore_signals=False)  # or SIGPIPE cuts jackd's exit short
        wait_for(self.answers, f"{command[0]} to start")

    def answers(self):
        assert self.process.poll() is None, "the server exited"
        return self.run("jack_lsp", check=False).returncode == 0

    def run(self, *command, check=True):
        """jackd can turn a tool away while another client comes or goes. The tool has then done
        nothing, so it asks again. libjack may leave such a tool unable to exit."""
        def attempt():
            with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
                def said():
                    return os.pread(errors.fileno(), 1 << 20, 0).decode(errors="replace")

                def is_refused():
                    return re.search(r"Cannot open \S+ client", said())

                words = [*self.prefix, *map(str, command)]
                with subprocess.Popen(words, env=self.env, stdin=subprocess.DEVNULL, stdout=out,
                                      stderr=errors) as tool:
                    try:
                        wait_for(lambda: tool.poll() is not None or is_refused(), command[0])
                    finally:
                        tool.kill()
                out.seek(0)
                result = subprocess.CompletedProcess(words, tool.returncode, out.read(), said())
                return None if is_refused() else result

        result = wait_for(attempt, f"the server to admit {command[0]}")
        assert not check or result.returncode == 0, result
        return result

    def ctl(self, *words, **options):
        return subprocess.run([BINFOLD, "ctl", *map(str, words)], env=self.env, text=True,
                              capture_output=True, timeout=PATIENCE, **options)

    def ports(self):
        """Every port's name, and the names of those that it is connected to."""
        ports = {}
        for line in self.run("jack_lsp", "-c").stdout.splitlines():
            if line.startswith(" "):
                ports[next(reversed(ports))].append(line.strip())
            else:
                ports[line] = []
        return ports

    def forget(self):
        """What earlier clients have left behind."""
        shutil.rmtree(self.runtime / "state/binfold", ignore_errors=True)

    def set_freewheel(self, freewheel):
        self.run("jack_freewheel", "y" if freewheel else "n")

    def __exit__(self, *_):
        stop(self.process)
        self.folder.cleanup()


class Jackd(Server):
    """It is synchronous, so a stalled client delays a cycle and loses none."""

    def __init__(self, purpose, period=256):
        # A machine has room for eight servers, and a killed one's place goes only to its namesake.
        # So every checkout uses the same few names.
        self.name = f"binfold-{purpose}"
        super().__init__()
        self.env.update(JACK_DEFAULT_SERVER=self.name, JACK_NO_START_SERVER="1",
                        JACK_NO_AUDIO_RESERVATION="1")
        self.launch(RATE, period)

    def launch(self, rate, period=256):
        self.start("jackd", "-n", self.name, "-S", "-t", "20000", "-d", "dummy", "-r", str(rate),
                   "-p", str(period))

    def set_period(self, frames):
        self.run("jack_bufsize", frames)


class PipeWire(Server):
    # At a change of period, a client's audio thread wakes its main thread, and skips the cycle
    # unless that has already run. As batch threads on one core, all clients agree to skip it.
    prefix = ["taskset", "-c", str(min(os.sched_getaffinity(0))), "chrt", "--batch", "0", "pw-jack"]

    def __init__(self):
        super().__init__()
        self.launch()

    def launch(self):
        self.start("pipewire", "-c", str(HERE / "pipewire.conf"))

    def force(self, setting, value):
        self.run("pw-metadata", "-n", "settings", 0, f"clock.force-{setting}", value)

    def set_period(self, frames):
        self.force("quantum", frames)


class Desktop(PipeWire):
    """PipeWire as it is installed, with WirePlumber and a sound card that has no hardware."""

    CARD = "Ed's card (5.1): $HOME"

    def launch(self):
        shutil.copytree(HERE / "desktop", self.runtime / "config", dirs_exist_ok=True)
        self.start("pipewire")
        self.manager = subprocess.Popen(["wireplumber"], env=self.env, stdout=subprocess.DEVNULL,
                                        stderr=subprocess.DEVNULL)
        wait_for(lambda: self.output() and f"{self.CARD}:monitor_FL" in self.ports(), "the card")

    def output(self):
        """The name of the default sink."""
        found = self.run("pw-metadata", 0, "default.audio.sink").stdout
        return found.partition('"name":"')[2].partition('"')[0]

    def objects(self, kind):
        return [found for found in json.JSONDecoder().raw_decode(self.run("pw-dump").stdout)[0]
                if found.get("type", "").endswith(f":{kind}") and found.get("info")]

    def nodes(self):
        return {node["info"]["props"]["node.name"]: node for node in self.objects("Node")}

    def states(self):
        return {name: node["info"]["state"] for name, node in self.nodes().items()}

    def crash(self):
        self.process.kill()
        self.process.wait()
        stop(self.manager)

    def __exit__(self, *_):
        stop(self.manager)
        super().__exit__()


class Client(contextlib.AbstractContextManager):
    """`binfold jack --json`, once it is playing if it `waits`. It must exit 0 when stopped."""

    def __init__(self, server, *arguments, env=None, exit_status=0, waits=True):
        self.exit_status = exit_status
        self.log = tempfile.TemporaryFile("a+b")
        self.process = subprocess.Popen(
            [*server.prefix, BINFOLD, "jack", "--json", *map(str, arguments)],
            env={**server.env, **(env or {})}, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=self.log)
        try:
            if waits:
                self.wait_until(lambda status: status["engines"])
        except BaseException:
            stop(self.process)
            raise

    def messages(self):
        return os.pread(self.log.fileno(), 1 << 24, 0).decode()

    def send(self, line):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write((line if isinstance(line, bytes) else line.encode()) + b"\n")
            self.process.stdin.flush()

    def ask(self, line):
        self.send(line)
        return self.answer()

    def answer(self):
        answer = self.process.stdout.readline()
        assert answer, self.messages()
        return json.loads(answer)

    def order(self, line):
        answer = self.ask(line)
        assert answer == {"ok": True}, answer

    def status(self):
        return self.ask("status")

    def wait_until(self, condition):
        return wait_for(lambda: condition(status := self.status()) and status, "a change of status")

    def wait_for_message(self, text, count=1):
        wait_for(lambda: self.messages().count(text) >= count, f"the message '{text}'")

    def __exit__(self, failure, *_):
        status = stop(self.process)
        assert failure or status == self.exit_status, self.messages()


class Recording:
    def __init__(self, rows, inputs):
        self.rows, self.count, self.periods = rows, rows[:, 0], rows[:, 1]
        self.inputs, self.outputs = rows[:, 2:2 + inputs], rows[:, 2 + inputs:]

    def whole_runs(self):
        """Of a witnessed recording: the stretches in which the server dropped no cycle, for the
        probe or for the client, without the witness's channels."""
        is_run = self.inputs[:, -1] == self.outputs[:, -1]
        goes_on = (np.diff(self.count) == 1) & is_run[1:] & is_run[:-1]
        inputs = self.inputs.shape[1] - 1
        rows = np.delete(self.rows, [2 + inputs, -1], axis=1)
        starts = np.flatnonzero(~goes_on) + 1
        return [Recording(rows[first:end], inputs)
                for first, end in zip([0, *starts], [*starts, len(rows)]) if end - first > 1]

    def is_whole(self, start=0):
        """It begins at frame `start`, and no cycle was lost or repeated."""
        return np.array_equal(self.count, (start + np.arange(len(self.count))) % 2**24)

    def period_runs(self):
        return [int(p) for p in self.periods[np.diff(self.periods, prepend=0) != 0]]

    def residual_db(self, paths, latency=0):
        """`paths` maps (input, output) to taps."""
        assert self.is_whole()
        exact = np.zeros(self.outputs.shape)
        for (i, o), taps in paths.items():
            exact[latency:, o] += convolve(self.inputs[:, i], taps)[:len(exact) - latency]
        return residual_db(self.outputs, exact)


def parallel(taps):
    return {(c, c): taps[:, c] for c in range(taps.shape[1])}


class Probe(contextlib.AbstractContextManager):
    """See probe.c. A `paced` one holds a freewheeling server to about real time. A `witnessed` one
    has a last channel through the ports of witness.c. `also` are other ports to record."""

    def __init__(self, server, inputs=2, outputs=2, signal="noise", paced=False, witnessed=False,
                 also=(), client="binfold"):
        ins = [f"{client}:in_{i + 1}" for i in range(inputs)]
        outs = [f"{client}:out_{o + 1}" for o in range(outputs)] + list(also)
        if witnessed:
            ins, outs = [*ins, "binfold:witness_in"], [*outs, "binfold:witness_out"]
        self.inputs, self.columns, self.paced = len(ins), 2 + len(ins) + len(outs), paced
        self.process = subprocess.Popen(
            [*server.prefix, BUILD / "bin/jack_probe", signal, *ins, "--", *outs],
            env=server.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.data = bytearray()
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def read(self):
        while chunk := self.process.stdout.read1():
            self.data += chunk
            if self.paced:
                time.sleep(len(chunk) / (4 * self.columns * RATE))

    def frames(self):
        assert self.process.poll() is None, "the probe exited"
        return len(self.data) // (4 * self.columns)

    def play(self, frames):
        """Lets at least `frames` more be recorded, and returns how many there then are."""
        end = self.frames() + frames
        wait_for(lambda: self.frames() >= end, "audio")
        return self.frames()

    def peek(self, frames=None):
        """That many frames, or all, from the start of what has been recorded."""
        size = 4 * self.columns * (frames or self.frames())
        rows = np.frombuffer(self.data[:size], np.float32).reshape(-1, self.columns)
        return Recording(rows, self.inputs)

    def take(self, frames=None):
        """The same, and removes them."""
        recording = self.peek(frames)
        del self.data[:recording.rows.nbytes]
        return recording

    def expect_move(self, before, after):
        """Takes audio until each output is its input times `after`. Every sample must have the
        gain `before`, or `after`, or lie between the two in one fade. Gains may be per channel."""
        def is_at(gain, recording):
            return (abs(recording.outputs - np.multiply(gain, recording.inputs)) < 1e-6).all(axis=1)

        wait_for(lambda: is_at(after, self.peek(self.play(FADE)))[-FADE:].all(), f"gain {after}")
        recording = self.take()
        ends = [np.multiply(gain, recording.inputs) for gain in (before, after)]
        assert (abs(recording.outputs - np.clip(recording.outputs, np.minimum(*ends),
                                                np.maximum(*ends))) < 1e-6).all()
        start = np.logical_and.accumulate(is_at(before, recording)).sum()
        assert is_at(after, recording)[start + FADE:].all()

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(PATIENCE)
        self.reader.join()


def change_periods(server, client, probe, periods, frames):
    """Plays `frames` at each period, from when the client has an engine that is planned for it."""
    for period in periods:
        if client.status()["period_frames"] != period:
            swaps = client.status()["swaps"]
            server.set_period(period)
            client.wait_until(lambda s: s["period_frames"] == period and s["swaps"] > swaps)
        probe.play(frames)
