"""Instagram: the posts and comments of its web pages."""

from collections.abc import Iterator
from typing import Any

from moodgraph.io.platforms.captures import captured, fourcat_table
from moodgraph.io.platforms.items import ADVERT, NOT_A_POST, PRIVATE, Item, Json, Post, Ref, dig
from moodgraph.io.platforms.protocol import Format, Platform, Run
from moodgraph.io.platforms.text import handles_in


def account(user: Any, post: Any = None) -> Ref:
    """`id` comes first because `pk` can be a number, which a browser rounds."""
    return Ref(dig(user, "id") or dig(user, "pk"), dig(user, "username") or dig(user, "unique_id"), post)


def is_advert(media: Json) -> bool:
    return (
        media.get("product_type") == "ad"
        or any(map(media.get, ("ad_id", "ad_action", "injected", "is_ad")))
        or str(media.get("link")).startswith("https://www.facebook.com/ads/")
    )


def _nodes(media: Json, connection: str) -> list[Json]:
    """The older pages keep every list in the shape of a graph."""
    return [edge["node"] for edge in dig(media, connection, "edges") or ()]


def media_post(media: Json) -> Post:
    """The fields that Threads shares."""
    caption = media.get("caption") or next(iter(_nodes(media, "edge_media_to_caption")), media)
    text = caption if type(caption) is str else caption.get("text") or ""
    author = account(
        media["user"] if dig(media, "user", "username") else media.get("owner") or media.get("user")
    )
    time = media.get("taken_at") or media.get("taken_at_timestamp") or media.get("created_at")
    post = Post(media.get("id") or media["pk"], text, author, time)
    post.likes = media.get("like_count", dig(media, "edge_media_preview_like", "count"))
    tags = [*(dig(media, "usertags", "in") or ()), *_nodes(media, "edge_media_to_tagged_user")]
    post.mentions = [*(account(tag.get("user")) for tag in tags), *handles_in(text)]
    return post


def _is_media(record: Json) -> bool:
    is_item = "taken_at" in record and "caption" in record and type(record.get("user")) is dict
    return is_item or ("edge_media_to_caption" in record and "shortcode" in record)


def _read(media: Json) -> Iterator[Item]:
    is_comment = "text" in media and "caption" not in media
    is_private = dig(media, "user", "is_private") or dig(media, "owner", "is_private")
    if is_advert(media):
        yield ADVERT
    elif is_private or media.get("audience") == "besties":  # The latter is for close friends.
        yield PRIVATE
    elif is_comment or not media.keys().isdisjoint(("caption", "edge_media_to_caption", "taken_at")):
        post = media_post(media)
        post.thread = (media.get("post_id") or media.get("media_id")) if is_comment else post.id
        post.reply = Ref(post=parent) if (parent := media.get("parent_comment_id")) else None
        yield post
    else:
        yield NOT_A_POST


class Instagram(Platform):
    name = "instagram"

    def __init__(self, run: Run) -> None:
        self.formats = [captured(("instagram",), _read), Format(_is_media, _read)]
        self.tables = [fourcat_table("num_media")]
