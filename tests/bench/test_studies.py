"""The performance page's sections that come from further records."""

import json
import re

import pytest
from made_up import case, failed, record, write

from bench.tools import report
from bench.tools.command import InputError


def against(name, ours, theirs, **changes):
    peers = {"torch": {"samples_us": [theirs], "time_us": theirs}}
    return case(name, ours, noise=0, peers=peers, **changes)


def page_with(tmp_path, *flags, cases=()):
    main = write(tmp_path / "main.json", [case("scan/f32/rows"), *cases])
    report.main([str(main), *flags, f"--out={tmp_path / 'page.md'}"])
    return (tmp_path / "page.md").read_text()


def test_the_sweep_gives_means_and_names_what_is_behind(tmp_path):
    cases = [
        against("scan/f32/ahead", 90, 720),
        against("scan/f32/behind", 360, 180),
        against("scan/f32/small", 4, 8, bytes=1000),
        failed("permute/f32/wrong"),
    ]
    sweep = write(tmp_path / "sweep.json", cases, peers={"torch": "2"})
    page = page_with(tmp_path, f"--sweep={sweep}")
    assert "| all | 2 | 2.00 | 2.00 | 1 of 3 |" in page
    assert "| `scan/f32/behind` | `4x5 to 5x4` | 360.0 | 2.00 |" in page
    assert "Cases that failed: 1." in page


def test_a_tenfold_size_is_listed_if_its_time_or_workspace_grows_too_fast(tmp_path):
    def pair(name, floors, workspace):
        yield case(f"scan/f32/{name}", floors=1, workspace_bytes=100)
        yield case(f"scan/f32/{name}_tenfold", floors=floors, workspace_bytes=workspace)

    cases = [*pair("even", 0.9, 1000), *pair("slow", 1.2, 100), *pair("greedy", 1, 1001)]
    page = page_with(tmp_path, f"--scale={write(tmp_path / 'scale.json', cases)}")
    assert "3 application workloads take 0.90 to 1.20 times as long per byte. In 1 of" in page
    assert "| `scan/f32/slow` | 1.20 | 100 | 100 |" in page
    assert "| `scan/f32/greedy` | 1.00 | 100 | 1,001 |" in page


def test_small_calls_stand_beside_an_empty_launch(tmp_path):
    cases = [
        case(f"scan/f32/{n}", launches=n, host_us=3.0 * n, empty_launch_us=2.0) for n in (1, 2)
    ]
    assert "| `scan` | 263,672 | 1 or 2 | 4.50 | 2.00 |" in page_with(tmp_path, cases=cases)
    assert "Small calls" not in page_with(tmp_path)


def cpu_flag(tmp_path, cases, name, threads):
    device = {"kind": "cpu", "name": name, "processors": threads}
    path = tmp_path / f"{name}-{threads}.json"
    path.write_text(json.dumps(record(cases, peers={"torch": "2"}) | {"device": device}))
    return f"--cpu={path}"


def test_the_cpu_path_is_summed_up_by_family(tmp_path):
    cases = [against("resize/f32/a", 10, 80), against("resize_backward/f32/b", 10, 5)]
    flag = cpu_flag(tmp_path, cases, "Made-up CPU", 8)
    assert "| `resize` | 8 | 2 | 2.00 | 0.50 |" in page_with(tmp_path, flag)


def test_each_cpus_rows_stand_under_its_own_name(tmp_path):
    cases = [against("scan/f32/a", 10, 20)]
    flags = [cpu_flag(tmp_path, cases, *cpu) for cpu in [("First", 1), ("Second", 2), ("First", 8)]]
    marks = re.findall(r"^(?:On `|\| `scan` \| (?=\d \|))(\w+)", page_with(tmp_path, *flags), re.M)
    assert marks == ["First", "1", "8", "Second", "2"]


@pytest.mark.parametrize(
    ("flag", "device", "cause"),
    [
        ("--sweep", "Another GPU", "different devices"),
        ("--scale", "Made-up GPU", "not of the workloads of ./run scale"),
        ("--cpu", "Made-up GPU", "not from ./run peers on a CPU"),
    ],
)
def test_the_wrong_record_writes_no_page(tmp_path, flag, device, cause):
    other = write(tmp_path / "other.json", [case("scan/f32/rows")], device=device)
    with pytest.raises(InputError, match=cause):
        page_with(tmp_path, f"{flag}={other}")
    assert not (tmp_path / "page.md").exists()
