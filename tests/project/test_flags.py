"""Commands take whole flag names only, so that a new flag cannot break a script."""

import ast
import subprocess
import sys

import pytest

from codegen.tree import ROOT


def test_every_parser_refuses_abbreviations() -> None:
    folders = ("bench", "ci", "codegen", "examples/distributed")
    parsers = {
        f"{file}:{node.lineno}": ast.unparse(node)
        for folder in folders
        for file in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).endswith(("ArgumentParser", "add_parser"))
    }
    assert parsers
    assert [place for place, call in parsers.items() if "allow_abbrev=False" not in call] == []


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("bench.tools.sweep", "--se=3"),
        ("bench.tools.compare base.json new.json", "--t=5"),
        ("ci.gate status", "--str"),
        ("codegen", "--ch"),
    ],
)
def test_an_abbreviation_is_named_and_refused(command: str, flag: str) -> None:
    words = [sys.executable, "-m", *command.split(), flag]
    result = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert f"unrecognized arguments: {flag}" in result.stderr
