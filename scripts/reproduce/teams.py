"""The claims of Balch's "Social Entropy", and whether diversity wins games."""

import math
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import correlation, fmean

import behaviour
from evidence import FAILS, HOLDS, Estimate, Finding, Range, Z, bootstrap, judge, proportion, ratio, table
from lab import Lab, Row

CONTROL, FORWARDS = "gb gm gm gm", "gm gm gm gm"
POLICIES = [ahead + behind for ahead in "mgb" for behind in "mgb"]
RECENT = 20  # the games on which a learning team is judged, as in `brood compare`
MOST = Range(0.5)


def share(games: Sequence[Row]) -> float:
    scored, conceded = (sum(game[side] for game in games) for side in ("scored", "conceded"))
    return float(scored / (scored + conceded)) if scored + conceded else 0.5


def entropy_of_castes(lab: Lab, *sizes: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "robots.csv")
        path.write_text("".join(f"{caste}\n" * size for caste, size in enumerate(sizes)))
        return float(lab.rows("diversity", "--vectors", str(path), "--json")[0]["entropy"])


def worked_examples(lab: Lab) -> str:
    def measure(*policies: str) -> Row:
        return lab.rows("diversity", *policies, "--json")[0]

    exact = [
        ("The goalie and the forward differ by", 1, measure("gb", "gm")["difference"][0][1]),
        ("The largest difference of two policies is", 2, max(map(max, measure(*POLICIES)["difference"]))),
        ("The control team's entropy is", 0.811, measure(CONTROL)["entropy"]),
        ("A homogeneous team's entropy is", 0, measure(FORWARDS)["entropy"]),
    ]
    rows = [(f"{claim} {paper}", f"{value:.6f}", round(value, 3) == paper) for claim, paper, value in exact]
    even, lopsided = entropy_of_castes(lab, 50, 50), entropy_of_castes(lab, 99, 1)
    rows.append(("Castes of 50 and 50 are more diverse than 99 and 1", f"{even:.6f} and {lopsided:.6f}", even > lopsided))
    lab.expect("Balch's worked examples all hold", all(true for _, _, true in rows))
    return table(
        ["Claim", "Measured", "Verdict"],
        ([claim, value, HOLDS if true else FAILS] for claim, value, true in rows),
    )


def converged(games: list[Row]) -> bool:
    return len({game["policies"] for game in games[-RECENT:]}) == 1


def recent_share(games: list[Row]) -> float:
    return share(games[-RECENT:])


def final_entropy(games: list[Row]) -> float:
    return float(games[-1]["entropy"])


def learners_table(groups: dict[str, list[list[Row]]]) -> str:
    return table(
        ["Teams", f"Share of points in the last {RECENT} games", "Final entropy", "Converged", "Homogeneous"],
        (
            [
                name,
                bootstrap(fmean, list(map(recent_share, teams))).text(".1%"),
                bootstrap(fmean, list(map(final_entropy, teams))).text(),
                sum(map(converged, teams)),
                sum(final_entropy(games) == 0 for games in teams),
            ]
            for name, teams in groups.items()
        ),
    )


def learning(lab: Lab) -> dict[str, str]:
    def histories(*sets: str) -> list[list[list[Row]]]:
        name = lab.run("social-entropy", [*sets, "replications=100"], ["replications=4", "games=3", "points=1"])
        return list(lab.histories(name, "games").values())

    rewards = dict(zip(("global", "local"), histories(), strict=True))
    (untrained,) = histories("name=no-learning", "reward=global", "learning_rate=0")

    def most(claim: str, measure: str, reward: str, test: Callable[[list[Row]], bool]) -> Finding:
        return Finding(claim, f"share of teams {measure}", MOST, proportion([test(games) for games in rewards[reward]]))

    def gain(claim: str, measure: str, reward: str, value: Callable[[list[Row]], float]) -> Finding:
        gains = [value(learned) - value(kept) for learned, kept in zip(rewards[reward], untrained, strict=True)]
        return Finding(claim, f"{measure}, with − without learning", Range(0), bootstrap(fmean, gains))

    spread = bootstrap(lambda a, b: ratio(fmean(a), fmean(b)), behaviour.spreads(lab, CONTROL), behaviour.spreads(lab, FORWARDS))
    improve = [gain(f"They improve, under {r} reward", "share of points", r, recent_share) for r in rewards]
    diversify = gain("It makes them more diverse than they start", "entropy", "global", final_entropy)
    lab.expect("His learners improve under both rewards", all(finding.verdict() == HOLDS for finding in improve))
    lab.expect("Global reward leaves teams less diverse than they start", diversify.verdict() == FAILS)
    claims = judge(
        [
            *(
                most(f"Learners converge, under {r} reward", f"unchanged in their last {RECENT} games", r, converged)
                for r in rewards
            ),
            *improve,
            Finding(
                "A heterogeneous team spreads out more than a homogeneous one",
                f"distance between team-mates, `{CONTROL}` / `{FORWARDS}`",
                Range(1),
                spread,
            ),
            most(
                "Global reward gives heterogeneous teams †",
                "with entropy above 0",
                "global",
                lambda games: final_entropy(games) > 0,
            ),
            diversify,
            most("Local reward gives identical policies †", "with entropy 0", "local", lambda games: final_entropy(games) == 0),
        ]
    )
    groups = {"No learning": untrained} | {f"{reward.capitalize()} reward": teams for reward, teams in rewards.items()}
    return {
        "learning_claims": claims,
        "learners": learners_table(groups),
        **{f"converged_{r}": str(sum(map(converged, teams))) for r, teams in rewards.items()},
        "mixed_global": str(sum(final_entropy(games) > 0 for games in rewards["global"])),
        "alike_local": str(sum(final_entropy(games) == 0 for games in rewards["local"])),
    }


def lead(first: Row, second: Row) -> Estimate:
    """Returns the difference of two teams' shares, with points taken as independent."""
    variance = sum(share([t]) * (1 - share([t])) / max(1, t["scored"] + t["conceded"]) for t in (first, second))
    difference, reach = share([first]) - share([second]), Z * math.sqrt(variance)
    return Estimate(difference, difference - reach, difference + reach)


def best(teams: list[Row]) -> Row:
    """Returns the team with the greatest goal difference, as brood ranks them."""
    return min(teams, key=lambda team: (team["conceded"] - team["scored"], -share([team]), team["team"]))


def census(lab: Lab) -> dict[str, str]:
    name = lab.run("soccer-census", [], ["points=1"])
    teams = sorted(lab.read("export", name, "--table", "teams"), key=lambda team: -share([team]))
    levels: dict[float, list[Row]] = defaultdict(list)
    for team in teams:
        levels[round(team["entropy"], 3)].append(team)
    points = [(team["entropy"], share([team])) for team in teams]
    r = bootstrap(lambda sample: correlation(*zip(*sample, strict=True)), points)
    best_mixed, best_alike = best([team for team in teams if team["entropy"] > 0]), best(levels[0])
    findings = [
        Finding("More diverse teams take more points, on average", "correlation of entropy and share", Range(0), r),
        Finding(
            "Diversity is most of what wins",
            "that correlation, squared",
            MOST,
            bootstrap(lambda sample: correlation(*zip(*sample, strict=True)) ** 2, points),
        ),
        Finding(
            "The best team is heterogeneous",
            f"share of `{best_mixed['team']}` − that of `{best_alike['team']}`",
            Range(0),
            lead(best_mixed, best_alike),
        ),
    ]
    lab.expect("Diversity explains little of which soccer teams win", findings[1].verdict() == FAILS)
    by_level = table(
        ["Entropy", "Teams", "Mean share", "Beat the control team", "Best team", "Its share"],
        (
            [
                f"{entropy:.3f}",
                len(level),
                bootstrap(fmean, [share([t]) for t in level]).text(".1%"),
                sum(share([t]) > 0.5 for t in level),
                f"`{best(level)['team']}`",
                f"{share([best(level)]):.1%}",
            ]
            for entropy, level in sorted(levels.items())
        ),
    )
    return {"census_claims": judge(findings), "census_levels": by_level, "explained": f"{r.value**2:.0%}"}


def sections(lab: Lab) -> dict[str, str]:
    return {"worked_examples": worked_examples(lab), **learning(lab), **census(lab)}
