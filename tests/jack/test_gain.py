"""What `binfold jack` keeps with a file: its gain, and the rate that it first met."""

import pytest

from stage import RATE, Client, Jackd, Probe, stop, write_filter

LOUD = 10 ** (90 / 20)


@pytest.fixture
def loud(tmp_path):
    return write_filter(tmp_path / "loud.wav", [LOUD])


@pytest.mark.parametrize("options, gain_db, heard", [
    ([], -90, 1),
    (["--ir-gain", "-110"], -110, 0.1),
    (["--wet", "-110"], 0, 0.1),  # as the manual of release 0.1 advised
])
def test_a_loud_file_is_lowered_unless_the_user_has_seen_to_that(server, loud, options, gain_db,
                                                                 heard):
    with Client(server, "--ir", loud, *options) as client:
        assert client.status()["ir_gain_db"] == pytest.approx(gain_db)
        with Probe(server) as probe:
            probe.expect_move(heard, heard)


def test_a_load_and_a_reload_are_lowered_too(server, loud, tmp_path):
    half = write_filter(tmp_path / "half.wav", [0.5])
    with Client(server, "--ir", half) as client, Probe(server) as probe:
        probe.expect_move(0.5, 0.5)
        client.order(f"load {loud}")
        probe.expect_move(0.5, 1)
        client.order(f"load {half}")
        probe.expect_move(1, 0.5)
        write_filter(half, [1000])
        client.order("reload")
        probe.expect_move(0.5, 1)


def test_a_text_file_keeps_its_first_rate_when_the_servers_changes(tmp_path):
    text = tmp_path / "taps.txt"
    text.write_text("0\n" * 4799 + "0.5\n")
    with Jackd("dying") as server, Client(server, "--ir", text, "--reconnect") as client:
        stop(server.process)
        client.wait_until(lambda status: status["silent"] == "the server is away")
        server.launch(2 * RATE)
        client.wait_until(lambda status: status["rate_hz"] == 2 * RATE and not status["silent"])
        assert client.status()["taps"] == pytest.approx(9600, rel=0.05)
