"""Who a text is about, and the clauses and noun phrases that name each label."""

import dataclasses
import re
from typing import Any

from narrative.domains.domain import PRONOUNS, Domain, Wording
from narrative.errors import InputError
from narrative.language import Clause, Phrase, Phrasebook, Subject, Verbatim
from narrative.options import Options


def _protagonist(domain: Domain, say: Phrasebook, options: Options, key: str | None) -> Subject:
    """How the subject is first called. No gender is assumed of a person."""
    language, pronouns = say.language, options.pronouns
    # The log's key for the subject may be no name: "42 got up" is no sentence.
    name = options.name or (key if key and len(key) > 1 and key[0].isalpha() else None)
    chosen = (pronouns or domain.pronouns).strip().lower().split("/")[0]
    if chosen not in PRONOUNS:
        raise InputError(f"Unknown pronouns {pronouns!r}. Use one of: {', '.join(PRONOUNS)}.")
    gender = PRONOUNS[chosen]
    noun = language.subject(domain.subject.get(language.code) or say.text("subject.noun"))
    named = Verbatim(name) if name else None
    if not language.nouns_have_gender:
        return Subject(named or noun.words, gender, noun.plural and not named)
    # A French participle shows gender, so a name of unknown gender gives way to the noun.
    if gender == "common":
        return noun
    if gender == "neuter":
        return Subject(named, noun.gender) if named else noun
    subject = Subject(named, gender)
    return subject if named else noun if noun.gender == gender else language.pronoun(subject)


class Lexicon:
    """Makes the clauses of one text. It remembers who was named, so ask in reading order."""

    def __init__(self, domain: Domain, options: Options, subject: str | None) -> None:
        self._domain, self._say = domain, Phrasebook(options.lang, "events")
        self._language = self._say.language
        self._subject = _protagonist(domain, self._say, options, subject)
        self.pronoun = self._language.pronoun(self._subject)
        self._in_focus = False
        self._last_quoted: str | None = None

    def forget_label(self) -> None:
        """Something else has been named, so "it" can no longer stand for a quoted label."""
        self._last_quoted = None

    def wording(self, label: str) -> Wording | None:
        return self._domain.wording(label, self._language.code)

    def tells_duration(self, label: str) -> bool:
        event_type = self._domain.event_type(label)
        return event_type is not None and event_type.tell_duration

    def is_action(self, label: str) -> bool:
        """Whether the protagonist is the subject of the label's clause."""
        wording = self.wording(label)
        return wording is not None and wording.subject is None

    def clause(self, label: str, *, ending: bool = False, **features: Any) -> Clause:
        """That the event happened or, with `ending`, that it ended."""
        wording = self.wording(label)
        if ending and not (wording and wording.ending):
            self._change_focus()
            return Clause(self.name(label), self._say.text("verb.end"), **features)
        if wording is None:
            subject = self._quoted(label)
            if label == self._last_quoted:
                subject = self._language.pronoun(subject)
            clause = self.recorded(subject, **features)
            self._last_quoted = label
            return clause
        predicate = wording.ending if ending and wording.ending else wording.clause
        subject = self._subject_of(wording, features)
        return Clause(subject, predicate, passive=wording.passive, **features)

    def lasting(self, label: str, duration: Phrase, **features: Any) -> Clause:
        """That the event took `duration`."""
        wording = self.wording(label)
        if wording and wording.lasting:
            subject, predicate = self._subject_of(wording, features), wording.lasting
        else:
            subject, predicate = self.name(label), self._say.text("verb.last")
            self._change_focus()
        return Clause(subject, predicate.replace("{duration}", "{}"), filler=duration, **features)

    def recorded(self, subject: Subject, **features: Any) -> Clause:
        """That something is in the log."""
        self._change_focus()
        return Clause(subject, self._say.text("verb.record"), passive=True, **features)

    def ends_by_action(self, label: str) -> bool:
        wording = self.wording(label)
        return self.is_action(label) and wording is not None and wording.ending is not None

    def noun(self, label: str) -> str | None:
        wording = self.wording(label)
        return wording.noun if wording else None

    def heading(self, label: str) -> str:
        """What a chart calls it: the noun without its article, the verb, or else nothing."""
        wording = self.wording(label)
        if wording and wording.noun:
            return self._language.phrase(self._language.bare(self._language.subject(wording.noun)))
        return re.sub("[{}]", "", wording.clause) if wording and not wording.subject else ""

    def concern_noun(self, name: str | None) -> str | None:
        nouns = (
            one.noun.get(self._language.code) for one in self._domain.concerns if one.name == name
        )
        return next(nouns, None)

    def concern(self, name: str) -> Subject:
        """All of a concern's labels together."""
        noun = self.concern_noun(name)
        return self._language.subject(noun) if noun else self._quoted(name)

    def action(self, predicate: str, **features: Any) -> Clause:
        """Something that the protagonist does, which is no label's."""
        return Clause(self._subject_of(Wording(clause=predicate), features), predicate, **features)

    def elsewhere(self) -> Phrase:
        """Where sleep is that is not the boundary's own event, as in "out of bed"."""
        return self._domain.elsewhere_place.get(self._language.code) or self._say("comment.place")

    def is_sleep(self, label: str) -> bool:
        return self._domain.is_boundary(label)

    def name(self, label: str, time: str = "") -> Subject:
        """A definite noun phrase: "his 12:09 PM snack", "the backup", or the quoted label."""
        noun = self.noun(label)
        if noun is None:
            return self._quoted(label)
        owner = self._subject if self.is_action(label) and (time or self._in_focus) else None
        words = self._language.noun(noun, owner=owner, time=time)
        return dataclasses.replace(self._language.subject(noun), words=words)

    def instead(self, label: str, replaced_by: str) -> Phrase:
        """What was expected. "Instead of grooming" borrows the subject of the main clause."""
        if self.is_action(label) and self.is_action(replaced_by):
            return self._say("event.instead", other=self.clause(label, form="gerund"))
        self.forget_label()
        other = self.indefinite(label)
        worded = self.wording(label) or self.wording(replaced_by)
        return self._say("event.expected" if worded else "event.instead", other=other)

    def indefinite(self, label: str) -> Subject:
        """The noun as the domain gives it, or the quoted label."""
        noun = self.noun(label)
        return self._language.subject(noun) if noun else self._quoted(label)

    def _change_focus(self) -> None:
        """After another subject, only a pronoun that must mean a person stays clear."""
        self.forget_label()
        personal = not self._language.nouns_have_gender and self._subject.gender != "neuter"
        self._in_focus = self._in_focus and personal

    def _quoted(self, label: str) -> Subject:
        return Subject(self._language.quoted(label))

    def _subject_of(self, wording: Wording, features: dict[str, Any]) -> Subject:
        self.forget_label()
        if wording.subject is not None:
            self._change_focus()
            return self._language.subject(wording.subject)
        if features.get("form") in ("gerund", "anterior"):
            return self._subject
        subject = self.pronoun if self._in_focus else self._subject
        self._in_focus = True
        return subject
