"""Reddit: the records of dumps and of its API, listings and threads, and tables made with PRAW or 4CAT."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from moodgraph.io.platforms.items import ADVERT, NOT_A_POST, PRIVATE, Item, Json, Post, Ref, dig, is_set
from moodgraph.io.platforms.protocol import Format, Platform, Run, TableFormat
from moodgraph.io.platforms.text import paragraphs, unescape

# Comments and submissions are numbered apart, so one id can be one of each.
_COMMENT, _SUBMISSION = "t1", "t3"
_KEYS = (
    "body title selftext id author created_utc subreddit subreddit_type score parent_id link_id link_author "
    "promoted is_created_from_ads_ui num_crossposts crosspost_parent crosspost_parent_list replies comments "
    "category"  # Reddit's own, and not a label that someone added.
)
_TABLE_SIGNS = (
    "title+selftext title+subreddit+num_comments title+body+subreddit title+body+num_comments+score "
    "title+body+comms_num body+link_id body+subreddit+created_utc body+subreddit+parent_id "
    "body+subreddit+thread_id body+parent_id+created_utc body+parent_id+score comment_body+parent_id "
    "comment_body+subreddit"
)
_TABLE_COLUMNS = (
    "body=comment_body|body title=title|subject selftext id comment_id post_id=post_id|submission_id "
    "author=author|author_name|username comment_author score=comment_score|score "
    "created_utc=comment_created_utc|created_utc|unix_timestamp|created|created_at|timestamp|date "
    "subreddit=subreddit|subreddit.name|subreddit_name parent_id=parent_id|parent|comment_parent_id "
    "link_id=link_id|thread_id subreddit_type promoted num_crossposts crosspost_parent"
)
_GONE = {"[deleted]": "[deleted]", "[deleted by user]": "[deleted]"} | dict.fromkeys(
    ["[removed]", "[ Removed by Reddit ]", "[ Removed by moderator ]"], "[removed]"
)
_USER = re.compile(r"u/(?<!\wu/)(?<!\w/u/)([\w-]{3,20})")


def _account(name: Any, post: Any = None, scope: str = "") -> Ref:
    """Names never change, so they are the keys. `[deleted]` stands for all who have left."""
    return Ref(None, None, post, scope) if name in _GONE or name == "None" else Ref(name, name, post, scope)


def _thing(name: Any, scope: str) -> Ref:
    """The post behind a name such as t1_abc. `scope` is for an id that has lost its prefix."""
    if type(name) is int:  # Some dumps of 2023 give the id's value, and not its digits in base 36.
        number, name = name, ""
        while number > 0:
            number, digit = divmod(number, 36)
            name = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + name
    return Ref(None, None, name[3:], name[:2]) if name[2:3] == "_" else Ref(None, None, name, scope)


def _comment(record: Json, post: Post) -> None:
    post.text, post.scope = _GONE.get(body := record["body"] or "", body), _COMMENT
    link, parent = record.get("link_id"), record.get("parent_id")
    post.thread = link and link.removeprefix("t3_")
    if parent and parent != post.thread:
        post.reply = _thing(parent, _COMMENT)
    else:
        post.reply = Ref(None, None, post.thread if "parent_id" in record else None, _SUBMISSION)
    if post.reply.scope == _SUBMISSION and post.reply.post:
        post.thread = post.reply.post
        if poster := record.get("link_author"):
            post.reply = _account(poster, post.thread, _SUBMISSION)


def _submission(record: Json, post: Post) -> None:
    title, body = record["title"] or "", record.get("selftext") or record.get("body") or ""
    post.text = paragraphs(*(part for part in (title, body) if part not in _GONE))
    post.text = post.text or _GONE.get(title) or _GONE.get(body, "")
    post.scope, post.thread, post.reposts = _SUBMISSION, post.id, record.get("num_crossposts")
    if parent := record.get("crosspost_parent"):
        originals = record.get("crosspost_parent_list")
        original = originals[0] if type(originals) is list and originals else {}
        target = _account(original.get("author"), _thing(parent, _SUBMISSION).post, _SUBMISSION)
        if original.get("title", title) != title:  # The new title is the sharer's own words.
            post.quote = target
        else:
            post.repost = target
            if (own := original.get("selftext")) and own not in _GONE:
                post.text = paragraphs(title, own)


def _post(record: Json, is_comment: bool) -> Item:
    get = record.get
    if get("subreddit_type") == "private":
        return PRIVATE
    if not is_comment and (is_set(get("promoted")) or is_set(get("is_created_from_ads_ui"))):
        return ADVERT
    post = Post(get("id"), "", _account(get("author")), get("created_utc"))
    post.likes, post.community = get("score"), get("subreddit")
    (_comment if is_comment else _submission)(record, post)
    if "&" in post.text:  # The editor keeps an empty paragraph open with a zero-width space.
        post.text = unescape(post.text).replace("&#x200B;", "")
    if "u/" in post.text:
        post.mentions = [Ref(None, name) for name in _USER.findall(post.text)]
    return post


def _is_record(record: Json) -> bool:
    if "body" in record:
        return "link_id" in record or (
            "created_utc" in record and ("subreddit" in record or "parent_id" in record)
        )
    return "title" in record and ("selftext" in record or ("subreddit" in record and "created_utc" in record))


def _read_record(record: Json) -> Iterable[Item]:
    if record.get("replies") or record.get("comments"):
        return _read_tree(record)
    return [_post(record, _is_comment(record))]


def _is_comment(record: Json) -> bool:
    return "title" not in record or ("body" in record and ("link_id" in record or "parent_id" in record))


def _is_thing(record: Json) -> bool:
    return record.get("kind") in ("Listing", "t1", "t3", "t4", "more") and type(record.get("data")) is dict


def _read_tree(root: Json) -> Iterator[Item]:
    """A listing, or a post with its replies inside it, depth first."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        kind, record = (node["kind"], node["data"]) if "kind" in node and "data" in node else (None, node)
        if kind == "Listing":
            waiting += record["children"][::-1]
            continue
        if kind == "t4" or record.get("was_comment") is False:  # A direct message.
            yield PRIVATE
        elif kind in (None, _COMMENT, _SUBMISSION) and ("body" in record or "title" in record):
            yield _post(record, _is_comment(record))
        else:
            yield NOT_A_POST
        below: Any = record.get("replies") or record.get("comments")
        if dig(below, "kind") == "Listing":
            waiting.append(below)
        elif type(below) is list:
            waiting += [each for each in reversed(below) if type(each) is dict]


def _read_row(row: Json) -> Iterator[Item]:
    """The columns are the user's choice, and a row of comments may repeat its submission's."""
    has_own_title = row.get("title") not in (None, "Comment")
    is_comment = "body" in row and (
        not has_own_title
        or bool(row.get("comment_id") or row.get("parent_id") or (row["body"] and "selftext" in row))
    )
    if is_comment:
        row["id"], row["link_id"] = (
            row.get("comment_id") or row.get("id"),
            row.get("link_id") or row.get("post_id"),
        )
        row["author"] = row.get("comment_author", row.get("author"))
    else:
        row["id"] = row.get("id") or row.get("post_id")
    yield _post(row, is_comment)


class Reddit(Platform):
    name = "reddit"

    def __init__(self, run: Run) -> None:
        self.formats = [
            Format(_is_thing, _read_tree),
            Format(_is_record, _read_record, frozenset(_KEYS.split())),
        ]
        self.tables = [
            TableFormat(
                _TABLE_SIGNS,
                _TABLE_COLUMNS,
                _read_row,
                unless="text clean_text comment comment_text",
                has_loose_ids=True,
            )
        ]
