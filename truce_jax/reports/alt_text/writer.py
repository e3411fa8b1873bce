"""The frame of the alt text: the kind of chart, its axes, and what is there besides the data."""

import itertools
from typing import Any

import numpy as np

from narrative.language import Phrase, Phrasebook
from truce_jax.captioning.captioner import Captioner
from truce_jax.reports.alt_text import shapes
from truce_jax.reports.alt_text.contents import Contents
from truce_jax.reports.alt_text.layers import Layer
from truce_jax.reports.alt_text.panes import Pane
from truce_jax.reports.alt_text.rulers import Ruler, label_of

Axis = Any  # matplotlib's type stubs lack `axis_name`.
_MOST_NOTES = 3  # reference lines, or annotations


def tell_figure(title: str, charts: list[list[Pane]], say: Phrasebook, captioner: Captioner) -> str:
    language, sentences = say.language, []
    if len(charts) > 1:
        count = language.number(len(charts))
        sentences.append(language.sentence(say("figure.of", count=count), _titled([title], say)))
    for number, panes in enumerate(charts, 1):
        places = itertools.product(panes, ("left", "center", "right"))
        titles = [pane.axes.get_title(place) for pane, place in places]  # type: ignore[arg-type]
        kind = _kind(panes, say)
        if len(charts) > 1:
            kind = say("figure.part", number=language.number(number), kind=kind)
        sentences.append(
            language.sentence(kind, _titled([title * (len(charts) == 1), *titles], say))
        )
        sentences += _chart(panes, say, captioner)
    return " ".join(filter(None, sentences))


def _chart(panes: list[Pane], say: Phrasebook, captioner: Captioner) -> list[str]:
    language = say.language
    told = [pane for pane in panes if pane.layers]
    sentences = [language.sentence(_axis(axis, panes, say)) for axis in _axes_of(told)]
    for pane in told:
        if len(told) > 1:
            side = _side(
                pane.across.axis if _is_twinned(pane.across.axis, panes) else pane.along.axis
            )
            sentences.append(language.phrase(say("axis.on", axis=say(f"side.{side}"))))
        sentences += Contents(pane, say, captioner).sentences()
        low, high = sorted(pane.across.axis.get_view_interval())
        if any(
            ((layer.top < low) & (layer.top != 0) | (layer.top > high)).any()
            for layer in pane.layers
        ):
            sentences.append(language.sentence(say("besides.clipped")))
    rulers = [ruler for pane in told for ruler in (pane.across, pane.along)]
    for ruler in {id(ruler.axis.major): ruler for ruler in reversed(rulers)}.values():
        sentences += _guides(ruler, panes, say)
    if any(pane.error_bars for pane in panes):
        sentences.append(language.sentence(say("besides.error_bars")))
    notes = [text.get_text() for pane in told for text in pane.axes.texts if text.get_visible()]
    # Labels that are only figures repeat the data.
    if notes := [note for note in dict.fromkeys(notes) if sum(map(str.isalpha, note)) > 2]:
        quoted = language.listed([language.quoted(note) for note in notes[:_MOST_NOTES]])
        key = "besides.notes" if len(notes) <= _MOST_NOTES else "besides.many_notes"
        sentences.append(language.sentence(say(key, notes=quoted)))
    if untold := sorted({key for pane in panes for key in pane.untold}):
        things = language.listed([say(f"untold.{key}") for key in untold])
        sentences.append(language.sentence(say("besides.untold", things=things)))
    return sentences


def _titled(titles: list[str], say: Phrasebook) -> Phrase:
    quoted = [say.language.quoted(title) for title in dict.fromkeys(titles) if title.strip()]
    return say("figure.titled", title=say.language.listed(quoted)) if quoted else None


def _kind(panes: list[Pane], say: Phrasebook) -> Phrase:
    kinds = list(dict.fromkeys(_kind_of(layer, pane) for pane in panes for layer in pane.layers))
    if len(kinds) == 1:
        return say(f"chart.{kinds[0]}")
    parts = say.language.listed([say(f"part.{kind}") for kind in kinds])
    return say("chart.mixed", parts=parts) if kinds else say("chart.other")


def _kind_of(layer: Layer, pane: Pane) -> str:
    if shapes.is_histogram(layer, pane.along):
        return f"{'stacked_' * layer.stacked}histogram"
    horizontal = layer.sideways and layer.kind == "bars"
    return f"{'stacked_' * layer.stacked}{'horizontal_' * horizontal}{layer.kind}"


def _axes_of(panes: list[Pane]) -> list[Axis]:
    """The axes along the chart, then those of its values. Twins share one of each pair."""
    found = [pane.along.axis for pane in panes] + [pane.across.axis for pane in panes]
    # Shared axes share their ticker too.
    return list({id(axis.major): axis for axis in reversed(found)}.values())[::-1]


def _is_twinned(axis: Axis, panes: list[Pane]) -> bool:
    """Whether the chart has two axes that run this way."""
    return len({id(getattr(pane.axes, f"{axis.axis_name}axis").major) for pane in panes}) > 1


def _side(axis: Axis) -> str:
    return axis.get_label_position()


def _axis(axis: Axis, panes: list[Pane], say: Phrasebook) -> Phrase:
    which = say(f"side.{_side(axis) if _is_twinned(axis, panes) else axis.axis_name}")
    facts = []
    if label := label_of(axis).strip():
        facts.append(say("axis.shows", label=say.language.quoted(label)))
    # seaborn's objects give even a linear axis a scale of their own.
    low, high = axis.get_view_interval()
    steps = np.diff(axis.get_transform().transform(np.linspace(low, high, 5)))
    if axis.get_scale() != "linear" and not np.allclose(steps, steps[0], atol=0):
        facts.append(say("axis.log" if axis.get_scale() == "log" else "axis.uneven"))
    # Categories are listed from the top down as often as not.
    rulers = [ruler for pane in panes if pane.layers for ruler in (pane.along, pane.across)]
    own = [ruler for ruler in rulers if ruler.axis is axis]
    descends = axis.get_inverted() != any(ruler.graduation.factor < 0 for ruler in own)
    if descends and not any(ruler.categories for ruler in own):
        facts.append(say("axis.reversed"))
    return [which, say.language.listed(facts)] if facts else None


def _guides(ruler: Ruler, panes: list[Pane], say: Phrasebook) -> list[str]:
    """The reference lines that mark positions on one axis, whichever twin draws them."""
    language, axis = say.language, ruler.axis.axis_name
    guides = dict.fromkeys(
        guide
        for pane in panes
        for guide in pane.guides
        if getattr(pane.axes, f"{guide.axis}axis").major is ruler.axis.major
        and ruler.in_view(np.array(guide.position))
    )
    if len(guides) > _MOST_NOTES:
        return [language.sentence(say(f"guide.many_{axis}", count=language.number(len(guides))))]
    sentences = []
    for guide in guides:
        name: Phrase = [",", language.quoted(guide.name), ","] if guide.name else None
        place = ruler.name(guide.position, say)
        sentences.append(language.sentence(say(f"guide.{axis}", name=name, place=place)))
    return sentences
