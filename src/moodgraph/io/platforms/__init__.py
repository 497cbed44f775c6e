"""One module for each platform's exports. Each turns a record into the items of `items.py`."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from moodgraph.io.platforms import bluesky, mastodon, x_api, x_archive, x_scrapers
from moodgraph.io.platforms.items import Item, Json


class Format(NamedTuple):
    platform: str
    matches: Callable[[Json], bool]
    read: Callable[[Json], Iterable[Item]]


# In order: Zeeschuimer's envelope has `data`, as a v2 page does.
FORMATS = [
    Format("x", x_scrapers.is_zeeschuimer, x_scrapers.read_zeeschuimer),
    Format("x", x_api.is_v1, x_api.read_v1),
    Format("x", x_api.is_v2_page, x_api.read_v2_page),
    Format("x", x_api.is_v2_flat, x_api.read_v2_flat),
    Format("bluesky", bluesky.is_event, bluesky.read_event),
    Format("bluesky", bluesky.is_view, bluesky.read_view),
    Format("x", x_scrapers.is_snscrape, x_scrapers.read_snscrape),
    Format("x", x_scrapers.is_apify, x_scrapers.read_apify),
    Format("mastodon", mastodon.is_status, mastodon.read_status),
    Format("mastodon", mastodon.is_activity, mastodon.read_activity),
    Format("x", x_archive.is_post, x_archive.Archive().read),
]


def format_of(record: object) -> Format | None:
    return next((each for each in FORMATS if each.matches(record)), None) if type(record) is dict else None
