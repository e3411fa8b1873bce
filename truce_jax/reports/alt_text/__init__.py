"""Alt text for a matplotlib chart, read back from what is drawn.

`panes` sorts a chart's artists into layers of data, marks that are not data, and things that
cannot be described. `rulers` reads the axes, `ticks` their numbers, and `tex` their mathematics.
`frame`, `contents` and `crowding` make claims of all this, and `wording` has their words.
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
from truce_jax.reports.alt_text.legends import twins_of
from truce_jax.reports.alt_text.panes import read_pane
from truce_jax.reports.alt_text.pyramids import with_pyramids
from truce_jax.reports.alt_text.tex import as_drawn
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
    whole: Any = axes if isinstance(axes, Axes | FigureBase) else getattr(axes, "figure", axes)
    chosen: list[Any] = whole.get_axes() if hasattr(whole, "get_axes") else [whole]
    if isinstance(axes, np.ndarray | list | tuple):
        chosen = list(np.array(axes, object).flat)
    for kind in (type(each) for each in chosen if not isinstance(each, Axes)):
        library = kind.__module__.partition(".")[0]
        raise InputError(
            f"only a matplotlib Axes or Figure can be described, and this {kind.__name__} comes "
            f"from {'Python' if library == 'builtins' else library}: draw the chart with "
            "matplotlib or seaborn, or caption the values themselves with truce_jax.caption"
        )

    groups = _overlaid(chosen)
    charts = [panes for group in groups if (panes := list(filter(None, map(read_pane, group))))]
    charts = with_pyramids(charts)
    if not any(pane.layers for panes in charts for pane in panes):
        english = Phrasebook("en", ChartWriter.book)  # Errors are not translated.
        kinds = {english.text(f"untold.{k}") for ps in charts for p in ps for k in p.untold}
        cause = f"cannot be described, since it holds only {' and '.join(sorted(kinds))}"
        raise InputError(
            f"the chart {cause if kinds else 'has no line, area, bars, boxes or points in view'}: "
            "caption the values themselves with truce_jax.caption"
        )
    whole = whole if isinstance(whole, FigureBase) else chosen[0].figure
    title = (
        as_drawn(whole.get_suptitle()) if len(groups) == len(_overlaid(whole.get_axes())) else ""
    )
    several, captioner = len(charts) > 1, captioner or Captioner.load()
    opening = [frame.heading(Shows.of("charts", charts, most=0), [title])] if several else []
    planned = plan(opening, frame.OUTLINE)
    for number, panes in enumerate(charts, 1):
        heading = frame.chart_heading(panes, *(("", number) if several else (title, None)))
        planned += plan([heading, *frame.found_in(panes, writer.say, captioner)], frame.OUTLINE)
    return " ".join(one.text for paragraph in writer.write(planned) for one in paragraph)


def _overlaid(chosen: list[Axes]) -> list[tuple[Axes, ...]]:
    """Each chart as its twins. A colour bar is no chart."""
    return list(dict.fromkeys(tuple(twins_of(a)) for a in chosen if not hasattr(a, "_colorbar")))
