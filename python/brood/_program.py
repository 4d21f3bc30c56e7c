"""Runs the brood program."""

from __future__ import annotations

import codecs
import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import termios
import tty
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NoReturn

BINARY = Path(__file__).parent / "bin" / "brood"

StrPath = str | os.PathLike[str]

# The program's last words start a line, or follow the code that erases its progress display.
_MESSAGE = re.compile(r"(?:^|(?<=\x1b\[J))brood: ")
# The program says how to go on from a shell, but here the way is to repeat the call.
_SHELL_ADVICE = re.compile(r"\nOnce the cause is mended, try again with: brood run .*| To resume:\n  brood run .*", re.DOTALL)


class Error(Exception):
    """What brood refused or failed to do, in its own words. A function's traceback is part of the text."""

    __module__ = "brood"


def main() -> NoReturn:
    """Become the program, as the `brood` command."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited.
    os.execv(BINARY, ["brood", *sys.argv[1:]])


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"brood takes numbers, text, lists, dicts and arrays, but not {type(value).__name__}")


to_json = json.JSONEncoder(default=_plain, ensure_ascii=False).encode


def flags(**options: object) -> list[str]:
    """Spell options as flags. A list repeats its flag, and a mapping gives KEY=VALUE for each of its items."""
    words = []
    for name, value in options.items():
        if isinstance(value, Mapping):
            value = [f"{key}={to_json(item)}" for key, item in value.items()]
        for each in value if isinstance(value, list | tuple) else [value]:
            if each is not None:
                words.append(f"--{name.replace('_', '-')}={each}")
    return words


def call(*args: str, lines: Iterable[str] = (), show: bool = True) -> str:
    """Run a command to its end, and return what it printed."""
    with output(*args, lines=lines, show=show) as printed:
        return printed.read()


@contextmanager
def output(*args: str, lines: Iterable[str] = (), show: bool = True) -> Iterator[IO[str]]:
    """Run a command on lines of input, and give its output as a file. With show, pass on its progress."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as stdin, tempfile.TemporaryFile("w+", encoding="utf-8") as stdout:
        stdin.writelines(line + "\n" for line in lines)
        stdin.seek(0)
        with _Progress(show) as progress:
            environment = os.environ | {"BROOD_PARENT_PID": str(os.getpid())}
            with open(progress.writer, "wb") as stderr:
                process = subprocess.Popen([BINARY, *args], stdin=stdin, stdout=stdout, stderr=stderr, env=environment)
            try:
                progress.relay()
                process.wait()
            except BaseException:
                # The program saves its work and ends its evaluators. A second Ctrl-C only stops the wait for that.
                process.terminate()
                progress.relay()
                process.wait()
                if show and progress.message.startswith("stopped with"):
                    print(f"brood {progress.message} The same call resumes.", file=sys.stderr)
                raise
        if process.returncode != 0:
            raise Error(progress.message or f"the program ended with status {process.returncode}")
        stdout.seek(0)
        yield stdout


class _Progress:
    """The program's standard error. It goes to sys.stderr, which a notebook shows, except for a closing message."""

    def __init__(self, show: bool) -> None:
        self._show = show
        self._message: str | None = None
        self._partial_line = ""
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        if show and sys.stderr.isatty() and os.isatty(2):  # The program redraws its display only on a terminal.
            self._reader, self.writer = os.openpty()
            tty.setraw(self.writer)
            fcntl.ioctl(self.writer, termios.TIOCSWINSZ, fcntl.ioctl(2, termios.TIOCGWINSZ, bytes(8)))
        else:
            self._reader, self.writer = os.pipe()

    def __enter__(self) -> _Progress:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._reader)

    @property
    def message(self) -> str:
        return _SHELL_ADVICE.sub("", self._message or "").strip()

    def relay(self) -> None:
        """Read until the program ends."""
        while data := self._read():
            *lines, self._partial_line = (self._partial_line + self._decoder.decode(data)).split("\n")
            self._write("".join(self._take(line + "\n") for line in lines))
        self._write(self._take(self._partial_line))
        self._partial_line = ""

    def _read(self) -> bytes:
        try:
            return os.read(self._reader, 1 << 16)
        except OSError:  # This is how a terminal ends on Linux.
            return b""

    def _take(self, line: str) -> str:
        """Return the part of a line that comes before the closing message, and keep the rest."""
        if self._message is not None:
            self._message += line
            return ""
        if start := _MESSAGE.search(line):
            self._message = line[start.end() :]
            return line[: start.start()]
        return line

    def _write(self, text: str) -> None:
        if self._show and text:
            print(text, end="", file=sys.stderr, flush=True)
