"""Mastodon: statuses from its API, as JSON or flattened, and the outbox of an account's archive."""

import ast
import html
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from moodgraph.io.platforms.items import NOT_A_POST, PRIVATE, RECORD_FAULTS, Item, Json, Link, Post, Ref, dig
from moodgraph.io.platforms.protocol import Format, LargeObject, Paths, Platform, Run, TableFormat
from moodgraph.io.platforms.text import paragraphs, without_html

_PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}
_OPEN = {"public", "unlisted"}
_ACCOUNT_URL = re.compile(r"https?://([^/]+)/(?:@|users/|u/|profile/)([^/@?#]+)(?:@([^/]+))?")
# Newer servers number their accounts in these addresses, and name them only in those of web pages.
_NUMBERED_URL = re.compile(r"https?://[^/]+/ap/users/[^/?#]+")
# The "RE: address" that a server adds for the apps that cannot show a quote.
_QUOTE_LINE = re.compile(r'<(p|span) class="quote-inline">.{0,1500}?</a>\s*</\1>', re.S)
_OUTBOX = re.compile(rb'\{\s*"(?:(?:@context|id|type|totalItems)".{0,20000}?")?orderedItems"\s*:\s*\[', re.S)
_NOTES = ("Note", "Question", "Article")

_NESTED_COLUMNS = ("account", "reblog", "mentions", "quote")
_TABLE_COLUMNS = (
    "content=content|text id uri created_at visibility language spoiler_text in_reply_to_id "
    "in_reply_to_account_id favourites_count reblogs_count account reblog mentions quote "
    "account.acct=account.acct|account_acct|acct|account.username|username|author "
    "account.id=account.id|account_id account.url=account.url|account_url reblog.content reblog.uri "
    "reblog.id reblog.visibility reblog.spoiler_text reblog.account.acct reblog.account.url"
)
_TABLE_SIGNS = (
    "account account.acct account_acct acct account.username account_id username uri url spoiler_text "
    "in_reply_to_id reblogs_count favourites_count id+created_at"
)


def _text(warning: str | None, content: str | None) -> str:
    return paragraphs(warning, without_html(_QUOTE_LINE.sub("", content or "")))


def _named(url: Any) -> str | None:
    """name@server, so that /@name and /users/name, in statuses and outboxes, are one account."""
    match = _ACCOUNT_URL.match(str(url))
    return f"{match[2]}@{match[3] or match[1]}".lower() if match else None


def _full_handle(handle: Any, url: Any) -> str | None:
    """A server leaves its own name off the handles of its accounts."""
    if not handle or not _NUMBERED_URL.match(str(url)):
        return None
    name, _, server = handle.lstrip("@").lower().partition("@")
    return f"{name}@{server or url.split('/')[2].lower()}"


def _addressed(activity: Json, *fields: str) -> list[str]:
    given = [activity.get(name) or [] for name in fields]
    return [address for each in given for address in ([each] if type(each) is str else each)]


def _is_status(record: Json) -> bool:
    user = record.get("account")
    return "content" in record and type(user) is dict and ("acct" in user or "visibility" in record)


def _is_stream_event(record: Json) -> bool:
    return "payload" in record and record.get("event") in (
        "update",
        "status.update",
        "notification",
        "conversation",
    )


def _is_activity(record: Json) -> bool:
    kind = record.get("type")
    return (
        "orderedItems" in record
        or (kind in ("Create", "Announce") and "actor" in record)
        or (kind in _NOTES and "attributedTo" in record)
    )


def _cell(cell: str | None) -> Any:
    """An object in a table is JSON or, from pandas, Python with calls and dates in it."""
    if not cell or cell[0] not in "[{":
        return cell
    with suppress(ValueError):
        return json.loads(cell)
    try:
        return _literal(ast.parse(cell, mode="eval").body)
    except (SyntaxError, MemoryError):  # Older Mastodon.py prints a date with <angle brackets> in it.
        return dict(reversed(re.findall(r"'(\w+)': '([^']*)'", cell))) if cell[0] == "{" else None


def _literal(node: ast.expr | None) -> Any:
    if isinstance(node, ast.Dict):
        return dict(zip(map(_literal, node.keys), map(_literal, node.values), strict=True))
    if isinstance(node, ast.List):
        return list(map(_literal, node.elts))
    return node.value if isinstance(node, ast.Constant) else None


def _row_status(row: Json) -> Json:
    status = {name: _cell(cell) if name in _NESTED_COLUMNS else cell for name, cell in row.items()}
    for name, cell in row.items():  # From account.acct to an account that has an acct.
        *path, key = name.split(".")
        if path and cell:
            inner = status
            for step in path:
                inner[step] = inner[step] if type(inner.get(step)) is dict else {}
                inner = inner[step]
            inner[key] = cell
    if type(user := status.get("account")) is not dict:
        status["account"] = {"acct": user}
    return status | {name: None for name in _NESTED_COLUMNS if type(status.get(name)) is str}


class Mastodon(Platform):
    name = "mastodon"
    large_objects = (LargeObject(_OUTBOX, ["orderedItems"]),)

    def __init__(self, run: Run) -> None:
        self._run = run
        self.formats = [
            Format(_is_status, self._read_status),
            Format(_is_stream_event, self._read_stream_event),
            Format(_is_activity, self._read_activity),
        ]
        self.tables = [
            TableFormat(
                " ".join(f"content+visibility+{sign}" for sign in _TABLE_SIGNS.split())
                + " content+account.acct text+visibility+acct text+visibility+reblogs_count",
                _TABLE_COLUMNS,
                self._read_row,
                dropped="content reblog reblog.content quote",
                has_private=True,
                confirms=lambda row: (
                    str(row.get("visibility", "public")).strip().lower() in {*_OPEN, "private", "direct"}
                ),
            )
        ]

    @staticmethod
    def personal_archive(names: Sequence[PurePosixPath]) -> tuple[Paths, Paths]:
        outboxes = {name for name in names if name.name == "outbox.json"}
        profiles = (name for name in names if name.name == "actor.json")
        return outboxes, {name.parent for name in profiles if name.with_name("outbox.json") in outboxes}

    def _statuses(self) -> Iterator[Json]:
        yield from self._run.records(self._read_status)
        for row in self._run.records(self._read_row):
            with suppress(*RECORD_FAULTS):
                yield _row_status(row)

    @cached_property
    def _addresses(self) -> dict[str, tuple[str, Any]]:
        """Each status's address and its author's id, by the id that one server has for it."""
        return {
            str(status["id"]): (status["uri"], dig(status, "account", "id"))
            for status in self._statuses()
            if status.get("id") and status.get("uri")
        }

    @cached_property
    def _names(self) -> dict[str, str]:
        """name@server for the numbered accounts that any record names."""
        pairs = [(status.get("uri"), _named(dig(status, "account", "url"))) for status in self._statuses()]
        for record in self._run.records(self._read_activity):
            with suppress(*RECORD_FAULTS):
                for activity in record.get("orderedItems", [record]):
                    note = activity.get("object", activity)
                    pairs.append((dig(note, "id"), _named(dig(note, "url"))))
                    pairs += [
                        (tag.get("href"), _full_handle(tag.get("name"), tag.get("href")))
                        for tag in dig(note, "tag") or ()
                    ]
        return {match[0]: name for url, name in pairs if name and (match := _NUMBERED_URL.match(str(url)))}

    def _account(self, url: Any, handle: Any = None, post: Any = None) -> Ref:
        key, handle = _named(url), str(handle).lstrip("@") if handle else None
        if not key and (numbered := _NUMBERED_URL.match(str(url))):
            key = _full_handle(handle, url) or self._names.get(numbered[0])
            return Ref(key or numbered[0], key, post)
        return Ref(
            key or (None if post else url), handle if handle and ("@" in handle or not key) else key, post
        )

    def _author(self, status: Json) -> Ref:
        user = status.get("account") or {}
        handle = user.get("acct") or user.get("username")
        url = user.get("url") or user.get("uri") or (status.get("uri") if _named(status.get("uri")) else None)
        ref = self._account(url, handle)
        return Ref(ref.account, ref.handle, status.get("uri") or status.get("id"))

    def _address(self, id: Any, account: Any = None) -> Any:
        """The `id` in our table of the status with this id on its server, if that is among the input."""
        uri, author = self._addresses.get(str(id), (id, None))
        return uri if account is None or author is None or str(author) == str(account) else id

    def _read_status(self, status: Json) -> Iterator[Item]:
        shown = status.get("reblog") or status
        if not {str(each.get("visibility", "public")).strip().lower() for each in (status, shown)} <= _OPEN:
            yield PRIVATE
            return
        author = self._author(status)
        text = _text(shown.get("spoiler_text"), shown.get("content"))
        post = Post(author.post, text, author, status.get("created_at"), shown.get("language"))
        post.likes, post.reposts = shown.get("favourites_count"), shown.get("reblogs_count")
        post.repost = self._author(shown) if shown is not status else None
        mentions = status.get("mentions") or ()
        users = {str(user.get("id")): self._account(user.get("url"), user.get("acct")) for user in mentions}
        post.mentions = list(users.values())
        if parent := status.get("in_reply_to_id"):
            # The ids here are one server's own; the mentions say who they are.
            account = status.get("in_reply_to_account_id")
            known = {**users, str(status["account"].get("id")): author}.get(
                str(account) if account else "", Ref()
            )
            post.reply = Ref(known.account, known.handle, self._address(parent, account))
        if quote := status.get("quote"):
            quoted, id = quote.get("quoted_status") or quote, quote.get("quoted_status_id")
            post.quote = self._author(quoted) if "account" in quoted else Ref(post=id and self._address(id))
        yield post

    def _read_row(self, row: Json) -> Iterator[Item]:
        return self._read_status(_row_status(row))

    def _read_stream_event(self, event: Json) -> Iterator[Item]:
        payload = json.loads(event["payload"]) if type(event["payload"]) is str else event["payload"]
        status = payload.get("status") or payload.get("last_status") or payload
        yield from self._read_status(status) if _is_status(status) else [NOT_A_POST]

    def _read_activity(self, record: Json) -> Iterator[Item]:
        return map(self._activity, record.get("orderedItems", [record]))

    def _activity(self, activity: Any) -> Item:
        if dig(activity, "type") in _NOTES:
            activity = {"type": "Create", "actor": activity["attributedTo"], "object": activity}
        if dig(activity, "type") not in ("Create", "Announce"):
            return NOT_A_POST
        note, actor = activity["object"], self._account(activity["actor"])
        addressed = activity if "to" in activity or type(note) is str else note
        if _PUBLIC.isdisjoint(_addressed(addressed, "to", "cc")):
            return PRIVATE
        if activity["type"] == "Create":
            return self._note(note, actor)
        url = dig(note, "id") or note
        others = [
            each
            for each in _addressed(activity, "cc")
            if each not in _PUBLIC and not each.endswith("/followers")
        ]
        target = self._account(others[0]) if others else self._account(url, post=url)
        return Link(actor, target, "repost", activity.get("published"), activity.get("id"))

    def _note(self, note: Json, actor: Ref) -> Post:
        text = _text(html.unescape(note.get("summary") or ""), note.get("content"))
        post = Post(
            note["id"], text, actor, note.get("published"), next(iter(note.get("contentMap") or ()), None)
        )
        post.likes, post.reposts = dig(note, "likes", "totalItems"), dig(note, "shares", "totalItems")
        post.thread = note.get("conversation")
        tags = [tag for tag in note.get("tag") or () if dig(tag, "type") == "Mention"]
        post.mentions = [self._account(tag["href"], tag.get("name")) for tag in tags]
        if parent := note.get("inReplyTo"):
            post.reply = self._account(parent, post=parent)
            if not post.reply.account and post.mentions:  # Some servers' addresses do not name the author.
                post.reply = Ref(post.mentions[0].account, post.mentions[0].handle, parent)
        if quoted := note.get("quote") or note.get("quoteUri") or note.get("quoteUrl"):
            post.quote = self._account(quoted, post=quoted)
        return post
