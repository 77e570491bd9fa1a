"""A corpus with edge-case texts for the report's tests, and queries on its results."""

import pandas as pd

import findk
from helpers.pipeline import read_sample

MARKUP_TEXT = "</script><!--<img src=x onerror=alert(1)> My library book (c++) is overdue."
LONG_TEXT = "The library is quiet. " + "I borrow a book and read it there. " * 60 + "Xylophone."
EDGE_CASE_TEXTS = [
    MARKUP_TEXT,
    LONG_TEXT,
    "I rate this library card 10 out of 10",
    *["I rate this library card 1 out of 10"] * 29,
    "Die Mülltonne ist DEFEKT: the bin lid, Straße 5",
    "The bin is defekt, and they don’t collect ｒｕｂｂｉｓｈ",
    "图书馆的书很多 library books 图书馆abc",
    "Parks &amp; playgrounds need a pin code",
    "Topping up the playground sand in the park",
    "=1+1 potholes in the road",
    "'=2+2 potholes in the road and traffic",
    '-  the "boiler", again\r\nno heating in the flat 😀 ',
    "  council tax bill  ",
    "council tax bill",
    "N/A",
    "",
]


def build_survey():
    """Return the sample followed by EDGE_CASE_TEXTS."""
    extra_rows = pd.DataFrame(
        {"text": EDGE_CASE_TEXTS, "group": "<img src=x>", "date": "2026-02-01"}
    )
    extra_rows = extra_rows.assign(id=[f"<b>x{index}" for index in extra_rows.index], theme="")
    return pd.concat([read_sample(), extra_rows], ignore_index=True).rename(
        columns={"theme": "label"}
    )


def fit_survey(frame, **settings):
    defaults = {"meaning": "none", "k_min": 4, "k_max": 9, "k_final": 6, "choose": {"resamples": 3}}
    return findk.fit(frame, text_column="text", **defaults | settings)


def get_theme_sizes(result):
    return dict(zip(result.themes["theme"], result.themes["size"], strict=True))


def find_theme_by_term(result, term):
    return next(row.theme for row in result.themes.itertuples() if term in row.top_terms)


def filter_assignments(result, substring):
    rows = result.assignments
    return rows[rows["text"].str.contains(substring, case=False, regex=False)]


def get_assignments(result):
    """Return the set of themes of each record that has any, by id."""
    rows = result.assignments.dropna(subset="theme")
    theme_lists = rows.get("themes", rows["theme"]).str.split(" | ", regex=False)
    return dict(zip(rows["id"], map(set, theme_lists), strict=True))


def apply_every_edit_type(page, result):
    """Make seven edits in `page`: a rename, a merge, a split and four moves."""
    page.open_theme(find_theme_by_term(result, "library"))
    page.click_button("rename")
    page.submit_dialog(name='=Books, "all"', parent="@Leisure")
    page.open_theme(find_theme_by_term(result, "boiler"))
    page.click_button("merge")
    page.submit_dialog(find_theme_by_term(result, "council tax"))
    page.open_theme(find_theme_by_term(result, "rubbish"))
    page.click_button("split")
    page.submit_dialog()
    page.click_button("close")
    page.search_texts("pothole")
    page.click_button("move-all")
    page.submit_dialog("A new theme…", name="Löcher")
    for query, keep in (("n/a", False), ('"1 out of 10"', True), ('"council tax bill"', False)):
        page.search_texts(query)
        page.click_button(f"move-{len(page.get_listed_ids()) - 1}")
        if keep:
            page.find_element("dialog [name=keep]").click()
        page.submit_dialog("Löcher")
    page.click_button("close")
