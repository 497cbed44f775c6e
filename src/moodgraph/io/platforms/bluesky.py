"""Bluesky: the events of Jetstream and Tap, the views that its API returns, and minet's CSV."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from moodgraph.io.platforms.items import (
    DELETED,
    NOT_A_POST,
    RECORD_FAULTS,
    Item,
    Json,
    LeftOut,
    Link,
    Post,
    Ref,
    dig,
)
from moodgraph.io.platforms.protocol import Format, Platform, Reader, Run, TableFormat

_POST = "app.bsky.feed.post"
_RELATIONS = {
    "app.bsky.feed.repost": "repost",
    "app.bsky.feed.like": "like",
    "app.bsky.graph.follow": "follow",
    "app.bsky.graph.block": "block",
}
_PLAUSIBLE_TIME = re.compile(r"20(0[6-9]|[1-5]\d)-[01]\d-[0-3]\d[T ]\d\d:\d\d")
_CLOCK_ERROR = timedelta(hours=1)
_BASE_32 = str.maketrans("234567abcdefghijklmnopqrstuvwxyz", "0123456789abcdefghijklmnopqrstuv")


def _post_ref(uri: Any, handle: Any = None) -> Ref | None:
    """A post's address names its author. Feeds and lists have such addresses too."""
    parts = str(uri).split("/")
    return Ref(parts[2], handle, uri) if len(parts) == 5 and parts[3] == _POST else None


def _field(record: Json, name: str, python_name: str) -> Any:
    return record.get(name) or record.get(python_name)


def _moment(time: Any) -> datetime | None:
    try:
        moment = (
            datetime.fromtimestamp(time / 1e6, UTC) if type(time) is int else datetime.fromisoformat(time)
        )
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _time(record: Json, seen_at: Any) -> Any:
    """The client sets the time, and some set nonsense. Nothing is written after a server has seen it."""
    written = _field(record, "createdAt", "created_at")
    if not (seen := _moment(seen_at)):
        return written
    moment = _moment(written)
    is_sound = _PLAUSIBLE_TIME.match(str(written)) and (moment is None or moment - seen < _CLOCK_ERROR)
    return written if is_sound else seen.isoformat()


def _revision_time(revision: Any) -> int | None:
    """Tap's events have no time, but a revision is microseconds and ten more bits, in base 32."""
    if not re.fullmatch("[2-7a-z]{13}", str(revision)):
        return None
    return int(revision.translate(_BASE_32), 32) >> 10


def _post(uri: str, author: Ref, record: Json, seen_at: Any) -> Post:
    post = Post(uri, record.get("text") or "", author, _time(record, seen_at))
    post.lang = next(iter(record.get("langs") or ()), None)
    post.thread = dig(record, "reply", "root", "uri") if record.get("reply") else uri
    post.reply = _post_ref(dig(record, "reply", "parent", "uri"))
    if embedded := dig(record, "embed", "record"):
        post.quote = _post_ref(dig(embedded, "uri") or dig(embedded, "record", "uri"))
    features = [feature for facet in record.get("facets") or () for feature in facet.get("features") or ()]
    post.mentions = [Ref(feature["did"]) for feature in features if dig(feature, "did")]
    return post


def _is_event(record: Json) -> bool:
    return (
        ("did" in record and "time_us" in record and "kind" in record)
        or (record.get("$type") == "message" and "payload" in record)
        or (record.get("type") == "record" and dig(record, "record", "rkey") is not None)
        or (record.get("type") in ("identity", "user") and dig(record, record["type"], "did") is not None)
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


def _deletions(events: Iterable[Any]) -> dict[str, str]:
    """The revision at which each record, or whole account, was last deleted."""
    deleted: dict[str, str] = {}
    for event in events:
        with suppress(*RECORD_FAULTS):  # Reported when the posts are read.
            if (commit := _commit(event)) and commit.is_delete:
                deleted[commit.uri] = max(deleted.get(commit.uri, ""), commit.fields.get("rev") or "~")
            body = event.get("payload") or event
            for account in map(body.get, ("account", "identity", "user")):
                if dig(account, "status") == "deleted":
                    deleted[account.get("did") or body["did"]] = "~"
    return deleted


def _is_post_view(view: Any) -> bool:
    return str(dig(view, "uri")).startswith("at://") and type(view.get("record") or view.get("value")) is dict


def _is_view(record: Json) -> bool:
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


def _as_repost(post: Post, by: Ref, time: Any, uri: Any = None) -> None:
    post.repost, post.author = Ref(post.author.account, post.author.handle, post.id), by
    post.id, post.created_at = uri or f"{post.id}#repost-by-{by.account}", time or post.created_at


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
        _as_repost(post, _actor(by), _field(reason, "indexedAt", "indexed_at"), reason.get("uri"))
    return post


def _read_view(record: Json) -> Iterator[Item]:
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


def _read_row(row: Json) -> Iterator[Item]:
    """minet's `text` has the quoted post and the links of pictures added to it."""
    text = (row["original_text"] if "original_text" in row else row["text"]) or ""
    post = Post(row["uri"], text, Ref(row["user_did"], row.get("user_handle")), row.get("timestamp_utc"))
    if not str(post.created_at)[:9].isdecimal():
        post.created_at = row.get("indexed_at_utc") or post.created_at
    post.lang = (row.get("user_langs") or "").partition("|")[0]
    post.likes, post.reposts = row.get("like_count"), row.get("repost_count")
    post.reply, post.quote = _post_ref(row.get("to_post_uri")), _post_ref(row.get("quoted_uri"))
    post.thread = row.get("to_root_post_uri") if post.reply else post.id
    post.mentions = [Ref(did) for did in (row.get("mentioned_user_dids") or "").split("|") if did]
    if by := row.get("repost_by_user_did"):
        _as_repost(post, Ref(by, row.get("repost_by_user_handle")), row.get("repost_timestamp_utc"))
    yield post


class Bluesky(Platform):
    name = "bluesky"

    def __init__(self, run: Run) -> None:
        self._run = run
        self.formats = [Format(_is_event, self._read_event), Format(_is_view, self._undeleted(_read_view))]
        self.tables = [
            TableFormat(
                "uri+user_did+text uri+user_did+original_text",
                "text original_text uri user_did user_handle timestamp_utc indexed_at_utc user_langs "
                "like_count repost_count "
                "to_post_uri to_root_post_uri quoted_uri mentioned_user_dids repost_by_user_did "
                "repost_by_user_handle repost_timestamp_utc",
                self._undeleted(_read_row),
            )
        ]

    @cached_property
    def _deleted(self) -> dict[str, str]:
        return _deletions(self._run.records(self._read_event, containing=b'"delete'))

    def _undeleted(self, read: Reader) -> Reader:
        def is_deleted(item: Item) -> bool:
            if not isinstance(item, Post) or not self._deleted:
                return False
            original = item.repost or Ref()
            return not self._deleted.keys().isdisjoint(
                [item.id, item.author.account, original.post, original.account]
            )

        return lambda record: (DELETED if is_deleted(item) else item for item in read(record))

    def _read_event(self, event: Json) -> Iterator[Item]:
        commit = _commit(event)
        if commit is None or commit.is_delete:
            yield NOT_A_POST if commit is None else LeftOut("Events that delete a record")
            return
        collection, record, revision = (
            commit.fields["collection"],
            commit.fields["record"],
            commit.fields.get("rev", ""),
        )
        seen_at = event.get("time_us") or commit.fields.get("time") or _revision_time(revision)
        gone = self._deleted.get(commit.did) or self._deleted.get(commit.uri)
        if collection != _POST and collection not in _RELATIONS:
            yield NOT_A_POST
        elif gone and gone >= revision:
            yield DELETED
        elif collection == _POST:
            yield _post(commit.uri, Ref(commit.did), record, seen_at)
        else:
            subject = record["subject"]
            target = Ref(subject) if type(subject) is str else _post_ref(subject["uri"])
            time = _time(record, seen_at) if self._run.options.since or self._run.options.until else None
            yield (
                Link(Ref(commit.did), target, _RELATIONS[collection], time, commit.uri)
                if target
                else NOT_A_POST
            )
