"""X as collectors save it in CSV: twarc-csv, twarc 1, twitwi, twint, Apify, rtweet and 4CAT."""

import json
import re
from collections.abc import Callable, Iterator

from moodgraph.io.platforms.items import Item, Json, Post, Ref, is_set
from moodgraph.io.platforms.protocol import TableFormat
from moodgraph.io.platforms.text import unescape
from moodgraph.io.platforms.x.text import linked_post, looks_cut, settle_repost

_HANDLE = re.compile(r"@(?<![\w@]@)(\w{1,15})")
_REPOST_COLUMNS = {
    "referenced_tweets.retweeted.id",
    "tweet_type",
    "retweeted_id",
    "retweet",
    "retweet/id",
    "is_retweet",
}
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
    post.repost = Ref(post=row.get("retweet_id")) if is_set(row.get("retweet")) else None


def _apify(row: Json, post: Post) -> None:
    post.text = max(post.text, unescape(row.get("fullText") or ""), key=len)


def _rtweet(row: Json, post: Post) -> None:
    ids, names = ((row.get(f"mentions_{part}") or "").split() for part in ("user_id", "screen_name"))
    if ids and len(ids) == len(names):
        post.mentions = [
            Ref(account.removeprefix("x"), name) for account, name in zip(ids, names, strict=True)
        ]
    if is_set(row.get("is_retweet")):
        post.repost = post.repost or Ref()
        post.text = max(post.text, unescape(row.get("retweet_text") or ""), key=len)
    if is_set(row.get("is_quote")):
        post.quote = post.quote or Ref()


def _from_r(row: Json) -> Json:
    """R writes NA for an empty cell, and rtweet puts an x before each id so that it stays text."""
    cells = {name: None if cell == "NA" and name != "text" else cell for name, cell in row.items()}
    return cells | {
        name: cell.removeprefix("x") for name, cell in cells.items() if cell and name.endswith("_id")
    }


def _fourcat(row: Json, post: Post) -> None:
    for kind, flag in (("repost", "is_retweet"), ("reply", "is_reply"), ("quote", "is_quote_tweet")):
        if is_set(row.get(flag)) and getattr(post, kind) is None:
            setattr(post, kind, Ref())
    if post.reply and not is_set(row.get("is_reply")):
        post.reply = None


def _table(
    signs: str,
    fields: str,
    author: str,
    links: dict[str, str],
    also: str,
    finish: Callable[[Json, Post], None],
    prepare: Callable[[Json], Json] = lambda row: row,
) -> TableFormat:
    """`fields` are the columns of the text, id, time, language, likes, reposts and thread.

    `author` and each of `links` name the columns of an account, its handle and, for a link, the post.
    """

    def names(columns: str) -> list[str]:
        return [column.partition("=")[0] for column in columns.split()]

    own, by = names(fields), names(author)
    targets = {kind: names(columns) for kind, columns in links.items()}

    def read(row: Json) -> Iterator[Item]:
        row = prepare(row)
        text, id, created_at, lang, likes, reposts, thread = map(row.get, own)
        post = Post(id, unescape(text or ""), Ref(*map(row.get, by)), created_at, lang)
        post.likes, post.reposts, post.thread = likes, reposts, thread
        post.mentions = [Ref(None, handle) for handle in _HANDLE.findall(post.text)]
        for kind, columns in targets.items():
            ref = Ref(*map(row.get, columns))
            if ref.post if columns[-1] in row else ref.account or ref.handle:
                setattr(post, kind, ref)
        finish(row, post)
        post.truncated = looks_cut(post.text)
        yield settle_repost(post, by_prefix=_REPOST_COLUMNS.isdisjoint(row))

    signed = " ".join(f"{sign}+{own[0]}" for sign in signs.split())
    return TableFormat(signed, " ".join([fields, author, *links.values(), also]), read, dropped=own[0])


TABLES = [
    _table(
        "referenced_tweets.retweeted.id author.username",
        "text id created_at lang public_metrics.like_count public_metrics.retweet_count conversation_id",
        "author_id author.username",
        {
            "repost": "retweeted_user_id retweeted_username referenced_tweets.retweeted.id",
            "reply": "in_reply_to_user_id in_reply_to_username referenced_tweets.replied_to.id",
            "quote": "quoted_user_id quoted_username referenced_tweets.quoted.id",
        },
        "entities.mentions",
        _twarc,
    ),
    _table(
        "tweet_type+parsed_created_at",
        "text id parsed_created_at lang favorite_count retweet_count conversation_id",
        "user_id user_screen_name",
        {"reply": "in_reply_to_user_id in_reply_to_screen_name in_reply_to_status_id"},
        "tweet_type created_at retweet_or_quote_user_id retweet_or_quote_screen_name retweet_or_quote_id",
        _twarc_1,
    ),
    _table(
        "timestamp_utc+user_screen_name",
        # minet puts the columns of its own input first, and these may have an `id` too.
        "text id=id_2|id timestamp_utc lang like_count retweet_count conversation_id",
        "user_id user_screen_name",
        {
            "repost": "retweeted_user_id retweeted_user retweeted_id",
            "reply": "to_userid to_username to_tweetid",
            "quote": "quoted_user_id quoted_user quoted_id",
        },
        "mentioned_names mentioned_ids",
        _twitwi,
    ),
    _table(
        "user_rt_id date+time+timezone",
        "tweet id created_at language likes_count retweets_count conversation_id",
        "user_id username",
        {},
        "date time timezone reply_to mentions quote_url retweet retweet_id",
        _twint,
    ),
    _table(
        "author/userName",
        "text id createdAt lang likeCount retweetCount conversationId",
        "author/id author/userName",
        {
            "repost": "retweet/author/id retweet/author/userName retweet/id",
            "reply": "inReplyToUserId inReplyToUsername inReplyToId",
            "quote": "quote/author/id quote/author/userName quoteId",
        },
        "fullText",
        _apify,
    ),
    _table(
        "status_id+is_retweet status_id+reply_to_status_id",
        "text status_id created_at lang favorite_count retweet_count conversation_id",
        "user_id screen_name",
        {
            "repost": "retweet_user_id retweet_screen_name retweet_status_id",
            "reply": "reply_to_user_id reply_to_screen_name reply_to_status_id",
            "quote": "quoted_user_id quoted_screen_name quoted_status_id",
        },
        "is_retweet is_quote retweet_text mentions_user_id mentions_screen_name",
        _rtweet,
        _from_r,
    ),
    _table(
        "thread_id+is_retweet",
        "body id time=unix_timestamp|timestamp language_guess like_count retweet_count thread_id",
        "author_id author",
        {
            "repost": "retweeted_user_id retweeted_user",
            "reply": "replied_user_id replied_user=replied_user|in_reply_to_user",
            "quote": "quoted_user_id quoted_user=quoted_user|quote_author quote_tweet_id",
        },
        "is_retweet is_reply is_quote_tweet",
        _fourcat,
    ),
]
