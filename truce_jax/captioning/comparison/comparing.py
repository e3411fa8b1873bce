"""From a table to its paragraph."""

import dataclasses
from typing import Any

import numpy as np

from narrative.data.series import Series
from narrative.errors import InputError
from narrative.language import Phrasebook
from truce_jax.captioning import inputs, phases
from truce_jax.captioning.comparison import courses, leaders, oddness, sentences, turns
from truce_jax.captioning.comparison.quoting import Quoter
from truce_jax.captioning.comparison.results import Comparison, Fact
from truce_jax.captioning.comparison.table import Table, align


def compare(
    table: Any,
    *,
    times: Any = None,
    names: Any = None,
    unit: str | None = None,
    lang: str = "en",
    model: phases.Weights | None = None,
    **reading: Any,
) -> Comparison:
    """Says what most series of a table did, and which stand out.

    Args:
        table: A frame, a file's path, an array with a series in each row, a list or a dict of
            series, or the groups of a pandas Series.
        times: A time for each column of an array.
        names: A name for each series.
        unit: The unit of every series, in place of any that the table gives.
        lang: "en" or "fr".
        model: Weights from `truce-train --config=story`, in place of the bundled ones.
        **reading: Options of `narrative.reading.read_series`, such as `time_column`.

    >>> sales = [[10, 12, 14, 16, 18, 20], [30, 29, 27, 26, 25, 24]]
    >>> print(compare(sales, names=["Tea", "Coffee"]).facts[0].text)
    From row 0 to row 5, Tea rose overall while Coffee fell.
    """
    say = Phrasebook(lang, "comparisons")
    series = _series(table, times, names, unit, reading)
    if aligned := align(series):
        series, facts = aligned.series, _facts(aligned, lang, model)
    else:
        text = say.language.sentence(say("span.none"))
        facts = [Fact(kind="span", text=text, names=(), evidence=(), figures={})]
    span = (aligned.times[0], aligned.times[-1]) if aligned else None
    return Comparison(facts=tuple(facts), series=tuple(series), span=span, lang=lang)


def _facts(table: Table, lang: str, model: phases.Weights | None) -> list[Fact]:
    quote, measures = Quoter(table, lang), leaders.measures_of(table)
    taken = courses.courses_of(table, model)
    odd = oddness.odd_ones(table.held, taken)
    facts: list[Fact | None] = [sentences.crowd(table, taken, measures, quote)]
    facts += [sentences.turn(table, turn, quote) for turn in turns.shared_turns(table, taken)]
    if len(odd):
        facts.append(sentences.odd_ones(table, taken, odd, quote))
    facts.append(sentences.changes(table, taken, measures, odd, quote))
    if measures.same_unit:
        if leads := leaders.lasting_leads(table):
            facts.append(sentences.leads(table, leads, quote))
        facts.append(sentences.levels(table, quote))
    else:
        facts.append(quote.fact("units", quote.say("units")))
    facts.append(sentences.span(table, quote))
    return [fact for fact in facts if fact]


def _series(table: Any, times: Any, names: Any, unit: str | None, reading: dict) -> list[Series]:
    """Those that have a value."""
    series, _ = inputs.as_series(table, None, None, several=True, **reading)
    if names is not None:
        if isinstance(names, str) or len(names) != len(series):
            raise InputError(f"there are {len(series)} series: give a list with a name for each")
        series = [dataclasses.replace(s, name=str(n)) for s, n in zip(series, names, strict=True)]
    if times is not None:  # They are read once, with row numbers that tell how they were sorted.
        for one in series:
            if len(one) != len(times) or one.times is not None:
                inputs.as_series(one, times, None)  # It says what is wrong.
        (clock,), _ = inputs.as_series(np.arange(len(times)), times, None)
        order = clock.values.astype(np.intp)
        series = [
            dataclasses.replace(clock, name=one.name, values=one.values[order], unit=one.unit)
            for one in series
        ]
    if unit is not None:
        series = [dataclasses.replace(one, unit=unit) for one in series]
    with_values = [one for one in series if np.isfinite(one.values).any()]
    if len(with_values) < 2:
        raise InputError(
            f"{series[0].source if series else 'the table'}: a comparison needs two series with "
            f"values, and there is {'only one' if with_values else 'none'}. Caption it instead."
        )
    return with_values
