"""Alt text for a matplotlib chart, read back from what is drawn.

`panes` sorts a chart's artists into layers of data, marks that are not data, and things that
cannot be described. `rulers` reads the axes, and `ticks` their numbers. `frame` and `contents` make
claims of all this, and `wording` has their words.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from narrative.claims.charts import Shows
from narrative.errors import InputError
from narrative.language import Phrasebook
from narrative.planning.planner import plan
from truce_jax.captioning.captioner import Captioner
from truce_jax.reports.alt_text import frame
from truce_jax.reports.alt_text.panes import read_pane
from truce_jax.reports.alt_text.wording import ChartWriter

__all__ = ["describe_axes"]


def describe_axes(axes: Any, *, lang: str = "en", captioner: Captioner | None = None) -> str:
    """Alt text for a chart: its kind, title and axes, then its data, as far as they are in view.

    `axes` is an `Axes`, several of them, a `Figure`, or one of seaborn's grids. Whatever cannot be
    described is named as such, and if that is everything, `InputError` is raised.

    >>> from matplotlib.figure import Figure
    >>> axes = Figure().subplots()
    >>> _ = axes.bar(["Oslo", "Rome"], [3, 9])
    >>> describe_axes(axes)
    'Bar chart. The highest bar is “Rome”, at 9, and the lowest is “Oslo”, at 3.'
    """
    writer = ChartWriter(lang)
    chosen: list[Any]
    if isinstance(axes, Axes):
        chosen = [axes]
    elif isinstance(axes, np.ndarray | list | tuple):
        chosen = list(np.array(axes, object).flat)
    else:
        figure: Any = axes if isinstance(axes, FigureBase) else getattr(axes, "figure", None)
        chosen = figure.get_axes() if hasattr(figure, "get_axes") else [axes]
    if not all(isinstance(each, Axes) for each in chosen):
        raise InputError(f"a {type(axes).__name__} is not a chart: give an Axes or a Figure")

    groups = _overlaid(chosen)
    charts = [[pane for pane in map(read_pane, group) if pane] for group in groups]
    charts = [panes for panes in charts if panes]
    if not any(pane.layers for panes in charts for pane in panes):
        english = Phrasebook("en", ChartWriter.book)  # Errors are not translated.
        kinds = {english.text(f"untold.{k}") for ps in charts for p in ps for k in p.untold}
        cause = f"cannot be described, since it holds only {' and '.join(sorted(kinds))}"
        raise InputError(
            f"the chart {cause if kinds else 'has no line, area, bars or points in view'}: "
            "caption the values themselves with truce_jax.caption"
        )
    whole: Any = axes if isinstance(axes, FigureBase) else chosen[0].figure
    title = whole.get_suptitle() if len(groups) == len(_overlaid(whole.get_axes())) else ""
    several, captioner = len(charts) > 1, captioner or Captioner.load()
    opening = [frame.heading(Shows.of("charts", charts, most=0), [title])] if several else []
    planned = plan(opening, frame.OUTLINE)
    for number, panes in enumerate(charts, 1):
        heading = frame.chart_heading(panes, *(("", number) if several else (title, None)))
        planned += plan([heading, *frame.found_in(panes, writer.say, captioner)], frame.OUTLINE)
    return " ".join(one.text for paragraph in writer.write(planned) for one in paragraph)


def _overlaid(chosen: list[Axes]) -> list[list[Axes]]:
    """Each chart as the axes that lie on top of each other, such as twins."""
    groups: list[list[Axes]] = []
    for axes in chosen:
        box = axes.get_position(original=True).bounds
        group = [
            other
            for other in axes.figure.axes
            if other.figure is axes.figure
            and np.allclose(other.get_position(original=True).bounds, box)
        ]
        group = group if axes in group else [axes]  # An inset is not among the figure's axes.
        if group not in groups and not hasattr(axes, "_colorbar"):
            groups.append(group)
    return groups
