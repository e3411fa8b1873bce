import pytest

from narrative.language import Clause, Subject, Verbatim, get_language

FR = get_language("fr")
ELLE = Subject("elle", "feminine")


@pytest.mark.parametrize(
    ("predicate", "features", "expected"),
    [
        ("se lever", {}, "elle s'est levée"),
        ("se laver les mains", {}, "elle s'est lavé les mains"),
        ("se brosser les dents", {"negated": True}, "elle ne s'est pas brossé les dents"),
        ("se coucher le soir", {}, "elle s'est couchée le soir"),
        ("s'occuper des plantes", {"negated": True}, "elle ne s'est pas occupée des plantes"),
        ("se rendre compte", {}, "elle s'est rendu compte"),
        ("aller aux toilettes", {}, "elle est allée aux toilettes"),
        ("aller à les toilettes", {}, "elle est allée aux toilettes"),
        ("sortir", {}, "elle est sortie"),
        ("sortir le chien", {}, "elle a sorti le chien"),
        ("sortir du lit", {"negated": True}, "elle n'est pas sortie du lit"),
        ("passer du temps au salon", {"negated": True}, "elle n'a pas passé de temps au salon"),
        ("prendre une douche", {"negated": True}, "elle n'a pas pris de douche"),
        ("boire de l’eau", {"negated": True}, "elle n'a pas bu d'eau"),
        ("être une erreur", {"negated": True}, "elle n'a pas été une erreur"),
        ("dîner", {"negated": True, "adverb": "encore"}, "elle n'a pas encore dîné"),
        ("s'habiller", {"adverb": "aussi"}, "elle s'est aussi habillée"),
        ("ouvrir", {"passive": True}, "elle a été ouverte"),
        ("signaler {sa} absence", {}, "elle a signalé son absence"),
        ("faire {sa} halte", {}, "elle a fait sa halte"),
        ("se lever", {"form": "present"}, "elle se lève"),
    ],
)
def test_clauses(predicate, features, expected):
    assert FR.phrase(Clause(ELLE, predicate, **features)) == expected


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["au lieu de", Clause(ELLE, "aller", form="gerund")], "au lieu d'aller"),
        (["après", Clause(ELLE, "se lever", form="anterior")], "après s'être levée"),
        ([FR.noun("une absence", owner=ELLE)], "son absence"),
        ([FR.noun("une halte", owner=ELLE)], "sa halte"),
        ([FR.noun("un yoga")], "le yoga"),
        ([FR.noun("les courses (f)", owner=Subject("ils", plural=True))], "leurs courses"),
        (["de", "onze heures"], "de onze heures"),
        (["si", "il"], "s'il"),
        (["si", "elle"], "si elle"),
        (["de", "le hôpital"], "de l'hôpital"),
        (["de", "le haut"], "du haut"),
        (["jusqu'à", "le soir"], "jusqu'au soir"),
        (["en plus de", "des alertes"], "en plus d'alertes"),
        (["de", Verbatim("Alice"), "et de", Verbatim("Hugo")], "d'Alice et de Hugo"),
        (["de", Verbatim("le a de le :")], "de le a de le :"),
        (["de", FR.quoted("a\nb")], "de «\u00a0a b\u00a0»"),
        (["ainsi", ":", "oui"], "ainsi\u00a0: oui"),
        ([Clause(FR.no("une alerte"), "voir", passive=True)], "aucune alerte n'a été vue"),
        ([Clause(FR.subject("les alertes (f)"), "revenir")], "les alertes sont revenues"),
    ],
)
def test_phrases(parts, expected):
    assert FR.phrase(parts) == expected


def test_a_sentence_has_an_accented_capital_and_no_stray_comma():
    assert FR.sentence(",", "à midi", ",", None, ",", "oui", ",") == "À midi, oui."
