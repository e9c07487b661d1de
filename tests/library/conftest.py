import warnings

import pytest

import binfold


@pytest.fixture(autouse=True)
def quiet_in_a_scratch_folder(tmp_path, monkeypatch, capfd):
    """An unexpected warning fails a test, unless it is a note. So does anything that is printed."""
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", binfold.BinfoldNote)
        yield
    assert capfd.readouterr() == ("", "")
