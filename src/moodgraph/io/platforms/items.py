"""What a platform's record can hold: a post, a link between accounts, or something to leave out."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from moodgraph.io.notices import NOT_POSTS

Json = dict[str, Any]
# What a record with a missing field, or a field of the wrong type, raises in a platform's reader.
RECORD_FAULTS = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)


class Ref(Struct, gc=False):
    """An account, or a post and its author, by as much as the export gives."""

    account: Any = None
    handle: Any = None
    post: Any = None
    scope: Any = ""  # As in `Post`.


class Post(Struct, gc=False):
    id: Any
    text: str
    author: Ref
    created_at: Any
    lang: Any = None
    repost: Ref | None = None
    reply: Ref | None = None
    quote: Ref | None = None
    mentions: Sequence[Ref] = ()
    truncated: bool = False
    likes: Any = None
    reposts: Any = None
    community: Any = None
    thread: Any = None
    scope: str = ""  # Where a platform numbers several sorts of post apart, which sort this is.


class Link(Struct, gc=False):
    """A like, follow, block, or repost that comes with no text."""

    source: Ref
    target: Ref
    relation: str
    created_at: Any = None
    id: Any = None


class LeftOut(Struct, gc=False):
    reason: str


Item = Post | Link | LeftOut

ADVERT = LeftOut("Adverts left out")
PRIVATE = LeftOut("Private posts left out")
DELETED = LeftOut("Deleted records left out")
NOT_A_POST = LeftOut(NOT_POSTS)


def dig(value: Any, *keys: str) -> Any:
    """`value[a][b]`, or None where any step is missing."""
    for key in keys:
        if type(value) is not dict:
            return None
        value = value.get(key)
    return value


def is_set(flag: Any) -> bool:
    """A flag of JSON, or of a table as Python, R, 4CAT or a spreadsheet writes it."""
    return flag is True or (bool(flag) and str(flag).lower() in ("true", "yes", "1", "1.0"))
