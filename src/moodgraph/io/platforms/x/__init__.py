"""X, formerly Twitter."""

import re
from collections.abc import Sequence
from pathlib import PurePath, PurePosixPath

from moodgraph.io.notices import Notices
from moodgraph.io.platforms.captures import captured
from moodgraph.io.platforms.items import PRIVATE
from moodgraph.io.platforms.protocol import Format, Paths, Platform, Reader, Run
from moodgraph.io.platforms.x import api, archive, scrapers, tables

# The only files of an archive that are ever opened. The rest hold messages, contacts and logs.
_ARCHIVE_FILE = re.compile(
    r"(tweets?|(note|community|twitter-circle)-tweet|account|like|following|follower)(-part\d+)?\.js"
)
_PERSONAL_FILE = re.compile(
    r"(direct-message|contact|ip-audit|device|phone|email|account-|personalization).*\.js$"
)
_SCRIPT = re.compile(rb"\s*window\.(?:YTD\.(\w+)\.part\d+|__THAR_CONFIG)\s*=")
_READ_KINDS = {b"tweet", b"tweets", b"community_tweet", b"like", b"following", b"follower"}
_CIRCLE = "twitter-circle"


class X(Platform):
    name = "x"

    def __init__(self, run: Run) -> None:
        self._run = run
        self._archives: dict[PurePath, archive.Archive] = {}
        self.tables = tables.TABLES
        self.formats = [
            captured(("twitter", "x.com"), scrapers.read_web),
            Format(api.is_v1, api.read_v1),
            Format(api.is_v2_page, api.read_v2_page),
            Format(api.is_v2_flat, api.read_v2_flat),
            Format(scrapers.is_snscrape, scrapers.read_snscrape),
            Format(scrapers.is_apify, scrapers.read_apify),
            Format(archive.is_post, archive.Archive().read),
        ]

    @staticmethod
    def personal_archive(names: Sequence[PurePosixPath]) -> tuple[Paths, Paths]:
        wanted = {name for name in names if _ARCHIVE_FILE.fullmatch(name.name) and "assets" not in name.parts}
        closed = {name.parent for name in wanted if name.parent.name == "data"}
        closed |= {
            name.parent
            for name in names
            if name.name == "manifest.js" and name.with_name("account.js") in wanted
        }
        return wanted, closed | {folder.parent / "assets" for folder in closed}

    def is_closed(self, file_name: str) -> bool:
        return _PERSONAL_FILE.match(file_name) is not None

    def open_script(self, file_name: str, head: bytes, notices: Notices) -> Reader | None:
        if not (script := _SCRIPT.match(head)):
            return None
        if script[1] == b"twitter_circle_tweet":
            return lambda record: [PRIVATE]
        if script[1] not in _READ_KINDS:
            return lambda record: ()
        folder = PurePath(file_name).parent
        if folder not in self._archives:
            self._archives[folder] = self._archive_beside(PurePath(file_name), notices)
        return self._archives[folder].read

    def _archive_beside(self, path: PurePath, notices: Notices) -> archive.Archive:
        files = self._run.beside(str(path), _ARCHIVE_FILE)
        unread = [
            file.name for file in files if file.name.startswith(("tweet", "community")) and not file.is_given
        ]
        if unread and path.name.startswith("tweet"):
            notices.add(f"{unread[0]} lies beside {path} and was not read. Give the folder to read both.")
        context = (file.records for file in files if file.name.startswith(("account", "note-tweet", _CIRCLE)))
        found = archive.Archive(
            (record for records in context for record in records),
            counts_circle=not any(file.is_given for file in files if file.name.startswith(_CIRCLE)),
        )
        if found.owner.account is None:
            notices.add(f"There is no account.js in {path.parent}, so the archive's author is unknown.")
        return found
