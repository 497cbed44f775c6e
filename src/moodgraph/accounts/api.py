"""`moodgraph.stance`."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from moodgraph.accounts.given import LabelOptions
from moodgraph.accounts.pseudonyms import pseudonym_key
from moodgraph.accounts.seeds import SeedTags, parse_seed_tags
from moodgraph.accounts.settings import METHODS, Settings, check_choice
from moodgraph.errors import InputError, needs_extra
from moodgraph.inputs import is_pandas
from moodgraph.io import ReadOptions
from moodgraph.io.notices import or_warnings

_COLUMNS = ("text_column", "author_column", "id_column")


def stance(
    posts: Any,
    labels: Any = None,
    edges: Any = None,
    *,
    method: str = "auto",
    seed_tags: SeedTags | str | None = None,
    pseudonymise: bool | str = False,
    all_accounts: bool = False,
    return_summary: bool = False,
    **options: Any,
) -> Any:
    """Each account's stance, from its posts and its network.

    `posts`, `labels` and `edges` are paths, or Polars or pandas tables; `labels` may also map accounts to
    labels. The result is a pandas table if `posts` is one, and else a Polars table. With `return_summary`
    it is a pair, whose second part has the relation weights and the cross-validated quality.

    `pseudonymise` is True or the key itself. `options` are those of `moodgraph accounts`: seed, prior, theta,
    words, embedding_length, word_model, language, own_text, label_map and the names of columns.
    """
    check_choice("method", method, METHODS)
    groups: list[Mapping[str, Any]] = [
        {name: options.pop(name) for name in names if name in options}
        for names in ([f.name for f in fields(Settings)], [f.name for f in fields(LabelOptions)], _COLUMNS)
    ]
    if options:
        raise InputError(f"There is no option {min(options)!r}. See help(moodgraph.stance).")
    settings = Settings(**groups[0])
    with needs_extra("train"):
        from moodgraph.accounts.judging import accounts_table, judge, summary
        from moodgraph.accounts.study import open_study

    with or_warnings(None) as notices:
        key = pseudonymise if isinstance(pseudonymise, str) else None
        study = open_study(
            posts,
            labels,
            edges,
            notices,
            seed_tags=parse_seed_tags([seed_tags]) if isinstance(seed_tags, str) else seed_tags,
            secret=pseudonym_key(key, notices) if pseudonymise or key is not None else None,
            reading=ReadOptions(**groups[2]),
            label_options=LabelOptions(**groups[1]),
        )
    findings = judge(study, method, settings)
    table: Any = accounts_table(study, findings, all_accounts)
    if is_pandas(posts):
        import pandas

        table = pandas.DataFrame({column.name: column.to_numpy() for column in table})
    return (table, summary(study, findings, method)) if return_summary else table
