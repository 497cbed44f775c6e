"""Reddit, YouTube, Telegram, TikTok, Instagram and Threads."""

import json
from datetime import UTC, datetime

import polars as pl
import pytest

from moodgraph.errors import InputError
from moodgraph.io import EdgeBuilder, Notices, limits, read_posts, stream_posts, write_table

SECONDS, MOMENT = 1706711400, datetime(2024, 1, 31, 14, 30, tzinfo=UTC)
REDDIT = {"subreddit": "tea", "created_utc": SECONDS}


def submission(id, author, title, selftext="", **more):
    return {"id": id, "author": author, "title": title, "selftext": selftext, **REDDIT, **more}


def comment(id, author, body, parent, **more):
    return {
        "id": id,
        "author": author,
        "body": body,
        "parent_id": parent,
        "link_id": "t3_a",
        **REDDIT,
        **more,
    }


def thing(kind, data):
    return {"kind": kind, "data": data}


def listing(*children):
    return thing("Listing", {"children": list(children)})


# The first comment has the submission's id, as can happen.
TALK = [
    submission("a", "Ann", "Tea &amp; cake", "Both good"),
    comment("a", "bob", "&gt; Both good\n\nAsk /u/ann", "t3_a", created_utc=float(SECONDS), score=-3),
    comment("b", "cy", "No", "t1_a", created_utc=str(SECONDS)),
]
DEEPEST = thing("t1", TALK[2] | {"replies": listing(thing("more", {"children": ["z"]}))})
THREAD = [listing(thing("t3", TALK[0])), listing(thing("t1", TALK[1] | {"replies": listing(DEEPEST)}))]
REDDIT_FORMS = {
    "lines.ndjson": TALK,
    "wide.ndjson": [each | {f"field{n}": n for n in range(30)} for each in TALK],
    "thread.json": json.dumps(THREAD, indent=1),
    "old-mac.json": json.dumps({"kind": "Listing", "data": {"children": THREAD}}, indent=1).replace(
        "\n", "\r"
    ),
    "search.json": json.dumps({"data": TALK, "metadata": {}}),
    "nested.jsonl": [TALK[0] | {"comments": TALK[1:]}],
    "praw.csv": pl.DataFrame([each | {"created_utc": SECONDS} for each in TALK]).write_csv(),
}


@pytest.mark.parametrize("name", REDDIT_FORMS)
def test_one_reddit_thread_in_every_form(name, save, both):
    posts, edges = both(save(REDDIT_FORMS[name], name))
    assert posts["id", "text", "author", "kind", "reply_to", "likes"].rows() == [
        ("a", "Tea & cake\n\nBoth good", "Ann", "post", None, None),
        ("a", "> Both good\n\nAsk /u/ann", "bob", "reply", "a", -3),
        ("b", "No", "cy", "reply", "a", None),
    ]
    assert set(posts["created_at", "community", "thread"].rows()) == {(MOMENT, "tea", "a")}
    assert edges == [("bob", "Ann", "reply", 1), ("cy", "bob", "reply", 1)]


def test_reddit_s_markers_crossposts_adverts_and_messages(save, both, notices):
    shared = {"crosspost_parent": "t3_z", "crosspost_parent_list": [submission("z", "zoe", "Look", "Nice")]}
    records = [
        submission("a", "[deleted]", "Still here", "[removed]"),
        submission("b", "ann", "[deleted by user]", "[deleted]"),
        submission("c", "ann", "Look", **shared),
        submission("d", "ann", "Ugh", **shared),
        comment("e", "ann", "[ Removed by Reddit ]", "t3_a"),
        comment("f", "bob", "Hm", 14),
        submission("g", "shop", "Buy", promoted=True),
        comment("h", "ann", "secret", "t3_a", subreddit_type="private"),
        listing(thing("t4", {"id": "i", "body": "secret"})),
    ]
    posts, edges = both(save(records, "a.ndjson"))
    assert posts["text"].to_list() == ["Still here", "[deleted]", "Look\n\nNice", "Ugh", "[removed]", "Hm"]
    assert posts["author"][0] is None
    assert edges == [("ann", "zoe", "repost", 1), ("ann", "zoe", "quote", 1), ("bob", "ann", "reply", 1)]
    assert notices.left_out == {"Adverts left out": 1, "Private posts left out": 2}


def test_a_table_of_one_s_own_keeps_its_rows_and_columns(save, streamed):
    joined = save(
        "id,title,selftext,comment_body,subreddit,topic\na,Tea,,Yes,tea,drink\na,Tea,,No,tea,drink\n"
    )
    assert streamed(joined)["text", "subreddit", "topic"].rows() == [
        ("Yes", "tea", "drink"),
        ("No", "tea", "drink"),
    ]
    assert "platform" not in streamed(joined, text_column="title")
    coded = save([TALK[2] | {"label": label} for label in ("good", "bad", "bad")], "coded.jsonl")
    assert streamed(coded)["label"].to_list() == ["good", "bad"]


def test_repeats_and_parents_are_found_across_frames(save, both, notices, monkeypatch, small_blocks):
    monkeypatch.setattr(limits, "FRAME_ROWS", 14)
    records = [
        comment(f"c{n % 40}", f"u{n % 40}", "Hi", f"t1_c{(n + 9) % 40}", topic=str(n)) for n in range(70)
    ]
    posts, edges = both(save(records, "a.ndjson"))
    assert posts["topic"].to_list() == [str(n) for n in range(40)]
    assert notices.left_out == {"Repeated ids left out": 30}
    assert edges == [(f"u{n}", f"u{(n + 9) % 40}", "reply", 1) for n in range(40)]


def test_a_converted_table_keeps_its_graph(save, both, tmp_path):
    posts, edges = both(save([TALK[0], comment("b", "bob", "No", "t3_a")], "a.ndjson"))
    write_table(posts, tmp_path / "posts.csv")
    assert both(tmp_path / "posts.csv")[1] == edges == [("bob", "Ann", "reply", 1)]


def api_comment(id, name, **snippet):
    author = {"authorDisplayName": f"@{name}", "authorChannelId": {"value": f"UC{name}"}}
    return {"id": id, "snippet": {**author, "publishedAt": MOMENT.isoformat(), **snippet}}


TOP = api_comment("U1", "ann", textOriginal="1 < 2\nyes", textDisplay="x")
ANSWER = api_comment("U1.r", "bob", textDisplay="@cy it&#39;s<br><b>not</b>", parentId="U1")
COMMENT_THREAD = {
    "snippet": {"videoId": "v", "channelId": "UCv", "topLevelComment": TOP},
    "replies": {"comments": [ANSWER]},
}
SAID = [("U1", "1 < 2\nyes", "ann"), ("U1.r", "@cy it's\nnot", "bob")]
DOWNLOADED = [
    {
        "cid": id,
        "text": text,
        "author": f"@{name}",
        "channel": f"UC{name}",
        "votes": "1.2K",
        "time_parsed": SECONDS,
    }
    for id, text, name in SAID
]
YT_DLP = [
    {
        "id": id,
        "parent": parent,
        "text": text,
        "author": f"@{name}",
        "author_id": f"UC{name}",
        "timestamp": SECONDS,
    }
    for (id, text, name), parent in zip(SAID, ["root", "U1"], strict=True)
]
VIDEO = {
    "id": "v" * 11,
    "title": "Tea",
    "formats": [{"url": "https://i.ytimg.com/"}],
    "description": "Not a post",
}
YOUTUBE_FORMS = {
    "api.json": json.dumps({"kind": "youtube#commentThreadListResponse", "items": [COMMENT_THREAD]}),
    "items.json": json.dumps([TOP, ANSWER]),
    "api.csv": pl.json_normalize([TOP, ANSWER]).write_csv(),
    "lines.json": DOWNLOADED,
    "array.json": json.dumps(DOWNLOADED),
    "pretty.json": json.dumps({"comments": DOWNLOADED}, indent=4),
    "downloaded.csv": pl.DataFrame(DOWNLOADED).write_csv(),
    "info.json": json.dumps(VIDEO | {"comments": YT_DLP, "extractor": "youtube"}),
    "playlist.json": json.dumps({"extractor": "youtube:tab", "entries": [VIDEO | {"comments": YT_DLP}]}),
}


@pytest.mark.parametrize("name", YOUTUBE_FORMS)
def test_one_youtube_thread_in_every_form(name, save, both, notices):
    posts, edges = both(save(YOUTUBE_FORMS[name], name))
    assert posts["id", "text", "author_handle"].rows() == SAID
    assert posts["created_at", "reply_to"].rows() == [(MOMENT, None), (MOMENT, "U1")]
    assert posts["thread"].drop_nulls().len() == 2 * posts["thread"].n_unique()
    assert edges == [("UCbob", "UCann", "reply", 1), ("UCbob", "cy", "mention", 1)]
    assert not notices.left_out


def message(id, user, text, **more):
    time = {"date": "2024-01-31T21:30:00", "date_unixtime": str(SECONDS)}
    return {
        "id": id,
        "type": "message",
        **time,
        "from": f"Name {user}",
        "from_id": f"user{user}",
        **more,
        "text": text,
    }


def chat(id, kind, *messages):
    return {"name": f"Chat {id}", "type": kind, "id": id, "messages": list(messages)}


PARTS = [
    {"type": "blockquote", "text": "their\nwords"},
    "I ",
    {"type": "mention_name", "text": "doubt", "user_id": 3},
    " it",
]
GROUP = chat(
    7,
    "public_supergroup",
    {"id": 1, "type": "service", "date": "2024-01-31T21:30:00", "action": "topic_created"},
    message(2, 1, "", poll={"question": "Tea?"}, reply_to_message_id=1),
    message(3, 2, PARTS, reply_to_message_id=2),
    message(4, 2, "News", forwarded_from="Name 1"),
)
CHATS = [
    GROUP,
    chat(8, "personal_chat", message(2, 5, "secret")),
    chat(9, "public_channel", message(2, 9, "Hi")),
]
ACCOUNT = {
    "about": "Your data",
    "contacts": {"list": [{"phone_number": "1"}]},
    "chats": {"about": "", "list": CHATS[:2]},
    "left_chats": {"list": CHATS[2:]},
}


@pytest.mark.parametrize("layout", [{"indent": 1}, {}, {"sort_keys": True}])
def test_a_telegram_account(layout, save, both, notices, small_blocks, tmp_path):
    path = save(json.dumps(ACCOUNT, **layout), "export/result.json")
    save("text\nsecret words\n", "export/chats/chat_2/files/sent.csv")
    posts, edges = both(tmp_path / "export")
    assert posts["id", "text", "kind", "community", "thread"].rows() == [
        ("7/2", "Tea?", "post", "Chat 7", "7/1"),
        ("7/3", "> their\n> words\n\nI doubt it", "reply", "Chat 7", "7/1"),
        ("7/4", "News", "repost", "Chat 7", "7/4"),
        ("9/2", "Hi", "post", "Chat 9", "9/2"),
    ]
    assert set(posts["created_at"]) == {MOMENT}
    assert [edge[1:3] for edge in edges] == [("user1", "reply"), ("user3", "mention"), ("user1", "repost")]
    assert notices.rows_in(posts.height) == 6
    assert "secret" in both(path, private_chats=True)[0]["text"]


@pytest.mark.parametrize("option", [{"private_chats": True}, {"text_column": "flair"}, {"id_column": "name"}])
def test_an_option_that_an_export_cannot_act_on_is_refused(option, save):
    with pytest.raises(InputError, match="no effect"):
        read_posts(save(THREAD, "a.ndjson"), **option)


def test_a_chat_may_be_larger_than_a_record(save, both, monkeypatch, small_blocks):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2000)
    long = chat(7, "public_channel", *(message(n, 1, "Hi") for n in range(1, 51)))
    assert both(save(json.dumps(long, indent=1), "result.json"))[0].height == 50


@pytest.mark.parametrize("indent", [1, None])
def test_a_broken_message_never_lets_a_private_one_into_a_public_chat(indent, save, both, said):
    text = json.dumps(ACCOUNT, indent=indent)
    assert "secret" not in both(save(text.replace('"News"', "News"), "result.json"))[0]["text"]
    assert "malformed" in said()
    for end in range(len(text) // 2, len(text), len(text) // 12):
        cut = save(text[:end] + "\n" + json.dumps(GROUP), "cut.json")
        assert "secret" not in read_posts(cut, notices=Notices())["text"]


def test_local_times_can_be_given_their_zone(save, both):
    old = {key: value for key, value in message(1, 1, "Hi").items() if key != "date_unixtime"}
    path = save([chat(7, "public_channel", old, message(2, 1, "Hi"))], "result.json")
    assert set(both(path, times_in="Asia/Bangkok")[0]["created_at"]) == {MOMENT}


def captured(site, data):
    return {"item_id": "x", "source_platform": site, "timestamp_collected": 1, "data": data}


def video(id, user, **more):
    return {
        "id": id,
        "desc": "Hi",
        "createTime": SECONDS,
        "author": {"id": user, "uniqueId": f"t{user}"},
        **more,
    }


def media(id, user, text="Hi @ann.b.", **more):
    account = {"pk": user, "username": f"m{user}"}
    return {"id": id, "caption": text and {"text": text}, "taken_at": SECONDS, "user": account, **more}


TIKTOK = [
    video("1", "1", textExtra=[{"hashtagName": "x"}, {"userId": "2", "userUniqueId": "t2", "awemeId": ""}]),
    video("2", "2", duetInfo={"duetFromId": "1"}) | {"author": "t2", "authorId": "2"},
    {
        "cid": "3",
        "text": "Yes",
        "create_time": SECONDS,
        "user": {"uid": "3"},
        "aweme_id": "1",
        "reply_id": "0",
    },
    {
        "cid": "4",
        "text": "No",
        "create_time": SECONDS,
        "user": {"uid": "4"},
        "aweme_id": "1",
        "reply_id": "3",
    },
    video("5", "5", isAd=True),
    video("6", "6") | {"author": {"id": "6", "privateAccount": True}},
]
INSTAGRAM = [
    media("1", "1"),
    media("2", "2", None, usertags={"in": [{"user": {"pk": "1"}}]}),
    media("3", "3", ad_id="9"),
    media("4", "4") | {"user": {"pk": "4", "is_private": True}},
]
THREADS = [
    media("1", "1", "Yes", text_post_app_info={"is_reply": True, "reply_to_author": {"id": "2"}}),
    media("2", "2", None, text_post_app_info={"share_info": {"reposted_post": media("9", "3", "Theirs")}}),
    media("3", "3", product_type="ad"),
    media("4", "4") | {"user": {"pk": "4", "text_post_app_is_private": True}},
]


@pytest.mark.parametrize("tool", ["zeeschuimer", "4cat"])
@pytest.mark.parametrize(
    ("site", "records", "texts", "links"),
    [
        (
            "tiktok.com",
            TIKTOK,
            ["Hi", "Hi", "Yes", "No"],
            [("1", "2", "mention"), ("2", "1", "quote"), ("4", "3", "reply")],
        ),
        ("instagram.com", INSTAGRAM, ["Hi @ann.b.", ""], [("1", "ann.b", "mention"), ("2", "1", "mention")]),
        ("threads.net", THREADS, ["Yes", "Theirs"], [("1", "2", "reply"), ("2", "3", "repost")]),
    ],
)
def test_captures_less_adverts_and_private_accounts(tool, site, records, texts, links, save, both, notices):
    meta = {"__import_meta": {"source_platform": site}}
    lines = [captured(site, each) if tool == "zeeschuimer" else each | meta for each in records]
    posts, edges = both(save(lines, "a.ndjson"))
    assert (posts["text"].to_list(), [edge[:3] for edge in edges]) == (texts, links)
    assert set(posts["created_at", "platform"].rows()) == {(MOMENT, site.partition(".")[0])}
    assert notices.left_out == {"Adverts left out": 1, "Private posts left out": 1}


def test_4cat_s_tables(save, both):
    start = "id,thread_id,body,author,timestamp,unix_timestamp"
    times = f"2024-01-31 15:30:00,{SECONDS}"
    posts, edges = both(
        [
            save(f"{start},is_retweet,retweeted_user\n1,1,RT @bob: Hi,ann,{times},yes,bob\n", "x.csv"),
            save(
                f"{start},post_id,is_comment_on_comment\n1,9,Yes,cy,{times},9,no\n2,1,No,di,{times},9,yes\n",
                "t.csv",
            ),
        ]
    )
    assert posts["text", "kind", "thread"].rows() == [
        ("Hi", "repost", "1"),
        ("Yes", "post", "9"),
        ("No", "reply", "9"),
    ]
    assert set(posts["created_at"]) == {MOMENT}
    assert edges == [("ann", "bob", "repost", 1), ("di", "cy", "reply", 1)]


RESEARCH = [
    {
        "data": {
            "videos": [
                {
                    "id": 7 * 10**18 + 1,
                    "video_description": "Hi @bob",
                    "username": "ann",
                    "create_time": SECONDS,
                }
            ]
        }
    },
    {
        "data": {
            "comments": [
                {"id": n, "text": "Yes", "video_id": 1, "parent_comment_id": n - 1, "create_time": SECONDS}
                for n in (2, 3)
            ]
        }
    },
]


def test_tiktok_s_research_api(save, both):
    posts, edges = both(save(RESEARCH, "pages.jsonl"))
    assert posts["id", "reply_to"].rows() == [("7000000000000000001", None), ("2", None), ("3", "2")]
    assert edges == [("ann", "bob", "mention", 1)]


def test_two_platforms_share_no_post_and_no_account(save, both):
    records = [
        captured("tiktok.com", video("1", "1", desc="Hi @m2")),
        captured("instagram.com", media("1", "1", "Hi @m2")),
        captured("tiktok.com", video("2", "3")),
        captured("instagram.com", media("2", "2", "Hi")),
    ]
    posts, edges = both(save(records, "a.ndjson"))
    assert posts["author"].to_list() == ["1", "instagram:1", "3", "2"]
    assert sorted(edges) == [("1", "m2", "mention", 1), ("instagram:1", "2", "mention", 1)]


def test_a_plain_table_s_edges_need_no_guard_and_ignore_a_platform_column(save, notices):
    builder = EdgeBuilder(notices)
    path = save("author,text,platform\n@ann,Hello there,x\n@bob,Not so @Ann,reddit\n")
    assert pl.concat(stream_posts(path, notices=notices).posts(builder)).height == 2
    assert builder.table().rows() == [("bob", "ann", "mention", 1)]
    assert not builder.has_exports


@pytest.mark.parametrize(
    "records",
    [
        [TALK[0], TALK[1], THREAD[1]],
        [COMMENT_THREAD, DOWNLOADED[1], VIDEO | {"comments": YT_DLP}],
        [GROUP],
        [captured("tiktok.com", each) for each in TIKTOK[:3]] + RESEARCH,
        [captured("instagram.com", INSTAGRAM[1]), captured("threads.net", THREADS[1])],
    ],
)
def test_odd_fields_never_stop_the_reading(records, save, both, spoiled):
    odd = [each for record in records for each in spoiled(record)]
    posts, _ = both(save([*records, *odd, submission("z", "zoe", "The end")], "odd.jsonl"))
    assert posts["text"][-1] == "The end"


REAL = {
    "bluesky-minet/bluesky-minet.csv": 135,  # One of its 134 posts is there as a repost too.
    "instagram/insta-zee-afp.ndjson": 12,
    "reddit/reddit-arctic-comments.json": 27,
    "reddit/reddit-arctic-submissions.json": 25,
    "reddit/reddit-listing.json": 2,
    "reddit/reddit-thread.json": 3,
    "rtweet/rtweet.csv": 268,
    "telegram/tg-channel-3.json": 90,
    "telegram/tg-channel-test.json": 5,
    "tiktok/tiktok-apify-comments.csv": 757,
    "tiktok/tiktok-zee-2026.ndjson": 10,
    "youtube/yt-api-a.json": 5,
    "youtube/yt-dl-c.json": 119,
}


def test_every_real_sample_gives_its_count(data, notices):
    for name, count in REAL.items():
        posts = read_posts(data / "platforms" / name, notices=notices)
        assert (posts.height, posts["created_at"].count()) == (count, count), name
