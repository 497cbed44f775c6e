"""`moodgraph accounts`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import polars as pl
import typer

from moodgraph.accounts.given import LabelOptions
from moodgraph.accounts.pseudonyms import KEY_VARIABLE, pseudonym_key
from moodgraph.accounts.seeds import parse_seed_tags
from moodgraph.accounts.settings import METHODS, PRIORS, WORD_MODELS, Settings, check_choice
from moodgraph.cli.options import AsJson, LabelColumn, LabelMap, RawText, Seed
from moodgraph.cli.output import print_json, printable, table_output
from moodgraph.cli.reading import reads_files, show_notices
from moodgraph.errors import InputError, needs_extra
from moodgraph.io import Notices, ReadOptions, atomic_output
from moodgraph.labels import parse_label_map

_COMPARED = {
    **{name: name for name in ("target", "method", "accounts", "accuracy")},
    **{name: f"macro_{name}" for name in ("precision", "recall", "f1")},
}


def _paper(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="The paper's methods")


def _tell(line: str) -> None:
    print(printable(line), file=sys.stderr)


def _show_summary(figures: dict[str, Any]) -> None:
    edges = sum(figures["edges"].values())
    _tell(f"{figures['accounts']:,} accounts, {figures['posts']:,} posts and {edges:,} edges.")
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


def _show_comparison(rows: list[dict[str, Any]]) -> None:
    table = pl.DataFrame([{shown: row[name] for shown, name in _COMPARED.items()} for row in rows])
    with table_output(None) as write:
        write(table.with_columns(pl.col(pl.Float64).round(4)))


def _chosen_methods(option: str, folds: int | None) -> list[str]:
    names = [name.strip().lower() for name in option.split(",")]
    methods = list(METHODS) if names == ["all"] else list(dict.fromkeys(names))
    for name in methods:
        check_choice("method", name, METHODS)
    if len(methods) > 1 and folds is None:
        raise InputError("Several methods can only be compared. Add --folds 5, or name one method.")
    return methods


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
    theta: Annotated[float, _paper("The weight of the reconstruction loss.")] = Settings.theta,
    words: Annotated[int, _paper("How many of the commonest words to keep.")] = Settings.words,
    embedding_length: Annotated[
        int, _paper("The length of an account's embedding.")
    ] = Settings.embedding_length,
    word_model: Annotated[
        str, _paper("How word vectors are learned.", "|".join(WORD_MODELS))
    ] = Settings.word_model,
    language: Annotated[
        str | None, _paper("For stop words and stems, as in it. Detected by default.", "CODE")
    ] = None,
    own_text: Annotated[bool, _paper("Give agn-tsa a direct path for an account's own text.")] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Predict each account's stance from its posts and its network.

    Example: moodgraph accounts posts.csv --labels labels.csv --edges edges.csv -o stances.csv
    """
    methods = _chosen_methods(method, folds)
    settings = Settings(seed, prior, theta, words, embedding_length, word_model, language, own_text)
    label_options = LabelOptions(account_column, label_column, target_column, parse_label_map(label_map))
    # An option takes one word, so the other sides of `--seed-tags for=#a against=#b` arrive among the files.
    sides = [file for file in files if seed_tags and "=" in str(file) and not file.exists()]
    files = [file for file in files if file not in sides]
    tags = parse_seed_tags([*(seed_tags or []), *map(str, sides)])
    if not files:
        raise InputError("There is no file of posts. Name one, as in: moodgraph accounts posts.csv")
    if graph and (graph.suffix.lower() != ".gexf"):
        raise InputError(f"The network is written as GEXF. End the name {graph} in .gexf.")
    if as_json and output is None and folds is None:
        raise InputError("--json prints the summary where the accounts would go. Save those with -o FILE.")
    with needs_extra("train"):
        from moodgraph.accounts.gexf import write_gexf
        from moodgraph.accounts.judging import accounts_table, cross_validate, judge, summary
        from moodgraph.accounts.study import open_study

    notices, figures = Notices(), dict[str, Any]()
    inputs = [*files, *(edges or []), *([labels] if labels else [])]
    with ExitStack() as outputs:
        network = graph and outputs.enter_context(atomic_output(graph, inputs))
        write = outputs.enter_context(table_output(output, inputs, raw_text)) if output or not folds else None
        secret = pseudonym_key(None, notices) if pseudonymise else None
        study = open_study(
            files,
            labels,
            edges,
            notices,
            seed_tags=tags,
            secret=secret,
            reading=reading,
            label_options=label_options,
        )
        show_notices(notices)
        if folds:
            figures = {"folds": folds, "methods": cross_validate(study, methods, folds, settings)}
        if write or network:
            findings = judge(study, methods[0], settings)
            figures |= summary(study, findings, methods[0])
            if write:
                write(accounts_table(study, findings, all_accounts))
            if network:
                write_gexf(study, accounts_table(study, findings, everyone=True), network)
    if "targets" in figures:
        _show_summary(figures)
    if as_json:
        print_json(figures)
    elif folds:
        _show_comparison(figures["methods"])
