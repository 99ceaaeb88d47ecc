"""The performance page's sections on random shapes, tenfold sizes, small calls and the CPU path."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import geometric_mean, median

from codegen.load import load

from . import cliffs, scale
from .command import ROOT, InputError
from .record import Json, Record, best_peer, grouped
from .text import code, markdown_table, microseconds, problem_text


def _leads(cases: Sequence[Json]) -> list[float]:
    return [peer[1] for case in cases if (peer := best_peer(case))]


def _mean(values: Sequence[float]) -> str:
    return f"{geometric_mean(values):.2f}" if values else ""


def _provenance(record: Record) -> str:
    peers = record.json.get("peers", {}).items()
    beside = ", ".join(code(f"{name} {version}") for name, version in peers)
    text = f"Measured at {code(record.revision)}" + (f", beside {beside}." if beside else ".")
    failed = len(record.cases) - len(record.measured)
    return f"{text} **Cases that failed: {failed}.**" if failed else text


def sweep(record: Record) -> Iterator[str]:
    def row(label: str, cases: Sequence[Json]) -> Sequence[str]:
        large = [case["floors"] for case in cases if case["bytes"] > cliffs.LARGE_BYTES]
        leads = _leads(cases)
        behind = f"{sum(cliffs.lag(case) > 0 for case in cases)} of {len(leads)}"
        return label, str(len(large)), _mean(large), _mean(leads), behind

    def lost(case: Json) -> Sequence[str]:
        figures = microseconds(case["time_us"]), f"{cliffs.lag(case):.2f}"
        return code(case["name"]), code(problem_text(case)), *figures

    cases = list(record.measured.values())
    yield "## Random shapes"
    yield (
        f"{len(record.cases)} problems from `./run sweep`. A case is behind if it takes longer "
        f"than the peer by both {cliffs.BEHIND_SHARE:.0%} and a microsecond. Means are geometric. "
        + _provenance(record)
    )
    head = ("op", "cases above 100 MB:", "their floors:", "speed-up, all sizes:", "behind:")
    rows = [row(code(op), group) for op, group in grouped(cases, "op").items()]
    yield markdown_table(head, [*rows, row("all", cases)])
    if behind := sorted(filter(cliffs.lag, cases), key=cliffs.lag, reverse=True):
        yield markdown_table(("behind", "problem", "us:", "over the peer:"), map(lost, behind))


def tenfold(record: Record) -> Iterator[str]:
    pairs = [
        (small, large)
        for name, small in record.measured.items()
        if (large := record.measured.get(name + scale.SUFFIX))
    ]
    if not pairs:
        raise InputError(f"{record.path}: this record is not of the workloads of ./run scale")
    growths = [large["floors"] / small["floors"] for small, large in pairs]
    rows = [
        (
            code(small["name"]),
            f"{growth:.2f}",
            f"{small['workspace_bytes']:,}",
            f"{large['workspace_bytes']:,}",
        )
        for (small, large), growth in zip(pairs, growths, strict=True)
        if growth > scale.LIMIT
        or large["workspace_bytes"] > scale.FACTOR * small["workspace_bytes"]
    ]
    yield "## Ten times the size"
    yield (
        f"At ten times their size, {len(pairs)} application workloads take {min(growths):.2f} to "
        f"{max(growths):.2f} times as long per byte. In {len(pairs) - len(rows)} of them that "
        f"is at most {scale.LIMIT:.2f}, and the workspace grows no faster than the input. "
        + _provenance(record)
    )
    if rows:
        head = ("the others", "time per byte:", "workspace, bytes:", "at ten times:")
        yield markdown_table(head, rows)


def small_calls(record: Record) -> Iterator[str]:
    def row(op: str, cases: Sequence[Json]) -> Sequence[str]:
        launches = sorted({case["launches"] for case in cases})
        times = (median(case[key] for case in cases) for key in ("host_us", "empty_launch_us"))
        size = f"{max(case['bytes'] for case in cases) / 1024:,.0f}"
        return code(op), size, " or ".join(map(str, launches)), *map(microseconds, times)

    timed = [case for case in record.measured.values() if "host_us" in case]
    if not timed:
        return
    yield "## Small calls"
    yield (
        "What a small call costs the calling thread through the C ABI, beside the launch of an "
        "empty kernel in the same process. Times are medians over an op's small cases in one suite."
    )
    head = ("op", "KiB, at most:", "launches:", "host, us:", "an empty launch, us:")
    suites = grouped(timed, "suite").values()
    yield markdown_table(
        head, (row(*op) for suite in suites for op in grouped(suite, "op").items())
    )


def cpu(records: Sequence[Record]) -> Iterator[str]:
    families = {op.name: op.family for op in load(ROOT / "spec").ops}

    def rows(record: Record) -> Iterator[Sequence[str]]:
        if record.json["device"]["kind"] != "cpu" or not record.has_peers:
            raise InputError(f"{record.path}: this record is not from ./run peers on a CPU")
        cases = (
            {**case, "family": families.get(case["op"], case["op"])}
            for case in record.measured.values()
            if best_peer(case)
        )
        threads = str(record.json["device"]["processors"])
        for family, group in grouped(cases, "family").items():
            leads = _leads(group)
            yield code(family), threads, str(len(leads)), _mean(leads), f"{min(leads):.2f}"

    settings: dict[str, list[Sequence[str]]] = {}
    for record in records:
        setting = f"On {code(record.json['device']['name'])}. {_provenance(record)}"
        settings.setdefault(setting, []).extend(rows(record))

    head = ("family", "threads:", "cases:", "speed-up, geometric mean:", "the least:")
    yield "## The CPU path"
    yield (
        "The application workloads, scaled down, against each one's faster peer at the same thread "
        "count."
    )
    for setting, table in settings.items():
        yield setting
        yield markdown_table(head, table)
