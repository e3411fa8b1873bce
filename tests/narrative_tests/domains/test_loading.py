import pytest

from narrative.domains import Domain, ManualRule, load_domain, starter_domain
from narrative.domains.associations import Association
from narrative.errors import InputError

GOOD = """
version = 1
[boundary]
event = "shift"
min_duration_minutes = 30
[preferences]
same_category = 0.5
[similarity]
arguments = ["actor"]
[events.Shift]
aliases = ["on duty"]
category = "work"
[events."Café"]
fr.clause = "boire un café"
[[rules]]
first = "ON_DUTY"
then = "café"
likelihood = 0.2
within_minutes = 10
"""


def loaded(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "mine.toml"
    path.write_bytes(text.encode(encoding))
    return load_domain(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_is_read_whole(tmp_path, encoding, newline):
    domain = loaded(tmp_path, GOOD.replace("\n", newline), encoding)
    assert domain.name == "mine"
    assert domain.rules == (ManualRule(first="Shift", then="Café", likelihood=0.2, within=600),)
    assert domain.is_boundary("On-Duty") and domain.boundary_duration == 1800
    assert domain.category(" SHIFT ") == "work" and domain.category("other") is None
    assert domain.preferences == {Association.SAME_CATEGORY: 0.5}
    assert domain.arguments == ("actor",)
    assert domain.wording("cafe\u0301", "fr").clause == "boire un café"
    assert domain.wording("Café", "en") is None


def test_a_no_break_space_does_not_hide_the_verb(tmp_path):
    domain = loaded(tmp_path, GOOD.replace("boire un", "boire\u00a0un"))
    assert domain.wording("Café", "fr").clause == "boire un café"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "", "version: missing"),
        ("version = 1", "version = 3\nnovelty = 1", "newer than this release"),
        ("version = 1", "version = true", "Give a number"),
        ("[boundary]", "[boundary", "line 3"),
        ("category =", "catgory =", "events.Shift.catgory: unknown key. Did you mean 'category'"),
        ('event = "shift"', 'event = "shifts"', "boundary.event: .*Did you mean 'Shift'"),
        ('["on duty"]', '"on duty"', "aliases: .*Give a list"),
        ('["on duty"]', '["CAFÉ"]', "already belongs to 'Shift'"),
        ("0.2", "20", r"rules\[1\].likelihood: give a number from 0 to 1"),
        ("0.2", "nan", "from 0 to 1"),
        ("= 10", "= -1", "within_minutes"),
        ("[[rules]]", "[rules]", r"Start each with \[\[rules\]\]"),
        ("boire un", "a bu un", 'events."Café".fr.clause: .*infinitive'),
        ("boire un", "boire {mon}", "{mon} is not a slot"),
        ("fr.clause", "de.clause", "unknown key"),
        ("fr.clause", "fr.noun", "fr.clause: missing"),
        ('un café"', 'un café"\nfr.noun = "l\'arabica"', r"end with \(m\) or \(f\)"),
        ('un café"', 'un café"\nfr.lasting = "boire"', "it needs {duration}"),
        ('un café"', 'un café"\nen.clause = "drank coffee"', "'drank' is not the plain form"),
        ('un café"', 'un café"\nen.clause = "sips coffee"', "'sips' is not the plain form"),
        ('"work"', '"work"\nfr.clause = "boire un café"', "could not tell them apart"),
        ("version = 1", 'version = 1\nsubject.pronouns = "we"', "subject.pronouns"),
    ],
)
def test_a_mistake_names_the_file_the_place_and_the_way_out(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"mine.toml: .*{message}"):
        loaded(tmp_path, GOOD.replace(old, new))


def test_an_unreadable_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="adl, services"):
        load_domain("adll")
    with pytest.raises(InputError, match="cannot read"):
        load_domain(tmp_path)
    with pytest.raises(InputError, match="not UTF-8"):
        loaded(tmp_path, GOOD, "cp1252")


def test_no_file_gives_the_empty_domain():
    assert load_domain(None) == Domain()


def test_adl_has_the_papers_categories():
    adl = load_domain("adl")
    groups = ["Toileting Grooming Showering", "Breakfast Lunch Dinner Snack", "Spare_Time/TV"]
    groups += ["Leaving", "Sleeping"]
    categories = [{adl.category(label) for label in group.split()} for group in groups]
    assert [len(found) for found in categories] == [1] * 5
    assert len(set.union(*categories) - {None}) == 5


@pytest.mark.parametrize("name", ["adl", "services"])
def test_bundled_domains_word_everything_in_both_languages_alike(name):
    for event_type in load_domain(name).types.values():
        english, french = event_type.wording["en"], event_type.wording["fr"]
        for field in ("subject", "lasting", "ending"):
            assert bool(getattr(english, field)) == bool(getattr(french, field)), event_type.name


def test_a_starter_file_loads_whatever_the_labels(tmp_path):
    labels = ["plain", "PLAIN", 'a "b"\\', "x\ny]\x7f", "<*>.é😀", "-", "[events.z]"]
    domain = loaded(tmp_path, starter_domain(labels, columns=["org:group", "a\nb"]))
    assert [domain.canonical(label) for label in labels] == ["plain", "plain", *labels[2:]]
    assert len(domain.types) == 6


def test_the_example_in_a_starter_file_is_valid(tmp_path):
    lines = starter_domain([]).splitlines()
    example = "\n".join(line[4:] for line in lines if line.startswith("#   "))
    domain = loaded(tmp_path, f"version = 1\n{example}")
    assert domain.wording("ticket closed", "fr").passive
