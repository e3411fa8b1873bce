"""Rewrites what a transport did to a log's text, so that a record is one line of plain letters."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from narrative.errors import InputError

_COLOUR = re.compile(rb"\x1b\[[0-9;]{0,20}[mK]")
_ESCAPED_COLOUR = re.compile(rb"\\\\{0,15}u001[bB]\[[0-9;]{0,20}[mK]")  # in JSON, or JSON in JSON
_SYSLOG_COLOUR = re.compile(rb"#033\[[0-9;]{0,20}[mK]")
_ESCAPED_LETTER = re.compile(rb"\\[u/]")
_CODE_POINTS = re.compile(rb"\\(?<!\\\\)(?:u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*+|/)")
_ARRAY = re.compile(  # as the value of one of the journal's fields, which are named in capitals
    rb'\[(?:(?<=[A-Z]":.)|(?<=[A-Z]": .))(?:[\d, ]++|null|"(?:[^"\\\n]++|\\.)*+"|\[[\d, ]*+\])*+\]'
)
_NUL_TRAILER = re.compile(rb"\0(?<=[^\0\n].)(?=<\d{1,3}>)")  # Some senders end a message so.
_PADDING = re.compile(
    rb"\0(?<![^\n]\0)\0*+"
)  # A power cut or a truncation leaves it before a line.
_FRAMED = re.compile(rb"(?:<.*+\n)*+[1-9]\d{0,6} <\d{1,3}>")  # A sender may start to count late.
_FRAME = re.compile(rb"([1-9]\d{0,6}) (?=<\d{1,3}>)")
_OTLP = re.compile(rb'\s*+\{\s*+"resource(?:Logs|_logs)"')
# Records in an array, over several lines, or as journalctl's json-seq and json-sse write them
_RECORDS = re.compile(
    rb'\s*+(?:(?:\[\s*+|\x1e|data: )(?=\{\s*+")|(?=\{\r?\n(?:[ \t].*+\n)++\}\s*+\{))'
)
_LIST_OF_OBJECTS = re.compile(rb"\[\s*+\{")
_BETWEEN_RECORDS = re.compile(r"(?:[\s,\[\]]|data:)*+")  # \s takes in json-seq's separator.
_LINE_BREAK = re.compile(r"[\r\n]\s*+")
_FIRST_RECORD_BYTES = 1 << 16


def spelled_out(data: bytes) -> bytes:
    """The same lines without colours, and with letters for JSON's codes and arrays of bytes."""
    if data.startswith(b"{") and b"__REALTIME_TIMESTAMP" in data:
        data = _ARRAY.sub(_as_string, data)
    if b"\x1b" in data:
        data = _COLOUR.sub(b"", data)
    if b"#" in data:
        data = _SYSLOG_COLOUR.sub(b"", data)
    if b"\\" in data and _ESCAPED_LETTER.search(data):
        data = _CODE_POINTS.sub(
            lambda codes: _dumped(json.loads(b'"%s"' % codes[0]))[1:-1],
            _ESCAPED_COLOUR.sub(b"", data),
        )
    return data


def is_otlp(data: bytes) -> bool:
    return _OTLP.match(data) is not None


def first_record(data: bytes) -> bytes | None:
    """The first of a text's JSON records as one line, if they are not simply one to a line."""
    if not _RECORDS.match(head := data[:_FIRST_RECORD_BYTES]):
        return None
    _, record = next(_json_records(head))
    return None if _LIST_OF_OBJECTS.search(record) else record  # That would be the rows of a table.


def one_record_a_line(data: bytes) -> tuple[bytes, np.ndarray | None]:
    """The text, and where records had to be parted, the line of the file that each came from."""
    if b"\0" in data:
        data = _NUL_TRAILER.sub(b"\n", _PADDING.sub(b"", data)).replace(b"\0", b" ")
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    data = data if data.endswith(b"\n") else data + b"\n"
    ways = ((_OTLP, _json_records), (_RECORDS, _json_records), (_FRAMED, _frames))
    parted = next((way for sign, way in ways if sign.match(data)), None)
    if parted is None:
        return data, None
    if not (found := list(parted(data))):
        raise InputError("the OpenTelemetry export holds no log records.")
    numbers, records = zip(*found, strict=True)
    return b"\n".join([*records, b""]), np.array(numbers, np.int32)


def _dumped(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _as_string(field: re.Match[bytes]) -> bytes:
    """The journal writes an array for bytes that are not plain UTF-8, and for several values."""
    with contextlib.suppress(ValueError, TypeError):
        values = json.loads(field[0])
        values = [values] if any(isinstance(one, int) for one in values) else values
        texts = [
            one if isinstance(one, str) else bytes(one).decode(errors="replace")
            for one in values
            if one is not None  # It was too long.
        ]
        if b'"MESSAGE"' in field.string[max(field.start() - 11, 0) : field.start()]:
            return _dumped("\n".join(texts) if texts or not values else None)
        return _dumped(min(texts))  # Of several priorities, that is the gravest.
    return field[0]


def _frames(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Syslog's messages, each after its length (RFC 6587). They need no line end between them."""
    position, number = 0, 1
    while position < len(data):
        frame = _FRAME.match(data, position)
        start, end = (frame.end(), frame.end() + int(frame[1])) if frame else (position, -1)
        if not (frame and (data.startswith(b"\n", end) or _FRAME.match(data, end))):
            end = data.index(b"\n", start)  # The length is wrong, as after an edit.
            following = _FRAME.search(data, start + 1, end)
            end = following.start() if following else end
        lines = data[start:end].removesuffix(b"\n").split(b"\n")
        yield from enumerate(lines, number)
        position = end + data.startswith(b"\n", end)
        number += data.count(b"\n", start, position)


def _json_records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each record on one line, with those of OpenTelemetry's export out of their batches."""
    text, decoder = data.decode(errors="replace"), json.JSONDecoder(strict=False)
    counted, end, number, batched = 0, 0, 1, is_otlp(data)
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        number, counted = number + text.count("\n", counted, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, counted)
            records = list(_batch_records(value)) if batched else []
        except (ValueError, TypeError, AttributeError, RecursionError):
            if not batched:  # From the damage on, lines stay apart.
                yield from enumerate(text[counted:].rstrip().encode().split(b"\n"), number)
                return
            end, records = text.index("\n", counted), [b"(a damaged batch of records)"]
        for record in records if batched else [_LINE_BREAK.sub(" ", text[counted:end]).encode()]:
            yield number, record


def _batch_records(batch: dict[str, Any]) -> Iterator[bytes]:
    def get(holder: dict[str, Any], name: str) -> Any:
        return holder.get(name) or holder.get(re.sub("(?=[A-Z])", "_", name).lower())

    for resource in get(batch, "resourceLogs") or ():
        about = _plain(resource.get("resource", {}).get("attributes", []))
        for scope in get(resource, "scopeLogs") or ():
            for record in get(scope, "logRecords") or ():
                times = (get(record, name) for name in ("timeUnixNano", "observedTimeUnixNano"))
                fields = {
                    "time": next((str(time) for time in times if int(time or 0)), None),
                    "severityNumber": get(record, "severityNumber"),
                    "severityText": get(record, "severityText"),
                    "body": _plain(record.get("body", {})),
                    "service.name": about.get("service.name"),
                    "host.name": about.get("host.name"),
                    "attributes": _plain(record.get("attributes", [])),
                }
                yield _dumped({name: value for name, value in fields.items() if value})


def _plain(value: Any) -> Any:
    """A value without OTLP's names for types, as in {"stringValue": "up"}."""
    if isinstance(value, list):
        return {pair.get("key", i): _plain(pair.get("value", pair)) for i, pair in enumerate(value)}
    return _plain(next(iter(value.values()), None)) if isinstance(value, dict) else value
