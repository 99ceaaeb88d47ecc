"""What each stage carries and runs."""

from __future__ import annotations

import json
import os
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..sources import ROOT, source_hash
from . import launched, precompile
from .bundle import BUILD, GATE, Bundle, output_of

SANITIZER_SHARDS = {"racecheck": 6, "memcheck": 2, "initcheck": 2, "synccheck": 2}
# Where several host threads launch at once, initcheck now and then misses an earlier kernel's
# writes. It does so even for a program with two plain kernels on each stream.
THREADED_TEST = "Guest.ServesThreadsThatHaveNoContext*"
SMALLER_CARDS = (99, 64)  # KB of shared memory in a block: sm_86, 89 and 120; sm_75
PTX_SHARDS = 6
CONFORMANCE_CASES = 20_000
CONFORMANCE_SHARDS = 14
GUEST_SHARDS = 2


def _tests(bundle: Bundle) -> str:
    output_of("cmake", "--build", BUILD)
    return bundle.add_program(BUILD / "tests/cpp/millrace_tests")


def cpp(bundle: Bundle) -> None:
    tests = _tests(bundle)
    bundle.steps["tests"] = f"{tests} --gtest_filter='-*Huge.*'"
    bundle.steps["huge tests"] = f"{tests} --gtest_filter='*Huge.*'"
    bundle.steps["flat client"] = bundle.add_program(BUILD / "tests/abi/millrace_flat_client")
    for folder in sorted((BUILD / "examples").iterdir()):
        bundle.steps[f"example {folder.name}"] = bundle.add_program(folder / folder.name)


def _shard(index: int, count: int) -> str:
    return f"GTEST_TOTAL_SHARDS={count} GTEST_SHARD_INDEX={index}"


def _cuda_filter(*excluded: str) -> str:
    return f"--gtest_filter='*/cuda*-{':'.join(['*Huge.*', *excluded])}'"


def _shimmed_tests(bundle: Bundle, build: Path) -> str:
    """The test program, on the library of `build` as tests/shim links it."""
    tests = _tests(bundle)
    output_of("cmake", "--build", build, "--target", "millrace_shimmed")
    bundle.library = build / "tests/shim/libmillrace.so"
    # Beside a checkout, the program's RPATH would find the build's own library first.
    output_of("cmake", f"-DLIBRARY={bundle.folder / tests}", "-P", "cmake/ResetRpath.cmake")
    return tests


def sanitizer(bundle: Bundle) -> None:
    tests = _shimmed_tests(bundle, BUILD)
    for tool, shards in SANITIZER_SHARDS.items():
        settings = f"MILLRACE_TEST_BARE=1 MILLRACE_LAUNCHES={tool}.txt"
        chosen = _cuda_filter(THREADED_TEST) if tool == "initcheck" else _cuda_filter()
        options = f"--tool {tool} --error-exitcode 1 --print-limit 10"
        command = f"compute-sanitizer {options} {tests} {chosen}"
        for i in range(shards):
            bundle.steps[f"{tool} {i + 1}/{shards}"] = f"{_shard(i, shards)} {settings} {command}"
    bundle.then()
    bundle.add(Path(launched.__file__), "launched.py")
    listing = output_of("cuobjdump", "--list-text", BUILD / "libmillrace.so")
    (bundle.folder / "kernels.txt").write_text(listing)
    traces = " ".join(f"{tool}.txt" for tool in SANITIZER_SHARDS)
    bundle.steps["every kernel"] = f"python3 launched.py kernels.txt {traces}"


def ptx(bundle: Bundle) -> None:
    output_of("cmake", "--preset", "ptx")
    tests = _shimmed_tests(bundle, ROOT / "build-ptx")
    cache = f"CUDA_CACHE_DISABLE=0 CUDA_CACHE_PATH=$PWD/compiled CUDA_CACHE_MAXSIZE={2**30}"
    bundle.add(Path(precompile.__file__), "precompile.py")
    bundle.steps["compile"] = f"{cache} python3 precompile.py lib/libmillrace.so"
    bundle.then()
    for kilobytes in SMALLER_CARDS:
        for i in range(PTX_SHARDS):
            settings = f"{cache} MILLRACE_SHARED_KB={kilobytes} {_shard(i, PTX_SHARDS)}"
            bundle.steps[f"{kilobytes} KB {i + 1}/{PTX_SHARDS}"] = (
                f"{settings} {tests} {_cuda_filter()}"
            )


def _pytest(bundle: Bundle, folder: str) -> str:
    for path in ("bindings/python/millrace", "tests/python", "pyproject.toml", folder):
        bundle.add(ROOT / path)
    settings = "OMP_NUM_THREADS=2 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
    return f"{settings} python3 -m pytest -q -p no:cacheprovider"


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
    for name, chosen, shards in (
        ("values", "test_values", CONFORMANCE_SHARDS),
        ("guest", "not test_values", GUEST_SHARDS),
    ):
        for part in (f"{i + 1}/{shards}" for i in range(shards)):
            options = f"-k '{chosen}' --cases {CONFORMANCE_CASES} --shard {part}"
            bundle.steps[f"{name} {part}"] = f"{pytest} {options} tests/conformance"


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
    stage.__name__: stage
    for stage in (cpp, sanitizer, ptx, python, conformance, rust, julia, bench)
}


def pack(stage: str) -> Path:
    GATE.mkdir(parents=True, exist_ok=True)
    output_of("cmake", "--build", BUILD, "--target", "millrace")
    with tempfile.TemporaryDirectory() as folder:
        bundle = Bundle(stage, Path(folder))
        STAGES[stage](bundle)
        return bundle.write()
