"""The Python package, in a new virtual environment.

NumPy and setuptools come from the surrounding environment, so pip needs no index.
"""

import sys
import venv
import zipfile

import pytest
from user import SUMS, fails, succeeds

PIP = (sys.executable, "-m", "pip")
OFFLINE = ("--no-index", "--no-cache-dir", "--no-build-isolation", "--check-build-dependencies")
PROGRAM = """
import sys
import millrace, numpy
assert millrace.__file__.startswith(sys.prefix)
print(*millrace.scan(numpy.array([1, 2, 4, 8])))
"""


def install(requirement, folder):
    """Gives the command that runs the program."""
    venv.create(folder, system_site_packages=True, symlinks=True)
    python = folder / "bin/python"
    succeeds(*PIP, "--python", python, "install", *OFFLINE, requirement)
    return python, "-c", PROGRAM


@pytest.fixture(scope="module")
def wheel(git_url, tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    succeeds("git", "clone", git_url, clone)
    succeeds(*PIP, "wheel", *OFFLINE, "--no-deps", "-w", "build", "./bindings/python", cwd=clone)
    assert succeeds("git", "status", "--short", cwd=clone) == ""
    (path,) = clone.glob("build/millrace-*-py3-none-any.whl")
    return path


@pytest.fixture(scope="module")
def program(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("venv"))


def test_from_a_wheel(program, library):
    assert succeeds(*program, MILLRACE_LIBRARY=library) == SUMS


def test_from_a_git_url(git_url, library, tmp_path):
    program = install(f"git+{git_url}#subdirectory=bindings/python", tmp_path / "venv")
    assert succeeds(*program, MILLRACE_LIBRARY=library) == SUMS


def test_the_wheel_has_its_types_and_its_licence(wheel):
    with zipfile.ZipFile(wheel) as files:
        assert {"py.typed", "LICENSE"} <= {name.rpartition("/")[2] for name in files.namelist()}


def test_the_system_finds_the_library(program, library):
    assert succeeds(*program, LD_LIBRARY_PATH=library.parent) == SUMS


def test_no_library(program):
    assert "set MILLRACE_LIBRARY to the path of libmillrace.so" in fails(*program)


def test_a_bad_library(program, bad_library):
    assert bad_library.is_explained_by(fails(*program, MILLRACE_LIBRARY=bad_library.path))
