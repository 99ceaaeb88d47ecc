"""Holds the contest in a process of its own, and starts another when a peer crashes or hangs."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor, wait
from multiprocessing.sharedctypes import SynchronizedString
from typing import Any, Protocol

Case = dict[str, Any]
TIMEOUT_S = 60.0  # leaves torch.compile time to compile


class CrashError(Exception):
    """A peer's name and its error, after which the process can no longer use the GPU."""


class Contest(Protocol):
    versions: dict[str, str]

    def hold(self, case: Case, crashes: Mapping[str, str]) -> Case: ...


def make_contest(hardware: Mapping[str, Any], names: Iterable[str]) -> Contest:
    from . import contest  # and with it PyTorch, which only the contest's process needs

    return contest.Contest(hardware, names)


# In the contest's process.
_make: list[Callable[[], Contest]] = []
_turn: list[SynchronizedString] = []


@contextlib.contextmanager
def turn_of(name: str) -> Iterator[None]:
    """Tells the referee, if there is one, which peer to blame for the time that passes."""

    def announce(peer: str) -> None:
        for turn in _turn:
            turn.value = peer.encode()

    announce(name)
    try:
        yield
    finally:
        announce("")


def _adopt(make: Callable[[], Contest], turn: SynchronizedString) -> None:
    _make.append(functools.cache(make))
    _turn.append(turn)


def _versions() -> dict[str, str]:
    return _make[0]().versions


def _hold(case: Case, crashes: Mapping[str, str]) -> Case:
    return _make[0]().hold(case, crashes)


class Referee:
    def __init__(self, make: Callable[[], Contest], timeout_s: float = TIMEOUT_S) -> None:
        """A peer has `timeout_s` for each case. Millrace has no limit."""
        self._make = make
        self._timeout_s = timeout_s
        self._start()

    def versions(self) -> dict[str, str]:
        return self._process.submit(_versions).result()

    def hold(self, case: Case) -> Case:
        """After a crash the case is held again, so that all of its times are of one process."""
        crashes: dict[str, str] = {}
        while True:
            try:
                return self._watch(self._process.submit(_hold, case, crashes))
            except CrashError as crash:
                crashes[crash.args[0]] = crash.args[1]
                self.close()
                self._start()

    def close(self) -> None:
        self._process.shutdown()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._turn = context.Array(ctypes.c_char, 64)
        self._process = ProcessPoolExecutor(1, context, _adopt, (self._make, self._turn))
        self._pid = self._process.submit(os.getpid).result()

    def _watch(self, outcome: Future[Case]) -> Case:
        """A kernel that never ends can only be stopped with its process."""
        peer, since = b"", time.monotonic()
        while not wait([outcome], timeout=0.05).done:
            if (present := self._turn.value) != peer:
                peer, since = present, time.monotonic()
            elif peer and time.monotonic() - since > self._timeout_s:
                os.kill(self._pid, signal.SIGKILL)
                raise CrashError(peer.decode(), f"it was stopped after {self._timeout_s:g} s")
        return outcome.result()
