"""One module for each platform, behind the `Platform` protocol. Nothing outside this package names one."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from moodgraph.io.platforms.bluesky import Bluesky
from moodgraph.io.platforms.instagram import Instagram
from moodgraph.io.platforms.mastodon import Mastodon
from moodgraph.io.platforms.protocol import Paths, Platform
from moodgraph.io.platforms.reddit import Reddit
from moodgraph.io.platforms.telegram import Telegram
from moodgraph.io.platforms.threads import Threads
from moodgraph.io.platforms.tiktok import TikTok
from moodgraph.io.platforms.x import X
from moodgraph.io.platforms.youtube import YouTube

# The first format that matches reads a record. Threads' posts have all the fields of Instagram's.
PLATFORMS: list[type[Platform]] = [
    X,
    Bluesky,
    Mastodon,
    Reddit,
    YouTube,
    Telegram,
    TikTok,
    Threads,
    Instagram,
]

# An account's key that is an id, and so cannot be compared with a handle.
ACCOUNT_ID = r"^(\d+$|did:|https?://|(?i:uc)[\w-]{22}$|(user|channel)\d{5,}$)"
# A link that shows as a quotation of the post. Its group is the handle of the post's author.
QUOTE_LINK = r"(?i)(?-u:\b)(?:twitter|x)\.com/(\w{2,15})/status/\d"


def personal_archives(names: Sequence[PurePosixPath]) -> tuple[Paths, Paths]:
    """The files with posts in accounts' own archives, and the folders in which no other may be opened."""
    wanted, closed = zip(*(platform.personal_archive(names) for platform in PLATFORMS), strict=True)
    return set().union(*wanted), set().union(*closed)
