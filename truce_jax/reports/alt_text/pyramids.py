"""Two sets of horizontal bars that run away from each other, on one `Axes` or on two."""

import re

import numpy as np

from truce_jax.reports.alt_text.panes import Pane

_PEOPLE = re.compile(r"\b((fe)?males?|(wo)?men|hommes|femmes|pyramide?|population)\b", re.I)
_AGES = re.compile(r"(\b|_)[aâ]ges?(\b|_)|\b\d\d? ?(-|–|to|à) ?\d\d?\b", re.IGNORECASE)


def with_pyramids(charts: list[list[Pane]]) -> list[list[Pane]]:
    """Joins the halves that are neighbours or twins, and gives every pyramid its form."""
    joined: list[list[Pane]] = []
    for panes in charts:
        pair = [*joined[-1], *panes] if joined and len(panes) == 1 else []
        if len(pair) == 2 and _are_halves(*pair):
            joined[-1] = [_joined(*pair)]
        elif len(twins := sorted(panes, key=_ways)) == 2 and _are_halves(*twins):
            joined.append([_joined(*twins)])
        else:
            joined.append(panes)
    for pane in (pane for panes in joined for pane in panes if sorted(_ways(pane)) == [-1, 1]):
        ages = _AGES.search(" | ".join([pane.along.label, *pane.along.categories.values()]))
        pyramid = ages and _is_of_people(pane)
        # Other bars to the left of 0, such as losses, are as negative as they are labelled.
        if pyramid or pane.across.graduation.folded:
            pane.across.graduation = pane.across.graduation._replace(folded=True)
            pane.layers = pane.layers[:: _ways(pane)[1]]
            for layer in pane.layers:
                layer.form = "pyramid" if pyramid else "back_to_back"
    return joined


def _ways(pane: Pane) -> list[int]:
    """For each layer, -1 if it is bars that all run left from 0, 1 if right, and otherwise 0."""
    return [
        (int(np.nanmin(layer.top) >= 0) - int(np.nanmax(layer.top) <= 0))
        * (layer.kind == "bars" and layer.sideways and not layer.base.any())
        * (-1 if pane.axes.xaxis_inverted() else 1)
        for layer in pane.layers
    ]


def _is_of_people(pane: Pane) -> bool:
    names = [layer.name or "" for layer in pane.layers]
    words = [*names, *pane.titles, pane.across.label, pane.axes.figure.get_suptitle()]
    return bool(_PEOPLE.search(" ".join(words)))


def _are_halves(left: Pane, right: Pane) -> bool:
    if (_ways(left), _ways(right)) != ([-1], [1]) or left.guides or left.untold or left.error_bars:
        return False
    one, other = left.axes.get_position(), right.axes.get_position()
    labels = [pane.along.categories for pane in (left, right)]
    return (
        one.y0 == other.y0
        and one.x0 <= other.x0
        and _is_of_people(left)
        and left.across.unit == right.across.unit
        and np.array_equal(left.layers[0].at, right.layers[0].at)
        and (not all(labels) or labels[0] == labels[1])
    )


def _joined(left: Pane, right: Pane) -> Pane:
    """The right half, with the left's bars as its own axis would draw them."""
    labels = dict.fromkeys(pane.across.label for pane in (left, right))
    for pane in (left, right):
        own = [*pane.titles, pane.across.label if len(labels) > 1 else ""]
        pane.layers[0].name = pane.layers[0].name or next(filter(None, own), None)
    names, (bars,) = {pane.layers[0].name for pane in (left, right)}, left.layers
    bars.top = -np.abs(left.across.shown(bars.top)) / right.across.graduation.factor
    right.layers.insert(0, bars)
    right.clipped += left.clipped
    right.titles = [title for title in left.titles + right.titles if title not in names]
    right.across.label = " / ".join(label for label in labels if label and label not in names)
    right.across.graduation = right.across.graduation._replace(folded=True)
    label = left.along.label or right.along.label
    right.along = right.along if right.along.categories else left.along
    right.along.label = label
    return right
