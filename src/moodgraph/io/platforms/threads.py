"""Threads: the posts of its web pages, which are Instagram's with more fields."""

from collections.abc import Iterator

from moodgraph.io.platforms.captures import captured, fourcat_table
from moodgraph.io.platforms.instagram import account, is_advert, media_post
from moodgraph.io.platforms.items import ADVERT, PRIVATE, Item, Json, Ref, dig
from moodgraph.io.platforms.protocol import Format, Platform, Run


def _is_private(media: Json | None) -> bool:
    """An account can be open here and private on Instagram, which is what `is_private` then means."""
    private = dig(media, "user", "text_post_app_is_private")
    return bool(dig(media, "user", "is_private") if private is None else private)


def _ref(media: Json) -> Ref:
    return account(media.get("user"), media.get("id") or media.get("pk"))


def _read(media: Json) -> Iterator[Item]:
    info = media.get("text_post_app_info") or {}
    original = dig(info, "share_info", "reposted_post")
    if is_advert(media):
        yield ADVERT
    elif _is_private(media) or _is_private(original):
        yield PRIVATE
    else:
        post = media_post(media)
        post.reposts = info.get("repost_count")
        if original:
            post.repost, post.text = _ref(original), media_post(original).text
        if quoted := dig(info, "share_info", "quoted_post"):
            post.quote = _ref(quoted)
        if info.get("is_reply") or info.get("reply_to_author"):  # The pages do not say which post it answers.
            post.reply = account(info.get("reply_to_author"))
        yield post


def _is_post(record: Json) -> bool:
    return type(record.get("text_post_app_info")) is dict and "taken_at" in record


class Threads(Platform):
    name = "threads"

    def __init__(self, run: Run) -> None:
        self.formats = [captured(("threads",), _read), Format(_is_post, _read)]
        self.tables = [fourcat_table("link_thumbnail_url")]
