"""What a page's header counts. Where an overview or a comparison counts too, they agree."""

import collections
from collections.abc import Mapping, Sequence

from narrative.claims.courses import Count
from narrative.claims.findings import Severity
from narrative.data.groups import by_key
from narrative.language import get_language
from narrative.showing.markup import words
from narrative.showing.results import Result
from truce_jax.reports.page_index import kind_of

_COUNTED = ("incident", "series", "period", "case")


def counts(results: Sequence[Result], lang: str) -> str:
    """As in "215 days (3 with an alert, 12 with a note)"."""
    say, number = words("pages", lang), get_language(lang).number

    def counted(count: int, noun: str) -> str:
        return f"{number(count)} " + say(f"nouns.{noun}.{'many' if count > 1 else 'one'}")

    def with_parts(count: int, noun: str, parts: Mapping[str, int]) -> str:
        listed = ", ".join(counted(own, name) for name, own in parts.items() if own)
        return counted(count, noun) + (listed and f" ({listed})")

    # A server's overview counts incidents, of which a day may have several, or a part.
    overviews = (one for one in results if one.kind == "overview")
    raised = [vars(c)["counts"] for one in overviews for c in one.claims if c.kind == "incidents"]
    told = []
    for kind, own in by_key((one for one in results if one.kind in _COUNTED), kind_of).items():
        found = collections.Counter(one.severity for one in own)
        parts = {"with_" * (kind != "incident") + one: found[one] for one in reversed(Severity)}
        if kind == "series":
            parts |= _accounted_for(own, results[0])
        told.append(with_parts(len(own), kind, {} if raised else parts))
    if incidents := sum(map(collections.Counter, raised), collections.Counter[str]()):
        told.append(with_parts(incidents.total(), "incident", incidents))
    return " · ".join(told)


def _accounted_for(stories: Sequence[Result], opening: Result) -> dict[str, int]:
    claims = (claim for one in stories for sentence in one.sentences for claim in sentence.claims)
    empty = sum(isinstance(claim, Count) and not claim.count for claim in claims)
    compared = getattr(opening, "compared", len(stories))
    shown = compared if compared < len(stories) else 0
    left_out = max(len(stories) - compared - empty, 0)
    return {"compared": shown, "left_out": left_out, "no_data": empty}
