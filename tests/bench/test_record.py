"""Reading records, and turning them into pages and exports."""

import json
import re

import made_up
import pytest

from bench.tools import export, report
from bench.tools.command import RESULTS, InputError
from bench.tools.record import MAX_BYTES, read
from bench.tools.text import code, markdown_table

GOOD = made_up.record([made_up.case("scan/f32/a")])


def test_the_committed_records_are_valid():
    for path in RESULTS.rglob("*.json"):
        assert read(path).cases


def test_a_byte_order_mark_crlf_and_unknown_keys_change_nothing(tmp_path):
    path = tmp_path / "a.json"
    document = GOOD | {"gate": {"cpp": {"passed": True}}, "later": '"[[' * 50}
    path.write_text(json.dumps(document, indent=1), "utf-8-sig", newline="\r\n")
    assert read(path).json == document


def with_case(**changes):
    return json.dumps(made_up.record([made_up.case("scan/f32/a") | changes])).encode()


BROKEN = {
    "cut off": json.dumps(GOOD).encode()[:-20],
    "line 1: the file is cut off": b"",
    "not UTF-8": json.dumps(GOOD).encode("utf-16"),
    "larger than 16 MiB": b" " * (MAX_BYTES + 1),
    "nested more than 16 deep": b"[" * 1_000_000,
    "not a Millrace benchmark record": b"[]",
    "version, 2, is newer": json.dumps({"format": "millrace-bench", "format_version": 2}).encode(),
    "NaN is not a JSON number": with_case(time_us=float("nan")),
    "cases[0].floor_us must be bigger": with_case(floor_us=0),
    "cases[0].time_us must be smaller": with_case(time_us=10**400),
    "cases[0].samples_us must contain at least 1": with_case(samples_us=[]),
    "'scan/f32/a' is given twice": json.dumps(made_up.record(GOOD["cases"] * 2)).encode(),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_record_is_named_with_its_cause(tmp_path, cause):
    path = tmp_path / "broken.json"
    path.write_bytes(BROKEN[cause])
    with pytest.raises(InputError, match=f"^{re.escape(str(path))}: .*{re.escape(cause)}"):
        read(path)


def test_half_a_surrogate_pair_is_replaced(tmp_path):
    path = made_up.write(tmp_path / "a.json", [], subject="a\ud800 \U0001f600")
    assert read(path).json["source"]["subject"] == "a? \U0001f600"


def test_text_stays_within_its_code_span_and_its_cell():
    assert code("a `b`\n# c") == "`` a `b` # c ``"
    assert markdown_table(["x", "y:"], [["a|b", "c\\|d"]]).splitlines() == [
        "| x | y |",
        "| --- | ---: |",
        r"| a\|b | c\\\|d |",
    ]


def test_the_page_shows_misses_failures_and_lost_rows(tmp_path):
    missed = {"ratio": 1.25, "tolerance": 0.03, "measured": 2.0, "met": False}
    cases = [
        made_up.case("scan/f32/a", 180, noise=0, goal=missed),
        made_up.case("scan/f32/b", 45, noise=0, goal=missed | {"measured": 0.5, "met": True}),
        made_up.failed("scan/f32/c"),
        made_up.case("scan/i32/large", 90, noise=0, suite="dtypes"),
        made_up.case("scan/i32/small", 2.5, noise=0, suite="dtypes", timing="graph"),
    ]
    rivals = {"torch": {"samples_us": [90], "time_us": 90}, "cub": {"error": "no"}}
    record = made_up.write(tmp_path / "a.json", cases)
    peers = made_up.write(
        tmp_path / "b.json", [cases[0] | {"peers": rivals}], peers={"torch": "2", "cub": "3"}
    )
    report.main([str(record), f"--peers={peers}", f"--out={tmp_path / 'page.md'}"])
    lines = (tmp_path / "page.md").read_text().splitlines()
    assert "| all | 1.00 | 1.25 | 1 of 2 |" in lines
    assert (
        "| `scan/f32/a` | `4x5 to 5x4` | 180.0 | 1,500 | 2.00 | 1.25 | **missed** by 60% |" in lines
    )
    assert "| `scan/f32/c` | `4x5 to 5x4` | **failed** |  |  |  | `wrong output` |" in lines
    assert "| `scan` | `i32` | 3,000 | 1.00 | 0 | 2.50 |" in lines
    assert "| `scan/f32/a` | 180.0 | 90.0 | no result | **0.50, behind** |" in lines


def test_the_headline_is_of_the_application_workloads_that_pytorch_solved(tmp_path):
    def contest(name, suite="applications", **times):
        rivals = {peer: {"samples_us": [time], "time_us": time} for peer, time in times.items()}
        return made_up.case(f"scan/f32/{name}", 100, noise=0, suite=suite, peers=rivals)

    cases = [
        contest("a", torch=800, cub=200),
        contest("b", torch=200),
        contest("c", cub=900),
        contest("d", suite="ratios", torch=900),
    ]
    record = read(made_up.write(tmp_path / "a.json", cases, peers={"torch": "2", "cub": "3"}))
    assert (
        "of 2 application workloads, Millrace is 4.00 times as fast as `torch`, and 2.00 times"
        in report.render(record, record)
    )


def test_exports_have_their_trackers_shapes(tmp_path, capsys):
    case = made_up.case("scan/f32/a", 180, noise=0, samples_us=[171, 180, 189])
    path = made_up.write(tmp_path / "a.json", [case, made_up.failed("scan/f32/b")])

    export.main(["github-action-benchmark", str(path)])
    (entry,) = json.loads(capsys.readouterr().out)
    assert entry.pop("extra").startswith("2.000 floors")
    assert entry == {"name": "scan/f32/a", "unit": "us", "value": 180, "range": "± 9"}

    export.main(["bencher", str(path)])
    assert json.loads(capsys.readouterr().out) == {
        "scan/f32/a": {
            "latency": {"value": 180_000, "lower_value": 171_000, "upper_value": 189_000},
            "floors": pytest.approx({"value": 2, "lower_value": 1.9, "upper_value": 2.1}),
        }
    }
