"""The plots under figures/, for slides and papers. The page draws its own."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import blended_transform_factory

from findk.cluster.assessment import ClusteringResult
from findk.cluster.selection import KSelection
from findk.describe.descriptions import ClusterDescriptions
from findk.report.layout import Layout
from findk.report.palette import get_color
from findk.report.plotting import (
    ACCENT_COLOR,
    FULL_WIDTH,
    HALF_WIDTH,
    MUTED_COLOR,
    TEXT_COLOR,
    apply_style,
    create_axes,
    encode_svg,
    get_marker,
    truncate_label,
)
from findk.serialization import OutputFiles

SILHOUETTE_QUANTILE_COUNT = 60
MAP_HEIGHT = 7.0  # inches


def draw_figures(
    k_selection: KSelection,
    clustering: ClusteringResult,
    descriptions: ClusterDescriptions,
    layout: Layout,
    names: dict[str, str],
) -> OutputFiles:
    """Plot the metrics against k, and the silhouettes and map of `clustering`, as SVG files.

    `names` is the setting `report.names`, which overrides the names in `descriptions`.
    """
    apply_style()
    cluster_names = [names.get(cluster.key) or cluster.name for cluster in descriptions.clusters]
    map_labels = clustering.labels[layout.document_indices]
    figures = {
        "score": _plot_scores(clustering, k_selection),
        "silhouette": _plot_metric(clustering, "silhouette", "mean silhouette"),
        "within_cluster_sum_of_squares": _plot_metric(clustering, "wcss", "sum of squares"),
        "cluster_silhouettes": _plot_silhouettes(clustering, cluster_names),
        "map": _plot_map(layout.positions, map_labels, cluster_names),
    }
    return OutputFiles({f"figures/{name}.svg": encode_svg(axes) for name, axes in figures.items()})


def _plot_metric(clustering: ClusteringResult, metric: str, label: str) -> Axes:
    """Plot the `SweepRow` field `metric` against k, and mark the final k."""
    axes, k = create_axes(3.6, 3.0, (0.62, 0.5, 0.2, 0.32)), clustering.k
    k_values = [row.k for row in clustering.sweep]
    values = np.array([getattr(row, metric) for row in clustering.sweep], float)
    axes.plot(k_values, values, "o-", color=ACCENT_COLOR, markersize=3, linewidth=1.6)
    axes.axvline(k, color=TEXT_COLOR, linewidth=0.8, zorder=1)
    axes.plot(k, values[k_values.index(k)], "o", color=TEXT_COLOR, markersize=7)
    axes.text(k, 1.03, f"k = {k}", transform=axes.get_xaxis_transform(), ha="center", weight="bold")
    axes.set_xlim(k_values[0] - 0.9, k_values[-1] + 0.9)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5], min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))
    axes.yaxis.set_major_formatter(FuncFormatter(_format_tick))
    axes.grid(axis="y")
    axes.set(xlabel="number of clusters, k", ylabel=label)
    axes.xaxis.set_label_coords(0.5, -0.14)
    axes.yaxis.set_label_coords(-0.165, 0.5)
    return axes


def _format_tick(value: float, _position: object) -> str:
    return f"{value / 1000:g}k" if abs(value) >= 1000 else f"{round(value, 9) + 0:g}"


def _plot_scores(clustering: ClusteringResult, k_selection: KSelection) -> Axes:
    """Plot the selection score against k, with its null baseline, threshold and plateau."""
    axes, plateau = _plot_metric(clustering, "score", "score"), k_selection.plateau
    axes.axhline(k_selection.clear_score, color=MUTED_COLOR, lw=1, linestyle=":", label="clear")
    if baseline := [(row.k, row.chance) for row in clustering.sweep if row.chance is not None]:
        style: dict = {"color": MUTED_COLOR, "linewidth": 1.2, "marker": ".", "ms": 2}
        axes.plot(*np.transpose(baseline), linestyle="--", label="chance", **style)
    if len(plateau) > 1:
        spans, transform = [(k - 0.5, 1) for k in plateau], axes.get_xaxis_transform()
        axes.broken_barh(
            spans, (0, 1), transform=transform, fc="#fbeccb", zorder=0, label="about as good"
        )
    if baseline or len(plateau) > 1:
        low, high = axes.get_ylim()
        axes.set_ylim(low - 0.16 * (high - low), high)
        is_legend_left = 2 * clustering.k > sum(axes.get_xlim())  # away from the line that marks k
        axes.legend(
            loc="lower left" if is_legend_left else "lower right",
            ncols=3,
            columnspacing=0.8,
            handlelength=1.4,
        )
    return axes


def _plot_silhouettes(clustering: ClusteringResult, names: list[str]) -> Axes:
    """Plot each cluster's silhouettes in descending order. All clusters get the same height."""
    height = float(np.clip(0.7 + 0.19 * clustering.k, 3, 40))
    axes = create_axes(HALF_WIDTH, height, (1.75, 0.5, 0.15, 0.1))
    steps, silhouettes = np.linspace(0, 1, SILHOUETTE_QUANTILE_COUNT), clustering.silhouettes
    transform = blended_transform_factory(axes.figure.dpi_scale_trans, axes.transData)
    style: dict = {"va": "center_baseline", "fontsize": 9, "transform": transform}
    for row, members in enumerate(clustering.get_cluster_members()):
        quantiles = np.quantile(silhouettes[members], 1 - steps, method="nearest")
        outline = np.c_[np.r_[0, quantiles, 0], row + 0.1 + 0.85 * np.r_[0, steps, 1]]
        axes.add_artist(Polygon(outline, facecolor=get_color(row), linewidth=0))
        axes.text(0.05, row + 0.55, f"{row + 1}  {truncate_label(names[row], 21)}", **style)
    axes.axvline(0, color=MUTED_COLOR, linewidth=0.8)
    axes.axvline(silhouettes.mean(), color=TEXT_COLOR, linewidth=1, linestyle="--")
    padding = 0.04 * max(float(np.abs(silhouettes).max()), 0.01)
    axes.set_xlim(min(silhouettes.min(), 0) - padding, max(silhouettes.max(), 0) + padding)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
    axes.set(xlabel="silhouette of each text", ylim=(clustering.k, 0), yticks=[])
    return axes


def _plot_map(positions: np.ndarray, labels: np.ndarray, names: list[str]) -> Axes:
    axes = create_axes(FULL_WIDTH, MAP_HEIGHT, (0, 0, 0, 0))
    size = float(np.clip(190 / np.sqrt(len(positions)), 3.6, 8))
    label_width, font_size, margin = (30, 11.0, 0.16) if len(names) <= 12 else (16, 8.5, 0.08)
    point_style: dict = {"markersize": size, "markeredgewidth": 0, "alpha": 0.7, "clip_on": False}
    label_style: dict = {"ha": "center", "weight": "bold", "fontsize": font_size}
    for cluster in np.unique(labels).tolist():
        points, number, color = positions[labels == cluster], cluster + 1, get_color(cluster)
        axes.plot(*points.T, get_marker(cluster), color=color, gid=f"dots-{number}", **point_style)
        x, y = np.median(points, axis=0).clip((margin, 0.04), (1 - margin, 0.98))
        label = f"{number} {truncate_label(names[cluster], label_width)}"
        axes.text(x, y, label, gid=f"label-{number}", **label_style)
    axes.set(xlim=(0, 1), ylim=(1, 0))
    axes.set_axis_off()
    return axes
