"""A change as its parts. They are a list, so that long names wrap and can be links."""

import numpy as np

from narrative.showing.charts import Bar, Waterfall
from narrative.showing.citations import Citations, lit_by
from narrative.showing.markup import text, words
from narrative.showing.plot import percent

_MARGIN = 0.25  # of the range: how far the two whole figures reach below the lowest level


def draw_waterfall(chart: Waterfall, citations: Citations, lang: str) -> str:
    levels = np.cumsum([chart.start.amount, *(one.amount for one in chart.parts)])
    if not (spread := np.ptp(levels)):
        return ""
    places = (levels - levels.min() + _MARGIN * spread) / (spread * (1 + _MARGIN))

    def item(bar: Bar, tone: str, *ends: float) -> str:
        name = f'<a href="#{bar.address}">{text(bar.name)}</a>' if bar.address else text(bar.name)
        return (
            f'<li class="whole {tone}{lit_by(citations.naming(bar.name))}" '
            f'style="--from:{percent(min(ends))};--to:{percent(max(ends))}">'
            f"<span>{name}</span> <b>{text(bar.label)}</b></li>"
        )

    parts = (
        item(bar, "rise" if bar.amount > 0 else "fall", *places[n : n + 2])
        for n, bar in enumerate(chart.parts)
    )
    items = item(chart.start, "flat", 0, places[0]), *parts, item(chart.end, "flat", 0, places[-1])
    heading = f'<p class="heading">{words("charts", lang)("waterfall")}</p>'
    return f'<figure>{heading}<ol class="falls">{"".join(items)}</ol></figure>'
