import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import pandas
import pytest

REPOSITORY = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["gymnasium.md", "optimizer.md"])
def test_a_tutorial_prints_what_it_shows(page: str) -> None:
    steps = re.findall(r"(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", (REPOSITORY / "docs/tutorials" / page).read_text())
    assert steps
    for script, shown in steps:
        with open("printed", "w") as printed:
            shell = subprocess.Popen(["sh", "-e", "-c", script], stdout=printed, start_new_session=True)
        try:
            assert shell.wait(timeout=300) == 0
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)  # what a failed script left in the background
        assert re.search(re.escape(shown).replace("…", ".*"), Path("printed").read_text())


@pytest.mark.parametrize("page", ["README.md", "docs/reference/python.md"])
def test_the_first_example_finds_the_optimum(page: str) -> None:
    example = re.findall(r"(?s)```python\n(.*?)```", (REPOSITORY / page).read_text())[0]
    subprocess.run([sys.executable, "-c", example + "assert abs(result.best.genome - 1).max() < 0.01"], check=True)


def test_pandas_reads_an_export_exactly_as_the_manual_says() -> None:
    def brood(*args: str) -> str:
        return subprocess.run(["brood", *args], check=True, capture_output=True, text=True).stdout

    Path("noise.py").write_text(
        "import json, random, sys\n"
        "for request in map(json.loads, sys.stdin):\n"
        "    print(json.dumps({'id': request['id'], 'fitness': random.Random(request['seed']).random()}), flush=True)"
    )
    (recipe,) = re.findall(r"(?s)```python\n(.*?)```", (REPOSITORY / "docs/reference/commands.md").read_text())
    evaluator = "evaluator: e, genome: {bits: 8}"
    for name, keys, sweep in [
        ("numerals", evaluator, "parameters.code: ['007', '1e3'], parameters.word: [NA, None]"),
        ("seeds", "epochs: 1, cycles: 20", "hidden: [0]"),  # the robot's seeds have 64 bits
    ]:
        Path("a.yaml").write_text(f"{{name: {name}, evolution: {{{keys}, population: 10, generations: 1}}, sweep: {{{sweep}}}}}")
        brood("run", "a.yaml", f"--evaluator=e={sys.executable} noise.py")
        Path("table.csv").write_text(brood("export", name, "--table=population"))
        rows = list(map(json.loads, brood("export", name, "--table=population", "--json").splitlines()))
        assert pandas.DataFrame(rows).to_dict("records") == rows
        scope: dict[str, Any] = {"pandas": pandas}
        exec(recipe, scope)  # noqa: S102 - as a reader runs the manual
        assert scope["table"].to_dict("records") == [{key: row[key] for key in row if key != "seed_text"} for row in rows]
