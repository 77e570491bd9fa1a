"""The colors of the clusters and themes, which the page and the figures share."""

# The first six are Okabe and Ito's, for color-blind readers.
COLORS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]
COLORS += ["#5b3f99", "#8c8a3a", "#a8325e", "#17707a", "#8a5a3c"]


def get_color(index: int) -> str:
    """Return the color of the cluster or theme at `index`. The palette repeats."""
    return COLORS[index % len(COLORS)]
