"""Parsing dates and binning them into periods."""

import numpy as np
import pyarrow as pa
import pytest

from findk.errors import UserError
from findk.statistics.crosstab import suggest_columns
from findk.statistics.dates import bin_dates


def count_by_period(cells):
    labels, indices, period = bin_dates(pa.array(cells), "when")
    return period, labels, np.bincount(indices[indices >= 0], minlength=len(labels)).tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-13", "2024-03-05"],
        ["2024-01-13T23:10:00.5+01:00", "2024/03/05 09:00"],
        ["13/01/24", "05/03/24"],
        ["1/13/2024 9:15 PM", "3/5/2024 10:00 AM"],
        ["13.1.2024", "5.3.2024"],
        ["13 January 2024", "Tue, 05 Mar 2024 10:00:00 GMT"],
        ["Jan 13, 2024", "Tue Mar 05 20:19:24 +0000 2024"],
        ["2024-01", "2024-03"],
        ["13/01/2024", "2024-03-05"],
    ],
)
def test_common_date_formats_are_parsed(cells):
    assert count_by_period([*cells, ""]) == (
        "month",
        ["Jan 2024", "Feb 2024", "Mar 2024"],
        [1, 0, 1],
    )
    assert suggest_columns({"when": pa.array(cells)}) == ([], "when")


@pytest.mark.parametrize("sentinel", ["1900-01-01", "0001-01-01", "9999-12-31"])
def test_sentinel_date_is_excluded_from_the_range(sentinel):
    period, _, counts = count_by_period(["2024-01-13", "2024-01-15"] * 50 + [sentinel])
    assert (period, counts) == ("day", [50, 0, 50])


@pytest.mark.parametrize("cells", [["2010.5", "1999.12"], ["1.2.10", "2.1.11"], ["may", "march"]])
def test_prices_versions_and_words_are_not_dates(cells):
    with pytest.raises(UserError, match="does not hold dates"):
        count_by_period(cells)


def test_ambiguous_day_order_is_rejected():
    with pytest.raises(UserError, match="day first or month first"):
        count_by_period(["01/02/2024", "03/04/2024"])


@pytest.mark.parametrize("days", [(1, 2, 3, 4, 5, 6, 7, 8, 9), (1,), (1, 5, 20)])
def test_single_month_first_date_does_not_set_the_day_order(days):
    cells = [f"{day:02}/{month:02}/2024" for day in days for month in range(1, 9)] * 5
    with pytest.raises(UserError, match="03/25/2024"):
        count_by_period([*cells, "03/25/2024"])


@pytest.mark.parametrize(("name", "expected"), [("Year", "Year"), ("price", None)])
def test_bare_years_are_suggested_only_under_a_date_column_name(name, expected):
    assert count_by_period(["1999", "2001"])[1] == ["1999", "2000", "2001"]
    assert suggest_columns({name: pa.array(["1999", "2001"])})[1] == expected
