import pytest

from commands import write
from harness import decaying_noise, noise


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def audio():
    """Stereo, in in.wav, and longer than two of render's chunks."""
    return write("in.wav", noise(40001, 2))


@pytest.fixture
def taps():
    """Stereo, in ir.wav."""
    return write("ir.wav", decaying_noise(3001, 2) / 4)
