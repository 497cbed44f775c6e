"""What a platform's record can hold: a post, a link between accounts, or something to leave out."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

Json = dict[str, Any]


class Ref(Struct, gc=False):
    """An account, or a post and its author, by as much as the export gives."""

    account: Any = None
    handle: Any = None
    post: Any = None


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
NOT_A_POST = LeftOut("Records that are not posts")


def dig(value: Any, *keys: str) -> Any:
    """`value[a][b]`, or None where any step is missing."""
    for key in keys:
        if type(value) is not dict:
            return None
        value = value.get(key)
    return value
