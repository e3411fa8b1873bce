"""All of English: its grammar here, and the phrases of each kind of text in a TOML file."""

from narrative.language.en.grammar import EnglishGrammar
from narrative.language.en.quantities import EnglishQuantities
from narrative.language.languages import Language


class English(EnglishGrammar, EnglishQuantities, Language):
    pass


LANGUAGE = English()
