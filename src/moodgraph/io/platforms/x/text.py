"""What all of X's formats share: how text is cut and prefixed."""

import re
from collections.abc import Iterable

from moodgraph.io.platforms.items import Post, Ref

_REPOST = re.compile(r"RT @(\w+): ?")
_CUT = re.compile(r"…(\s*https?://t\.co/\w+){0,3}\s*$")
_WIDE = re.compile("[^\0-\u10ff]")  # X counts these twice.
_STATUS_LINK = re.compile(
    r"https?://(?:\w+\.)?(?:twitter|x)\.com/(?:i/web|i|(\w+))/status(?:es)?/(\d+)/?(?:[?#]|$)"
)


def looks_cut(text: str, limit: int = 280) -> bool:
    """An ellipsis where the text meets the length limit. Anywhere else it is the author's own."""
    ending = text[-100:]
    if "…" not in ending or not _CUT.search(ending):
        return False
    return len(text) + len(_WIDE.findall(text)) >= limit - 25


def linked_post(urls: Iterable[str | None]) -> Ref | None:
    """The last link to a post, which is the one that X shows as a quote."""
    links = [match for url in urls if url and (match := _STATUS_LINK.match(url))]
    return Ref(None, links[-1][1], links[-1][2]) if links else None


def settle_repost(post: Post, original: Post | None = None, by_prefix: bool = False) -> Post:
    """Give a repost its original's whole text or, failing that, its own without the `RT @name:`.

    `by_prefix` is for the formats in which nothing but that prefix marks a repost.
    """
    prefix = _REPOST.match(post.text) if original or post.repost or by_prefix else None
    if original is not None:
        post.repost = Ref(original.author.account, original.author.handle, original.id)
        post.text, post.truncated = original.text, original.truncated
    elif prefix:
        post.truncated = looks_cut(post.text, 140)
        post.text = post.text[prefix.end() :]
    if prefix:
        post.repost = target = post.repost or Ref()
        target.handle = target.handle or prefix[1]
        named = (ref.account for ref in post.mentions if str(ref.handle).lower() == prefix[1].lower())
        target.account = target.account or next(named, None)
    return post
