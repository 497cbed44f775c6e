import copy
import json
import re
import tarfile
import zipfile
from datetime import UTC, datetime

import polars as pl
import pytest

from moodgraph.io import Notices, read_edges, read_posts, write_table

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


@pytest.fixture
def both(notices):
    return lambda path, **options: (
        read_posts(path, notices=notices, **options),
        read_edges(path, notices=notices, **options).rows(),
    )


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


def spoiled(value):
    """Copies of a record, each with one value replaced by one of another type."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for odd in [None, 1.5, "x", [7], {"k": None}, *spoiled(value[key])]:
            changed = copy.copy(value)
            changed[key] = odd
            yield changed


@pytest.mark.parametrize(
    "record",
    [*(each[0] for each in REPOSTS.values() if isinstance(each, list)), EVENTS[0], FEED, STATUS, CREATE],
)
def test_odd_fields_never_stop_the_reading(record, save, both):
    good = v1("77", "the end", ANN)
    posts, _ = both(save([record, *spoiled(record), good], "odd.jsonl"))
    assert posts["text"][-1] == "the end"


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
