"""X as scrapers save it in JSON: Zeeschuimer, Apify, snscrape and twscrape."""

from collections.abc import Iterator

from moodgraph.io.platforms.items import ADVERT, NOT_A_POST, Item, Json, LeftOut, Post, Ref, dig
from moodgraph.io.platforms.x_api import v1_post
from moodgraph.io.platforms.x_text import looks_cut, settle_repost, unescape


def is_zeeschuimer(record: Json) -> bool:
    return "source_platform" in record and "item_id" in record and "data" in record


def _web_post(result: Json | None) -> Post | None:
    """One of the objects behind X's web pages; None for a tombstone."""
    result = result.get("tweet", result) if result else None
    if not result or not (legacy := result.get("legacy")):
        return None
    user = dig(result, "core", "user_results", "result")
    handle = dig(user, "core", "screen_name") or dig(user, "legacy", "screen_name")
    author = Ref(legacy.get("user_id_str") or dig(user, "rest_id"), handle)
    post = v1_post({"id_str": result.get("rest_id"), **legacy}, author)
    if note := dig(result, "note_tweet", "note_tweet_results", "result"):
        post.text, post.truncated = note["text"], False
        users = dig(note, "entity_set", "user_mentions") or ()
        post.mentions = [
            *post.mentions,
            *(Ref(user.get("id_str"), user.get("screen_name")) for user in users),
        ]
    if quoted := _web_post(dig(result, "quoted_status_result", "result")):
        post.quote = Ref(quoted.author.account, quoted.author.handle, quoted.id)
    return settle_repost(post, _web_post(dig(legacy, "retweeted_status_result", "result")))


def read_zeeschuimer(record: Json) -> Iterator[Item]:
    data = record["data"]
    if record["source_platform"] not in ("twitter.com", "x.com"):
        yield LeftOut("Zeeschuimer records from platforms other than X")
    elif data.get("promoted"):
        yield ADVERT
    elif "full_text" in data:  # Before X's pages changed in 2023.
        user = data.get("user") or {}
        yield settle_repost(
            v1_post(data, Ref(data.get("user_id_str") or user.get("id_str"), user.get("screen_name")))
        )
    else:
        yield _web_post(data) or NOT_A_POST


def is_apify(record: Json) -> bool:
    return "twitterUrl" in record and dig(record, "author", "userName") is not None


def _apify_post(tweet: Json) -> Post:
    # Despite its name, `fullText` is the one that is cut.
    text = unescape(max(tweet.get("text") or "", tweet.get("fullText") or "", key=len))
    author = Ref(dig(tweet, "author", "id"), dig(tweet, "author", "userName"))
    post = Post(tweet["id"], text, author, tweet.get("createdAt"), tweet.get("lang"))
    post.likes, post.reposts = tweet.get("likeCount"), tweet.get("retweetCount")
    users = dig(tweet, "entities", "user_mentions") or ()
    post.mentions = [Ref(user.get("id_str"), user.get("screen_name")) for user in users]
    if tweet.get("isReply") or tweet.get("inReplyToId"):
        post.reply = Ref(
            tweet.get("inReplyToUserId"), tweet.get("inReplyToUsername"), tweet.get("inReplyToId")
        )
    if tweet.get("isQuote") or tweet.get("quoteId"):
        user = dig(tweet, "quote", "author")
        post.quote = Ref(
            dig(user, "id"), dig(user, "userName"), tweet.get("quoteId") or dig(tweet, "quote", "id")
        )
    post.repost = Ref() if tweet.get("isRetweet") else None
    return settle_repost(post, _apify_post(tweet["retweet"]) if dig(tweet, "retweet", "id") else None)


def read_apify(record: Json) -> Iterator[Item]:
    yield _apify_post(record)


def is_snscrape(record: Json) -> bool:
    if "_type" in record:
        return str(record["_type"]).startswith("snscrape.modules.twitter.")
    return "renderedContent" in record and type(record.get("user")) is dict


def _snscrape_account(user: Json | None, post: object = None) -> Ref:
    return Ref(dig(user, "id_str") or dig(user, "id"), dig(user, "username"), post)


def _snscrape_post(tweet: Json | None) -> Post | None:
    """None for a tombstone, whose `text` is a notice."""
    if not tweet or (text := tweet.get("rawContent", tweet.get("content"))) is None:
        return None
    author = _snscrape_account(tweet.get("user"))
    post = Post(
        tweet.get("id_str") or tweet["id"], unescape(text), author, tweet.get("date"), tweet.get("lang")
    )
    post.truncated = len(text) < 330 and looks_cut(text)
    post.likes, post.reposts = tweet.get("likeCount"), tweet.get("retweetCount")
    post.mentions = [_snscrape_account(user) for user in tweet.get("mentionedUsers") or ()]
    if parent := tweet.get("inReplyToTweetIdStr") or tweet.get("inReplyToTweetId"):
        post.reply = _snscrape_account(tweet.get("inReplyToUser"), parent)
    if quoted := tweet.get("quotedTweet"):
        post.quote = _snscrape_account(quoted.get("user"), quoted.get("id"))
    if inner := tweet.get("retweetedTweet"):
        post.repost = Ref(post=inner.get("id"))
    return settle_repost(post, _snscrape_post(inner))


def read_snscrape(record: Json) -> Iterator[Item]:
    yield _snscrape_post(record) or NOT_A_POST
