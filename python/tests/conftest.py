"""The tests run against the installed package, and start its program as users would."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

Start = Callable[..., "subprocess.Popen[str]"]
PATIENCE = 120  # seconds, after which a wait fails its test

# A script's background job ignores Ctrl-C, and the programs that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("BROOD_LISTEN", "127.0.0.1:0")
    monkeypatch.setenv("BROOD_HTTP", "127.0.0.1:0")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("TEST_FOLDER", str(tmp_path))  # marks every process that the test starts


@pytest.fixture
def start() -> Iterator[Start]:
    """Start programs that are killed when the test ends."""
    started: list[subprocess.Popen[str]] = []

    def start(*command: str, stderr: int | None = None) -> "subprocess.Popen[str]":
        started.append(subprocess.Popen(command, stderr=stderr, text=True))
        return started[-1]

    yield start
    for process in started:
        with process:  # closes its pipe, and waits
            process.kill()


def until(happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def descendants() -> list[int]:
    """Return the live processes that this test has started, also through others."""
    listing = subprocess.run(["ps", "axeww", "-o", "pid=,command="], capture_output=True, text=True, check=True, env={"PATH": os.defpath})
    mark = "TEST_FOLDER=" + os.environ["TEST_FOLDER"]
    return [int(line.split()[0]) for line in listing.stdout.splitlines() if mark in line.split()]
