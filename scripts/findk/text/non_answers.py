"""Recognise the texts that only stand in for an answer, by their whole wording.

Repetition is no evidence: fifty answers of "Price" are real data. So are "no complaints" and
"nothing works".
"""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from findk.utils.strings import erase_pattern, match_pattern

PADDING = r"[\s\pZ\pP\pS]*"
FIELD = r"(?:abstract|summary|description|text|content|comment|answer|response|title|message)s?"
MISSING = r"(?:available|applicable|provided|given|found|entered|specified)"
NEGATION = r"(?:no|not|non|nicht|keine?|pas|aucune?|sans|sin|sem|não|geen|niet|nessuna?)"
ABSENT = (
    r"(?:dispon[ií]\pL+|verfügbar|vorhanden|angabe|beschikbaar|r[eé]sum\pL+|[ck]omm?entaa?r\pL*"
    "|listed|recorded|supplied)"
)
# What databases and exports put for a missing text.
PLACEHOLDER = "(?i)^[\\s\\pP\\pS]*(?:{})[\\s\\pP\\pS]*$".format(
    "|".join(
        [
            r"n[/.]?\s?a|nan|null|none|nil|undefined|tbd|k\.\s?a|keine angaben?|sans objet",
            rf"no {FIELD}(?: is| was)?(?: {MISSING})?(?: for this \w+)?",
            rf"(?:{FIELD} (?:is )?)?(?:not |un){MISSING}",
            r"this \w+ (?:has no|does not have an) abstract",
            r"[\[<(]\s*(?:deleted|removed|redacted|blank|empty|(?:media|image|video) omitted)",
            rf"\[(?:\pL+ ){{0,3}}{NEGATION}(?: \pL+){{0,2}} (?:{FIELD}|{MISSING}|{ABSENT})\.?\]",
        ]
    )
)

# What survey tools and respondents put. A space stands for any gap or none, and accents are free.
REMARK = "(comments?|answers?|response|reply|opinion|feedback|remarks?|suggestions?|ideas?|clue)"
FOR_NOW = "( (really|at all|at (this|the) (time|moment|point|stage)|right now|for now|so far))?"
NON_ANSWER_PATTERNS = {
    "tools": r"n a|not applicable|dk|dk na|dk rf|refused|refusal|unanswered|unknown"
    "|declined to (answer|respond|reply|say|state|comment|disclose|specify)"
    "|((respondent|user|question) )?skip(ped)?( (this |the )?question)?|not (answered|asked|stated)"
    "|(left )?blank|(system|user) missing|missing (value|data|answer)|no data|inapplicable"
    "|(image|video|audio|sticker|gif|document) omitted|(this message was|you) deleted"
    "( this message)?|x{2,}|-[1-9]|-?(66|77|88|9[789]|99[789]|999[789])|-?9{5,}|#(name|value|ref)",
    "en": "(i )?(did not|didn t|do not|don t|((would|d) )?(prefer|rather) not|choose not|decline"
    "|refused?)( (wish|want))?( to)? (answer|respond|say|comment|disclose)"
    f"|(i have )?no( (further|other|more|additional))? {REMARK}( to (add|make))?{FOR_NOW}"
    "|(absolutely |i have )?(nothing|none)( (else|more|further|much|really))?( (to (add|say|report)"
    f"|in particular|specific|(that )?(comes to mind|i can think of)))?{FOR_NOW}"
    f"|(i )?(really )?(do not|don t) (really )?know{FOR_NOW}|idk|dunno|(i a?m )?(not |un)sure"
    f"|(i )?(can t|can not) think of any(thing)?( else)?{FOR_NOW}|not (really|a thing)"
    "|not that i can think of|no thank(s| you)|does not apply|(see|(same )?as) above",
    "de": "k a|keine?( weiteren?)?( (angaben?|antwort|ahnung|kommentare?|anmerkungen|meinung))?"
    "|(ich )?wei(ß|ss)( (ich|es))? nicht|(gar )?nichts|nix|entf(ä|ae)llt|(ü|ue)bersprungen"
    "|nicht (beantwortet|zutreffend)|trifft nicht zu|(mir fällt|fällt mir) nichts ein",
    "fr": "rien( (à (dire|signaler|ajouter)|de (spécial|particulier)))?|r a s|nsp|néant"
    "|(je )?(ne )?sais pas|aucune?( (idée|commentaire|remarque|réponse|avis))?|non concernée?"
    "|(sans|pas d e?) (réponse|commentaires?|avis|opinion|idée)|ne (sait|se prononce) pas"
    "|non (renseigné|applicable)",
    "es": "nada( (más|mais|que (decir|añadir|agregar)|a (declarar|acrescentar|dizer)))?"
    "|ningun[oa]|ningún comentario|no (lo )?sé|no (sabe|contesta|contestó|responde|aplica)"
    "|ns n[cr]|sin (comentarios?|respuesta)|ni idea|prefiero no (contestar|responder|decirlo)",
    "pt": "nenhuma?|não (sei|sabe|respondeu|se aplica)|sem (comentários?|resposta|opinião)"
    "|prefiro não (responder|dizer)",
    "it": "(niente|nulla)( da (dire|aggiungere|segnalare))?|nessun[oa]?( (commento|risposta))?"
    "|non (lo )?(so|saprei|sa|risponde)|non applicabile",
    "nl": "niets|niks|geen( (idee|mening|antwoord|commentaar|opmerkingen))?|n v t"
    "|(ik )?weet( (ik|het))? niet|niet van toepassing",
    "sv, da, no": "vet (ej|inte|ikke)|ved ikke|ingenting|intet|inge[nt]( (kommentar(er)?|svar))?",
    "fi": "en (osaa sanoa|tiedä)|eos|ei (mitään|kommentteja|kommentoitavaa|vastausta)",
    "pl": "nie (wiem|dotyczy|mam (zdania|uwag))|brak( (odpowiedzi|uwag|zdania|danych))?|nic",
    "cs, sk, hu, ro": "nevím|neviem|bez (komentáře|odpovědi)|nem tudom|semmi|nincs válasz"
    "|nu (ș|ş)tiu|nimic",
    "tr": "(yorum|fikrim|cevap|yanıt) yok|yok|bilmiyorum|hiçbir şey",
    "ru, uk": "(я )?не знаю|ничего|нічого|нет (ответа|комментариев|данных)|без комментариев"
    "|затрудняюсь( ответить)?|без коментарів|немає відповіді|важко (сказати|відповісти)",
    "id, vi": "tidak (ada|tahu|menjawab)( komentar)?|tiada|không (có|biết)( (gì|ý kiến))?",
    "ar, he, hi, th": "لا (أعرف|اعرف|أعلم|اعلم|يوجد|شيء|شئ|تعليق)|לא יודעת?|אין (תגובה|הערות)"
    "|पता नहीं|कुछ नहीं|कोई टिप्पणी नहीं|ไม่(มี|ทราบ|รู้|ระบุ)(ความคิดเห็น)?",
    "zh": "([暂暫][时時]?)?(无|無|[没沒]有?)(意[见見]|建[议議]|[评評][论論]|回答|可奉告)?了?|空"
    "|不(知道|清楚|[适適]用)|未(填[写寫]?|回答|作答)|跳[过過]"
    "|此用户(没有|未)填写(评价|评论)(内容)?",
    "ja": "(特に|とくに)?(なし|無し|ない|ありません)(です)?|[わ分]から(ない|ないです)"
    "|[わ分]かりません|[無未]回答|該当なし|ノーコメント",
    "ko": "(특별히 |의견 |해당 (사항 )?)?(없음|없다|없습니다|없어요)|모름|무응답"
    "|(잘 )?모르겠(다|음|어요|습니다)",
}
GAP = r"[\s\x{a0},.;:!/'’`´()=_–-]*"


def is_non_answer(texts: pa.Array) -> np.ndarray:
    """Return a mask of the `texts` that are placeholders, or consist of non-answer phrases."""
    return match_pattern(texts, PLACEHOLDER) | match_phrases(texts, [*NON_ANSWER_PATTERNS.values()])


def match_phrases(texts: pa.Array, phrases: list[str]) -> np.ndarray:
    """Return a mask of the `texts` of only `phrases`, after any code: "98 = Don't know"."""
    phrase = re.sub("[à-ž]", _make_accent_optional, "|".join(phrases)).replace(" ", GAP)
    prefix = rf"(?:-?\d{{1,4}}\s*[=.:)–-]\s*|-\d{{1,4}} |(?:no|sorry)[,.]{GAP})?"
    suffix = rf"(?:{GAP}(?:sorry|thanks|thank you))?"
    pattern = rf"(?i)^{PADDING}{prefix}(?:(?:{phrase})(?:[\s,.;/-]+|{suffix}{PADDING}$))+$"
    return match_pattern(texts, pattern)


def is_listed(texts: pa.Array, listed: pa.Array) -> np.ndarray:
    """Return a mask of the `texts` in `listed`, ignoring case, spacing and outer punctuation."""
    keys = _normalize_for_matching(listed)
    return np.asarray(pc.is_in(_normalize_for_matching(texts), keys.filter(pc.not_equal(keys, ""))))


def _normalize_for_matching(texts: pa.Array) -> pa.Array:
    mark = r"[\pM\x{ff9e}\x{ff9f}]"  # NFKC takes quadratic time on a long run of these
    texts = pc.replace_substring_regex(texts, f"({mark}{{30}}){mark}+", r"\1")
    stripped = erase_pattern(pc.utf8_normalize(texts, "NFKC"), f"^{PADDING}|{PADDING}$")
    folded = pc.utf8_lower(pc.utf8_upper(stripped))
    folded = pc.replace_substring(pc.replace_substring(folded, "’", "'"), "ß", "ss")
    return pc.replace_substring_regex(folded, r"\s+", "")


def _make_accent_optional(letter: re.Match[str]) -> str:
    return rf"(?:{letter[0]}|{unicodedata.normalize('NFD', letter[0])[0]}[\x{{300}}-\x{{36f}}]?)"
