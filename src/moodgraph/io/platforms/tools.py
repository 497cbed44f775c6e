"""The tables of listening, survey and review tools, as data. Other roles are found as in any table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from moodgraph.io.schema.names import plain


@dataclass(frozen=True)
class Tool:
    name: str
    signs: str  # Sets of columns, joined by "+" and parted by "|". Any one set tells the tool.
    columns: Mapping[str, str]  # For each role, the columns to try, parted by "|". Empty if it has none.
    zone: str | None = None  # Of times that name none.
    repost_text: str | None = None  # Matches what the tool writes for a repost with no words of its own.
    # Up to this many rows under the header describe the columns. They mark free text, and may name the zone.
    described_rows: int = 0
    text_mark: str | None = None
    zone_mark: str | None = None


TOOLS = [
    Tool(
        "CrowdTangle",
        "Followers at Posting+URL|Likes at Posting+URL|Page Likes at Posting+URL|Overperforming Score+URL",
        {
            "text": "Message|Description",  # Facebook's, and Instagram's.
            "id": "URL",
            "author": "Facebook Id|User Name|Page Name|Group Name|Account",
            "handle": "User Name",
            "created_at": "Post Created|Created",
            "community": "Group Name|Page Name",
            "kind": "",
        },
    ),
    Tool(
        "Meta Content Library",
        "creation_time+post_owner.id|creation_time+owner.id|creation_time+post_owner.name",
        {
            "text": "text",
            "id": "id",
            "author": "post_owner.id|owner.id|post_owner.username|post_owner.name",
            "handle": "post_owner.username|owner.username",
            "created_at": "creation_time",
            "reply_to": "parent_id",
            "quote_of": "shared_post_id",
            "community": "surface.name",
            "thread": "post_id",
            "kind": "",
        },
    ),
    Tool(
        "Talkwalker",
        "published+extra_author_attributes.name|published+extra_author_attributes.short_name"
        "|published+content_snippet+indexed",
        {
            "text": "content|content_snippet|title",
            "id": "url",
            "author": "extra_author_attributes.id|extra_author_attributes.short_name"
            "|extra_author_attributes.name",
            "handle": "extra_author_attributes.short_name",
            "created_at": "published",
            "reply_to": "parent_url",  # A repost's original is here too, and a plain post's own address.
            "kind": "",
        },
    ),
    Tool(
        "Meltwater",
        "Hit Sentence",
        {
            "text": "Hit Sentence|Opening Text|Headline|Title",
            "id": "Document ID|URL|Tweet Id",
            "author": "Author Handle|Influencer|Twitter Screen Name|Author Name",
            "created_at": "Date",
        },
    ),
    Tool(
        "Qualtrics",
        "StartDate+ResponseId|RecordedDate+ResponseId|StartDate+EndDate+Finished",
        {"id": "ResponseId", "author": "", "created_at": "RecordedDate|EndDate|StartDate", "kind": ""},
        described_rows=2,
        text_mark=r"""QID\d+[-_]TEXT["']""",
        zone_mark=r'"timeZone":\s*"([^"]+)"',
    ),
    Tool(
        "SurveyMonkey",
        "Respondent ID+Collector ID",
        {"id": "Respondent ID", "author": "", "created_at": "End Date|Start Date", "kind": ""},
        described_rows=1,
        text_mark="Open-Ended Response",
    ),
    Tool(
        "google-play-scraper",
        "reviewId+at|thumbsUpCount+at",
        {"text": "content", "id": "reviewId", "author": "userName", "created_at": "at"},
    ),
    Tool(
        "Google Play Console",
        "Review Submit Date and Time",
        {
            "text": "Review Text",
            "id": "Review Link",
            "author": "",
            "created_at": "Review Submit Date and Time",
            "lang": "Reviewer Language",
        },
    ),
    Tool(
        "App Store",
        "attributes.reviewerNickname|reviewerNickname",
        {
            "text": "attributes.body|body",
            "author": "attributes.reviewerNickname|reviewerNickname",
            "created_at": "attributes.createdDate|createdDate",
        },
    ),
    Tool(
        "App Store",
        "im:rating.label+content.label",
        {
            "text": "content.label",
            "id": "id.label",
            "author": "author.name.label",
            "created_at": "updated.label",
        },
    ),
    Tool(
        "Weibo",
        "微博正文|bid+正文",
        {
            "text": "微博正文|正文",
            "id": "id|微博id",
            "author": "user_id|用户id|用户昵称",
            "handle": "用户昵称",
            "created_at": "发布时间|完整日期|日期",
            "quote_of": "retweet_id|源微博id",
        },
        zone="Asia/Shanghai",
        repost_text=r"^\s*(//\s*@|(转发微博|轉發微博|Repost)\s*$)",
    ),
]


def tool_of(columns: Iterable[str]) -> Tool | None:
    keys = set(map(plain, columns))
    for tool in TOOLS:
        if any(keys.issuperset(map(plain, sign.split("+"))) for sign in tool.signs.split("|")):
            return tool
    return None
