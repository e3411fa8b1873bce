"""Tables from JSON and JSON Lines. Every shape is rewritten as records, rows or named columns."""

import json
import re
from typing import Any

import numpy as np

from narrative.errors import InputError
from narrative.files import one_line
from narrative.reading.containers.objects import items_table, named_table
from narrative.reading.masking import masked_text
from narrative.reading.values import limits
from narrative.reading.values.kinds import CellKind, cell_kind
from narrative.reading.values.table import Table, quoted

_OPENING = re.compile(rb'\s*(\{\s*["}]|\[\s*([\[\]{"]|(-?[\d.eE+-]+|null|true|false|NaN)\s*[,\]]))')
_LOG_LINE = re.compile(rb"\[ *[\d.]+\] +\w")  # "[1700000000] started" opens no document.
_WRAPPING = re.compile(rb"^(```\w*|//.*)$", re.MULTILINE)  # a code fence, or a comment
_NOT_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'[]{}"')
_TABLE_KEYS = ("data", "rows", "values")


def is_json(data: bytes) -> bool:
    return bool(_OPENING.match(_WRAPPING.sub(b"", data[:65536]))) and not _LOG_LINE.match(data)


def json_table(data: bytes) -> Table:
    if data.startswith((b"```", b"//")):
        data = _WRAPPING.sub(b"", data)
    _check_nesting(data)
    document = _parsed(data)
    if getattr(document, "msg", None) == "Extra data":
        return _lines_table(data)
    if isinstance(document, json.JSONDecodeError):
        raise _invalid(document.lineno, document)
    if isinstance(document, Exception):
        raise InputError(f"is not valid JSON: {document}.")
    warnings: list[str] = []
    table = _table(document, warnings)
    table.place_word, table.warnings = "record", warnings
    return table


def _check_nesting(data: bytes) -> None:
    plain = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(plain.translate(None, _NOT_STRUCTURE), np.uint8)
    brackets = marks[~np.logical_xor.accumulate(marks == ord('"')) & (marks != ord('"'))]
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    if steps.cumsum(dtype=np.int32).max(initial=0) > limits.MAX_NESTING:
        raise InputError(
            f"is JSON nested more than {limits.MAX_NESTING} deep, which is the limit. Flatten it."
        )


def _parsed(data: bytes) -> Any:
    """The document, or else the error."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        return error


def _invalid(line: int, error: Exception) -> InputError:
    cause = getattr(error, "msg", str(error)).removesuffix(" at")
    return InputError(f"line {line} is not valid JSON ({cause}). Mend it, or export it again.")


def _lines_table(data: bytes) -> Table:
    rows = data.split(b"\n")
    lines = [number for number, row in enumerate(rows, 1) if row.strip()]
    torn = isinstance(_parsed(rows[lines[-1] - 1]), Exception)
    cut = [lines.pop()] if torn and len(lines) > 2 else []
    items = _parsed(b"[%b]" % b",".join([rows[n - 1] for n in lines]))  # So they share their keys.
    if isinstance(items, Exception) or len(items) != len(lines):
        each = ((number, _parsed(rows[number - 1])) for number in lines)
        raise next(_invalid(number, item) for number, item in each if isinstance(item, Exception))
    del rows
    table = _list_table(items)
    table.warnings += [f"1 row (line {line}) left out: cut short, or not JSON." for line in cut]
    if len(table) == len(lines):
        table.places, table.place_word, table.lost = np.array(lines), "line", cut
    return table


def _table(node: Any, warnings: list[str]) -> Table:
    if isinstance(node, list):
        return _list_table(node)
    if node.get("status") == "error":
        raise InputError(f"holds an error, not data: {quoted(str(node.get('error')))}.")
    if isinstance(node.get("data"), dict) and "resultType" in node["data"]:
        notes = [note for key in ("warnings", "infos") for note in np.ravel(node.get(key) or [])]
        warnings += [f"The server says: {one_line(masked_text(str(note)))[:300]}" for note in notes]
        node = node["data"]
    if isinstance(node.get("result"), list) and "resultType" in node:
        return _prometheus_table(node["resultType"], node["result"], warnings)
    columns, rows = node.get("columns"), next((node[k] for k in _TABLE_KEYS if k in node), ())
    if isinstance(columns, list) and _are_rows(rows, len(columns)):
        names = [str(c.get("name", c.get("text")) if isinstance(c, dict) else c) for c in columns]
        by_name = {name: [row[column] for row in rows] for column, name in enumerate(names)}
        return _indexed(node.get("index"), by_name)
    if len(node) > 1 and _has_times_as_keys(node):
        values = (one if isinstance(one, dict) else {"value": one} for one in node.values())
        return _list_table([{"time": key} | one for key, one in zip(node, values, strict=True)])
    nested = {key: value for key, value in node.items() if isinstance(value, list | dict) and value}
    if not nested:
        return items_table([node])
    largest = max(nested, key=lambda key: _size(nested[key]))
    model = nested[largest]
    used: Any = {k: v for k, v in nested.items() if type(v) is type(model) and len(v) == len(model)}
    named = [{"name": key, "values": value} for key, value in nested.items()]
    cells = model[:1] if isinstance(model, list) else model.values()
    flat = not any(isinstance(cell, list | dict) for cell in cells)
    columnar = flat and (isinstance(model, list) or _has_times_as_keys(model))
    if not columnar and len(named) > 1 and all(map(_points, named)):
        return _long_table(named)
    used = used if columnar else {largest: model}
    for key, value in nested.items():
        if key not in used and isinstance(value, list) and len(value) > 2:
            warnings.append(f"The {len(value)} items under {quoted(key)} are left out.")
    if not columnar:
        return _table(model, warnings)
    if isinstance(model, list):
        return named_table(used.items())
    keys = list(dict.fromkeys(key for column in used.values() for key in column))
    return _indexed(keys, {name: [own.get(key) for key in keys] for name, own in used.items()})


def _are_rows(rows: Any, width: int) -> bool:
    return isinstance(rows, list) and all(isinstance(r, list) and len(r) == width for r in rows)


def _has_times_as_keys(node: dict[str, Any]) -> bool:
    return all(cell_kind(key) in (CellKind.DATE, CellKind.NUMBER) for key in node)


def _indexed(index: Any, columns: dict[str, Any]) -> Table:
    """An index that holds more than row numbers is the time."""
    timed = isinstance(index, list) and index and not re.fullmatch(r"\d{1,3}", str(index[0]))
    return named_table(({"time": index} | columns if timed else columns).items())


def _size(node: Any) -> int:
    if isinstance(node, dict):
        return sum(map(_size, node.values()))
    return len(node) * _size(node[0]) if isinstance(node, list) and node else 1


def _prometheus_table(kind: str, result: list[Any], warnings: list[str]) -> Table:
    if kind == "scalar":
        return _long_table([{"name": "scalar", "metric": {}, "value": result}])
    items = [item for item in result if isinstance(item, dict)]
    histograms = sum("histogram" in item or "histograms" in item for item in items)
    advice = "Query a number of each, with histogram_quantile, histogram_count or histogram_sum."
    if not (plain := list(filter(_points, items))):
        what = f"no series of numbers (the result is {'a string' if result else 'empty'})"
        cause = f"{what}. Check the query and its range of time."
        if histograms:
            cause = f"native histograms, which are not single numbers. {advice}"
        raise InputError(" ".join([f"is a Prometheus reply with {cause}", *warnings]))
    if histograms:
        warnings.append(f"The histograms of {histograms} series are left out. {advice}")
    return _long_table(plain)


def _list_table(items: list[Any]) -> Table:
    if list(map(type, items[:3])) == [dict, list]:  # [paging, records]
        return _list_table(items[1])
    if items and all(isinstance(item, dict) for item in items):
        if all(_points(item) is not None for item in items):
            return _long_table(items)
        if any(isinstance(value, dict) for item in items for value in item.values()):
            items = [_flattened(item) for item in items]
    return items_table(items)


def _points(item: dict[str, Any]) -> list[list[Any]] | None:
    """The [time, value] pairs of one series of a Prometheus or Graphite result."""
    pairs: Any = item.get("values", item.get("datapoints"))
    if pairs is None and "metric" in item:
        pairs = [item.get("value")]
    if not _are_rows(pairs, 2):
        return None
    return [pair[::-1] for pair in pairs] if "datapoints" in item else pairs


def _long_table(results: list[dict[str, Any]]) -> Table:
    names, points = list[str](), list[Any]()
    for number, result in enumerate(results, 1):
        labels = dict(result["metric"]) if isinstance(result.get("metric"), dict) else {}
        name = str(labels.pop("__name__", result.get("target", result.get("name", ""))))
        if labels:
            name += "{" + ",".join(f'{key}="{value}"' for key, value in labels.items()) + "}"
        points += _points(result) or ()
        names += [name or f"series {number}"] * (len(points) - len(names))
    times, values = ([point[part] for point in points] for part in (0, 1))
    return named_table([("series", names), ("time", times), ("value", values)])


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
