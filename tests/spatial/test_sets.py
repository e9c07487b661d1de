"""Speakers on headphones, from SOFA files and circles: still, and along a track."""

import numpy as np
import pytest

from commands import ON_CPU, RATE, assert_exact, padded, parallel, render, report, run, write
from harness import FIELD, decaying_noise, needs_field, noise, residual_db
from sets import (KEMAR, SURROUND, direction, leftness_db, random_taps, read_sofa, rotation,
                  spherical, through, write_circle, write_sofa, write_track)

SET = ("--ir", "set.sofa", *ON_CPU)


@pytest.mark.parametrize("path", [
    KEMAR,
    pytest.param(FIELD / "FHK_HRIR_L2354.sofa", marks=needs_field),
    pytest.param(FIELD / "UniS_Room_A_BRIR_16k.sofa", marks=needs_field)], ids=lambda p: p.stem)
def test_a_real_set_gives_its_own_taps_still_and_after_a_turn(path):
    rate, places, taps = read_sofa(path)
    chosen = np.random.default_rng(0).choice(len(places), 4, replace=False)
    audio = write("in.wav", noise(3 * rate // 2, 4), rate)
    exact = through(audio, taps[chosen])

    def speakers(yaw):
        return ("--ir", path, *ON_CPU, "--speakers",
                ",".join(f"{(a + yaw) % 360}:{e}" for a, e in places[chosen]))

    assert_exact(render(*speakers(0)), exact)
    assert_exact(render(*speakers(77), "--yaw", 77), exact)
    turned = render(*speakers(77), *write_track((0.1, 0, 0, 0), (0.3, 77, 0, 0)))
    assert residual_db(turned[:rate // 10], exact[:rate // 10]) > -20
    assert_exact(turned[rate:], exact[rate:])


@pytest.mark.parametrize("speaker, head, side", [
    ("90", {}, 1), ("0", {"yaw": -90}, 1), ("0", {"yaw": 90}, -1),
    ("0:90", {"roll": 90}, 1), ("0:90", {"roll": -90}, -1), ("90", {"pitch": 60}, 1),
    ("180", {"pitch": 90, "roll": 90}, 1), ("0:90", {"yaw": 90, "pitch": -90, "roll": 90}, 0)])
def test_a_source_on_the_left_is_louder_in_the_left_ear(speaker, head, side):
    write("in.wav", noise(9000, 1), 44100)
    words = "--ir", KEMAR, "--speakers", speaker
    angles = [head.get(name, 0) for name in ("yaw", "pitch", "roll")]
    still = render(*words, *(f"--{name}={value}" for name, value in head.items()))
    turned = render(*words, *write_track((0, 0, 0, 0), (0.05, *angles)))[4000:]
    for ears in still, turned:
        assert side * leftness_db(ears) > 6 if side else abs(leftness_db(ears)) < 0.1


def test_all_three_angles_together_in_cartesian_positions():
    ways = np.random.default_rng(0).normal(size=(200, 3))
    ways /= np.linalg.norm(ways, axis=1)[:, None]
    head = rotation(40, -25, 70)
    ways[17], ways[99] = direction(30) @ head, direction(-30) @ head
    taps = random_taps(200, 2, 64)
    write_sofa("set.sofa", taps, convention="GeneralFIR",
               SourcePosition=("MC", 2 * ways + [5, 1, 1.7], "cartesian"),
               ListenerPosition=("IC", [5, 1, 1.7], "cartesian"))
    audio = write("in.wav", noise(3000, 2))
    assert_exact(render(*SET, "--yaw", 40, "--pitch", -25, "--roll", 70),
                 through(audio, taps[[17, 99]]))


@pytest.mark.parametrize("axes", ["IR", "MR"])
def test_the_delay_comes_before_the_taps(axes):
    delays = np.arange(144 if axes == "MR" else 2).reshape(-1, 2) * 13 % 27
    taps = write_circle("set.sofa", Delay=(axes, delays))
    delays = np.broadcast_to(delays, (72, 2))
    audio = write("in.wav", noise(3000, 2))
    pairs = [[np.pad(taps[m, ear], (delays[m, ear], 30 - delays[m, ear])) for ear in range(2)]
             for m in (6, 66)]
    exact = through(audio, pairs)
    for words in (), write_track((0, 0, 0, 0)):
        assert_exact(padded(render(*SET, *words), len(exact)), exact)


def test_a_part_of_a_frame_of_delay_is_kept():
    write_sofa("set.sofa", np.ones((1, 2, 1)), Delay=("IR", [10.25, 20.5]),
               SourcePosition=("IC", [1, 0, 0], "cartesian"))
    write("in.wav", [1.0])
    spectrum = np.fft.rfft(render(*SET), 4800, axis=0)[100]
    assert spectrum == pytest.approx(np.exp(-2j * np.pi * np.array([10.25, 20.5]) / 48), abs=1e-5)


def test_a_listener_who_turns_left_has_the_source_on_the_right():
    taps = random_taps(72, 2, 100)
    write_sofa("set.sofa", taps, convention="GeneralFIR", ListenerUp=("IC", [0, 0, 1]),
               SourcePosition=("IC", [2, 0, 0], "cartesian"),
               ListenerView=("MC", spherical(np.arange(72) * 5), "spherical"))
    audio = write("in.wav", noise(3000, 2))
    assert_exact(render(*SET, "--yaw", 10), through(audio, taps[[68, 8]]))


@pytest.mark.parametrize("axes", ["MREN", "MRNE"])
def test_each_input_stays_with_its_loudspeaker_in_a_compressed_room(axes):
    stands = [0, 30, -30, 110, -110]
    taps = random_taps(19, 2, 5, 700)
    write_sofa("set.sofa", taps if axes == "MREN" else taps.swapaxes(2, 3), axes=axes,
               convention="MultiSpeakerBRIR", zlib=True,
               EmitterPosition=("ECI", spherical(stands), "spherical"),
               ListenerView=("MC", direction(np.arange(-90, 91, 10)), "cartesian"))
    audio = write("in.wav", noise(20000, 6))
    exact = through(audio, [taps[12, :, stands.index(azimuth)] for azimuth in SURROUND])
    assert_exact(render(*SET, "--yaw", 30), exact)
    assert_exact(render(*SET, *write_track((0, -50, 0, 0), (0.1, 30, 0, 0)))[9000:], exact[9000:])


@pytest.mark.parametrize("yaw", [0, 37, -91])
def test_a_room_may_list_its_loudspeakers_among_its_measurements(yaw):
    """The farther one is heard from every direction too, with the head turned elsewhere."""
    taps = random_taps(144, 2, 50)
    write_sofa("set.sofa", taps, convention="SingleRoomSRIR",
               SourcePosition=("MC", spherical([30, -30], 0, [2, 2.3]).repeat(72, 0), "spherical"),
               ListenerView=("MC", spherical(np.arange(144) * 5), "spherical"))
    audio = write("in.wav", noise(3000, 2))
    view = round(yaw / 5) % 72
    assert_exact(render(*SET, "--yaw", yaw), through(audio, taps[[view, 72 + view]]))


@pytest.mark.parametrize("mask, speakers", [
    (0x33, [45, -45, 135, -135]), (0x107, [30, -30, 0, 180]), (0x60f, SURROUND),
    (0x63f, [30, -30, 0, 0, 135, -135, 90, -90])])
def test_the_mask_says_where_the_inputs_stand(mask, speakers):
    taps = write_circle("set.sofa")
    audio = write("in.wav", noise(3000, len(speakers)), format="WAVEX")
    with open("in.wav", "r+b") as file:
        file.seek(40)
        file.write(mask.to_bytes(4, "little"))
    assert_exact(render(*SET), through(audio, taps[np.array(speakers) // 5]))


def test_info_describes_the_set_and_the_speakers():
    facts = report("info", "--ir", KEMAR, "--inputs", 12, "--yaw", 10)
    assert facts["set"] == {"directions": 710, "emitters": 1, "lowest_elevation": -40,
                            "highest_elevation": 90, "widest_gap": pytest.approx(2.5, abs=2.5)}
    assert [(s["azimuth"], s["elevation"]) for s in facts["speakers"][8:]] == [
        (45, 45), (-45, 45), (135, 45), (-135, 45)]
    assert facts["speakers"][3]["lfe"] and facts["speakers"][0]["heard_azimuth"] == 20
    assert "710 directions" in run("info", "--ir", KEMAR).stdout.decode()


def test_a_speaker_outside_a_half_circle_gets_a_warning():
    write_sofa("set.sofa", random_taps(37, 2, 10),
               SourcePosition=("MC", spherical(np.arange(-90, 91, 5)), "spherical"))
    write("in.wav", noise(100, 6))
    assert "for input 5 is 20 degrees off" in run("render", "in.wav", "out.wav", *SET).said


def lateral_circle(steps, sign):
    taps = random_taps(steps, 2, 200)
    taps[:, 0] *= 1 + 0.5 * sign * np.sin(np.arange(steps) * 2 * np.pi / steps)[:, None]
    return taps.astype(np.float32)


@pytest.mark.parametrize("steps, sign", [(360, 1), (360, -1), (36, 1)])
def test_both_kinds_of_ssr_circle(steps, sign):
    taps = lateral_circle(steps, sign)
    write("set.wav", taps.reshape(-1, 200).T)
    audio = write("in.wav", noise(3000, 2))
    ears = render("--ir", "set.wav", "--yaw", 10, *["--layout", "circle"] * (steps < 360))
    assert_exact(ears, through(audio, taps[sign * np.array([20, -40]) * steps // 360]))


def test_a_circle_for_each_speaker_follows_the_head():
    taps = [lateral_circle(360, -1), lateral_circle(360, -1)[:, :, ::-1]]
    for name, circle in zip(("l.wav", "r.wav"), taps):
        write(name, circle.reshape(-1, 200).T)
    audio = write("in.wav", noise(3000, 2))
    assert_exact(render("--ir", "l.wav", "--ir", "r.wav", "--yaw", 25),
                 through(audio, [circle[25] for circle in taps]))


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_a_correction_follows_the_set_while_the_head_turns(backend):
    taps = write_circle("set.sofa", steps=12, frames=6000)
    correction = write("eq.wav", decaying_noise(200, 2))
    audio = write("in.wav", noise(RATE, 2))
    exact = parallel(through(audio, taps[[11, 9]]), correction)
    ears = render("--ir", "set.sofa", "--then", "eq.wav", "--backend", backend,
                  *write_track((0, 0, 0, 0), (0.2, 60, 0, 0)))
    assert_exact(ears[RATE // 2:], exact[RATE // 2:])


def test_a_turning_head_neither_clicks_nor_combs():
    """At 48 kHz the set is resampled too."""
    write("in.wav", np.sin(2 * np.pi * 500 * np.arange(2 * RATE) / RATE) / 2)
    words = "--ir", KEMAR, "--speakers", "0"
    ears = render(*words, *write_track((0, 0, 0, 0), (2, 360, 0, 0)))[4800:2 * RATE]
    power = np.abs(np.fft.rfft(ears * np.blackman(len(ears))[:, None], axis=0)) ** 2
    assert power[np.fft.rfftfreq(len(ears), 1 / RATE) > 3000].sum() < 1e-7 * power.sum()
    level = np.sqrt(np.mean(ears.reshape(-1, 96, 2) ** 2, axis=1))
    assert np.abs(np.diff(20 * np.log10(level), axis=0)).max() < 1.5
    assert_exact(render(*words, "--yaw", 2), render(*words))


def test_the_first_5_ms_follow_the_head_within_two_periods():
    """All directions have one tail, so the sound is exact once their beginnings have turned."""
    taps = random_taps(4, 2, RATE)
    taps[1:, :, 240:] = taps[0, :, 240:]
    write_sofa("set.sofa", taps, SourcePosition=("MC", spherical([0, 90, 180, 270]), "spherical"))
    audio = write("in.wav", noise(12000, 1))
    turn = 60 * 128 + 1  # just too late for a period
    track = write_track((turn / RATE, 0, 0, 0), (turn / RATE, 90, 0, 0))
    ears = render(*SET, "--block", 128, *track)
    assert_exact(ears[:turn], through(audio, taps[[0]])[:turn])
    assert_exact(ears[turn + 256:12000], through(audio, taps[[3]])[turn + 256:12000])


def test_a_track_wraps_the_short_way_and_may_be_saved_by_windows():
    taps = write_circle("set.sofa", frames=10)
    audio = write("in.wav", noise(4800, 1))
    with open("track.txt", "w", encoding="utf-16", newline="\r\n") as file:
        file.write("# time yaw pitch roll\n\n0\t179\t0\t0\n0,1  -179 0 0 # wrapped\n")
    assert_exact(render(*SET, "--track", "track.txt"), through(audio, taps[[36]]))


@pytest.mark.parametrize("turns", [False, True])
def test_the_lfe_goes_round_a_set_that_has_no_bass(turns):
    def level_db(channel, hz):
        audio = np.zeros((44100, 6))
        audio[:, channel] = np.sin(2 * np.pi * hz * np.arange(44100) / 44100) / 4
        write("in.wav", audio, 44100)
        track = write_track((0, 0, 0, 0), (0.1, 10, 0, 0)) if turns else ()
        ears = render("--ir", KEMAR, "--match", *track)[22050:44100]
        return 20 * np.log10(ears.std(axis=0) / audio[:, channel].std())

    centre = np.mean([level_db(2, hz) for hz in (550, 700, 900)])
    assert abs(level_db(3, 40) - centre).max() < 3
    assert level_db(2, 40).max() < centre - 10


@pytest.mark.parametrize("speakers, left, right", [
    ("5.1", [1, 0, .707, .707, .707, 0], [0, 1, .707, .707, 0, .707]),
    ("ambix", [.707, 0, 0, 0], [.707, 0, 0, 0])])
def test_the_dry_sound_for_two_ears_has_every_speaker(speakers, left, right):
    audio = write("in.wav", noise(3000, len(left)), 44100)
    dry = render("--ir", KEMAR, "--speakers", speakers, "--wet", "off", "--dry", 0)[:3000]
    assert residual_db(dry, audio @ np.transpose([left, right])) < -70
