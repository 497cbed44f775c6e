"""The archive that X gives an account's owner."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from moodgraph.io.platforms.items import NOT_A_POST, PRIVATE, Item, Json, Link, Post, Ref, dig
from moodgraph.io.platforms.x.api import is_circle_post, v1_post
from moodgraph.io.platforms.x.text import linked_post, settle_repost

_LEADING_HANDLES = re.compile(r"^(?:@\w+\s+)+")
_LINK = re.compile(r"https?://\S+")
_SECONDS_APART = 2


def is_post(record: Json) -> bool:
    return len(record) == 1 and dig(record, "tweet", "full_text") is not None


def _opening(text: str) -> str:
    return "".join(_LINK.sub("", _LEADING_HANDLES.sub("", text[:2000])).split())[:30]


class Archive:
    """Posts do not say who wrote them, what their long text is or who could see them. Other files do.

    `context` is the records of account.js, note-tweet.js and twitter-circle-tweet.js. Where the last of
    these is read in its own right too, `counts_circle` is false, so that its posts are not counted twice.
    """

    def __init__(self, context: Iterable[Json] = (), counts_circle: bool = True) -> None:
        self.owner = Ref()
        self._circle: set[str] = set()
        self._counts_circle = counts_circle
        self._notes: defaultdict[str, list[tuple[datetime, Json]]] = defaultdict(list)
        for record in context:
            if account := record.get("account"):
                self.owner = Ref(account["accountId"], account.get("username"))
            elif note := record.get("noteTweet"):
                written = datetime.fromisoformat(note["createdAt"])
                self._notes[_opening(note["core"]["text"])].append((written, note["core"]))
            elif tweet := record.get("tweet"):
                self._circle.add(tweet.get("id_str") or tweet["id"])

    def read(self, record: Json) -> Iterator[Item]:
        if "tweet" in record or "full_text" in record:
            post = self._post(tweet := record.get("tweet", record))
            if post.id not in self._circle:
                yield PRIVATE if is_circle_post(tweet) else post
            elif self._counts_circle:
                yield PRIVATE
        elif like := record.get("like"):
            link = linked_post([like.get("expandedUrl")]) or Ref()
            yield Link(self.owner, Ref(None, link.handle, like["tweetId"]), "like")
        elif "following" in record:
            yield Link(self.owner, Ref(record["following"]["accountId"]), "follow")
        elif "follower" in record:
            yield Link(Ref(record["follower"]["accountId"]), self.owner, "follow")
        elif "account" not in record and "noteTweet" not in record:
            yield NOT_A_POST

    def _post(self, tweet: Json) -> Post:
        post = v1_post(tweet, self.owner)
        post.quote = linked_post(url.get("expanded_url") for url in dig(tweet, "entities", "urls") or ())
        if post.quote and post.quote.post == post.id:
            post.quote, post.truncated = None, True
        # A note's id is not its post's, and a thread's posts share a second: time and opening must agree.
        for written, note in self._notes.get(_opening(post.text), ()) if self._notes else ():
            posted = datetime.strptime(post.created_at, "%a %b %d %H:%M:%S %z %Y")
            if abs((posted - written).total_seconds()) <= _SECONDS_APART:
                handles = _LEADING_HANDLES.match(post.text)
                lead = handles[0] if handles and not note["text"].startswith("@") else ""
                post.text, post.truncated = lead + note["text"], False
                known = {str(ref.handle).lower() for ref in post.mentions}
                later = [user["screenName"] for user in note.get("mentions") or ()]
                post.mentions = [
                    *post.mentions,
                    *(Ref(None, name) for name in later if name.lower() not in known),
                ]
                break
        return settle_repost(post, by_prefix=True)
