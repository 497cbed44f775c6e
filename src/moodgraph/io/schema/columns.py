"""Finding a column by its job: by its usual names or, in a table with no header, by its content."""

import re
from collections.abc import Callable, Iterable

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.schema.dates import looks_like_dates

# Best first. Names joined by "|" are equally likely, so a table with two of them is ambiguous.
_USUAL = {
    "text": "text full_text tweet_text|post_text|comment_text|review_text|message_text|status_text"
    "|raw_content|tweet|content|body|message|comment|review|sentence|sentiment_text|original_tweet"
    "|text_original|texto|texte|post|tweets|texts|posts|comments|reviews|messages|selftext|caption"
    "|clean_text|feedback|response|headline",
    "label": "label labels|gold|gold_label sentiment|airline_sentiment|sentiment_label|stance|emotion "
    "class|polarity category target y",
    "id": "id_str id post_id|tweet_id|status_id|comment_id|text_id|message_id|review_id ids item_id uri",
    "author": "author author_id|user_id|account_id username|screen_name|user_screen_name|author_username"
    "|handle account user author_name name",
    "created_at": "created_at tweet_created|tweet_created_at|created_utc|created|published_at|posted_at "
    "datetime timestamp date published time",
    "handle": "author_handle username|screen_name|user_screen_name|author_username|handle",
    "lang": "lang language tweet_language",
    "kind": "kind tweet_type|post_type",
    "account": "account account_id|user_id|author_id author user username|screen_name|handle id name",
    "source": "source src|from|source_id|from_user|from_id|follower|follower_id",
    "target": "target dst|to|target_id|to_user|to_id|destination|dest|followee|followed topic",
    "relation": "relation relation_type|edge_type|relationship|interaction type|kind",
    "weight": "weight count",
}
_LAST_WORDS = {"text": ("text", "tweet", "content", "body"), "label": ("label", "sentiment", "stance")}
LABEL_WORDS = "pos(itive)?|neg(ative)?|neu(tral)?|for|against|favou?r|pro|anti|none"
_UNNAMED = re.compile(r"column_\d+")
_SAMPLE_ROWS = 1000


def plain(name: str) -> str:
    """`Tweet ID`, `tweet_id` and `tweetId` are one name."""
    return re.sub(r"[\W_]+", "", name).casefold()


_TIERS = {
    role: [{plain(name) for name in tier.split("|")} for tier in names.split()]
    for role, names in _USUAL.items()
}
_ALL_USUAL = {name for tiers in _TIERS.values() for tier in tiers for name in tier}


def is_usual_name(name: str) -> bool:
    return plain(name) in _ALL_USUAL


def is_text_name(name: str) -> bool:
    return any(plain(name) in tier for tier in _TIERS["text"])


def is_label_name(name: str) -> bool:
    return any(plain(name) in tier for tier in _TIERS["label"]) or name.lower().endswith(_LAST_WORDS["label"])


def unnamed(count: int) -> list[str]:
    return [f"column_{place + 1}" for place in range(count)]


def listed(names: Iterable[str], most: int = 20) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def find_column(
    frame: pl.DataFrame, role: str, named: str | None = None, required: bool = True
) -> str | None:
    """The name of the column that plays `role`. `named` is the user's own choice."""
    option = f"--{role.replace('_', '-')}-column"
    if named is not None:
        found = (
            [name for name in frame.columns if name == named]
            or [name for name in frame.columns if plain(name) == plain(named)]
            or [name for place, name in enumerate(frame.columns) if named == str(place + 1)]
        )
        if len(found) != 1:
            raise InputError(f"There is no column {named!r}. Give {option} one of: {listed(frame.columns)}.")
        return found[0]
    found = _by_name(frame, role) or _by_content(frame, role)
    if role == "text" and len(found) > 1:  # `comments` may be a count.
        found = _by_content(frame[found], role, by_length=False) or found
    if len(found) == 1:
        return found[0]
    if not required:
        return None
    if found:
        raise InputError(f"The {role} column could be any of {listed(found)}. Choose one with {option}.")
    raise InputError(f"No {role} column among {listed(frame.columns)}. Name it with {option}.")


def _by_name(frame: pl.DataFrame, role: str) -> list[str]:
    if role in frame.columns:
        return [role]
    names = {name: plain(name) for name in frame.columns}
    if role == "text":
        names = {name: key for name, key in names.items() if _holds_text(frame.schema[name])}
    for tier in _TIERS[role]:
        if found := [name for name, key in names.items() if key in tier]:
            return found
    return [name for name in names if re.split(r"[\W_]", name.lower())[-1] in _LAST_WORDS.get(role, ())]


def _holds_text(dtype: pl.DataType) -> bool:
    return dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null)


def _is_label(cells: pl.Series) -> bool:
    short = cells.str.contains(r"^\s*(-?\d{1,2}(\.0)?|[\pL_-]{1,20}( \pL+)?)\s*$").all()
    return short and cells.n_unique() <= min(20, max(3, len(cells) // 2))


def _is_text(cells: pl.Series) -> bool:
    """Mostly several words, or a script that needs no spaces."""
    wordy = cells.str.contains(r"\pL\S*\s+\S|[\p{Han}\p{Thai}\p{Hiragana}]{4}").sum() * 2 >= len(cells)
    return wordy and not looks_like_dates(cells)


def _is_id(cells: pl.Series) -> bool:
    digits = cells.str.contains(r"^\s*\d+\s*$").all()
    return digits and cells.n_unique() * 2 > len(cells) and (not _is_label(cells) or cells.is_unique().all())


def _is_handle(cells: pl.Series) -> bool:
    return (
        cells.str.contains(r"^@?[\w.]{1,30}$").all()
        and cells.str.contains(r"\pL").any()
        and not _is_label(cells)
    )


_CONTENT: dict[str, Callable[[pl.Series], bool]] = {
    "text": _is_text,
    "author": _is_handle,
    "label": _is_label,
    "id": _is_id,
    "created_at": looks_like_dates,
}


def _by_content(frame: pl.DataFrame, role: str, by_length: bool = True) -> list[str]:
    if role == "text" and frame.width == 1 and _holds_text(frame.dtypes[0]):
        return frame.columns
    has_header = not all(_UNNAMED.fullmatch(name) for name in frame.columns)
    if role not in _CONTENT or (has_header and role != "text"):
        return []
    # Spread over the whole table, because many files are sorted by label.
    sample = frame.gather_every(1 + frame.height // _SAMPLE_ROWS)
    sample = sample[[name for name in sample.columns if is_text_name(name) or not is_usual_name(name)]]
    filled = [
        cells.cast(pl.String).drop_nulls().str.head(500) for cells in sample if _holds_text(cells.dtype)
    ]
    found = [cells for cells in filled if len(cells) and _CONTENT[role](cells)]
    if role == "label":
        found = [cells for cells in found if cells.n_unique() > 1] or found
        found = [cells for cells in found if cells.str.contains(f"(?i)^({LABEL_WORDS})$").all()] or found
    if role == "text" and by_length:
        # Names, places and topics have spaces too, but are much shorter than posts.
        words = {cells.name: cells.str.len_bytes().sum() for cells in found}
        found = [cells for cells in found if words[cells.name] * 3 > max(words.values())]
    return [cells.name for cells in found]
