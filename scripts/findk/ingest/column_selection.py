"""Select the text and id columns, from their names and their contents."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import sqrt

from findk.ingest.limits import UnreadableError
from findk.ingest.table import (
    ReadOptions,
    Row,
    Table,
    normalize_value,
    strip_protective_apostrophes,
)
from findk.utils.formatting import format_truncated_list
from findk.utils.strings import match_pattern

TEXT_NAMES = frozenset(
    """text texts body content contents message messages comment comments review reviews abstract
    answer answers response responses feedback description tweet tweets post posts note notes
    document documents sentence sentences verbatim narrative transcript complaint remarks ab
    texte texto testo tekst metin kommentar kommentare antwort antworten nachricht inhalt
    commentaire commentaires réponse réponses avis comentario comentarios respuesta respuestas
    comentário resposta commento risposta opmerking antwoord yorum текст комментарий отзыв ответ
    文本 内容 评论 正文 摘要 评论内容 回答 本文 コメント テキスト 내용 댓글 ข้อความ""".split()  # noqa: SIM905
)
ID_NAMES = frozenset({"id", "key", "nr", "number", "index", "ref", "编号", "序号"})
PERSON_NAMES = frozenset(
    {"name", "names", "author", "authors", "user", "username", "email", "address", "姓名"}
)
OTHER_NAMES = frozenset(
    """title titles headline subject summary question questions label class category group topic
    theme type tags date time timestamp year rating score status source url language country
    datum titel titre título fecha 标题 日期 时间 类别 标签""".split()  # noqa: SIM905
)
COLUMN_NAMES = TEXT_NAMES | ID_NAMES | PERSON_NAMES | OTHER_NAMES
# Thai, Lao, Burmese, Khmer, kana and Han are written without spaces: two characters make a word.
UNSPACED_WORD = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{1,2}"
)
WORD = re.compile(r"[^\W\d_][^\d_@/\\=.:]*")  # not a code, an address or a link
PUNCTUATION = "\"'.,;:!?()[]{}<>*#-“”„‘’«»¿¡…"
# Between the options of a multi-select answer. Some tools put only a space before the next capital.
OPTION_SEPARATOR = re.compile(
    r"[,;|/\\\n\t+&#^~*•·，；、｜┋،؛]|\s[-–]\s|(?<=[a-zß-ÿа-я]) (?=[A-ZÀ-ÞА-Я])"
)
QUESTION_MARKS = ("?", "？", "؟")
PROSE_STOP_WORD_FRACTION = 0.35  # roughly the minimum in running text
STYLE_SAMPLE_CELLS = 150


@dataclass(frozen=True)
class PreferredColumns:
    """Columns to use if the input has them and the settings name none, such as a model's."""

    text_columns: Sequence[str] | None = None
    id_column: str | None = None


def list_preferred_names(options: ReadOptions, preferred_columns: PreferredColumns) -> list[str]:
    """Return the names in `preferred_columns` that `options` do not override."""
    names = [] if options.text_column else list(preferred_columns.text_columns or ())
    if preferred_columns.id_column and not options.id_column:
        names.append(preferred_columns.id_column)
    return names


def apply_preferred_columns(
    table: Table, options: ReadOptions, preferred_columns: PreferredColumns
) -> ReadOptions:
    """Fill the unset columns of `options` with the `preferred_columns` that `table` has.

    The text columns apply all together or not at all.
    """
    text_columns, id_column = preferred_columns.text_columns, preferred_columns.id_column
    if text_columns and not options.text_column and all(map(table.find_column, text_columns)):
        options = replace(options, text_column=text_columns)
    if id_column and not options.id_column and table.find_column(id_column):
        options = replace(options, id_column=id_column)
    return options


def select_id_column(table: Table, options: ReadOptions) -> str | None:
    """Return `options.id_column`, or else a non-blank column of `table` named id, or None."""
    if options.id_column:
        return table.resolve_column(str(options.id_column), "id_column")
    candidates = [name for name in sorted(table.columns, reverse=True) if name.lower() == "id"]
    return next(
        (name for name in candidates if match_pattern(table.columns[name], r"\S").any()), None
    )


def select_text_columns(
    table: Table, options: ReadOptions, id_column: str | None
) -> tuple[list[str], str | None]:
    """Return the text columns of `table` and, if they were detected, the runner-up.

    `id_column` is never detected as text. In findk's own output, protective apostrophes are
    stripped from `table` in place.
    """
    is_findk_output = (
        list(table.columns)[:3] == ["id", "cluster", "silhouette"] and "text" in table.columns
    )
    if is_findk_output and table.metadata["format"] != "parquet":
        for name, cells in table.columns.items():
            table.columns[name] = strip_protective_apostrophes(cells)
    if options.text_column:
        names = [table.resolve_column(str(name), "text_column") for name in options.text_column]
        return list(dict.fromkeys(names)), None
    if table.text_columns:
        return table.text_columns, None
    if is_findk_output or len(table.columns) == 1:
        return ["text"] if is_findk_output else list(table.columns), None
    sample = table.sample_rows()
    sample.pop(id_column or "", None)
    ranked_names = [name for name, _ in rank_columns(sample)]
    if not ranked_names:
        raise UnreadableError(
            f"none of its columns ({format_truncated_list(list(table.columns), 20)}) seems to hold "
            "words. Set text_column to the one that does"
        )
    if max(map(count_words, sample[ranked_names[0]])) <= 2:
        table.warnings.append(
            f"No column holds prose, so the text is {ranked_names[0]!r}, which has only "
            "a word or two a record. If that is wrong, set text_column."
        )
    return ranked_names[:1], ranked_names[1] if len(ranked_names) > 1 else None


def split_name(name: str) -> list[str]:
    """Return the lowercase words of a `name` such as "reviewText" or "review_text"."""
    return re.findall(
        r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize_value(name[:200])).lower()
    )


def has_name_suffix(name: str, known_names: frozenset[str]) -> bool:
    """Whether `name` is short and ends in one of `known_names`, as "Customer comment" does."""
    words = split_name(name)
    return (
        0 < len(words) <= 3 and words[-1] in known_names and not name.rstrip().endswith((".", "!"))
    )


def is_common_name(name: str) -> bool:
    """Whether `name` is one of the common `COLUMN_NAMES`."""
    return normalize_value(name[:200]).strip(" :").lower() in COLUMN_NAMES


def count_words(cell: str) -> int:
    """Estimate the number of words in `cell`, in any script."""
    return len((cell if cell.isascii() else UNSPACED_WORD.sub(" x ", cell)).split())


def rank_columns(sample: dict[str, Row]) -> list[tuple[str, float]]:
    """Return the name and score of each column of `sample` that has words, best first."""
    scores = {
        name: compute_prose_score(cells) * _compute_variety_weight(cells) * _get_name_weight(name)
        for name, cells in sample.items()
    }
    return sorted(
        ((name, score) for name, score in scores.items() if score > 0), key=lambda pair: -pair[1]
    )


def compute_prose_score(cells: Row) -> float:
    """Score the amount of running text in `cells`.

    Each distinct cell counts once, so a fixed choice scores low however long it is. The score
    grows with the square root of the length and the square of the stop word fraction, so an
    abstract outranks a list of references.
    """
    distinct_cells = [cell for cell in dict.fromkeys(cells) if cell.strip()]
    style_sample = " ".join(
        distinct_cells[:: len(distinct_cells) // STYLE_SAMPLE_CELLS + 1]
    ).lower()
    spaced_text, unspaced_count = (
        (style_sample, 0) if style_sample.isascii() else UNSPACED_WORD.subn(" ", style_sample)
    )
    token_counts = Counter(token.strip(PUNCTUATION) for token in spaced_text.split())
    del token_counts[""]
    word_counts = {
        token: frequency for token, frequency in token_counts.items() if WORD.fullmatch(token)
    }
    if not word_counts and not unspaced_count:
        return 0.0
    token_total = token_counts.total() + unspaced_count
    stop_word_count = max(
        sum(word_counts[word] for word in stop_words & word_counts.keys())
        for stop_words in _load_stop_word_lists()
    )
    stop_word_fraction = min(
        (stop_word_count + PROSE_STOP_WORD_FRACTION * unspaced_count) / token_total,
        PROSE_STOP_WORD_FRACTION,
    )
    word_fraction = (sum(word_counts.values()) + unspaced_count) / token_total
    length_score = sum(sqrt(count_words(cell) - 0.75) for cell in distinct_cells)
    return length_score * word_fraction**2 * (0.15 + stop_word_fraction) ** 2


def _compute_variety_weight(cells: Row) -> float:
    """Return 1 for free text, and nearly 0 if `cells` only combine a few fixed options."""
    distinct_cells = list(dict.fromkeys(cells))
    parts = [
        part.strip(PUNCTUATION + " ")
        for cell in distinct_cells[:: len(distinct_cells) // STYLE_SAMPLE_CELLS + 1]
        for part in OPTION_SEPARATOR.split(cell)
    ]
    distinct_fraction = sum(map(len, set(parts))) / max(sum(map(len, parts)), 1)
    return min(2 * distinct_fraction, 1) ** 2


def _get_name_weight(name: str) -> float:
    if has_name_suffix(name, PERSON_NAMES):
        return 0.05
    if name.lower() == "text":
        return 6
    return 3 if has_name_suffix(name, TEXT_NAMES) or name.endswith(QUESTION_MARKS) else 1


@cache
def _load_stop_word_lists() -> list[set[str]]:
    from stop_words import AVAILABLE_LANGUAGES, get_stop_words

    # Single letters would make authors' initials look like prose.
    return [
        {word for word in get_stop_words(name) if len(word) > 1} for name in AVAILABLE_LANGUAGES
    ]
