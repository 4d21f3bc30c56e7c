"""Reads an experiment's results."""

from __future__ import annotations

import csv
import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._functions import Evaluators, Offer, offered, offers_for
from ._messages import Messages
from ._program import Error, StrPath, call, flags, output

if TYPE_CHECKING:
    import pandas as pd

# JSON writes 1.0 as 1, so the values alone cannot tell that these columns hold reals.
_REALS = (
    *("best", "mean", "worst", "fitness", "deviation", "recorded", "share", "entropy", "step_size", "coverage", "qd_score"),
    "hypervolume",
    *("mean_low", "mean_high", "median", "median_low", "median_high", "u", "p", "corrected_p", "a"),
)
_REAL_PREFIXES = ("metrics.", "descriptor.", "behind_ball_")


@dataclass(frozen=True, eq=False)
class Best:
    """The individual with the best recorded fitness. If evaluations are noisy, luck has inflated that."""

    genome: Any
    """A NumPy array, or a dict for named genes."""
    fitness: float
    metrics: dict[str, float]
    condition: str
    replication: int
    generation: int
    parameters: dict[str, Any] = field(default_factory=dict)
    """Those that your own optimiser gave its generation."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Conditions side by side, and a test of each pair. The answer has each task's ranking, winners and sentence."""

    conditions: pd.DataFrame
    pairs: pd.DataFrame
    notes: list[str]
    answer: list[dict[str, Any]]

    def __repr__(self) -> str:
        table = self.conditions.drop(columns="values", errors="ignore").to_string(index=False)
        verdicts = [": ".join(filter(None, [task["task"], task["sentence"]])) for task in self.answer]
        return "\n".join([*verdicts, table, *self.pairs.get("sentence", []), *self.notes])


@dataclass(frozen=True)
class Place:
    """Where experiments are kept: in a data folder, or behind a join file."""

    path: str
    is_join: bool = False
    coordinator: str | None = None

    @staticmethod
    def of(data: StrPath) -> Place:
        return Place(os.path.abspath(data))

    @property
    def flags(self) -> list[str]:
        return flags(**{"join" if self.is_join else "data": self.path}, coordinator=self.coordinator)

    def status(self, name: str) -> dict[str, Any]:
        status: dict[str, Any] = json.loads(call("status", *self.flags, "--json", "--", name))
        return status

    def find(self, name: str) -> dict[str, Any] | None:
        """Return an experiment's status, or None if it is not stored."""
        try:
            return self.status(name)
        except Error:  # Any other cause stops the next command too.
            return None


class Result:
    """A stored experiment, finished or not. Its tables stay in the store until you ask for them."""

    def __init__(self, name: str, place: Place, offers: Mapping[str, Offer], status: Mapping[str, Any] | None) -> None:
        self.name = name
        self._place = place
        self._offers = offers
        self._id = status and status["experiments"][0]["id"]
        self._best: Best | None = None
        self._summary: Mapping[str, Any] = {}  # of the call that finished it
        if self._id and status and status["experiments"][0]["state"] == "finished":
            self._summary = {"digest": self._call("digest").strip()}

    @staticmethod
    def after(summary: Mapping[str, Any], place: Place, offers: Mapping[str, Offer], *, warn: bool) -> Result:
        """Return the result that a command has just summed up. With warn, give the warnings that it did not show."""
        result = Result(summary["name"], place, offers, None)
        result._id, result._summary = summary["id"], summary
        for warning in summary.get("warnings", []) if warn else []:
            warnings.warn(f"{result.name}: {warning}", stacklevel=3)
        return result

    def __repr__(self) -> str:
        if not self._summary:
            return f"<brood.{type(self).__name__} {self.name}>"
        mark = "" if self._summary.get("reproducible", True) else ", not reproducible"
        return f"<brood.Result {self.name}, digest {self._summary['digest'][:12]}{mark}>"

    def _status(self) -> dict[str, Any]:
        status = self._place.status(self.name)
        if self._id and status["experiments"][0]["id"] != self._id:
            raise Error(f"{self.name} has been replaced since this result was returned: brood.load gives the new one")
        return status

    def _call(self, command: str, *args: str) -> str:
        return call(command, *self._place.flags, *args, "--", self.name)

    def status(self) -> dict[str, Any]:
        """Return the experiment's line of `brood status`, with keys such as state, done, total and failure."""
        return dict(self._status()["experiments"][0])

    @property
    def state(self) -> str:
        """running, paused, cancelled, failed or finished, or stopped if it waits for a coordinator."""
        status = self._status()
        state = str(status["experiments"][0]["state"])
        return "stopped" if state == "running" and not status["live"] else state

    @property
    def digest(self) -> str | None:
        """The checksum of the results, or None while the experiment is unfinished."""
        if self._summary:
            return str(self._summary["digest"])
        return self._call("digest").strip() if self.state == "finished" else None

    @property
    def reproducible(self) -> bool:
        """Whether the same experiment and evaluator would give these results again, as far as brood has seen."""
        return bool((self._summary if "reproducible" in self._summary else self.status())["reproducible"])

    @property
    def warnings(self) -> list[str]:
        """What a reader of the results should know, such as why they are not reproducible."""
        if "name" in self._summary:
            return list(self._summary.get("warnings", []))
        return [each.removeprefix(f"{self.name}: ") for each in self._status()["warnings"]]

    @property
    def settings(self) -> dict[str, Any]:
        """The experiment as it is stored, with its defaults written out, in the form that run takes."""
        self._status()
        return dict(json.loads(self._call("export", "--resolved", "--json")))

    @property
    def best(self) -> Best:
        """The best feasible individual so far, of any generation, replication and condition. With objectives, the first decides."""
        best = self._best or self._find_best()
        if self._summary:
            self._best = best
        return best

    def _find_best(self) -> Best:
        status = self._status()
        if status.get("coevolves"):
            raise Error(f"{self.name} earned its scores against opponents that evolve, so nothing is best of all. Rank them with test().")
        directions = set(status.get("directions", {}).values())
        if len(directions) > 1:
            raise Error(f'{self.name} both maximises and minimises, so nothing is best of all. See table("champions").')
        with output("export", self.name, *self._place.flags, "--table=champions", "--json") as lines:
            rows = (row for row in map(json.loads, lines) if row["fitness"] is not None)
            row = (min if "minimize" in directions else max)(rows, key=lambda row: float(row["fitness"]), default=None)
        if row is None:
            raise Error(f"{self.name} has no individual with a finite fitness yet, or none that is feasible")
        metrics = {
            name.removeprefix("metrics."): float(value) for name, value in row.items() if name.startswith("metrics.") and value is not None
        }
        place = row["condition"], row["replication"], row["generation"]
        return Best(_genome(row["genome"]), float(row["fitness"]), metrics, *place, json.loads(row.get("parameters") or "{}"))

    @property
    def front(self) -> pd.DataFrame:
        """The table front: in each replication, the feasible individuals that no other dominates."""
        return self.table("front")

    def table(self, name: str | None = None) -> pd.DataFrame:
        """Return a table of `brood export`, such as generations, champions, population or archive."""
        self._status()
        export = ("export", self.name, *self._place.flags, *flags(table=name))
        with output(*export, "--json") as lines:
            frame = _frame(map(json.loads, lines))
        if frame.empty:  # Only CSV names the columns of a table without rows.
            return frame.reindex(columns=next(csv.reader(call(*export, messages=Messages(show=False)).splitlines())))
        return frame

    def test(self, **options: object) -> pd.DataFrame:
        """Score each replication's best on fresh trials, and return the rows. Options are the flags of `brood test`."""
        if self._status().get("directions") and "generation" not in options:
            options = {"champion": "recorded", **options}
        with offered(self._offers) as (offering, _):
            printed = self._call("test", "--rows", "--json", *offering, *flags(**options))
        return _frame(map(json.loads, printed.splitlines()))

    def compare(self, *others: Result, **options: object) -> Comparison:
        """Compare the conditions, also with other results, each under its own function. Options are the flags of `brood compare`."""
        names = []
        offers: dict[str, Offer] = {}
        for position, each in enumerate([self, *others], 1):
            each._status()
            if each._place != self._place and each._place.coordinator:
                raise Error(f"{each.name} is reached at an address of its own, so call compare on that result")
            names.append(each.name if each._place == self._place else os.path.join(each._place.path, each.name))
            offers |= {f"{position}:{name}": offer for name, offer in each._offers.items()}
        with offered(offers) as (offering, _):
            printed = call("compare", *self._place.flags, "--json", *offering, *flags(**options), "--", *names)
        parts = [json.loads(line) for line in printed.splitlines()]
        conditions, pairs = (
            _frame({"measure": part["measure"], **row} for part in parts for row in part[key]) for key in ("conditions", "pairs")
        )
        notes, answer = ([item for part in parts for item in part[key]] for key in ("notes", "answer"))
        return Comparison(conditions, pairs, notes, answer)

    def replay(self, path: StrPath, evaluator: Evaluators = None, **options: object) -> Path:
        """Evaluate the best genome again on this machine, with path as the function's `folder`, and return that folder.

        evaluator: takes the place of the run's own, as after you have added the code that draws.
        Options are the flags of `brood replay`, and may choose another champion or a cell. For a built-in simulator, path is a file.
        """
        status, path = self._status(), Path(path).absolute()
        offers = self._offers if evaluator is None else offers_for(self.name, status.get("evaluators", []), evaluator, None)
        if status.get("directions") and not options.keys() & {"condition", "replication", "generation", "champion", "cell"}:
            best = self.best
            options = {"condition": best.condition, "replication": best.replication, "generation": best.generation, **options}
        with offered(offers) as (offering, _):
            self._call("replay", *offering, *flags(output=path, **options))
        return path

    def report(self, path: StrPath | None = None, **options: object) -> Path:
        """Write the HTML report, by default as NAME.html, and return its path. Options are the flags of `brood report`."""
        self._status()
        path = Path(path or f"{self.name}.html").absolute()
        self._call("report", *flags(output=path, **options))
        return path


def _genome(text: str) -> Any:
    import numpy as np

    if text.startswith("b"):
        return np.frombuffer(text[1:].encode(), np.uint8).astype(np.int64) - ord("0")
    if text.startswith("{"):
        return json.loads(text)
    return np.array(json.loads(text, parse_int=float))


def _frame(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    import pandas as pd

    frame = pd.DataFrame(list(rows)).drop(columns="seed_text", errors="ignore")
    types = {name: "float64" for name in frame.columns if name in _REALS or name.startswith(_REAL_PREFIXES)}
    if "seed" in frame:
        types["seed"] = "uint64"
    if "genome" in frame:
        from ._cells import exact

        frame["genome"] = pd.Series([exact(_genome(text)) for text in frame["genome"]], dtype=object)
    return frame.astype(types)
