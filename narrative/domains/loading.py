"""Reading and checking a domain file."""

import functools
import os
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path

from narrative.domains.associations import Association
from narrative.domains.domain import (
    PRONOUNS,
    Concern,
    Domain,
    EventType,
    ManualRule,
    Selector,
    Wording,
    label_key,
    label_words,
)
from narrative.domains.tables import Section, suggestion
from narrative.errors import InputError
from narrative.files import decoded
from narrative.language import LANGUAGES, Language, get_language
from narrative.language.grammar import one_line

VERSION = 2  # It only adds keys to version 1.
_FOLDER = Path(__file__).parent


def bundled_domains() -> list[str]:
    """The names that `load_domain` accepts in place of a path."""
    return sorted(file.stem for file in _FOLDER.glob("*.toml"))


def load_domain(name_or_path: str | os.PathLike[str] | None) -> Domain:
    """Loads a bundled domain by name, or a TOML file. `None` gives the empty domain."""
    if name_or_path is None:
        return Domain()
    is_bundled = isinstance(name_or_path, str) and name_or_path in bundled_domains()
    path = _FOLDER / f"{name_or_path}.toml" if is_bundled else Path(name_or_path)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{name_or_path}: cannot read this domain file ({error.strerror}). Give the path of a "
            f"TOML file, or one of: {', '.join(bundled_domains())}."
        ) from error
    data, warnings = decoded(data)
    if warnings:  # TOML is UTF-8, and a guess could put wrong letters in every text.
        raise InputError(f"{path}: not UTF-8. Save the file as UTF-8.")
    return parse_domain(data.decode(), str(path))


@functools.lru_cache(maxsize=8)  # Checking the wording takes longer than telling a day.
def parse_domain(text: str, file: str) -> Domain:
    """Checks the text of a domain file. `file` names it in errors."""
    try:
        root = Section(tomllib.loads(text), file)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file}: not valid TOML: {error}. Mend that line.") from error
    _check_version(root)
    root.allow(
        *("version", "name", "boundary", "outing", "watch", "similarity", "preferences"),
        *("presence", "subject", "events", "rules"),
    )
    boundary = root.table(
        "boundary", "event", "words", "min_duration_minutes", "min_spacing_minutes", "elsewhere"
    )
    presence = root.table("presence", "away", "others")
    types = _event_types(root.table("events"))
    similarity = root.table("similarity", "arguments", "circumstances")
    watch, subject = root.table("watch"), root.table("subject", "pronouns", *LANGUAGES)
    return Domain(
        name=root.text("name") or Path(file).stem,
        types=types,
        rules=tuple(_rule(table, types) for table in root.tables("rules")),
        arguments=similarity.texts("arguments"),
        circumstances=similarity.texts("circumstances"),
        boundary=_type_name(boundary, "event", types) if boundary.values else None,
        boundary_duration=_seconds(boundary, "min_duration_minutes") or 0.0,
        boundary_spacing=_seconds(boundary, "min_spacing_minutes") or 0.0,
        boundary_words=_words(boundary, "words"),
        elsewhere=_selector(boundary, "elsewhere", *LANGUAGES),
        elsewhere_place=_texts_by_language(boundary.table("elsewhere")),
        away=_selector(presence, "away"),
        others=_selector(presence, "others"),
        outing=_outing(root.table("outing", "leave", "return"), types),
        concerns=tuple(_concern(watch.table(name), name, types) for name in watch.values),
        preferences=_preferences(root.table("preferences")),
        subject=_nouns(subject),
        pronouns=subject.choice("pronouns", PRONOUNS, "they"),
    )


def _check_version(root: Section) -> None:
    version = root.number("version")
    if version is None:
        raise root.error("version", f"missing. Start the file with: version = {VERSION}")
    if version > VERSION:
        raise root.error(
            "version", f"{version} is newer than this release reads ({VERSION}). Upgrade truce-jax."
        )
    if version not in range(1, VERSION + 1):
        raise root.error("version", f"there is no version {version}. Write: version = {VERSION}")


def _event_types(events: Section) -> dict[str, EventType]:
    types: dict[str, EventType] = {}
    told: dict[tuple[str, str | None, str], str] = {}
    for name in events.values:
        table = events.table(name, "aliases", "includes", "category", "tell_duration", *LANGUAGES)
        wording = {
            language: _wording(table.table(language), get_language(language))
            for language in LANGUAGES
            if language in table.values
        }
        event_type = EventType(
            name=name,
            category=table.text("category"),
            tell_duration=table.flag("tell_duration"),
            includes=table.texts("includes"),
            wording=wording,
        )
        for label in (name, *table.texts("aliases")):
            other = types.setdefault(label_key(label), event_type)
            if other is not event_type:
                raise table.error(
                    None,
                    f"the label {label!r} already belongs to {other.name!r} (case and spacing "
                    "are ignored). Keep one of the two.",
                )
        for language, words in wording.items():
            twin = told.setdefault((language, words.subject, words.clause), name)
            if twin != name:
                raise table.table(language).error(
                    "clause",
                    f"{twin!r} is worded the same, so a text could not tell them apart. Reword "
                    "one, or make it an alias of the other.",
                )
    for name in events.values:
        for label in events.table(name).texts("includes"):
            _type_name(events.table(name), "includes", types, label)
    return types


def _wording(table: Section, language: Language) -> Wording:
    table.allow("clause", "noun", "lasting", "ending", "subject", "passive")
    table.required_text("clause")

    def check_lasting(text: str) -> None:
        if text.count("{duration}") != 1:
            raise ValueError('it needs {duration}, once, as in "sleep for {duration}".')
        language.check_predicate(text.replace("{duration}", "1"))

    return Wording(
        clause=_checked(table, "clause", language.check_predicate) or "",
        noun=_checked(table, "noun", language.check_noun),
        lasting=_checked(table, "lasting", check_lasting),
        ending=_checked(table, "ending", language.check_predicate),
        subject=_checked(table, "subject", language.check_noun),
        passive=table.flag("passive"),
    )


def _checked(table: Section, key: str, check: Callable[[str], None]) -> str | None:
    """Wording that the grammar can inflect. A mistake shows now, not on the day that needs it."""
    text = table.text(key)
    if text is None:
        return None
    text = unicodedata.normalize("NFC", " ".join(one_line(text).split()))
    try:
        check(text)
    except ValueError as error:
        raise table.error(key, str(error)) from None
    return text


def _outing(table: Section, types: dict[str, EventType]) -> tuple[str, str] | None:
    if not table.values:
        return None
    leave, back = (_type_name(table, key, types) for key in ("leave", "return"))
    if leave == back:
        raise table.error("return", "it is the same event as `leave`. Name another.")
    return leave, back


def _concern(table: Section, name: str, types: dict[str, EventType]) -> Concern:
    table.allow(
        *("direction", "events", "words", "unless", "at_night", "each", "urgent"),
        *("parts_within_minutes", *LANGUAGES),
    )
    direction = table.choice("direction", ("less", "more", "both"), "both")
    if not (table.texts("events") or table.texts("words")):
        raise table.error(None, 'it watches nothing. Add events = ["..."] or words = ["..."].')
    return Concern(
        name=name,
        more=direction != "less",
        less=direction != "more",
        events=tuple(_type_name(table, "events", types, label) for label in table.texts("events")),
        words=_words(table, "words"),
        unless=_words(table, "unless"),
        at_night=table.flag("at_night"),
        each=table.flag("each"),
        urgent=table.flag("urgent"),
        parts_within=_seconds(table, "parts_within_minutes"),
        noun=_nouns(table),
    )


def _selector(parent: Section, key: str, *more_keys: str) -> Selector:
    table = parent.table(key, "words", "with", "unless", *more_keys)
    if table.values and not table.texts("words"):
        raise table.error(None, 'it matches nothing. Add words = ["..."].')
    return Selector(
        words=_words(table, "words"), along=_words(table, "with"), unless=_words(table, "unless")
    )


def _words(table: Section, key: str) -> frozenset[str]:
    for text in table.texts(key):
        if len(label_words(text)) != 1:
            raise table.error(key, f"{text!r} is not one word. Give single words, of letters only.")
    return label_words(" ".join(table.texts(key)))


def _nouns(table: Section) -> dict[str, str]:
    nouns = {code: _checked(table, code, get_language(code).check_noun) for code in LANGUAGES}
    return {code: noun for code, noun in nouns.items() if noun}


def _texts_by_language(table: Section) -> dict[str, str]:
    return {code: text for code in LANGUAGES if (text := _checked(table, code, lambda _: None))}


def _rule(table: Section, types: dict[str, EventType]) -> ManualRule:
    table.allow("first", "then", "likelihood", "within_minutes")
    return ManualRule(
        first=_type_name(table, "first", types),
        then=_type_name(table, "then", types),
        likelihood=_fraction(table, "likelihood"),
        within=_seconds(table, "within_minutes"),
    )


def _preferences(table: Section) -> dict[Association, float]:
    associations = {association.replace(" ", "_"): association for association in Association}
    table.allow(*associations)
    return {associations[key]: _fraction(table, key) for key in table.values}


def _fraction(table: Section, key: str) -> float:
    value = table.number(key)
    if value is None or not 0 <= value <= 1:
        raise table.error(key, "give a number from 0 to 1, such as 0.5.")
    return float(value)


def _seconds(table: Section, key: str) -> float | None:
    minutes = table.number(key)
    if minutes is not None and not 0 <= minutes < 1e9:
        raise table.error(key, "give a number of minutes, 0 or more, or leave the key out.")
    return None if minutes is None else 60.0 * minutes


def _type_name(
    table: Section, key: str, types: dict[str, EventType], label: str | None = None
) -> str:
    label = label or table.required_text(key)
    if label_key(label) not in types:
        names = {event_type.name for event_type in types.values()}
        raise table.error(key, f"{label!r} is not under [events]. {suggestion(label, names)}")
    return types[label_key(label)].name
