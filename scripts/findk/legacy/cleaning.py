"""The cleaning patterns of format 2 that have since been replaced."""

import numpy as np
import pyarrow as pa

from findk.text import framing, non_answers
from findk.text.framing import COMPANY_SUFFIX, RESERVED, SENTENCE_START, YEAR
from findk.text.markup import RewriteRule
from findk.text.normalization import PreprocessingConfig
from findk.utils.strings import match_pattern

COPYRIGHT_CLAIM = rf"(?:(?:Crown )?Copyright:? ?)?(?:[©Ⓒⓒ] ?|(?:Ó|\([cC]\)) ?(?:{YEAR}|The ))"
COPYRIGHT_CLAIM += rf"|Copyright:? {YEAR}"
NOTICE = (
    r"Published by [A-Z]|This is an open.access |This article is protected by|\(Psyc(?i:info) D"
)
COPYRIGHT = (
    rf"{SENTENCE_START}(?:(?={COPYRIGHT_CLAIM}|{NOTICE})(?<=[.!?。]\W{{0,9}})(?s:.{{0,320}}+)$"
    rf"|(?:{COPYRIGHT_CLAIM})(?:[^\n.]{{0,80}}?\b{COMPANY_SUFFIX}|[^\n]{{0,120}}?(?:\w\w\.|(?=\n)))"
    rf"|(?:{RESERVED})(?:(?<=\])(?s:.{{0,900}}+)$|\.)?)|[©Ⓒⓒ] ?{YEAR}[^\n]{{0,80}}+$"
)
COPYRIGHT_RULE = RewriteRule(
    f"{COPYRIGHT_CLAIM}|{NOTICE}|{RESERVED}", framing.build_blanker(COPYRIGHT)
)
BRACKETED_NEGATION = (
    rf"(?i)^[\s\pP\pS]*\[(?:\pL+ ){{0,3}}{non_answers.NEGATION}(?: \pL+){{1,3}}\.?\][\s\pP\pS]*$"
)


class Format2Preprocessing(PreprocessingConfig):
    """Keeps quotes, delimited signatures and redaction marks."""

    redaction_pattern = None
    framing_rules = tuple(
        COPYRIGHT_RULE if rule is framing.COPYRIGHT_RULE else rule for rule in framing.FRAMING_RULES
    )


def is_format1_non_answer(texts: pa.Array) -> np.ndarray:
    return match_pattern(texts, non_answers.PLACEHOLDER) | match_pattern(texts, BRACKETED_NEGATION)


def is_format2_non_answer(texts: pa.Array) -> np.ndarray:
    phrases = [*non_answers.NON_ANSWER_PATTERNS.values(), r"declined to \w+|nope"]
    return is_format1_non_answer(texts) | non_answers.match_phrases(texts, phrases)
