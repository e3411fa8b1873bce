"""The evidence of a cycle: a small plot of a typical day, week or year."""

import datetime
import functools
from collections.abc import Sequence

import numpy as np

from narrative.analysis import seasons
from narrative.claims.cycles import PART_OF, Cycle, Turns, parts_of, period_of
from narrative.data.groups import by_key
from narrative.data.series import place_of
from narrative.data.shown import dates_shown
from narrative.data.times import weekday_of
from narrative.language import Phrasebook, get_language
from narrative.showing.charts import Curves, Line
from narrative.showing.citations import Citations
from narrative.showing.curves import draw_curves
from narrative.showing.markup import words
from narrative.writing.cycles import part_of_cycle
from narrative.writing.sentences import Citation, Mark, Named

_HEIGHT = 110  # pixels


def draw_cycles(stated: Sequence[Sequence[object]], lang: str) -> str:
    """`stated` has each sentence's claims. A cycle and its turns share one plot."""
    numbered = ((claim, number) for number, claims in enumerate(stated, 1) for claim in claims)
    cyclic = ((claim, number) for claim, number in numbered if isinstance(claim, Cycle | Turns))
    cycles = by_key(cyclic, lambda one: (id(one[0].series), one[0].length))
    return "".join(_draw(told, lang) for told in cycles.values())


def _draw(told: Sequence[tuple[Cycle | Turns, int]], lang: str) -> str:
    """The median at each part of the cycle: less the trend, unless the text quotes values."""
    claim, number = max(told, key=lambda one: isinstance(one[0], Turns))
    series, period, say = claim.series, period_of(claim.length), words("charts", lang)
    known, along = np.flatnonzero(~np.isnan(series.values)), claim.line()[0]
    cited: list[tuple[Citation, int]] = [(Named(("",)), own) for _, own in told]
    chart = functools.partial(
        Curves, unit=series.unit, resolution=series.resolution, height=_HEIGHT
    )
    if (times := series.times) is None or period is None:
        # Such a cycle may keep no strict time, so the turn around a typical peak stands for all.
        middle = along[known.searchsorted(claim.peak)] if isinstance(claim, Turns) else 0.5
        start = np.clip(middle - claim.share / 2, 0, 1 - claim.share)
        first, last = along.searchsorted([start, start + claim.share])
        rows = known[max(first - 1, 0) : last + 1]
        line = Line(place_of(series, rows), series.values[rows])
        turn = chart(lines=[line], y_name=say("typical.other"), x_name=series.time_column or "")
        return draw_curves(turn, Citations(cited), lang)
    places, values = parts_of(times, PART_OF[period]), series.values[known]
    places = weekday_of(places) if period == "weekly" else places
    heading = say(f"typical.{period}")
    if getattr(claim, "peak_value", None) is None:
        values = seasons.less_trend(along, values, claim.share)
        heading += say("typical.departure")
    if isinstance(claim, Turns) and claim.part:
        book = Phrasebook(lang, "stories")
        for row in (row for row in (claim.peak, claim.low) if row is not None):
            when = book.language.phrase(part_of_cycle(times.item(row), claim.part, book))
            cited.append((Mark(float(places[row]), label=when), number))
    seen, firsts = np.unique(places[known], return_index=True)
    line = Line(seen, np.array([np.median(values[places[known] == place]) for place in seen]))
    parts = {places.item(row): _name(times.item(row), period, lang) for row in known[firsts]}
    return draw_curves(chart(lines=[line], y_name=heading, parts=parts), Citations(cited), lang)


def _name(moment: datetime.datetime, period: str, lang: str) -> str:
    language = get_language(lang)
    return {
        "hourly": f":{moment:%M}",
        "daily": language.time(moment.replace(minute=0), short=True),
        "weekly": language.weekday(moment)[:3] if dates_shown().year else "",
        "yearly": language.short_month(moment),
    }[period]
