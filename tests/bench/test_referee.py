"""A run of ./run peers outlives a peer that spoils its process."""

import contextlib
import os

import pytest

from bench.peers.referee import CrashError, Referee
from bench.tools.command import InputError


class Contest:
    def __init__(self):
        self.versions = {"fragile": "1"}

    def hold(self, case, crashes):
        for name in case["crashing"]:
            if name not in crashes:
                raise CrashError(name, "an illegal memory access")
        return {"crashes": crashes, "process": os.getpid()}


def refuse():
    raise InputError("it cannot use the GPU")


def test_a_crash_is_recorded_for_its_case_alone_and_a_new_process_goes_on():
    with contextlib.closing(Referee(Contest)) as referee:
        assert referee.versions() == {"fragile": "1"}
        before, spoilt, after = (referee.hold({"crashing": names}) for names in ("", "ab", ""))
    assert before["crashes"] == after["crashes"] == {}
    assert spoilt["crashes"] == dict.fromkeys("ab", "an illegal memory access")
    assert before["process"] != spoilt["process"] == after["process"]


def test_a_refusal_keeps_its_message():
    with contextlib.closing(Referee(refuse)) as referee, pytest.raises(InputError, match="GPU"):
        referee.versions()
