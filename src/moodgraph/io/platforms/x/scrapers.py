"""X as scrapers save it in JSON: Zeeschuimer, Apify, snscrape and twscrape."""

from collections.abc import Iterator

from moodgraph.io.platforms.items import ADVERT, NOT_A_POST, PRIVATE, Item, Json, Post, Ref, dig
from moodgraph.io.platforms.text import unescape
from moodgraph.io.platforms.x.api import is_circle_post, v1_post
from moodgraph.io.platforms.x.text import looks_cut, settle_repost


def _unwrapped(result: Json | None) -> Json:
    return result.get("tweet", result) if result else {}


def _web_user(result: Json) -> Json:
    """Before X's pages changed in 2023, the author stood beside the post, with the fields of v1.1."""
    return dig(result, "core", "user_results", "result") or {"legacy": result.get("user")}


def _web_post(result: Json) -> Post | None:
    """One of the objects behind X's web pages; None for a tombstone."""
    if not (legacy := result if "full_text" in result else result.get("legacy")):
        return None
    user = _web_user(result)
    handle = dig(user, "core", "screen_name") or dig(user, "legacy", "screen_name")
    author = Ref(legacy.get("user_id_str") or user.get("rest_id") or dig(user, "legacy", "id_str"), handle)
    post = v1_post({"id_str": result.get("rest_id"), **legacy}, author)
    post.community = post.community or dig(result, "community_results", "result", "id_str")
    if note := dig(result, "note_tweet", "note_tweet_results", "result"):
        post.text, post.truncated = note["text"], False
        users = dig(note, "entity_set", "user_mentions") or ()
        post.mentions = [
            *post.mentions,
            *(Ref(user.get("id_str"), user.get("screen_name")) for user in users),
        ]
    if quoted := _web_post(_unwrapped(dig(result, "quoted_status_result", "result"))):
        post.quote = Ref(quoted.author.account, quoted.author.handle, quoted.id)
    original = _web_post(_unwrapped(dig(legacy, "retweeted_status_result", "result")))
    if original is None and (reposted := legacy.get("retweeted_status_id_str")):
        post.repost = Ref(post=reposted)
    return settle_repost(post, original)


def read_web(data: Json) -> Iterator[Item]:
    result = _unwrapped(data)
    legacy, user = result.get("legacy") or result, _web_user(result)
    is_protected = dig(user, "privacy", "protected") or dig(user, "legacy", "protected")
    # Older captures have no `promoted`. A post that is kept from its author's followers is an advert.
    if data.get("promoted") or dig(legacy, "scopes", "followers") is False:
        yield ADVERT
    elif is_protected or is_circle_post(result) or is_circle_post(legacy):
        yield PRIVATE
    else:
        yield _web_post(result) or NOT_A_POST


def is_apify(record: Json) -> bool:
    return "twitterUrl" in record and dig(record, "author", "userName") is not None


def _apify_post(tweet: Json) -> Post:
    # Despite its name, `fullText` is the one that is cut.
    text = unescape(max(tweet.get("text") or "", tweet.get("fullText") or "", key=len))
    author = Ref(dig(tweet, "author", "id"), dig(tweet, "author", "userName"))
    post = Post(tweet["id"], text, author, tweet.get("createdAt"), tweet.get("lang"))
    post.likes, post.reposts = tweet.get("likeCount"), tweet.get("retweetCount")
    post.thread = tweet.get("conversationId")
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
    post.thread = tweet.get("conversationIdStr") or tweet.get("conversationId")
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
