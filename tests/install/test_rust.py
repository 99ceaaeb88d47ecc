"""The crate, as a git dependency of a new application."""

import os
import shutil
from pathlib import Path

import pytest
from user import SUMS, dynamic_entries, fails, succeeds

PROGRAM = "target/debug/app"


@pytest.fixture(scope="module")
def cargo(tmp_path_factory):
    """The command. Its home shares the user's downloads, and keeps the git checkout to itself."""
    home = tmp_path_factory.mktemp("cargo")
    users = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for name in ("config.toml", "registry", ".package-cache"):
        if (users / name).exists():
            (home / name).symlink_to(users / name)
    return "env", f"CARGO_HOME={home}", "CARGO_PROFILE_DEV_DEBUG=false", "cargo"


@pytest.fixture(scope="module")
def app(cargo, git_url, tmp_path_factory):
    """All the tests share it, so that its dependencies compile once."""
    folder = tmp_path_factory.mktemp("rust") / "app"
    succeeds(*cargo, "new", "--vcs=none", folder)
    shutil.copy(Path(__file__).with_name("main.rs"), folder / "src")
    succeeds(*cargo, "add", "millrace", "--git", git_url, cwd=folder)
    # The oldest version that the crate allows. Later ones take long to compile.
    succeeds(*cargo, "add", "half@=2.4.1", "--no-default-features", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def in_the_app(app, outside_the_checkout, monkeypatch):
    monkeypatch.chdir(app)


def test_the_variable_names_the_library(cargo, library):
    assert succeeds(*cargo, "run", MILLRACE_LIBRARY=library) == SUMS
    assert succeeds(PROGRAM, LD_LIBRARY_PATH=library.parent) == SUMS


def test_a_built_program_meets_an_old_library(cargo, library, old_library):
    succeeds(*cargo, "build", MILLRACE_LIBRARY=library)
    complaint = fails(PROGRAM, LD_LIBRARY_PATH=library.parent, LD_PRELOAD=old_library)
    assert "that was loaded is too old" in complaint
    assert "put its folder first in LD_LIBRARY_PATH" in complaint


def test_pkg_config_finds_the_library(cargo, prefix):
    assert succeeds(*cargo, "run", PKG_CONFIG_PATH=prefix / "lib/pkgconfig") == SUMS
    assert "libmillrace.so" in dynamic_entries(PROGRAM, "NEEDED")


def test_the_bundled_build_without_a_toolkit(cargo, tmp_path):
    nothing = {"PKG_CONFIG_LIBDIR": tmp_path, "CUDACXX": tmp_path / "nvcc"}
    # Optimising would take most of the time, and build/ holds the same sources optimised.
    log = succeeds(*cargo, "build", "-vv", CMAKE_BUILD_TYPE="None", **nothing)
    assert "warning=Building Millrace for the CPU only" in log
    assert not {"libmillrace.so", "libstdc++.so.6"} & set(dynamic_entries(PROGRAM, "NEEDED"))
    assert succeeds(shutil.copy(PROGRAM, tmp_path)) == SUMS


def test_a_bad_library(cargo, bad_library):
    assert bad_library.is_explained_by(fails(*cargo, "build", MILLRACE_LIBRARY=bad_library.path))


def test_a_relative_path(cargo):
    assert "lib.so is a relative path" in fails(*cargo, "build", MILLRACE_LIBRARY="lib.so")


def test_an_old_installation_and_no_cmake(cargo, tmp_path):
    (tmp_path / "millrace.pc").write_text("Name: millrace\nDescription: old\nVersion: 0.0.1\n")
    (tmp_path / "cmake").symlink_to(shutil.which("false"))
    path = f"{tmp_path}:{os.environ['PATH']}"
    complaint = fails(*cargo, "build", PKG_CONFIG_LIBDIR=tmp_path, PATH=path, MILLRACE_CUDA="OFF")
    assert "MILLRACE_LIBRARY is not set" in complaint
    assert "pkg-config knows no millrace" in complaint
    assert "The bundled sources need CMake" in complaint


def test_cuda_is_demanded_without_a_toolkit(cargo, tmp_path):
    nothing = {"PKG_CONFIG_LIBDIR": tmp_path, "CUDACXX": tmp_path / "nvcc"}
    complaint = fails(*cargo, "build", MILLRACE_CUDA="ON", **nothing)
    assert "MILLRACE_CUDA is ON, but no nvcc" in complaint


def test_documentation_needs_no_library(cargo, tmp_path):
    succeeds(*cargo, "build", "-p", "millrace-sys", DOCS_RS="1", MILLRACE_LIBRARY=tmp_path / "none")
