"""Every clause of the bundled domains, in every form, against another realiser.

pyrealb is trusted for verb forms, auxiliaries, agreement, elision and possessives. What it gets
wrong (dates, times, "pas de", "s'est lavé les mains") is in test_french.py.
"""

import pyrealb as oracle
import pytest

from narrative.domains import load_domain
from narrative.language import Clause, Subject, get_language
from narrative.language.en import inflection as english_words
from narrative.language.fr import inflection as french_words

EN, FR = get_language("en"), get_language("fr")
# pyrealb leaves the auxiliary of these to its caller.
ETRE = {"sortir": "êt", "rentrer": "êt", "entrer": "êt", "tomber": "êt", "passer": "av"}
FR_SUBJECTS = [("il", "m", "s"), ("elle", "f", "s"), ("ils", "m", "p"), ("elles", "f", "p")]
EN_SUBJECTS = [("he", "masculine", "s"), ("she", "feminine", "s"), ("they", "common", "p")]


def wordings(code):
    types = [t for name in ("adl", "services") for t in load_domain(name).types.values()]
    return list(dict.fromkeys(event_type.wording[code] for event_type in types))


def predicates(code):
    found = {(w.clause, w.passive) for w in wordings(code)}
    found |= {(text, False) for w in wordings(code) for text in (w.lasting, w.ending) if text}
    return sorted((text.replace("{duration}", "3 X"), passive) for text, passive in found)


def said(phrase):
    return phrase.realize().strip().rstrip(".").lower()


@pytest.mark.parametrize(("predicate", "passive"), predicates("en"))
def test_english_clauses(predicate, passive):
    oracle.loadEn()
    verb = predicate.split()[0]
    if "V" not in oracle.getLexicon().get(verb, {}):
        oracle.addToLexicon(verb, {"V": {"tab": "v3" if verb.endswith("e") else "v1"}})
    for pronoun, gender, number in EN_SUBJECTS:
        subject = Subject(pronoun, gender, number == "p")
        for form, tense, perfect in [("past", "ps", 0), ("present", "p", 0), ("perfect", "p", 1)]:
            for negated in (False, True):
                if verb == "have" and negated and perfect:
                    continue  # pyrealb writes "does not have had".
                verbs = [oracle.V("be").t(tense), oracle.V(verb).t("pp")]
                phrase = oracle.VP(*(verbs if passive else [oracle.V(verb).t(tense)]))
                who = oracle.Pro("I").pe(3).g(gender[0] if number == "s" else "n").n(number)
                expected = said(oracle.S(who, phrase).typ({"neg": negated, "perf": bool(perfect)}))
                ours = EN.phrase(
                    Clause(subject, predicate, form=form, negated=negated, passive=passive)
                )
                assert f"{ours} ".startswith(expected.replace("gotten", "got") + " ")
    assert english_words.gerund(verb) == said(oracle.V(verb).t("pr"))


@pytest.mark.parametrize(("predicate", "passive"), predicates("fr"))
def test_french_clauses(predicate, passive):
    oracle.loadFr()
    reflexive = predicate.startswith(("se ", "s'"))
    verb = predicate.removeprefix("se ").removeprefix("s'").split()[0]
    for pronoun, gender, number in FR_SUBJECTS:
        if reflexive and " les " in predicate and pronoun != "il":
            continue  # pyrealb writes "s'est lavée les mains".
        if verb == "sortir" and pronoun == "ils":
            continue  # pyrealb writes "ils sont sortie".
        subject = Subject(pronoun, "feminine" if gender == "f" else "masculine", number == "p")
        for form, tense in [("past", "pc"), ("present", "p")]:
            for negated in (False, True):
                verbs = [oracle.V(verb).t(tense)]
                if passive:
                    verbs = [oracle.V("être").t(tense), oracle.V(verb).t("pp").g(gender).n(number)]
                elif verb in ETRE:
                    verbs[0].aux(ETRE[verb])
                who = oracle.Pro("je").pe(3).g(gender).n(number)
                clause = oracle.S(who, oracle.VP(*verbs)).typ({"neg": negated, "refl": reflexive})
                ours = FR.phrase(
                    Clause(subject, predicate, form=form, negated=negated, passive=passive)
                )
                assert f"{ours} ".startswith(said(clause) + " ")
    if not reflexive:
        expected = said(oracle.PP(oracle.P("de"), oracle.V(verb).t("b")))
        assert FR.phrase("de", Clause(None, predicate, form="gerund")).startswith(expected)


@pytest.mark.parametrize("noun", sorted({w.noun for w in wordings("fr") if w.noun}))
def test_french_nouns_have_their_gender_article_and_possessive(noun):
    oracle.loadFr()
    head = noun.split()[1].replace("petit-", "")
    if noun.split()[1] != head:
        noun = f"un {head}"
    for determiner, owner in [("le", None), ("mon", Subject("elle"))]:
        expected = said(oracle.NP(oracle.D(determiner).pe(3), oracle.N(head)))
        assert FR.phrase(FR.noun(noun, owner=owner)).startswith(expected)


def common_words(part_of_speech, is_common):
    return [
        word
        for word, entry in oracle.getLexicon().items()
        if part_of_speech in entry and is_common(entry)
    ]


def test_common_french_verbs():
    oracle.loadFr()
    verbs = common_words("V", lambda entry: "niveau" in entry["V"])
    assert len(verbs) > 400
    for verb in set(verbs) - {"asseoir"}:  # Both "assied" and "assoit" are right.
        forms = [oracle.V(verb).t("pp"), *(oracle.V(verb).t("p").pe(3).n(n) for n in "sp")]
        assert french_words.conjugation(verb) == tuple(said(f).removeprefix("se ") for f in forms)


def test_common_french_nouns_in_h():
    oracle.loadFr()
    nouns = [n for n in common_words("N", lambda entry: "niveau" in entry["N"]) if n[0] == "h"]
    assert len(nouns) > 15
    for noun in nouns:
        elided = said(oracle.NP(oracle.D("le"), oracle.N(noun))).startswith("l'")
        assert french_words.starts_with_vowel_sound(noun) == elided, noun


def test_common_english_verbs():
    oracle.loadEn()
    verbs = common_words("V", lambda entry: entry.get("ldv") or entry["V"].get("ldv"))
    modals = {"can", "may", "must", "ought", "shall", "born"}
    two_spellings = {"clothe", "forbid", "get", "hang", "kneel", "lie", "light", "rend", "sew"}
    assert len(verbs) > 600
    for verb in set(verbs) - modals - two_spellings - {"wed", "zero"}:
        ours = [english_words.past, english_words.past_participle]
        ours += [english_words.present, english_words.gerund]
        expected = [said(oracle.V(verb).t(tense).pe(3)) for tense in ("ps", "pp", "p", "pr")]
        assert [inflect(verb) for inflect in ours] == expected
