"""The paper's open question: whether one gene a neuron does as well as one a synapse."""

from claims import SUCCESS, UNCHANGED
from curves import against, top
from evidence import Finding, Range, bootstrap, judge, table
from lab import Lab, Row
from runs import HIDDEN_PLASTIC, LIGHT_PLASTIC, Key, Run, by_key, compare, label, results, tested, title, winner


def claims(synapse: Run, node: Run) -> str:
    return judge(
        [
            Finding(
                "Plastic with node encoding does the harder task",
                "top line",
                Range(SUCCESS),
                bootstrap(top, node[HIDDEN_PLASTIC].curves),
            ),
            Finding(
                "It does it as well as with synapse encoding",
                "top lines, node / synapse",
                Range(UNCHANGED.low),
                against(top, node[HIDDEN_PLASTIC].curves, synapse[HIDDEN_PLASTIC].curves),
            ),
            Finding(
                "On light switching, the smaller search space helps plastic",
                "top lines, node / synapse",
                Range(1),
                against(top, node[LIGHT_PLASTIC].curves, synapse[LIGHT_PLASTIC].curves),
            ),
        ]
    )


def comparisons(lab: Lab, synapse: Run, node: Run) -> dict[Key, Row]:
    return {
        key: compare(lab, *dict.fromkeys(run[key].experiment for run in (synapse, node)), condition=label(key)) for key in node
    }


def node_ever_wins(lab: Lab, synapse: Run, node: Run) -> bool:
    return any(winner(comparison, "synapse", "node") == "node" for comparison in comparisons(lab, synapse, node).values())


def fresh_pairs(lab: Lab, synapse: Run, node: Run) -> str:
    rows = ([title(key), *tested(comparison, "synapse", "node")] for key, comparison in comparisons(lab, synapse, node).items())
    return table(["Condition", "Synapse", "Node", "p", "A", "Outcome"], rows)


def sections(lab: Lab, paper: Run) -> dict[str, str]:
    node = by_key(results(lab, "encodings", "name=node-encoding", "encoding=node"))
    both = results(lab, "encodings-equal-flips")
    equal = [by_key([result for result in both if result.row["encoding"] == encoding]) for encoding in ("synapse", "node")]
    lab.expect("Node encoding wins only at unequal flips", node_ever_wins(lab, paper, node) and not node_ever_wins(lab, *equal))
    return {
        "node_claims": claims(paper, node),
        "node_pairs": fresh_pairs(lab, paper, node),
        "equal_flips_claims": claims(*equal),
        "equal_flips_pairs": fresh_pairs(lab, *equal),
    }
