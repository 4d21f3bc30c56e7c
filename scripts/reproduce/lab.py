"""Runs brood on one data folder, and reads what it prints."""

import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent

Row = dict[str, Any]


def repeated(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


@dataclass(eq=False)
class Lab:
    program: str
    data: str
    threads: int
    small: bool
    # The command and the digest of each experiment that has run.
    experiments: list[tuple[str, str]] = field(default_factory=list)
    # The page's sentences that the results do not bear out.
    contradicted: list[str] = field(default_factory=list)

    def expect(self, sentence: str, true: bool) -> None:
        """Holds a sentence of the page, where it has words in place of figures, to the results."""
        if not true:
            self.contradicted.append(sentence)

    def text(self, *args: str) -> str:
        done = subprocess.run([self.program, *args], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"brood {' '.join(args)} failed:\n{done.stderr}")
        return done.stdout

    def rows(self, *args: str) -> list[Row]:
        return [json.loads(line) for line in self.text(*args).splitlines()]

    def read(self, *args: str) -> list[Row]:
        """Returns the JSON lines of a command on the data folder."""
        return self.rows(*args, "--data", self.data, "--json")

    def run(self, spec: str, sets: list[str], small: list[str]) -> str:
        """Runs or resumes an experiment, and returns its name."""
        args = ["run", spec, *repeated("--set", sets + small if self.small else sets)]
        done = subprocess.run(
            [self.program, *args, "--data", self.data, "--threads", str(self.threads), "--json"],
            stdout=subprocess.PIPE,
            check=False,
        )
        if done.returncode != 0:
            raise SystemExit(f"brood {' '.join(args)} failed")
        summary = json.loads(done.stdout)
        self.experiments.append(("brood " + " ".join(args).replace(f"{ROOT}/", ""), summary["digest"]))
        return str(summary["name"])

    def histories(self, name: str, table: str) -> dict[str, list[list[Row]]]:
        """Returns a table's rows by condition and replication."""
        grouped: dict[str, dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in self.read("export", name, "--table", table):
            grouped[row["condition"]][row["replication"]].append(row)
        return {label: list(replications.values()) for label, replications in grouped.items()}
