from datetime import UTC, datetime

import polars as pl
import pytest

from moodgraph import InputError
from moodgraph.io import read_posts
from moodgraph.io.schema.dates import parse_times

MOMENT = datetime(2024, 1, 31, 14, 30, tzinfo=UTC)
SPELLINGS = [
    "2024-01-31T14:30:00Z",
    "2024-01-31T14:30:00.000000000Z",
    "2024-01-31T15:30:00+01:00",
    "2024-01-31T14:30",
    "2024-01-31 14:30:00",
    "2024-01-31 06:30:00 -0800",
    "2024-01-31 20:00:00+05:30",
    "2024-01-31 14:30:00 UTC",
    "2024/01/31 14:30",
    "Wed Jan 31 14:30:00 +0000 2024",
    "Wed Jan 31 06:30:00 PST 2024",
    "Wed, 31 Jan 2024 14:30:00 GMT",
    "Wed Jan 31 2024 15:30:00 GMT+0100 (Central European Time)",
    "31/01/2024 14:30",
    "1/31/24 2:30 PM",
    "31-01-24 14:30:00",
    "31.01.2024 14:30",
    "31-Jan-24 14:30",
    "January 31st, 2024 at 2:30 p.m.",
    "1706711400",
    "1706711400.0",
    "1706711400000",
    "45322.604166667",
    "45322,604166667",
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_usual_spellings(text):
    assert parse_times(pl.Series([text, None, " "])).to_list() == [MOMENT, None, None]


@pytest.mark.parametrize("first", range(0, 12, 3))
def test_spellings_mixed_in_one_column(first):
    mixed = SPELLINGS[first:13] + SPELLINGS[:first] + SPELLINGS[15:]
    assert parse_times(pl.Series(mixed)).to_list() == [MOMENT] * len(mixed)


@pytest.mark.parametrize(
    "text",
    ["soon", "18:58:10", "2024-02-30", "12", "2024-01-31 14:30 IST", "inf", "1e400", "0000-01-01T00:00:00Z"],
)
def test_what_is_no_certain_date_is_null(text):
    assert parse_times(pl.Series([text])).to_list() == [None]


def test_day_or_month_first_is_never_guessed(save, notices):
    path = save("text,date\nhello,01/02/2024\n")
    with pytest.raises(InputError, match=r"01/02/2024.*`day_first`"):
        read_posts(path, notices=notices)
    months = [read_posts(path, day_first=first)["created_at"][0].month for first in (True, False)]
    assert months == [2, 1]


def test_one_late_date_settles_the_whole_file(save):
    rows = f"{'x' * 200},01/02/2024\n" * 12_000
    assert read_posts(save(f"text,date\n{rows}last,13/02/2024\n"))["created_at"][0].month == 2


def test_date_and_time_in_two_columns(save):
    assert read_posts(save("text,Date,Time\nhello,2024-01-31,14:30\n"))["created_at"].to_list() == [MOMENT]


def test_an_unreadable_time_is_reported(save, notices, said):
    assert (
        read_posts(save("text,date\na,2024-01-31\nb,soon\n"), notices=notices)["created_at"].null_count() == 1
    )
    assert "'soon'" in said()
