"""A first domain file, made from a log's labels for its user to fill in."""

from collections.abc import Iterable

from narrative.domains.domain import label_key
from narrative.domains.loading import VERSION
from narrative.domains.tables import toml_key, toml_string

_HEAD = f"""\
# A domain file: what a log's labels mean, and how to word them. Pass its path as --domain.
# It works as it is. Remove the "#" before a line and fill it in, for the labels that matter.
# A label without a clause is quoted as the log spells it.
#
# An example of a finished entry:
#
#   [events."Ticket closed"]
#   category = "tickets"                # events of one category are told together
#   en.subject = "a ticket"             # leave it out if [subject] does the action
#   en.clause = "close"                 # a verb in its plain form, then its complements
#   en.passive = true                   # "a ticket was closed"
#   en.noun = "a ticket closure"
#   fr.subject = "un ticket"
#   fr.clause = "fermer"
#   fr.passive = true
#   fr.noun = "une fermeture de ticket" # the article shows the gender
version = {VERSION}

[subject]
# en = "the service"
# fr = "le service"
# pronouns = "it"

# What matters, and so may raise an alert.
# [watch.failures]
# direction = "more"                    # or "less", or "both"
# words = ["failed", "error"]           # any label that has one of these words
"""
_ENTRY = """
[events.{key}]
# category = ""
# en.clause = ""
# en.noun = ""
# fr.clause = ""
# fr.noun = ""
"""


def starter_domain(labels: Iterable[str], *, columns: Iterable[str] = ()) -> str:
    """The text of a valid domain file with an entry for each label.

    Args:
        labels: In the order wanted. Of those that differ only in case or spacing, one is kept.
        columns: The log's other columns, which are offered as grounds of similarity.
    """
    text = _HEAD
    if names := ", ".join(toml_string(column) for column in columns):
        text += "\n# Events with the same value in one of these columns are told together.\n"
        text += f"[similarity]\n# circumstances = [{names}]\n"
    distinct: dict[str, str] = {}
    for label in labels:
        distinct.setdefault(label_key(label), label)
    return text + "".join(_ENTRY.format(key=toml_key(label)) for label in distinct.values())
