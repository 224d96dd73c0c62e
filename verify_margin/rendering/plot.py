"""A small SVG plot with axes and a legend. Marks differ in shape as well as in colour."""

import math
import textwrap
from collections.abc import Iterable
from html import escape
from importlib.resources import files

from ..results import Point
from . import words
from .axes import Axis

WIDTH, LEFT, TOP, INNER_WIDTH, INNER_HEIGHT = 480, 66, 12, 400, 300
LETTER = 7.4  # a generous mean width of a character
LEGEND_ROW, LEGEND_COLUMN = 22, 114

# Outlines of size 1 round the origin; a mark without one is a circle.
_OUTLINES: dict[str, list[Point]] = {
    "negative": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "third": [(0, -1.3), (1.2, 1), (-1.2, 1)],
    "fourth": [(0, 1.3), (1.2, -1), (-1.2, -1)],
    "fifth": [(-1.3, 0), (1, 1.2), (1, -1.2)],
    "fault": [(0, -1), (1, 0), (0, 1), (-1, 0)],
    "failed": [(0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)],
    "undecided": [(0, -1.3), (1.2, 1), (-1.2, 1)],
    "common": [(0, -1), (0.3, -0.3), (1, 0), (0.3, 0.3), (0, 1), (-0.3, 0.3), (-1, 0), (-0.3, -0.3)],
}


class Plot:
    """Shapes are drawn in the order given. Each `style` is a class of plot.css."""

    def __init__(self, title: str, x: Axis, y: Axis, height: float = INNER_HEIGHT) -> None:
        self.title, self.x, self.y, self.height = title, x, y, height
        self._shapes: list[str] = []
        self._legend: dict[str, str] = {}

    def lines(
        self, lines: Iterable[Iterable[Point]], style: str, label: str = "", *, closed: bool = False
    ) -> None:
        for line in lines:
            self._shapes.append(_path([self._place(point) for point in line], style, closed))
            self._legend[label] = _path([(0, 0), (22, 0)], style)

    def marks(self, points: Iterable[Point], style: str, size: float, label: str = "") -> None:
        if shapes := list(dict.fromkeys(_mark(self._place(point), style, size) for point in points)):
            self._shapes.append(f'<g class="{style}">{"".join(shapes)}</g>')
            self._legend[label] = f'<g class="{style}">{_mark((14, 0), style, min(max(size, 4), 7))}</g>'

    def note(self, point: Point, text: str, shift: Point, style: str = "") -> None:
        x, y = self._place(point)
        self._shapes.append(_text(x + shift[0], y + shift[1], text, f"halo {style}"))

    def mention(self, label: str) -> None:
        """A legend entry for something that is not drawn."""
        self._legend[label] = ""

    def svg(self) -> str:
        legend, bottom = self._laid_out_legend(TOP + self.height + 68)
        return _svg(self.title, bottom, [*self._frame(), *self._shapes, *legend])

    def _place(self, point: Point) -> Point:
        return LEFT + INNER_WIDTH * self.x.share(point[0]), TOP + self.height * (1 - self.y.share(point[1]))

    def _frame(self) -> list[str]:
        right, bottom, shapes = LEFT + INNER_WIDTH, TOP + self.height, []
        for value, text in self.x.ticks.items():
            x = LEFT + INNER_WIDTH * self.x.share(value)
            inside = min(x, WIDTH - 2 - len(text) * LETTER / 2)
            shapes += [
                _path([(x, TOP), (x, bottom)], "grid"),
                _text(inside, bottom + 18, text, "tick middle"),
            ]
        for value, text in self.y.ticks.items():
            y = bottom - self.height * self.y.share(value)
            shapes += [_path([(LEFT, y), (right, y)], "grid"), _text(LEFT - 5, y + 4, text, "tick end")]
        return [
            *shapes,
            _path([(LEFT, TOP), (right, TOP), (right, bottom), (LEFT, bottom)], "frame", closed=True),
            _text(LEFT + INNER_WIDTH / 2, bottom + 39, self.x.label, "middle"),
            f'<g transform="rotate(-90)">{_text(-TOP - self.height / 2, 16, self.y.label, "middle")}</g>',
        ]

    def _laid_out_legend(self, y: float) -> tuple[list[str], float]:
        entries, x = [], 12.0
        for label, sample in self._legend.items():
            if label:
                width = LEGEND_COLUMN * math.ceil((40 + LETTER * len(label)) / LEGEND_COLUMN)
                x, y = (12, y + LEGEND_ROW) if x > 12 and x + width > WIDTH else (x, y)
                entries.append(f'<g transform="translate({x:.0f} {y:.0f})">{sample}{_text(28, 5, label)}</g>')
                x += width
        return entries, y + 18 if entries else y - 16


def card(lines: list[str]) -> str:
    """An SVG of words alone."""
    wrapped = [part for line in lines for part in textwrap.wrap(line, int(WIDTH / LETTER) - 6)]
    texts = [_text(16, 28 + LEGEND_ROW * place, line) for place, line in enumerate(wrapped)]
    return _svg(lines[0], 24 + LEGEND_ROW * len(wrapped), texts)


def _svg(title: str, height: float, shapes: list[str]) -> str:
    size = f'width="{WIDTH}" height="{height:g}"'
    style = files(__package__).joinpath("plot.css").read_text("utf-8")
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="vm-plot" role="img" {size} '
            f'viewBox="0 0 {WIDTH} {height:g}">',
            f"<title>{_escaped(title)}</title><style>{style}</style>",
            f'<rect class="paper" {size} rx="8"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _path(points: list[Point], style: str = "", closed: bool = False) -> str:
    steps = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    attribute = f' class="{style}"' if style else ""
    return f'<path{attribute} d="M{steps}{"Z" if closed else ""}"/>'


def _mark(centre: Point, style: str, size: float) -> str:
    x, y = centre
    if style in _OUTLINES:
        return _path([(x + size * across, y + size * down) for across, down in _OUTLINES[style]], closed=True)
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{size:g}"/>'


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text class="{style}" x="{x:.1f}" y="{y:.1f}">{_escaped(text)}</text>'


def _escaped(text: str) -> str:
    return escape(words.one_line(text))
