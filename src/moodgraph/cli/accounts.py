"""`moodgraph accounts`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from moodgraph.accounts.api import graph_output, open_inputs
from moodgraph.accounts.data.pseudonyms import KEY_VARIABLE
from moodgraph.accounts.data.seeds import parse_seed_tags
from moodgraph.accounts.settings import (
    DEPARTURES,
    METHODS,
    PRIORS,
    REPRESENTATIONS,
    WORD_MODELS,
    Settings,
    parse_methods,
)
from moodgraph.cli.options import AsJson, LabelColumn, LabelMap, RawText, Seed
from moodgraph.cli.output import print_json, table_output
from moodgraph.cli.reading import reads_files
from moodgraph.display import printable
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions
from moodgraph.labels import parse_label_map


def _paper(help: str, *names: str, metavar: str | None = None, default: object = None) -> Any:
    """None stands for an option that was not given, so its default is only shown."""
    shown: bool | str = False if default is None else str(default)
    return typer.Option(
        *names, help=help, metavar=metavar, show_default=shown, rich_help_panel="The paper's methods"
    )


def _tell(line: str) -> None:
    print(printable(line), file=sys.stderr)


def _show_summary(figures: dict[str, Any]) -> None:
    for target in figures["targets"]:
        about = f" for {target['target']}" if target["target"] else ""
        _tell(f"Labelled{about}: " + ", ".join(f"{label} {n:,}" for label, n in target["labelled"].items()))
        if weights := sorted(target["relation_weights"].items(), key=lambda pair: -pair[1]):
            _tell("  Relation weights: " + ", ".join(f"{name} {weight:.2f}" for name, weight in weights))
        if estimate := target["cross_validated"]:
            low, high = estimate["intervals"]["macro_f1"]
            _tell(
                f"  Cross-validated{', against the weak labels' if figures['weak_labels'] else ''}: "
                f"accuracy {estimate['accuracy']:.1%}, "
                f"macro F1 {estimate['macro_f1']:.1%} (95% interval {low:.1%} to {high:.1%})"
            )
        else:
            _tell("  The labels are too few to estimate quality or to calibrate. Label more of each stance.")


@reads_files
def accounts(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="Exports, or tables of posts with authors.")
    ],
    labels: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The known stances: account, label and perhaps target."),
    ] = None,
    edges: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Edges beyond those in the posts: source, target, relation, weight."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="csv, tsv, jsonl, parquet or xlsx.")
    ] = None,
    method: Annotated[
        str,
        typer.Option(
            "--method", "--methods", metavar="NAME", help=f"{', '.join(METHODS)}. With --folds: A,B or all."
        ),
    ] = "auto",
    folds: Annotated[
        int | None,
        typer.Option(min=2, metavar="K", help="Cross-validate the methods, and print their figures."),
    ] = None,
    seed_tags: Annotated[
        list[str] | None,
        typer.Option(metavar="STANCE=#TAG,...", help="Weak labels from hashtags: 'for=#a,#b' 'against=#c'."),
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[=ALIAS,...]",
            help="Also learn from the posts' feeling toward this. May be repeated.",
        ),
    ] = None,
    post_vectors: Annotated[
        bool | None, typer.Option("--post-vectors", help="Also learn from the vectors of the accurate model.")
    ] = None,
    graph: Annotated[
        Path | None, typer.Option(metavar="OUT.gexf", help="Export the network for Gephi.")
    ] = None,
    pseudonymise: Annotated[
        bool,
        typer.Option(
            "--pseudonymise", "--pseudonymize", help=f"Hash account names, with the key in {KEY_VARIABLE}."
        ),
    ] = False,
    all_accounts: Annotated[
        bool, typer.Option("--all-accounts", help="Also list the accounts that occur only in edges.")
    ] = False,
    prior: Annotated[
        str, typer.Option(metavar="|".join(PRIORS), help="Favour rare stances, or keep the labels' rates.")
    ] = Settings.prior,
    seed: Seed = Settings.seed,
    as_json: AsJson = False,
    raw_text: RawText = False,
    account_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The labels' accounts.")
    ] = None,
    target_column: Annotated[str | None, typer.Option(metavar="COLUMN", help="The labels' targets.")] = None,
    label_column: LabelColumn = None,
    label_map: LabelMap = None,
    theta: Annotated[
        float | None, _paper("The weight of the reconstruction loss.", default=Settings.theta)
    ] = None,
    words: Annotated[
        int | None, _paper("How many of the commonest words to keep.", default=Settings.words)
    ] = None,
    embedding_length: Annotated[
        int | None, _paper("The length of an account's embedding.", default=Settings.embedding_length)
    ] = None,
    word_model: Annotated[
        str | None,
        _paper("How word vectors are learned.", metavar="|".join(WORD_MODELS), default=Settings.word_model),
    ] = None,
    representation: Annotated[
        str | None,
        _paper(
            "How an account's words are put together.",
            metavar="|".join(REPRESENTATIONS),
            default=Settings.representation,
        ),
    ] = None,
    language: Annotated[
        str | None, _paper("For stop words and stems, as in it. Detected by default.", metavar="CODE")
    ] = None,
    paper: Annotated[
        bool | None, _paper("Use the paper's own form, without what the default adds.", "--paper")
    ] = None,
    without: Annotated[
        list[str] | None,
        _paper(f"Leave out some of those additions: {', '.join(DEPARTURES)}.", metavar="NAME,..."),
    ] = None,
    own_text: Annotated[
        bool | None, _paper("Keep the path for an account's own text, also with --paper.", "--own-text")
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Predict each account's stance from its posts and its network.

    Example: moodgraph accounts posts.csv --labels labels.csv --edges edges.csv -o stances.csv
    """
    methods = parse_methods(method)
    if len(methods) > 1 and folds is None:
        raise InputError("Several methods can only be compared. Add --folds 5, or name one method.")
    # An option takes one word, so the other sides of `--seed-tags for=#a against=#b` arrive among the files.
    sides = [file for file in files if seed_tags and "=" in str(file) and not file.exists()]
    files = [file for file in files if file not in sides]
    tags = parse_seed_tags([*(seed_tags or []), *map(str, sides)])
    if not files:
        raise InputError("There is no file of posts. Name one, as in: moodgraph accounts posts.csv")
    if as_json and output is None and folds is None:
        raise InputError("--json prints the summary where the accounts would go. Save those with -o FILE.")
    if folds and not output and (all_accounts or raw_text):
        flag = "--all-accounts" if all_accounts else "--raw-text"
        raise InputError(f"{flag} is for the table of accounts, which --folds replaces. Add -o FILE.")

    notices, figures = Notices(), dict[str, Any]()
    inputs = [*files, *(edges or []), *([labels] if labels else []), *map(Path, reading.other_inputs())]
    with ExitStack() as outputs:
        network = outputs.enter_context(graph_output(graph, inputs))
        write = outputs.enter_context(table_output(output, inputs, raw_text)) if output or not folds else None
        dataset, settings = open_inputs(
            files,
            labels,
            edges,
            methods,
            notices,
            seed_tags=tags,
            pseudonymise=pseudonymise,
            reading=reading,
            account_column=account_column,
            label_column=label_column,
            target_column=target_column,
            label_map=parse_label_map(label_map),
            seed=seed,
            prior=prior,
            target=target or None,
            post_vectors=post_vectors,
            theta=theta,
            words=words,
            embedding_length=embedding_length,
            word_model=word_model,
            representation=representation,
            language=language,
            paper=paper,
            without=without or None,
            own_text=own_text,
        )
        # These need the train extra, which `open_inputs` has checked.
        from moodgraph.accounts.evaluation import comparison_table, cross_validate
        from moodgraph.accounts.export.gexf import write_gexf
        from moodgraph.accounts.prediction import accounts_table, predict, summary

        found = dataset.graph
        links = sum(relation.nnz for relation in found.relations.values())
        read = notices.summary("Read", len(found.authors), f"{found.subjects:,} accounts and {links:,} edges")
        if folds:
            figures = {"folds": folds, "methods": cross_validate(dataset, methods, folds, settings)}
        if write or network:
            predictions = predict(dataset, methods[0], settings)
            figures |= summary(dataset, predictions, methods[0])
            if write:
                write(accounts_table(dataset, predictions, all_accounts))
            if network:
                write_gexf(dataset, predictions, network)
    for line in read.splitlines():
        _tell(line)
    if "targets" in figures:
        _show_summary(figures)
    if as_json:
        print_json(figures)
    elif folds:
        with table_output(None) as write:
            write(comparison_table(figures["methods"]))
