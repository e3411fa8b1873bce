import pytest

from narrative.errors import InputError
from narrative.reading import inspect_log
from tests.narrative_tests.reading.helpers import events, log_of

NIGHT = [
    ("2024-01-13T23:00:00", "2024-01-14T07:00:00", "Sleep"),
    ("2024-01-14T07:30:00", "2024-01-14T07:45:00", "Eat"),
]


@pytest.mark.parametrize(
    "text",
    [
        "activity,end,start\nEat,2024-01-14 07:45,2024-01-14 07:30\n"
        "Sleep,2024-01-14 07:00,2024-01-13 23:00",
        "2024-01-13 23:00,2024-01-14 07:00,Sleep\n2024-01-14 07:30,2024-01-14 07:45,Eat",
        "2024-01-13 23:00 2024-01-14 07:00 Sleep\n2024-01-14 07:30 2024-01-14 07:45 Eat",
        "Date;Début;Fin;Activité\n13/01/2024;23h00;7h00;Sleep\n14/01/2024;7h30;7h45;Eat",
        "Task,Start date,Start time,End date,End time,Duration\n"
        "Sleep,2024-01-13,23:00,2024-01-14,07:00,08:00:00\n"
        "Eat,2024-01-14,07:30,2024-01-14,07:45,00:15:00",
        "Start time\tEnd time\tActivity\t\n-----\t-----\t-----\n"
        "2024-01-13 23:00\t\t2024-01-14 07:00\t\tSleep\t\t\n"
        "2024-01-14 07:30 \t2024-01-14 07:45\t\tEat",
        "time,event,duration_min\n2024-01-13 23:00,Sleep,480\n2024-01-14 07:30,Eat,15",
        "time,event,duration\n2024-01-13 23:00,Sleep,8:00:00\n2024-01-14 07:30,Eat,0 days 00:15:00",
        "time,event,duration\n2024-01-13 23:00,Sleep,7h 60m\n2024-01-14 07:30,Eat,0.25 hours",
        "time,event,duration\n2024-01-13 23:00,Sleep,PT8H\n2024-01-14 07:30,Eat,PT14M60S",
        "time,event,duration\n2024-01-13 23:00,Sleep,480 min\n2024-01-14 07:30,Eat,900 s",
        "time,activity,lifecycle:transition\n2024-01-13 23:00,Sleep,start\n"
        "2024-01-14 07:00,Sleep,COMPLETE\n"
        "2024-01-14 07:30,Eat,start\n2024-01-14 07:45,Eat,complete",
        "2024-01-13 23:00:00 M003 ON Sleep begin\n2024-01-13 23:05:00\tM003\tOFF\n"
        "2024-01-14 01:00:00 T001 21.5\n"
        "2024-01-14 07:00:00 M003 OFF\tSleep end\n2024-01-14 07:30:00 M010 ON Eat begin\n"
        "2024-01-14 07:45:00 M010 OFF Eat end",
        '2024-01-13,23:00:00,Bedroom,ON,Sleep="begin"\n2024-01-13,23:05:00,Bedroom,OFF\n'
        '2024-01-14,07:00:00,Bedroom,ON,Sleep="end"\n'
        '2024-01-14,07:30:00,Kitchen,ON,Eat="begin"\n2024-01-14,07:45:00,Kitchen,OFF,Eat="end"',
        "2024-01-13 23:00:00 M003 ON Sleep\n2024-01-13 23:05:00 M003 OFF Sleep\n"
        "2024-01-14 07:00:00 M003 ON Sleep\n"
        "2024-01-14 07:30:00 M010 ON Eat\n2024-01-14 07:45:00 M010 OFF Eat",
        "time,sensor,value,activity\n2024-01-13 23:00,M3,1,Sleep\n"
        "2024-01-13 23:05,M3,0,Sleep\n2024-01-14 07:00,M3,1,Sleep\n"
        "2024-01-14 07:10,M4,1,\n2024-01-14 07:30,M1,1,Eat\n2024-01-14 07:45,M1,0,Eat",
    ],
)
def test_ways_to_write_the_same_night(text):
    assert events(log_of(text)) == NIGHT


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_rare_markers_among_many_sensor_lines(separator):
    rows = [
        ["2024-01-13", f"{n // 60:02}:{n % 60:02}:00.5", f"M{n % 7}", "ON"] for n in range(1400)
    ]
    rows[500] += ["Meal Preparation begin"]
    rows[510] += ["Meal Preparation end"]
    log = log_of("\n".join(map(separator.join, rows)))
    assert (log.label_names, log.durations.tolist()) == (("Meal Preparation",), [600])
    assert "1,398 rows (the first at line 1)" in log.warnings[0]


def test_unmatched_markers_are_reported():
    marks = ["Eat end", "Nap begin", "Nap begin", "Nap end"]
    log = log_of("\n".join(f"2024-01-13 0{n}:00:00 M1 ON {mark}" for n, mark in enumerate(marks)))
    assert [end for _, end, _ in events(log)] == [None, "2024-01-13T03:00:00"]
    assert ["line 1" in log.warnings[0], "line 2" in log.warnings[1]] == [True, True]


def test_repeats_of_a_label_are_separate_events_without_sensor_lines():
    assert len(log_of("time,event\n2024-01-13 10:00,ping\n2024-01-13 10:01,ping")) == 2


def test_ties_keep_the_order_of_the_file():
    log = log_of(
        "time,event\n2024-01-13 10:00,b\n2024-01-13 10:00,a\n2024-01-13 09:00,c\n2024-01-13 11:00,d"
    )
    assert [label for *_, label in events(log)] == ["c", "b", "a", "d"]


def test_labels_that_differ_in_case_or_spacing_take_the_commonest_spelling():
    labels = ["CAFÉ  time", "Café time", " cafe\u0301\xa0time", "Café time", "NA"]
    log = log_of(
        "time,event\n" + "\n".join(f"2024-01-13 10:0{n},{x}" for n, x in enumerate(labels))
    )
    assert log.label_names == ("Café time", "NA")


def test_colour_codes_are_removed_and_a_stray_full_stop_is_pointed_out():
    labels = ["tea", "\x1b[31mtea\x1b[0m", "tea."]
    log = log_of("time,event\n" + "\n".join(f"2024-01-13 10:00,{label}" for label in labels))
    assert log.label_names == ("tea", "tea.")
    assert "two labels" in log.warnings[0]


def test_subjects_and_attributes():
    text = (
        "time,event,resident,room\n2024-01-13 10:00,tea,NA,hall\n2024-01-13 09:00,tea,,\n"
        "2024-01-13 11:00,tea,Al,\n"
    )
    log = log_of(text)
    assert (log.subject_names, log.subjects_are_cases) == (("(none)", "NA", "Al"), False)
    assert [log.attributes["room"].name(row) for row in (0, 1)] == [None, "hall"]
    assert inspect_log(log_of(text, subject_column="none"))["subjects"] == 1
    assert log_of(text, label_column="event+room").label_names == ("tea", "tea hall")


def test_switches_are_labelled_by_sensor_and_state():
    states = [
        ("door", "on"),
        ("lamp", "on"),
        ("door", "off"),
        ("power", 1.5),
        ("power", 2.5),
        ("power", 4),
        ("power", 7.5),
    ]
    rows = [f"{name},{state},2024-01-13T10:0{n}Z" for n, (name, state) in enumerate(states)]
    log = log_of("\n".join(["entity_id,state,last_changed", *rows]))
    assert log.label_names == ("door on", "lamp on", "door off")
    assert "4 rows (the first at line 5)" in log.warnings[0]


def test_a_text_log_keeps_its_messages_whole():
    text = (
        "2024-01-13 10:00:00 backup started\n2024-01-13 10:05:00 disk is full\n"
        "2024-01-13 10:06:00 done"
    )
    assert log_of(text).label_names == ("backup started", "disk is full", "done")


@pytest.mark.parametrize(
    "header",
    ["date time activity", "Start time           Activity", "when                activity"],
)
def test_labels_of_several_words_among_single_spaces(header):
    labels = ("Go to bed", "Eat", "Use toilet", "Get drink")
    rows = [f"2024-01-13 10:0{n}:00 {label}" for n, label in enumerate(labels)]
    assert log_of("\n".join([header, *rows])).label_names == labels


def test_a_calendars_subject_is_its_label():
    log = log_of("Subject,Start Date,Start Time,Location\nLunch,1/13/2024,12:00 PM,Cafe")
    assert (log.label_names, log.has_subjects) == (("Lunch",), False)


def test_a_cases_own_dates_are_not_those_of_its_events():
    header = "case:concept:name,case:startDate,concept:name,time:timestamp"
    log = log_of(f"{header}\n1,2024-01-01,a,2024-01-13 10:00\n2,2024-01-02,b,2024-01-14 10:00")
    assert log.columns["time"] == "time:timestamp"


def test_ties_within_a_case_keep_their_order_when_the_newest_case_is_first():
    log = log_of("case,task,date\n2,a,2024-01-14\n2,b,2024-01-14\n1,a,2024-01-13\n1,b,2024-01-13")
    assert [label for *_, label in events(log)] == ["a", "b", "a", "b"]


def test_the_ends_settle_the_order_of_the_starts():
    log = log_of("start,end,task\n12/01/2024 23:00,13/01/2024 01:00,a")
    assert events(log) == [("2024-01-12T23:00:00", "2024-01-13T01:00:00", "a")]


@pytest.mark.parametrize(
    ("cell", "unit", "seconds"), [("90", "min", 5400), ("1:30", "min", 90), ("1:30", "h", 5400)]
)
def test_a_duration_without_a_unit_is_not_guessed(cell, unit, seconds):
    text = f"time,event,duration\n2024-01-13 10:00,a,{cell}"
    with pytest.raises(InputError, match=r"--duration_unit.*--duration_column=none"):
        log_of(text)
    assert log_of(text, duration_column="none").end_iso(0) is None
    assert log_of(text, duration_unit=unit).durations.tolist() == [seconds]


def test_dropped_rows_are_counted():
    log = log_of("time,event\n2024-01-13 10:00,a\n,b\n2024-01-13 11:00,\n2024-01-13 12:00,c")
    assert len(log) == 2
    assert [warning[:14] for warning in log.warnings] == ["1 row (line 3)", "1 row (line 4)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "time,foo,bar\n2024-01-13 10:00,a,b\n2024-01-13 11:00,c,d",
            "'foo', 'bar'.*--label_column",
        ),
        ("time,value\n2024-01-13 10:00,3\n2024-01-13 11:00,4", "truce-caption"),
        ("Series,Time,Value\na,2024-01-13 10:00,3.5\nb,2024-01-13 11:00,4.5", "truce-caption"),
        (
            "time,location,temp\n2024-01-13 10:00,hall,3.5\n2024-01-13 11:00,hall,4.5",
            "truce-caption",
        ),
        ("time,event\n10:00,a\n11:00,b", "line 2: '10:00'"),
        ("who,what\nAl,tea", "no column of times"),
        ("time\n2024-01-13 10:00", "what happened"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        log_of(text)
