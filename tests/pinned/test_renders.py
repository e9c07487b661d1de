"""`binfold render` gives the samples, the notes and the refusals that it gave."""

import itertools
import re
import shlex
import subprocess

import numpy as np
import pytest
import soundfile

from harness import BINFOLD
from pins import SAME_DB, References

CUTS = "--lowcut 300 --highcut 5000"
TONE = "--low-shelf 4:300 --high-shelf -5 --width 140"


def each(start, *ends):
    return [f"{start} {end}".strip() for end in ends]


# Each is the input and the options.
RENDERS = [
    *each("in2", "--lowcut 300", "--highcut 5000", f"{CUTS} --phase linear", f"{CUTS} --normalize",
          "--preset telephone", "--preset crossover-2way", "--preset booth --match --decay 70",
          "--ir eq.txt", "--ir cross.conf", "--ir series.conf", "--ir cab44.wav",
          "--ir curve.txt --ir-format curve", "--ir 'Hall L.wav' --ir 'Hall R.wav'",
          "--ir 'Hall R.wav' --whole-set"),
    *each("in44", "--ir cab.wav", f"--ir cab.wav {CUTS} {TONE} --predelay 3 --normalize"),

    # Cuts, tone and level
    *each(f"in2 --ir cab.wav {CUTS} --phase minimum --slope", 6, 12, 24, 48, 120),
    *each(f"in2 --ir cab.wav {CUTS} --phase linear --slope", 24, 120),
    *(f"in2 --ir cab.wav {level} {tone}".strip() for level in ("--normalize", "--match")
      for tone in ("", "--lowcut 2000", f"{CUTS} --slope 12", f"{CUTS} --phase linear", TONE,
                   f"{CUTS} {TONE} --predelay 7.3")),
    *each("in2 --ir cab.wav", "", "--low-shelf 6", "--low-shelf -9:500", "--high-shelf 6",
          "--high-shelf -9:9000", "--width 0", "--width 200", "--normalize --match"),

    # Shapes
    *each("in2 --ir cab.wav", "--predelay 12.51", "--trim-start 1.5", "--length 6", "--length 900",
          "--fade-in 4", "--reverse", "--trim-onset", "--minimum-phase", "--sum-inputs",
          "--pan -40", "--stretch 60", "--stretch 170",
          "--trim-onset --minimum-phase --stretch 120 --trim-start 0.2 --length 9 --fade-in 1"),
    *each("in2 --ir room.wav", "--decay 50", "--decay 160", "--high-decay 40",
          "--decay 130 --high-decay 60 --stretch 80 --length 150 --match",
          f"--trim-start 5 --length 100 --reverse --fade-in 20 --predelay 9 --normalize {CUTS}"),
    *each("in1", "--ir mono.wav --pan 30", f"--ir cab.wav {TONE} --match",
          "--ir mono.wav --width 50"),

    # A second file
    *each("in2 --ir cab.wav --second far.wav", "", "--blend 0", "--blend 100", "--align",
          "--blend 30 --second-invert", "--second-delay 0.37", "--second-delay -2",
          "--pan -60 --second-pan 45", "--filter-latency peak --trim-onset",
          "--align --second-invert --second-delay 0.1 --stretch 130 --sum-inputs --match",
          f"--align --minimum-phase --blend 70 --normalize {CUTS} {TONE}", "--then late.wav"),
    *each("in2 --ir true.wav --second", "cross.conf", "cab44.wav"),

    # Layouts and raw files
    *each("in2 --ir", "mono.wav", "cab.wav --layout parallel", "true.wav",
          "true.wav --layout true-stereo --match", "true.wav --layout binaural",
          "true.wav --layout b-format", "six.wav --layout drivers", "hesuvi.wav",
          "packed2.wav --layout packed:2", "list.txt --layout list", "rows.txt --layout rows",
          "circle.wav --layout circle --yaw 10", "cab.wav --layout true-stereo"),
    "in1 --ir six.wav --layout split --normalize",
    "in3 --ir packed3.wav --layout packed:3 --match",
    "in6 --ir hesuvi.wav --layout hesuvi --match",
    *(f"in1 --ir {name}.raw --ir-format {name}"
      for name in ("f32le", "f64le", "s16le", "s24le", "s24le4", "s32le")),
    "in2 --ir cab.wav --ir-gain -7 --second far.wav --second-gain auto",
    "in2 --ir s16le.raw --ir-format s16le --ir-rate 32000 --filter-latency 20",

    # Series and latency
    *("in2 " + " ".join(order) for order in itertools.permutations(
        ["--ir true.wav", "--preset crossfeed", "--then cross.conf"])),
    *each("in2", "--then cab.wav", "--preset crossfeed --then cab.wav",
          "--then cab.wav --preset crossfeed", "--ir cab.wav --then true.wav --then cross.conf",
          "--ir cab.wav --then cross.conf --then true.wav",
          "--ir cab.wav --preset crossover-2way --then true.wav",
          f"--ir cab44.wav --then eq.txt --length 10 --match {CUTS}"),
    *(f"in2 --ir {source} --filter-latency {latency} --dry -6" for latency in (100, "peak")
      for source in ("late.wav", "cab44.wav", "series.conf", "late.wav --then cab.wav",
                     "late.wav --preset crossfeed --then cab44.wav", "late.wav --reverse",
                     "late.wav --minimum-phase", "late.wav --trim-start 1 --stretch 150",
                     f"late.wav {CUTS} --phase linear --predelay 2")),

    # Sets of directions
    *each("in2 --ir set.sofa", "", "--speakers stereo --match", "--speakers 70:40,-100",
          "--yaw 50", "--pitch 30", "--roll 60", "--yaw -20 --normalize --lowcut 300",
          "--then eq.txt --match", "--yaw 20 --width 60 --sum-inputs", "--track track.txt",
          "--track track.txt --match --then cab.wav",
          f"--track track.txt --normalize {CUTS} --low-shelf 3 --predelay 2",
          "--track track.txt --minimum-phase --length 3", "--track track.txt --width 60",
          "--track track.txt --block 100 --filter-latency peak --dry -9"),
    *each("in6 --ir set.sofa", "--match", "--speakers 5.1 --track track.txt"),
    *each("in4", "--ir set.sofa --speakers quad --yaw 10 --pitch -20 --roll 15",
          "--ir set.sofa --speakers ambix --yaw 40 --match",
          "--ir ears.wav --speakers ambix --track track.txt"),

    # The mix and the engine
    *each("in2 --ir cab.wav", "--wet -7", "--wet -3 --dry -9", "--wet off --dry 2", "--no-tail",
          "--wet 12 --ceiling -6", "--dry 0 --ceiling -12 --latency 256 --block 64",
          "--keep-loudness", "--backend direct --format f64"),
    "in1 --ir cab.wav --dry -3",
    *each(f"in2 --ir room.wav {CUTS} {TONE} --predelay 5 --dry -12", "", "--block 64",
          "--block 1000 --no-tail", "--block 256 --latency 2048",
          "--block 128 --latency 512 --threads 1"),
]


@pytest.mark.parametrize("case", RENDERS)
def test_a_render(references, case):
    source, *options = shlex.split(case)
    done = subprocess.run([BINFOLD, "render", f"{source}.wav", "out.wav", "--json", "--backend",
                           "cpu", *options], capture_output=True, text=True, timeout=200)
    samples = None if done.returncode else soundfile.read("out.wav", always_2d=True)[0]
    references.check(case, samples, exit=done.returncode, said=done.stderr.splitlines())


def test_every_filter_option_is_pinned():
    usage = subprocess.check_output([BINFOLD, "render", "--help"], text=True)
    options = re.findall(r"^  (--\S+)", usage.partition("\nOutput:")[0], re.M)
    assert len(options) > 30 and not set(options) - set(" ".join(RENDERS).split())


@pytest.mark.parametrize("spoilt", [np.s_[:], np.s_[5000:5100], np.s_[77, 1]])
def test_a_reference_notices_a_change_just_over_the_limit(tmp_path, spoilt):
    samples = soundfile.read("in2.wav")[0]
    error = np.zeros_like(samples)
    error[spoilt] = samples[spoilt]
    error *= np.linalg.norm(samples) / np.linalg.norm(error)
    References(tmp_path / "own").record("sound", samples, {})
    own = References(tmp_path / "own")
    assert own.faults("sound", samples + error * 10 ** ((SAME_DB + 2) / 20))
    assert not own.faults("sound", samples + error * 10 ** ((SAME_DB - 2) / 20))
