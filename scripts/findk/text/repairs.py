"""Repair the damage that encodings, exports and typesetting do to a text.

Each repair has a prefilter, a fast RE2 pattern, so that Python sees few texts.
"""

import html
import re

import regex

from findk.text.markup import RewriteRule

MOJIBAKE = (
    r"[\x{c2}-\x{f4}][\x{80}-\x{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|Ã "  # read as Western European
    r"|‚Ä|√[\x{a0}-\x{2265}]|вЂ|[РС][^ -~][РС][^ -~][РС]"  # as Mac Roman, as Cyrillic
)
LITERAL_BACKSLASH = re.compile(r"\\[A-Za-mo-qsv-wyz][A-Za-z]|\b[A-Z]:\\[a-z]{2}")  # paths, TeX
TEX_COMMANDS = r"nu|nabla|neq?|rho|ref|right\w*|rm|tau|theta|times|text\w*|tilde|to"
ESCAPED_BREAK = re.compile(rf"\\{{1,2}}(?!(?:{TEX_COMMANDS})\b)(?:r\\{{1,2}}n|[nrt])|_x000[9AD]_")
UNAMBIGUOUS_BREAK = re.compile(r"(?:\\r)?\\n(?![a-z])|_x000[9AD]_")
BYTE_ESCAPES = re.compile(r"(?:\\\\?x[0-9a-fA-F]{2})+|(?:=[C-F][0-9A-F](?:=[89AB][0-9A-F])+)+")
UNICODE_ESCAPES = re.compile(r"(?:\\\\?u[0-9a-fA-F]{4}|\\U000[01][0-9a-fA-F]{4})+")
R_CODE_POINT = re.compile(r"<U\+(?:000)?([01]?[0-9A-F]{4})>")
BYTES_LITERAL = re.compile(r"^b(['\"])(.*)\1$", re.DOTALL)
ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,32};)")
PUNCTUATION = str.maketrans(dict.fromkeys(".,;:!?()\"'", " "))
# It starts at the hyphen, which is quick to find, and looks back for the first fragment.
HYPHENATED_WORD = regex.compile(
    r"(?:[-‐]( *\r?\n\s{0,40}| )|[\u00ad¬]\s+)(\p{Ll}{2,}+)"
    r"(?<=(?<![\p{L}-])(\p{L}{1,30})[-‐\u00ad¬]\s+\p{Ll}+)"
)
COMPOUND_PREFIXES = {"well", "self", "non", "long", "short", "high", "low", "full", "half", "cross"}
SUFFIXES = {"ment", "ments", "ness", "less", "able", "ation", "ations", "ally", "ship", "ings"}
CONJUNCTIONS = {"and", "or", "to", "und", "oder", "bzw", "en", "of", "och", "og"}


def _fix_mojibake(text: str) -> str:
    from ftfy import fix_encoding

    return "\n".join(map(fix_encoding, text.split("\n")))


def _unescape_line_breaks(text: str) -> str:
    """The result has the same length."""
    pattern = UNAMBIGUOUS_BREAK if LITERAL_BACKSLASH.search(text) else ESCAPED_BREAK
    return pattern.sub(lambda code: ("\n" if code[0][-1] in "n_" else "").rjust(len(code[0])), text)


def _unescape_characters(text: str) -> str:
    text = R_CODE_POINT.sub(lambda code: "\\U" + code[1].zfill(8), BYTES_LITERAL.sub(r"\2", text))
    text = BYTE_ESCAPES.sub(
        _decode_byte_escapes, UNICODE_ESCAPES.sub(_decode_unicode_escapes, text)
    )
    return text.replace("\\'", "'")


def _decode_byte_escapes(match: re.Match[str]) -> str:
    data = bytes.fromhex(re.sub(r"[\\x=]", "", match[0]))
    return data.decode(errors="ignore") or data.decode("cp1252", "ignore")


def _decode_unicode_escapes(match: re.Match[str]) -> str:
    decoded = match[0].replace("\\\\", "\\").encode().decode("unicode_escape")
    # An emoji may be a surrogate pair.
    return decoded.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _unescape_entities(text: str) -> str:
    return ENTITY.sub(lambda entity: html.unescape("&" + entity[1]), text)


def _dehyphenate_words(text: str) -> str:
    """A hyphen at a line end is typographic, unless the text or the fragments show a compound."""
    text_words = set(text.lower().translate(PUNCTUATION).split())

    def join_fragments(match: regex.Match[str]) -> str:
        gap, tail, head = match.groups()
        prefix = head.lower()
        if gap is None or prefix + tail in text_words:
            return tail
        if gap == " " or tail in CONJUNCTIONS:
            return match[0]
        is_compound = (
            f"{prefix}-{tail}" in text_words or prefix in COMPOUND_PREFIXES or head.isupper()
        )
        is_compound = is_compound or (
            prefix in text_words and min(len(head), len(tail)) > 3 and tail not in SUFFIXES
        )
        return f"-{tail}" if is_compound else tail

    return HYPHENATED_WORD.sub(join_fragments, text)


LINE_BREAK_RULE = RewriteRule(r"\\[nrt]|_x000", _unescape_line_breaks)
REPAIR_RULES = [
    LINE_BREAK_RULE,
    RewriteRule(r"""\\[xuU]|\w\\'\w|=[C-F][0-9A-F]=[89AB]|<U\+|^b['"]""", _unescape_characters),
    RewriteRule(r"&#?\w+;", _unescape_entities),
    RewriteRule(MOJIBAKE, _fix_mojibake),
    RewriteRule(r"[^\s -@][-‐](?: *\r?\n\s*| )[^\s -`]|[\x{ad}¬]\s", _dehyphenate_words),
]
