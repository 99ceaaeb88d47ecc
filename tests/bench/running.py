"""Runs millrace_bench as a user would."""

import json
import os
import subprocess

from bench.tools.run import harness


def bench(*arguments, **environment):
    command = [harness(), *map(str, arguments)]
    env = {**os.environ, **environment}
    return subprocess.run(command, capture_output=True, text=True, env=env, timeout=120)


def describe(*arguments):
    result = bench("--describe", *arguments)
    assert result.returncode == 0, result.stderr
    cases = json.loads(result.stdout)
    named = {case["name"]: case for case in cases}
    assert len(named) == len(cases)
    return named
