"""`unbraid explain`: prints what the two readable linkers have learnt."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import Format, OutputFormat
from bot.cli.tables import Row, print_rows

if TYPE_CHECKING:
    from engine.links.published.decision_tree import DecisionTree
    from engine.links.published.kernel_forest import KernelForest

_TREE_LEGEND = """\
Of a message and an earlier one, its possible parent:
  ACTS  how often their two dialogue acts are linked, from the tables above
  NUM   how many members have spoken lately
  DIS   how many messages back the parent lies
  FREQ  the author's share of the NUM + 3 messages before the parent
A message is linked to its likeliest parent among those whose rule says "link"."""


class Readable(StrEnum):
    FOREST = "kernel-forest"
    TREE = "decision-tree"


def explain(
    linker: Readable,
    output: OutputFormat = Format.TEXT,
    weights: Annotated[Path | None, typer.Option(help="Weights from `train --linker`.")] = None,
) -> None:
    """Print the forest's feature importances, or the decision trees' rules."""
    from engine.links.published.catalog import load_weights
    from engine.links.published.decision_tree import DecisionTree
    from engine.links.published.kernel_forest import KernelForest

    if linker is Readable.FOREST:
        _print_importances(load_weights(KernelForest, weights), output)
    else:
        _print_rules(load_weights(DecisionTree, weights), output)


def _print_importances(forest: "KernelForest", output: Format) -> None:
    from engine.links.published.kernel_forest import GROUPS

    shares = {name: 100 * share for name, share in forest.importances().items()}
    groups = {name: group for group, names in GROUPS.items() for name in names}
    rows: list[Row] = [
        {"feature": name, "group": groups[name], "importance": shares[name]}
        for name in sorted(shares, key=lambda name: -shares[name])
    ]
    totals = (f"{group} {sum(shares[n] for n in names):.1f}" for group, names in GROUPS.items())
    headings = {"feature": "Feature", "group": "Group", "importance": "Importance"}
    print_rows(rows, headings, output, f"Gini importances in percent: {', '.join(totals)}.")


def _print_rules(tree: "DecisionTree", output: Format) -> None:
    from engine.acts.act import Act
    from engine.links.published.linker import ACTS

    # The tagger never says "answer", which depends on the very link that is being sought.
    acts = [(at, str(act)) for at, act in enumerate(ACTS) if act is not Act.ANSWER]
    rules = tree.rules()
    for speaker, table in zip(rules, 100 * tree.weights["act_pairs"].astype(float), strict=True):
        rows: list[Row] = [
            {"tree": speaker, "parent": parent, **{act: table[p, at] for at, act in acts}}
            for p, parent in acts
        ]
        headings = {"parent": f"ACTS %, after\n{speaker}'s", **{act: act[:4] for _, act in acts}}
        print_rows(rows, headings, output)
    for speaker, leaves in rules.items():
        rows = [
            {
                "tree": speaker,
                "rule": "; ".join(rule.conditions) or "always",
                "chance": 100 * rule.chance,
                "verdict": "link" if rule.links else "none",
            }
            for rule in leaves
        ]
        headings = {"chance": "Linked %", "verdict": "Says", "rule": f"A parent by {speaker}, if"}
        print_rows(rows, headings, output)
    if output is Format.TEXT:
        typer.echo(_TREE_LEGEND)
