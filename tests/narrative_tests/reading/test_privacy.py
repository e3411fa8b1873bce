"""No secret gets past the readers. Every secret and address here is invented."""

import calendar
import csv
import datetime
import io
import json
import os
import random
import stat
import string
from xml.sax.saxutils import quoteattr

import pytest

import narrative
from narrative.errors import InputError
from narrative.files import most_permissions, write_atomically
from narrative.reading import inspect_log, read_log, read_series
from narrative.showing.markup import json_lines

KINDS = (
    *("password={}", 'DB_PASSWORD="two {} words"', "accessToken: {}", "run --password {}"),
    *("/reset?a=1&api_key={}&b=2", '{{"client_secret": "{}"}}', "X-Api-Key: {}", "Cookie: a={}"),
    *("Authorization: Bearer {}", "postgres://app:{}@db/prod", "eyJhbGciOiJI.{}.sig", "ghp_{}"),
    *("{}@example.org", "to={}%40example.org", "card 4111 1111 1111 1111"),
    "-----BEGIN PRIVATE KEY-----\n{0}{0}{0}{0}\n-----END PRIVATE KEY-----",
)


def as_csv(*cells):
    csv.writer(file := io.StringIO(), quoting=csv.QUOTE_ALL, lineterminator="").writerow(cells)
    return file.getvalue()


def as_record(time, level, text):
    return json.dumps({"time": f"{time:%FT%TZ}", "level": level, "msg": text})


def in_lines(form):
    return lambda time, level, text: "\n".join(
        form(time, line) for line in f"{level} {text}".split("\n")
    )


# Each has a header, a line and an ending.
LAYOUTS = {
    "plain": ("", lambda time, level, text: f"{time} {level} app: {text}", ""),
    "syslog": ("", in_lines(lambda time, line: f"{time:%b %d %T} web app[7]: {line}"), ""),
    "cri": ("", in_lines(lambda time, line: f"{time:%FT%TZ} stdout F {line}"), ""),
    "logfmt": (
        "",
        lambda t, level, text: f"time={t:%FT%TZ} level={level} msg={json.dumps(text)}",
        "",
    ),
    "json": ("", as_record, ""),
    "docker": (
        "",
        lambda time, *rest: json.dumps(
            {"log": as_record(time, *rest) + "\n", "stream": "stdout", "time": f"{time:%FT%TZ}"}
        ),
        "",
    ),
    "journal": (
        "",
        lambda time, level, text: json.dumps(
            {
                "__REALTIME_TIMESTAMP": f"{calendar.timegm(time.timetuple())}000000",
                "PRIORITY": "6",
                "MESSAGE": list(f"{level} {text}".encode()),
            }
        ),
        "",
    ),
    "messages": ("time,level,message\n", as_csv, ""),
    "activities": ("time,actor,activity\n", lambda time, _, text: as_csv(time, "al", text), ""),
    "xes": (
        "<log><trace>\n",
        lambda time, _, text: (
            f'<event><date key="time:timestamp" value="{time:%FT%T}"/>'
            f'<string key="concept:name" value={quoteattr(text)}/></event>'
        ),
        "</trace></log>",
    ),
}


def all_that_is_written(data, folder, **options):
    log = read_log(data, **options)
    narrative.mine(log).save(folder / "routine.json")
    told = [*narrative.narrate(log, day="last"), *narrative.overview(log)]
    parts = [json_lines([inspect_log(log)]), (folder / "routine.json").read_text()]
    parts += [*log.label_names, *log.warnings, *(one._repr_html_() for one in told)]
    parts += [json_lines([one.to_dict()]) + one.to_markdown() + str(one) for one in told]
    if log.messages:
        parts += map(log.messages.entry, range(len(log)))
    return "\n".join(parts)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_planted_secret_is_in_no_output(layout, tmp_path):
    rng, (header, line, ending) = random.Random(layout), LAYOUTS[layout]
    secrets = ["".join(rng.choices(string.ascii_letters, k=14)) for _ in KINDS]
    planted = [kind.format(secret) for kind, secret in zip(KINDS, secrets, strict=True)]
    texts = [("INFO", f"served {rng.choice(['a page', 'a file'])} in 5 ms") for _ in range(150)]
    texts += [("ERROR", f"failed with {text} just now") for text in rng.sample(planted * 2, 32)]
    start = datetime.datetime(2024, 3, 1)
    lines = [line(start + datetime.timedelta(minutes=40 * n), *own) for n, own in enumerate(texts)]
    data = (header + "\n".join(lines) + "\n" + ending).encode()
    written = all_that_is_written(data, tmp_path)
    assert [secret for secret in (*secrets, "1111 1111") if secret in written] == []
    assert secrets[0] in all_that_is_written(data, tmp_path, reveal=True)


@pytest.mark.parametrize(
    "text",
    [
        "time,activity\n2024-03-01 09:00,tea\n{},tea\n2024-03-02 09:00,tea\n",
        "time,activity\n{0},tea\n{0},tea\n",
        "{},name\nal,bo\n",
        '{{"status": "error", "error": "{}"}}',
        '{{"data": {{"resultType": "matrix", "result": []}}, "warnings": ["{}"]}}',
        "{}\n" + "2024-03-01 09:00:00 INFO app: served 5\n" * 9,
    ],
)
@pytest.mark.parametrize("secret", ["password=FAKEsesame", "FAKEsesame@example.org"])
def test_no_warning_or_error_quotes_a_secret(text, secret):
    try:
        said = " ".join(read_log(text.format(secret).encode()).warnings)
    except InputError as error:
        said = str(error)
    assert said and "FAKEsesame" not in said


def people(names):
    times = [f"2024-03-{day:02} 09:00" for day in range(1, 13)]
    return {"time": times, "user": names * (12 // len(names)), "activity": ["tea"] * 12}


def test_people_stay_apart_and_are_found_by_their_address(tmp_path):
    columns = people(["ann@example.org", "bob@example.org", "Ann@example.org"])
    log = read_log(columns)
    assert len(log.subject_names) == 2 and "@" not in "".join(log.subject_names)
    narrative.mine(log).save(tmp_path / "routine.json")
    routine = narrative.Routine.load(tmp_path / "routine.json")
    told = narrative.narrate(log, routine, subject="bob@example.org")
    assert {story.subject for story in told} == {log.subject_names[1]}
    shown = narrative.narrate(read_log(columns, reveal=True), subject="bob@example.org")
    assert {story.subject for story in shown} == {"bob@example.org"}


def test_subjects_that_are_secrets_stay_apart():
    log = read_log(people(["ghp_FAKEfake0123456789", "ghp_FAKEfake9876543210"]))
    assert log.subject_names == ("***a", "***b")


def test_a_series_is_found_by_its_address():
    wide = b"date,ann@example.org,bob@example.org\n2024-03-01,1,2\n2024-03-02,3,4\n"
    (series,) = read_series(wide, column="bob@example.org")
    assert series.values.tolist() == [2, 4] and series.name.startswith("email-")


CARDS = [4111111111111111, 5500005555555559, 4012888888881881, 5105105105105100]


@pytest.mark.parametrize(
    ("name", "values", "hidden"),
    [
        *((name, ["one secret", "another"], True) for name in ("API Key", "user.accessToken")),
        ("password", [1234, 9999], True),
        ("paid with", CARDS, True),
        ("order", [CARDS[0], *(card + 1 for card in CARDS[:3])], False),
        ("token", ["BTC", "ETH"], False),
        ("input_token", [512, 300], False),
    ],
)
@pytest.mark.parametrize("container", ["columns", "json", "parquet", "xlsx"])
def test_a_column_of_secrets_is_numbered(name, values, hidden, container):
    source = columns = people(["al"]) | {name: values * (12 // len(values))}
    if container == "json":
        source = json.dumps(columns).encode()
    elif container != "columns":
        frame, source = pytest.importorskip("pandas").DataFrame(columns), io.BytesIO()
        frame.to_parquet(source) if container == "parquet" else frame.to_excel(source, index=False)
        source.seek(0)
    right = [f"***{n}" if hidden else str(value) for n, value in zip("abcd", values, strict=False)]
    assert list(read_log(source, subject_column=name).subject_names) == right


def test_a_measure_that_looks_like_a_card_is_kept():
    (series,) = read_series(f"year,gdp\n2020,{CARDS[0]}\n2021,\n".encode())
    assert series.values[0] == CARDS[0]


@pytest.mark.parametrize("values", [[20, 900, 21], [1200, 4800, 1300], [0.5, 0.25, 1.5]])
@pytest.mark.parametrize("name", ["failed_password", "forgotPassword", "pwd_v2", "token", "secret"])
def test_a_measure_under_a_telling_name_is_unchanged(name, values):
    (series,) = read_series({"year": [2020, 2021, 2022], name: values})
    assert series.values.tolist() == values and not series.warnings


@pytest.mark.parametrize(
    ("name", "values"),
    [("password", [1234, 8012, 4711]), ("CVV", [123, 7, 9]), ("card", CARDS[:3])],
)
def test_secret_numbers_are_left_out_of_the_series(name, values):
    columns = {"year": [2020, 2021, 2022], name: values}
    (series,) = read_series(columns | {"paid": [5, 7, 6]})
    assert series.name == "paid" and len(series.warnings) == 1
    assert name in series.warnings[0] and "--reveal" in series.warnings[0]
    with pytest.raises(InputError, match="--reveal"):
        read_series(columns, column=name)
    assert read_series(columns, column=name, reveal=True)[0].values.tolist() == values


def server(days, rare_on=None):
    lines = [f"2024-03-{d:02} {h:02}:00:00 INFO app: served {h}" for d in days for h in range(24)]
    rare = [f"2024-03-{rare_on:02} 12:30:00 ERROR app: Jane Doe has the flu"] if rare_on else []
    return read_log("\n".join(sorted(lines + rare)).encode())


def test_a_routine_knows_a_line_seen_once_without_keeping_it(tmp_path):
    narrative.mine(server(range(1, 15), 3)).save(path := tmp_path / "routine.json")
    assert "Jane" not in path.read_text() and "served" in path.read_text()
    routine, today = narrative.Routine.load(path), server([15], 15)
    narrative.mine(server(range(1, 15))).save(path)
    assert "never seen" in narrative.narrate(today, narrative.Routine.load(path))[0].text
    assert "never seen" not in narrative.narrate(today, routine)[0].text
    assert routine.beside(server([15])).timeline.labels == ("served <*>",)


def test_a_routine_keeps_no_free_text_that_an_event_had_once(tmp_path):
    once = ["patient Jane Doe diagnosed", "Front door", "Take_Evening_Medication"]
    log = read_log(people(["al"]) | {"activity": ["tea at home"] * 9 + once})
    narrative.mine(log).save(path := tmp_path / "routine.json")
    saved = path.read_text()
    assert "Jane" not in saved and all(label in saved for label in ("tea at home", *once[1:]))
    routine = narrative.Routine.load(path)
    assert routine.beside(log).timeline.labels == log.label_names
    assert len(routine.beside(read_log(people(["al"]))).timeline) == 12


def test_a_file_that_is_named_after_an_address_is_not_named_so(tmp_path):
    (path := tmp_path / "jane.doe@example.org.log").write_text(LINES)
    assert "jane" not in all_that_is_written(path, tmp_path) + read_log(path).source


def test_what_an_old_routine_holds_is_masked(tmp_path):
    labels = ["served <*>", "login token=FAKEone", "login token=FAKEtwo", "Jane Doe has the flu"]
    events = {"labels": [0, 0, 1, 2, 3], "starts": [10**15, 1, 1, 1, 1], "durations": [None] * 5}
    old = {"format": "narrative routine", "version": 1, "cases": False, "labels": labels}
    path = tmp_path / "old.json"
    path.write_text(json.dumps(old | {"subjects": [events | {"name": "FAKE@example.org"}]}))
    assert list(narrative.Routine.load(path, reveal=True).timeline.labels) == labels
    routine = narrative.Routine.load(path)
    assert routine.timeline.label.tolist() == [0, 0, 1, 1, 2]
    routine.save(path)
    assert "FAKE" not in path.read_text() and "Jane" not in path.read_text()


@pytest.mark.parametrize("before", [None, 0o666])
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_a_file_is_no_more_readable_than_its_input(mode, before, tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    source.touch()
    source.chmod(mode)
    if before:
        output.touch()
        output.chmod(before)
    umask = os.umask(0o022)
    try:
        write_atomically(output, "text", most=most_permissions(str(output), [str(source)]))
    finally:
        os.umask(umask)
    assert stat.S_IMODE(output.stat().st_mode) & 0o444 == mode & 0o444


LINES = "2024-03-01 09:00:00 INFO app: served 5\n" * 500
CAFE = "2024-03-01 09:00:00 INFO app: café closed\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_log_is_decoded_as_a_table_is(encoding):
    table = "time,activity\n" + "2024-03-01 09:00,tea\n" * 500 + "2024-03-01 10:00,café closed\n"
    for text in (LINES + CAFE, table):
        log = read_log(text.encode(encoding))
        assert log.label(len(log) - 1) == "café closed"
        assert any("Windows-1252" in own for own in log.warnings) == (encoding == "cp1252")


@pytest.mark.parametrize("byte", [b"\xe9", b"\xff", b"\x81", b"\xc3"])
@pytest.mark.parametrize("line", [3, 900])
def test_a_damaged_byte_spoils_nothing_else(byte, line):
    lines = (LINES + CAFE + LINES).encode().splitlines()
    lines[line - 1] += byte
    log = read_log(b"\n".join(lines))
    assert len(log) == 1001 and "café closed" in log.label_names
    assert f"not UTF-8 (the first at line {line})" in log.warnings[0]
