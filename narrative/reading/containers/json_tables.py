"""Tables from JSON and JSON Lines."""

import contextlib
import json
import re
from typing import Any

import numpy as np

from narrative.errors import InputError
from narrative.files import one_line
from narrative.reading.containers.objects import columns_table, items_table
from narrative.reading.masking import masked_text
from narrative.reading.values import limits
from narrative.reading.values.kinds import CellKind, cell_kind
from narrative.reading.values.table import Table, quoted

_OPENING = re.compile(rb'\s*(\{\s*["}]|\[\s*([\[\]{"]|(-?[\d.eE+-]+|null|true|false|NaN)\s*[,\]]))')
_WRAPPING = re.compile(rb"^(```\w*|//.*)$", re.MULTILINE)  # a code fence, or a comment
_NOT_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'[]{}"')
_LINES_AT_ONCE = 10_000  # Parsed together, records share their keys.
_TABLE_KEYS = ("data", "rows", "values")


def is_json(data: bytes) -> bool:
    # "[1700000000] started" opens a line of a log, not a document.
    return bool(_OPENING.match(_WRAPPING.sub(b"", data[:65536]))) and not re.match(
        rb"\[ *[\d.]+\] +\w", data
    )


def json_table(data: bytes) -> Table:
    if data.startswith((b"```", b"//")):
        data = _WRAPPING.sub(b"", data)
    _check_nesting(data)
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return _lines_table(data)
        raise _invalid(error.lineno, error) from None
    except ValueError as error:
        raise InputError(f"is not valid JSON: {error}.") from None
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


def _invalid(line: int, error: Exception) -> InputError:
    cause = getattr(error, "msg", str(error)).removesuffix(" at")
    return InputError(f"line {line} is not valid JSON ({cause}). Mend it, or export it again.")


def _lines_table(data: bytes) -> Table:
    rows = data.rstrip().split(b"\n")
    lines = [number for number, row in enumerate(rows, 1) if row.strip()]
    items: list[Any] = []
    warnings = []
    for first in range(0, len(lines), _LINES_AT_ONCE):
        numbers = lines[first : first + _LINES_AT_ONCE]
        with contextlib.suppress(ValueError, RecursionError):
            block = json.loads(b"[" + b",".join([rows[n - 1] for n in numbers]) + b"]")
            if len(block) == len(numbers):
                items += block
                continue
        for number in numbers:  # One by one, to find the line at fault.
            try:
                items.append(json.loads(rows[number - 1]))
            except (ValueError, RecursionError) as error:
                if number < len(rows) or len(items) < 2:
                    raise _invalid(number, error) from None
                warnings.append(f"1 row (line {number}) left out: cut short, or not JSON.")
    del rows, lines[len(items) :]
    table = _list_table(items)
    table.warnings = warnings
    if len(table) == len(lines):
        table.places, table.place_word = np.array(lines), "line"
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
    columns, rows = node.get("columns"), next((node[k] for k in _TABLE_KEYS if k in node), None)
    if (
        isinstance(columns, list)
        and isinstance(rows, list)
        and all(isinstance(r, list) and len(r) == len(columns) for r in rows)
    ):
        names = [str(c.get("name", c.get("text")) if isinstance(c, dict) else c) for c in columns]
        index = {"time": node["index"]} if _is_times(node.get("index")) else {}
        return columns_table(
            index | {name: [row[i] for row in rows] for i, name in enumerate(names)}
        )
    nested: dict[str, Any] = {
        key: value for key, value in node.items() if isinstance(value, list | dict) and value
    }
    if len(node) > 1 and all(cell_kind(key) in (CellKind.DATE, CellKind.NUMBER) for key in node):
        return _list_table(
            [
                {"time": key} | (value if isinstance(value, dict) else {"value": value})
                for key, value in node.items()
            ]
        )
    if not nested:
        return columns_table({key: [value] for key, value in node.items()})
    largest = max(nested, key=lambda key: _size(nested[key]))
    model = nested[largest]
    alike = {k: v for k, v in nested.items() if type(v) is type(model) and len(v) == len(model)}
    if isinstance(model, list) and not isinstance(model[0], list | dict):
        _note_unused(nested, alike, warnings)
        return columns_table(alike)
    if (
        isinstance(model, dict)
        and all(cell_kind(key) in (CellKind.DATE, CellKind.NUMBER) for key in model)
        and not any(isinstance(v, dict | list) for v in model.values())
    ):
        keys = list(dict.fromkeys(key for column in alike.values() for key in column))
        index = {"time": keys} if _is_times(keys) else {}
        _note_unused(nested, alike, warnings)
        return columns_table(index | {name: [c.get(k) for k in keys] for name, c in alike.items()})
    paired = [{"name": key, "values": value} for key, value in nested.items()]
    if len(paired) > 1 and all(_points(series) for series in paired):
        return _long_table(paired)
    _note_unused(nested, {largest: model}, warnings)
    return _table(model, warnings)


def _prometheus_table(kind: str, result: list[Any], warnings: list[str]) -> Table:
    if kind == "scalar":
        return _long_table([{"name": "scalar", "metric": {}, "value": result}])
    items = [item for item in result if isinstance(item, dict)]
    histograms = sum("histogram" in item or "histograms" in item for item in items)
    plain = [item for item in items if _points(item)]
    advice = "Query a number of each, with histogram_quantile, histogram_count or histogram_sum."
    if not plain:
        cause = (
            f"native histograms, which are not single numbers. {advice}"
            if histograms
            else f"no series of numbers (the result is {'a string' if result else 'empty'}). "
            "Check the query and its range of time."
        )
        raise InputError(" ".join([f"is a Prometheus reply with {cause}", *warnings]))
    if histograms:
        warnings.append(f"The histograms of {histograms} series are left out. {advice}")
    return _long_table(plain)


def _note_unused(nested: dict[str, Any], used: dict[str, Any], warnings: list[str]) -> None:
    for key, value in nested.items():
        if key not in used and isinstance(value, list) and len(value) > 2:
            warnings.append(f"The {len(value)} items under {quoted(key)} are left out.")


def _is_times(index: Any) -> bool:
    """Whether an index holds more than row numbers."""
    return isinstance(index, list) and bool(index) and not re.fullmatch(r"\d{1,3}", str(index[0]))


def _size(node: Any) -> int:
    if isinstance(node, dict):
        return sum(map(_size, node.values()))
    return len(node) * _size(node[0]) if isinstance(node, list) and node else 1


def _list_table(items: list[Any]) -> Table:
    lists = [item for item in items if isinstance(item, list)]
    if len(lists) == 1 and len(items) == 2 and isinstance(items[0], dict):  # [paging, records]
        return _list_table(lists[0])
    if not items or not all(isinstance(item, dict) for item in items):
        return items_table(items)
    if all(_points(item) is not None for item in items):
        return _long_table(items)
    if any(isinstance(value, dict) for item in items for value in item.values()):
        items = [_flattened(item) for item in items]
    return items_table(items)


def _points(item: dict[str, Any]) -> list[list[Any]] | None:
    """The [time, value] pairs of one series of a Prometheus or Graphite result."""
    pairs = item.get("values", item.get("datapoints"))
    if pairs is None and "metric" in item:
        pairs = [item.get("value")]
    if not isinstance(pairs, list) or not all(isinstance(p, list) and len(p) == 2 for p in pairs):
        return None
    return pairs if "datapoints" not in item else [pair[::-1] for pair in pairs]


def _long_table(results: list[dict[str, Any]]) -> Table:
    columns: dict[str, list[Any]] = {"series": [], "time": [], "value": []}
    for number, result in enumerate(results, 1):
        metric = result.get("metric")
        labels = dict(metric) if isinstance(metric, dict) else {}
        name = str(labels.pop("__name__", result.get("target", result.get("name", ""))))
        if labels:
            name += "{" + ",".join(f'{key}="{value}"' for key, value in labels.items()) + "}"
        for time, value in _points(result) or ():
            columns["series"].append(name or f"series {number}")
            columns["time"].append(time)
            columns["value"].append(value)
    return columns_table(columns)


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
