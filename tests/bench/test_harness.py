"""millrace_bench itself, on the CPU and at small sizes. Nothing here asserts a time."""

import json
import os
import signal
import statistics
import subprocess
import sys

import jsonschema
import numpy as np
import pytest
from running import bench, describe

from bench.tools import compare, report
from bench.tools.command import ROOT
from bench.tools.dashboard import __main__ as dashboard
from bench.tools.record import SCHEMA, read
from bench.tools.run import harness
from ci.sources import source_hash
from codegen.load import load

QUICK = ("--device=cpu", "--max-bytes=100000", "--batch-ms=0", "--samples=3")
SCAN = {"name": "a", "op": "scan", "dtype": "f32", "sizes": {"B": 100}}


def workloads(folder, *entries):
    path = folder / "mine.json"
    path.write_text(json.dumps(entries))
    return f"--workloads={path}"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "record.json"
    command = [sys.executable, "-m", "bench.tools.run", *QUICK, f"--out={path}"]
    subprocess.run(command, cwd=ROOT, check=True, timeout=300)
    return read(path)


@pytest.fixture(scope="module")
def fake(tmp_path_factory):
    path = tmp_path_factory.mktemp("fake") / "libfake.so"
    source, include = ROOT / "tests/bench/fake_library.c", ROOT / "generated/include"
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, "-shared", "-fPIC", f"-I{include}", source, "-o", path], check=True)
    return f"--library={path}"


@pytest.fixture
def handed(fake, tmp_path):
    """The address and the elements of the input that the fake library dumps."""

    def run(dtype, workload):
        dump = tmp_path / "dump"
        flags = ("--device=cpu", "--once", "--no-check", fake)
        bench(*flags, workloads(tmp_path, {"name": "a", **workload}), DUMP=dump).check_returncode()
        return int(np.fromfile(dump, np.uint64, 1)[0]), np.fromfile(dump, dtype, offset=8)

    return run


def test_a_run_checks_and_times_every_op_and_dtype_at_two_sizes(recorded):
    assert recorded.measured.keys() == describe().keys()
    assert all(case["checked"] and len(case["samples_us"]) == 3 for case in recorded.cases.values())
    for op in load(ROOT / "spec").ops:
        for unit in op.units:
            for size in ("large", "small"):
                dtype = "_".join(dict.fromkeys(unit))
                assert recorded.cases[f"{op.name}/{dtype}/{size}"]["dtype"] == dtype


def test_a_record_says_what_was_measured_and_agrees_with_itself(recorded):
    assert recorded.json["source"]["hash"] == source_hash()
    rate = recorded.json["copy"]["gb_per_s"]
    for case in recorded.cases.values():
        assert case["time_us"] == statistics.median(case["samples_us"])
        assert case["floor_us"] == pytest.approx(case["bytes"] / rate / 1e3, rel=1e-3)
        assert case["floors"] == pytest.approx(case["time_us"] / case["floor_us"], rel=1e-3)


def test_the_schema_names_every_key_of_a_record(recorded):
    def close(schema):
        return schema | ({"additionalProperties": False} if "properties" in schema else {})

    jsonschema.validate(recorded.json, json.loads(SCHEMA.read_text(), object_hook=close))


def test_the_tools_take_a_real_record(recorded, tmp_path):
    path = str(recorded.path)
    assert compare.main([path, path]) == 0
    assert dashboard.main([path, f"--out={tmp_path}"]) == 0
    page = report.render(recorded)
    assert all(name in page for name, case in recorded.cases.items() if case["suite"] != "dtypes")


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("resize/u8/video_frames", 32 * 3 * (1080 * 1920 + 720 * 1280)),
        ("grid_sample_backward/f32/video_warp", 8 * 1080 * 1920 * 4 * (3 * 3 + 2 * 2)),
        ("bincount/i32/weighted_labels", 2**27 * 8 + 1024 * 4),
        ("transpose_in_place/f32/square", 8192**2 * 4 * 2),
        ("scan/f32/vector_in_place", 2**27 * 4 * 2),
        ("select/any16/large", 1024 * 65536 * 2 * 2),
    ],
)
def test_bytes_count_each_read_and_write_once(name, size):
    assert describe(name)[name]["bytes"] == size


def test_sizes_options_and_strides_are_implied():
    cases = describe("hwc_to_chw|video_frames|gated_attention$|histogram/u8/large")
    assert cases["permute/u8/hwc_to_chw"]["tensors"]["output"]["shape"] == [32, 3, 1080, 1920]
    assert cases["resize/u8/video_frames"]["tensors"]["input"]["strides"] == [6220800, 1, 5760, 3]
    assert cases["scan/f32/gated_attention"]["options"]["axis"] == 1
    assert cases["histogram/u8/large"]["options"] == {"lower": 0, "upper": 256}


@pytest.mark.parametrize("limit", [1, 5000, 1 << 20])
def test_every_case_shrinks(limit):
    cases = describe(f"--max-bytes={limit}")
    assert max(case["bytes"] for case in cases.values()) <= max(limit, 100)
    rows, columns = cases["transpose_in_place/f32/square"]["tensors"]["matrix"]["shape"]
    assert rows == columns


def test_a_filter_brings_the_case_that_is_compared_with():
    assert list(describe("scan/f32/rows_odd")) == ["scan/f32/rows_aligned", "scan/f32/rows_odd"]


def test_optional_tensors_and_accumulation_pass_the_check(tmp_path):
    points = {"op": "histogramdd", "dtype": "i16", "sizes": {"n": 999, "bins": [3, 5]}}
    entries = [
        {**SCAN, "options": {"combine": "max"}, "with": ["initial", "indices", "final"]},
        {**points, "name": "b", "with": ["edges"]},
        {**points, "name": "c", "with": ["range", "weights"], "options": {"accumulate": True}},
    ]
    assert (
        bench("--device=cpu", "--once", workloads(tmp_path, *entries)).stdout.count("correct") == 3
    )


@pytest.mark.parametrize(
    ("pattern", "shares"),  # of the samples below bins 10, 500 and 625, of 1,000
    [
        ("uniform", [0.01, 0.5, 0.625]),
        ("normal", [0, 0.5, 0.841]),
        ("constant", [0, 0, 1]),
        ("sorted", [0.01, 0.5, 0.625]),
        ("octaves", 1 + np.log2([0.01, 0.5, 0.625]) / 100),
        ("zipf", np.log([11, 501, 626]) / np.log(1001)),
    ],
)
def test_samples_follow_their_distribution(handed, pattern, shares):
    sizes, data = {"n": 100_000, "bins": 1000}, {"samples": pattern}
    address, samples = handed(
        np.int32, {"op": "bincount", "dtype": "i32", "sizes": sizes, "data": data, "offset": 1}
    )
    assert address % 512 == 4
    assert 0 <= samples.min() <= samples.max() < 1000
    assert [np.mean(samples < edge) for edge in (10, 500, 625)] == pytest.approx(shares, abs=0.01)


@pytest.mark.parametrize(("pattern", "count"), [("four_values", 4), ("twelve_values", 12)])
def test_a_few_values_are_equally_frequent(handed, pattern, count):
    sizes, data = {"n": 100_000, "bins": 60_000}, {"samples": pattern}
    _, samples = handed(np.int32, {"op": "bincount", "dtype": "i32", "sizes": sizes, "data": data})
    shares = np.unique(samples, return_counts=True)[1] / len(samples)
    assert shares == pytest.approx([1 / count] * count, abs=0.01)


def grid(handed, pattern, **options):
    sizes = {"N": 4, "C": 1, "source": [128, 256]}
    workload = {"op": "grid_sample", "dtype": "f32", "sizes": sizes, "data": {"grid": pattern}}
    return handed(np.float32, {**workload, "options": options})[1].reshape(4, 128, 256, 2)


@pytest.mark.parametrize(
    ("pattern", "matrix"),
    [
        ("identity", np.eye(2)),
        ("rotate", [[0.75**0.5, -0.5], [0.5, 0.75**0.5]]),
        ("magnify", np.eye(2) / 3),
        ("zoom_in", np.eye(2) / 100),
        ("zoom_out", np.eye(2) * 100),
        ("collapse", np.zeros((2, 2))),
    ],
)
def test_affine_grids_are_what_their_names_say(handed, pattern, matrix):
    base = np.stack(np.meshgrid(np.linspace(-1, 1, 256), np.linspace(-1, 1, 128)), axis=-1)
    found = grid(handed, pattern, align_corners=True)[3]
    np.testing.assert_allclose(found, base @ np.transpose(matrix), rtol=1e-6, atol=1e-7)


def test_a_flow_is_smooth_and_a_few_pixels_long(handed):
    flow = grid(handed, "flow", coordinates="flow")
    # Linear interpolation keeps two thirds of the variance along each of the two axes.
    assert flow.std() == pytest.approx(4 * 2 / 3, rel=0.15)
    assert np.abs(np.diff(flow, axis=2)).max() < 1
    assert not np.allclose(flow[0], flow[1])


def test_an_unwritten_element_fails_its_case_and_is_not_timed(fake, tmp_path):
    out = tmp_path / "record.json"
    assert bench(*QUICK, fake, f"--out={out}", "permute/f32/square|^scan").returncode == 1
    (case,) = read(out).cases.values()  # the fake has no scan
    assert "wrong output" in case["error"]
    assert "time_us" not in case


def test_a_refused_problem_gives_the_library_s_message_and_the_run_goes_on(tmp_path):
    refused = {**SCAN, "name": "b", "dtype": "i32", "options": {"combine": "logsumexp"}}
    result = bench(*QUICK, workloads(tmp_path, refused, SCAN))
    assert result.returncode == 1
    assert "logsumexp" in result.stdout
    assert "1 failed" in result.stdout


def test_an_interrupted_run_leaves_the_old_record(tmp_path):
    out = tmp_path / "record.json"
    out.write_text("old")
    with subprocess.Popen(
        [harness(), "--device=cpu", f"--out={out}"], stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"op": "scam"}, "unknown op 'scam'"),
        ({"dtype": "i8"}, "does not offer these dtypes"),
        ({"size": 1}, "unknown key 'size'"),
        ({"sizes": {}}, "the size 'B' is missing"),
        ({"sizes": {"B": 0}}, "'B' must be a whole number from 1"),
        ({"sizes": {"B": 2**40, "inner": [2**40]}}, "more than 2^40 elements"),
        ({"options": {"combine": "mean"}}, "unknown combine 'mean'"),
        ({"data": {"input": "rotate"}}, "unknown data pattern 'rotate'"),
        ({"channels_last": True}, "has no channels"),
        ({"dtype": "u8", "in_place": True}, "one dtype in and out"),
        ({"versus": "b", "limit": 1}, "must name an earlier workload"),
        (
            {"op": "permute", "sizes": {"source": [2, 3]}, "options": {"perm": [0, 2]}},
            "axis 2 of 2",
        ),
    ],
)
def test_a_bad_workload_is_named_with_its_cause(tmp_path, changes, cause):
    result = bench("--list", workloads(tmp_path, SCAN | changes))
    assert result.returncode == 2
    assert "mine" in result.stderr
    assert ": a: " in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [('[{"name": "a"', "end of input"), ("[" * 100_000, "nested"), (" " * 2**21, "larger than")],
    ids=["cut off", "deep", "large"],
)
def test_a_broken_workload_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "mine.json").write_text(text)
    result = bench("--list", f"--workloads={tmp_path / 'mine.json'}")
    assert result.returncode == 2
    assert "mine.json: " in result.stderr
    assert cause in result.stderr


def test_a_byte_order_mark_and_crlf_read_the_same(tmp_path):
    plain = describe(workloads(tmp_path, SCAN))
    (tmp_path / "mine.json").write_text(json.dumps([SCAN], indent=1), "utf-8-sig", newline="\r\n")
    assert describe(f"--workloads={tmp_path / 'mine.json'}") == plain


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--samples=0", "from 1 to 1000"),
        ("--suite=none", "unknown suite"),
        ("--filter=(", "not a regular expression"),
        ("--filter=nothing", "no case matches"),
        ("--library=absent.so", "absent.so"),
        ("--out=absent/record.json", "cannot be written"),
        ("--sideways", "--help"),
    ],
)
def test_a_bad_flag_stops_the_run_before_it_starts(flag, cause):
    result = bench(*QUICK, flag)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_required_gpu_is_not_replaced_by_the_cpu(fake):
    result = bench(fake, MILLRACE_REQUIRE_GPU="1")
    assert result.returncode == 2
    assert "no GPU can be used" in result.stderr


@pytest.mark.parametrize(
    ("flag", "problem"),
    [
        ("--sam=3", "'--sam' is unknown"),
        ("--lis", "'--lis' is unknown"),
        ("-list", "'-list' is unknown"),
        ("--once=1", "--once takes no value"),
        ("--samples", "--samples needs a value"),
    ],
)
def test_a_flag_must_be_whole(flag: str, problem: str) -> None:
    result = bench("--list", flag)
    assert result.returncode == 2
    assert problem in result.stderr


def test_values_and_filters_have_several_spellings() -> None:
    expected = bench("--list", "--filter=^scan/").stdout
    assert {name.partition("/")[0] for name in expected.split()} == {"scan"}
    for words in (["--filter", "^scan/"], ["^scan/", "--samples", "3"], ["--", "^scan/", "-x"]):
        assert bench("--list", *words).stdout == expected
