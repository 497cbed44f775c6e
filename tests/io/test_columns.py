"""Tables of known and unknown tools."""

import json
from datetime import UTC, datetime

import polars as pl
import pytest

from moodgraph import InputError
from moodgraph.io import find_column, read_edges, read_posts

TEXTS = ["The new ferry is a delight", "Nobody answered the phone"]
NOON = datetime(2025, 3, 14, 12, tzinfo=UTC)
CELLS = {
    "T": TEXTS,
    "I": ["901", "902"],
    "A": ["ann", "bob"],
    "N": ["7", "8"],
    "U": ["https://example.org/1", "https://example.org/2"],
    "prose": ["We post about boats and harbours every day"] * 2,
    "old": ["2011-01-02 03:04:05"] * 2,
}


def table(**columns):
    return pl.DataFrame({name: CELLS.get(cells, [cells] * 2) for name, cells in columns.items()})


HEADERS = {
    "decorated": "Comments=N|Post ID=I|Post Message=T|Facebook Page=A|Date (GMT)=2025-03-14 12:00",
    "camel case": "likes=N|commentId=I|commentBody=T|authorMeta/name=A|createTimeISO=2025-03-14T12:00:00Z",
    "zone in the name": "Mention Id=I|Mention Content=T|Author Screen Name=A|Date (GMT+2)=2025-03-14 14:00",
    "others' columns": "id=I|reply_text=prose|user_description=prose|user_created=old|scraped_at=old"
    "|snippet=T|reply_to_user=zed|owner=A|posted_on=3/14/2025 12:00",
    "a medium as content": "pk=I|content=photo|description=T|ownerUsername=A|taken_at=1741953600",
    "a comment's own id": "post_id=5|comment_id=I|comment_text=T|commenter=A|day=14 Mar 2025|hour_time=12:00",
    "a title and a reply": "msg_id=I|title=prose|Review Content=T"
    "|Company Response=prose|authorid=A|ts=1741953600",
    "spanish": "ID=I|Comentario=T|Usuario=A|Fecha=14/03/2025|Hora=12:00",
    "chinese": "评论ID=I|评论内容=T|用户昵称=A|评论时间=2025年3月14日 12:00",
    "a zone's letters": "Id=I|Message=T|From=A|Sent=2025-03-14 09:00:00 BRT",
    "CrowdTangle": "URL=I|User Name=A|Page Created=old|Followers at Posting=N|Type=Photo|Description=T"
    "|Post Created=2025-03-14 13:00:00 CET",
    "Meltwater": "Date=14-Mar-2025|Time=12:00PM"
    "|Document ID=I|Opening Text=prose|Hit Sentence=T|Author Handle=A",
    "Content Library": "id=I|creation_time=2025-03-14T12:00:00+00:00"
    "|post_owner.id=A|post_owner.name=Town|text=T",
    "Google Play": "reviewId=I|userName=A|content=T|replyContent=prose|repliedAt=old|at=2025-03-14 12:00:00",
    "Weibo": "id=I|user_id=A|微博正文=T|评论数=N|发布时间=2025-03-14 20:00",
}


@pytest.mark.parametrize("name", HEADERS)
def test_text_id_author_and_time_are_found(name, save, notices, said):
    columns = dict(column.split("=") for column in HEADERS[name].split("|"))
    posts = read_posts(save(table(**columns).write_csv()), notices=notices)
    assert posts.select("id", "text", "author", "created_at", "kind").rows() == [
        ("901", TEXTS[0], "ann", NOON, "post"),
        ("902", TEXTS[1], "bob", NOON, "post"),
    ]
    assert said().count("Columns taken") == 1


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Page,Comments\nTown,4\nTown,5\n", {}),
        ("text\n4\n5\n1.2K\n", {}),
        ("Message,Likes\nFine day,4\nSlow bus,5\nNo tram,6\n", {"text_column": "Likes"}),
        ('id,text\n1,"{""from"": ""ann"", ""text"": [""so bad""]}"\n', {}),
    ],
)
def test_counts_and_json_are_not_posts(content, options, save, notices):
    with pytest.raises(InputError, match="`text_column`"):
        read_posts(save(content), notices=notices, **options)


def test_unused_times_and_authors_are_named(save):
    with pytest.warns(UserWarning, match=r"'updated'.*a time.*`created_at_column`"):
        posts = read_posts(table(text="T", updated="old"))
    assert posts["created_at"].null_count() == 2


def test_a_media_type_is_not_a_kind(notices):
    posts = pl.DataFrame({"user": ["@ann", "@bob"], "text": ["Fine day", "RT @ann: Fine day"]})
    posts = posts.with_columns(post_type=pl.lit("TEXT"))
    assert read_posts(posts, notices=notices).select("author", "kind", "post_type").rows() == [
        ("ann", "post", "TEXT"),
        ("bob", "repost", "TEXT"),
    ]
    assert read_edges(posts, notices=notices).rows() == [("bob", "ann", "repost", 1)]


def test_parents_communities_and_threads(save, notices):
    path = save(
        "id,author,body,parent_id,forum,thread_id\n1,ann,Fine day,NA,boats,9\n2,bob,It is not,1,boats,9\n"
    )
    posts = read_posts(path, notices=notices)
    assert posts.select("kind", "reply_to", "community", "thread").rows() == [
        ("post", None, "boats", "9"),
        ("reply", "1", "boats", "9"),
    ]
    assert read_edges(path, notices=notices).rows() == [("bob", "ann", "reply", 1)]


def test_a_weibo_repost_with_words_of_its_own_is_a_quote(save, notices):
    rows = "id,user_id,微博正文,retweet_id\n1,5,今天天气很好,\n2,6,转发微博,1\n3,7,我不这么认为,1\n"
    assert read_posts(save(rows), notices=notices)["kind"].to_list() == ["post", "repost", "quote"]


SURVEY = [
    ["RecordedDate", "ResponseId", "RecipientLastName", "Q1", "Q2"],
    ["Recorded Date", "Response ID", "Recipient Last Name", "How was it?", "Tell us why"],
    [json.dumps({"ImportId": "recordedDate", "timeZone": "America/Denver"})]
    + [json.dumps({"ImportId": name}) for name in ("_recordId", "recipientLastName", "QID1", "QID2_TEXT")],
    ["2025-03-14 06:00:00", "R_1", "Lee", "Neither good nor bad on the whole", "Too slow"],
]


def test_a_surveys_questions_are_not_answers(save, notices):
    path = save(pl.DataFrame(SURVEY * 2, orient="row").write_csv(include_header=False))
    assert read_posts(path, notices=notices)[:, :4].rows() == [("R_1", "Too slow", None, NOON)] * 2


@pytest.mark.parametrize("named", ["title,body", "Title + body", ["title", "body"], "2,3"])
def test_columns_are_joined(named, save, streamed):
    rows = streamed(save("id,title,body\n1,Slow,It never came\n2,Fine,\n"), text_column=named)
    assert rows.rows() == [("1", "Slow", "It never came", "Slow\nIt never came"), ("2", "Fine", None, "Fine")]


NESTED = {
    "by": {"user": {"name": "ann"}},
    "data": {"words": "Fine day"},
    "answers": [{"who": "bob", "says": "No"}],
}


@pytest.mark.parametrize(
    ("options", "row"),
    [
        ({}, ("Fine day", "ann")),
        ({"text_column": "data.words"}, ("Fine day", "ann")),
        ({"text_column": "answers[0].says"}, ("No", "ann")),
        ({"text_column": "answers[].says", "author_column": "who"}, ("No", "bob")),
        ({"text_column": "answers.says"}, ("No", None)),
    ],
)
def test_paths_in_nested_json(options, row, save, notices):
    posts = read_posts(save([NESTED] * 2, "posts.jsonl"), notices=notices, **options)
    assert posts.select("text", "author").rows() == [row] * 2


def test_a_path_in_a_cell_of_json(notices):
    posts = pl.DataFrame({"raw": [json.dumps(NESTED)]})
    assert read_posts(posts, notices=notices, text_column="raw.data.words")["text"].item() == "Fine day"


def test_posts_deep_in_a_wrapper(save, streamed):
    page = {"message": "ok", "result": {"tags": [{"n": 1}], "items": [{"body": text} for text in TEXTS]}}
    assert streamed(save(json.dumps(page), "page.json"))["body"].to_list() == TEXTS


def test_results_are_never_taken_for_labels():
    names = "text target prediction confidence p_a p_b polarity emotion emotion_joy emotion_fear note"
    scored = pl.DataFrame({name: ["joy"] for name in names.split()})
    assert find_column(scored, "label", required=False) is None
    assert find_column(scored.with_columns(category=pl.lit("x")), "label") == "category"


def test_an_unclear_zone_is_named_and_can_be_settled(notices, said):
    posts = table(text="T", date="2025-03-14 17:30 IST")
    assert read_posts(posts, notices=notices)["created_at"][0] is None
    assert "--times-in" in said()
    assert read_posts(posts, notices=notices, times_in="asia/kolkata")["created_at"][0] == NOON
