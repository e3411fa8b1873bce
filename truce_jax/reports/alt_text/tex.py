r"""Labels as matplotlib draws them, in plain text.

>>> as_drawn(r"$\Delta T_{max}$ ($^\circ$C) by $\frac{\sqrt{x^2}}{n + 1}$ in \$")
'ΔTₘₐₓ (°C) by (√(x²))/(n + 1) in $'
"""

import re
import unicodedata
from collections.abc import Iterator

from matplotlib.mathtext import get_unicode_index

_MATH = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])+)\$(?!(?<=[\s–-]\$)\d)")  # "$5 to $10" is no formula
_TOKEN = re.compile(r"\\[a-zA-Z]+ ?|\\.|.", re.DOTALL)
_FONT = re.compile(r"math[a-z]+|text(rm|bf|it)?|boldsymbol|operatorname")
_UNSEEN = {"rm", "bf", "it", "cal", "tt", "sf", "left", "right", "!"}
_SCRIPTS = {
    "^": dict(zip("0123456789+-−=()ni∘*′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ°*′", strict=True)),
    "_": dict(
        zip("0123456789+-=()aehijklmnoprstux", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤₓ", strict=True)
    ),
}
_ACCENTS = {"hat": 0x302, "tilde": 0x303, "bar": 0x304, "dot": 0x307, "ddot": 0x308, "vec": 0x20D7}
_ACCENTS |= {"widehat": 0x302, "overline": 0x304, "'": 0x301, "`": 0x300, "^": 0x302, '"': 0x308}
_SPACES = {"", ",", ":", ";", "/", ">", "quad", "qquad", "enspace", "thinspace"}


def as_drawn(label: str) -> str:
    if len(re.findall(r"(?<!\\)\$", label)) % 2 == 0:
        label = _MATH.sub(lambda math: _group(iter(_TOKEN.findall(math[1]))), label)
    return label.replace(r"\$", "$")


def _group(tokens: Iterator[str]) -> str:
    """Up to the closing brace."""
    parts = (_read(token, tokens) for token in iter(lambda: next(tokens, "}"), "}"))
    return unicodedata.normalize("NFC", re.sub(" +", " ", "".join(parts)))


def _read(token: str, tokens: Iterator[str]) -> str:
    def argument() -> str:
        return _read(next((one for one in tokens if one != " "), ""), tokens)

    def bracketed(text: str) -> str:
        return text if re.fullmatch(r"[^\W²³¹⁰-⁹]*|[\d.]+|.", text) else f"({text})"

    name = token[1:].strip()
    if token in _SCRIPTS:
        text = argument()
        small = [_SCRIPTS[token].get(letter, "") for letter in text]
        return "".join(small) if all(small) else token + bracketed(text)
    if not token.startswith("\\"):
        return _group(tokens) if token == "{" else token.replace("~", " ")
    if name in ("frac", "dfrac"):
        return f"{bracketed(argument())}/{bracketed(argument())}"
    if name == "sqrt":
        return f"√{bracketed(argument())}"
    if name in _ACCENTS:
        return argument() + chr(_ACCENTS[name])
    if _FONT.fullmatch(name):
        return argument()
    if name in _SPACES | _UNSEEN:
        return " " * (name in _SPACES)
    try:
        symbol = chr(get_unicode_index(f"\\{name}"))
    except ValueError:  # such as "log"
        return token[1:]
    return symbol if symbol.isalpha() else symbol + " " * token.endswith(" ")
