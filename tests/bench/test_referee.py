"""A run of ./run peers outlives a peer that spoils its process, or never returns."""

import contextlib
import os
import time

import pytest

from bench.peers.referee import CrashError, Referee, turn_of
from bench.tools.command import InputError


class Contest:
    def __init__(self):
        self.versions = {"fragile": "1"}

    def hold(self, case, crashes):
        for name in case["crashing"]:
            if name not in crashes:
                raise CrashError(name, "an illegal memory access")
        return {"crashes": crashes, "process": os.getpid()}


class SlowContest:
    def hold(self, case, crashes):
        time.sleep(case["millrace"])
        for name, seconds in case["peers"].items():
            with turn_of(name):
                time.sleep(0 if name in crashes else seconds)
        return {"crashes": crashes}


def refuse():
    raise InputError("it cannot use the GPU")


def test_a_crash_is_recorded_for_its_case_alone_and_a_new_process_goes_on():
    with contextlib.closing(Referee(Contest)) as referee:
        assert referee.versions() == {"fragile": "1"}
        before, spoilt, after = (referee.hold({"crashing": names}) for names in ("", "ab", ""))
    assert before["crashes"] == after["crashes"] == {}
    assert spoilt["crashes"] == dict.fromkeys("ab", "an illegal memory access")
    assert before["process"] != spoilt["process"] == after["process"]


def test_only_the_peer_that_hangs_is_stopped():
    with contextlib.closing(Referee(SlowContest, timeout_s=1)) as referee:
        hung = referee.hold({"millrace": 0, "peers": {"quick": 0, "stuck": 3600, "next": 0}})
        patient = referee.hold({"millrace": 1.5, "peers": {"quick": 0}})
    assert hung["crashes"] == {"stuck": "it was stopped after 1 s"}
    assert patient["crashes"] == {}


def test_a_refusal_keeps_its_message():
    with contextlib.closing(Referee(refuse)) as referee, pytest.raises(InputError, match="GPU"):
        referee.versions()
