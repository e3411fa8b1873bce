"""The frame that all plots share: grid, ticks, legend, and the evidence laid over the shapes."""

import dataclasses
import math
from collections.abc import Mapping, Sequence

import numpy as np

from narrative.showing import labels, svg
from narrative.showing.axes import Axis
from narrative.showing.charts import HEIGHT
from narrative.showing.citations import lit_by
from narrative.showing.labels import Label
from narrative.showing.markup import attribute, text, words
from narrative.writing.sentences import Span

PHASES = {"rise": "↗", "fall": "↘", "flat": "→", "volatile": "↕"}
COLOURS = 8
_TICK_ROOM = 24  # pixels of height for each value on the axis
_LONGEST_NAME = 26  # characters of the column left of the plot
_NARROWEST_SIGNED = 0.06  # A narrower phase has no room for its arrow.


@dataclasses.dataclass
class Plot:
    """A plot being put together. Places run from 0 to 1, rightwards and downwards."""

    x: Axis
    lang: str
    height: int = HEIGHT
    heading: str = ""  # what the upright axis measures
    names: list[tuple[float, str]] = dataclasses.field(default_factory=list)  # left of the plot
    rules: list[float] = dataclasses.field(default_factory=list)  # level lines of the grid
    shapes: list[str] = dataclasses.field(default_factory=list)
    ink: list[np.ndarray] = dataclasses.field(default_factory=list)  # for labels to avoid
    legend: dict[str, str] = dataclasses.field(default_factory=dict)  # by the swatch's classes
    marks: list[Label] = dataclasses.field(default_factory=list)
    _signs: dict[float, str] = dataclasses.field(default_factory=dict)
    _brackets: list[tuple[float, float, str, str]] = dataclasses.field(default_factory=list)

    def scale(self, y: Axis) -> None:
        ticks = list(y.ticks.items())[:: math.ceil(_TICK_ROOM * len(y.ticks) / self.height) or 1]
        self.names = [(1 - float(y(tick)), label) for tick, label in ticks]
        self.rules = [top for top, _ in self.names]

    def explain(self, key: str) -> None:
        self.legend[key] = words("charts", self.lang)(f"legend.{key}")

    def span(self, span: Span, citing: Sequence[int]) -> None:
        """Shades a stretch of time. A phase gets an arrow, and any other its times above it."""
        left, right = float(self.x(span.start)), float(self.x(span.end))
        if right < 0 or left > 1:
            return
        left, right, classes = max(left, 0), min(right, 1), f"{span.kind}{lit_by(citing)}"
        self.shapes.append(svg.path(f"span {classes}", svg.box(left, right)))
        if span.kind not in PHASES:
            label = span.label or self.x.stretch(span.start, span.end)
            self._brackets.append((left, right, label, classes))
        elif right - left >= _NARROWEST_SIGNED:
            self._signs[(left + right) / 2] = PHASES[span.kind]
        if right > left:
            self.explain(span.kind)

    def html(self, description: str) -> str:
        """`description` stands for the picture in a screen reader."""
        x, (marks, above) = self.x, self._placed_marks()
        grid = [
            svg.path("fine", svg.rules(x(np.array([t for t in x.fine if t not in x.ticks])))),
            svg.path("grid", svg.rules(x(np.array(list(x.ticks))), self.rules)),
        ]
        names = "".join(f'<i style="top:{percent(t)}">{text(name)}</i>' for t, name in self.names)
        signs = (
            f'<i class="sign" style="left:{percent(at)}">{s}</i>' for at, s in self._signs.items()
        )
        heading = self.heading and f'<p class="heading">{text(self.heading)}</p>'
        caption = x.caption and f'<p class="dates">{text(x.caption)}</p>'
        return (
            f'<figure>{heading}<div class="frame" role="img" aria-label="{attribute(description)}" '
            f'style="--names:{self._longest_name}ch;--height:{self.height}px;--above:{above}px">'
            f"{self._bracket_lanes()}"
            f'<div class="names">{names}</div><div class="plot">'
            f"{svg.picture([*grid, *self.shapes])}{''.join(signs)}{marks}"
            f"</div>{self._ticks()}{caption}</div>{legend(self.legend)}</figure>"
        )

    @property
    def _longest_name(self) -> int:
        return min(max((len(name) for _, name in self.names), default=0), _LONGEST_NAME)

    @property
    def _widths(self) -> list[float]:
        return labels.plot_widths(self._longest_name)

    def _ticks(self) -> str:
        """Narrow plots keep only the labels that have room, and wide ones as many as fit."""
        lefts, names = self.x(np.array(list(self.x.ticks))), list(self.x.ticks.values())
        room = np.diff(lefts).min(initial=1.0)
        widest = 0.9 * max(map(labels.width, names), default=1.0)  # They are not bold.
        wide, narrow = (math.ceil(widest / (room * width)) for width in self._widths[1:])
        # Years among months, and dates among hours, are the last to go.
        first = next((n for n, name in enumerate(names) if name in self.x.landmarks), 0)
        ticks = (
            f"<i{' class=x' * bool((n - first) // wide % math.ceil(narrow / wide))} "
            f'style="left:{percent(left)}">{text(name)}</i>'
            for n, (left, name) in enumerate(zip(lefts.tolist(), names, strict=True))
            if (n - first) % wide == 0
        )
        return f'<div class="ticks">{"".join(ticks)}</div>'

    def _placed_marks(self) -> tuple[str, int]:
        """The marks, and the pixels that their labels need above the plot."""
        if not self.marks:
            return "", 0
        ink = np.concatenate([np.empty((0, 2)), *self.ink])
        brief = [dataclasses.replace(label, detail="") for label in self.marks]
        (widest, middling, narrowest), height, signs = self._widths, self.height, [*self._signs]
        wide, above = labels.place(self.marks, (middling, height), widest, ink, signs)
        narrow, narrow_above = labels.place(brief, (narrowest, height), middling, ink, signs)
        marks = (
            f'<b class="{label.classes}{lit_by(label.citing)}{" shy" * one.shy}'
            f'{" narrow-shy" * other.shy}" '
            f'style="left:{percent(label.left)};top:{percent(label.top)};'
            f'--a:{one.away}px;--s:{one.shift:g};--na:{other.away}px;--ns:{other.shift:g}">'
            f"<span>{text(label.value)}{label.detail and f'<small>{text(label.detail)}</small>'}"
            "</span></b>"
            for label, one, other in zip(self.marks, wide, narrow, strict=True)
        )
        return "".join(marks), max(above, narrow_above)

    def _bracket_lanes(self) -> str:
        """The told stretches above the plot, with totals on top."""
        if not self._brackets:
            return ""
        brackets = sorted(self._brackets, key=lambda one: (one[3].startswith("total"), one[0]))
        stretches = [bracket[:3] for bracket in brackets]
        wide, narrow = (labels.lanes(stretches, width) for width in self._widths[1:])
        drawn = "".join(
            f'<b class="{classes}{" long" * (labels.width(label) > self._widths[-1])}" '
            f'style="--from:{percent(left)};--to:{percent(right)};'
            f'--l:{one};--nl:{other}"><span>{text(label)}</span></b>'
            for (left, right, label, classes), one, other in zip(
                brackets, wide, narrow, strict=True
            )
        )
        return f'<div class="lane" style="--l:{max(wide)};--nl:{max(narrow)}">{drawn}</div>'


def legend(keys: Mapping[str, str]) -> str:
    items = (f'<span><i class="{key}"></i>{text(name)}</span>' for key, name in keys.items())
    return f"<figcaption>{''.join(items)}</figcaption>" if keys else ""


def percent(place: float) -> str:
    return f"{round(100 * place, 2):g}%"
