"""Join each negator with the word that it negates, so that "not helpful" is one token."""

from dataclasses import replace

import numpy as np
import regex

from findk.text.stop_words import LANGUAGE_ALIASES
from findk.text.tokens import UNSPACED_SCRIPTS, TokenizedCorpus

NEGATED_PREFIX = "¬"  # of the stem of a negated word
MAX_NEGATION_DISTANCE = 3  # tokens, as in "not at all helpful"
NEGATOR_TABLE = (
    "af nie geen nooit|ar لا ليس ليست لم لن غير بدون|bg не няма без|bn না নয় নেই|ca no mai sense"
    "|cs ne není nejsou nikdy bez|da ikke ingen aldrig uden|el δεν μην όχι χωρίς|eo ne sen"
    "|de nicht kein keine keinen keinem keiner nie niemals ohne|en not no never without"
    "|es no nunca sin ningún ninguna tampoco|et ei pole mitte|eu ez|fa نیست نبود ندارد"
    "|fi ei en eivät ilman|fr pas jamais sans aucun aucune|ga ní níl gan|gl non sen|gu નથી|ha ba"
    "|he לא אין ללא בלי|hi नहीं|hr ne nije nisu nema bez|hu nem nincs|hy չէ չի ոչ"
    "|id tidak tak bukan belum tanpa|it non mai senza nessun nessuna|ja ない なく なし|ko 안 못"
    "|la non sine|lt ne nėra|lv ne nav bez|mr नाही|nb ikke ingen aldri uten"
    "|nl niet geen nooit zonder|pl nie bez|pt não nao nunca sem nenhum nenhuma|ro nu fără"
    "|ru не нет без|sk nie nikdy bez|sl ne ni brez|so ma|st ha|sv inte ingen inga aldrig utan"
    "|sw si sio hakuna bila|th ไม่|tl hindi walang|tr değil değildi yok|uk не немає без|ur نہیں"
    "|vi không chưa chẳng|yo kò|zh 不 没 沒 没有 沒有 不是 不能 不太 无法 無法 未 我不|zu akukho"
)
NEGATORS = {code: set(words) for code, *words in map(str.split, NEGATOR_TABLE.split("|"))}
ENGLISH_CONTRACTION = regex.compile(
    r"cannot|(?:ca|wo|ai|do|does|did|is|are|was|were|has|have|had|[cw]ould|should)n'?t"
)
# Languages whose negator follows its word: always, or where it ends a clause ("geht nicht").
POSTPOSED_LANGUAGES = {"bn", "fa", "gu", "hi", "ja", "mr", "tr", "ur"}
CLAUSE_FINAL_LANGUAGES = {"af", "da", "de", "fr", "nb", "nl", "sv"}
# "Not only fast" negates nothing, and a conjunction or a subject starts another clause.
SCOPE_TERMINATOR = regex.compile(
    "only|just|but|and|or|if|so|because|i|we|they|he|she|nur|aber|und|oder|sondern|seulement|mais"
    "|et|s[oó]lo|pero|y|só|mas|alleen|maar|bara|только|но|и"
)
YES_OR_NO = regex.compile(
    "(?i)no|yes|ja|nein|nee|nej|nei|oui|non|s[iíì]|sim|não|да|нет|так|ні|tak|nie|ano|ne|igen|nem|ei"
    "|da|nu|evet|hayır|ya|tidak|ναι|όχι|כן|לא|نعم|لا|हाँ|नहीं|không|ไม่|是|否|不|はい|いいえ|네|아니요"
)
UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED_SCRIPTS}]")


def get_negators(language: str) -> set[str]:
    return NEGATORS.get(LANGUAGE_ALIASES.get(language, language), set())


def join_negations(
    tokens: TokenizedCorpus, language: str, keep_words: list[str]
) -> TokenizedCorpus:
    """Replace each span from a negator to the nearest content word of its clause by one token.

    Its stem starts with `NEGATED_PREFIX`. A negator in `keep_words` remains a word of its own.
    """
    language, forms = LANGUAGE_ALIASES.get(language, language), tokens.surface_forms
    words = get_negators(language) - set(map(str.lower, keep_words))
    negators, is_content = {}, np.fromiter(map(bool, tokens.stems), bool, len(forms))
    is_skippable = ~is_content
    for index, form in enumerate(map(str.lower, forms)):
        if form in words:
            negators[index] = form
        elif len(form) < 10 and "not" in words and ENGLISH_CONTRACTION.fullmatch(form):
            negators[index] = "not"
        elif len(form) < 10 and SCOPE_TERMINATOR.fullmatch(form):
            is_skippable[index] = is_content[index] = False
    is_negator = np.zeros(len(forms), bool)
    is_negator[list(negators)] = True
    is_skippable[is_negator] = is_content[is_negator] = False
    ids, breaks = tokens.token_ids.copy(), np.append(tokens.clause_start_mask, True)
    sources = np.flatnonzero(is_negator[ids])
    is_postposed = (language in POSTPOSED_LANGUAGES) | (
        (language in CLAUSE_FINAL_LANGUAGES) & breaks[sources + 1]
    )
    steps, targets = np.where(is_postposed, -1, 1), sources.copy()
    active_mask, joined_mask = np.ones(len(sources), bool), np.zeros(len(sources), bool)
    for _ in range(MAX_NEGATION_DISTANCE):
        active_mask &= ~breaks[targets + ~is_postposed]
        targets += steps * active_mask
        joined_mask |= active_mask & is_content[ids[targets]]
        active_mask &= is_skippable[ids[targets]]
    # Two negators may reach the same word, one from each side.
    joined = np.flatnonzero(joined_mask)[np.unique(targets[joined_mask], return_index=True)[1]]
    sources, targets = sources[joined], targets[joined]

    keys = (ids[sources].astype(np.int64) * len(forms) + ids[targets]) * 2 + (targets < sources)
    keys, key_indices = np.unique(keys, return_inverse=True)
    new_forms, new_stems = [], []
    for key in keys.tolist():
        negator_id, word_id = divmod(key // 2, len(forms))
        pair = negators[negator_id], forms[word_id]
        separator = "" if all(map(UNSPACED_CHARACTER.match, pair)) else " "
        new_forms.append(separator.join(reversed(pair) if key % 2 else pair))
        new_stems.append(NEGATED_PREFIX + tokens.stems[word_id])
    starts, lengths = np.minimum(sources, targets), np.abs(targets - sources)
    ids[starts], drop_mask = len(forms) + key_indices, np.zeros(len(ids), bool)
    for distance in range(1, MAX_NEGATION_DISTANCE + 1):
        drop_mask[starts[lengths >= distance] + distance] = True
    tokens = replace(
        tokens, surface_forms=forms + new_forms, stems=tokens.stems + new_stems, token_ids=ids
    )
    return replace(tokens.drop_tokens(drop_mask), clause_start_mask=breaks[:-1][~drop_mask])


def keep_yes_or_no(tokens: TokenizedCorpus, drop_words: list[str]) -> TokenizedCorpus:
    """Count a "yes" or "no" that is the first clause of a text without content words."""
    content_counts = tokens.count_by_text(tokens.get_content_mask())
    starts = tokens.offsets[:-1][(content_counts == 0) & (tokens.lengths > 0)]
    starts = starts[np.append(tokens.clause_start_mask, True)[starts + 1]]
    ids, forms, stems = tokens.token_ids.copy(), [*tokens.surface_forms], [*tokens.stems]
    for word_id in np.unique(ids[starts]).tolist():
        if YES_OR_NO.fullmatch(form := forms[word_id]) and form not in map(str.lower, drop_words):
            ids[starts[ids[starts] == word_id]] = len(forms)
            forms.append(form)
            stems.append(form)
    return replace(tokens, surface_forms=forms, stems=stems, token_ids=ids)
