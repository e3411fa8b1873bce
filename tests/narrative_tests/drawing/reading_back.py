"""Reads a drawing back as a person would: positions are turned into values by the ticks."""

import html.parser
import re

import numpy as np


class Node:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, dict(attributes), []
        self.classes = self.attributes.get("class", "").split()

    @property
    def text(self):
        return "".join(one if isinstance(one, str) else one.text for one in self.children)

    def all(self, selector="*"):
        """The descendants with a tag, or with `.class`."""
        found = []
        for child in self.children:
            if isinstance(child, Node):
                names = ("*", child.tag, *(f".{name}" for name in child.classes))
                found += [child] * (selector in names) + child.all(selector)
        return found

    def one(self, selector):
        (found,) = self.all(selector)
        return found

    def place(self, side):
        return float(re.search(rf"\b{side}:([-\d.e]+)%", self.attributes["style"])[1]) / 100


class _Parser(html.parser.HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Node("root", {})]

    def handle_starttag(self, tag, attrs):
        node = Node(tag, ((name, value or "") for name, value in attrs))
        self.open[-1].children.append(node)
        self.open += [node] * (tag not in ("meta", "input"))

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(source):
    """Checks that tags nest, and that no number is undefined."""
    parser = _Parser()
    parser.feed(source)
    (root,) = parser.open
    for node in root.all():
        assert not re.search(
            "nan|inf", node.attributes.get("d", "") + node.attributes.get("style", "")
        )
    return root


def number(text):
    """An English figure, such as "$1,200" or "1.5 billion"."""
    scales = {"million": 1e6, "billion": 1e9, "trillion": 1e12}
    scale = max(scales.get(word, 1) for word in text.split())
    return float(re.search(r"-?\d[\d.]*(e[-+]?\d+)?", re.sub("[,$€]", "", text))[0]) * scale


def height_of(figure, value):
    """Where a value lies, going by the first and last ticks of the upright axis."""
    ticks = figure.one(".names").all("i")
    scale = np.log if "logarithmic" in figure.text else float
    (a, low), (b, high) = (
        (one.place("top"), scale(number(one.text))) for one in (ticks[0], ticks[-1])
    )
    return a + (b - a) * (scale(value) - low) / (high - low)


def vertices(path):
    """[points, 2]: the corners of a line, from 0 to 1."""
    stretches = re.findall("M([^M]+)", path.attributes["d"])
    moves = (np.array(re.findall(r"-?\d+", one), float).reshape(-1, 2) for one in stretches)
    return np.concatenate([own.cumsum(0) for own in moves]) / 1000
