"""What a user starts from: an unpacked archive, and a git URL."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from ci.sources import ROOT

pytest.register_assert_rewrite("user")

from user import succeeds  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--archive", type=Path, help="test this archive, not one made from build/")


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def archive(pytestconfig, tmp_path_factory):
    if given := pytestconfig.getoption("archive"):
        path = pytestconfig.invocation_params.dir / given
        if not path.is_file():
            pytest.exit(f"--archive: there is no file {path}", pytest.ExitCode.USAGE_ERROR)
        return path
    folder = tmp_path_factory.mktemp("packed")
    succeeds("cpack", "--config", ROOT / "build/CPackConfig.cmake", "-B", folder)
    (path,) = folder.glob("*.tar.gz")
    return path


@pytest.fixture(scope="session")
def prefix(archive, tmp_path_factory):
    """The archive's one folder, unpacked and then moved."""
    folder = tmp_path_factory.mktemp("unpacked")
    shutil.unpack_archive(archive, folder, filter="data")
    (top,) = folder.iterdir()
    return top.rename(tmp_path_factory.mktemp("moved") / "my millrace")


@pytest.fixture(scope="session")
def library(prefix):
    return prefix / "lib/libmillrace.so"


@pytest.fixture(scope="session")
def git_url(tmp_path_factory):
    """A new repository of the working tree's files, committed or not. It needs no history."""
    names = succeeds(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT
    )
    folder = tmp_path_factory.mktemp("git") / "millrace.git"
    unconfigured = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    succeeds("git", "init", "--bare", folder, **unconfigured)
    git = ("git", f"--git-dir={folder}", f"--work-tree={ROOT}")
    succeeds(*git, "update-index", "--add", "--remove", "-z", "--stdin", cwd=ROOT, stdin=names)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    succeeds(*git, *author, "commit", "--message=The working tree", cwd=ROOT, **unconfigured)
    return folder.as_uri()


def shared_library(path, source):
    succeeds(os.environ["CC"], "-shared", "-fPIC", "-xc", "-", "-o", path, stdin=source)
    return path


@pytest.fixture
def old_library(tmp_path):
    return shared_library(tmp_path / "old.so", "int millrace_abi_version(void) { return 0; }")


@dataclass
class BadLibrary:
    path: Path
    cause: str

    def is_explained_by(self, message):
        """The message names the file and the cause, and says what to do."""
        parts = (re.escape(str(self.path)), self.cause, r"(?i:set) .*path of libmillrace\.so")
        return all(re.search(part, message) for part in parts)


@pytest.fixture(params=["missing", "text", "foreign", "old"])
def bad_library(request, tmp_path):
    path = tmp_path / "bad.so"
    match request.param:
        case "missing":
            return BadLibrary(path, "(?i)no (such )?file")
        case "text":
            path.write_text("text")
            return BadLibrary(path, "file too short")
        case "foreign":
            return BadLibrary(shared_library(path, "int other;"), "is not (the )?Millrace")
    return BadLibrary(request.getfixturevalue("old_library"), "is too old: it has ABI version 0")
