"""Dates and times as people and platforms spell them, to UTC. A time that names no zone is UTC by default."""

import re
from datetime import date

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.schema.zones import UNCLEAR, ZONE_HOURS, Zone, from_local

TIME = pl.Datetime("us", "UTC")

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_CLOCK = (
    r"^(?<before>.*?)T?(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}(?:\.[0-9]+)?))?"
    r"\s*(?:(?<half>[AP])\.?M\b\.?)?\s*(?<zone>[A-Z]{1,4}\b)?"
    r"\s*(?:(?<sign>[+-])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2})?\b)?(?<after>.*)$"
)
_FILLER = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bat\b|\bof\b|(?<=\d)(st|nd|rd|th)\b|\(.*\)")
_SPELLED = re.compile(r"^\W{0,2}(?<!\[)(\w+\W+){0,2}?(\d+[-/.: ]\w+\W+\d|\w+ \d+\w*,? \d|\d+年\d)")
_ZONED = rf"\dZ\b|\d:\d\d.*?([+-]\d|(\b|\d)({'|'.join(ZONE_HOURS)})\b)|^\s*\d{{9,}}"
_COMMON = ["%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%d %H:%M:%S%.f", "%a %b %d %H:%M:%S %z %Y"]


class DayOrderError(InputError):
    """Nothing in these dates says whether the day or the month comes first."""


def looks_like_dates(cells: pl.Series) -> bool:
    """Mostly dates that are spelled out, as against numbers that may be times."""
    if cells.dtype != pl.String:
        return cells.dtype in (pl.Date, pl.Datetime) and cells.count() > 0
    some = [cell for cell in cells.head(20).to_list() if cell]
    spelled = [cell for cell in some if len(cell) < 70 and _SPELLED.search(cell)]
    return len(spelled) * 2 > len(some) and _readable(spelled) * 2 > len(some)


def could_be_times(cells: pl.Series) -> bool:
    return _readable(cells.head(20).to_list()) * 2 >= min(len(cells), 20) > 0


def _readable(texts: list[str]) -> int:
    """With the day or the month first, in whatever zone."""
    if all(re.match(r"\d{4}-\d\d-\d\d(\b|T)", text) for text in texts):
        return len(texts)
    bare = pl.Series([re.sub(r"(:\d\d) [A-Z]{3,4}$", r"\1", text) for text in texts])
    found = parse_times(bare, True).count()
    return found if found == len(texts) else max(found, parse_times(bare, False).count())


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"[0-9]{1,8}", text)]


def _is_open(text: str) -> bool:
    """Day and month are both numbers, and come before the year."""
    return re.fullmatch(r"\W*[0-9]{1,2}[-/ ][0-9]{1,2}[-/ ]([0-9]{2}){1,2}\W*", text) is not None


def _day(text: str, day_first: bool) -> date | None:
    words, numbers = re.findall(r"[a-z]+", text), _numbers(text)
    year_first = re.match(r"\W*[0-9]{4}", text) is not None
    if len(words) == 1 and words[0][:3] in _MONTHS and len(numbers) == 2:
        month = _MONTHS.index(words[0][:3]) + 1
        year, day = numbers if year_first else numbers[::-1]
    elif words or len(numbers) != 3:
        return None
    elif year_first:
        year, month, day = numbers
    elif day_first or not _is_open(text):  # With dots, the day is always first.
        day, month, year = numbers
    else:
        month, day, year = numbers
    try:
        return date(year + (0 if year > 99 else 2000 if year < 70 else 1900), month, day)
    except ValueError:
        return None


def _split(texts: pl.Series) -> tuple[pl.DataFrame, dict[str, str]]:
    """The parts of each time, and each distinct day without its filler words."""
    parts = texts.str.to_uppercase().str.extract_groups(_CLOCK).struct.unnest()
    parts = parts.with_columns(day=pl.coalesce(pl.col("before") + " " + pl.col("after"), texts))
    return parts, {
        day: _FILLER.sub(" ", day[:80].lower())
        for day in parts["day"].drop_nulls().unique(maintain_order=True)
    }


def day_order(cells: pl.Series) -> bool | None:
    """True if some date can only be day first, False if only month first, None if none says."""
    pairs = [_numbers(day)[:2] for day in _split(cells.cast(pl.String))[1].values() if _is_open(day)]
    day_first = any(31 >= first > 12 >= second for first, second in pairs)
    month_first = any(31 >= second > 12 >= first for first, second in pairs)
    return day_first if day_first != month_first else None


def _spelled(texts: pl.Series, day_first: bool | None) -> pl.Series:
    parts, days = _split(texts)
    unclear = [day for day in days.values() if _is_open(day) and len(set(_numbers(day)[:2])) > 1]
    if unclear and day_first is None and (day_first := day_order(texts)) is None:
        raise DayOrderError(
            f"In the column {texts.name!r}, {unclear[0].strip()!r} could have the day or the month first. "
            "Give `day_first`, or else --month-first (day_first=False in Python)."
        )
    dates = {day: _day(text, bool(day_first)) for day, text in days.items()}
    hour, minute, second, hours, minutes = (
        pl.col(name).cast(pl.Float64).fill_null(0)
        for name in ("hour", "minute", "second", "hours", "minutes")
    )
    hour = pl.when(pl.col("half").is_null()).then(hour).otherwise(hour % 12 + 12 * (pl.col("half") == "P"))
    offset = (hours * 60 + minutes) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    offset += 60 * pl.col("zone").fill_null("Z").replace_strict(ZONE_HOURS, default=None)
    clock = (((hour * 60 + minute - offset) * 60 + second) * 1e6).round().cast(pl.Int64)
    midnight = pl.col("day").replace_strict(dates, default=None, return_dtype=pl.Date).cast(pl.Datetime("us"))
    valid = (hour <= 24) & (minute < 60) & (second < 61)
    return parts.select(pl.when(valid).then(midnight.cast(pl.Int64) + clock).cast(TIME)).to_series()


def _counted(numbers: pl.Series) -> pl.Series:
    """A spreadsheet's serial days, 20240131, or time since 1970 in any unit: their ranges do not meet."""
    number = pl.first()
    micros = pl.coalesce(
        pl.when(number.is_between(20_000, 80_000)).then(((number - 25_569) * 86_400).round() * 1e6),
        *(
            pl.when((number / unit).is_between(1e8, 5e9)).then(number * (1e6 / unit))
            for unit in (1, 1e3, 1e6, 1e9)
        ),
    )
    digits = pl.when(number.is_between(19e6, 21e6)).then(number).cast(pl.Int64).cast(pl.String)
    compact = digits.str.to_datetime("%Y%m%d", time_unit="us", time_zone="UTC", strict=False)
    return (
        numbers.to_frame().select(pl.coalesce(micros.round().cast(pl.Int64).cast(TIME), compact)).to_series()
    )


def parse_times(cells: pl.Series, day_first: bool | None = None, zone: Zone | None = None) -> pl.Series:
    """Null where a cell is not a date. `zone` is that of times which name none, or an unclear one."""
    if isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
        return cells.dt.convert_time_zone("UTC").cast(TIME)
    if zone is not None:
        texts = cells.cast(pl.String).str.replace(UNCLEAR, "")
        times = parse_times(texts, day_first)
        return times.zip_with(texts.str.to_uppercase().str.contains(_ZONED), from_local(times, zone))
    if cells.dtype in (pl.Datetime, pl.Date, pl.Null):
        return cells.cast(TIME)
    texts = cells.cast(pl.String).str.strip_chars().replace("", None)
    times = texts.clear(len(texts)).cast(pl.Int64).cast(TIME)
    # Most columns have one common layout, which Polars reads several times as fast as the general way.
    first = texts.drop_nulls().head(1)
    for layout in _COMMON:
        if first.str.contains(r"^\d{4}-|\d{4}$").all() and _in_layout(first, layout).count():
            times = _in_layout(texts, layout).set(texts.str.contains(r"^\d\d?-"), None)
            break
    if len(left := (times.is_null() & texts.is_not_null()).arg_true()):
        rest = texts.gather(left)
        numbers = rest.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        found = _counted(numbers)
        if numbers.has_nulls():
            found = found.fill_null(_spelled(rest, day_first))
        times = times.cast(pl.Int64).scatter(left, found.cast(pl.Int64)).cast(TIME)
    # Year 0 or 1 is a program's way of saying "no date", and Python cannot hold the first.
    return times.set(~times.dt.year().is_between(1000, 9998).fill_null(True), None).alias(cells.name)


def _in_layout(texts: pl.Series, layout: str) -> pl.Series:
    return texts.str.to_datetime(layout, time_unit="us", time_zone="UTC", strict=False, cache=False)
