"""Runs the design over the open readings, and judges every claim under each of them."""

from pathlib import Path

from claims import CLAIMS, Claim
from curves import mean_best, top
from evidence import FAILS, HOLDS, Finding, table, tally
from lab import Lab
from readings import Reading, deciding, overall, reading_of
from runs import CONDITIONS, GREY_CONDITIONS, LIGHT_PLASTIC, Run, results, title

DESIGN = Path(__file__).resolve().parent / "open-readings.yaml"


def runs_by_reading(lab: Lab) -> dict[Reading, Run]:
    """Returns the paper's six conditions under each reading of the design."""
    conditions = {(result.key(), reading_of(result.row)): result for result in results(lab, str(DESIGN))}
    design = [reading for key, reading in conditions if key == LIGHT_PLASTIC]
    return {reading: {key: conditions[key, reading.acting_on(*key[:2])] for key in CONDITIONS} for reading in design}


def summary(claim: Claim, findings: dict[Reading, Finding]) -> list[str]:
    """Returns the cells that say how a claim fares over all readings."""
    verdicts = {reading: finding.verdict() for reading, finding in findings.items()}

    def holds_with(factor: str, level: str) -> str:
        among = [verdict for reading, verdict in verdicts.items() if getattr(reading, factor) == level]
        return f"{level} {among.count(HOLDS)}–{among.count(FAILS)}"

    factors = deciding(verdicts, (key[:2] for key in claim.conditions))
    each = list(verdicts.values())
    return [
        f"{each.count(HOLDS)} ({each.count(HOLDS) / len(each):.0%})",
        str(each.count(FAILS)),
        overall(each),
        "<br>".join(f"{factor}: {holds_with(factor, best)}, {holds_with(factor, worst)}" for factor, best, worst in factors),
    ]


def cell(finding: Finding) -> str:
    mark = {HOLDS: "✓", FAILS: "✗"}.get(finding.verdict(), "?")
    return f"{finding.measured.value:{finding.form}}&nbsp;{mark}"


def sections(lab: Lab, by_default: dict[Claim, Finding]) -> dict[str, str]:
    runs = runs_by_reading(lab)
    findings = {claim: {reading: claim.finding(lab, run) for reading, run in runs.items()} for claim in CLAIMS}
    verdicts = [[finding.verdict() for finding in row.values()] for row in findings.values()]
    holding = [under_one.count(HOLDS) for under_one in zip(*verdicts, strict=True)]
    highest = max(top(run[key].curves) for run in runs.values() for key in GREY_CONDITIONS)
    lab.expect("No reading rescues the paper", 2 * max(holding) < len(CLAIMS))
    lab.expect("Under no reading does a condition clearly reach 0.5", all(f.lacks_control for f in findings[CLAIMS[10]].values()))
    return {
        **{f"holds_{n}": str(row.count(HOLDS)) for n, row in enumerate(verdicts, 1)},
        **{f"fails_{n}": str(row.count(FAILS)) for n, row in enumerate(verdicts, 1)},
        "highest_grey": f"{highest:.2f}",
        "readings_tally": tally([overall(row) for row in verdicts]),
        "holding_range": f"{min(holding)} to {max(holding)}",
        "readings_verdicts": table(
            ["", "Claim", "Under our defaults", "Holds under", "Fails under", "Verdict", "Decided by (holds–fails)"],
            (
                [n, claim.text, by_default[claim].verdict().strip("*"), *summary(claim, row)]
                for n, (claim, row) in enumerate(findings.items(), 1)
            ),
        ),
        "readings_design": table(
            ["", *(factor.capitalize() for factor in Reading._fields), "Claims that hold", *map(title, CONDITIONS)],
            (
                [
                    f"R{n}",
                    *reading,
                    holding[n - 1],
                    *(f"{top(run[key].curves):.2f}, {mean_best(run[key].curves):.2f}" for key in CONDITIONS),
                ]
                for n, (reading, run) in enumerate(runs.items(), 1)
            ),
        ),
        "readings_measures": table(
            ["Claim", "True for", *(f"R{n}" for n in range(1, len(runs) + 1))],
            ([n, claim.true_for.text(), *map(cell, row.values())] for n, (claim, row) in enumerate(findings.items(), 1)),
        ),
    }
