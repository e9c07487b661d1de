import pytest

from inputs import write_all
from pins import References


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs").resolve()
    write_all(folder)
    return folder


@pytest.fixture(autouse=True)
def among_the_inputs(inputs, monkeypatch):
    monkeypatch.chdir(inputs)


@pytest.fixture(scope="module")
def references(request):
    return References(request.path.with_name(request.path.stem.removeprefix("test_") + ".jsonl"))
