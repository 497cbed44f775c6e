import json
import re
import tarfile
import zipfile
from datetime import UTC, datetime

import polars as pl
import pytest

from moodgraph.io import Notices, read_posts, write_table

OLD_TIME, TIME = "Wed Jan 31 14:30:00 +0000 2024", "2024-01-31T14:30:00.000Z"
MOMENT = datetime(2024, 1, 31, 14, 30, tzinfo=UTC)
WHOLE, ESCAPED = "tea & cake with @cy, to the very end", "tea &amp; cake with @cy, to the very end"
ANN, BOB, CY = ({"id_str": str(n), "screen_name": name} for n, name in enumerate(["Ann", "bob", "cy"], 1))


def v1(id, text, user, **more):
    return {"id": 0, "id_str": id, "created_at": OLD_TIME, "text": text, "user": user, "lang": "en", **more}


def v2(id, text, author, *references, **more):
    linked = [{"type": kind, "id": other} for kind, other in references]
    return {
        "id": id,
        "text": text,
        "author_id": author,
        "created_at": TIME,
        "referenced_tweets": linked,
        **more,
    }


def web(id, text, user, legacy=(), **more):
    account = {"user_results": {"result": {"core": user}}}
    fields = {"full_text": text, "created_at": OLD_TIME, "user_id_str": user["id_str"], **dict(legacy)}
    return {"rest_id": id, "core": account, "legacy": fields, **more}


def captured(data):
    return {"item_id": "x", "source_platform": "twitter.com", "data": data}


def apify(id, text, user, **more):
    author = {"id": user["id_str"], "userName": user["screen_name"]}
    return {
        "id": id,
        "twitterUrl": "",
        "text": text,
        "fullText": text[:9],
        "createdAt": OLD_TIME,
        "author": author,
        **more,
    }


def scraped(id, text, user, **more):
    author = {"id": int(user["id_str"]), "username": user["screen_name"]}
    return {
        "_type": "snscrape.modules.twitter.Tweet",
        "id": id,
        "rawContent": text,
        "date": TIME,
        "user": author,
        **more,
    }


CUT = "RT @bob: tea &amp; ca…"
USERS = [{"id": "1", "username": "Ann"}, {"id": "2", "username": "bob"}]
LONG = v1("20", "tea…", BOB, truncated=True, extended_tweet={"full_text": ESCAPED})
NOTE = {"note_tweet_results": {"result": {"text": WHOLE}}}
# Ann reposts bob's long post, in each of X's formats.
REPOSTS = {
    "v1.jsonl": [
        v1(
            "10",
            CUT,
            ANN,
            retweeted_status=LONG,
            quoted_status=v1("5", "q", CY),
            entities={"user_mentions": [BOB, CY]},
        )
    ],
    "v2.jsonl": [
        {
            "data": [v2("10", CUT, "1", ("retweeted", "20"), entities={"mentions": [{"username": "bob"}]})],
            "includes": {"users": USERS, "tweets": [v2("20", "tea…", "2", note_tweet={"text": WHOLE})]},
        }
    ],
    "flat.jsonl": [
        v2("10", CUT, "1")
        | {"author": USERS[0], "referenced_tweets": [v2("20", ESCAPED, "2") | {"type": "retweeted"}]}
    ],
    "zeeschuimer.ndjson": [
        captured(
            web(
                "10",
                CUT,
                ANN,
                {"retweeted_status_result": {"result": {"tweet": web("20", "tea", BOB, note_tweet=NOTE)}}},
            )
        )
    ],
    "apify.json": [apify("10", CUT, ANN, isRetweet=True, retweet=apify("20", ESCAPED, BOB))],
    "snscrape.json": [scraped(10, CUT, ANN, retweetedTweet=scraped(20, ESCAPED, BOB))],
    "twarc.csv": "id,referenced_tweets.retweeted.id,author_id,retweeted_user_id,created_at,text,"
    "author.username\n"
    f'10,20,1,2,{TIME},"{ESCAPED}",Ann\n',
    "twarc1.csv": "id,text,parsed_created_at,tweet_type,user_id,user_screen_name,retweet_or_quote_id,"
    f'retweet_or_quote_user_id\n10,"{ESCAPED}",2024-01-31 14:30:00+00:00,retweet,1,Ann,20,2\n',
    "twitwi.csv": "id,timestamp_utc,user_screen_name,text,user_id,retweeted_id,retweeted_user_id\n"
    f'10,1706711400.0,Ann,"RT @bob: {WHOLE}",1,20,2\n',
}


@pytest.mark.parametrize("name", REPOSTS)
def test_the_same_repost_in_every_format(name, save, both):
    posts, edges = both(save(REPOSTS[name], name))
    fields = ["id", "text", "author", "author_handle", "created_at", "kind", "repost_of", "truncated"]
    assert posts[fields].rows() == [("10", WHOLE, "1", "Ann", MOMENT, "repost", "20", False)]
    assert edges == [("1", "2", "repost", 1)]


def test_replies_quotes_mentions_and_threads(save, both, said):
    reply = {"in_reply_to_status_id_str": "20", "in_reply_to_user_id_str": "2"}
    records = [
        v1("10", "@bob ask @cy", ANN, **reply, entities={"user_mentions": [BOB, CY]}),
        v1("10", "again", ANN),
        {"limit": {"track": 3}},
        v1("11", "a thread", BOB, **reply),
        v1("12", "see this", CY, quoted_status_id_str="10"),
        v1("13", "and this", CY, quoted_status_id_str="99"),
    ]
    posts, edges = both(save(records, "stream.jsonl"))
    assert posts["kind"].to_list() == ["reply", "reply", "quote", "quote"]
    assert edges == [("1", "2", "reply", 1), ("1", "3", "mention", 1), ("3", "1", "quote", 1)]
    assert all(part in said() for part in ("Repeated ids", "not posts", "account is unknown: 1"))
    assert both(save(records, "stream.jsonl"), match="see")[1] == [("3", "1", "quote", 1)]


def test_a_repost_without_its_original_is_flagged_as_cut(save, both):
    text = "RT @Bob: " + "word " * 26 + "…"
    page = {"data": v2("10", text, "1", ("retweeted", "20")), "includes": {"users": USERS}}
    posts, edges = both(save([page, page | {"data": v2("11", "hmm…", "2")}], "stream.jsonl"))
    assert posts["truncated"].to_list() == [True, False]
    assert edges == [("1", "2", "repost", 1)]


def test_adverts_are_left_out(save, both, notices):
    records = [captured(web("1", "buy", ANN, promoted=True)), captured(web("2", "hi", ANN))]
    assert read_posts(save(records, "a.ndjson"), notices=notices)["text"].to_list() == ["hi"]
    assert notices.lines() == ["Adverts left out: 1"]


def test_twint(save, both):
    content = (
        "id,created_at,date,time,timezone,user_id,username,tweet,reply_to,user_rt_id\n"
        "10,2024-01-31 21:30:00 SE Asia Standard Time,2024-01-31,21:30:00,+0700,1,ann,@bob a &gt; b,"
        "\"[{'screen_name': 'bob', 'name': 'B', 'id': '2'}]\",\n"
    )
    posts, edges = both(save(content))
    assert posts[:, :4].rows() == [("10", "@bob a > b", "1", MOMENT)]
    assert edges == [("1", "2", "reply", 1)]


def test_labels_added_to_an_export_are_kept_and_converting_twice_changes_nothing(save, streamed, tmp_path):
    assert streamed(save([v1("1", "hi", ANN, label="positive")], "a.jsonl"))["label"].to_list() == [
        "positive"
    ]
    path = save("id,text,author.username,label\n1.5E+18,a\\nb &amp;amp;,Ann,x\n1.5E+18,c,Ann,y\n")
    posts = streamed(path)
    assert posts["id", "text", "author", "label"].rows() == [
        (None, "a\nb &amp;", "ann", "x"),
        (None, "c", "ann", "y"),
    ]
    write_table(posts, tmp_path / "again.parquet")
    assert read_posts(tmp_path / "again.parquet").equals(posts)


def script(kind, *records):
    return f"window.YTD.{kind}.part0 = " + json.dumps(records, indent=2)


def archived(id, text, **more):
    return {"tweet": {"id_str": id, "full_text": text, "created_at": OLD_TIME, **more}}


STORY = "A long story & its opening words run on and on"
ARCHIVE = {
    "data/account.js": script(
        "account", {"account": {"accountId": "1", "username": "Ann", "email": "a@example.org"}}
    ),
    "data/tweets.js": script(
        "tweets",
        archived(
            "10",
            "@bob " + STORY.replace("&", "&amp;")[:42] + " https://t.co/x",
            in_reply_to_status_id_str="5",
            in_reply_to_user_id_str="2",
        ),
        archived(
            "11",
            "Posted in the same second",
            entities={"urls": [{"expanded_url": "https://x.com/Cy/status/7?s=1"}]},
        ),
    ),
    "data/tweets-part1.js": script(
        "tweets", archived("12", "RT @cy: hello", entities={"user_mentions": [CY]})
    ),
    "data/note-tweet.js": script(
        "note_tweet",
        {"noteTweet": {"createdAt": "2024-01-31T14:30:01.000Z", "core": {"text": STORY + " to the end"}}},
    ),
    "data/following.js": script("following", {"following": {"accountId": "2"}}),
    "data/follower.js": script("follower", {"follower": {"accountId": "3"}}),
    "data/like.js": script("like", {"like": {"tweetId": "99", "fullText": "not hers"}}),
    "data/tweet-headers.js": script("tweet_headers", archived("66", "secret")),
    "data/direct-messages.js": script("tweets", archived("67", "secret")),
    "data/direct_messages_media/notes.txt": "secret",
    "assets/list.json": '[{"text": "secret"}]',
}


@pytest.mark.parametrize("form", ["folder", "zip", "files"])
def test_an_x_archive(form, save, both, tmp_path):
    paths = [save(content, f"archive/{name}") for name, content in ARCHIVE.items()]
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        for name, content in ARCHIVE.items():
            archive.writestr(name, content)
    given = {"folder": tmp_path / "archive", "zip": tmp_path / "archive.zip", "files": paths[:-2]}
    posts, edges = both(given[form])
    assert posts["text", "kind", "author"].rows() == [
        (f"@bob {STORY} to the end", "reply", "1"),
        ("Posted in the same second", "quote", "1"),
        ("hello", "repost", "1"),
    ]
    links = [
        ("1", "2", "follow"),
        ("1", "2", "reply"),
        ("1", "3", "quote"),
        ("1", "3", "repost"),
        ("3", "1", "follow"),
    ]
    assert sorted(edge[:3] for edge in edges) == links


def test_tweets_js_alone_finds_its_author_and_says_what_it_left(save, notices, said):
    paths = {name: save(content, name) for name, content in ARCHIVE.items()}
    assert read_posts(paths["data/tweets.js"], notices=notices)["author_handle"].to_list() == ["Ann", "Ann"]
    assert "tweets-part1.js" in said()


def uri(did, key="1"):
    return f"at://did:plc:{did}/app.bsky.feed.post/{key}"


def event(collection, key, record=None, rev="a"):
    commit = {"rev": rev, "collection": f"app.bsky.{collection}", "rkey": key, "record": record}
    commit["operation"] = "create" if record else "delete"
    return {"did": "did:plc:a", "time_us": 1706711400_000000, "kind": "commit", "commit": commit}


SKEET = {
    "text": "hi",
    "createdAt": "0001-01-01T00:00:00Z",
    "langs": ["pt-BR"],
    "reply": {"parent": {"uri": uri("b")}},
    "embed": {"record": {"record": {"uri": uri("c")}}},
    "facets": [{"features": [{"did": "did:plc:d"}, {"tag": "x"}]}],
}
EVENTS = [
    event("feed.post", "1", SKEET),
    event("feed.post", "2", {"text": "regretted"}),
    event("feed.like", "3", {"subject": {"uri": uri("b")}}),
    event("graph.follow", "4", {"subject": "did:plc:b"}),
]
ENVELOPES = {
    "jetstream 1": lambda each: each,
    "jetstream 2": lambda each: {
        "$type": "message",
        "payload": {"did": each["did"], "time": TIME, **each["commit"]},
    },
}


@pytest.mark.parametrize("envelope", ENVELOPES)
def test_bluesky_events_and_deletions_in_a_later_file(envelope, save, both, said):
    deletions = [
        event("feed.post", "2", rev="b"),
        event("graph.follow", "4", rev="b"),
        event("feed.post", "1", rev="0"),
    ]
    paths = [
        save(list(map(ENVELOPES[envelope], part)), f"{n}.jsonl") for n, part in enumerate([EVENTS, deletions])
    ]
    posts, edges = both(paths)
    assert posts[:, :6].rows() == [(uri("a"), "hi", "did:plc:a", MOMENT, "pt", "reply")]
    assert [(target[-1], relation) for _, target, relation, _ in edges] == [
        ("b", "reply"),
        ("c", "quote"),
        ("d", "mention"),
        ("b", "like"),
    ]
    assert "Deleted records left out" in said()


def view(did):
    author = {"did": f"did:plc:{did}", "handle": f"{did}.example"}
    return {"uri": uri(did), "author": author, "record": {"text": did, "createdAt": TIME}}


FEED = {
    "feed": [
        {"post": view("a"), "reason": {"$type": "reasonPin"}, "reply": {"parent": view("z")}},
        {"post": view("a"), "reason": {"by": view("b")["author"], "indexedAt": TIME}},
    ]
}


def test_bluesky_views(save, both):
    thread = {"thread": {"post": view("c"), "replies": [{"notFound": True}, {"post": view("d")}]}}
    follows = {"subject": view("a")["author"], "follows": [view("c")["author"]]}
    posts, edges = both(save([FEED, thread, follows], "views.jsonl"))
    assert [(text, author[-1], kind) for text, author, kind in posts["text", "author", "kind"].rows()] == [
        ("a", "a", "post"),
        ("a", "b", "repost"),
        ("c", "c", "post"),
        ("d", "d", "post"),
    ]
    assert edges == [("did:plc:b", "did:plc:a", "repost", 1), ("did:plc:a", "did:plc:c", "follow", 1)]


HTML = '<p><a href="x">@<span>bob</span></a> 1 &lt; 2<br />so</p><p>true</p>'
PUBLIC = ["https://www.w3.org/ns/activitystreams#Public"]
STATUS = {
    "uri": "https://a.example/users/ann/statuses/1",
    "account": {"id": "1", "acct": "Ann", "url": "https://a.example/@Ann"},
    "content": HTML,
    "spoiler_text": "sums",
    "visibility": "unlisted",
    "created_at": TIME,
    "in_reply_to_id": "7",
    "in_reply_to_account_id": "2",
    "mentions": [{"id": "2", "acct": "bob@b.example", "url": "https://b.example/@bob"}],
}
NOTE_OBJECT = {"id": STATUS["uri"], "content": HTML, "summary": "sums", "published": TIME}
CREATE = {
    "type": "Create",
    "actor": "https://a.example/users/ann",
    "to": [],
    "cc": PUBLIC,
    "object": NOTE_OBJECT | {"inReplyTo": "https://b.example/users/bob/statuses/7"},
}


@pytest.mark.parametrize("form", ["statuses", "outbox", "tar"])
def test_mastodon_leaves_out_private_posts(form, save, both, said, tmp_path):
    outbox = {"@context": "x", "totalItems": 9, "orderedItems": [CREATE, CREATE | {"cc": []}]}
    content = [STATUS, STATUS | {"visibility": "direct"}] if form == "statuses" else outbox
    path = save(json.dumps(content), "outbox.json")
    if form == "tar":
        with tarfile.open(tmp_path / "archive.tar.gz", "w:gz") as archive:
            for file in (path, save("{}", "actor.json"), save('["secret"]', "bookmarks.json")):
                archive.add(file, file.name)
        path = tmp_path / "archive.tar.gz"
    posts, edges = both(path)
    assert posts[:, :4].rows() == [(STATUS["uri"], "sums\n\n@bob 1 < 2\nso\n\ntrue", "ann@a.example", MOMENT)]
    assert edges == [("ann@a.example", "bob@b.example", "reply", 1)]
    assert "Private posts left out" in said()


def test_outbox_pages_one_after_another(save, both):
    pages = [
        {"id": n, "orderedItems": [CREATE | {"object": NOTE_OBJECT | {"id": n}}], "next": []} for n in "abc"
    ]
    assert both(save(pages, "pages.jsonl"))[0]["id"].to_list() == ["a", "b", "c"]


@pytest.mark.parametrize(
    "record",
    [*(each[0] for each in REPOSTS.values() if isinstance(each, list)), EVENTS[0], FEED, STATUS, CREATE],
)
def test_odd_fields_never_stop_the_reading(record, save, both, spoiled):
    good = v1("77", "the end", ANN)
    posts, _ = both(save([record, *spoiled(record), good], "odd.jsonl"))
    assert posts["text"][-1] == "the end"


def test_the_newer_names_of_v2_read_as_the_older(save, both):
    page = REPOSTS["v2.jsonl"][0]
    page = page | {"data": [page["data"][0] | {"public_metrics": {"retweet_count": 7}}]}
    text = json.dumps(page)
    renamed = (
        text.replace('tweets"', 'posts"').replace("note_tweet", "note_post").replace("retweet_c", "repost_c")
    )
    older, newer = both(save(text, "a.jsonl")), both(save(renamed, "b.jsonl"))
    assert newer[0]["text", "reposts"].rows() == [(WHOLE, 7)]
    assert newer[0].equals(older[0])
    assert newer[1] == older[1]


def test_captures_of_every_age_less_adverts_and_private_posts(save, both, notices):
    plain = web("1", "hi", ANN, {"conversation_id_str": "1"})
    older = {"id": 2, "type": "adaptive", "legacy": plain["legacy"] | {"id_str": "2"}, "user": ANN}
    protected = web("6", "secret", BOB)
    protected["core"]["user_results"]["result"]["privacy"] = {"protected": True}
    records = [
        captured(plain),
        captured(older),
        web("3", "hi", ANN) | {"__import_meta": {"source_platform": "twitter.com"}},
        captured(web("4", "buy", BOB, {"scopes": {"followers": False}})),
        captured(web("5", "secret", BOB, trusted_friends_info_result={"owner_results": {}})),
        captured(protected),
    ]
    posts, _ = both(save(records, "a.ndjson"))
    assert posts["id", "author_handle", "thread"].rows() == [
        ("1", "Ann", "1"),
        ("2", "Ann", "1"),
        ("3", "Ann", None),
    ]
    assert notices.left_out == {"Adverts left out": 1, "Private posts left out": 2}


@pytest.mark.parametrize("given", ["data", "data/tweets.js"])
def test_circle_posts_are_left_out_once_and_community_posts_are_read(given, save, notices, tmp_path):
    secret = archived("2", "secret")
    save(script("tweets", archived("1", "open"), secret), "data/tweets.js")
    save(script("twitter_circle_tweet", secret), "data/twitter-circle-tweet.js")
    save(script("community_tweet", archived("3", "club", community_id_str="9")), "data/community-tweet.js")
    posts = read_posts(tmp_path / given, notices=notices)
    assert posts["text", "community"].rows() == [("club", "9"), ("open", None)][given != "data" :]
    assert notices.left_out == {"Private posts left out": 1}


def test_rtweet(save, both):
    posts, edges = both(
        save(
            "user_id,status_id,screen_name,text,reply_to_status_id,reply_to_user_id,is_retweet,retweet_user_id\n"
            "x1,x10,ann,tea &amp; cake,NA,NA,FALSE,NA\nx2,x11,bob,@ann no,x10,x1,FALSE,NA\n"
            "x3,x12,cy,tea &amp; cake,NA,NA,TRUE,x1\n"
        )
    )
    assert posts["id", "text", "kind"].rows() == [
        ("10", "tea & cake", "post"),
        ("11", "@ann no", "reply"),
        ("12", "tea & cake", "repost"),
    ]
    assert edges == [("2", "1", "reply", 1), ("3", "1", "repost", 1)]


def test_the_post_s_id_is_the_second_where_minet_kept_its_input(save, both):
    header = "id,id,timestamp_utc,user_screen_name,text\n"
    assert both(save(header + "1,10,1706711400,ann,a\n1,11,1706711400,bob,b\n"))[0]["id"].to_list() == [
        "10",
        "11",
    ]


GONE = {"did": "did:plc:a", "status": "deleted"}


@pytest.mark.parametrize(
    "deletion",
    [
        {"did": "did:plc:a", "time_us": 1, "kind": "account", "account": GONE},
        {"$type": "message", "payload": {"did": "did:plc:a", "account": GONE}},
        {"type": "identity", "identity": GONE},
        {"type": "user", "user": GONE},
    ],
)
def test_a_deleted_account_s_posts_go_from_every_file(deletion, save, both, notices):
    posts, edges = both(
        [save(EVENTS, "a.jsonl"), save([view("a"), view("b")], "b.jsonl"), save([deletion], "c.jsonl")]
    )
    assert (posts["text"].to_list(), edges) == (["b"], [])
    assert notices.left_out["Deleted records left out"] == 5


def test_a_time_in_the_future_gives_way_to_the_event_s(save, both):
    late = {"text": "hi", "createdAt": "2024-02-03T00:00:00Z"}
    tapped = {"did": "did:plc:a", **event("feed.post", "2", late, rev="3kkbv5eok2222")["commit"]}
    posts, _ = both(save([event("feed.post", "1", late), {"type": "record", "record": tapped}], "a.jsonl"))
    assert [time.date() for time in posts["created_at"]] == [MOMENT.date()] * 2
    assert posts["created_at"][0] == MOMENT


def test_minet_s_bluesky_table(save, both):
    posts, edges = both(
        save(
            "uri,did,timestamp_utc,user_did,text,original_text,to_post_uri,repost_by_user_did\n"
            f"{uri('a')},1,1706711400,did:plc:a,no « their words »,no,{uri('b')},\n"
            f"{uri('b')},1,1706711400,did:plc:b,yes,yes,,did:plc:c\n"
        )
    )
    assert posts["text", "author", "kind"].rows() == [
        ("no", "did:plc:a", "reply"),
        ("yes", "did:plc:c", "repost"),
    ]
    assert edges == [("did:plc:a", "did:plc:b", "reply", 1), ("did:plc:c", "did:plc:b", "repost", 1)]


TWO = [STATUS | {"content": "<p>secret</p>", "visibility": "direct"}, STATUS]


@pytest.mark.parametrize(
    "records",
    [
        [{"accounts": [], "statuses": TWO, "hashtags": []}],
        [{"ancestors": TWO[:1], "descendants": TWO[1:]}],
        [{"id": "1", "type": "mention", "status": each} for each in TWO],
        [{"id": "1", "unread": False, "last_status": each} for each in TWO],
        [{"event": "update", "payload": json.dumps(each)} for each in TWO],
        [{"toots": dict(enumerate(TWO))}],
        "flattened",
        "printed",
        "parquet",
    ],
)
def test_private_statuses_stay_out_in_every_shape(records, save, notices, tmp_path):
    path = tmp_path / "table"
    if records == "parquet":
        pl.DataFrame(TWO).write_parquet(path)
    elif records == "flattened":
        pl.json_normalize(TWO).drop("mentions").write_csv(path)
    elif records == "printed":  # By pandas, from the objects of Mastodon.py.
        account = str(STATUS["account"] | {"created_at": MOMENT})
        pl.DataFrame(TWO).with_columns(account=pl.lit(account), mentions=pl.lit("[]")).write_csv(path)
    else:
        path = save(records, "a.jsonl")
    for options in ({}, {"text_column": "content"}):
        posts = read_posts(path, notices=notices, **options)
        assert posts["text", "author"].rows() == [("sums\n\n@bob 1 < 2\nso\n\ntrue", "ann@a.example")]
    assert notices.left_out == {"Private posts left out": 2}


def test_another_site_s_visibility_is_not_mastodon_s(save):
    assert read_posts(save("id,created_at,content,visibility\n1,2024-01-31,Hello there,shown\n")).height == 1


def test_a_status_names_its_parent_and_its_quote_by_their_ids_in_the_table(save, both):
    parent = STATUS | {"id": "7", "uri": "https://b.example/7", "in_reply_to_id": None, "mentions": []}
    parent["account"] = STATUS["mentions"][0]
    line = '<p class="quote-inline">RE: <a href="x"><span>https://</span>b.example/7</a></p><p>so true</p>'
    quote = STATUS | {"uri": "q", "content": line, "spoiler_text": "", "quote": {"quoted_status_id": "7"}}
    posts, _ = both([save([STATUS, quote], "a.jsonl"), save([parent], "b.jsonl")])
    assert posts["reply_to", "quote_of"].row(1) == (posts["id"][2], posts["id"][2])
    assert posts["text"][1] == "so true"


def test_a_numbered_account_has_one_key(save, both):
    actor = "https://a.example/ap/users/115"
    mention = {"type": "Mention", "href": "https://a.example/ap/users/116", "name": "@Bob"}
    outbox = save(
        [CREATE | {"actor": actor, "object": {"id": f"{actor}/statuses/9", "tag": [mention]}}], "a.jsonl"
    )
    posts, edges = both([outbox, save([STATUS | {"uri": f"{actor}/statuses/8"}], "b.jsonl")])
    assert posts["author"].to_list() == ["ann@a.example"] * 2
    assert edges[0] == ("ann@a.example", "bob@a.example", "mention", 1)
    assert both(outbox)[0]["author"].to_list() == [actor]


LEFT_OUT = ("Adverts left out", "Private posts left out", "Repeated ids left out")


def test_every_real_export_gives_its_count(data):
    listed = re.findall(r"^\| (\S+) \| (\d+) \|", (data / "exports/README.md").read_text(), re.MULTILINE)
    assert listed
    for name, count in listed:
        posts = read_posts(data / "exports" / name, notices=(notices := Notices()))
        assert posts.height + sum(notices.counts[reason] for reason in LEFT_OUT) == int(count), name
        assert posts.height or "no posts" in " ".join(notices.lines()), name


def test_real_long_posts_are_joined_and_both_twarc_forms_agree(data, both):
    archive = data / "exports/x-archive/alrocar"
    texts = "\0".join(both(archive)[0]["text"])
    notes = json.loads((archive / "data/note-tweet.js").read_text().partition("=")[2])
    assert all(note["noteTweet"]["core"]["text"] in texts for note in notes)
    pages, table = (
        both(data / "exports" / name) for name in ("twitter-v2-pages/walsh-dfw_bro.jsonl", "twarc-csv")
    )
    assert pages[0][:, :6].sort("id").equals(table[0][:, :6].sort("id"))
    assert sorted(pages[1]) == sorted(table[1])


def test_every_real_table_gives_its_count(data, notices):
    counts = {
        "airline": 14_640,
        "semeval": 1654,
        "sentiment140_te": 498,
        "sentiment140_tr": 11_352,
        "sts": 2034,
    }
    for start, count in counts.items():
        posts = read_posts(next((data / "tables").glob(f"{start}*")), notices=notices)
        assert posts.select(pl.col("id").count(), pl.col("text").count()).row(0) == (count, count)
