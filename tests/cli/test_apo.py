"""Equalizer APO's configs and the files that stand for them, against what their makers play."""

import pathlib
import subprocess

import numpy as np
import pytest

from commands import RATE, read, refusal, render, report, taps_of, write
from cookbook import SIZE, assert_within_a_twentieth_db, biquad, q_of_slope, spectrum_of
from harness import noise, residual_db


def save(name, text):
    path = pathlib.Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())


def gains_of(text, inputs=2, **options):
    """Inputs by outputs, for a config of one tap."""
    save("eq", text)
    return np.array([taps_of("--ir", "eq", inputs=inputs, fed=fed, **options)[0].sum(axis=0)
                     for fed in range(inputs)])


def db_at(hz, text, *options):
    save("eq", text)
    taps, said = taps_of("--ir", "eq", *options)
    turns = np.exp(-2j * np.pi * hz / RATE * np.arange(len(taps)))
    return 20 * np.log10(abs(taps[:, 0] @ turns)), said


@pytest.mark.parametrize("text, db", [
    ("Stage: capture\nPreamp: 10 dB\nStage: post-mix\nPreamp: -3 dB", -3),
    ("Preamp: -3 dB\nDevice: Microphone USB Audio {1}\nPreamp: 15 dB\nInclude: none.txt", -3),
    ("Device: Headset Microphone; Line In Realtek\nPreamp: 12\nDevice: all\nPreamp: -3", -3),
    ("Device: Speakers (Yeti Microphone)\nPreamp: -2 dB", -2),
    ('If: stage == "capture"\nPreamp: 9\nEndIf:\nPreamp: -1', -1),
    ("Bands = [60, 150, 400]\nPreamp: -6 dB", -6),
    ("Device: Yeti\nStage: capture\nPreamp: 9 dB\nDevice: Speakers\nPreamp: -2 dB", -2),
    ("Device: Phones\nPreamp: -1 dB\nDevice: all\nPreamp: -1\nDevice: PHONES\nPreamp: -1 dB", -3),
    ("Stage: pre-mix post-mix\nPreamp: -2 dB\nStage: capture\nInclude: none.txt", -4),
    ("Include: capture.txt\nPreamp: -5 dB", -5),
    ("Preamp: -4 dB\nInclude: empty.txt\nInclude: remarks.txt\nInclude:\nConvolution:", -4),
    ("GraphicEQ: 20 -3; 20000 -3\nGraphicEQ: 20 -3; 20000 -3", -6),
    ("GraphicEQ: 4000 6; 250 -2; 0 -2; 250 -2", 2),
    ("GraphicEQ: 100 0; 500 0; 500 -8; 9000 -8", -8),
    ("GraphicEQ:\nPreamp: -1 dB", -1),
    ("Include: SUB\\bass.TXT", -6),
    ("Include: \\\\server\\share\\eq\\sub\\Bass.txt", -6),
    ("Include: /Users/someone/Music/sub/Bass.txt", -6),
    ("Include: C:\\Program Files\\EqualizerAPO\\config\\Sub\\Bass.txt", -6),
    ("Eval: g = 0.5\nEval: g = g^2 * 2^-1*2\nPreamp: `20*log10(g)` dB", -12.04),
    ("If: sampleRate < 45000\nPreamp: -1 dB\nElseIf: sampleRate == 48000 and not false\n"
     "If: inputChannelCount > 1\nPreamp: -2 dB\nElse:\nPreamp: -3 dB\nEndIf:\n"
     "ElseIf: true\nPreamp: -4 dB\nElse:\nPreamp: -5 dB\nEndIf:\nPreamp: -10 dB", -13),
    ("If: 0\nIf: unknown\nVSTPlugin: x\nElse:\nPreamp: 9\nEndIf:\nEndIf:\nPreamp: -1", -1),
    ('Eval: name = "Ba" + (1 + 2 * 3 == 7 ? "ss" : other)\nInclude: sub/`name`.txt', -6),
    ("Preamp: `-2^2 - min(3, 1, 2) - -1` dB", -4),
])
def test_only_the_lines_that_a_playback_device_runs_are_played(text, db):
    save("capture.txt", "Stage: capture\nPreamp: 12 dB")
    save("empty.txt", "")
    save("remarks.txt", "# Filter: ON PK Fc 300 Hz Gain -2 dB Q 1")
    save("sub/Bass.txt", "Preamp: -6 dB")
    save("Bass.txt", "Preamp: -30 dB")
    assert db_at(1000, text)[0] == pytest.approx(db, abs=0.11)


@pytest.mark.parametrize("text, filters", [
    (b"Filter  1: ON  PK  Fc  2\xa0500 Hz  Gain  -4,0 dB  Q  2,00\r\n", [("peak", 2500, -4, 2)]),
    ("Filter 1: ON PK Fc 2\u00a0500 Hz Gain -4 dB Q 2", [("peak", 2500, -4, 2)]),
    ("Filter 1: ON PK Fc 12\u202f500 Hz Gain -4 dB Q 2", [("peak", 12500, -4, 2)]),
    ("Filter  1: ON  Modal Fc 80H z Gain -6,0 dB Q 4,00 T60 target 200 ms", [("peak", 80, -6, 4)]),
    ("Filter L1: ON LS Fc 90 Hz Gain 4 dB Q 0\nFilter 2: ON",
     [("lowshelf", 90, 4, q_of_slope(4, 0.9))]),
    ("Generic\nNumber\tEnabled\tControl\tType\tFrequency(Hz)\tGain(dB)\tQ\tBandwidth(Hz)\n"
     "1\tTrue\tAuto\tPK\t60.125\t-7.0\t3.00\t20.00\n2\tTrue\tAuto\tNone\n"
     "3\tFalse\tAuto\tPK\t900\t9\t1\n4 True Manual LS_Q 44,5 -11,0 0,7\n"
     "5\tTrue\tAuto\tHP_Q\t20\t\t1",
     [("peak", 60.125, -7, 3), ("lowshelf", 44.5, -11, 0.7), ("highpass", 20, 0, 1)]),
    ("[General]\r\nDescription=Two\x0elines\r\n[Frequencies]\r\nFrequency1=100\r\n"
     "Frequency2=1.125\r\nFrequency3=5000\r\nFrequency4=300\r\nFrequency5=9000\r\n"
     "[Gains]\r\nGain1=5\r\nGain3=-2\r\nGain4=9\r\n[Qualities]\r\nQuality1=1\r\nQuality3=0.8\r\n"
     "Quality5=4\r\n[Filters]\r\nFilter3=15\r\nFilter5=12\r\n[Disabled]\r\nDisabled4=1\r\n",
     [("peak", 100, 5, 1), ("highshelf", 5000, -2, 0.8), ("lowpass", 9000), ("lowpass", 9000)]),
])
def test_filters_as_rew_and_peace_write_them(text, filters):
    save("eq", text)
    actual = np.fft.rfft(taps_of("--ir", "eq")[0][:, 0], SIZE)
    assert_within_a_twentieth_db(actual, np.prod([biquad(*each) for each in filters], axis=0))


@pytest.mark.parametrize("order", [1, 2, 5])
def test_a_filter_of_coefficients_is_their_recursion(order):
    a = np.poly([0.9, -0.5, 0.7 + 0.6j, 0.7 - 0.6j, 0.99][:order])
    b = np.arange(1, order + 2) * a.sum() / 20
    values = " ".join(f"{2 * value:.17g}" for value in (*b, *a))
    [actual] = spectrum_of(f"Filter: ON IIR Order {order} Coefficients {values}")
    assert abs(actual - np.fft.rfft(b, SIZE) / np.fft.rfft(a, SIZE)).max() < 1e-5


def test_a_shelf_with_a_corner_and_a_q_says_what_autoeq_meant():
    db, said = db_at(105, "Preamp: -12.0 dB\nFilter 1: ON LS Fc 105 Hz Gain 12.0 dB Q 0.70")
    assert db == pytest.approx(-2.75, abs=0.01) and "LSC" in said


@pytest.mark.parametrize("text, gains", [
    ("Copy: L=0.75*L+0.25*R R=0.75*R+0.25*L", [[0.75, 0.25], [0.25, 0.75]]),
    ("Copy: L=R R=-20dB*L+-1*R", [[0, 0.1], [1, -1]]),
    ("Copy: M=0.5*L+0.5*R\nPreamp: -20 dB\nChannel: m\nPreamp: -40 dB\nCopy: R=M L=0",
     [[0, 0.005], [0, 0.005]]),
    ("Copy: X=L\nChannel: all\nPreamp: -20 dB\nCopy: 2=3", [[0.1, 0.1], [0, 0]]),
    ("Copy: L=L+0.7*C+SL C=0.0 RL=0", [[1, 0], [0, 1]]),
    ("Channel: L\nPreamp: -20 dB\nStage: pre-mix\nCopy: L=R R=L", [[0, 1], [0.1, 0]]),
    ("Copy: RL=L RR=R SUB=L+R\nPreamp: -20 dB\nChannel: RL RR\nPreamp: -20 dB",
     [[0.1, 0, 0, 0.1, 0.01, 0], [0, 0.1, 0, 0.1, 0, 0.01]]),
    ("Copy: SL=L SR=R\nChannel: RL RR\nPreamp: -20 dB",
     [[1, 0, 0, 0, 0.1, 0], [0, 1, 0, 0, 0, 0.1]]),
    ("Copy: RL=L RR=R\nChannel: 3 4\nPreamp: -20 dB", [[1, 0, 0.1, 0], [0, 1, 0, 0.1]]),
    ("Copy: SL=L\nChannel: 7\nPreamp: -20 dB", [[1, 0, 0, 0, 0, 0, 0.1, 0], [0, 1] + [0] * 6]),
    ("Copy: RL=L SL=0.5*L", [[1, 0, 0, 0, 1, 0, 0.5, 0], [0, 1] + [0] * 6]),
    ("Copy: 10=R", [[1] + [0] * 9, [0, 1] + [0] * 7 + [1]]),
    ("Copy: V=RL\nCopy: RL=V", [[1, 0], [0, 1]]),
    ("[General]\nRouting=L=R R=L\nPreAmp=-20\nPreAmp2=-20\n[Speakers]\nSpeakerTargets0=all",
     [[0, 0.01], [0.1, 0]]),
    ("[Commands]\n0=Copy: L=0.5*R\tChannel: R\tPreamp: -20 dB", [[0, 0], [0.5, 0.1]]),
])
def test_copies_and_their_virtual_channels(text, gains):
    assert gains_of(text) == pytest.approx(np.array(gains), abs=1e-6)


def test_four_channels_are_quad_and_keep_their_speakers_on_a_larger_device():
    assert gains_of("Channel: RL\nPreamp: -20", 4).diagonal() == pytest.approx([1, 1, 0.1, 1])
    assert gains_of("Copy: C=L", 4)[2] == pytest.approx([0, 0, 0, 0, 1, 0])


@pytest.mark.parametrize("rate, gain", [(44100, 0.5), (48000, 0.25)])
def test_of_files_for_several_rates_those_of_the_audio_s_play(rate, gain):
    write("a.wav", [0.5], 44100)
    write("b.wav", [0.25], 48000)
    gains = gains_of("Convolution: a.wav\nConvolution: b.wav", 1, rate=rate)
    assert gains == pytest.approx(gain)


def test_a_room_set_for_headphones_sends_each_speaker_to_both_ears():
    speakers = "L R C SUB RL RR".split()
    taps = write("room.wav", noise(300, 12) / 8)
    copies = " ".join(f"{name}{ear}={name}" for name in speakers for ear in "01")
    ears = ["+".join(name + ear for name in speakers) for ear in "01"]
    save("eq", f"Copy: {copies}\nChannel: {' '.join(n + e for n in speakers for e in '01')}\n"
         f"Convolution: room.wav\nCopy: L={ears[0]} R={ears[1]} C=0 SUB=0 RL=0 RR=0")
    for fed in (0, 3, 5):
        actual, _ = taps_of("--ir", "eq", inputs=6, fed=fed)
        assert residual_db(actual, np.pad(taps[:, 2 * fed:2 * fed + 2], ((0, 0), (0, 4)))) < -125


def test_many_files_in_series_are_their_convolution():
    lengths = [5 + 7 * (n % 5) for n in range(13)]
    taps = [write(f"{n}.wav", noise(length, 1, n) / 4 + np.eye(length, 1))[:, 0]
            for n, length in enumerate(lengths)]
    save("eq", "".join(f"Convolution: {n}.wav\nCopy: L=0.9*L\n" for n in range(13)))
    exact = np.array([0.9**13])
    for each in taps:
        exact = np.convolve(exact, each)
    assert residual_db(taps_of("--ir", "eq")[0], exact[:, None]) < -125


@pytest.mark.parametrize("text, words", [
    ("Device: A\nPreamp: -1 dB\nDevice: B\nPreamp: -2 dB", "several devices, 'A' and 'B'"),
    ("Stage: capture\nPreamp: 10 dB", "for a microphone"),
    ("Stage: post mix\nPreamp: 1 dB", "not 'post'"),
    ("Preamp: -3 dB\nCopy: L=0.5", "line 2: '0.5' is a constant level"),
    ("Copy: L=0.5*L-0.5*R", "is not of the form"),
    ("Copy: L=0,5*R", "decimal points"),
    ("Copy: L = R", "with no blanks"),
    ("Copy: L=r", "no channel 'r'"),
    ("Copy: " + " ".join(f"V{n}=L" for n in range(300)), "over the limit of 256"),
    ("VSTPlugin: Library x.dll", "'VSTPlugin:' runs another program"),
    ('If: deviceName == "x"\nEndIf:', "'deviceName' is known only to Equalizer APO"),
    ("Preamp: `gain` dB", "'gain' has no value"),
    ('Eval: regexSearch("a", "b")', "'regexSearch' is not among"),
    ("Eval: " + "(" * 9999, "nested over"),
    ("Eval: " + "1?" * 9999, "nested over"),
    ('Eval: s="xx"\n' + "Eval: s=s+s\n" * 40, "over the limit of 16384"),
    ("Eval: g={6,-3}\nPreamp: `g[1]` dB", "does not work out lists"),
    ("If: 0\nEndIf\nFilter: ON HP Fc 2000 Hz", "has no EndIf:"),
    ('If: stage == "pre-mix"\nEndIf:', "use Stage:"),
    ("Preamp: 0\nElse:", "line 2: 'Else:' has no If:"),
    ("Filter: ON IIR Order 2 Coefficients 1 0 0 1 -2.1 1.05", "unstable"),
    ("Include: Sub\\none.txt", "Sub\\none.txt: No such file"),
    ("# Filter: ON PK Fc 300 Hz Gain -2 dB Q 1", "every line is a comment"),
    ("\x1b[1mPreamp: -3 dB\x1b[0m\nChannel: L R\n", "text with control characters"),
    ("[Gains]\nGain1=1\n[General]\nEcho Count=2", "line 4: Peace's effect 'Echo Count'"),
    ("Number Enabled Control Type Frequency(Hz)\n1 True Manual L-T 50", "line 2: 'L-T' cannot"),
], ids=lambda value: value[:30])
def test_what_cannot_be_played_so_is_refused_by_name(text, words):
    save("eq", text)
    assert words in refusal("--ir", "eq")


def test_an_empty_include_is_watched_like_any_other():
    save("empty.txt", "")
    save("eq", "Include: empty.txt")
    assert [file["path"] for file in report("info", "--ir", "eq")["sources"]] == ["eq", "empty.txt"]


def test_autoeq_s_table_gives_its_correction_and_not_its_measurement():
    rows = "20,-6,-6,6,0\n100,-6,-6,6,0\n1000,0,0,0,0\n4000,4,4,-4,0\n20000,4,4,-4,0\n"
    table = "frequency,raw,error,equalization,target\n# by equalization\n" + rows
    save("table.csv", table)
    for text, options in ((table, ["--ir-format", "curve"]), ("/design/curve table.csv", [])):
        assert db_at(50, text, *options)[0] == pytest.approx(6, abs=0.11)
        assert db_at(8000, text, *options)[0] == pytest.approx(-4, abs=0.11)
    save("eq", "frequency,raw,error,smoothed,target\n" + rows)
    assert "'equalization'" in refusal("--ir", "eq", "--ir-format", "curve")


@pytest.mark.parametrize("lines", [
    "/impulse/dirac 1 2 0.5 3\n/impulse/copy 1 2 1 1",
    "/impulse/copy 1 2 1 1\n/impulse/dirac 1 2 0.5 3",
])
def test_a_copy_replaces_its_path_as_in_jconvolver(lines):
    audio = write("in.wav", noise(999, 1) / 4)
    save("copy.conf", f"/convolver/new 1 2 64 64\n/impulse/dirac 1 1 0.25 1\n{lines}\n")
    exact = np.pad(audio, ((1, 0), (0, 0))) * [0.25, 0.25]
    assert residual_db(render("--ir", "copy.conf"), exact) < -125
    subprocess.run(["fconvolver", "copy.conf", "in.wav", "peer.wav"], check=True)
    assert residual_db(read("peer.wav")[:999], exact[:999]) < -100
