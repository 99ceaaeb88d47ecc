"""What each stage carries and runs."""

from __future__ import annotations

import json
import os
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..sources import ROOT, source_hash
from .bundle import BUILD, GATE, Bundle, output_of

SANITIZER_SHARDS = {"racecheck": 6, "memcheck": 2, "initcheck": 2, "synccheck": 2}
CONFORMANCE_CASES = 3000
CONFORMANCE_SHARDS = 4


def _tests(bundle: Bundle) -> str:
    output_of("cmake", "--build", BUILD)
    return bundle.add_program(BUILD / "tests/cpp/millrace_tests")


def cpp(bundle: Bundle) -> None:
    tests = _tests(bundle)
    bundle.steps["tests"] = f"{tests} --gtest_filter='-*Huge*'"
    bundle.steps["huge tests"] = f"{tests} --gtest_filter='*Huge*'"
    bundle.steps["flat client"] = bundle.add_program(BUILD / "tests/abi/millrace_flat_client")
    for folder in sorted((BUILD / "examples").iterdir()):
        bundle.steps[f"example {folder.name}"] = bundle.add_program(folder / folder.name)


def sanitizer(bundle: Bundle) -> None:
    tests = f"{_tests(bundle)} --gtest_filter='*/cuda*-*Huge*'"
    for tool, shards in SANITIZER_SHARDS.items():
        for shard in range(shards):
            settings = f"MILLRACE_TEST_BARE=1 GTEST_TOTAL_SHARDS={shards} GTEST_SHARD_INDEX={shard}"
            command = f"compute-sanitizer --tool {tool} --error-exitcode 1 --print-limit 10"
            bundle.steps[f"{tool} {shard + 1}/{shards}"] = f"{settings} {command} {tests}"


def _pytest(bundle: Bundle, folder: str) -> str:
    for path in ("bindings/python/millrace", "tests/python", "pyproject.toml", folder):
        bundle.add(ROOT / path)
    return "OMP_NUM_THREADS=2 python3 -m pytest -q -p no:cacheprovider"


def python(bundle: Bundle) -> None:
    pytest = _pytest(bundle, "examples/distributed")
    tests = bundle.folder / "tests/python"
    (tests / "test_peers.py").unlink()  # it tests the benchmark's tools, on the CPU
    # A process per file, since most of the time goes to the oracles. Huge cases take turns.
    for file in sorted(tests.glob("test_*.py")):
        bundle.steps[file.stem] = f"{pytest} -m 'gpu and not huge' tests/python/{file.name}"
    bundle.steps["huge tests"] = f"{pytest} -m huge tests/python"


def conformance(bundle: Bundle) -> None:
    pytest = f"{_pytest(bundle, 'tests/conformance')} -m gpu --no-shrink --tb=short --maxfail=5"
    for shard in range(1, CONFORMANCE_SHARDS + 1):
        part = f"{shard}/{CONFORMANCE_SHARDS}"
        options = f"--cases {CONFORMANCE_CASES} --shard {part}"
        bundle.steps[f"part {part}"] = f"{pytest} {options} tests/conformance"


def _cargo_programs(*command: str) -> list[Path]:
    manifest = f"--manifest-path={ROOT / 'bindings/rust/Cargo.toml'}"
    everything = ("--workspace", "--all-features", "--message-format=json-render-diagnostics")
    library = f"MILLRACE_LIBRARY={BUILD / 'libmillrace.so'}"
    messages = output_of("env", library, "cargo", *command, manifest, *everything).splitlines()
    return [Path(path) for line in messages if (path := json.loads(line).get("executable"))]


def rust(bundle: Bundle) -> None:
    for program in _cargo_programs("test", "--no-run", "--tests"):
        if program.parent.name != "deps":  # Cargo lists the demo too, which its tests run
            continue
        bundle.steps[f"tests {program.name.partition('-')[0]}"] = bundle.add_program(program)
    (demo,) = _cargo_programs("build", "--bins")
    bundle.add(
        next(Path(os.environ["CONDA_PREFIX"]).glob("lib/*/*/*/*/*/grace_hopper.jpg")), "in.jpg"
    )
    bundle.steps["demo"] = f'{bundle.add_program(demo)} in.jpg "$RESULTS/demo.png"'


def julia(bundle: Bundle) -> None:
    runtime = GATE / "julia-runtime.tar.xz"
    if not runtime.exists():
        packer = Path(__file__).with_name("pack-julia")
        prefix = output_of(ROOT / "run", "-e", "julia", "printenv", "CONDA_PREFIX").strip()
        output_of("env", f"CC={os.environ['CC']}", packer, prefix, runtime)
    bundle.add(runtime, runtime.name)
    bundle.add(ROOT / "bindings/julia")
    tests = "--startup-file=no --project=bindings/julia bindings/julia/test/runtests.jl"
    bundle.steps["tests"] = f"tar -xf {runtime.name}; julia/bin/julia {tests}"


def bench(bundle: Bundle) -> None:
    output_of("cmake", "--build", BUILD, "--target", "millrace_bench")
    commit, subject = output_of("git", "log", "-1", "--format=%H%n%s").splitlines()
    source = ["--commit", commit, "--subject", subject, "--source-hash", source_hash()]
    program = bundle.add_program(BUILD / "bench/millrace_bench")
    bundle.steps["benchmark"] = shlex.join([program, "--device=cuda", "--out=record.json", *source])


STAGES: dict[str, Callable[[Bundle], None]] = {
    stage.__name__: stage for stage in (cpp, sanitizer, python, conformance, rust, julia, bench)
}


def pack(stage: str) -> Path:
    GATE.mkdir(parents=True, exist_ok=True)
    output_of("cmake", "--build", BUILD, "--target", "millrace")
    with tempfile.TemporaryDirectory() as folder:
        bundle = Bundle(stage, Path(folder))
        STAGES[stage](bundle)
        return bundle.write()
