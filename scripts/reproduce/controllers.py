"""The static-versus-plastic paper under brood's defaults."""

import dataclasses
import shutil
import tempfile
from pathlib import Path
from statistics import fmean

import behaviour
from claims import CLAIMS, GREY_CLAIMS, LIGHT_CLAIMS, RATIOS, UNCHANGED, Claim, ratio_of, wall_shares
from curves import levels_off, mean_best, top
from evidence import Finding, bootstrap, judge, ratio, table, tally
from lab import Lab
from runs import (
    CONDITIONS,
    GREY_STATIC,
    HIDDEN_PLASTIC,
    HIDDEN_STATIC,
    LIGHT_PLASTIC,
    LIGHT_STATIC,
    PAPER,
    Run,
    compare,
    label,
    mean_of,
    tested,
    title,
    winner,
)

FIGURES = (
    "fitness-light-switching-hidden-0",
    "fitness-gradient-grey-hidden-0",
    "fitness-gradient-grey-hidden-2",
    *(f"path-gradient-grey-controller-plastic-hidden-2-start-{start}" for start in range(3)),
)


def heights(lab: Lab, run: Run) -> str:
    rows = []
    for key in CONDITIONS:
        curves = run[key].curves
        summary = compare(lab, PAPER, condition=label(key))["conditions"][0]
        generation = summary["levels_off"]
        if levels_off(curves) != (len(curves[0]) if generation is None else generation):
            raise SystemExit(f"{label(key)}: this script and brood compare disagree on where it levels off")
        rows.append(
            [
                title(key),
                bootstrap(top, curves).text(),
                bootstrap(mean_best, curves).text(),
                mean_of(summary).text(),
                "still changing" if generation is None else generation,
            ]
        )
    return table(["Condition", "Top line", "Mean of bests", "Fresh fitness", "Levels off"], rows)


def ratios(lab: Lab, run: Run, findings: dict[Claim, Finding]) -> str:
    rows = []
    for claim in RATIOS:
        on_top, on_mean = findings[claim], dataclasses.replace(claim, measure=ratio_of(mean_best)).finding(lab, run)
        rows.append(
            [
                claim.text,
                claim.measured_as,
                claim.true_for.text(),
                on_top.measured.text(),
                on_top.verdict(),
                f"{on_mean.measured.text()}: {on_mean.verdict().strip('*')}",
            ]
        )
    return table(["Claim", "Measure", "True for", "On top lines", "Verdict", "On means of bests"], rows)


def fresh_pairs(lab: Lab) -> dict[str, str]:
    """Compares static with plastic on fresh trials, under each champion rule."""
    rows, sections, winners, static, plastic = [], {}, {}, {}, {}
    for name, key in {"light": LIGHT_STATIC, "grey": GREY_STATIC, "hidden": HIDDEN_STATIC}.items():
        for rule in ("last", "best"):
            comparison = compare(lab, PAPER, condition=f"task={key[0]},hidden={key[2]}", rule=rule)
            winners[name, rule] = winner(comparison, "static", "plastic")
            static[name, rule], plastic[name, rule] = (condition["mean"] for condition in comparison["conditions"])
            lead = f"{ratio(plastic[name, rule], static[name, rule]):.1f}"
            rows.append([title(key).replace(", static", ""), f"`{rule}`", *tested(comparison, "static", "plastic"), lead])
            sections[f"lead_{name}_{rule}"] = lead
    lab.expect(
        "On light switching, static wins only under the rule last",
        winners["light", "last"] == "static" and winners["light", "best"] is None,
    )
    for name in ("grey", "hidden"):
        last, best = ((name, rule) for rule in ("last", "best"))
        lab.expect(
            "On gradient grey, plastic's lead is smaller under the rule best",
            1 < ratio(plastic[best], static[best]) < ratio(plastic[last], static[last]),
        )
        lab.expect(
            "The best static champions score about as much as the last plastic ones",
            UNCHANGED.low <= ratio(static[best], plastic[last]) <= UNCHANGED.high,
        )
    return sections | {
        "light_last": f"{static['light', 'last']:.2f} to {plastic['light', 'last']:.2f}",
        "fresh_pairs": table(["Task", "Champion", "Static", "Plastic", "p", "A", "Outcome", "Plastic / static"], rows),
    }


def walls(lab: Lab, run: Run) -> str:
    rows = []
    for key in (LIGHT_STATIC, LIGHT_PLASTIC):
        rows.append([key[1].capitalize(), *(bootstrap(fmean, shares).text() for shares in wall_shares(lab, run[key]))])
    return table(["Share of the way near a wall", "Evolved", "Unevolved"], rows)


def draw(lab: Lab, folder: Path) -> None:
    """Saves a replay, and the figures of the report that the page shows."""
    picture = str(folder / "light-switching.svg")
    lab.text("replay", PAPER, "--condition", label(LIGHT_PLASTIC), "--set", "epochs=6", "-o", picture, "--data", lab.data)
    with tempfile.TemporaryDirectory() as figures:
        lab.text("report", PAPER, "-o", f"{figures}/report.html", "--figures", figures, "--data", lab.data)
        for name in FIGURES:
            shutil.copy(Path(figures, f"{name}.svg"), folder)


def sections(lab: Lab, run: Run, findings: dict[Claim, Finding]) -> dict[str, str]:
    starts = behaviour.from_each_start(lab, PAPER, run[HIDDEN_PLASTIC].label)
    return {
        "default_tally": tally([findings[claim].verdict() for claim in CLAIMS]),
        "heights": heights(lab, run),
        "ratios": ratios(lab, run, findings),
        **fresh_pairs(lab),
        "walls": walls(lab, run),
        "light_claims": judge(findings[claim] for claim in LIGHT_CLAIMS),
        "grey_claims": judge(findings[claim] for claim in GREY_CLAIMS),
        "starts": ", ".join(f"{fmean(scores):.2f} from the {start} start" for start, scores in starts.items()),
    }
