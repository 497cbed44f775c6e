"""X as collectors save it in CSV: twarc-csv, twarc 1, twitwi, twint and Apify."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from moodgraph.io.platforms.items import Item, Json, Post, Ref
from moodgraph.io.platforms.x_text import linked_post, looks_cut, settle_repost, unescape

_HANDLE = re.compile(r"@(?<![\w@]@)(\w{1,15})")
_REPOST_COLUMNS = {"referenced_tweets.retweeted.id", "tweet_type", "retweeted_id", "retweet", "retweet/id"}
_TWINT_USER = re.compile(r"'screen_name': '(\w+)'.*?'id': '(\d+)'")


def _twarc(row: Json, post: Post) -> None:
    if post.text.startswith('"') and post.text.endswith('"') and str(post.lang).startswith('"'):
        post.text, post.lang = json.loads(post.text), post.lang.strip('"')  # Its --json-encode-text option.
    post.text = post.text.replace("\\n", "\n")
    if "entities.mentions" in row:
        post.mentions = [
            Ref(None, user.lstrip("@")) if type(user) is str else Ref(user.get("id"), user.get("username"))
            for user in json.loads(row["entities.mentions"] or "[]")
        ]


def _twarc_1(row: Json, post: Post) -> None:
    other = Ref(*(row.get(f"retweet_or_quote_{part}") for part in ("user_id", "screen_name", "id")))
    if row["tweet_type"] == "retweet":
        post.repost = other
    elif row["tweet_type"] == "quote" or other.post:
        post.quote = other


def _twitwi(row: Json, post: Post) -> None:
    names, ids = ((row.get(f"mentioned_{part}") or "").split("|") for part in ("names", "ids"))
    if len(names) == len(ids) and names[0]:
        post.mentions = list(map(Ref, ids, names))


def _twint(row: Json, post: Post) -> None:
    if row.get("date"):  # Its `created_at` names the collector's zone in words.
        post.created_at = " ".join(row.get(part) or "" for part in ("date", "time", "timezone"))
    replied, mentioned = (
        [Ref(account, handle) for handle, account in _TWINT_USER.findall((row.get(name) or "")[:20_000])]
        for name in ("reply_to", "mentions")
    )
    post.reply = replied[0] if replied else None
    post.mentions = replied + mentioned or post.mentions
    post.quote = linked_post([row.get("quote_url")])
    post.repost = Ref(post=row.get("retweet_id")) if row.get("retweet") == "True" else None


def _apify(row: Json, post: Post) -> None:
    post.text = max(post.text, unescape(row.get("fullText") or ""), key=len)


@dataclass(frozen=True)
class Columns:
    """Where one collector puts things. An author or link names its columns for account, handle and post."""

    signs: str  # Any one of these sets of columns, joined by "+", tells the format.
    post: str  # id, text, time, language, likes, reposts
    author: str
    links: dict[str, str] = field(default_factory=dict)
    also: str = ""
    finish: Callable[[Json, Post], None] = lambda row, post: None

    def matches(self, names: set[str]) -> bool:
        has_sign = any(names.issuperset(sign.split("+")) for sign in self.signs.split())
        return has_sign and self.post.split()[1] in names

    @property
    def used(self) -> set[str]:
        return set(" ".join([self.post, self.author, self.also, *self.links.values()]).split())

    @property
    def sign_names(self) -> set[str]:
        return set(self.signs.replace("+", " ").split())

    @cached_property
    def _split(self) -> tuple[list[str], list[str], list[tuple[str, list[str]]]]:
        return (
            self.post.split(),
            self.author.split(),
            [(kind, each.split()) for kind, each in self.links.items()],
        )

    def read(self, row: Json) -> Iterator[Item]:
        fields, author, links = self._split
        id, text, created_at, lang, likes, reposts = map(row.get, fields)
        post = Post(id, unescape(text or ""), Ref(*map(row.get, author)), created_at, lang)
        post.likes, post.reposts = likes, reposts
        post.mentions = [Ref(None, handle) for handle in _HANDLE.findall(post.text)]
        for kind, names in links:
            ref = Ref(*map(row.get, names))
            if ref.post if names[-1] in row else ref.account or ref.handle:
                setattr(post, kind, ref)
        self.finish(row, post)
        post.truncated = looks_cut(post.text)
        yield settle_repost(post, by_prefix=_REPOST_COLUMNS.isdisjoint(row))


TABLES = [
    Columns(
        "referenced_tweets.retweeted.id author.username",
        "id text created_at lang public_metrics.like_count public_metrics.retweet_count",
        "author_id author.username",
        {
            "repost": "retweeted_user_id retweeted_username referenced_tweets.retweeted.id",
            "reply": "in_reply_to_user_id in_reply_to_username referenced_tweets.replied_to.id",
            "quote": "quoted_user_id quoted_username referenced_tweets.quoted.id",
        },
        "entities.mentions",
        _twarc,
    ),
    Columns(
        "tweet_type+parsed_created_at",
        "id text parsed_created_at lang favorite_count retweet_count",
        "user_id user_screen_name",
        {"reply": "in_reply_to_user_id in_reply_to_screen_name in_reply_to_status_id"},
        "tweet_type created_at retweet_or_quote_user_id retweet_or_quote_screen_name retweet_or_quote_id",
        _twarc_1,
    ),
    Columns(
        "timestamp_utc+user_screen_name",
        "id text timestamp_utc lang like_count retweet_count",
        "user_id user_screen_name",
        {
            "repost": "retweeted_user_id retweeted_user retweeted_id",
            "reply": "to_userid to_username to_tweetid",
            "quote": "quoted_user_id quoted_user quoted_id",
        },
        "mentioned_names mentioned_ids",
        _twitwi,
    ),
    Columns(
        "user_rt_id date+time+timezone",
        "id tweet created_at language likes_count retweets_count",
        "user_id username",
        {},
        "date time timezone reply_to mentions quote_url retweet retweet_id",
        _twint,
    ),
    Columns(
        "author/userName",
        "id text createdAt lang likeCount retweetCount",
        "author/id author/userName",
        {
            "repost": "retweet/author/id retweet/author/userName retweet/id",
            "reply": "inReplyToUserId inReplyToUsername inReplyToId",
            "quote": "quote/author/id quote/author/userName quoteId",
        },
        "fullText",
        _apify,
    ),
]
