"""What the archive holds, and what its libraries export and need."""

import os
import re
import sys

import pytest
from user import dynamic_entries, succeeds

from ci.sources import ROOT
from codegen.load import load

GLIBC = re.compile(r"(libc|libm|libdl|librt|libpthread|ld-linux[\w-]*)\.so")
NEIGHBOURS = {"libmillrace.so": [], "libmillrace_baracuda.so": ["libmillrace.so"]}


def symbols(library, *options):
    listing = succeeds(os.environ["NM"], *options, library)
    return {line.split()[-1] for line in listing.splitlines()}


def exported(library):
    return symbols(library, "--dynamic", "--defined-only")


def test_the_library_exports_the_spec_and_nothing_else(library):
    verbs = ("run", "can_implement", "workspace_size")
    names = [f"{op.name}_{verb}" for op in load(ROOT / "spec").ops for verb in verbs]
    names += ["version", "abi_version", "status_name", "cuda_device_count"]
    assert exported(library) == {f"millrace_{name}" for name in names}


def test_the_flat_library_exports_its_52_symbols(prefix):
    images = ["upsample_nearest_2d_fw", "upsample_nearest_2d_bw"]
    images += ["interpolate_bilinear_2d", "interpolate_bilinear_2d_backward"]
    others = ["grid_sample_2d", "grid_sample_2d_backward", "affine_grid_2d", "histogram"]
    stems = [f"{name}_{dtype}" for name in images for dtype in ("f32", "f64", "f16", "bf16")]
    stems += [f"{name}_{dtype}" for name in others for dtype in ("f32", "f64")]
    stems += ["bincount_i32", "bincount_i64"]
    wanted = {f"baracuda_kernels_{s}_{verb}" for s in stems for verb in ("run", "can_implement")}
    assert len(wanted) == 52
    assert exported(prefix / "lib/libmillrace_baracuda.so") == wanted


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_a_library_is_stripped_and_needs_only_glibc_2_28(prefix, name):
    path = prefix / "lib" / name
    assert not symbols(path)
    needed = dynamic_entries(path, "NEEDED")
    assert [each for each in needed if not GLIBC.match(each)] == NEIGHBOURS[name]
    imported = " ".join(symbols(path, "--dynamic", "--undefined-only"))
    assert max(map(int, re.findall(r"@GLIBC_2\.(\d+)", imported))) <= 28


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_a_library_loads_from_where_it_lies(prefix, name):
    path = prefix / "lib" / name
    assert set(dynamic_entries(path, "R(?:UN)?PATH")) <= {"$ORIGIN"}
    succeeds(sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", path)


def test_no_file_names_the_checkout(prefix):
    files = [path for path in prefix.rglob("*") if path.is_file()]
    assert prefix / "share/doc/millrace/LICENSE" in files
    checkout = re.compile(rb"(?<![\w.>}])" + re.escape(bytes(ROOT)) + b"/")
    assert [path for path in files if checkout.search(path.read_bytes())] == []


def test_the_development_library_is_at_most_15_mb(library, pytestconfig):
    if pytestconfig.getoption("archive"):
        pytest.skip("the limit is for one architecture")
    assert library.stat().st_size <= 15_000_000
