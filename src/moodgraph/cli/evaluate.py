"""`moodgraph evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from moodgraph.analysis import evaluation
from moodgraph.cli.labelled import label_cells, read_whole
from moodgraph.cli.model_choice import AnyLanguage, optional_model
from moodgraph.cli.options import AsJson, LabelColumn, LabelMap, ModelSettings
from moodgraph.cli.output import print_json, print_table
from moodgraph.cli.reading import reads_files, show_notices
from moodgraph.io import Notices, ReadOptions, stream_posts
from moodgraph.labels import parse_label_map
from moodgraph.scoring.model import DEFAULT_MODEL, Model, load
from moodgraph.stats.metrics import HEADLINE

Checked = Annotated[
    str | None,
    typer.Option(metavar="SHEET", help="A labelled random sample of the posts, to correct shares."),
]


def print_figures(figures: dict[str, Any]) -> None:
    print_table(
        [f"{figures['posts']:,} posts", "value", "95% interval"],
        [
            *(
                [title, f"{figures[name]:.1%}", "{:.1%} to {:.1%}".format(*figures["intervals"][name])]
                for name, title in zip(HEADLINE, ["accuracy", "macro recall", "macro F1"], strict=True)
            ),
            ["calibration error", figures["calibration_error"], None],
        ],
    )
    print()
    print_table(
        ["label", "precision", "recall", "F1", "posts"],
        [
            [label, *(f"{row[name]:.1%}" for name in ("precision", "recall", "f1")), f"{row['support']:,}"]
            for label, row in figures["per_class"].items()
        ],
    )
    print()
    print_table(
        ["label \\ predicted", *figures["labels"]],
        [[label, *row] for label, row in zip(figures["labels"], figures["confusion"], strict=True)],
    )


def print_shares(shares: list[dict[str, Any]]) -> None:
    titles = {
        "model": "model's share",
        "labelled": "labels alone (95% interval)",
        "corrected": "corrected (95% interval)",
    }
    shown = [name for name in titles if name in shares[0]]

    def cell(share: dict[str, Any], name: str) -> str:
        ends = (
            f" ({share[f'{name}_low']:.1%} to {share[f'{name}_high']:.1%})" if f"{name}_low" in share else ""
        )
        return f"{share[name]:.1%}{ends}"

    print_table(
        ["label", *(titles[name] for name in shown)],
        [[share["label"], *(cell(share, name) for name in shown)] for share in shares],
    )


def _on_labelled_file(
    files: list[str], reading: ReadOptions, model: Model, label_column: str | None, renamed: dict[str, str]
) -> dict[str, Any]:
    from moodgraph.analysis.checked import how_drawn

    table, texts = read_whole(files, reading)
    figures = evaluation.evaluate(texts, label_cells(table, label_column), model, renamed)
    uncertain, population = how_drawn(table)
    if uncertain:
        typer.echo("These posts were picked for being hard, so the figures understate the model.", err=True)
    elif population:
        figures["shares"] = evaluation.sample_shares(figures, population)
    if not uncertain and (population or figures["unlabelled"]):
        hint = "For corrected shares from a random sample, run: moodgraph evaluate POSTS --checked SAMPLE"
        typer.echo(hint, err=True)
    return figures


def _on_checked_sheet(
    files: list[str],
    reading: ReadOptions,
    model: Model | None,
    label_column: str | None,
    renamed: dict[str, str],
    checked: str,
) -> dict[str, Any]:
    from moodgraph.analysis.checked import read_sheet, share_figures
    from moodgraph.analysis.scored_posts import gather_opinions, posts_with_progress

    notices = Notices()
    sheet = read_sheet(checked, reading, notices, label_column, renamed)
    opinions = gather_opinions(posts_with_progress(stream_posts(files, reading, notices)), model)
    found = share_figures(opinions, sheet)
    show_notices(notices)
    typer.echo(f"The shares are of {len(opinions.posts):,} distinct posts, without reposts.", err=True)
    return {**found["checked"], "population": len(opinions.posts), "shares": found["shares"]}


@reads_files
def evaluate(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Posts with labels; with --checked, all the posts.")
    ],
    reading: ReadOptions,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            "-m",
            metavar="NAME_OR_DIR",
            help="A bundled model or a model folder.",
            show_default=DEFAULT_MODEL,
        ),
    ] = None,
    label_column: LabelColumn = None,
    label_map: LabelMap = None,
    checked: Checked = None,
    page: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also draw the results.")] = None,
    as_json: AsJson = False,
    any_language: AnyLanguage = False,
    settings: ModelSettings = None,
) -> None:
    """Measure a model against the file's labels, or correct its shares with a checked sample.

    Example: moodgraph evaluate labelled.csv --label-map 0=negative,4=positive
    """
    inputs, renamed = [*files, *filter(None, [checked])], parse_label_map(label_map)
    if page is not None:
        from moodgraph.report.page import check_page

        check_page(page, inputs)
    scorer = optional_model(model, any_language, settings)
    if checked is None:
        scorer = scorer or load()
        figures = _on_labelled_file(files, reading, scorer, label_column, renamed)
    else:
        figures = _on_checked_sheet(files, reading, scorer, label_column, renamed, checked)
    if page is not None:
        from moodgraph.report.training_page import write_training_page

        name = Path(model or DEFAULT_MODEL).absolute().name if scorer else "Results on the checked posts"
        write_training_page(page, {name: (scorer.manifest if scorer else {}) | {"metrics": figures}}, inputs)

    (print_json if as_json else print_figures)(figures)
    if "shares" in figures and not as_json:
        print()
        print_shares(figures["shares"])
    reasons = {
        "unlabelled": "rows without a label",
        "unscored": "unscored",
        "unmatched": "not among the posts",
    }
    if left_out := [f"{figures[name]:,} {reason}" for name, reason in reasons.items() if figures.get(name)]:
        typer.echo(f"Not measured: {', '.join(left_out)}.", err=True)
