"""C and C++ programs, built against the archive."""

import os
import shlex
import shutil

from user import SUMS, fails, succeeds

from ci.sources import ROOT


def build_example(name, prefix):
    shutil.copytree(ROOT / "examples" / name, name)
    succeeds("cmake", "-G", "Ninja", "-S", name, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    succeeds("cmake", "--build", "build")
    return f"build/{name}"


def test_find_package(prefix):
    assert succeeds(build_example("running_sum", prefix)) == SUMS


def test_find_package_refuses_a_library_that_is_too_old(prefix, tmp_path):
    project = "cmake_minimum_required(VERSION 3.25)\nproject(app NONE)\n"
    (tmp_path / "CMakeLists.txt").write_text(f"{project}find_package(millrace 99 REQUIRED)\n")
    complaint = fails("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert "millraceConfig.cmake, version: " in complaint


def test_pkg_config(prefix):
    query = ("pkg-config", "--cflags", "--libs", "millrace")
    flags = shlex.split(succeeds(*query, PKG_CONFIG_PATH=prefix / "lib/pkgconfig"))
    source = shutil.copy(ROOT / "examples/running_sum/main.c", ".")
    succeeds(os.environ["CC"], "-std=c99", source, *flags, "-o", "program")
    assert succeeds("./program", LD_LIBRARY_PATH=prefix / "lib") == SUMS


def test_the_scan_engine_has_all_its_headers(prefix):
    """Running the program takes a GPU, so that is left to the gate."""
    assert os.access(build_example("custom_scan", prefix), os.X_OK)
