"""Parse a column of dates and bin it into periods."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from findk.errors import UserError
from findk.utils.arrays import factorize_sorted

TIME_PATTERN = r"[T ]\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([AaPp][Mm])? ?(Z|UTC|GMT|[+-]\d\d:?(\d\d)?)?"
YEAR = re.compile(r"(1[5-9]\d\d|20\d\d)(?:\.0)?")
# dateutil parses almost any number or word as a date, so a value must first match one of these.
AMBIGUOUS_DATE = re.compile(r"(\d\d?)[-/](\d\d?)[-/](?:\d{4}|\d\d)")
DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d{4}|\d\d?\.\d\d\.\d\d")
UNAMBIGUOUS_DATE = re.compile(
    r"\d{4}([-/]\d\d?|[-/.]\d\d?[-/.]\d\d?)|.*[a-z]{3}.*\b\d{4}"
    r"|(\d\d?[-/ ][a-z]{3,9}\.?[-/ ]|[a-z]{3,9}\.? \d\d?, )\d\d",  # 31-Jul-18, or Jul 31, 18
    re.IGNORECASE,
)
DATE_COLUMN_NAME = re.compile(r"year|date|jahr|ann[ée]e|año|ano|^py$", re.IGNORECASE)
MIN_PARSED_FRACTION = 0.9  # of a column's non-blank values
MAX_PERIODS = 40
RECORDS_PER_PERIOD = 20
PERIODS = {  # from fine to coarse: pandas' frequency, and the label for a period's first day
    "day": ("D", lambda day: str(day.date())),
    "week": ("W", lambda day: str(day.date())),
    "month": ("M", lambda day: f"{day.month_name()[:3]} {day.year}"),
    "quarter": ("Q", lambda day: f"{day.year} Q{day.quarter}"),
    "year": ("Y", lambda day: str(day.year)),
}


class DateColumnError(UserError):
    """A column's values are not dates, or their day and month cannot be told apart."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} Write the dates as 2024-03-31, or set report.date_column to another column."
        )


def bin_dates(
    column: pa.Array, name: str, strict: bool = False
) -> tuple[list[str], np.ndarray, str]:
    """Bin the dates in the string array `column`, whose heading is `name`, into equal periods.

    Return the periods' labels, each record's period index or -1, and the key in `PERIODS`. With
    `strict`, a bare year is a date only if `name` suggests so, as any count can look like a year.
    """
    values, codes = factorize_sorted(pc.replace_substring_regex(column, TIME_PATTERN, ""))
    day_first = _is_day_first(values, np.bincount(codes[codes >= 0]), name)
    allow_years = not strict or bool(DATE_COLUMN_NAME.search(name))
    parsed = [_parse_date(value, day_first, allow_years) for value in values]
    dates = pd.DatetimeIndex([*parsed, None])[codes]
    if dates.notna().sum() < max(MIN_PARSED_FRACTION * (codes >= 0).sum(), 1):
        raise DateColumnError(f"The column {name!r} does not hold dates.")
    # A few sentinels for "unknown", such as 1900-01-01, would put all other dates in one period.
    julian_dates = dates.to_julian_date()
    low, high = np.nanquantile(julian_dates, [0.02, 0.98], method="nearest")
    margin = 5 * max(high - low, 365)
    dates = dates.where((julian_dates >= low - margin) & (julian_dates <= high + margin))

    period = _choose_period(dates.dropna())
    frequency, format_label = PERIODS[period]
    bins = pd.period_range(dates.min(), dates.max(), freq=frequency)
    labels = [format_label(day) for day in bins.start_time]
    return labels, bins.get_indexer(dates.to_period(frequency)), period


def _is_day_first(values: list[str], value_counts: np.ndarray, name: str) -> bool:
    """Infer the order from the dates that parse only one way, if enough records have them."""
    parts = {
        value: (int(match[1]), int(match[2]))
        for value in values
        if (match := AMBIGUOUS_DATE.fullmatch(value))
    }
    day_first = [value for value, (first, second) in parts.items() if second <= 12 < first <= 31]
    month_first = [value for value, (first, second) in parts.items() if first <= 12 < second <= 31]
    if day_first and month_first:
        raise DateColumnError(
            f"{name!r} has dates with the day first ({day_first[0]}) and with the month first "
            f"({month_first[0]})."
        )
    ambiguous = [value for value, pair in parts.items() if max(pair) <= 12 and pair[0] != pair[1]]
    unambiguous = day_first + month_first
    counts = dict(zip(values, value_counts, strict=True))
    # Six in ten days of a month are past the 12th, so a small minority is more likely mistyped.
    if sum(counts[date] for date in ambiguous) > 10 * sum(counts[date] for date in unambiguous):
        suffix = f", and {unambiguous[0]} alone does not settle it" if unambiguous else ""
        raise DateColumnError(f"The dates in {name!r} could be day first or month first{suffix}.")
    return bool(day_first)


def _parse_date(value: str, day_first: bool, allow_years: bool) -> datetime | None:
    if year := YEAR.fullmatch(value):
        return datetime(int(year[1]), 1, 1) if allow_years else None
    ambiguous, dotted = AMBIGUOUS_DATE.fullmatch(value), DOTTED_DATE.fullmatch(value)
    if ambiguous or dotted or UNAMBIGUOUS_DATE.fullmatch(value):
        day_first = bool(dotted or ambiguous and day_first)
        with suppress(ValueError, OverflowError):
            return parser.parse(value, default=datetime(1, 1, 1), dayfirst=day_first, ignoretz=True)
    return None


def _choose_period(dates: pd.DatetimeIndex) -> str:
    """Return the shortest period with enough records in each that is no finer than `dates`."""
    periods = list(PERIODS)
    if (dates.day == 1).all():
        periods = periods[periods.index("year" if (dates.month == 1).all() else "month") :]
    max_bins = np.clip(len(dates) // RECORDS_PER_PERIOD, 6, MAX_PERIODS)
    for period in periods:
        first, last = (date.to_period(PERIODS[period][0]) for date in (dates.min(), dates.max()))
        if last.ordinal - first.ordinal < max_bins:
            break
    return period
