"""Tables from XES, the XML format of process mining (IEEE 1849)."""

import re
from typing import NoReturn
from xml.parsers import expat

import numpy as np

from narrative.errors import InputError
from narrative.reading.containers.objects import named_table
from narrative.reading.values import limits
from narrative.reading.values.table import Table

_CASE = "case:concept:name"


def xes_table(data: bytes) -> Table:
    """A row for each event. Its trace's attributes are columns that start with "case:"."""
    reader = _Reader()
    try:
        reader.parser.Parse(data, True)
    except expat.ExpatError as error:
        raise InputError(
            f"line {error.lineno} is not valid XML ({expat.ErrorString(error.code)}). Export the "
            "log again."
        ) from None
    count = len(reader.lines)
    if not count:
        raise InputError("is an XES log without events.")
    if count * len(reader.columns) > min(limits.MAX_CELLS, 10 * len(data)):
        raise InputError("has too many different attributes. Export it with fewer.")
    keys = list(reader.columns)
    pairs = ((key, [reader.columns[key].get(row, "") for row in range(count)]) for key in keys)
    table = named_table(pairs, places=np.array(reader.lines), place_word="line")
    declared = {name: _keys(text, keys) for name, text in reader.classifiers.items()}
    # The first is the default, unless it tells who acted rather than what was done.
    for name, own in sorted(declared.items(), key=lambda pair: _says_who(pair[1])):
        if own and (table.classifiers or not _says_who(own) or "concept:name" not in keys):
            table.classifiers[name] = [keys.index(key) for key in own]
    return table


def _keys(text: str, known: list[str]) -> list[str]:
    """A classifier's keys: spaces part them, except within quotes or within a key that exists."""
    spelled = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    return re.findall(rf"(?<![^ '])({spelled})(?![^ '])", text)


def _says_who(keys: list[str]) -> bool:
    return all(key.lower().startswith(("org:", "resource", "lifecycle:")) for key in keys)


def declared_encoding(data: bytes) -> str | None:
    match = re.match(rb"<\?xml[^>]{0,80}encoding=[\"']([\w-]+)", data)
    return match[1].decode() if match and not match[1].lower().startswith(b"utf") else None


class _Reader:
    def __init__(self) -> None:
        self.columns: dict[str, dict[int, str]] = {}
        self.lines: list[int] = []
        self.classifiers: dict[str, str] = {}
        self._path: list[str] = []
        self._trace: dict[str, str] = {}
        self._first_event = 0
        self._traces = 0
        self._names: set[str] = set()
        self.parser = expat.ParserCreate("utf-8")
        self.parser.StartElementHandler = self._open
        self.parser.EndElementHandler = self._close
        self.parser.EntityDeclHandler = self._refuse_entity

    def _open(self, qualified: str, attributes: dict[str, str]) -> None:
        tag, path = qualified.rpartition(":")[2], self._path
        if not path:
            if tag != "log":
                raise InputError("is XML or HTML, but not an XES log. Save the table as CSV.")
        elif len(path) >= limits.MAX_NESTING:
            raise InputError(
                f"line {self.parser.CurrentLineNumber} is XML nested more than "
                f"{limits.MAX_NESTING} deep, which is the limit. Flatten it."
            )
        elif path[-1] == "event" and "key" in attributes:
            column = self.columns.setdefault(attributes["key"], {})
            column[len(self.lines) - 1] = attributes.get("value", "")
        elif tag == "event":
            self.lines.append(self.parser.CurrentLineNumber)
        elif tag == "classifier" and attributes.get("scope", "event") == "event":
            self.classifiers[attributes.get("name", "")] = attributes.get("keys", "")
        elif tag == "trace":
            self._trace, self._first_event = {}, len(self.lines)
        elif path[-1] == "trace" and "key" in attributes:
            self._trace[f"case:{attributes['key']}"] = attributes.get("value", "")
        path.append(tag)

    def _close(self, _: str) -> None:
        if self._path.pop() != "trace":
            return
        self._traces += 1
        name = self._trace.get(_CASE) or f"trace {self._traces}"
        # Each trace is a case of its own, whatever it is called.
        self._trace[_CASE] = f"{name} (trace {self._traces})" if name in self._names else name
        self._names.add(name)
        rows = range(self._first_event, len(self.lines))
        for key, value in self._trace.items():
            self.columns.setdefault(key, {}).update(dict.fromkeys(rows, value))

    def _refuse_entity(self, *_: object) -> NoReturn:
        raise InputError(
            f"line {self.parser.CurrentLineNumber} declares an XML entity, and entities are not "
            "expanded. Remove the DOCTYPE."
        )
