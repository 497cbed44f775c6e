"""`moodgraph.stance` and `moodgraph.cross_validate_stance`."""

import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from moodgraph.accounts.data.labels import LabelOptions
from moodgraph.accounts.data.pseudonyms import pseudonym_key
from moodgraph.accounts.data.seeds import SeedTags, parse_seed_tags
from moodgraph.accounts.settings import Method, Settings, parse_methods
from moodgraph.errors import InputError, needs_extra
from moodgraph.io import Notices, ReadOptions, atomic_output, is_paths, like
from moodgraph.io.notices import or_warnings
from moodgraph.io.options import several
from moodgraph.settings import converted

if TYPE_CHECKING:
    from moodgraph.accounts.data.dataset import Dataset


def open_inputs(
    posts: Any,
    labels: Any,
    edges: Any,
    methods: Sequence[str],
    notices: Notices,
    *,
    seed_tags: SeedTags | str | None = None,
    pseudonymise: bool | str = False,
    reading: ReadOptions | None = None,
    **options: Any,
) -> tuple["Dataset", Settings]:
    """Check the options, and then read the inputs."""
    of_methods, of_labels, of_reading = (
        {field.name: options.pop(field.name) for field in fields(kind) if field.name in options}
        for kind in (Settings, LabelOptions, ReadOptions)
    )
    if options:
        raise InputError(f"There is no option {min(options)!r}. See help(moodgraph.stance).")
    settings = Settings.for_methods(methods, of_methods)
    with needs_extra("train"):
        from moodgraph.accounts.data.dataset import load_dataset

    key = pseudonymise if isinstance(pseudonymise, str) else None
    dataset = load_dataset(
        posts,
        labels,
        edges,
        notices,
        seed_tags=parse_seed_tags([seed_tags]) if isinstance(seed_tags, str) else seed_tags,
        secret=pseudonym_key(key, notices) if pseudonymise or key is not None else None,
        reading=ReadOptions.of(reading, **of_reading),
        label_options=LabelOptions(**of_labels),
    )
    return dataset, settings


def graph_output(path: str | os.PathLike[str] | None, *inputs: Any) -> Any:
    """A context that gives the path to write the GEXF file to, or None."""
    if path is None:
        return nullcontext()
    if not os.fspath(path).lower().endswith(".gexf"):
        raise InputError(f"The network is written as GEXF. End the name {path} in .gexf.")
    return atomic_output(path, [file for given in inputs if is_paths(given) for file in several(given)])


def stance(
    posts: Any,
    labels: Any = None,
    edges: Any = None,
    *,
    method: str = "auto",
    all_accounts: bool = False,
    graph: str | os.PathLike[str] | None = None,
    return_summary: bool = False,
    **options: Any,
) -> Any:
    """Each account's stance, from its posts and its network.

    `posts`, `labels` and `edges` are paths, or Polars or pandas tables; `labels` may also map accounts to
    labels. The result is a pandas table if `posts` is one, and else a Polars table. With `return_summary`
    it is a pair, whose second part has the relation weights and the cross-validated quality. `graph` names
    a GEXF file to write the network to.

    `options` are the other options of `moodgraph accounts`: `seed_tags` in place of labels; `target`, as in
    `moodgraph.score`, and `post_vectors`; `pseudonymise`, which is True or the key itself; `seed` and
    `prior`; `label_map`, the names of columns and the reading options; and for the paper's methods `theta`,
    `words`, `embedding_length`, `word_model`, `representation`, `language`, `paper`, `without` and
    `own_text`.
    """
    converted("method", method, Method)
    with graph_output(graph, posts, labels, edges) as network:
        with or_warnings(None) as notices:
            dataset, settings = open_inputs(posts, labels, edges, [method], notices, **options)
        from moodgraph.accounts.export.gexf import write_gexf
        from moodgraph.accounts.prediction import accounts_table, predict, summary

        predictions = predict(dataset, method, settings)
        if network:
            write_gexf(dataset, predictions, network)
    table = like(posts, accounts_table(dataset, predictions, all_accounts))
    return (table, summary(dataset, predictions, method)) if return_summary else table


def cross_validate_stance(
    posts: Any,
    labels: Any = None,
    edges: Any = None,
    *,
    method: str | Iterable[str] = "auto",
    folds: int = 5,
    **options: Any,
) -> Any:
    """Compare account methods on the same stratified folds of the labels.

    `method` is a name, several, or "all". The inputs and `options` are those of `stance`. The table has a row
    for each method and target, with the accuracy and the macro precision, recall and F1.
    """
    methods = parse_methods(method)
    with or_warnings(None) as notices:
        dataset, settings = open_inputs(posts, labels, edges, methods, notices, **options)
    from moodgraph.accounts.evaluation import comparison_table, cross_validate

    return like(posts, comparison_table(cross_validate(dataset, methods, folds, settings)))
