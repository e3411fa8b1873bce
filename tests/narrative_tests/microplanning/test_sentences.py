"""Exact sentences, from plans made by hand."""

import dataclasses
import re
from datetime import timedelta, timezone
from pathlib import Path

import pytest

from narrative.claims.claim import Usual
from narrative.claims.events.amounts import Count, Drift, Duration, Missing
from narrative.claims.events.occurrences import Instead, Oddity, OddLabel, OddOrder, OddTime, Role
from narrative.claims.findings import Finding
from narrative.claims.remarks import Empty, Gap, Ordinary, RecordEnds, ShortHistory
from narrative.data.calendar import PeriodKind
from narrative.domains.loading import parse_domain
from narrative.errors import InputError
from narrative.language import Phrasebook
from narrative.planning.mentions import Gaps, Relation
from narrative.writing.events.frame import title
from tests.narrative_tests.microplanning.plans import after, at, fact, frame, mention, plan, text

HOUR = 3600
WAKING = fact("Sleeping", "0:33", "13:40", role=Role.WAKING)
SNACK = fact("Snack", "12:09", "12:20")


def measured(kind, label, amount, low, high, **fields):
    return fact(label, kind=kind, amount=amount, usual=Usual(low=low, high=high), **fields)


def both(story, domain="adl"):
    return text(story, "en", domain), text(story, "fr", domain)


@pytest.mark.parametrize(
    ("told", "domain", "english", "french"),
    [
        (
            mention(WAKING, measured(Duration, "Sleeping", 13 * HOUR, 29000, 33000)),
            "adl",
            "The person got up at 1:40 PM after sleeping for 13 hours, against a usual 8 to 9 "
            "hours.",
            "La personne s'est levée à 13 h 40 après avoir dormi 13 heures, contre 8 à 9 heures "
            "d'habitude.",
        ),
        (
            fact("Showering", kind=Missing, seen=(19, 20)),
            "adl",
            "According to the log, the person did not take a shower, although they do so on 19 "
            "days out of 20.",
            "D'après le journal, la personne n'a pas pris de douche, alors qu'elle le fait 19 "
            "jours sur 20.",
        ),
        (
            fact("Backup", kind=Missing, seen=(5, 6), weekdays=(1,), not_yet=True),
            "services",
            "No backup has yet been recorded, although one appears on 5 of 6 Tuesdays.",
            "Aucune sauvegarde n'a encore été enregistrée, alors qu'on en trouve 5 fois sur 6 le "
            "mardi.",
        ),
        (
            measured(Count, "Toileting", 1, 3, 5, weekdays=(5, 6)),
            "adl",
            "The person went to the toilet only once, against a usual 3 to 5 at weekends.",
            "La personne est allée aux toilettes seulement une fois, contre 3 à 5 d'habitude le "
            "week-end.",
        ),
        (
            measured(Count, "Alert", 9, 0, 0),
            "services",
            "An alert fired on 9 separate occasions (usually none).",
            "Une alerte s'est déclenchée à 9 reprises (d'habitude aucune).",
        ),
        (
            measured(Duration, "scan", 5 * HOUR, 2400, 9100, total=True, repeats=3),
            None,
            "In all, “scan” lasted 5 hours over 3 occurrences, against a usual 40 minutes to "
            "2.5 hours.",
            "Au total, « scan » a duré 5 heures sur 3 occurrences, contre 40 minutes à 2,5 heures "
            "d'habitude.",
        ),
        (
            fact(
                "Sleep",
                kind=Drift,
                measure="duration",
                amount=9 * HOUR,
                before=25200,
                weeks=4,
                values=None,
                ages=None,
            ),
            "adl",
            "On a typical day of this week, the person slept for 9 hours: a rise over 4 weeks, "
            "from 7 hours.",
            "Un jour type de cette semaine, la personne a dormi 9 heures : une hausse sur 4 "
            "semaines, en partant de 7 heures.",
        ),
        (
            fact("Shower", "3:10", kind=OddTime, usual=Usual(low=80000, high=1800)),
            "adl",
            "The person took a shower at 3:10 AM, an unusual time (usually between 10 PM and "
            "1 AM).",
            "La personne a pris une douche à 3 h 10, une heure inhabituelle (d'ordinaire entre "
            "22 h et 1 h).",
        ),
        (
            fact("unheard of", "0:33", "6:00", role=Role.WAKING),
            None,
            "“unheard of” ended at 6:00 AM.",
            "« unheard of » a pris fin à 6 h 00.",
        ),
    ],
)
def test_facts(told, domain, english, french):
    assert both(plan([told]), domain) == (english, french)


def test_like_facts_share_a_sentence():
    counts = [measured(Count, "A", 9, 1, 3), measured(Count, "B", 4, 1, 1)]
    assert both(plan(counts), None) == (
        "“A” was recorded 9 times (usually 1 to 3) and “B” 4 times (usually once).",
        "« A » a été enregistré 9 fois (d'habitude 1 à 3) et « B » 4 fois (d'habitude une fois).",
    )


def test_a_rounded_range_never_reaches_the_value_beside_it():
    story = plan([measured(Duration, "Sleep", 8.9 * HOUR, 7.9 * HOUR, 8.6 * HOUR, total=True)])
    assert "8 hours and 54 minutes, against a usual 8 to 8.5 hours" in text(story)
    story = plan([measured(Duration, "Shower", 200, 250, 400, total=True)])
    assert "only 3 minutes in the shower, against a usual 4 to 7 minutes" in text(story)


@pytest.mark.parametrize("start", ["11:00", "12:09", "12:15"])
def test_then_is_not_said_of_what_came_before_or_meanwhile(start):
    later = after(SNACK, fact("Grooming", start), Relation.SEQUENCE)
    for story in (plan([(SNACK, later)]), plan([SNACK, later]), plan([SNACK, later], paper=True)):
        assert not re.search("(?i)then|after|later|puis|suite|tard|après", " ".join(both(story)))


def test_a_repeat_is_told_with_again_except_as_the_paper_does():
    again = after(SNACK, fact("Snack", "23:21"), Relation.CONJUNCTION)
    assert text(plan([SNACK, again])).endswith("At 11:21 PM, they had a snack again.")
    recalled = after(SNACK, again.claim, Relation.CONJUNCTION, back=True)
    assert "their 12:09 PM snack, they had a snack at" in text(plan([SNACK, recalled], paper=True))


def test_again_is_not_said_of_a_different_duration():
    first = fact("Leaving", "9:00", "9:05")
    second = after(first, fact("Leaving", "10:00", "15:00"), Relation.REPETITION)
    assert text(plan([first, second])).endswith("At 10:00 AM, they went out for 5 hours.")


def test_an_unusual_order_is_explained():
    odd = fact("Grooming", "12:30", kind=OddOrder)
    assert text(plan([odd])) == "The person groomed at 12:30 PM, out of the usual order."
    replaced = after(SNACK, odd, instead=fact("Snack", kind=Instead))
    assert "unexpectedly groomed instead of having a snack again." in text(plan([SNACK, replaced]))


def test_a_shared_circumstance_is_stated():
    linked = after(SNACK, fact("Read", "13:00"), Relation.CONJUNCTION, shared=("room", "de le"))
    assert "avec la même valeur de « room » (de le)." in text(plan([SNACK, linked]), "fr")


def test_a_time_that_comes_round_again_gets_its_day():
    story = plan([WAKING, fact("Snack", "37:00")], period=PeriodKind.SLEEP)
    assert "At 1:00 PM" in text(story)
    story = plan([WAKING, fact("Snack", "38:00")], period=PeriodKind.SLEEP)
    assert "On Sunday 25 November at 2:00 PM" in text(story)


def test_a_duration_across_a_change_of_clocks_is_the_time_that_passed():
    start = at("1:00").replace(tzinfo=timezone(timedelta(hours=2)))
    end = at("4:00").replace(tzinfo=timezone(timedelta(hours=1)))
    outing = dataclasses.replace(fact("Leaving"), start=start, end=end)
    assert "went out for 4 hours" in text(plan([outing]))


def test_noise_below_a_millisecond_does_not_lose_a_minute():
    noisy = dataclasses.replace(SNACK, start=at("12:09") - timedelta(microseconds=3))
    assert "12:09 PM" in text(plan([noisy]))


@pytest.mark.parametrize(
    ("options", "english", "french"),
    [
        ({}, "The person got up .* they ate their", "La personne s'est levée .* elle a pris son"),
        ({"name": "Alex"}, "Alex got up .* they", "La personne s'est levée .* elle"),
        ({"name": "Alex", "pronouns": "he/him"}, "Alex .* he ate his", "Alex s'est levé à .* il"),
        ({"name": "Alex", "pronouns": "elle"}, "Alex .* she ate her", "Alex s'est levée .* elle"),
        ({"pronouns": "he"}, "The person got up .* he", "Il s'est levé à .* il"),
    ],
)
def test_names_and_pronouns(options, english, french):
    story = plan([WAKING, fact("Breakfast", "14:00")])
    assert re.match(english, text(story, "en", **options))
    assert re.match(french, text(story, "fr", **options))


def test_unknown_pronouns_are_refused():
    with pytest.raises(InputError, match="they, she, he"):
        text(plan([SNACK]), pronouns="x")


def test_a_weeks_routine_is_counted_in_days():
    rare = fact("halt", "9:00", kind=OddLabel, oddity=Oddity.RARE, seen=(2, 721))
    told = text(
        plan(
            [rare],
            period=PeriodKind.WEEK,
            closing=[Finding(ShortHistory(periods=3, needed=5, whole=None))],
        ),
        domain=None,
    )
    assert "(seen on 2 days out of 721)" in told and "only 3 days" in told


def test_equally_usual_absences_share_a_sentence():
    missing = [fact(label, kind=Missing, seen=(9, 9)) for label in ("Dinner", "Leaving")]
    assert both(plan(missing)) == (
        "According to the log, the person did not have dinner and did not go out, although they "
        "normally do so every day (9 out of 9).",
        "D'après le journal, la personne n'a pas dîné et n'est pas sortie, alors qu'elle le fait "
        "d'ordinaire tous les jours (9 sur 9).",
    )


def test_the_day_is_named_when_the_opening_sleep_began_the_evening_before():
    waking = fact("Sleeping", "23:00", "31:00", role=Role.WAKING)
    story = plan([waking, fact("Snack", "48:30")], period=PeriodKind.SLEEP, start=at("23:00"))
    assert text(story) == (
        "The person got up on Sunday 25 November at 7:00 AM. At 12:30 AM, they had a snack."
    )


def test_only_a_subjects_own_record_is_said_to_end():
    ends = [Finding(RecordEnds(time=at("13:00"), instants=None))]
    assert text(plan([SNACK], closing=ends)).endswith("The log ends at 1:00 PM.")
    story = plan([SNACK], closing=ends, subject="Alex")
    assert text(story).endswith("This subject's record ends at 1:00 PM.")


def test_remarks_on_the_period():
    assert both(plan(opening=[Empty(positions=range(0))])) == (
        "Nothing was recorded on this day.",
        "Rien n'a été enregistré ce jour-là.",
    )
    calm = [Ordinary(found=(), unjudged=0)]
    assert text(plan([SNACK], opening=calm)).startswith("It was an ordinary day.")
    gaps = Gaps([Finding(Gap(start=at("20:00"), end=at("55:00"), instants=None))])
    ends, short = (
        RecordEnds(time=at("55:30"), instants=None),
        ShortHistory(periods=2, needed=5, whole=None),
    )
    story = plan([SNACK], opening=calm, closing=[gaps, Finding(ends), Finding(short)])
    assert text(story) == (
        "Nothing was unusual in the part that was recorded. The person had a snack at 12:09 PM.\n"
        "There is a gap in the recording between 8:00 PM on Saturday 24 November and 7:00 AM on "
        "Monday 26 November. The log ends on Monday 26 November at 7:30 AM. The history is too "
        "short to show what is usual: it holds only 2 days."
    )


@pytest.mark.parametrize(
    ("fields", "english", "french"),
    [
        ({}, "Saturday 24 November 2012", "Samedi 24 novembre 2012"),
        (
            {"subject": "api", "period": PeriodKind.WEEK},
            "api, week of Saturday 24 November 2012",
            "api, semaine du samedi 24 novembre 2012",
        ),
        (
            {"subject": "NA", "period": PeriodKind.CASE, "end": at("9:05")},
            "Case NA, Saturday 24 November 2012, from 12:00 AM to 9:05 AM",
            "Cas NA, samedi 24 novembre 2012, de 0\u00a0h\u00a000 à 9\u00a0h\u00a005",
        ),
    ],
)
def test_titles(fields, english, french):
    titles = [
        title(frame(**fields), fields.get("subject"), Phrasebook(lang, "events"))
        for lang in ("en", "fr")
    ]
    assert titles == [english, french]


def test_the_domain_file_in_the_manual_works():
    manual = (Path(__file__).parents[3] / "docs" / "domain-files.md").read_text(encoding="utf-8")
    domain = parse_domain(re.search("```toml\n(.*?)```", manual, re.DOTALL).group(1), "cat.toml")
    waking = fact("Sleep", "0:00", "7:00", role=Role.WAKING)
    story = plan([waking, fact("Refill", "8:00"), fact("feeding", "8:10")])
    assert text(story, "fr", domain) == (
        "Le chat s'est réveillé à 7 h 00. À 8 h 00, la gamelle a été remplie. "
        "À 8 h 10, le chat a mangé sa pâtée."
    )
