"""`moodgraph explain`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from moodgraph.cli.model_choice import AnyLanguage, chosen_model
from moodgraph.cli.options import AsJson, ModelName, ModelSettings
from moodgraph.cli.output import print_json, print_table, printable

_SHOWN_TOKENS, _SHOWN_EDGES = 10, 12
# Dark text on these reads on any terminal, and blue against orange reads for colour-blind people.
_SUPPORTS, _OPPOSES = (195, 153, 75), (230, 223, 215)


def _print_text(explanation: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.text import Text

    from moodgraph.scoring.explain import shaded_pieces

    text = Text()
    for piece, shade in shaded_pieces(explanation):
        colour = (_SUPPORTS if shade > 0 else _OPPOSES)[min(int(abs(shade) * 3), 2)]
        text.append(printable(piece), f"color(16) on color({colour})" if shade else None)
    Console().print(text, soft_wrap=True)


def _print_graph(graph: dict[str, Any]) -> None:
    words = [printable(node["word"]) for node in graph["nodes"]]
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


def _print_explanation(explanation: dict[str, Any]) -> None:
    _print_text(explanation)
    ranked = sorted(explanation["probabilities"].items(), key=lambda pair: -pair[1])
    print("\n" + ", ".join(f"{printable(label)} {chance:.1%}" for label, chance in ranked) + "\n")
    strongest = sorted(explanation["tokens"], key=lambda token: -abs(token["effect"]))[:_SHOWN_TOKENS]
    print_table(
        ["token", f"effect on {explanation['prediction']}"],
        [[token["token"], f"{token['effect']:+.3f}"] for token in strongest],
    )
    print()
    _print_graph(explanation["graph"])


def explain(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The post, or - for standard input.")],
    model: ModelName = None,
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
    scorer = chosen_model(model, any_language, settings)
    explanation = scorer.explain(
        sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text
    )
    if picture is not None:
        from moodgraph.report.graph_picture import write_graph_picture

        write_graph_picture(picture, explanation)
    (print_json if as_json else _print_explanation)(explanation)
