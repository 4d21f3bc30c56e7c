"""Turns Python functions into evaluators that the program can start."""

from __future__ import annotations

import functools
import linecache
import operator
import pickle
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from ._program import Error, to_json
from ._version import Fingerprint, Imports

Function = Callable[..., Any]
# A string is a shell command, as in --evaluator NAME=COMMAND.
Evaluator = Function | str

P = ParamSpec("P")
R = TypeVar("R")

_BATCH = "_brood_batch"


def vectorized(*, batch: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark a function that scores `batch` genomes in one call.

    It gets the genomes as the rows of one matrix, and `seeds` as one vector if it names that. It returns a vector of
    fitnesses, or that and a dict of vectors. There are always exactly `batch` rows, of which some may be copies, and
    a row's answer must not depend on the other rows.
    """
    if operator.index(batch) < 1:
        raise ValueError(f"batch must be at least 1, not {batch}")

    def mark(function: Callable[P, R]) -> Callable[P, R]:
        # A compiled function takes no attribute, and the caller may use the unmarked one too.
        @functools.wraps(function, updated=())
        def marked(*args: P.args, **kwargs: P.kwargs) -> R:
            return function(*args, **kwargs)

        setattr(marked, _BATCH, int(batch))
        return marked

    return mark


def batch_of(function: Function) -> int | None:
    """Return the rows that a vectorised function takes, or None for a function of one genome."""
    if isinstance(function, functools.partial):
        return batch_of(function.func)
    return getattr(function, _BATCH, None)


@dataclass(frozen=True)
class Offer:
    """An evaluator as it was when the call was made."""

    command: str = ""
    pickled: bytes = b""
    version: str | None = None
    imports: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of(evaluator: Evaluator, version: str | None) -> Offer:
        if isinstance(evaluator, str):
            return Offer(command=evaluator)
        if not callable(evaluator):
            raise TypeError(f"an evaluator is a function or a shell command, not {type(evaluator).__name__}")
        import cloudpickle

        try:
            function = cloudpickle.dumps(evaluator)
        except (TypeError, pickle.PicklingError) as cause:
            raise Error(
                f"the function cannot be sent to other processes ({cause}). "
                "Make that object inside the function, or move both into a module."
            ) from cause
        imports = {}
        if version is None:
            fingerprint = Fingerprint(evaluator)
            version, imports = fingerprint.version, Imports().hashes(fingerprint.imported)
        # A notebook's cells are in no file, and a traceback should show their lines.
        cells = {name: entry for name, entry in list(linecache.cache.items()) if len(entry) > 1 and entry[1] is None}
        return Offer(pickled=pickle.dumps((sys.path, cells, str(version), function)), version=str(version), imports=imports)


_HASH_IMPORTS = """
import json, sys
from brood._version import Imports
sys.path[:], names = json.load(sys.stdin)
print(Imports().hashes(names))
"""


def _check_imports(expected: Mapping[str, str]) -> None:
    """Refuse a function that would be another one in the processes that import it, since its version would then be untrue."""
    if not expected:
        return
    request = to_json([sys.path, list(expected)])
    fresh = subprocess.run([sys.executable, "-c", _HASH_IMPORTS], input=request, capture_output=True, text=True, check=False)
    if fresh.returncode != 0:
        raise Error(f"the function's modules cannot be imported in a fresh process:\n{fresh.stderr}")
    for name, digest in expected.items():
        if f"{name!r}: {digest!r}" not in fresh.stdout:  # The modules may print too.
            raise Error(
                f"{name} is not the same in a fresh process, which is where it would run. If its file was edited, reload it or "
                "restart Python. If a value in its module was set after the import, pass that as an argument or a parameter. "
                "If the difference does not matter, pass a version= of your own."
            )


def unpickle(path: str) -> tuple[Function, str]:
    """Read the function and the version that `offered` wrote."""
    sys.path[:], cells, version, function = pickle.loads(Path(path).read_bytes())
    linecache.cache.update(cells)
    return pickle.loads(function), version


@contextmanager
def offered(offers: Mapping[str, Offer]) -> Iterator[list[str]]:
    """Give the flags that offer these evaluators on this machine."""
    with tempfile.TemporaryDirectory(prefix="brood-") as folder:
        words = []
        for i, (name, offer) in enumerate(offers.items()):
            command = offer.command
            if offer.pickled:
                _check_imports(offer.imports)
                path = Path(folder, f"{i}.pickle")
                path.write_bytes(offer.pickled)
                command = "exec " + shlex.join([sys.executable, "-m", "brood", "--pickled", str(path)])
            words.append(f"--evaluator={name}={command}")
        yield words
