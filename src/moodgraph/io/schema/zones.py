"""Time zones: by name, by abbreviation and by offset."""

import re
from datetime import timedelta
from zoneinfo import available_timezones

import polars as pl

from moodgraph.errors import InputError

Zone = str | timedelta

_ABBREVIATIONS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT COT PET",
    -4: "EDT CLT VET BOT",
    -3.5: "NST",
    -3: "BRT ART CLST UYT ADT",
    -2.5: "NDT",
    -2: "BRST",
    0: "Z UT UTC GMT WET",
    1: "BST WEST CET MEZ WAT",
    2: "CEST MESZ EET SAST CAT",
    3: "EEST MSK TRT EAT IDT",
    3.5: "IRST",
    5: "PKT",
    5.75: "NPT",
    7: "ICT WIB",
    8: "SGT HKT PHT MYT WITA AWST",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
ZONE_HOURS = {name: float(hours) for hours, names in _ABBREVIATIONS.items() for name in names.split()}
# Each is the name of several zones. The first two have a usual reading, which is the one above.
UNCLEAR = r"\b(CST|BST|IST|AST|GST|AMT|ECT|SST)\b"


def time_zone(name: str) -> str:
    """The zone's own spelling."""
    if name.strip().upper() == "UTC":
        return "UTC"
    zone = {known.lower(): known for known in available_timezones()}.get(name.strip().lower(), name)
    try:
        if zone:
            pl.Series([0], dtype=pl.Datetime("us", "UTC")).dt.convert_time_zone(zone)
            return zone
    except pl.exceptions.PolarsError:
        pass
    raise InputError(f"There is no time zone {name!r}. Name one like Europe/Paris or America/New_York.")


def zone_in_name(column: str) -> Zone | None:
    """As in `Date (GMT+2)`, `Time (EST)` or `Date (Europe/Paris)`."""
    if offset := re.search(r"(?:GMT|UTC) ?([+-])(\d\d?):?(\d\d)?", column):
        return int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    inside = (re.findall(r"[(\[]([\w/]+)[)\]]", column) or [""])[-1]
    if inside in ZONE_HOURS:
        return timedelta(hours=ZONE_HOURS[inside])
    return inside if "/" in inside and inside in available_timezones() else None


def from_local(times: pl.Series, zone: Zone) -> pl.Series:
    """Times that were read as UTC but are a wall clock's in `zone`."""
    if isinstance(zone, timedelta):
        return times - zone

    def placed(wall: pl.Series) -> pl.Series:
        naive = wall.dt.replace_time_zone(None)
        local = naive.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        return local.dt.convert_time_zone("UTC")

    return placed(times).fill_null(placed(times + timedelta(hours=1)))  # The hour that spring skips.
