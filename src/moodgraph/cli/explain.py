"""`moodgraph explain`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from moodgraph.cli.model_choice import AnyLanguage, chosen_model
from moodgraph.cli.options import AsJson, ModelName, ModelSettings
from moodgraph.cli.output import print_json, print_table, printable
from moodgraph.errors import InputError
from moodgraph.scoring.explanation import Explanation, in_line, shaded_pieces

_SHOWN_EDGES = 12
# Dark text on these reads on any terminal, and blue against orange reads for colour-blind people.
_SUPPORTS, _OPPOSES = (195, 153, 75), (230, 223, 215)


def _print_text(explanation: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.text import Text

    text = Text()
    for piece, shade in shaded_pieces(explanation):
        colour = (_SUPPORTS if shade > 0 else _OPPOSES)[min(int(abs(shade) * 3), 2)]
        text.append(printable(piece), f"color(16) on color({colour})" if shade else None)
    Console().print(text, soft_wrap=True)


def _print_graph(graph: dict[str, Any]) -> None:
    words = [in_line(printable(node["word"])) for node in graph["nodes"]]
    relations: dict[str, list[str]] = {}
    for edge in graph["edges"]:
        mutual = "K" not in edge["relation"]
        if not mutual or edge["source"] < edge["target"]:
            pair = f"{words[edge['source']]} {'<->' if mutual else '->'} {words[edge['target']]}"
            relations.setdefault(edge["relation"], []).append(pair)
    part = "" if graph["complete"] else " of the post's start"
    print(f"Graph{part} (K keyword, H hashtag, M mention), nodes: {len(words)}")
    for relation, pairs in relations.items():
        print(f"  {relation}  " + ", ".join(pairs[:_SHOWN_EDGES]) + ", ..." * (len(pairs) > _SHOWN_EDGES))


def _print_explanation(explanation: Explanation) -> None:
    _print_text(explanation)
    chances, effects = explanation.tables()
    listed = ", ".join(f"{printable(label)} {chance:.1%}" for label, chance in chances.rows)
    print(f"\n{printable(chances.header[0])}: {listed}\n")
    print_table(list(map(str, effects.header)), effects.rows)
    print()


def explain(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The post, or - for standard input.")],
    model: ModelName = None,
    tasks: Annotated[
        list[str] | None,
        typer.Option(
            "--tasks", "--task", metavar="A,B", help="Explain these tasks, or all, instead of the first."
        ),
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="Measure the effects on this label, not the likeliest.")
    ] = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="NAME[=ALIAS,...]", help="Explain the feeling toward this.")
    ] = None,
    as_json: AsJson = False,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the post's graph, as .png, .svg or .pdf.")
    ] = None,
    any_language: AnyLanguage = False,
    settings: ModelSettings = None,
) -> None:
    """Show which tokens decided a post's prediction, and the post's graph.

    Example: moodgraph explain "Lovely bikes, awful app #update" --picture graph.png
    """
    scorer = chosen_model(model, any_language, settings, with_target=bool(target))
    # With `all`, the language is passed over: it has no probability that a token could move.
    asked = scorer.query(tasks, target or None).tasks or [scorer.task("language")]
    if len(asked) > 1 and (picture or label):
        raise InputError("`picture` and `label` are for one task. Give `tasks` a single one.")
    post = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text
    explanations = [
        scorer.explain(post, task=task.name, label=label, target=target if task.takes_target else None)
        for task in asked
    ]
    if picture is not None:
        from moodgraph.report.graph_picture import write_graph_picture

        write_graph_picture(picture, explanations[0])
    if as_json:
        print_json(explanations if len(explanations) > 1 else explanations[0])
        return
    for explanation in explanations:
        _print_explanation(explanation)
    _print_graph(explanations[0]["graph"])
