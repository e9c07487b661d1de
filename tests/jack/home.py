"""A desktop with `binfold-desktop` on it, programs that play, and what reaches its cards."""

import contextlib
import json
import os
import subprocess
import threading

import numpy as np
import soundfile

from harness import BINFOLD, BUILD, convolve
from stage import HERE, PATIENCE, RATE, Desktop, stop, wait_for

SINK = "binfold-desktop"
SURROUND = "FL FR FC LFE RL RR"
LEVEL = 0.25
THREE_WAY = "/design/crossover 300 3000 slope=24\n"
TWEETERS = np.s_[4:6]
TONES = 75, 750, 6000  # two octaves below the midranges and the tweeters, and within the latter


def tone_db(recording, channels, hz):
    """The highest level of a tone on any of these channels at any time, against LEVEL."""
    highest = 1e-30
    for part in np.split(recording, np.flatnonzero(np.diff(recording[:, 0])) + 1):
        rate = part[0, 0] if len(part) else RATE
        window = np.hanning(int(rate) // 12)
        phase = 2 * np.pi * hz * np.arange(len(window)) / rate
        for sound in part[:, 1:][:, channels].T:
            if sound.any():
                sums = [convolve(sound, window * wave(phase)) for wave in (np.sin, np.cos)]
                highest = max(highest, np.hypot(*sums).max() * 2 / window.sum())
    return 20 * np.log10(highest / LEVEL)


class Listener:
    """See listen.c. A recording has the rate in its first column."""

    def __init__(self, home, card, channels):
        self.process = subprocess.Popen([BUILD / "bin/pw_listen", card, str(channels)],
                                        env=home.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.columns, self.data = channels + 1, bytearray()
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def read(self):
        while chunk := self.process.stdout.read1():
            self.data += chunk

    def frames(self):
        return len(self.data) // (4 * self.columns)

    def since(self, first=0):
        rows = self.data[4 * self.columns * first:4 * self.columns * self.frames()]
        return np.frombuffer(rows, np.float32).reshape(-1, self.columns)

    def next(self, frames=8192):
        first = self.frames()
        wait_for(lambda: self.frames() >= first + frames, "audio")
        return self.since(first)

    def wait_for_gains(self, gains):
        """Of a steady level, on the first channels."""
        wait_for(lambda: np.allclose(self.next(2048)[:, 1:1 + len(gains)] / LEVEL, gains, 0, 1e-4),
                 f"gains of {gains}")

    def wait_for_treble(self, db=0):
        wait_for(lambda: abs(tone_db(self.next(), TWEETERS, TONES[2]) - db) < 1.5,
                 f"treble at {db} dB")

    def assert_tweeters_were_safe(self, first=0):
        levels = [tone_db(self.since(first), TWEETERS, hz) for hz in TONES[:2]]
        assert max(levels) < -40, levels

    def close(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE)
        self.reader.join()


class Home(Desktop):
    def __init__(self):
        super().__init__()
        (self.runtime / "bin").mkdir()
        (self.runtime / "bin/systemctl").symlink_to(HERE / "systemctl.sh")
        self.env["PATH"] = f"{self.runtime}/bin:{self.env['PATH']}"
        self.leftovers = contextlib.ExitStack()
        self.sounds = 0

    def command(self, *words, **options):
        return subprocess.run([BINFOLD.with_name("binfold-desktop"), *map(str, words)], text=True,
                              env=self.env, capture_output=True, timeout=PATIENCE, **options)

    def on(self, *words, **options):
        result = self.command("on", *words, **options)
        assert result.returncode == 0, result.stderr + self.log()
        wait_for(lambda: self.output().startswith(SINK), "the sink")
        return result

    def systemctl(self, *words):
        subprocess.run(["systemctl", "--user", *words, "binfold-desktop"], env=self.env, check=True)

    def log(self):
        path = self.runtime / "unit.log"
        return path.read_text() if path.exists() else ""

    def status(self):
        return json.loads(self.ctl("status", "--json").stdout)

    def order(self, *words):
        result = self.ctl(*words)
        assert result.returncode == 0, result.stderr

    def wait_for_state(self, text):
        wait_for(lambda: text in self.command("status").stdout, f"the state '{text}'")

    def write(self, name, text):
        (self.runtime / name).write_text(text)
        return self.runtime / name

    def listen(self, card="card", channels=6, is_there=True):
        listener = Listener(self, card, channels)
        self.leftovers.callback(listener.close)
        wait_for(lambda: not is_there or self.ports().get(f"at-{card}:in_{channels}"), "its links")
        return listener

    def start_playing(self, samples, *options, rate=RATE):
        self.sounds += 1
        path = self.runtime / f"sound-{self.sounds}.wav"
        soundfile.write(path, samples, rate, "FLOAT")
        # It keeps its ports on any sink, since PipeWire 0.3.65 can stall a stream for good when a
        # move changes their number.
        program = subprocess.Popen(["pw-play", "-P", "{ stream.dont-remix=true }", *options, path],
                                   env=self.env, stderr=subprocess.DEVNULL)
        self.leftovers.callback(stop, program)
        return program

    def play_level(self, *options, rate=RATE, levels=(1, 1)):
        return self.start_playing(np.tile(np.float32(levels) * LEVEL, (60 * rate, 1)), *options,
                                  rate=rate)

    def play_tones(self, *options, rate=RATE, channels=2, seconds=60):
        second = sum(np.sin(2 * np.pi * hz * np.arange(rate) / rate) for hz in TONES) * LEVEL
        return self.start_playing(np.tile(np.float32(second)[:, None], (seconds, channels)),
                                  *options, rate=rate)

    def plug(self, name, positions=SURROUND, title=Desktop.CARD):
        self.run("pw-cli", "create-node", "adapter",
                 f"{{ factory.name=support.null-audio-sink node.name={name} object.linger=true "
                 f"node.description={json.dumps(title)} media.class=Audio/Sink "
                 f"priority.driver=1000 audio.position=[ {positions} ] "
                 "monitor.channel-volumes=true session.suspend-timeout-seconds=0 }")
        node = self.id_of(name)
        wait_for(lambda: any(port["info"]["props"]["node.id"] == node
                             for port in self.objects("Port")), "its ports")

    def unplug(self, name):
        self.run("pw-cli", "destroy", self.id_of(name))

    def suspend(self, name):
        """As WirePlumber does when a card has been idle for a while."""
        self.run("pw-cli", "send-command", self.id_of(name), "Suspend", "{}")

    def node(self, name):
        """The older pw-dump leaves out a node that changes just then."""
        return wait_for(lambda: self.nodes().get(name), f"the node {name}")

    def id_of(self, name):
        return self.node(name)["id"]

    def choose(self, name):
        self.run("wpctl", "set-default", self.id_of(name))

    def __exit__(self, failure, *_):
        if failure:
            print(self.log())
        self.leftovers.close()
        if (self.runtime / "unit").exists():
            self.systemctl("disable", "--now")
        super().__exit__()


def kill_player(home):
    service = (home.runtime / "unit.pid").read_text().strip()
    for child in open(f"/proc/{service}/task/{service}/children").read().split():
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(child), 9)
