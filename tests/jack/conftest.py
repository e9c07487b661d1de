import pytest

from stage import Jackd


@pytest.fixture(scope="module")
def jackd(request):
    with Jackd(request.module.__name__) as server:
        yield server


@pytest.fixture
def server(jackd):
    """The module's jackd, at a period of 256."""
    jackd.set_freewheel(False)
    jackd.set_period(256)
    jackd.forget()
    return jackd
