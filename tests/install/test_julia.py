"""The Julia package, added from a git URL to an empty project and depot."""

import os
import shutil
import uuid

import pytest
from user import SUMS, fails, succeeds

from ci.sources import ROOT

ADD = 'using Pkg; Pkg.add(url=ARGS[1], subdir="bindings/julia")'
PROGRAM = 'using Millrace; println(join(Millrace.scan([1, 2, 4, 8]; dims=1), " "))'


@pytest.fixture(scope="module")
def julia(tmp_path_factory):
    """The command, for the project in the current folder. An empty registry keeps Pkg offline."""
    program = os.environ.get("JULIA") or succeeds(ROOT / "run", "-e", "julia", "which", "julia")
    depot = tmp_path_factory.mktemp("depot")
    registry = depot / "registries/Empty/Registry.toml"
    registry.parent.mkdir(parents=True)
    registry.write_text(f'name = "Empty"\nuuid = "{uuid.uuid4()}"\n[packages]\n')
    settings = (f"JULIA_DEPOT_PATH={depot}", "JULIA_PKG_OFFLINE=true", "JULIA_PKG_SERVER=")
    return "env", *settings, program.strip(), "--startup-file=no", "--project=."


@pytest.fixture(scope="module")
def project(julia, git_url, tmp_path_factory):
    """The package is added and precompiled where there is no library yet."""
    folder = tmp_path_factory.mktemp("project")
    succeeds(*julia, "-e", f"{ADD}; using Millrace", git_url, cwd=folder)
    return folder


@pytest.fixture
def program(julia, project, tmp_path):
    shutil.copytree(project, tmp_path, dirs_exist_ok=True)
    return *julia, "-e", PROGRAM


def test_the_variable_names_the_library(program, library):
    assert succeeds(*program, MILLRACE_LIBRARY=library) == SUMS


def test_a_preference_names_the_library(program, library, tmp_path):
    (tmp_path / "LocalPreferences.toml").write_text(f'[Millrace]\nlibrary = "{library}"\n')
    assert succeeds(*program) == SUMS


def test_the_system_finds_the_library(program, library):
    assert succeeds(*program, LD_LIBRARY_PATH=library.parent) == SUMS


def test_no_library(program):
    complaint = fails(*program)
    assert "Cannot load libmillrace.so (from the system's search)" in complaint
    assert "set the environment variable MILLRACE_LIBRARY" in complaint


def test_a_bad_library(program, bad_library):
    assert bad_library.is_explained_by(fails(*program, MILLRACE_LIBRARY=bad_library.path))
