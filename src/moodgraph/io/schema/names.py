"""What columns are called: the usual names of each role, and the looser ones that tools make up."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

# Best first. Names joined by "|" are equally likely.
_USUAL = {
    "text": "text full_text tweet_text|post_text|comment_text|review_text|message_text|status_text"
    "|raw_content|tweet|content|body|message|comment|review|sentence|sentiment_text|original_tweet"
    "|text_original|texto|texte|testo|tekst|текст|内容|正文|本文|post|tweets|texts|posts|comments|reviews"
    "|messages|selftext|caption|clean_text|feedback|response headline",
    "label": "label labels|gold|gold_label sentiment|airline_sentiment|sentiment_label|stance|emotion "
    "class|polarity category target y",
    "id": "id_str id post_id|tweet_id|status_id|comment_id|text_id|message_id|review_id|response_id "
    "ids item_id uri",
    "author": "author author_id|user_id|account_id username|screen_name|user_screen_name|author_username"
    "|handle account user author_name",
    "created_at": "created_at tweet_created|tweet_created_at|created_utc|created|published_at|posted_at "
    "datetime timestamp date published time recorded_date",
    "handle": "author_handle username|screen_name|user_screen_name|author_username|handle",
    "lang": "lang language tweet_language",
    "kind": "kind tweet_type|post_type",
    "account": "account account_id|user_id|author_id author user username|screen_name|handle id name",
    "source": "source src|from|source_id|from_user|from_id|follower|follower_id",
    "target": "target dst|to|target_id|to_user|to_id|destination|dest|followee|followed topic",
    "relation": "relation relation_type|edge_type|relationship|interaction type|kind",
    "weight": "weight count",
}

_POST = "post|tweet|status|comment|message|msg|review|response|document|doc|item|mention|content|record|entry"
_PERSON = (
    "author|user|owner|account|from|sender|poster|creator|reviewer|commenter|influencer|customer|member"
    "|autor|autore|auteur|usu[aá]rio|utente|utilisateur|nutzer|benutzer|автор"
)
_PAGE = "page|profile"
_FILLER = "( (meta|attributes|info|details|data|channel|display|full|real|account|profile))*"
_HANDLE = "handle|user ?name|screen ?name|short name|nick ?name|login|acct"
_MADE = "created?|creation|publish(ed)?|publication|posted|sent|submit(ted)?|taken|written"
_TIME = "date|time|datetime|timestamp|ts|at|fecha|datum|data|hora|heure|zeit|tarih|tanggal|дата|время"
_ID = "( id| uri)( str)?"

# Patterns for the whole of a name's `words`, best first.
_LOOSE = {
    "text": [
        "(.* )?(text|message|body|content|comment|caption|review|tweet|post|sentence|feedback|answer|response"
        "|texto|texte|testo|contenu|contenido|conte[uú]do|mensaje|mensagem|coment[aá]rio|commentaire|avis"
        "|kommentar|inhalt|nachricht|beitrag|yorum|ulasan|komentar|комментарий|сообщение|отзыв)"
        "( (original|full|raw|plain|clean|cleaned))?|.*(正文|内容|內容|本文|내용|댓글)|评论|コメント"
    ],
    "label": ["(.* )?(label|sentiment|stance)|input (emotion|polarity|class)"],
    "id": [
        f"(.* )?({_POST}) ?id( str)?|(id|cid|pk|guid|uuid|short ?code)|(评论|微博|帖子) ?id",
        "(.* )?(video|media|article|object) id",
        f"(({_POST}) )?(url|link|permalink)",
        r"\w{4,} ?id",
    ],
    "author": [
        f"(.* )?({_PERSON}){_FILLER} ?(id|did|pk|uid)( str)?|uid|(用户|作者) ?id",
        f"(.* )?({_HANDLE})|(.* )?({_PERSON}){_FILLER} unique id",
        f"(.* )?({_PERSON})({_FILLER} name|(display|full)?name)?"
        "|(posted|created|written) by|.*(作者|昵称|用户名|작성자|投稿者)",
        f"(.* )?({_PAGE}) id",
        f"(.* )?({_PAGE})( name)?",
        "name",
    ],
    "handle": [f"(.* )?({_HANDLE})|((.* )?({_PERSON}){_FILLER} )?unique id"],
    "created_at": [
        f"(.* )?({_MADE})( .*)?|.*(发布|发表|创建|评论|投稿)(时间|日期|日時)",
        f"(.* )?({_TIME})( .*)?|.*(时间|時間|日期|日時|날짜)",
    ],
    "clock": [f"(.* )?({_TIME})( .*)?|.*(时间|時間)"],
    "lang": [f"(({_POST}|detected) )?lang(uage)?( code)?"],
    "kind": [f"(({_POST}|engagement|interaction|thread entry) )?type"],
    "is_repost": ["is ?(retweet|repost|reblog)|retweet"],
    "reply_to": [f"(in )?repl(y|ies|ied) to(( ({_POST}))?{_ID})?|parent( ({_POST}))?{_ID}"],
    "quote_of": [f"quote of|quoted( ({_POST}))?{_ID}"],
    "repost_of": [f"repost of|(retweeted|reposted)( ({_POST}))?{_ID}"],
    "community": ["(subreddit|community|channel|forum|chat)( name| title)?|(group|board) (name|title)"],
    "thread": ["thread|(thread|conversation|submission|link)( id)( str)?"],
}
# Words which show that a column is about something other than the post: its parent, say, or its author.
_OTHER = (
    "reply|replied|replies|parent|root|quoted?|retweet(ed)?|repost(ed)?|shared|mentions|mentioned|to|target"
    "|sponsor|tagged|recipient|developer|is|has|num|count|total"
)
_NOT_THE_POST = {
    "text": f"{_OTHER}|link|image|alt|card|profile|media|translat.*|company|business|owner",
    "id": f"{_OTHER}|({_PERSON}|{_PAGE})(id)?",
    "author": f"{_OTHER}|original|brand",
    "handle": f"{_OTHER}|original|brand",
    "created_at": f"{_OTHER}|{_PERSON}|{_PAGE}|channel|birth.*|dob|join.*|regist.*|collect.*|scrap.*|crawl.*"
    "|fetch.*|retriev.*|index.*|import.*|export.*|download.*|insert.*|updat.*|edit.*|modif.*|last|expir.*",
}
_ABOUT_A_PERSON = f"(.* )?(name|bio|location|({_PERSON}|{_PAGE}|channel) (.* )?description)"
_MOST_WORDS = 6  # More make a survey's question, not a name.


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """`Tweet ID`, `tweet_id` and `tweetId` are one name."""
    return re.sub(r"[\W_]+", "", name).casefold()


@lru_cache(maxsize=8192)
def words(name: str) -> str:
    """`createTimeISO` is "create time iso". Digits and what stands in brackets are decoration."""
    spaced = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|(?<=[a-z\d])(?=[A-Z])", " ", name[:200])
    return " ".join(re.findall(r"[^\W\d_]+", spaced.casefold()))


_TIERS = {
    role: [{plain(name) for name in tier.split("|")} for tier in names.split()]
    for role, names in _USUAL.items()
}
USUAL_NAMES = {name for tiers in _TIERS.values() for tier in tiers for name in tier}


def is_usual_name(name: str, role: str | None = None) -> bool:
    return plain(name) in USUAL_NAMES if role is None else any(plain(name) in t for t in _TIERS.get(role, ()))


def is_about_the_post(name: str, role: str) -> bool:
    unlike = _NOT_THE_POST.get(role)
    return unlike is None or not any(re.fullmatch(unlike, word) for word in words(name).split())


def is_about_a_person(name: str) -> bool:
    return re.fullmatch(_ABOUT_A_PERSON, words(name)) is not None


def named_groups(names: Iterable[str], role: str) -> Iterator[list[str]]:
    """The names that could play `role`, in groups of equally likely ones, best first."""
    left = {name: plain(name) for name in names}
    if left.pop(role, None) is not None:
        yield [role]
    for tier in _TIERS.get(role, ()):
        if group := [name for name, key in left.items() if key in tier]:
            yield group
    loose = [name for name in left if not is_usual_name(name, role) and words(name).count(" ") < _MOST_WORDS]
    for pattern in map(re.compile, _LOOSE.get(role, ())):
        group = [name for name in loose if pattern.fullmatch(words(name)) and is_about_the_post(name, role)]
        loose = [name for name in loose if name not in group]
        if group:
            yield group
