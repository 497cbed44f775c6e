"""`moodgraph report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from moodgraph.analysis.trend import Period
from moodgraph.cli.evaluate import Checked, PredictionColumn, print_figures
from moodgraph.cli.model_choice import AnyLanguage, OptionalModel, optional_model
from moodgraph.cli.options import AsJson, LabelColumn, LabelMap, TargetColumn, Targets, Tasks
from moodgraph.cli.output import print_json
from moodgraph.cli.reading import reads_files
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions
from moodgraph.labels import parse_label_map


@reads_files
def report(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Posts, scored or not.")],
    reading: ReadOptions,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The page, an .html file.")] = None,
    model: OptionalModel = None,
    tasks: Tasks = None,
    target: Targets = None,
    target_column: TargetColumn = None,
    prediction_column: PredictionColumn = None,
    checked: Checked = None,
    label_column: LabelColumn = None,
    label_map: LabelMap = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Also give shares by this column. May be repeated."),
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Sets the days, as in Europe/Paris. UTC by default.")
    ] = None,
    period: Annotated[
        Period | None, typer.Option(help="The step over time. By default it follows the posts.")
    ] = None,
    topics: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many topics to find, or 0 for none. By default up to 12."),
    ] = None,
    no_quotes: Annotated[bool, typer.Option("--no-quotes", help="Quote no post.")] = False,
    title: Annotated[str | None, typer.Option(help="The heading. By default the files' names.")] = None,
    accounts: Annotated[
        str | None, typer.Option(metavar="FILE", help="Stances from `moodgraph accounts`.")
    ] = None,
    edges: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="More edges for the accounts' network. May be repeated."),
    ] = None,
    show_names: Annotated[
        bool, typer.Option("--show-names", help="Name the accounts of --accounts.")
    ] = False,
    tables: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the figures as CSV files.")
    ] = None,
    as_json: AsJson = False,
    any_language: AnyLanguage = False,
) -> None:
    """Write one page, which opens offline, on how the posts feel, about what and since when.

    Example: moodgraph report posts.csv -o report.html --by topic --checked sheet.xlsx
    """
    from moodgraph.report.figures import report_figures
    from moodgraph.report.page import check_page
    from moodgraph.report.report_page import write_report
    from moodgraph.report.tables import write_tables

    inputs, notices = (
        [
            *files,
            *(checked or []),
            *filter(None, [accounts]),
            *(edges or []),
            *map(str, reading.other_inputs()),
        ],
        Notices(),
    )
    if output is not None:
        check_page(output, inputs)
    elif title is not None:
        raise InputError("`title` heads the page. Add -o report.html, or leave it out.")
    figures = report_figures(
        files,
        model=optional_model(model, any_language, with_target=bool(target) or target_column is not None),
        model_name=Path(model.removeprefix("bundled:")).absolute().name if model else None,
        tasks=tasks or None,
        target=target or None,
        target_column=target_column,
        prediction_column=prediction_column,
        reading=reading,
        timezone=timezone,
        period=period,
        by=by or (),
        topics=topics,
        quotes=not no_quotes,
        checked=checked or None,
        label_column=label_column,
        label_map=parse_label_map(label_map),
        accounts=accounts,
        edges=edges or (),
        show_names=show_names,
        notices=notices,
        verbose=True,
    )
    if tables is not None:
        write_tables(figures, tables, inputs)
    if output is not None:
        write_report(figures, output, title, inputs)
    if as_json:
        print_json(figures)
    else:
        print_figures(figures)
    lines = [
        notices.summary("Counted", figures["counts"]["counted"]),
        figures.get("unscored_languages", {}).get("notice"),
        not checked and "These shares are unchecked. To correct them, see `moodgraph sample`.",
        f"Wrote {output}." if output else "Add -o report.html for the page.",
    ]
    print(*filter(None, lines), sep="\n", file=sys.stderr)
