"""A chart's figures as SVG coordinates."""

from math import ceil
from typing import NamedTuple

from evalregles.render.outline import Chart

LEFT, RIGHT, TOP, BOTTOM = 52, 326, 18, 170


class Plot(NamedTuple):
    points: list[tuple[float, float, float, float]]
    """Each x and y on the page, then in the data."""
    x_ticks: list[tuple[float, float]]
    y_ticks: list[tuple[float, float]]
    marks: list[tuple[float, float, str]]
    frame: tuple[int, int, int, int] = LEFT, RIGHT, TOP, BOTTOM


def plot(chart: Chart) -> Plot:
    (left, right), (low, high) = chart.x_range, chart.y_range
    step: int = next(
        m * 10**power for power in range(12) for m in (1, 2, 5) if 5 * m * 10**power >= high - low
    )
    steps = ceil((high - low) / step)

    def x(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (value - left) / (right - left), 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - low) / (steps * step), 1)

    return Plot(
        [(x(a), y(b), a, b) for a, b in chart.points],
        [(x(value), value) for value in range(int(left), int(right) + 1, 20)],
        [(y(low + n * step), low + n * step) for n in range(steps + 1)],
        [(x(a), y(b), label) for a, b, label in chart.marks],
    )
