"""The words for each kind of claim about a chart."""

from collections.abc import Callable, Iterator

from narrative.claims.charts import Axis, Cloud, Leader, Shows
from narrative.claims.comparisons import Sum
from narrative.language import Phrase, Verbatim
from narrative.writing.writer import Writer
from truce_jax.reports.alt_text import contents, frame
from truce_jax.reports.alt_text.shapes import is_histogram


class ChartWriter(Writer):
    book = "alt_text"


@ChartWriter.words
def _heading(message: frame.Heading, writer: Writer) -> Iterator[Phrase]:
    say, language, (what, titles) = writer.say, writer.language, writer.stated(message)
    if what.part == "charts":
        kind = say("figure.of", count=what.count)
    elif what.count > 1:
        kind = say("chart.mixed", parts=language.listed([say(f"part.{k}") for k in what.items]))
    else:
        kind = say(f"chart.{what.items[0] if what.count else 'other'}")
    if message.number:
        kind = say("figure.part", number=message.number, kind=kind)
    # In French, a figure and a pyramid are feminine.
    titled = (
        "figure.titled" if what.part == "charts" or what.items == ["pyramid"] else "chart.titled"
    )
    quoted = language.listed(list(map(language.quoted, titles.items)))
    yield kind, say(titled, title=quoted) if quoted else None


@ChartWriter.words
def _axis(claim: Axis, writer: Writer) -> Iterator[Phrase]:
    say, language = writer.say, writer.language
    facts = [say("axis.shows", label=language.quoted(claim.label))] if claim.label else []
    facts += [say(f"axis.{key}") for key in (claim.scale, claim.reversed and "reversed") if key]
    yield say(f"side.{claim.side}"), language.listed(facts)


@ChartWriter.words
def _shows(claim: Shows, writer: Writer) -> Iterator[Phrase]:
    say, language = writer.say, writer.language
    untold = claim.part == "untold"
    items = [say(f"untold.{one}") if untold else language.quoted(one) for one in claim.items]
    key = f"some_{claim.part}" if 0 < len(items) < claim.count else claim.part
    ends = {"first": items[0], "last": items[-1]} if items else {}
    yield say(f"shows.{key}", count=claim.count, items=language.listed(items), **ends)


@ChartWriter.words
def _guides(message: frame.Guides, writer: Writer) -> Iterator[Phrase]:
    (claim,) = message.claims
    if len(claim.items) < claim.count:
        yield writer.clause(claim)
    for axis, position, name in claim.items:
        writer.state(claim)
        named: Phrase = [",", writer.language.quoted(name), ","] if name else None
        yield writer.say(
            f"guide.{axis}", name=named, place=message.ruler.name(position, writer.say)
        )


@ChartWriter.words
def _data(message: frame.Data, writer: Writer) -> Iterator[Phrase]:
    phrases = (phrase for part in message.parts for phrase in writer.phrases(part))
    if message.side:
        first = _whole(writer.language.sentence(next(phrases)))
        yield writer.say("axis.on", axis=writer.say(f"side.{message.side}")), first
    yield from phrases


@ChartWriter.words
def _passage(message: contents.Passage, writer: Writer) -> Iterator[Phrase]:
    writer.stated(message)
    yield _whole(message.text)


@ChartWriter.words
def _extremes(message: contents.Extremes, writer: Writer) -> Iterator[Phrase]:
    say, language, clauses = writer.say, writer.language, []
    quote, others = _figures(message, writer), [c for c in message.claims if c.kind == "value"]
    layer = message.layer
    noun = {"line": "points", "area": "points"}.get(layer.kind, layer.kind)
    noun = "sides" if layer.is_mirrored else "steps" if layer.form == "steps" else noun
    for claim in (claim for claim in message.claims if claim not in others):
        writer.state(claim)
        places = language.listed([_place(message, row, writer) for row in claim.quotes])
        if unnamed := claim.count - len(claim.quotes):
            places = say("extremes.ties", place=places, count=unnamed)
        if claim.rank == "all":
            key = "one" if claim.count == 1 else "medians" if noun == "boxes" else "equal"
            clauses.append(say(f"extremes.{key}", place=places, value=quote(claim.value)))
        else:
            key = f"{noun}.{claim.rank}{'_tied' * (claim.count > 1)}"
            clauses.append(say(key, place=places, value=quote(claim.value)))
    yield _owner(message, writer), clauses
    if not others:
        return
    writer.state(*others)
    items = [_item(message, claim.time, quote(claim.value), writer) for claim in others]
    if len(others[0].known()) > contents.MOST_VALUES:
        yield say("points.ends", first=items[0], last=items[-1])
    else:
        yield writer.say("others", n=len(items), items=writer.language.listed(items))


@ChartWriter.words
def _tops(message: contents.Tops, writer: Writer) -> Iterator[Phrase]:
    (claim,) = writer.stated(message)
    quote = _figures(message, writer)
    tops = [_item(message, row, quote(claim.at(row)), writer) for row in claim.quotes]
    yield writer.say("humps", count=claim.count, tops=writer.language.listed(tops))


@ChartWriter.words
def _spread(message: contents.Spread, writer: Writer) -> Iterator[Phrase]:
    say, (claim,), layer = writer.say, writer.stated(message), message.layer
    quote = message.pane.across.figures([*claim.levels, *claim.farthest], say)
    slots = ("low", "first", "median", "third", "high", "lowest", "highest")
    figures = dict(zip(slots, map(quote, [*claim.levels, *claim.farthest]), strict=False))
    placed = message.named or layer.at[0] in message.pane.along.categories or layer.boxes[0].name
    yield (
        say("box.of", place=_place(message, message.row, writer)) if placed else None,
        say("box.levels", **figures),
        say("box.outliers", n=claim.outliers, **figures) if claim.outliers else None,
    )


@ChartWriter.words
def _scatter(message: contents.Scatter, writer: Writer) -> Iterator[Phrase]:
    whole, groups, clouds = message.claims[0], message.claims[1:2], message.claims[2:]
    writer.state(whole)
    yield _owner(message, writer), _ranges(whole, message, writer)
    if whole.correlation is not None:
        writer.state(whole)
        yield writer.say("cloud.correlation", value=writer.language.number(whole.correlation, 2))
    if groups:
        writer.state(*groups)
        yield writer.say("groups.count", count=groups[0].count)
    for number, cloud in enumerate(clouds, 1):
        writer.state(*groups, cloud)
        yield writer.say("groups.each", number=number), _ranges(cloud, message, writer)


@ChartWriter.words
def _leader(claim: Leader, writer: Writer) -> Iterator[Phrase]:
    name = writer.language.quoted(claim.name or "")
    key = "none" if claim.name is None else "all" if claim.wins == claim.of else "most"
    yield writer.say(f"leader.{key}", name=name, wins=claim.wins, count=claim.of)


@ChartWriter.words
def _sum(claim: Sum, writer: Writer) -> Iterator[Phrase]:
    yield writer.say("leader.total", name=writer.language.quoted(claim.series.name), n=claim.count)


def _ranges(claim: Cloud, message: contents.OfLayer, writer: Writer) -> Phrase:
    assert claim.series.steps is not None
    along, values = message.pane.along, (claim.low, claim.high)
    low, high = map(message.pane.across.figures(values, writer.say), values)
    first, last = along.names(claim.series.steps[[claim.start, claim.end]], writer.say)
    return writer.say("cloud", n=claim.count, first=first, last=last, low=low, high=high)


def _item(message: contents.OfLayer, row: int, value: Phrase, writer: Writer) -> Phrase:
    return writer.say("extremes.item", place=_place(message, row, writer), value=value)


def _whole(sentence: str) -> Phrase:
    return Verbatim(sentence.removesuffix("."))


def _owner(message: contents.OfLayer, writer: Writer) -> Phrase:
    name = writer.language.quoted(message.findings[0].claim.series.name)
    return writer.say("extremes.of", name=name) if message.named else None


def _figures(message: contents.OfLayer, writer: Writer) -> Callable[[float], Phrase]:
    """With digits enough for all the values of the layer that may be quoted."""
    values = message.findings[0].claim.known()
    if len(values) > contents.MOST_VALUES:
        values = values.max(), values.min(), values[0], values[-1]
    return message.pane.across.figures(values, writer.say)


def _place(message: contents.OfLayer, row: int, writer: Writer) -> Phrase:
    layer, ruler = message.layer, message.pane.along
    say, at = writer.say, layer.at[row]
    if layer.is_binned or (layer.is_mirrored and is_histogram(layer, ruler)):
        return ruler.span(at, layer.widths[row], say)
    name = ruler.name(at, say)
    name = name if ruler.timed or ruler.categories else say("place.number", number=name)
    hue = layer.boxes[row] and layer.boxes[row].name
    if hue and hue != ruler.categories.get(at):
        return say("place.hue", place=name, hue=writer.language.quoted(hue))
    return name
