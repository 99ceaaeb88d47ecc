"""Runs commands as a user would, who has the tools and nothing else of this checkout."""

import os
import re
import subprocess

SUMS = "1 3 7 15\n"  # what every language's program prints: the running sums of 1, 2, 4 and 8

# Whatever could lead a tool to a library, header or package that the test did not give it.
HINTS = re.compile(
    r"(MILLRACE|LD|PKG_CONFIG|CMAKE|JULIA|GIT)_.*|PYTHON.*|(C|CPP|CXX|LD|RUST)FLAGS"
    r"|DOCS_RS|CUDACXX|CUDAARCHS|CARGO_TARGET_DIR"
)


def _run(command, cwd, stdin, variables):
    inherited = {name: value for name, value in os.environ.items() if not HINTS.fullmatch(name)}
    env = inherited | variables
    return subprocess.run(command, cwd=cwd, env=env, input=stdin, capture_output=True, text=True)


def succeeds(*command, cwd=None, stdin="", **variables):
    """Gives the command's output."""
    done = _run(command, cwd, stdin, variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fails(*command, cwd=None, **variables):
    """Gives the command's complaint. A crash does not count."""
    done = _run(command, cwd, "", variables)
    assert done.returncode > 0, done.stdout + done.stderr
    return done.stderr


def dynamic_entries(program, tag):
    listing = succeeds(os.environ["READELF"], "--dynamic", program, LC_ALL="C")
    return re.findall(rf"\({tag}\).*\[(.*)\]", listing)
