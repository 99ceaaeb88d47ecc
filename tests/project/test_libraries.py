"""What the built libraries export and need, and that they install."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from codegen.load import load
from codegen.tree import ROOT

BUILD = ROOT / "build"
GLIBC = re.compile(r"(libc|libm|libdl|librt|libpthread|ld-linux[\w-]*)\.so")


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def exported(library):
    return {line.split()[-1] for line in output("nm", "-D", "--defined-only", library).splitlines()}


def dynamic(library, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", output("readelf", "-d", library))


def test_the_library_exports_the_spec_and_nothing_else():
    verbs = ("run", "can_implement", "workspace_size")
    names = [f"{op.name}_{verb}" for op in load(ROOT / "spec").ops for verb in verbs]
    names += ["version", "abi_version", "status_name", "cuda_device_count"]
    assert exported(BUILD / "libmillrace.so") == {f"millrace_{name}" for name in names}


def test_the_flat_library_exports_its_52_symbols():
    images = ["upsample_nearest_2d_fw", "upsample_nearest_2d_bw"]
    images += ["interpolate_bilinear_2d", "interpolate_bilinear_2d_backward"]
    others = ["grid_sample_2d", "grid_sample_2d_backward", "affine_grid_2d", "histogram"]
    stems = [f"{name}_{dtype}" for name in images for dtype in ("f32", "f64", "f16", "bf16")]
    stems += [f"{name}_{dtype}" for name in others for dtype in ("f32", "f64")]
    stems += ["bincount_i32", "bincount_i64"]
    wanted = {f"baracuda_kernels_{s}_{verb}" for s in stems for verb in ("run", "can_implement")}
    assert len(wanted) == 52
    assert exported(BUILD / "libmillrace_baracuda.so") == wanted


@pytest.mark.parametrize(
    ("name", "others"), [("libmillrace.so", []), ("libmillrace_baracuda.so", ["libmillrace.so"])]
)
def test_a_library_needs_only_glibc_and_no_path_of_the_build(name, others):
    assert [each for each in dynamic(BUILD / name, "NEEDED") if not GLIBC.match(each)] == others
    assert set(dynamic(BUILD / name, "R(?:UN)?PATH")) <= {"$ORIGIN"}


def test_the_stripped_library_is_at_most_15_mb(tmp_path):
    output(os.environ.get("STRIP", "strip"), "-o", tmp_path / "lib.so", BUILD / "libmillrace.so")
    assert (tmp_path / "lib.so").stat().st_size <= 15_000_000


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved, since it must be relocatable."""
    folder = tmp_path_factory.mktemp("install")
    output("cmake", "--install", BUILD, "--prefix", folder / "first")
    return Path(folder / "first").rename(folder / "moved")


def test_a_c_program_builds_through_find_package(prefix, tmp_path):
    example = ROOT / "examples/running_sum"
    output("cmake", "-G", "Ninja", "-S", example, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", tmp_path)
    assert output(tmp_path / "running_sum") == "1 3 7 15\n"


def test_a_c_program_builds_through_pkg_config(prefix, tmp_path):
    env = {**os.environ, "PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    flags = output("pkg-config", "--cflags", "--libs", "millrace", env=env).split()
    source = ROOT / "examples/running_sum/main.c"
    output(os.environ.get("CC", "cc"), "-std=c99", source, *flags, "-o", tmp_path / "program")
    assert output(tmp_path / "program", env={"LD_LIBRARY_PATH": prefix / "lib"}) == "1 3 7 15\n"
