"""Bluesky: the events of Jetstream and Tap, and the views that its API returns."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from moodgraph.io.platforms.items import DELETED, NOT_A_POST, Item, Json, LeftOut, Link, Post, Ref, dig

_POST = "app.bsky.feed.post"
_RELATIONS = {
    "app.bsky.feed.repost": "repost",
    "app.bsky.feed.like": "like",
    "app.bsky.graph.follow": "follow",
    "app.bsky.graph.block": "block",
}
_PLAUSIBLE_TIME = re.compile(r"20(0[6-9]|[1-5]\d)-[01]\d-[0-3]\d[T ]\d\d:\d\d")


def _post_ref(uri: Any, handle: Any = None) -> Ref | None:
    """A post's address names its author. Feeds and lists have such addresses too."""
    parts = str(uri).split("/")
    return Ref(parts[2], handle, uri) if len(parts) == 5 and parts[3] == _POST else None


def _field(record: Json, name: str, python_name: str) -> Any:
    return record.get(name) or record.get(python_name)


def _post(uri: str, author: Ref, record: Json, seen_at: Any) -> Post:
    # The client sets the time, and some set nonsense.
    written = _field(record, "createdAt", "created_at")
    is_future = type(seen_at) is str and str(written)[:4] > seen_at[:4] and str(written)[5:10] != "01-01"
    if seen_at and (is_future or not _PLAUSIBLE_TIME.match(str(written))):
        written = seen_at
    post = Post(uri, record.get("text") or "", author, written, next(iter(record.get("langs") or ()), None))
    post.reply = _post_ref(dig(record, "reply", "parent", "uri"))
    if embedded := dig(record, "embed", "record"):
        post.quote = _post_ref(dig(embedded, "uri") or dig(embedded, "record", "uri"))
    features = [feature for facet in record.get("facets") or () for feature in facet.get("features") or ()]
    post.mentions = [Ref(feature["did"]) for feature in features if dig(feature, "did")]
    return post


def is_event(record: Json) -> bool:
    return (
        ("did" in record and "time_us" in record and "kind" in record)
        or (record.get("$type") == "message" and "payload" in record)
        or (record.get("type") == "record" and dig(record, "record", "rkey") is not None)
    )


class _Commit(NamedTuple):
    did: str
    uri: str
    is_delete: bool
    fields: Json


def _commit(event: Json) -> _Commit | None:
    fields = event.get("commit") or event.get("payload") or event.get("record")
    if not fields or "rkey" not in fields:
        return None
    did = event.get("did") or fields["did"]
    is_delete = (fields.get("operation") or fields.get("action")) == "delete"
    return _Commit(did, f"at://{did}/{fields['collection']}/{fields['rkey']}", is_delete, fields)


def deletions(events: Iterable[Any]) -> dict[str, str]:
    """The revision at which each record, or whole account, was last deleted."""
    deleted: dict[str, str] = {}
    for event in events:
        try:
            if not is_event(event):
                continue
            if (commit := _commit(event)) and commit.is_delete:
                deleted[commit.uri] = max(deleted.get(commit.uri, ""), commit.fields.get("rev") or "~")
            elif dig(event, "account", "status") == "deleted":
                deleted[event["did"]] = "~"
        except (AttributeError, KeyError, TypeError):
            continue  # Reported when the posts are read.
    return deleted


def read_event(event: Json, deleted: dict[str, str] | None = None) -> Iterator[Item]:
    commit = _commit(event)
    if commit is None or commit.is_delete:
        yield NOT_A_POST if commit is None else LeftOut("Events that delete a record")
        return
    collection, record = commit.fields["collection"], commit.fields["record"]
    seen_at = event.get("time_us") or commit.fields.get("time")
    if collection != _POST and collection not in _RELATIONS:
        yield NOT_A_POST
    elif (
        deleted
        and (gone := deleted.get(commit.uri) or deleted.get(commit.did))
        and gone >= commit.fields.get("rev", "")
    ):
        yield DELETED
    elif collection == _POST:
        yield _post(commit.uri, Ref(commit.did), record, seen_at)
    else:
        subject = record["subject"]
        target = Ref(subject) if type(subject) is str else _post_ref(subject["uri"])
        time = record.get("createdAt") or seen_at
        yield (
            Link(Ref(commit.did), target, _RELATIONS[collection], time, commit.uri) if target else NOT_A_POST
        )


def _is_post_view(view: Any) -> bool:
    return str(dig(view, "uri")).startswith("at://") and type(view.get("record") or view.get("value")) is dict


def is_view(record: Json) -> bool:
    for key in ("feed", "posts", "records"):
        if type(entries := record.get(key)) is list:
            if not entries:
                return record.keys() <= {key, "cursor", "hitsTotal"}
            return any(_is_post_view(dig(entry, "post") or entry) for entry in entries[:5])
    return (
        _is_post_view(record.get("post") or record)
        or type(dig(record, "thread", "post") or dig(record, "thread", "uri")) in (dict, str)
        or (dig(record, "subject", "did") is not None and ("follows" in record or "followers" in record))
        or (
            str(record.get("uri")).startswith("at://")
            and ("repostedBy" in record or type(record.get("likes")) is list)
        )
    )


def _actor(profile: Json) -> Ref:
    return Ref(profile["did"], None if profile.get("handle") == "handle.invalid" else profile.get("handle"))


def _entry(entry: Json) -> Item:
    view = entry.get("post") or entry
    if not _is_post_view(view) or not (own := _post_ref(view["uri"])):
        return NOT_A_POST
    author = _actor(view["author"]) if "author" in view else own
    post = _post(
        view["uri"], author, view.get("record") or view["value"], _field(view, "indexedAt", "indexed_at")
    )
    post.likes, post.reposts = (
        view.get("likeCount", view.get("like_count")),
        view.get("repostCount", view.get("repost_count")),
    )
    if by := dig(entry, "reason", "by"):  # A feed shows a repost as the original, with who passed it on.
        reason = entry["reason"]
        post.repost, post.author = Ref(author.account, author.handle, post.id), _actor(by)
        post.id = reason.get("uri") or f"{post.id}#repost-by-{by['did']}"
        post.created_at = _field(reason, "indexedAt", "indexed_at") or post.created_at
    return post


def read_view(record: Json) -> Iterator[Item]:
    if "thread" in record:
        # The parents above the post that was asked for are context; the replies under it are the thread.
        waiting = [record["thread"]]
        while waiting:
            yield _entry(node := waiting.pop())
            waiting += (node.get("replies") or [])[::-1]
    elif "subject" in record:
        subject = _actor(record["subject"])
        yield from (Link(subject, _actor(other), "follow") for other in record.get("follows", ()))
        yield from (Link(_actor(other), subject, "follow") for other in record.get("followers", ()))
    elif "post" in record or _is_post_view(record):
        yield _entry(record)
    elif "uri" in record and (post := _post_ref(record["uri"])):
        yield from (
            Link(_actor(like["actor"]), post, "like", like.get("createdAt"))
            for like in record.get("likes", ())
        )
        yield from (Link(_actor(other), post, "repost") for other in record.get("repostedBy", ()))
    else:
        yield from map(_entry, record.get("feed") or record.get("posts") or record.get("records") or ())
