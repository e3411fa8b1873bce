"""What there is to say of a whole chart: its kind, its axes, its data, and all else."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from narrative.claims.charts import Axis, Shows
from narrative.claims.claim import Claim
from narrative.language import Phrasebook
from narrative.planning.planner import Message, Section
from truce_jax.captioning.captioner import Captioner
from truce_jax.reports.alt_text.contents import Contents, Found, findings
from truce_jax.reports.alt_text.layers import Layer
from truce_jax.reports.alt_text.panes import Pane
from truce_jax.reports.alt_text.rulers import Ruler
from truce_jax.reports.alt_text.tex import as_drawn

_MOST_NOTES = 3  # reference lines, or annotations


@dataclasses.dataclass(frozen=True, eq=False)
class Heading(Message):
    """What a figure or a chart is, and its titles. One of several charts has a `number`."""

    number: int | None = None


@dataclasses.dataclass(frozen=True, eq=False)
class Data(Message):
    """All that is said of one pane's data, with the `side` of its axis if it has a twin."""

    parts: Sequence[Claim | Message]
    side: str | None


@dataclasses.dataclass(frozen=True, eq=False)
class Guides(Message):
    """The reference lines that mark positions on one axis."""

    ruler: Ruler


OUTLINE = (Section(Heading), Section(Axis), Section(Data), Section(Guides), Section(Shows))


def heading(what: Shows, titles: list[str], number: int | None = None) -> Heading:
    titled = Shows.of("titles", [title for title in dict.fromkeys(titles) if title.strip()])
    return Heading(findings([what, titled]), number)


def chart_heading(panes: list[Pane], title: str, number: int | None) -> Heading:
    kinds = dict.fromkeys(_kind_of(layer) for pane in panes for layer in pane.layers)
    titles = [title for pane in panes for title in pane.titles]
    return heading(Shows.of("kinds", list(kinds)), [title, *titles], number)


def found_in(panes: list[Pane], say: Phrasebook, captioner: Captioner) -> Found:
    told = [pane for pane in panes if pane.layers]
    for ruler in _distinct([pane.along for pane in told] + [pane.across for pane in told])[::-1]:
        yield from _axis(ruler, panes)
    for pane in told:
        own = pane.across if _is_twinned(pane.across, panes) else pane.along
        side = own.axis.get_label_position() if len(told) > 1 else None
        yield Data((), list(Contents(pane, say, captioner).found()), side)
    for ruler in _distinct([ruler for pane in told for ruler in (pane.across, pane.along)]):
        yield Guides(findings([_guides(ruler, panes)]), ruler)
    texts = [text.get_text() for pane in told for text in pane.axes.texts if text.get_visible()]
    # Labels that are only figures repeat the data.
    notes = [
        text for text in dict.fromkeys(map(as_drawn, texts)) if sum(map(str.isalpha, text)) > 2
    ]
    besides = (
        Shows.of("error_bars", [pane for pane in panes if pane.error_bars], most=0),
        Shows.of("notes", notes, _MOST_NOTES),
        Shows.of("untold", sorted({key for pane in panes for key in pane.untold})),
    )
    yield from (claim for claim in besides if claim.count)


def _kind_of(layer: Layer) -> str:
    horizontal = layer.sideways and layer.kind == "bars"
    return "stacked_" * layer.stacked + (layer.form or "horizontal_" * horizontal + layer.kind)


def _distinct(rulers: list[Ruler]) -> list[Ruler]:
    """One for each axis, from the last. Axes that twins share have the same ticker."""
    return list({id(ruler.axis.major): ruler for ruler in reversed(rulers)}.values())


def _is_twinned(ruler: Ruler, panes: list[Pane]) -> bool:
    """Whether the chart has two axes that run this way."""
    return len({id(getattr(pane.axes, f"{ruler.axis.axis_name}axis").major) for pane in panes}) > 1


def _axis(ruler: Ruler, panes: list[Pane]) -> Found:
    axis = ruler.axis
    stated: dict[str, Any] = {"label": ruler.label.strip() or None}
    # seaborn's objects give even a linear axis a scale of their own.
    steps = np.diff(ruler.samples())
    if axis.get_scale() != "linear" and not np.allclose(steps, steps[0], atol=0):
        stated["scale"] = "log" if axis.get_scale() == "log" else "uneven"
    # Categories are listed from the top down as often as not.
    ordered = (ruler.is_verbatim or not ruler.categories) and not ruler.graduation.folded
    ordered &= len(ruler.positions) != 1
    if ordered and axis.get_inverted() != (ruler.graduation.factor < 0):
        stated["reversed"] = True
    if any(stated.values()):
        side = axis.get_label_position() if _is_twinned(ruler, panes) else axis.axis_name
        yield Axis(side=side, text=ruler.label, numbers=ruler.samples(), **stated)


def _guides(ruler: Ruler, panes: list[Pane]) -> Shows:
    """Whichever twin draws them."""
    guides = dict.fromkeys(
        guide
        for pane in panes
        for guide in pane.guides
        if getattr(pane.axes, f"{guide.axis}axis").major is ruler.axis.major
        and ruler.in_view(np.array(guide.position))
    )
    most = None if len(guides) <= _MOST_NOTES else 0
    return Shows.of(f"{ruler.axis.axis_name}_lines", list(guides), most)
