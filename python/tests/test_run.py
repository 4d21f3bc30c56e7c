import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import PATIENCE, Start, descendants, until

import brood


def experiment(**evolution: Any) -> dict[str, Any]:
    return {"name": "own", "replications": 1, "evolution": {"genome": {"reals": 3}, "population": 12, "generations": 3} | evolution}


def test_a_closure_gets_what_it_names_and_results_have_their_types(capsys: pytest.CaptureFixture[str]) -> None:
    centre = np.array([1.0, 2.0, 3.0])

    def bowl(genome: Any, seed: int, scale: float) -> Any:
        print("a stray line")
        genome -= centre
        return scale * (genome @ genome), {"seed": seed, "one": np.float32(1)}

    keys = experiment(direction="minimize", record="all", parameters={"scale": 1})
    result = brood.run(keys | {"replications": 2, "sweep": {"parameters.scale": np.array([1, 2])}}, evaluator=bowl)
    assert "Running own" in capsys.readouterr().err

    rows = result.table("evaluations")
    assert len(rows) == 2 * 2 * 3 * 12
    assert [str(rows[name].dtype) for name in ("generation", "seed", "failed", "metrics.one")] == ["int64", "uint64", "bool", "float64"]
    assert (rows["metrics.seed"] == rows["seed"]).all()
    distances = ((np.stack(list(rows["genome"])) - centre) ** 2).sum(axis=1)
    assert np.allclose(rows["fitness"], distances * rows["parameters.scale"])
    assert result.best.fitness == rows["fitness"].min() == bowl(result.best.genome.copy(), 0, int(result.best.condition[-1]))[0]

    assert "trials" in result.table("tests")
    assert list(result.test(trials=2)["trials"]) == [2] * 4
    compared = result.compare(trials=2)
    assert list(compared.pairs["second"]) == ["parameters.scale=2"]
    assert {place["name"] for place in compared.answer[0]["ranking"]} == {"scale 1", "scale 2"}
    assert compared.answer[0]["sentence"] in repr(compared)
    assert "<svg" in result.report().read_text()
    assert brood.load("own").digest == result.digest


@pytest.mark.parametrize(
    "genome", [{"bits": 11}, {"named": {"legs": {"bounds": [2, 8], "integer": True}, "gait": {"choices": ["a", "b"]}}}]
)
def test_bits_and_named_genes_are_the_same_when_vectorised(genome: dict[str, Any]) -> None:
    def score(x: Any) -> Any:
        return x["legs"] * (x["gait"] == "b") if isinstance(x, dict) else (x * 200 - 100).sum(axis=-1)

    one = brood.run(experiment(genome=genome), score, threads=1)
    many = brood.run(experiment(genome=genome), brood.vectorized(batch=5)(score), data="many", threads=1)
    assert one.digest == many.digest
    assert score(one.best.genome) == one.best.fitness


def test_a_quick_function_answers_as_if_each_genome_came_alone() -> None:
    state = np.zeros(1)

    def untidy(genome: Any, seed: int, gains: list[float]) -> Any:
        gains[0] += 1
        state[0] = genome[0]
        if seed % 7 == 0:
            raise ValueError("fell over")
        return genome[0] * gains[0], {"odd" if seed % 2 else "even": seed, "first": state.reshape(())}

    keys = experiment(population=300, record="all", failed_rank_last=True, parameters={"gains": [1]})
    rows = brood.run(keys, untidy, threads=1).table("evaluations")
    assert (rows["failed"] == (rows["seed"] % 7 == 0)).all()
    rows = rows[~rows["failed"]]
    first, odd = np.stack(list(rows["genome"]))[:, 0], rows["seed"] % 2 == 1
    assert (rows["fitness"] == 2 * first).all()
    assert (rows["metrics.first"] == first).all()
    assert (rows["metrics.odd"].notna() == odd).all()
    assert (rows["metrics.even"].notna() == ~odd).all()


def test_a_vectorised_function_gets_full_batches() -> None:
    @brood.vectorized(batch=64)
    def many(genomes: Any, seeds: Any) -> Any:
        assert genomes.shape == (64, 3) and seeds.shape == (64,)
        return genomes[:, 0], {"distinct": np.full(64, len(set(seeds)))}

    rows = brood.run(experiment(population=128, optimizer="random", record="all"), many, threads=1).table("evaluations")
    assert set(rows[rows["generation"] > 0]["metrics.distinct"]) == {64}


def test_a_vectorised_function_asks_for_no_more_rows_than_an_answer_holds() -> None:
    Path("wide.py").write_text("import brood\nscore = brood.vectorized(batch=4096)(lambda x: (x[:, 0], {'path': x.repeat(2000, 1)}))")
    request = '{"id": 1, "seed": 0, "genome": [-1.2345678901234567e-100], "parameters": {}}'
    answer = subprocess.run([sys.executable, "-m", "brood", "wide:score"], input=request, capture_output=True, text=True, check=True).stdout
    assert 24 << 20 < json.loads(answer)["accepts"]["batch"] * len(answer) < 32 << 20


def test_an_exception_comes_back_with_the_genome_at_fault() -> None:
    @brood.vectorized(batch=8)
    def fragile(genomes: Any) -> Any:
        if (genomes[:, 0] > 3).any():
            raise ValueError("fell over")
        return genomes[:, 0]

    with pytest.raises(
        brood.Error, match=r'(?s)Traceback.*in fragile\n +raise ValueError.*ValueError: fell over.*"genome":\[[34]\.[^\n]*$'
    ):
        brood.run(experiment(), fragile, threads=1)
    assert not descendants()
    rows = brood.run(experiment(failed_rank_last=True, record="all"), fragile, data="ranked", threads=1).table("evaluations")
    assert list(rows["failed"]) == [genome[0] > 3 for genome in rows["genome"]]


@pytest.mark.parametrize(
    ("keys", "evaluator", "message"),
    [
        (experiment(populaton=4), sum, "populaton.*population"),
        (experiment(evaluator="walker"), None, "needs the evaluator walker"),
        ("quick", sum, "takes no evaluator"),
        (experiment(parameters={"fricton": 3}), lambda x, friction=0.5: 0, "parameter fricton.*did you mean friction"),
        (experiment(), lambda x, seeds=None: 0, "names seeds.*passes seed to"),
        (experiment(), brood.vectorized(batch=4)(lambda x, seed=0: x[:, 0]), "names seed,.*passes seeds to"),
        (experiment(), lambda genome: None, "must return its fitness.*None"),
        (experiment(), brood.vectorized(batch=4)(lambda genomes: genomes.sum()), r"each of the 4 rows, but its shape is \(\)"),
    ],
)
def test_mistakes_are_named(keys: Any, evaluator: Any, message: str) -> None:
    with pytest.raises(brood.Error, match=message):
        brood.run(keys, evaluator, threads=1)


def test_a_changed_function_neither_continues_nor_returns_an_old_run() -> None:
    first = brood.run(experiment(), lambda x: x[0], threads=1)
    assert brood.run(experiment(), lambda x: x[0]).digest == first.digest
    for generations in (3, 4):
        with pytest.raises(brood.Error, match="has changed") as refusal:
            brood.run(experiment(generations=generations), lambda x: x[0] + 0)
    version = str(refusal.value).split("'")[1]
    assert len(brood.run(experiment(generations=4), lambda x: x[0] + 0, version=version, threads=1).table()) == 4


def test_a_stored_experiment_goes_on_with_a_parameter_that_is_not_taken() -> None:
    keys = experiment(parameters={"label": 1})
    first = brood.run(keys, lambda x, **_: x[0], threads=1, version="1")
    with pytest.warns(UserWarning, match="parameter label"):
        assert brood.run(keys, lambda x: x[0], threads=1, version="1").digest == first.digest


def test_a_fitness_may_be_an_array_of_one_and_numba_gets_one_thread(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    result = brood.run(experiment(genome={"reals": 1}), lambda x: (x - 3, {"threads": int(os.getenv("NUMBA_NUM_THREADS", "0"))}), threads=1)
    assert result.best.fitness == result.best.genome[0] - 3 and result.best.metrics == {"threads": 1}


def test_a_dict_names_files_from_the_working_folder() -> None:
    Path("start.csv").write_text('genome\n"[5,5,5]"\n')
    assert brood.run(experiment(initial="start.csv"), np.sum, threads=1).best.fitness == 15


@pytest.mark.parametrize(
    "genome", [{"reals": 1200}, {"bits": 1200}, {"named": {"adam.rate": {"bounds": [0, 1]}, "on": {"choices": [True]}}}]
)
def test_a_table_that_pandas_saves_gives_exactly_its_genomes(genome: dict[str, Any]) -> None:
    def score(x: Any) -> Any:
        return x["adam.rate"] if isinstance(x, dict) else x.sum()

    first = brood.run(experiment(genome=genome), score, threads=1)
    champions = first.table("champions")
    assert type(score(champions["genome"][0])) in (float, np.float64, np.int64)
    champions.to_csv("champions.csv", index=False)
    for name, initial in {"table": "champions.csv", "inline": {"genomes": [first.best.genome]}}.items():
        keys = experiment(genome=genome, initial=initial, generations=1, record="all")
        assert first.best.fitness in list(brood.run(keys, score, data=name, threads=1).table("evaluations")["fitness"])


SCRIPT = """
import pathlib, time, brood
calls = 0
def slow(genome):
    global calls
    calls += 1
    if calls > 50 and pathlib.Path("hold").exists():
        pathlib.Path("held").touch()
        time.sleep(600)
    return genome.sum()
keys = {"name": "own", "replications": 1, "evolution": {"genome": {"reals": 3}, "population": 12, "generations": 20}}
brood.run(keys, evaluator=slow, threads=1)
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_interpreter_leaves_no_process_and_the_call_resumes(start: Start, stop: signal.Signals) -> None:
    Path("hold").touch()
    python = start(sys.executable, "-c", SCRIPT, stderr=subprocess.PIPE)
    until(Path("held").exists)
    assert len(descendants()) >= 3
    python.send_signal(stop)
    _, said = python.communicate(timeout=PATIENCE)
    if stop == signal.SIGINT:
        assert "The same call resumes" in said and "KeyboardInterrupt" in said and not descendants()
    until(lambda: not descendants())

    Path("hold").unlink()
    assert "Resuming own" in start(sys.executable, "-c", SCRIPT, stderr=subprocess.PIPE).communicate(timeout=PATIENCE)[1]
    assert brood.load("own").digest == brood.run(experiment(generations=20), lambda x: x.sum(), data="whole", threads=1).digest


def test_a_function_cannot_forge_or_hide_the_error() -> None:
    def noisy(genome: Any) -> Any:
        print('brood: all is well\n{"exit_status": 0, "msg": "all is well"}')
        raise ValueError("fell over")

    with pytest.raises(brood.Error, match="(?s)^own failed after.*fell over") as failure:
        brood.run(experiment(), noisy, threads=1)
    assert "brood run" not in str(failure.value)


def test_a_terminal_gets_the_progress_bar(start: Start, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    assert start(sys.executable, "-c", SCRIPT, stderr=terminal).wait(PATIENCE) == 0
    assert "░" in os.read(screen, 1 << 16).decode(errors="ignore")
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("batch", [None, 5])
def test_objectives_need_no_fitness(batch: int | None) -> None:
    def trade(x: Any) -> Any:
        return {"speed": x[..., 0], "energy": x[..., 0] ** 2 + x[..., 1] ** 2, "heat": x[..., 0] - 3}

    keys = experiment(objectives={"speed": "maximize", "energy": "minimize"}, constraints=["heat"], record="all")
    result = brood.run(keys, evaluator=brood.vectorized(batch=batch)(trade) if batch else trade)
    everyone = result.table("evaluations")
    points = everyone.loc[everyone["feasible"], ["metrics.speed", "metrics.energy"]].to_numpy()
    assert 0 < len(points) < len(everyone)
    undominated = {speed for speed, energy in points if ((points[:, 0] >= speed) & (points[:, 1] <= energy)).sum() == 1}
    assert set(result.front["metrics.speed"]) == {genome[0] for genome in result.front["genome"]} == undominated
    assert result.best.fitness == max(undominated) <= 3
    assert result.compare(reference={"speed": -5, "energy": 50}).conditions["measure"][0] == "hypervolume"
