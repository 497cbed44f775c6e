"""Mastodon: statuses from its API, and the outbox of an account's archive."""

import html
import re
from collections.abc import Iterator
from typing import Any

from moodgraph.io.platforms.items import NOT_A_POST, PRIVATE, Item, Json, Link, Post, Ref, dig

_PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}
_ACCOUNT_URL = re.compile(r"https?://([^/]+)/(?:@|(?:ap/)?users/|u/|profile/)([^/@?#]+)(?:@([^/]+))?")
_BREAK = re.compile(r"<br\s*/?>|</li>", re.IGNORECASE)
_PARAGRAPH = re.compile(r"</(?:p|blockquote|h\d|pre)>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")


def _text(warning: str | None, content: str | None) -> str:
    """Tags vanish without a space, because handles and links are split over them."""
    body = html.unescape(_TAG.sub("", _PARAGRAPH.sub("\n\n", _BREAK.sub("\n", content or "")))).strip()
    return f"{warning}\n\n{body}".strip() if warning else body


def _account(url: Any, handle: Any = None, post: Any = None) -> Ref:
    """Keyed as name@server, so that /@name and /users/name, in statuses and outboxes, are one account."""
    match = _ACCOUNT_URL.match(str(url))
    key = f"{match[2]}@{match[3] or match[1]}".lower() if match else None
    handle = str(handle).lstrip("@") if handle else None
    return Ref(key or (None if post else url), handle if handle and ("@" in handle or not key) else key, post)


def is_status(record: Json) -> bool:
    return "content" in record and "visibility" in record and dig(record, "account", "acct") is not None


def _author(status: Json) -> Ref:
    ref = _account(status["account"].get("url"), status["account"]["acct"])
    return Ref(ref.account, ref.handle, status.get("uri") or status["id"])


def read_status(status: Json) -> Iterator[Item]:
    shown = status.get("reblog") or status
    if not {status["visibility"], shown.get("visibility", "public")} <= {"public", "unlisted"}:
        yield PRIVATE
        return
    author = _author(status)
    text = _text(shown.get("spoiler_text"), shown["content"])
    post = Post(author.post, text, author, status.get("created_at"), shown.get("language"))
    post.likes, post.reposts = shown.get("favourites_count"), shown.get("reblogs_count")
    post.repost = _author(shown) if shown is not status else None
    users = {
        user.get("id"): _account(user.get("url"), user.get("acct")) for user in status.get("mentions") or ()
    }
    post.mentions = list(users.values())
    if status.get("in_reply_to_id"):
        # The ids here are one server's own; the mentions say who they are.
        parent = {**users, status["account"].get("id"): author}.get(
            status.get("in_reply_to_account_id"), Ref()
        )
        post.reply = Ref(parent.account, parent.handle, status["in_reply_to_id"])
    if quote := status.get("quote"):
        quoted = quote.get("quoted_status") or quote
        post.quote = _author(quoted) if "account" in quoted else Ref(post=quote.get("quoted_status_id"))
    yield post


def is_activity(record: Json) -> bool:
    return "orderedItems" in record or (record.get("type") in ("Create", "Announce") and "actor" in record)


def _addressed(activity: Json, *fields: str) -> list[str]:
    given = [activity.get(name) or [] for name in fields]
    return [address for each in given for address in ([each] if type(each) is str else each)]


def _activity(activity: Any) -> Item:
    if dig(activity, "type") not in ("Create", "Announce"):
        return NOT_A_POST
    note, actor = activity["object"], _account(activity["actor"])
    addressed = activity if "to" in activity or type(note) is str else note
    if _PUBLIC.isdisjoint(_addressed(addressed, "to", "cc")):
        return PRIVATE
    if activity["type"] == "Announce":
        url = dig(note, "id") or note
        others = [
            each
            for each in _addressed(activity, "cc")
            if each not in _PUBLIC and not each.endswith("/followers")
        ]
        target = _account(others[0]) if others else _account(url, post=url)
        return Link(actor, target, "repost", activity.get("published"), activity.get("id"))
    text = _text(html.unescape(note.get("summary") or ""), note.get("content"))
    post = Post(
        note["id"], text, actor, note.get("published"), next(iter(note.get("contentMap") or ()), None)
    )
    post.likes, post.reposts = dig(note, "likes", "totalItems"), dig(note, "shares", "totalItems")
    tags = note.get("tag") or ()
    post.mentions = [_account(tag["href"], tag.get("name")) for tag in tags if dig(tag, "type") == "Mention"]
    if parent := note.get("inReplyTo"):
        post.reply = _account(parent, post=parent)
        if not post.reply.account and post.mentions:  # Some servers' addresses do not name the author.
            post.reply = Ref(post.mentions[0].account, post.mentions[0].handle, parent)
    if quoted := note.get("quote") or note.get("quoteUri") or note.get("quoteUrl"):
        post.quote = _account(quoted, post=quoted)
    return post


def read_activity(record: Json) -> Iterator[Item]:
    yield from map(_activity, record.get("orderedItems", [record]))
