"""The claims of "Static versus Plastic Controllers in Evolutionary Robotics"."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import behaviour
from curves import Curves, against, gain, levels_off, mean_best, read_curves, spread_over_rise, top
from evidence import Estimate, Finding, Range, bootstrap, judge, ratio, table, tally
from lab import Lab, Row

PAPER = "static-vs-plastic"
LIGHT, GREY = "light-switching", "gradient-grey"
CONTROLLERS = ("static", "plastic")
TRIALS = "100"
SMALL = ["replications=4", "population=10", "generations=10", "epochs=1", "cycles=100"]

Key = tuple[str, str, int]
Run = dict[Key, Curves]

LIGHT_STATIC, LIGHT_PLASTIC = (LIGHT, "static", 0), (LIGHT, "plastic", 0)
GREY_STATIC, GREY_PLASTIC = (GREY, "static", 0), (GREY, "plastic", 0)
HIDDEN_STATIC, HIDDEN_PLASTIC = (GREY, "static", 2), (GREY, "plastic", 2)
CONDITIONS = (LIGHT_STATIC, LIGHT_PLASTIC, GREY_STATIC, GREY_PLASTIC, HIDDEN_STATIC, HIDDEN_PLASTIC)

# The paper's text gives no fitness at which a task counts as done.
SUCCESS = 0.5
UNCHANGED = Range(0.9, 1.1)


@dataclass(frozen=True)
class Ratio:
    """A claim on one condition's height over the greatest of some others."""

    claim: str
    measure: str
    true_for: Range
    conditions: tuple[Key, ...]

    def finding(self, run: Run, height: Callable[[Curves], float] = top) -> Finding:
        return Finding(self.claim, self.measure, self.true_for, against(height, *(run[key] for key in self.conditions)))


RATIOS = (
    Ratio("Light switching: about 5% apart", "plastic / static", UNCHANGED, (LIGHT_PLASTIC, LIGHT_STATIC)),
    Ratio("Gradient grey: static about 30% higher", "static / plastic", Range(1, 1.6), (GREY_STATIC, GREY_PLASTIC)),
    Ratio(
        "With hidden neurons: plastic about three times static",
        "plastic / static",
        Range(2, 4.5),
        (HIDDEN_PLASTIC, HIDDEN_STATIC),
    ),
    Ratio(
        "Neither plasticity nor hidden neurons do it alone",
        "both / the better of one alone",
        Range(1.5),
        (HIDDEN_PLASTIC, GREY_PLASTIC, HIDDEN_STATIC),
    ),
    Ratio("Hidden neurons do little for static", "with / without", Range(0.67, 1.5), (HIDDEN_STATIC, GREY_STATIC)),
)

# Values either side of each decided one, and of the paper's mutation rate.
VARIANTS = (
    ["speed=72"],
    ["speed=288"],
    ["sensor_range=30"],
    ["sensor_range=90"],
    ["mutation=0.01"],
    ["mutation=0.1"],
    ["bias=false"],
    ["input=inside"],
    ["input=inside", "mutation=0.01"],
)
VARIANT_GENERATIONS = 60

FIGURES = (
    "fitness-light-switching-hidden-0",
    "fitness-gradient-grey-hidden-0",
    "fitness-gradient-grey-hidden-2",
    *(f"path-gradient-grey-controller-plastic-hidden-2-start-{start}" for start in range(3)),
)


def label(key: Key) -> str:
    return f"task={key[0]},controller={key[1]},hidden={key[2]}"


def title(key: Key) -> str:
    return f"{key[0].replace('-', ' ').capitalize()}, {key[1]}" + (f", {key[2]} hidden" if key[2] else "")


def fresh(lab: Lab, *names: str, condition: str) -> Row:
    return lab.read("compare", *names, "--condition", condition, "--trials", TRIALS, "--threads", str(lab.threads))[0]


def mean_of(summary: Row) -> Estimate:
    return Estimate(summary["mean"], summary["mean_low"], summary["mean_high"])


def heights(lab: Lab, run: Run) -> str:
    rows = []
    for key in CONDITIONS:
        summary = fresh(lab, PAPER, condition=label(key))["conditions"][0]
        generation = summary["levels_off"]
        if levels_off(run[key]) != (len(run[key][0]) if generation is None else generation):
            raise SystemExit(f"{label(key)}: this script and brood compare disagree on where it levels off")
        rows.append(
            [
                title(key),
                bootstrap(top, run[key]).text(),
                bootstrap(mean_best, run[key]).text(),
                mean_of(summary).text(),
                "still changing" if generation is None else generation,
            ]
        )
    return table(["Condition", "Top line", "Mean of bests", "Fresh fitness", "Levels off"], rows)


def ratios(run: Run) -> str:
    rows = []
    for claim in RATIOS:
        on_top, on_mean = claim.finding(run), claim.finding(run, mean_best)
        rows.append(
            [
                claim.claim,
                claim.measure,
                claim.true_for.text(),
                on_top.measured.text(),
                on_top.verdict(),
                f"{on_mean.measured.text()}: {on_mean.verdict().strip('*')}",
            ]
        )
    return table(["Claim", "Measure", "True for", "On top lines", "Verdict", "On means of bests"], rows)


def darker_walls(lab: Lab, key: Key) -> Finding:
    champions = lab.read(
        "test",
        PAPER,
        "--each",
        "--condition",
        label(key),
        "--set",
        "wall_brightness=0.7",
        "--trials",
        TRIALS,
        "--threads",
        str(lab.threads),
    )
    kept = bootstrap(lambda rows: ratio(fmean(r["changed"] for r in rows), fmean(r["fresh"] for r in rows)), champions)
    return Finding(f"Walls 30% darker do not change {key[1]}", "fresh fitness, darker / white", UNCHANGED, kept)


def light_claims(lab: Lab, run: Run) -> list[Finding]:
    sooner = bootstrap(lambda a, b: levels_off(a) - levels_off(b), run[LIGHT_STATIC], run[LIGHT_PLASTIC])
    return [
        Finding("Plastic levels off sooner (generation 40 against 60)", "generation, static − plastic", Range(1), sooner, ".0f"),
        *(darker_walls(lab, key) for key in (LIGHT_STATIC, LIGHT_PLASTIC)),
        *(
            Finding(
                f"{key[1].capitalize()} champions follow the wall",
                "share of the way to the lamp within infrared range of a wall",
                Range(0.5),
                behaviour.along_walls(lab, PAPER, label(key), len(run[key])),
            )
            for key in (LIGHT_STATIC, LIGHT_PLASTIC)
        ),
    ]


def grey_claims(run: Run, starts: dict[str, list[float]]) -> list[Finding]:
    plain, both = (run[GREY_STATIC], run[GREY_PLASTIC]), run[HIDDEN_PLASTIC]
    return [
        Finding(
            "Without hidden neurons both fail",
            "the higher top line",
            Range(high=SUCCESS),
            bootstrap(lambda a, b: max(top(a), top(b)), *plain),
        ),
        Finding(
            "Without them, fitness improves little after the first generation",
            "top line, end / start, the larger of two",
            Range(high=1.5),
            bootstrap(lambda a, b: max(gain(a), gain(b)), *plain),
        ),
        Finding("With them, static still fails", "top line", Range(high=SUCCESS), bootstrap(top, run[HIDDEN_STATIC])),
        Finding("With them, plastic does the task", "top line", Range(SUCCESS), bootstrap(top, both)),
        Finding(
            "It rises for about 120 generations",
            "generation at which it levels off",
            Range(80, 160),
            bootstrap(levels_off, both),
            ".0f",
        ),
        Finding(
            "Its deviation grows, but less than its mean",
            "growth of the deviation / growth of the mean",
            Range(0, 1),
            bootstrap(spread_over_rise, both),
        ),
        Finding(
            "Its best champion fails from the upper start alone",
            "fitness from the worse of the others − from there",
            Range(SUCCESS / 2),
            bootstrap(lambda upper, *others: min(map(fmean, others)) - fmean(upper), *starts.values()),
        ),
    ]


def tested(comparison: Row, first: str, second: str) -> list[str]:
    """Returns the cells for a comparison of two conditions."""
    pair = comparison["pairs"][0]
    outcome = f"**{first if pair['a'] > 0.5 else second} is better**" if pair["verdict"] == "different" else pair["verdict"]
    return [*(mean_of(c).text() for c in comparison["conditions"]), f"{pair['p']:.2g}", f"{pair['a']:.2f}", outcome]


def fresh_pairs(lab: Lab) -> str:
    rows = []
    for task, _, hidden in (LIGHT_STATIC, GREY_STATIC, HIDDEN_STATIC):
        cells = tested(fresh(lab, PAPER, condition=f"task={task},hidden={hidden}"), *CONTROLLERS)
        rows.append([title((task, "static", hidden)).replace(", static", ""), *cells])
    return table(["Task", "Static", "Plastic", "p", "A", "Outcome"], rows)


def node_encoding(lab: Lab, run: Run) -> dict[str, str]:
    name = lab.run("encodings", ["name=node-encoding", "encoding=node"], SMALL)
    node = read_curves(lab, name)
    pairs = table(
        ["Condition", "Synapse", "Node", "p", "A", "Outcome"],
        ([title(key), *tested(fresh(lab, PAPER, name, condition=label(key)), "synapse", "node")] for key in node),
    )
    findings = [
        Finding(
            "Plastic with node encoding does the harder task", "top line", Range(SUCCESS), bootstrap(top, node[HIDDEN_PLASTIC])
        ),
        Finding(
            "It does it as well as with synapse encoding",
            "top lines, node / synapse",
            Range(UNCHANGED.low),
            against(top, node[HIDDEN_PLASTIC], run[HIDDEN_PLASTIC]),
        ),
        Finding(
            "On light switching, the smaller search space helps plastic",
            "top lines, node / synapse",
            Range(1),
            against(top, node[LIGHT_PLASTIC], run[LIGHT_PLASTIC]),
        ),
    ]
    return {"node_claims": judge(findings), "node_pairs": pairs}


def sensitivity(lab: Lab, paper: Run) -> dict[str, str]:
    runs: dict[str, Run] = {"defaults": {key: [curve[:VARIANT_GENERATIONS] for curve in curves] for key, curves in paper.items()}}
    for sets in VARIANTS:
        name = "-".join(sets).replace("=", "-").replace("_", "-")
        lab.run(PAPER, [f"name={name}", f"generations={VARIANT_GENERATIONS}", *sets], SMALL)
        runs[", ".join(f"`{setting}`" for setting in sets)] = read_curves(lab, name)
    claims = RATIOS[:4]
    findings = {variant: [claim.finding(run) for claim in claims] for variant, run in runs.items()}
    return {
        "variant_generations": str(len(runs["defaults"][LIGHT_STATIC][0])),
        "variant_verdicts": table(
            ["Setting", *(f"{claim.claim} ({claim.true_for.text()})" for claim in claims)],
            ([variant, *(f"{f.measured.text()}<br>{f.verdict()}" for f in row)] for variant, row in findings.items()),
        ),
        "variant_heights": table(
            ["Setting", *map(title, CONDITIONS)],
            (
                [variant, *(f"{top(run[key]):.2f}, {mean_best(run[key]):.2f}" for key in CONDITIONS)]
                for variant, run in runs.items()
            ),
        ),
    }


def draw(lab: Lab, folder: Path) -> None:
    """Saves a replay, and the figures of the report that the page shows."""
    picture = str(folder / "light-switching.svg")
    lab.text("replay", PAPER, "--condition", label(LIGHT_PLASTIC), "--set", "epochs=6", "-o", picture, "--data", lab.data)
    with tempfile.TemporaryDirectory() as figures:
        lab.text("report", PAPER, "-o", f"{figures}/report.html", "--figures", figures, "--data", lab.data)
        for name in FIGURES:
            shutil.copy(Path(figures, f"{name}.svg"), folder)


def sections(lab: Lab) -> dict[str, str]:
    run = read_curves(lab, lab.run(PAPER, [], SMALL))
    starts = behaviour.from_each_start(lab, PAPER, label(HIDDEN_PLASTIC))
    light, grey = light_claims(lab, run), grey_claims(run, starts)
    return {
        "tally": tally([*(claim.finding(run) for claim in RATIOS), *light, *grey]),
        "heights": heights(lab, run),
        "ratios": ratios(run),
        "fresh_pairs": fresh_pairs(lab),
        "light_claims": judge(light),
        "grey_claims": judge(grey),
        "starts": ", ".join(f"{fmean(scores):.2f} from the {start} start" for start, scores in starts.items()),
        **node_encoding(lab, run),
        **sensitivity(lab, run),
    }
