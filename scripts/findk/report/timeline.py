"""Plot each theme's proportion of the records over time, with confidence intervals."""

import numpy as np

from findk.report.palette import get_color
from findk.report.plotting import (
    FULL_WIDTH,
    GRID_COLOR,
    MUTED_COLOR,
    apply_style,
    create_axes,
    encode_svg,
    truncate_label,
)
from findk.statistics.agreement import compute_wilson_interval
from findk.statistics.crosstab import Crosstab

MIN_PERIOD_RECORDS = 10  # a period with fewer shows its interval but no point estimate


def draw_timeline(crosstab: Crosstab, theme_names: list[str]) -> bytes:
    """Plot the periods of `crosstab` as SVG: one row for each of `theme_names`, on one scale."""
    apply_style()
    row_count, totals = len(theme_names), crosstab.totals
    height = 0.9 + row_count * float(np.clip(5 / row_count, 0.45, 0.9))
    axes = create_axes(FULL_WIDTH, height, (2.4, 0.6, 0.5, 0.3))
    point_mask, interval_mask = totals >= min(MIN_PERIOD_RECORDS, totals.max()), totals > 0
    proportions = crosstab.counts / np.maximum(totals, 1)[:, None]
    y_max = np.clip(np.ceil(12 * proportions[point_mask].max()) / 10, 0.1, 1)
    periods, transform = np.arange(len(totals)), axes.get_yaxis_transform()
    tick_style: dict = {"fontsize": 7, "color": MUTED_COLOR, "va": "center", "transform": transform}
    for row, name in enumerate(theme_names):
        bounds = compute_wilson_interval(crosstab.counts[:, row], totals)
        low, high, estimate = (
            row + 1 - 0.8 * np.minimum(values / y_max, 1)
            for values in (*bounds, proportions[:, row])
        )
        color, low, high = get_color(row), low[interval_mask], high[interval_mask]
        axes.vlines(periods[interval_mask], low, high, color, lw=4, alpha=0.3)
        axes.plot(periods[point_mask], estimate[point_mask], "o", color=color, ms=4, clip_on=False)
        axes.text(-0.33, row + 0.7, truncate_label(name, 34), fontsize=9, transform=transform)
        axes.text(1.005, row + 1, "0", **tick_style)
        axes.text(1.005, row + 0.2, f"{y_max:.0%}", **tick_style)
    axes.hlines(np.arange(1, row_count), -0.5, len(totals) - 0.5, color=GRID_COLOR, linewidth=0.8)
    for period, total in enumerate(totals):
        axes.text(period, 0, f"{total:,}", ha="center", fontsize=6.5, color=MUTED_COLOR)
    axes.text(-0.33, 0, "records", fontsize=8, color=MUTED_COLOR, transform=transform)
    ticks = periods[:: -(-len(totals) // 8)]
    axes.set_xticks(ticks, [crosstab.values[tick] for tick in ticks], fontsize=9)
    axes.set(xlim=(-0.5, len(totals) - 0.5), ylim=(row_count, 0), yticks=[])
    axes.set_xlabel(f"share of each {crosstab.period}'s records, with its 95% interval")
    return encode_svg(axes)
