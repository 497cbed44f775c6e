"""Telegram Desktop's exports, of one chat or of a whole account."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from moodgraph.io.platforms.items import NOT_A_POST, Item, Json, LeftOut, Post, Ref, dig
from moodgraph.io.platforms.protocol import Format, LargeObject, Paths, Platform, Run
from moodgraph.io.platforms.text import paragraphs

_PRIVATE_CHAT = LeftOut("Private chats' messages left out (--private-chats reads them)")
_PUBLIC = ("public_channel", "public_supergroup")
_CHAT_TYPES = (
    *_PUBLIC,
    *("private_channel", "private_supergroup", "private_group", "personal_chat", "bot_chat"),
    *("saved_messages", "replies", "verification_codes"),
)
_ACCOUNT_PARTS = ("chats", "left_chats")
_STRING = rb'(?:"(?:[^"\\]|\\.)*+"|null)'
_CHAT_OPENING = rb'\{\s*(?:"name":\s*%s,\s*)?"type":\s*"(?:%s)",\s*"id":\s*-?\d+,\s*"messages"' % (
    _STRING,
    "|".join(_CHAT_TYPES).encode(),
)
# Both need Telegram's own order of keys, in which a chat says whether it is private before its messages.
_ACCOUNT_OPENING = (
    rb'\{\s*"about":\s*%(string)s,\s*(?:"(?:personal_information|profile_pictures|profile_music|stories'
    rb'|contacts|frequent_contacts|sessions|web_sessions|other_data)"'
    rb'|"(?:left_)?chats":\s*\{\s*"about":\s*%(string)s,\s*"list":\s*\[\s*\{\s*"(?:name|type)")'
) % {b"string": _STRING}
_ATTACHMENTS = re.compile(r"files|lists|chat_\d+")


def _text(given: Any) -> str:
    """A quotation is set off with `>`, which tells the models that it is not the writer's words."""
    if type(given) is not list:
        return given or ""
    text = ""
    for part in given:
        if type(part) is str:
            text += part
        elif part["type"] == "blockquote":
            start = "\n" if text and not text.endswith("\n") else ""
            text += start + "".join(f"> {line}\n" for line in part["text"].splitlines()) + "\n"
        else:
            text += part["text"]
    return text.rstrip("\n")


def _rich_text(part: Any) -> str:
    """The words of a message that is laid out as a page."""
    if type(part) is list:
        return "".join(map(_rich_text, part))
    if type(part) is not dict:
        return part if type(part) is str else ""
    blocks = part.get("blocks") or part.get("items")
    text = _rich_text(part.get("text"))
    return paragraphs(text, *map(_rich_text, blocks)) if blocks else text


def _mentions(given: Any) -> list[Ref]:
    parts = [part for part in given if type(part) is dict] if type(given) is list else []
    return [
        Ref(f"user{part['user_id']}") if "user_id" in part else Ref(None, part["text"].lstrip("@"))
        for part in parts
        if part["type"] in ("mention", "mention_name")
    ]


def _is_chat(record: Json) -> bool:
    if type(messages := record.get("messages")) is not list:
        return False
    first: Any = messages[0] if messages else None
    return record.get("type") in _CHAT_TYPES or (
        dig(first, "type") in ("message", "service") and "date" in first and "id" in first
    )


def _is_account(record: Json) -> bool:
    return "about" in record and (
        "personal_information" in record
        or any(type(dig(record, part, "list")) is list for part in _ACCOUNT_PARTS)
    )


class Telegram(Platform):
    name = "telegram"
    has_private_chats = True
    large_objects = (
        LargeObject(re.compile(_CHAT_OPENING), ["messages"]),
        LargeObject(re.compile(_ACCOUNT_OPENING), [f"{part}.list.messages" for part in _ACCOUNT_PARTS]),
    )

    def __init__(self, run: Run) -> None:
        self._reads_private = run.options.private_chats
        self.formats = [Format(_is_chat, self._read_chat), Format(_is_account, self._read_account)]
        self._chat: Any = None
        self._threads: dict[str, str] = {}  # Of that chat's replies.
        self._topics: set[str] = set()

    @staticmethod
    def personal_archive(names: Sequence[PurePosixPath]) -> tuple[Paths, Paths]:
        """The documents that were sent in the chats lie in folders beside the export."""
        exports = {name.parent for name in names if name.name == "result.json"}
        folders = {
            folder
            for name in names
            if exports
            for folder in name.parents
            if _ATTACHMENTS.fullmatch(folder.name)
        }
        return set(), {folder for folder in folders if not exports.isdisjoint(folder.parents[:2])}

    def _read_account(self, account: Json) -> Iterator[Item]:
        for part in _ACCOUNT_PARTS:
            for chat in dig(account, part, "list") or ():
                yield from self._read_chat(chat)

    def _read_chat(self, chat: Json) -> Iterator[Item]:
        key = chat.get("id") or chat.get("name")
        if key != self._chat:
            self._chat, self._threads = key, {}
        for message in chat["messages"]:
            id = f"{key}/{message['id']}"  # Each chat numbers its own messages.
            if message["type"] != "message":
                if message.get("action") == "topic_created":
                    self._topics.add(id)
                yield NOT_A_POST
            elif self._reads_private or chat.get("type") in _PUBLIC:
                yield self._post(id, message, chat.get("name") or key)
            else:
                yield _PRIVATE_CHAT

    def _post(self, id: str, message: Json, community: Any) -> Post:
        given = message.get("text") or dig(message, "poll", "question")
        text = _text(given) if given else _rich_text(message.get("rich_message"))
        author = Ref(message.get("from_id"), message.get("from"))
        # `date` is the exporter's local time, and older files have no other.
        post = Post(
            id, text, author, message.get("date_unixtime") or message.get("date"), mentions=_mentions(given)
        )
        post.community, post.thread = community, id
        if "forwarded_from" in message:
            post.repost = Ref(message.get("forwarded_from_id"), message["forwarded_from"])
        if number := message.get("reply_to_message_id"):
            peer = message.get("reply_to_peer_id")
            parent = f"{re.sub('^[a-z]+', '', peer) if peer else self._chat}/{number}"
            post.thread = self._threads[id] = self._threads.get(parent, parent)
            if parent not in self._topics:  # Every message of a forum's topic points to the topic's start.
                post.reply = Ref(post=parent)
        return post
