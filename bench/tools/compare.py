"""Gives each case of two records a verdict.

Exits with 1 if a case is slower or missing, 2 on bad input, and otherwise 0.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from . import text
from .command import run_main
from .record import Record, read, require_same_device
from .verdicts import THRESHOLD, Comparison, Verdict, compare

HEAD = ("case", "verdict", "base, us:", "new, us:", "change:", "note")


def _pattern(argument: str) -> re.Pattern[str]:
    if not argument:
        raise argparse.ArgumentTypeError("an empty pattern would accept everything")
    try:
        return re.compile(argument)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from None


def _percent(argument: str) -> float:
    if not re.fullmatch(r"\d+(\.\d+)?", argument) or float(argument) == 0:
        raise argparse.ArgumentTypeError("must be a positive number")
    return float(argument) / 100


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run compare", description=__doc__, allow_abbrev=False)
    parser.add_argument("base", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument(
        "--accept",
        type=_pattern,
        action="append",
        default=[],
        metavar="REGEX",
        help="these cases are meant to be slower, or gone; may be repeated",
    )
    parser.add_argument(
        "--threshold",
        type=_percent,
        default=THRESHOLD,
        metavar="PERCENT",
        help=f"the least change that counts ({100 * THRESHOLD:g})",
    )
    parser.add_argument("--all", action="store_true", help="list the unchanged cases too")
    parser.add_argument("--markdown", action="store_true", help="print for a pull request")
    return parser.parse_args(argv)


def _row(each: Comparison, is_accepted: bool, quote: Callable[[str], str]) -> Sequence[str]:
    return (
        quote(each.name),
        f"{each.verdict} (accepted)" if is_accepted else each.verdict,
        *("" if time is None else text.microseconds(time) for time in (each.base_us, each.new_us)),
        "" if each.change is None else f"{each.change:+.1%}",
        quote(each.note),
    )


def _title(record: Record, quote: Callable[[str], str]) -> str:
    return f"{quote(record.revision)} {quote(record.json['source'].get('subject', ''))}".strip()


def main(argv: list[str]) -> int:
    arguments = _parse(argv)
    base, new = read(arguments.base), read(arguments.new)
    require_same_device(base, new)
    comparisons = compare(base, new, arguments.threshold)
    alarms = {c.name for c in comparisons if c.verdict in (Verdict.SLOWER, Verdict.MISSING)}
    failed = {name for name, case in new.cases.items() if "error" in case}  # never intended
    accepted = {name for name in alarms - failed if any(p.search(name) for p in arguments.accept)}

    quote, table = (
        (text.code, text.markdown_table)
        if arguments.markdown
        else (text.printable, text.plain_table)
    )
    counts = Counter(each.verdict for each in comparisons)
    summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "no cases"
    print(f"{'Failed' if alarms - accepted else 'Passed'} on {quote(new.device)}: {summary}.\n")
    print(f"- Base: {_title(base, quote)}\n- New: {_title(new, quote)}")
    if shown := [each for each in comparisons if arguments.all or each.verdict != Verdict.SAME]:
        print("\n" + table(HEAD, (_row(each, each.name in accepted, quote) for each in shown)))
    return 1 if alarms - accepted else 0


if __name__ == "__main__":
    run_main(main)
