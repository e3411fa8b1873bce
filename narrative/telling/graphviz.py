"""A period's associative network (Figure 2) and its thread (Figure 6), as Graphviz DOT."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from narrative.claims.claim import Claim
from narrative.domains.associations import Association

if TYPE_CHECKING:  # A server's text need not wait for the claims about people.
    from narrative.history.record import Record
    from narrative.planning.mentions import Mention
    from narrative.planning.network import Network

_STYLES = {
    Association.UNEXPECTED_SEQUENCE: ", arrowhead=tee",
    Association.INSTEAD: ", style=dotted",
    Association.CONJUNCTION: ", style=dashed, dir=none",
    Association.REPETITION: ", dir=both",
    Association.PROXIMITY: ", style=dashed",
}


def to_dot(title: str, mentions: Sequence[Mention], network: Network, record: Record) -> str:
    """Events in time order with grey associations; the facts told are bold, and the thread blue."""
    lines = []
    names: dict[Claim, str] = {
        m.claim: f"e{m.position}" for m in mentions if m.position in network.hourly
    }
    told = set(names.values())
    for position, (joint, left) in network.hourly.items():
        event = f"{record.start(position):%H:%M} {record.label(position)}"
        text = f"{event}\nP(event | hour) = {joint / max(left, 1):.2f}"
        style = "penwidth=2" if f"e{position}" in told else "color=grey, fontcolor=grey30"
        lines.append(f"e{position} [label={quoted(text)}, {style}]")
    if len(network.hourly) > 1:
        lines.append(" -> ".join(f"e{at}" for at in network.hourly) + " [style=invis, weight=99]")
    for edge in network.edges:
        text = edge.association.value if edge.probability is None else f"{edge.probability:.2f}"
        lines.append(_edge(f"e{edge.source}", f"e{edge.target}", edge.association, text, "grey40"))
    for number, claim in enumerate(one.claim for m in mentions for one in m.findings):
        if claim not in names:
            names[claim] = f"s{number}"
            lines.append(
                f"s{number} [label={quoted(f'{claim.kind}: {claim.label}')}, shape=ellipse]"
            )
    for mention in mentions:
        name = names[mention.claim]
        if link := mention.link:
            text = link.association.value
            lines.append(_edge(names[link.parent.claim], name, link.association, text, "blue"))
        for satellite in (one.claim for one in mention.findings[1:]):
            lines.append(_edge(name, names[satellite], Association.INSTEAD, satellite.kind, "blue"))
    return digraph(title, lines)


def digraph(title: str, lines: list[str]) -> str:
    lines = [f"label={quoted(title)}", "labelloc=t", "node [shape=box, fontname=sans]", *lines]
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _edge(source: str, target: str, association: Association, text: str, colour: str) -> str:
    style = f"color={colour}, fontcolor={colour}{_STYLES.get(association, '')}"
    return f"{source} -> {target} [label={quoted(text)}, {style}]"


def quoted(text: str) -> str:
    for old, new in (("\\", "\\\\"), ('"', '\\"'), ("&", "&amp;"), ("\r", ""), ("\n", "\\n")):
        text = text.replace(old, new)
    return f'"{text}"'
