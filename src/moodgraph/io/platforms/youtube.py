"""YouTube: the Data API, youtube-comment-downloader and yt-dlp."""

import re
from collections.abc import Iterator
from typing import Any

from moodgraph.io.platforms.items import NOT_A_POST, PRIVATE, Item, Json, Post, Ref, dig
from moodgraph.io.platforms.protocol import Format, LargeObject, Platform, Run, TableFormat
from moodgraph.io.platforms.text import handles_in, paragraphs, without_html

_DOWNLOADER_KEYS = "text cid author channel time_parsed votes"
_YT_DLP_KEYS = "text id parent author author_id timestamp like_count"
_TOP = "snippet.topLevelComment.snippet"


def _comment(id: Any, text: str, channel: Any, name: Any, time: Any, likes: Any, parent: Any = None) -> Post:
    """A reply's id is its parent's, a dot and its own. Its thread is the video, where a reader knows that."""
    parent = parent or (id.rpartition(".")[0] if type(id) is str else None)
    post = Post(id, text, Ref(channel, name and name.lstrip("@")), time, likes=likes, thread=parent or id)
    post.reply, post.mentions = Ref(post=parent) if parent else None, handles_in(text)
    return post


def _api_comment(id: Any, snippet: Json, around: Json) -> Post:
    text = snippet.get("textOriginal") or without_html(snippet.get("textDisplay") or "")
    channel = snippet.get("authorChannelId")
    post = _comment(
        id,
        text,
        dig(channel, "value") or channel,
        *map(snippet.get, ("authorDisplayName", "publishedAt", "likeCount", "parentId")),
    )
    post.community = snippet.get("channelId") or around.get("channelId")
    post.thread = snippet.get("videoId") or around.get("videoId") or post.thread
    return post


def _is_resource(record: Json) -> bool:
    snippet = record.get("snippet")
    return str(record.get("kind")).startswith("youtube#") or (
        type(snippet) is dict
        and not snippet.keys().isdisjoint(("topLevelComment", "textOriginal", "textDisplay"))
    )


def _read_resource(resource: Json) -> Iterator[Item]:
    snippet = resource.get("snippet") or {}
    if "items" in resource:
        for item in resource["items"]:
            yield from _read_resource(item)
    elif top := snippet.get("topLevelComment"):
        for comment in [top, *(dig(resource, "replies", "comments") or ())]:
            post = _api_comment(comment.get("id") or resource.get("id"), comment["snippet"], snippet)
            yield PRIVATE if snippet.get("isPublic") is False else post
    elif "textOriginal" in snippet or "textDisplay" in snippet:
        yield _api_comment(resource.get("id"), snippet, {})
    elif "displayMessage" in snippet:  # Of a live chat. These ids have dots of their own.
        author = Ref(snippet.get("authorChannelId"), dig(resource, "authorDetails", "displayName"))
        text, time = snippet["displayMessage"], snippet.get("publishedAt")
        yield Post(
            resource["id"], text, author, time, mentions=handles_in(text), thread=snippet.get("liveChatId")
        )
    else:
        yield _video(resource, snippet)


def _video(resource: Json, snippet: Json) -> Item:
    is_video = resource.get("kind") == "youtube#video"
    id = (
        resource["id"]
        if is_video
        else dig(resource, "id", "videoId") or dig(snippet, "resourceId", "videoId")
    )
    if not id or "title" not in snippet:
        return NOT_A_POST
    if dig(resource, "status", "privacyStatus") == "private":
        return PRIVATE
    # Only a search escapes its titles.
    title = without_html(snippet["title"]) if type(resource["id"]) is dict else snippet["title"]
    channel = snippet.get("videoOwnerChannelId") or snippet.get("channelId")
    author = Ref(channel, snippet.get("videoOwnerChannelTitle") or snippet.get("channelTitle"))
    time = dig(resource, "contentDetails", "videoPublishedAt") or snippet.get("publishedAt")
    post = Post(
        id, paragraphs(title, snippet.get("description")), author, time, snippet.get("defaultLanguage")
    )
    post.likes, post.community, post.thread = dig(resource, "statistics", "likeCount"), channel, id
    return post


def _read_api_row(row: Json) -> Iterator[Item]:
    yield _api_comment(row.get("id"), row, {})


def _is_downloaded(record: Json) -> bool:
    return (
        "cid" in record
        and "text" in record
        and "author" in record
        and ("votes" in record or "channel" in record)
    )


def _read_downloaded(record: Json) -> Iterator[Item]:
    """Its `time` is "2 days ago", in the collector's language. Older files have no other."""
    fields = map(record.get, ("channel", "author", "time_parsed", "votes"))
    yield _comment(record["cid"], record["text"] or "", *fields)


def _is_yt_dlp_comment(record: Json) -> bool:
    return "parent" in record and "text" in record and str(record.get("author_id")).startswith("UC")


def _yt_dlp_comment(comment: Json, video: Json) -> Post:
    channel, name, time, likes = map(comment.get, ("author_id", "author", "timestamp", "like_count"))
    parent = None if comment.get("parent") == "root" else comment.get("parent")
    post = _comment(comment.get("id"), comment["text"] or "", channel, name, time, likes, parent)
    post.community, post.thread = video.get("channel_id"), video.get("id") or post.thread
    return post


def _is_yt_dlp_video(record: Json) -> bool:
    if "extractor" in record:
        return str(record["extractor"]).startswith("youtube")
    comments = record.get("comments")
    return type(comments) is list and any(
        _is_yt_dlp_comment(each) for each in comments[:1] if type(each) is dict
    )


def _read_yt_dlp_video(video: Json) -> Iterator[Item]:
    for entry in filter(None, video.get("entries") or ()):  # Of a playlist.
        yield from _read_yt_dlp_video(entry)
    if video.get("comments") is None and "entries" not in video:
        yield NOT_A_POST
    yield from (_yt_dlp_comment(comment, video) for comment in video.get("comments") or ())


def _read_yt_dlp_comment(comment: Json) -> Iterator[Item]:
    yield _yt_dlp_comment(comment, {})


def _api_column(name: str, *others: str) -> str:
    """As pandas flattens a response, or as tuber and the YouTube Data Tools name it."""
    return f"{name.removesuffix('.value')}=" + "|".join([f"{_TOP}.{name}", f"snippet.{name}", name, *others])


class YouTube(Platform):
    name = "youtube"
    large_objects = (
        LargeObject(re.compile(rb'\{\s*"comments"\s*:\s*\[\s*\{\s*"cid"'), ["comments"]),
        LargeObject(
            re.compile(
                rb'\{\s*"id":\s*"[\w-]{11}",\s*"title":.{0,2000}?"formats".{0,5000}?\.ytimg\.com/', re.S
            ),
            ["comments"],
        ),
    )

    def __init__(self, run: Run) -> None:
        self.formats = [
            Format(_is_resource, _read_resource),
            Format(_is_downloaded, _read_downloaded, frozenset(_DOWNLOADER_KEYS.split())),
            Format(_is_yt_dlp_video, _read_yt_dlp_video),
            Format(_is_yt_dlp_comment, _read_yt_dlp_comment, frozenset(_YT_DLP_KEYS.split())),
        ]
        api_columns = [
            _api_column("textOriginal"),
            _api_column("textDisplay", "text"),
            _api_column("authorChannelId.value", "authorChannelId"),
            _api_column("authorDisplayName", "authorName"),
            _api_column("parentId", "isReplyTo"),
            *map(_api_column, ("publishedAt", "likeCount", "videoId", "channelId")),
            "id=id|commentId|comment_id",
        ]
        self.tables = [
            TableFormat("cid+text+author+votes cid+text+author+channel", _DOWNLOADER_KEYS, _read_downloaded),
            TableFormat("text+parent+author_id+author_is_uploader", _YT_DLP_KEYS, _read_yt_dlp_comment),
            TableFormat(
                f"textOriginal+authorDisplayName textDisplay+authorDisplayName snippet.textDisplay "
                f"snippet.textOriginal {_TOP}.textDisplay {_TOP}.textOriginal text+authorChannelId+isReplyTo",
                " ".join(api_columns),
                _read_api_row,
            ),
        ]
