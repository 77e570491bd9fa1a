"""Convert the LaTeX in a BibTeX field to text.

Macros are converted one by one: fields have unescaped % and $, which a parser takes for markup.
"""

import re
from functools import cache, lru_cache

ARGUMENT = r"\{((?:[^{}]|\{[^{}]*+\})*+)\}"
# The first argument of these macros is an address, a key or a style, and is not printed.
UNPRINTED_ARGUMENT = re.compile(
    r"\\(?:href|(?:text|page)?color|colorbox|[a-z]{0,5}cite[a-z]{0,6}|(?:eq|auto|page|[cC])?ref|label"
    r"|[hv]space|begin|end|input|includegraphics|noopsort|(?:foreign|select)language|fontfamily)"
    r"\*?(?:\[[^\[\]]*+\]){0,2} ?" + ARGUMENT
)
FRACTION = re.compile(rf"\\(?:[dts]|nice)?frac ?{ARGUMENT} ?{ARGUMENT}")
ACCENT = r"""\\(?:["'`^~=.]|[bcdvuHkr](?![a-zA-Z])) ?"""
LETTER_MACRO = r"\\(?:ss|aa|AA|ae|AE|oe|OE|[oOlLij])(?![a-zA-Z])"
LETTER = rf"(?:{LETTER_MACRO} ?|\w)"
ACCENTED_LETTER = rf"{ACCENT}(?:\{{{LETTER}\}}|{LETTER})"
SYMBOL = re.compile(
    rf"({ACCENTED_LETTER}|{ACCENT}\{{{ACCENTED_LETTER}\}}|{LETTER_MACRO} ?)|\\([a-zA-Z]+|.)|[{{}}]"
)
# pylatexenc lacks these macros, or adds layout or the current date.
SYMBOL_OVERRIDES = {
    **{name: name for name in [*"%&$#_{}~^", "LaTeX", "TeX", "BibTeX"]},
    **dict.fromkeys(["\\", "item", "par", "newline", "footnote"], " "),
    **dict.fromkeys(["today", "-", "dot", "ddot"], ""),
    **{"textless": "<", "lt": "<", "textgreater": ">", "gt": ">", "textbar": "|", "sqrt": "√"},
    **{"textunderscore": "_", "textbraceleft": "{", "textbraceright": "}", "textquotedbl": '"'},
}


def convert_latex(text: str) -> str:
    """Return `text` without braces and macros. An unknown macro leaves its arguments."""
    if "\\" in text:
        text = FRACTION.sub(r"\1/\2", UNPRINTED_ARGUMENT.sub("", text))
    return SYMBOL.sub(_replace_symbol, text)


def _replace_symbol(match: re.Match[str]) -> str:
    letter, name = match.groups()
    return _convert_letter(letter) if letter else _load_symbols().get(name, "") if name else ""


@lru_cache(maxsize=4096)
def _convert_letter(letter: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text().latex_to_text(letter)


@cache
def _load_symbols() -> dict[str, str]:
    """Return the text of each macro that takes no argument, by its name."""
    from pylatexenc.latex2text import get_default_latex_context_db
    from pylatexenc.latexencode import get_builtin_conversion_rules

    # pylatexenc's encoder knows symbols, such as \textdollar, that its decoder lacks.
    symbols = {
        match[1]: chr(code_point)
        for table in ("unicode-xml", "defaults")
        for code_point, latex in sorted(get_builtin_conversion_rules(table)[0].rule.items())[::-1]
        if (match := re.fullmatch(r"(?:\\ensuremath)?\{?\\([a-zA-Z]{2,})[ {}]*", latex))
    }
    for macro in get_default_latex_context_db().iter_macro_specs():
        text = macro.simplify_repl
        if isinstance(text, str) and text and not re.search("%[s(]", text):
            symbols[macro.macroname] = text.replace("\n", " ")
    return symbols | SYMBOL_OVERRIDES
