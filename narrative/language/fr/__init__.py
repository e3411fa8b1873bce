"""All of French: its grammar here, and the phrases of each kind of text in a TOML file."""

from narrative.language.fr.grammar import FrenchGrammar
from narrative.language.fr.quantities import FrenchQuantities
from narrative.language.languages import Language


class French(FrenchGrammar, FrenchQuantities, Language):
    pass


LANGUAGE = French()
