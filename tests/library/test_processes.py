"""The package among threads, forks and signals, and when memory runs out."""

import concurrent.futures
import multiprocessing
import os
import pathlib
import resource
import signal
import threading
import time

import numpy as np
import pytest
import soundfile
from reference import check_random_work, exact

import binfold
from harness import EXACT_DB, SEED, decaying_noise, noise, residual_db

X, H = noise(60000, 2), decaying_noise(40000, 2)
FORK = multiprocessing.get_context("fork")


def in_child(work):
    child = FORK.Process(target=work)
    child.start()
    child.join(100)
    child.kill()
    assert child.exitcode == 0


def heavy_work():
    """Many seconds of it, in little memory."""
    return np.broadcast_to(0.5, (1 << 23, 256)), np.broadcast_to(1e-3, (2000, 256, 1))


def test_threads_share_it():
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(check_random_work, [[SEED, n] for n in range(4)], [80] * 4)) == 320


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_forked_workers_go_on_after_first_use_and_so_does_their_parent(backend):
    wanted = exact(X, H)
    convolver = binfold.Convolver(H, backend=backend, threads=2)
    convolver.process(X[:256])
    convolver.process(X[256:30000])
    check_random_work(SEED, 2, backend=backend)

    def go_on():
        assert residual_db(convolver.process(X[30000:]), wanted[30000:60000]) < EXACT_DB
        check_random_work(os.getpid() % 7 + SEED, 5, backend=backend)

    in_child(lambda: (in_child(go_on), go_on()))
    go_on()


def test_a_fork_may_come_while_other_threads_are_at_work():
    soundfile.write("ir.wav", H[:3000], 44100, "FLOAT")
    wanted = binfold.convolve(X, "ir.wav", rate=48000)

    def work(seed):
        assert np.array_equal(binfold.convolve(X, "ir.wav", rate=48000), wanted)
        assert residual_db(binfold.Convolver(H).process(X[:99]), exact(X[:99], H)[:99]) < EXACT_DB
        check_random_work([SEED, seed], 3, threads=2)

    is_over = threading.Event()

    def keep_working():
        while not is_over.is_set():
            work(0)

    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        others = [pool.submit(keep_working) for _ in range(2)]
        try:
            for seed in range(20):
                in_child(lambda: work(seed))
        finally:
            is_over.set()
        for other in others:
            other.result()


def test_other_threads_run_meanwhile_and_can_interrupt_it():
    x, h = heavy_work()
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGUSR1])
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    began = time.process_time()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        binfold.convolve(x, h, threads=1)
    signal.signal(signal.SIGUSR1, before)
    assert time.process_time() - began < 1.5
    check_random_work(SEED, 3)


def holdings():
    pages = int(pathlib.Path("/proc/self/statm").read_text().split()[1])
    return pages * resource.getpagesize(), [len(os.listdir(f"/proc/self/{kind}"))
                                            for kind in ("fd", "task")]


def test_ten_thousand_calls_leave_nothing_behind():
    random = np.random.default_rng(SEED)
    spoilt = np.append(X[:99, 0], np.nan)

    def call(count):
        for number in range(count):
            frames, taps = random.integers(1, 4000, 2)
            binfold.convolve(X[:frames], H[:taps])
            if number % 20 == 0:
                binfold.Convolver(H[:taps]).process(X[:frames])
                with pytest.raises(ValueError):
                    binfold.convolve(spoilt, H[:taps])
        binfold.convolve(X[:9], H[:9])
        return holdings()

    (before, counts), (after, counts_after) = call(1000), call(10000)
    assert counts_after == counts
    assert after - before < 500_000  # 50 bytes a call


def test_running_out_of_memory_is_an_exception():
    x, h = noise(100, 1), decaying_noise(1 << 22, 1)
    wanted = exact(x, h)

    def starve():
        used = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        results = []
        for spare in range(0, 300 << 20, 20 << 20):
            resource.setrlimit(resource.RLIMIT_AS, (used + spare, resource.RLIM_INFINITY))
            try:
                results[:] = [*results[:1], binfold.convolve(x, h)]
            except (MemoryError, binfold.BinfoldError) as error:
                results[:1] = [error]
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
        assert isinstance(results[0], Exception)
        assert residual_db(results[1], wanted) < EXACT_DB

    in_child(starve)
