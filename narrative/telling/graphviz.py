"""A period's associative network (Figure 2) and its thread (Figure 6), as Graphviz DOT."""

from narrative.domains.associations import Association
from narrative.history.record import Record
from narrative.plan import Fact, Plan
from narrative.planning.network import Network

_STYLES = {
    Association.UNEXPECTED_SEQUENCE: ", arrowhead=tee",
    Association.INSTEAD: ", style=dotted",
    Association.CONJUNCTION: ", style=dashed, dir=none",
    Association.REPETITION: ", dir=both",
    Association.PROXIMITY: ", style=dashed",
}


def to_dot(title: str, plan: Plan, network: Network, record: Record) -> str:
    """Events in time order with grey associations; the facts told are bold, and the thread blue."""
    lines = []
    events = {
        (record.label(position), record.start(position)): f"e{position}"
        for position in reversed(network.positions)
    }
    names: dict[Fact, str] = {}
    for mention in plan.mentions:
        fact = mention.fact
        if fact.start is not None and fact.last_start is None:
            names[fact] = events.get((fact.label, fact.start), f"f{len(names)}")
    told = set(names.values())
    for position in network.positions:
        joint, left = network.hourly[position]
        event = f"{record.start(position):%H:%M} {record.label(position)}"
        text = f"{event}\nP(event | hour) = {joint / max(left, 1):.2f}"
        style = "penwidth=2" if f"e{position}" in told else "color=grey, fontcolor=grey30"
        lines.append(f"e{position} [label={quoted(text)}, {style}]")
    if len(network.positions) > 1:
        lines.append(
            " -> ".join(f"e{at}" for at in network.positions) + " [style=invis, weight=99]"
        )
    for edge in network.edges:
        text = edge.association.value if edge.probability is None else f"{edge.probability:.2f}"
        lines.append(_edge(f"e{edge.source}", f"e{edge.target}", edge.association, text, "grey40"))
    for number, fact in enumerate(plan.facts):
        if fact not in names:
            names[fact] = f"s{number}"
            lines.append(f"s{number} [label={quoted(f'{fact.kind}: {fact.label}')}, shape=ellipse]")
    for mention in plan.mentions:
        name = names[mention.fact]
        if link := mention.link:
            text = link.association.value
            lines.append(_edge(names[link.parent], name, link.association, text, "blue"))
        for satellite in mention.facts[1:]:
            text = satellite.kind.value
            lines.append(_edge(name, names[satellite], Association.INSTEAD, text, "blue"))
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
