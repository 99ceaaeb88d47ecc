"""The ABI only grows, and programs built against an earlier one keep working."""

import os
import re
import shutil
import subprocess

import pytest
from test_codegen import replace

from ci import abi
from codegen.tree import ROOT

BUILD = ROOT / "build"
INCLUDE = ROOT / "generated/include"
LAST_OPTION = "      reverse: {type: bool, doc: Visits the values from last to first.}\n"
NEW_OPTION = "      stride: {type: i32, doc: New.}\n"


def output(*command, **options):
    return subprocess.check_output(command, text=True, stderr=subprocess.STDOUT, **options)


def symbols(file, kind):
    return set(output("nm", "--dynamic", "--just-symbols", f"--{kind}-only", file).split())


def test_the_abi_is_as_the_lock_records_it():
    assert abi.check(ROOT) == []
    if not abi.has_history(ROOT):
        pytest.skip("this copy lacks git's history, so only today's lock was checked")


@pytest.mark.parametrize(
    ("library", "prefix"),
    [("libmillrace.so", "millrace_"), ("libmillrace_baracuda.so", "baracuda_")],
)
def test_a_library_exports_the_locked_functions(library, prefix):
    locked = re.findall(rf"^function [^(]* ({prefix}\w+)\(", (ROOT / abi.LOCK).read_text(), re.M)
    assert symbols(BUILD / library, "defined") == set(locked)


def test_a_program_built_against_the_first_header_runs():
    program = BUILD / "tests/abi/millrace_first_client"
    declared = re.findall(r"MILLRACE_API [^(]* (\w+)\(", (ROOT / abi.FIRST_HEADER).read_text())
    assert set(declared) <= symbols(program, "undefined")
    done = subprocess.run(program, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_program_that_declares_the_flat_symbols_itself_runs():
    program = BUILD / "tests/abi/millrace_flat_client"
    assert sum(name.startswith("baracuda_") for name in symbols(program, "undefined")) == 52
    done = subprocess.run(program, capture_output=True, text=True, check=False)
    if done.returncode == 77:
        pytest.skip(done.stdout)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("standard", ["c99", "c17", "c++11", "c++20"])
@pytest.mark.parametrize("header", ["millrace.h", "baracuda.h"])
def test_a_header_compiles_alone_and_strictly(header, standard):
    macros = re.findall(
        r"#define MILLRACE_(\w+)_INIT", (INCLUDE / "millrace/millrace.h").read_text()
    )
    source = f"#include <millrace/{header}>\n"
    source += "".join(f"millrace_{n.lower()} a_{n.lower()} = MILLRACE_{n}_INIT;\n" for n in macros)
    flags = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{INCLUDE}"]
    language = "-xc++" if "++" in standard else "-xc"
    output(os.environ.get("CC", "cc"), f"-std={standard}", *flags, language, "-", input=source)


def commit(root):
    output("git", "-C", root, "add", ".")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    output("git", "-C", root, *author, "commit", "--no-gpg-sign", "-m", "Change")


@pytest.fixture
def root(tmp_path):
    shutil.copytree(ROOT / "spec", tmp_path / "spec")
    shutil.copytree(ROOT / "tests/abi/first", tmp_path / "tests/abi/first")
    output("git", "init", tmp_path)
    commit(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "old", "new", "fact"),
    [
        ("ops/scan.yaml", "prod: {value: 1", "prod: {value: 9", "MILLRACE_COMBINE_PROD = 1"),
        (
            "ops/scan.yaml",
            "      exclusive: {",
            NEW_OPTION + "      exclusive: {",
            "exclusive at 12",
        ),
        ("ops/scan.yaml", LAST_OPTION, "", "millrace_scan_options: may be 20"),
        ("ops/scan.yaml", "i64, u32]", "i64]", "dtypes scan: u32, u32, u32, i64, u32"),
        ("ops/scan.yaml", "out, optional: true, dtype: i64", "out, dtype: i64", "scan: indices"),
        ("ops/scan.yaml", "combine: {type: combine", "combine: {type: bool", "combine.sum"),
        ("ops/permute.yaml", "  select:", "  pick:", "millrace_select_run("),
        ("ops/permute.yaml", "capacity: 32", "capacity: 31", "int32_t perm[32] at 8"),
        ("library.yaml", "no_device: {value: 6", "no_device: {value: 7", "NO_DEVICE = 6"),
        ("library.yaml", "ndim: {type: i32", "ndim: {type: u32", "int32_t ndim at 16"),
        ("library.yaml", "  exec:", "      more: {type: u64, doc: New.}\n  exec:", "tensor: is 48"),
        ("baracuda.yaml", "IH: i32, IW: i32", "IW: i32, IH: i32", "int32_t IH, int32_t IW"),
    ],
)
def test_a_break_is_named_and_never_recorded(root, name, old, new, fact):
    replace(root / "spec" / name, old, new)
    problems = abi.check(root, record=True)
    assert any(each.startswith("No longer true") and fact in each for each in problems), problems
    assert (root / abi.LOCK).read_text() == (ROOT / abi.LOCK).read_text()


def test_additions_pass_once_they_are_recorded(root):
    replace(root / "spec/ops/scan.yaml", LAST_OPTION, LAST_OPTION + NEW_OPTION)
    replace(root / "spec/ops/scan.yaml", "i64, u32]", "i64, u32, u64]")
    replace(
        root / "spec/ops/resize.yaml", "padding0: {type: reserved}", "wrap: {type: bool, doc: New.}"
    )
    problems = abi.check(root)
    assert len(problems) == 8
    assert all(each.startswith("New") for each in problems)
    assert abi.check(root, record=True) == []


def test_a_rewritten_lock_hides_no_break(root):
    replace(root / "spec/ops/scan.yaml", "prod: {value: 1", "prod: {value: 9")
    replace(root / abi.LOCK, "COMBINE_PROD = 1", "COMBINE_PROD = 9")
    commit(root)
    (root / abi.LOCK).unlink()
    commit(root)
    (problem,) = abi.check(root, record=True)
    assert problem.endswith("MILLRACE_COMBINE_PROD = 1")


def test_the_first_header_may_not_be_replaced(root):
    replace(root / abi.FIRST_HEADER, "COMBINE_PROD = 1", "COMBINE_PROD = 9")
    commit(root)
    (problem,) = abi.check(root)
    assert "must stay as it was" in problem
