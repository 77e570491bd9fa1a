"""Blank out what frames a text and is not its subject: greetings, labels, stamps and notices.

They are overwritten with spaces, which preserves offsets. Each kind has an RE2 prefilter and a
Python pattern, whose repetitions are bounded to keep its time linear.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache

import regex

from findk.text.markup import RewriteRule

# These two start with a character, which is far quicker to find than a position is to test.
LINE_START = r"\n[ \t>\u200e]{0,40}+\K"
SENTENCE_START = r"[\n。！？.!?][\"”')\]]?[ \t]{0,40}+\K"
LINE_END = r"(?=[ \t\r]{0,40}+(?:\n|$))"
NAME = r"\p{Lu}[\p{L}'’.-]{0,24}+"
NAMES = rf"{NAME}(?: (?:(?:van|von|de|der|da) )?{NAME}){{0,3}}"

MACRO = "color|noformat|code|quote|panel|anchor|expand|info|note|warning"
IMAGE_SUFFIX = "(?i:png|jpe?g|gif|bmp|svg|webp|mov|mp4)"
FORUM = "quote|url|img|code|color|size|font|list|spoiler"
WIKI = (
    rf"\{{(?:{MACRO})(?::[^{{}}\n]{{0,200}})?\}}|(?<![^\s}}])(?:h[1-6]|bq)\.(?= )"  # Jira
    rf"|![^\s!|][^!|\n]{{0,200}}\.{IMAGE_SUFFIX}(?:\|[^!\n]{{0,200}})?!|\|smart-(?:link|card)\]"
    r"|\[(?:[~^]|cid:|image: )[^\[\]\n]{1,200}\]"
    r"|!\[[^\[\]\n]{0,200}\](?=\()|```[a-z]{1,12}(?=\r?\n)"  # Markdown
    rf"|\[/?(?:{FORUM})(?:=[^\[\]\n]{{0,200}})?\]"
    r"|<[@#][A-Z0-9]{3,20}(?:\|[^<>\n]{0,80})?>|(?<!\S):[a-z][a-z_]{2,30}:(?!\S)"  # Slack
)
WIKI_PREFILTER = (
    rf"\{{(?:{MACRO})[:}}]|\b(?:h[1-6]|bq)\. |\.{IMAGE_SUFFIX}[|!]|\|smart-|\[/(?:{FORUM})\]"
    r"|\[(?:~[a-z]|\^[\w .()-]+\.\w+\]|cid:|image: )|!\[[\w .-]*\]\(|```[a-z]+\r?\n"
    r"|<[@#][A-Z0-9]{3,}[|>]|(?:^|\s):[a-z_]{3,}:"
)
HTML_BREAK = r"(?i:<br ?/?>|</(?:p|div|li|h[1-6])>)"

TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d{1,3})?Z?)?" + "(?:[ \u202f]?(?i:[ap][.]? ?m\\b[.]?))?"
MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
DAY = rf"(?:\d{{1,4}}[./-]\d\d?[./-]\d{{1,4}}|(?:{MONTH} \d\d?|\d\d? {MONTH})(?:,? \d{{4}})?)"
DATE = rf"{DAY}(?:T|,? (?:(?:at|à|um) )?)"
STAMP = rf"[\[(](?:{DATE})?{TIME}[\])]"
SENDER = rf"(?:{NAMES}(?: \d{{1,12}})?|[\w.~-]{{1,24}}|\+[\d ()-]{{7,20}})(?: \(\w+\))?:(?!\S)"
CHAT = (
    rf"{LINE_START}(?:(?:{DATE}{TIME} -|\[{DATE}{TIME}\]) [^:\n]{{1,40}}:(?!\S)"
    rf"|{TIME}(?: [-–|])?\s{{1,3}}(?:From [^:\n]{{1,80}}:|{SENDER})"
    rf"|{NAMES}(?:  +|, | [-–—] ){TIME}{LINE_END}|{STAMP}(?!(?: [-–|])?\s{{1,3}}{SENDER}))"
    rf"|(?:{STAMP}|\b{DATE}{TIME})(?: [-–|])?\s{{1,3}}{SENDER}"
    rf"|{SENTENCE_START}(?:{NAMES}|\w{{1,24}}) {{1,2}}{STAMP}(?::|{LINE_END})"
)
CHAT_PREFILTER = (
    rf"(?m)^\W*{STAMP}|{STAMP}(?::|\s*$)|[a-z](?:  +|, | [-–—] ){TIME}\s*$"
    rf"|(?:^[ \t]*{TIME}|{DATE}{TIME}|{STAMP})\s[^:\n]+:(?:\s|$)"
)
ROLE = (
    "(?i:agent|customer|visitor|caller|operator|bot|interviewer|interviewee|respondent|moderator"
    r"|(?:speaker|participant) ?\d\d?):"
)
TURN = rf"{LINE_START}({NAMES}):(?= )"
TURN_PREFILTER = r"\n[A-ZÀ-Þ][^\s:]*(?: [A-ZÀ-Þ][^\s:]*)*: "

FROM = "(?:From|Von|De) ?:"
HEADER = "(?:Sent|Date|To|Cc|Gesendet|An|Envoyé|À|Enviado|Para) ?:"
FORWARDED = "-- ?(?:Original Message|Forwarded message|Ursprüngliche Nachricht)"
WROTE = r"(?:wrote|schrieb[^\n:]{0,80}|a écrit ?|escribió):"
MAIL = (
    rf"{LINE_START}(?:-{{0,20}}{FORWARDED} ?-*"
    rf"|(?:On|Am|Le|El) (?=[^\n]{{0,40}}\d:\d\d)[^\n]{{5,160}}?\s{WROTE}"
    rf"|{FROM}[^\n]{{0,200}}(?:\n[ >]{{0,9}}{HEADER}[^\n]{{0,400}}){{2,5}}"
    r"(?:\n[ >]{0,9}(?:Subject|Betreff|Objet|Asunto) ?:)?)"
)
MAIL_PREFILTER = rf"{FORWARDED}|(?:On|Am|Le|El) .*\d:\d\d.*\s{WROTE}|{FROM}.*\n[ >]*{HEADER}"
# RFC 3676 marks quotes with ">" and signatures with "-- ". ">5 hours" is a comparison.
QUOTE_START = r" {0,3}>(?! ?[\d=<$£€]|[._]<)"
QUOTE = rf"\n\K{QUOTE_START}[^\n]*+(?:\n {{0,3}}>[^\n]*+)*+"
ATTRIBUTION_CUE = (
    r"\b(?:wr[io]tes?|schrieb|écrit|escribió|escreveu|scritto|schreef|skrev|kirjoitti|napisał|pisze"
    r"|napsal|írta|yazdı|пишет|написал|писал|Quoting)|写道|寫道|작성|\d:\d\d|\d{4}[-/年]\d"
)
ATTRIBUTION = (
    r"\n\K(?:(?:On|Am|Le|El|Il|Op|Em) (?=[^\n]{0,40}\d{4})[^\n]{5,120}+(?<![:.!?]\r?)\n)?"
    rf"(?=[^\n]{{1,200}}+(?<=[:：]\s{{0,3}})\s{{0,9}}\n{QUOTE_START})"
    rf"(?=[^\n]{{0,200}}?(?:{ATTRIBUTION_CUE}))[^\n]++"
)
# Outlook quotes without ">", below a header. What is forwarded is the message's subject.
UNMARKED_QUOTE = rf"{MAIL}(?s:.*)"
FORWARDING = r"(?i)\b(?:forward(?:ed message|ing)|fyi|see below|weitergeleitete|transféré)\b"
DELIMITED_SIGNATURE = (
    r"\n\K(?:-- \r?(?:\n(?!>)[^\n]{0,200}+){1,15}+"
    r"|--\r?(?:\n(?!>)[^\n]{0,80}+(?<!\b\p{Ll}{2,20}[.!?]\r?)){1,6}+)(?=\n>|\s{0,80}$)"
)

SALUTATION = (
    "(?i:hi|hello|hey|hiya|dear|greetings|good (?:morning|afternoon|evening|day)"
    "|to whom it may concern|hallo|guten (?:tag|morgen|abend)|sehr geehrter?|lieber?|moin|bonjour"
    "|bonsoir|salut|hola|buen[oa]s (?:d[ií]as|tardes|noches)|estimad[oa]s?|olá|bom dia"
    "|boa (?:tarde|noite)|prezad[oa]s?|ciao|buongiorno|buonasera|gentile|geachte|goedemorgen"
    "|goedemiddag|hoi|hej|dzień dobry|здравствуйте|добрый день|привет)"
)
ADDRESSEE = (
    "(?i:all|there|team|everyone|everybody|guys|folks|support|customer|services?|sirs?|madam|or"
    "|and|colleagues|help ?desk|again|zusammen|und|liebes|à tous|a todos|a tutti|heer|mevrouw)"
)
GREETING = (
    rf"{LINE_START}(?:{SALUTATION}(?:,?[ /](?:{ADDRESSEE}\b|{NAME})){{0,4}}?"
    rf"(?: ?[,!]| [-–](?= )|(?<={ADDRESSEE}|{SALUTATION})[.:]|(?<=Dear [^\n]{{1,40}}):|"
    rf":?{LINE_END})"
    rf"(?: {NAME}(?:[,!]|{LINE_END}))?"
    r"|(?i:(?:hi|hello|hey)(?: (?:there|team|all|guys)\b"
    r"|(?= (?:i|we|my|our|can|could|please|the)\b)))"
    r"|(?:尊敬的\w{1,8}[，,：:]?)?[您你]好[，,！!：:。])"
    r"(?:\s{0,9}(?i:(?:i )?hope (?:this \w+ finds you|you(?: are|['’]re)(?: doing)?) well)[.,!]?)?"
)
GREETING_PREFILTER = rf"(?:^|\n)[ \t>]*(?:{SALUTATION}(?:[^a-z]|$)|[您你]好|尊敬的)"

VALEDICTION = (
    r"(?i:(?:(?:many )?thanks|thank you)(?: (?:so|very) much| a lot| again)?(?: in advance)?"
    r"(?: for (?:your|any|the) (?:help|time|assistance|support))?(?: (?:and|&)(?: \w+)? regards)?"
    "|(?:thank(?:s| you),? and )?have a (?:nice|good|great) (?:day|weekend)|br,"
    "|(?:with )?(?:(?:kind|best|warm)(?:est)? )?regards|best wishes|all the best|best,|cheers"
    "|(?:yours )?(?:sincerely|faithfully)(?: yours)?|yours truly|respectfully|thx"
    "|(?:mit )?(?:freundlichen?|besten?|viele|liebe) gr(?:ü|ue)(?:ß|ss)en?|gru(?:ß|ss)|mfg"
    "|(?:vielen dank|danke)(?: im voraus)?|(?:bien )?cordialement|merci(?: d['’]avance| beaucoup)?"
    "|(?:un saludo|saludos)(?: cordiales)?|atentamente|(?:muchas )?gracias|atenciosamente"
    "|obrigad[oa]|(?:cordiali|distinti) saluti|grazie|met vriendelijke groet(?:en)?"
    "|med (?:vänlig hälsning|venlig hilsen|vennlig hilsen)|pozdrawiam|с уважением|спасибо"
    "|谢谢|謝謝)[,.!！。]{0,3}"
)
# A line of a signature is short, and is no sentence: it has no two small words in a row.
SIGNATURE = (
    r"\s{1,9}+(?![^\n]{0,60}?\b\p{Ll}{1,20} \p{Ll})(?![-*•] )"
    r"(?![^\n]{0,60}?\p{Lo}{5})[^\n]{1,60}+(?<![?。]|\b\p{Ll}{2,20}[.!]\s?)(?=\n|$)"
)
SIGN_OFF = (
    rf"(?:{SENTENCE_START}|, \K(?=[Tt]h)| \K(?=Thank|Kind |Best [Rr]|Regards))"
    rf"(?=\w)(?<=\w\W{{1,60}}){VALEDICTION}"
    rf"(?:{LINE_END}(?:{SIGNATURE}){{0,6}}"
    rf"|(?<=(?i:regards|sincerely),?){SIGNATURE.replace('60', '150')}"  # its lines run together
    rf"|(?:[ -]{{1,9}}{NAMES}(?:, {NAMES}){{0,2}}|(?<=,) \w{{1,12}})?\s{{0,80}}$)"
)
SIGN_OFF_PREFILTER = (
    rf"[.,!?\n。！？]\W*{VALEDICTION}(?:[ \t\r]*(?:\n|$)|[ -]+(?:[^a-z].*|\w+)\s*$)"
    r"|[a-z] (?:Thank|Kind [Rr]|Best [Rr]|Regards)"
)
DEVICE = (
    r"(?:Sent from my (?:iP\w+|Android|Samsung|Galaxy|BlackBerry)(?: \w+){0,2}"
    r"|Get Outlook for \w+|Von meinem \w+ gesendet|Envoyé de mon \w+)\.?"
)

YEAR = r"(?:19|20)\d\d\b"
COPYRIGHT_CLAIM = rf"(?:(?:Crown )?Copyright:? ?)?(?:[©Ⓒⓒ] ?|(?:Ó|\([cC]\)) ?(?:{YEAR}|The Au))"
COPYRIGHT_CLAIM += rf"|Copyright:? {YEAR}"
NOTICE = r"This is an open.access article|This article is protected by|\(Psyc(?i:info) D"
COMPANY_SUFFIX = r"(?:Ltd|Inc|LLC|B\.V|GmbH|AG|IEEE|Society|Authors?\b(?:\(s\))?)\.?"
RESERVED = r"(?i:all rights reserved)|\[ABSTRACT FROM (?:AUTHOR|PUBLISHER)\]"
COPYRIGHT = (
    rf"{SENTENCE_START}(?!(?=\([cC]\))(?<=\([bB]\)(?s:.{{0,2000}}?)))"  # not in a lettered list
    rf"(?:(?={COPYRIGHT_CLAIM}|{NOTICE})(?<=[.!?。]\W{{0,9}})(?s:.{{0,320}}+)$"
    rf"|Published by (?:{NAME},? ){{1,4}}{COMPANY_SUFFIX}(?=\s{{0,9}}(?:$|{RESERVED}))"
    rf"|(?:{COPYRIGHT_CLAIM})(?:[^\n.]{{0,80}}?\b{COMPANY_SUFFIX}|[^\n]{{0,120}}?(?:\w\w\.|(?=\n)))"
    rf"|(?:{RESERVED})(?:(?<=\])(?s:.{{0,900}}+)$|\.)?)|[©Ⓒⓒ] ?{YEAR}[^\n]{{0,80}}+$"
)

SECTION = (
    "(?i:background|introduction|context|importance|rationale|objectives?|aims?|purpose|hypothesis"
    "|(?:study |research )?design|settings?|participants|patients|subjects|materials?|methods?"
    "|methodology|approach|interventions?|exposures?|measurements|data sources|measures"
    "|(?:main |primary )?outcomes?(?: measures?)?|(?:main |key |principal )?(?:results?|findings)"
    "|discussion|conclusions?|interpretation|significance|relevance|(?:research )?limitations"
    "|(?:practical |social )?implications|originality|value|funding|(?:trial )?registration"
    "|key ?words|summary|abstract|level of evidence|case (?:presentation|report)"
    "|hintergrund|ziele?|methoden?|methodik|ergebnisse|schlussfolgerung(?:en)?|fazit|objectifs?"
    "|méthodes?|résultats|introducción|objetivos?|métodos?|resultados|conclusi(?:ón|ones)"
    "|introdução|conclus(?:ão|ões))"
)
SECTIONS = rf"(?=\p{{Lu}}){SECTION}(?:(?:(?i:,? and )|, | & |/){SECTION}){{0,3}}(?:\([sS]\))?"
LABEL = (
    rf"{SENTENCE_START}{SECTIONS}(?:(?<=\p{{Lu}})\b[.:]?| ?[:.–—]| -"
    r"|(?<!\p{Lu})(?=\s{0,3}\p{Lu}[\p{Ll} ]|\r?\n))"
    rf"| \K{SECTIONS}:|[。\s]\K[【\[]?(?:背景|目的|方法|[结結][果论論])[】\]:： ]"
)
OTHER_LABEL = rf"{SENTENCE_START}[A-Z][A-Z ,/&'’()-]{{5,60}}:"
HEADING = r"^\s*(?:Abstract ?[:.—\r\n]|ABSTRACT\b:?)"
LABEL_PREFILTER = (
    r"(?:Results?|Conclusions?|Findings|Methods?|Ergebnisse|R[eé]sulta[dt]o?s)(?:\(s\))?"
    r"(?: ?[:.–—-]|\s*[A-Z\n])|RESULT|CONCLUS|METHOD|FINDINGS|[结結][果论論][】\]:： ]"
)

_compile_pattern = cache(regex.compile)  # when first needed, as most corpora need few of them


def build_blanker(pattern: str) -> Callable[[str], str]:
    return lambda text: _compile_pattern(pattern).sub(
        lambda match: " " * len(match[0]), "\n" + text
    )[1:]


def _blank_quotes(text: str) -> str:
    """A message that is nothing but a quote keeps it."""
    text = build_blanker(ATTRIBUTION)(text)
    reply = build_blanker(QUOTE)(text)
    if not _compile_pattern(FORWARDING).search(reply):
        reply = build_blanker(UNMARKED_QUOTE)(reply)
    return reply if any(map(str.isalpha, reply)) else text


def _blank_speakers(text: str) -> str:
    """Where several names keep opening lines, they are those of speakers."""
    turns = Counter(_compile_pattern(TURN).findall("\n" + text))
    return build_blanker(TURN)(text) if turns.total() >= 1.5 * len(turns) > 2 else text


def _blank_section_labels(text: str) -> str:
    """One such word alone may be the subject, as in "Results: never came"."""
    is_structured = len(_compile_pattern(LABEL).findall("\n" + text)) > 1
    return build_blanker(f"{OTHER_LABEL}|{LABEL}")(text) if is_structured else text


def _convert_html_breaks(text: str) -> str:
    return _compile_pattern(HTML_BREAK).sub(lambda tag: "\n".rjust(len(tag[0])), text)


TAG_RULES = [
    RewriteRule(WIKI_PREFILTER, build_blanker(WIKI)),
    RewriteRule(HTML_BREAK, _convert_html_breaks),
]
COPYRIGHT_RULE = RewriteRule(
    f"{COPYRIGHT_CLAIM}|{NOTICE}|{RESERVED}|Published by ", build_blanker(COPYRIGHT)
)
REPLY_RULES = [
    RewriteRule(r"\n-- ?\r?\n", build_blanker(DELIMITED_SIGNATURE)),
    RewriteRule(rf"(?:^|\n) *>|{MAIL_PREFILTER}", _blank_quotes),
]
FRAMING_RULES = [
    RewriteRule(MAIL_PREFILTER, build_blanker(MAIL)),
    RewriteRule(CHAT_PREFILTER, build_blanker(CHAT)),
    RewriteRule(ROLE, build_blanker(SENTENCE_START + ROLE)),
    RewriteRule(TURN_PREFILTER, _blank_speakers),
    RewriteRule(DEVICE, build_blanker(DEVICE + LINE_END)),
    RewriteRule(GREETING_PREFILTER, build_blanker(GREETING)),
    RewriteRule(SIGN_OFF_PREFILTER, build_blanker(SIGN_OFF)),
    COPYRIGHT_RULE,
    RewriteRule(LABEL_PREFILTER, _blank_section_labels),
    RewriteRule(HEADING, build_blanker(HEADING)),
]
