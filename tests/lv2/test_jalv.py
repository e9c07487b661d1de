"""The plugin live in jalv, which announces one period and then runs another."""

import subprocess

import pytest
from harness import EXACT_DB, LV2_PATH, SANITIZER, decaying_noise, needs_jalv
from stage import RATE, Jackd, Probe, parallel, stop, wait_for, write_filter

STATE = """
<> a <http://lv2plug.in/ns/ext/presets#Preset> ;
    <http://lv2plug.in/ns/lv2core#appliesTo> <urn:binfold:stereo> ;
    <http://lv2plug.in/ns/ext/state#state> [ <urn:binfold:ir> <room.wav> ] .
"""


@needs_jalv
@pytest.mark.skipif("libtsan" in SANITIZER,
                    reason="jackd orders a change of period where ThreadSanitizer cannot see")
def test_it_is_exact_through_changes_of_period(tmp_path):
    taps = decaying_noise(RATE // 2, 2)
    write_filter(tmp_path / "room.wav", taps)
    (tmp_path / "state.ttl").write_text(STATE)
    with Jackd("jalv") as server:
        jalv = subprocess.Popen(["jalv", "-i", "-n", "binfold", "-l", tmp_path],
                                env=server.env | {"LV2_PATH": str(LV2_PATH)},
                                stdin=subprocess.DEVNULL)
        try:
            # Ports appear before the client is active, and only an active one can be connected.
            wait_for(lambda: server.run("jack_connect", "binfold:out_2", "system:playback_1",
                                        check=False).returncode == 0, "jalv")
            with Probe(server) as probe:
                probe.play(RATE // 2)
                server.set_period(1000)
                probe.play(RATE * 3 // 2)
                server.set_period(64)
                probe.play(RATE)
                recording = probe.take()
        finally:
            status = stop(jalv)
    assert status == 0
    assert recording.period_runs() == [256, 1000, 64]
    residual = recording.residual_db(parallel(taps))
    print(f"residual {residual:.1f} dB")
    assert residual < EXACT_DB
