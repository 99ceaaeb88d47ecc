"""Holds the contest in a process of its own, and starts another when a peer has spoilt it."""

from __future__ import annotations

import functools
import multiprocessing
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from typing import Any, Protocol

Case = dict[str, Any]


class CrashError(Exception):
    """A peer's name and its error, after which the process can no longer use the GPU."""


class Contest(Protocol):
    versions: dict[str, str]

    def hold(self, case: Case, crashes: Mapping[str, str]) -> Case: ...


def make_contest(hardware: Mapping[str, Any], names: Iterable[str]) -> Contest:
    from . import contest  # and with it PyTorch, which only the contest's process needs

    return contest.Contest(hardware, names)


_make: list[Callable[[], Contest]] = []  # in the contest's process


def _adopt(make: Callable[[], Contest]) -> None:
    _make.append(functools.cache(make))


def _versions() -> dict[str, str]:
    return _make[0]().versions


def _hold(case: Case, crashes: Mapping[str, str]) -> Case:
    return _make[0]().hold(case, crashes)


class Referee:
    def __init__(self, make: Callable[[], Contest]) -> None:
        context = multiprocessing.get_context("spawn")
        self._start = functools.partial(ProcessPoolExecutor, 1, context, _adopt, (make,))
        self._process = self._start()

    def versions(self) -> dict[str, str]:
        return self._process.submit(_versions).result()

    def hold(self, case: Case) -> Case:
        """After a crash the case is held again, so that all of its times are of one process."""
        crashes: dict[str, str] = {}
        while True:
            try:
                return self._process.submit(_hold, case, crashes).result()
            except CrashError as crash:
                crashes[crash.args[0]] = crash.args[1]
                self.close()
                self._process = self._start()

    def close(self) -> None:
        self._process.shutdown()
