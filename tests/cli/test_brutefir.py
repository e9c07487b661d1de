"""BruteFIR's configs, against what BruteFIR itself plays."""

import os
import pathlib
import subprocess
import time

import numpy as np
import pytest

from commands import ON_CPU, RATE, refusal, render, report, run, taps_of, write
from harness import SEED, noise, residual_db

MATCH_DB = -110
# The bytes, the bits of an integer or none for a float, and the order.
FORMATS = {
    "S8": (1, 8, "<"), "S16_LE": (2, 16, "<"), "S16_BE": (2, 16, ">"), "s16_ne": (2, 16, "<"),
    "S24_LE": (3, 24, "<"), "S24_3LE": (3, 24, "<"), "S24_NE": (3, 24, "<"),
    "S24_3NE": (3, 24, "<"), "S24_BE": (3, 24, ">"), "S24_3BE": (3, 24, ">"),
    "S24_4LE": (4, 24, "<"), "S24_4NE": (4, 24, "<"), "S24_4BE": (4, 24, ">"),
    "S32_LE": (4, 32, "<"), "S32_NE": (4, 32, "<"), "S32_BE": (4, 32, ">"),
    "FLOAT_LE": (4, None, "<"), "FLOAT_BE": (4, None, ">"),
    "FLOAT64_LE": (8, None, "<"), "FLOAT64_BE": (8, None, ">"), "text": None}


def encode(taps, name):
    if name == "text":
        return "".join(f" {tap:.12g}\n" + "\n" * (t == 2) for t, tap in enumerate(taps)).encode()
    size, bits, order = FORMATS[name]
    if not bits:
        return taps.astype(f"{order}f{size}").tobytes()
    return b"".join(int(tap * 2 ** (bits - 1)).to_bytes(size, "little" if order == "<" else "big",
                                                        signed=True) for tap in taps)


def listed(items):
    return ", ".join(str(item).lower() if isinstance(item, (bool, np.bool_)) else str(item)
                     for item in items)


def device(side, number):
    return f'device: "file" {{ path: "{side}{number}.raw"; }}; sample: "FLOAT_LE";'


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


def residual_from_brutefir(home, config, inputs, outputs):
    """`inputs` and `outputs` are the channels that each device opens. The blocks are so short that
    FFTW plans them at once."""
    pathlib.Path("config").write_text(
        f'sampling_rate: {RATE}; modules_path: "/usr/lib/brutefir"; lock_memory: false;\n'
        f'convolver_config: "{home}/wisdom"; overflow_warnings: false;\n' + config)
    sound = write("in.wav", noise(4096, sum(inputs)))
    for number, part in enumerate(np.split(sound, np.cumsum(inputs)[:-1], axis=1)):
        part.astype("<f4").tofile(f"input{number}.raw")
    subprocess.run(["brutefir", "-quiet", "-nodefault", "config"], check=True, timeout=60,
                   env={"PATH": os.defpath, "HOME": str(home)}, stdin=subprocess.DEVNULL)
    theirs = np.hstack([np.fromfile(f"output{number}.raw", "<f4").reshape(-1, width)
                        for number, width in enumerate(outputs)])
    assert len(theirs) == len(sound) and theirs.any()
    return residual_db(render("--ir", "config", *ON_CPU)[:len(sound)], theirs)


class Network:
    """A random config. Its first input, filter and output are joined, so that it is not silent."""

    def __init__(self, number):
        self.rng = rng = np.random.default_rng([SEED, number])
        self.length, self.blocks = rng.choice([32, 64]), rng.integers(1, 6)
        self.has_subdelays = rng.random() < 0.4
        self.names, self.opened = {}, {}
        blocks = [f"filter_length: {self.length},{self.blocks};",
                  f"float_bits: {rng.choice([32, 64])};",
                  f"sdf_length: {rng.choice([7, 15]) if self.has_subdelays else -1};",
                  "".join(self.channels("input")), "".join(self.channels("output")),
                  "".join(self.coeffs())]
        blocks.append("".join(self.filters()))
        self.text = "\n".join(rng.permutation(blocks))

    def declare(self, kind, count):
        names = self.names.setdefault(kind, [])
        is_numbered = self.rng.random() < 0.3
        names += [n if is_numbered else f'"{kind} #{n};"'
                  for n in range(len(names), len(names) + count)]
        return listed(names[-count:])

    def refer(self, kind, index, has_gain=True):
        rng = self.rng
        db, factor = f"{rng.uniform(-3, 9):.2f}", f"{rng.choice([-1, 1]) * rng.uniform(.3, 1):+.3f}"
        gain = rng.choice(["", f"/{db}", f"//{factor}", f"/{db}/{factor}"]) if has_gain else ""
        return f"{self.names[kind][index] if rng.random() < 0.7 else index}{gain}"

    def some(self, count, least, first):
        chosen = self.rng.permutation(count)[:self.rng.integers(least, 4)].tolist()
        return chosen + [0] * (first and 0 not in chosen)

    def channels(self, side):
        rng = self.rng
        self.opened[side] = rng.integers(1, 5, rng.integers(1, 3)).tolist()
        for number, opened in enumerate(self.opened[side]):
            used = rng.permutation(opened)[:rng.integers(1, opened + 1)]
            more = rng.integers(0, len(used), rng.choice([0, 0, 1, 2]))
            count = len(used) + len(more)
            fields = [device(side, number), f"channels: {opened}/{listed(used)};"]
            if len(more):
                fields.append(f"mapping: {listed(rng.permutation([*range(len(used)), *more]))};")
            if rng.random() < 0.6:
                fields.append(f"delay: {listed(rng.integers(0, 150, count))};")
            if rng.random() < 0.5:
                mutes = [rng.random() < 0.3 and number + c > 0 for c in range(count)]
                fields.append(f"mute: {listed(mutes)};")
            if self.has_subdelays and rng.random() < 0.7:
                steps = [rng.choice([0, -100, *rng.integers(-99, 100, 4)]) for _ in range(count)]
                fields.append(f"subdelay: {listed(steps)};")
            # With subdelays and no maxdelay, BruteFIR cuts some channels' delays short.
            fields += ["maxdelay: 200;"] * int(self.has_subdelays)
            yield f"{side} {self.declare(side, count)} {{ {' '.join(rng.permutation(fields))} }};\n"

    def coeffs(self):
        rng = self.rng
        for number in range(rng.integers(1, 5)):
            name, skip = rng.choice(list(FORMATS)), rng.choice([0, 0, 3, 44])
            taps = rng.uniform(-0.3, 0.3, rng.integers(1, 1.5 * self.length * self.blocks))
            pathlib.Path(f"taps {number}").write_bytes(rng.bytes(skip) + encode(taps, name))
            source = f'"taps {number}"; skip: {skip}' if rng.random() < 0.85 else '"dirac pulse"'
            yield (f'coeff {self.declare("coeff", 1)} {{ filename: {source}; format: "{name}";\n'
                   f"attenuation: {rng.uniform(-2, 8):.2f}; # and a remark\n"
                   f"blocks: {rng.choice([-1, rng.integers(1, self.blocks + 1)])}; }};\n")

    def filters(self):
        rng = self.rng
        count = rng.integers(1, 9)
        for _ in range(count):
            self.declare("filter", 1)
        order = rng.permutation(count)
        links = [(a, b) for n, a in enumerate(order) for b in order[n + 1:] if rng.random() < 0.35]
        for f in range(count):
            before, after = [a for a, b in links if b == f], [b for a, b in links if a == f]
            ins, outs = (self.some(len(self.names[side]), int(not others), f == 0)
                         for side, others in (("input", before), ("output", after)))
            lists = {rng.choice(["from_inputs", "inputs"]): [self.refer("input", i) for i in ins],
                     rng.choice(["to_outputs", "outputs"]): [self.refer("output", o) for o in outs],
                     "from_filters": [self.refer("filter", a) for a in before],
                     "to_filters": [self.refer("filter", b, False) for b in after]}
            coeff = rng.integers(-1, len(self.names["coeff"]))
            yield (f"filter {self.names['filter'][f]} {{\n"
                   + "".join(f"\t{key}: {listed(ends)};\n" for key, ends in lists.items() if ends)
                   + f"coeff: {-1 if coeff < 0 else self.refer('coeff', coeff, False)};"
                   f" delay: {rng.choice([0, rng.integers(self.blocks)])}; process: 0; }};\n")


@pytest.mark.parametrize("number", range(30))
def test_a_random_network_plays_as_in_brutefir(home, number):
    network = Network(number)
    residual = residual_from_brutefir(home, network.text, *network.opened.values())
    print(f"seed {SEED}: {residual:.1f} dB")
    assert residual < MATCH_DB, network.text


def test_every_format_is_read_as_in_brutefir(home):
    count = len(FORMATS)
    config = (f"filter_length: 64; input 0 {{ {device('input', 0)} channels: 1; }};\n"
              f"output {listed(range(count))} {{ {device('output', 0)} channels: {count}; }};\n")
    for n, name in enumerate(FORMATS):
        pathlib.Path(name).write_bytes(encode(noise(40, 1, n)[:, 0] * 1.9, name))
        config += (f'coeff {n} {{ filename: "{name}"; format: "{name}"; }};\n'
                   f"route {n} {{ inputs: 0; outputs: {n}; coeff: {n}; }};\n")
    assert residual_from_brutefir(home, config, [1], [count]) < MATCH_DB


def test_a_flat_run_time_eq_delays_as_in_brutefir(home):
    config = f"""filter_length: 32,4; float_bits: 64;
        logic: "eq" {{ {{ coeff: "eq"; bands: 100, 1000; magnitude: 100/0; }}; }};
        coeff "eq" {{ filename: "dirac pulse"; shared_mem: true; blocks: 2;
                      format: "text"; attenuation: 9; }};
        input 0 {{ {device("input", 0)} channels: 1; }};
        output 0, 1 {{ {device("output", 0)} channels: 2; }};
        filter 0 {{ from_inputs: 0; to_outputs: 0; coeff: "eq"; delay: 1; process: 0; }};
        filter 1 {{ from_inputs: 0; to_outputs: 1; coeff: -1; process: 0; }};"""
    assert residual_from_brutefir(home, config, [1], [2]) < MATCH_DB


# Each block is on the line of its number here.
PLAIN = """sampling_rate: 48000; filter_length: 8,2;
coeff "c" { filename: "c.txt"; };
input "in" { device: "alsa" { device: "hw:0"; }; channels: 1; };
output "low", "high" { device: "alsa" { device: "hw:0"; }; channels: 2; };
filter "a" { from_inputs: "in"; to_outputs: "low"; coeff: "c"; };
filter "b" { from_inputs: "in"; to_outputs: "high"; coeff: -1; };
"""


def edited(*changes, name="config"):
    """Saves the plain config with each odd word replaced by the next."""
    text = PLAIN
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    path = pathlib.Path(name)
    path.parent.mkdir(exist_ok=True)
    path.with_name("c.txt").write_text("0.5\n0.25\n")
    path.write_text(text)
    return "--ir", name


def test_outputs_keep_their_places_on_the_card():
    options = edited("channels: 2", "channels: 8/5,2")
    exact = np.zeros((2, 8))
    exact[:, 5], exact[0, 2] = [0.5, 0.25], 1
    assert np.allclose(taps_of(*options)[0], exact, atol=1e-6)
    names = [port["name"] for port in report("info", *options)["output_ports"]]
    assert names == [None, None, "out_3_high", None, None, "out_6_low", None, None]


def test_narrower_audio_feeds_the_inputs_that_are_used():
    options = edited('"in" {', '"other", "in" {', "channels: 1", "channels: 4/3,2")
    for inputs, fed in (2, 1), (4, 2):
        assert np.allclose(taps_of(*options, inputs=inputs, fed=fed)[0][0], [0.5, 1])
    assert "takes 2 inputs, but is given 3" in refusal(*options, "--inputs", 3)


def test_the_taps_and_delays_are_at_the_configs_rate():
    def response(rate, *options):
        taps = taps_of(*options, rate=rate)[0]
        return np.exp(-2j * np.pi * np.outer([1000, 9000], np.arange(len(taps))) / rate) @ taps

    delays = "channels: 2;", "channels: 2; delay: 300, 333;"
    own = response(48000, *edited(*delays))
    assert np.allclose(response(96000, *edited(*delays), "--ir-rate", 44100), own, atol=1e-3)
    unstated = edited(*delays, "sampling_rate: 48000;", "")
    assert np.allclose(response(96000, *unstated, "--ir-rate", 48000), own, atol=1e-3)
    taps, said = taps_of(*unstated, rate=96000)
    assert taps[333, 1] == pytest.approx(1) and "96000 Hz is assumed; --ir-rate" in said


def test_files_are_found_beside_the_config_and_unused_ones_are_not_needed():
    options = edited('"c.txt"; };', '"/home/someone/c.txt"; }; coeff 1 { filename: "absent"; };',
                     name="moved/config")
    assert np.allclose(taps_of(*options)[0][:, 0], [0.5, 0.25])


def test_a_config_in_series_follows_the_filter_before_it():
    write("half.wav", [0.5])
    assert np.allclose(taps_of("--ir", "half.wav", "--then", edited()[1])[0][0], [0.25, 0.5])


def test_a_config_whose_input_is_muted_is_silent():
    taps = taps_of(*edited("channels: 1;", "channels: 1; mute: true;"))[0]
    assert taps.shape[1] == 2 and not taps.any()


def test_what_is_passed_over_is_named():
    options = edited("8,2;", '8,2; safety_limit: 20; powersave: -80;'
                     'logic: "cli" { port: 3000; script: "lf;; sleep 1\nrti"; };',
                     "channels: 2;", "channels: 2; dither: true;")
    said = run("info", *options).stdout.decode()
    for what in "cli module", "safety_limit", "powersave", "dither", 'device "alsa"':
        assert f"{what} is passed over" in said
    assert np.allclose(taps_of(*options)[0], [[0.5, 1], [0.25, 0]], atol=1e-6)


def test_a_cut_is_reported():
    pathlib.Path("long.txt").write_text("0.1\n" * 20)
    said = run("info", *edited("c.txt", "long.txt")).stdout.decode()
    assert "only the first 16 of its 20 taps" in said


JACK = '"alsa" { device: "hw:0"; }; channels: 2', '"jack" { ports: %s; }; channels: 2'
NO_LENGTH = "filter_length: 8,2;", ""


@pytest.mark.parametrize("line, cause, changes", [
    (1, "'volume' is not a key", ("8,2;", "8,2; volume: 3;")),
    (2, "'atenuation' is not a key of a coeff", ('txt";', 'txt"; atenuation: 40;')),
    (2, "expected ';', not 'attenuation'", ('txt";', 'txt"; shared_mem: true\nattenuation: 9;')),
    (2, "expected ';', not ','", ('txt";', 'txt"; attenuation: 1,5;')),
    (6, "'coeff' is already set", ("-1;", "-1; coeff: 0;")),
    (6, "the config ends", ("-1; };", "-1;")),
    (1, "power of two", ("8,2", "1000")),
    (1, "sampling_rate must be from", ("48000", "48")),
    (2, "defaults file", ('coeff "c"', "coeff")),
    (6, 'already a filter "a"', ('"b"', '"a"')),
    (6, "must be filter 1", ('"b"', "2")),
    (5, 'no coeff "d"', ('coeff: "c"', 'coeff: "d"')),
    (5, "no coeff 1", ('coeff: "c"', "coeff: 1")),
    (6, "has no coeff", ("coeff: -1;", "")),
    (6, "has no outputs", ('to_outputs: "high";', "")),
    (6, 'no filter "%s%n"', ("-1;", '-1; to_filters: "%s%n";')),
    (6, "no output 2", (': "high"', ": 2")),
    (6, "in the list twice", (': "high"', ': "high", 1')),
    (6, 'not have "b" in its to_filters', ("-1;", '-1; from_filters: "a";')),
    (6, '"b" is in a cycle', ("-1;", "-1; from_filters: 1; to_filters: 1, 0;",
                              ': "c";', ': "c"; from_filters: 1;')),
    (6, "from -1 to 1, not 2", ("-1;", "-1; delay: 2;")),
    (4, "from 0 to 7, not 8", ("channels: 2", "channels: 8/2,8")),
    (4, "chosen twice", ("channels: 2", "channels: 8/2,2")),
    (4, "2 names for 3 channels", ("channels: 2", "channels: 3")),
    (4, "from 0 to 0, not 1", ("channels: 2", "channels: 1; mapping: 0,1")),
    (4, "a number for each", ("channels: 2", "channels: 1; mapping: 0")),
    (4, "a delay must be from 0", ("channels: 2", "channels: 2; delay: 0,-1")),
    (4, "a name for each of the 2", (JACK[0], JACK[1] % '"system:playback_2"')),
    (5, "must be a comma", (JACK[0], JACK[1] % '"system:playback_2";\n""')),
    (4, '"system" is not a port', (JACK[0], JACK[1] % '"system", ""')),
    (4, "must use all", (JACK[0], JACK[1] % '"", ""' + "/1")),
    (4, "'channels' is left to", ("channels: 2;", "")),
    (4, "depends on sdf_length", ("channels: 2", "channels: 2; subdelay: 0,30")),
    (6, "depends on filter_length", (*NO_LENGTH, "-1;", "-1; delay: 1;")),
    (2, "may be cut at filter_length", (*NO_LENGTH, '"c.txt"', '"long"; format: "S8"')),
    (2, "absent: No such file", ("c.txt", "absent")),
    (2, "line 1 does not begin with a number", ("c.txt", "doubles")),
    (2, "line 2 has a decimal comma", ("c.txt", "commas")),
    (2, "not its format", ('"c.txt"', '"doubles"; format: "FLOAT_LE"')),
    (2, "may be S32", ('"c.txt"', '"doubles"; format: "S24_4LE"')),
    (2, "nothing is left", ('"c.txt"', '"c.txt"; skip: 44')),
    (2, "as integers", ('"c.txt"', '"doubles"; format: "FLOAT64_NE"')),
    (2, "own spectra", ('"c.txt"', '"doubles"; format: "processed"')),
    (2, "shared memory", ('"c.txt"', "7/0/2")),
    (1, "protecting a driver", ("8,2;", "8,2; safety_limit: -6;")),
    (1, "runs 'cfoa'", ("8,2;", '8,2; logic: "cli" { script: "sleep 1; cfoa 0 0 40"; };')),
    (1, "magnitude at 40 Hz", ("8,2;", '8,2; logic: "eq" { { coeff: 0; magnitude: 40/-9; }; };')),
    (1, 'module "limiter"', ("8,2;", '8,2; logic: "limiter" { };')),
])
def test_a_fault_is_refused_with_its_line_and_cause(line, cause, changes):
    np.linspace(0.1, 0.9, 50).tofile("doubles")
    np.ones(70000, np.int8).tofile("long")
    pathlib.Path("commas").write_text("0\n1,5e-3\n")
    said = refusal(*edited(*changes))
    assert f"config: line {line}: " in said and cause in said


def chain(count):
    return "".join(
        f"filter {f} {{ coeff: 0; {f'from_filters: {f - 1}' if f else 'from_inputs: 0'};"
        f" {f'to_filters: {f + 1}' if f + 1 < count else 'to_outputs: 0'}; }};\n"
        for f in range(count))


def test_the_longest_chain_plays():
    options = edited(PLAIN[PLAIN.index('filter "a"'):], chain(100), "c.txt", "dirac pulse",
                     '";', '"; attenuation: 0.1;')
    assert taps_of(*options)[0][0, 0] == pytest.approx(10 ** -0.5, rel=1e-5)


@pytest.mark.parametrize("limit, blocks", [
    ("100 filters in a row", lambda: chain(101)),
    ("256 filters", lambda: chain(20000)),
    ("4096 coeffs", lambda: "".join(f"coeff {c} {{ }};" for c in range(1, 50000))),
    ("256 inputs", lambda: f"input {listed(range(1, 50000))} {{ }};"),
    ("256", lambda: chain(1) + "output 2 { channels: 256/0; };"),
])
def test_past_a_limit_the_refusal_is_quick(limit, blocks):
    options = edited(PLAIN[PLAIN.index('filter "a"'):], blocks())
    start = time.monotonic()
    assert f"over the limit of {limit}" in refusal(*options)
    assert time.monotonic() - start < 10
