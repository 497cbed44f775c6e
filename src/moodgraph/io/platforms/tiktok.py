"""TikTok: the videos and comments of its web pages, its Research API, and Apify's comments."""

from collections.abc import Iterator
from typing import Any

from moodgraph.io.platforms.captures import captured, fourcat_table
from moodgraph.io.platforms.items import ADVERT, NOT_A_POST, PRIVATE, Item, Json, Post, Ref, dig
from moodgraph.io.platforms.protocol import Format, Platform, Run, TableFormat
from moodgraph.io.platforms.text import handles_in

_RESEARCH_KEYS = (
    "video_description text id video_id username create_time like_count share_count parent_comment_id"
)
_APIFY_KEYS = "text cid uid uniqueId createTimeISO diggCount videoWebUrl repliesToId"


def _given(id: Any) -> Any:
    return None if id in ("", "0", 0) else id


def _video(video: Json) -> Item:
    user = video.get("author")
    if type(user) is not dict:  # A page's own first videos have their author's fields among their own.
        user = {**video, "id": video.get("authorId"), "uniqueId": user}
    if video.get("isAd"):
        return ADVERT
    if (
        user.get("privateAccount")
        or user.get("secret")
        or any(map(video.get, ("privateItem", "secret", "forFriend")))
    ):
        return PRIVATE
    author = Ref(user.get("id"), user.get("uniqueId"))
    post = Post(video["id"], video["desc"] or "", author, video.get("createTime"), video.get("textLanguage"))
    post.likes, post.reposts = dig(video, "stats", "diggCount"), dig(video, "stats", "shareCount")
    post.thread = post.id
    tagged = [
        Ref(tag["userId"], tag.get("userUniqueId"), _given(tag.get("awemeId")))
        for tag in video.get("textExtra") or ()
        if _given(tag.get("userId"))
    ]
    post.mentions = [ref for ref in tagged if not ref.post] if "textExtra" in video else handles_in(post.text)
    # A duet or a stitch shows another video beside the author's own.
    duet = _given(dig(video, "duetInfo", "duetFromId"))
    post.quote = next((ref for ref in tagged if ref.post), Ref(post=duet) if duet else None)
    return post


def _comment(comment: Json) -> Post:
    author = Ref(dig(comment, "user", "uid"), dig(comment, "user", "unique_id"))
    post = Post(comment["cid"], comment["text"] or "", author, comment.get("create_time"))
    post.lang, post.likes, post.thread = map(comment.get, ("comment_language", "digg_count", "aweme_id"))
    post.mentions = [
        Ref(tag["user_id"]) for tag in comment.get("text_extra") or () if _given(tag.get("user_id"))
    ]
    if parent := _given(comment.get("reply_to_reply_id")) or _given(comment.get("reply_id")):
        post.reply = Ref(_given(comment.get("reply_to_userid")), None, parent)
    return post


def _is_web(record: Json) -> bool:
    is_video = "desc" in record and "createTime" in record and "author" in record
    return is_video or ("cid" in record and "aweme_id" in record and type(record.get("user")) is dict)


def _read_web(record: Json) -> Iterator[Item]:
    if "cid" in record:
        yield from map(_comment, [record, *(record.get("reply_comment") or ())])
    else:
        yield _video(record) if "desc" in record else NOT_A_POST


def _is_research(record: Json) -> bool:
    is_video = "video_description" in record and ("create_time" in record or "username" in record)
    return is_video or record.keys() >= {"text", "video_id", "create_time"}


def _read_research(record: Json) -> Iterator[Item]:
    is_comment = "text" in record
    text = record["text" if is_comment else "video_description"] or ""
    id = record.get("id") or (None if is_comment else record.get("video_id"))
    post = Post(
        id, text, Ref(None, record.get("username")), record.get("create_time"), mentions=handles_in(text)
    )
    post.likes, post.reposts = record.get("like_count"), record.get("share_count")
    post.thread = record.get("video_id") or id
    # The parent of a comment that answers no other is the video.
    if (parent := _given(record.get("parent_comment_id"))) and str(parent) != str(post.thread):
        post.reply = Ref(post=parent)
    yield post


def _is_apify(record: Json) -> bool:
    return "cid" in record and "text" in record and ("videoWebUrl" in record or "uniqueId" in record)


def _read_apify(record: Json) -> Iterator[Item]:
    text, author = record["text"] or "", Ref(record.get("uid"), record.get("uniqueId"))
    post = Post(record["cid"], text, author, record.get("createTimeISO"), mentions=handles_in(text))
    post.likes = record.get("diggCount")
    post.thread = (record.get("videoWebUrl") or "").partition("?")[0].rstrip("/").rpartition("/")[2]
    post.reply = Ref(post=parent) if (parent := record.get("repliesToId")) else None
    yield post


class TikTok(Platform):
    name = "tiktok"

    def __init__(self, run: Run) -> None:
        self.formats = [
            captured(("tiktok",), _read_web),
            Format(_is_web, _read_web),
            Format(_is_research, _read_research, frozenset(_RESEARCH_KEYS.split())),
            Format(_is_apify, _read_apify, frozenset(_APIFY_KEYS.split())),
        ]
        self.tables = [
            fourcat_table("tiktok_url is_comment_on_comment"),
            TableFormat(
                "video_description+create_time text+video_id+create_time",
                _RESEARCH_KEYS.replace(" username ", " username=username|author_name ").replace(
                    " id ", " id=id|comment_id "
                ),
                _read_research,
            ),
            TableFormat("text+cid+videoWebUrl text+cid+uniqueId", _APIFY_KEYS, _read_apify),
        ]
