"""X's API: v1.1, and v2 as pages or flattened."""

from collections.abc import Iterator

from moodgraph.io.platforms.items import NOT_A_POST, PRIVATE, Item, Json, Link, Post, Ref, dig
from moodgraph.io.platforms.text import unescape
from moodgraph.io.platforms.x.text import linked_post, looks_cut, settle_repost

_V2_PAGE_KEYS = {"includes", "matching_rules", "__twarc"}
_V2_ONLY_KEYS = {
    "referenced_tweets",
    "referenced_posts",
    "edit_history_tweet_ids",
    "edit_history_post_ids",
    "note_post",
    "public_metrics",
    "reply_settings",
    "__twarc",
}
_V2_KEYS = {
    "id",
    "text",
    "author_id",
    "created_at",
    "lang",
    "conversation_id",
    "in_reply_to_user_id",
    "entities",
}


def is_v1(record: Json) -> bool:
    if "search_metadata" in record and "statuses" in record:
        return True
    has_text = "text" in record or "full_text" in record
    return has_text and "id_str" in record and "created_at" in record and type(record.get("user")) is dict


def _v1_account(user: Json | None) -> Ref:
    return Ref(user.get("id_str") or user.get("id"), user.get("screen_name")) if user else Ref()


def is_circle_post(tweet: Json) -> bool:
    """One that only the author's Circle could see."""
    return (
        tweet.get("limited_actions") == "limit_trusted_friends_tweet"
        or bool(tweet.get("trusted_friends_info_result"))
        or bool(tweet.get("ext_trusted_friends_metadata"))
    )


def v1_post(tweet: Json, author: Ref) -> Post:
    """The fields of v1.1, which archives and X's web pages use too. A repost is not yet settled."""
    whole = tweet.get("extended_tweet") or tweet
    text = unescape(whole.get("full_text") or whole.get("text") or "")
    post = Post(tweet.get("id_str") or tweet["id"], text, author, tweet.get("created_at"), tweet.get("lang"))
    post.mentions = [_v1_account(user) for user in dig(whole, "entities", "user_mentions") or ()]
    post.truncated = (whole is tweet and tweet.get("truncated") is True) or looks_cut(text)
    post.likes, post.reposts = tweet.get("favorite_count"), tweet.get("retweet_count")
    post.community = tweet.get("community_id_str") or tweet.get("community_id")
    post.thread = tweet.get("conversation_id_str")
    parent = tweet.get("in_reply_to_status_id_str") or tweet.get("in_reply_to_status_id")
    account = tweet.get("in_reply_to_user_id_str") or tweet.get("in_reply_to_user_id")
    if parent:  # An account alone only means that the post starts with its handle.
        post.reply = Ref(account, tweet.get("in_reply_to_screen_name"), parent)
    if quoted := tweet.get("quoted_status_id_str") or dig(tweet, "quoted_status", "id_str"):
        link = linked_post([dig(tweet, "quoted_status_permalink", "expanded")]) or Ref()
        user = _v1_account(dig(tweet, "quoted_status", "user"))
        post.quote = Ref(user.account, user.handle or link.handle, quoted)
    return post


def read_v1(record: Json) -> Iterator[Item]:
    for tweet in record.get("statuses", [record]):
        inner = tweet.get("retweeted_status")
        original = v1_post(inner, _v1_account(inner.get("user"))) if inner else None
        post = settle_repost(v1_post(tweet, _v1_account(tweet["user"])), original)
        yield PRIVATE if is_circle_post(tweet) else post


def is_v2_page(record: Json) -> bool:
    meta, data = record.get("meta"), record.get("data")
    if type(meta) is dict and meta.keys() & {"result_count", "total_tweet_count", "total_post_count"}:
        return True
    first = data[0] if type(data) is list and data else data
    return type(first) is dict and not (_V2_PAGE_KEYS.isdisjoint(record) and _V2_ONLY_KEYS.isdisjoint(first))


def is_v2_flat(record: Json) -> bool:
    """Not every table with an `author_id`: one with other columns of its own must keep them."""
    if "id" not in record or "text" not in record:
        return False
    if not _V2_ONLY_KEYS.isdisjoint(record):
        return True
    return "author_id" in record and (type(record.get("author")) is dict or _V2_KEYS.issuperset(record))


def _v2_post(
    tweet: Json, handles: dict[str, str], included: dict[str, Json], is_context: bool = False
) -> Post:
    def author(tweet: Json) -> Ref:
        account = tweet.get("author_id") or dig(tweet, "author", "id")
        return Ref(account, handles.get(account) or dig(tweet, "author", "username"), tweet["id"])

    # X has renamed the fields that had "tweet" in their names.
    note = tweet.get("note_tweet") or tweet.get("note_post")
    text = note["text"] if note else unescape(tweet["text"])
    post = Post(tweet["id"], text, author(tweet), tweet.get("created_at"), tweet.get("lang"))
    post.truncated = not note and looks_cut(text)
    if is_context:
        return post
    mentions = dig(note, "entities", "mentions") or dig(tweet, "entities", "mentions") or ()
    post.mentions = [Ref(user.get("id"), user.get("username")) for user in mentions]
    if metrics := tweet.get("public_metrics"):
        post.likes, post.reposts = (
            metrics.get("like_count"),
            metrics.get("retweet_count", metrics.get("repost_count")),
        )
    post.community, post.thread = tweet.get("community_id"), tweet.get("conversation_id")
    original = None
    for reference in tweet.get("referenced_tweets") or tweet.get("referenced_posts") or ():
        other = included.get(reference["id"], reference)
        if reference["type"] in ("retweeted", "reposted"):
            post.repost = author(other)
            original = _v2_post(other, handles, included, is_context=True) if "text" in other else None
        elif reference["type"] == "quoted":
            post.quote = author(other)
            link = linked_post(url.get("expanded_url") for url in dig(tweet, "entities", "urls") or ())
            post.quote.handle = post.quote.handle or (
                link.handle if link and link.post == other["id"] else None
            )
        else:
            post.reply = author(other)
    if post.reply and (account := tweet.get("in_reply_to_user_id")):
        post.reply = Ref(account, handles.get(account), post.reply.post)
    # A collector that did not ask for the usual fields has no `referenced_tweets` either.
    return settle_repost(post, original, by_prefix="conversation_id" not in tweet)


def read_v2_page(page: Json) -> Iterator[Item]:
    data = page.get("data") or []
    handles = {user["id"]: user.get("username") for user in dig(page, "includes", "users") or ()}
    context = dig(page, "includes", "tweets") or dig(page, "includes", "posts") or ()
    included = {tweet["id"]: tweet for tweet in context}
    # twarc notes the address that it asked, which for a list of followers names whose they are.
    *_, owner, listing = ["", "", *str(dig(page, "__twarc", "url")).partition("?")[0].split("/")]
    for entry in [data] if type(data) is dict else data:
        if "text" in entry:
            yield _v2_post(entry, handles, included)
        elif "username" in entry and listing in ("followers", "following"):
            ends = [Ref(entry["id"], entry["username"]), Ref(owner)][:: 1 if listing == "followers" else -1]
            yield Link(ends[0], ends[1], "follow")
        else:
            yield NOT_A_POST


def read_v2_flat(tweet: Json) -> Iterator[Item]:
    yield _v2_post(tweet, {}, {})
