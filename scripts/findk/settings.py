"""Every setting, once: its type, its default and its help. Values may arrive as text."""

import codecs
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

MAX_K = 1000
UNSHARED = {"output", "new_input", "bundle", "reproduces"}  # no result depends on these


def _parse_null(value: Any) -> Any:
    return None if isinstance(value, str) and value in ("", "null", "None") else value


def _parse_list(value: Any) -> Any:
    """One bare value, or nothing, may stand for a list."""
    if _parse_null(value) is None:
        return []
    return (
        [value]
        if isinstance(value, str | Mapping) or not isinstance(value, Iterable)
        else list(value)
    )


def _to_lowercase(value: Any) -> str:
    return str(value).lower()


def _parse_frequency(value: Any) -> int | float | None:
    if _parse_null(value) is None:
        return None
    if re.fullmatch(r"[1-9]\d*", str(value)):
        return int(value)
    if re.fullmatch(r"\d*\.?\d+(e-\d+)?", str(value)) and float(value) <= 1:
        return float(value)
    raise ValueError("a count of texts (1 or more) or a share of them (0.0 to 1.0)")


def _parse_ngram_range(value: Any) -> list[int]:
    bounds = re.findall(r"-?[\d.]+", str(value))
    if len(bounds) != 2 or not set(bounds) <= set("12345") or bounds[0] > bounds[1]:
        raise ValueError("two numbers from 1 to 5, the smaller first, such as [1, 2]")
    return [int(bound) for bound in bounds]


def _parse_languages(value: Any) -> str | list[str]:
    entries = [
        "no" if code is False else str(code) for code in _parse_list(value)
    ]  # YAML reads no as false
    codes = " ".join(entries).lower().replace(",", " ").split()
    if codes in ([], ["auto"]):
        return "auto"
    if not all(re.fullmatch("[a-z]{2}", code) for code in codes):
        raise ValueError("auto, a two-letter ISO 639-1 code such as en, or a list of them")
    return list(dict.fromkeys(codes))


def _parse_encoding(value: Any) -> str | None:
    try:
        return _parse_null(value) and codecs.lookup(str(value)) and value
    except LookupError:
        raise ValueError("the name of an encoding, such as utf-8, utf-16 or cp1252") from None


def _parse_sheet(value: Any) -> Any:
    return int(value) if re.fullmatch(r"[1-9]\d*", str(value)) else _parse_null(value)


def _parse_meaning(value: Any) -> str:
    if _to_lowercase(value) in ("none", "false", "no", "off"):
        return "none" if value is not None else "auto"
    return "auto" if _to_lowercase(value) in ("auto", "null", "") else str(value)


def _parse_files(value: Any) -> str | list[str] | None:
    """One file stays a plain string, as configs have always held it."""
    files = [str(file) if isinstance(file, Path) else file for file in _parse_list(value)]
    if not all(file and isinstance(file, str | int) for file in files):
        raise ValueError("a file, or a list of files such as [first.csv, second.csv]")
    return list(map(str, files)) if len(files) > 1 else str(files[0]) if files else None


def _validate_theme_name(value: str) -> str:
    if not value.strip() or " | " in value:
        raise ValueError("names that are not blank and have no ' | ', which separates themes")
    return value


def _validate_directory(value: Any) -> str:
    if not value or set(str(value)) & set("{}"):
        raise ValueError("a folder's name, without { or }, which Snakemake reserves")
    return str(value)


Nullable, Lowercased = BeforeValidator(_parse_null), BeforeValidator(_to_lowercase)
OptionalString = Annotated[str | None, Nullable]
OptionalInteger = Annotated[int | None, Nullable]
StringList = Annotated[list[str], BeforeValidator(_parse_list)]
NullAsEmpty = BeforeValidator(lambda value: _parse_null(value) or {})
DocumentFrequency = Annotated[int | float | None, BeforeValidator(_parse_frequency)]
Languages = Annotated[Literal["auto"] | list[str], BeforeValidator(_parse_languages)]
Unit = Annotated[Literal["text", "paragraph", "sentence"], Lowercased]


def define_setting(
    default: Any, description: str = "", minimum: int | None = None, maximum: int | None = None
) -> Any:
    return Field(default, description=description, ge=minimum, le=maximum)


class SettingsSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class IngestSettings(SettingsSection):
    sheet: Annotated[int | str | None, BeforeValidator(_parse_sheet)] = define_setting(
        None, "a workbook's sheet, by name or number; null takes the one with the most prose"
    )
    separator: OptionalString = define_setting(
        None, 'such as ";" or tab; none reads each line as one text'
    )
    header_row: OptionalInteger = define_setting(
        None, "the row that names the columns, from 1; 0 if there is none", 0, 10_000
    )
    header_rows: OptionalInteger = define_setting(
        None, "how many rows the header takes up; survey exports have two or three", 1, 10
    )
    filter_column: OptionalString = define_setting(
        None, "keep only the records whose value in this column..."
    )
    filter_values: StringList = define_setting([], "...is one of these")


class CleanSettings(SettingsSection):
    markup: bool = define_setting(True, "drop URLs, tags, greetings and such; repair damaged text")
    boilerplate: bool = define_setting(
        True, "drop footers and other passages that recur in many texts"
    )
    placeholders: bool = define_setting(True, 'set aside texts such as "N/A" and "Did not answer"')
    non_answers: StringList = define_setting(
        [], "more texts to set aside: a list, or a file with one a line"
    )
    lowercase: bool = define_setting(True)
    punctuation: bool = define_setting(
        True, "drop punctuation; false keeps it as part of the words"
    )
    punctuation_splits: bool = define_setting(True, '"e-mail" gives two words; false gives "email"')
    digits: bool = define_setting(True, "drop digits")
    stop_words: bool = define_setting(True, "drop each language's commonest words")
    whitespace: bool = define_setting(
        True, "any run of white space is one gap; false splits at plain spaces only"
    )
    stem: bool = define_setting(True, 'count "battery" and "batteries" as one term')
    tokenizer: Annotated[Literal["words", "sklearn"], Lowercased] = define_setting(
        "words", "words, or sklearn for scikit-learn's default token pattern"
    )
    min_word_length: int = define_setting(2, "", 1, 20)
    drop_words: StringList = define_setting(
        [], "your own stop words: a list, or a file with one word a line"
    )
    keep_words: StringList = define_setting([], "words never to drop, given the same way")


WORD_LISTS = ("non_answers", "drop_words", "keep_words")  # each may be given as a file


class TfidfSettings(SettingsSection):
    fold_duplicates: bool = define_setting(
        True, "fit on distinct texts; copies inherit their cluster"
    )
    min_df: DocumentFrequency = define_setting(
        None, "drop rarer terms: a count of texts, or a share such as 0.01; null adapts to size"
    )
    max_df: DocumentFrequency = define_setting(
        None, "drop commoner terms, given the same way; null is 0.9 unless the corpus is tiny"
    )
    max_features: OptionalInteger = define_setting(
        None, "keep only this many of the commonest terms", 2, 10**8
    )
    ngram_range: Annotated[list[int], BeforeValidator(_parse_ngram_range)] = define_setting(
        [1, 1], "[1, 2] adds word pairs as terms"
    )
    weighting: Annotated[Literal["sublinear", "raw", "tm"], Lowercased] = define_setting(
        "sublinear", "sublinear (1 + log count), raw (scikit-learn's default) or tm (R's)"
    )
    keep_empty: bool = define_setting(
        False, "true clusters texts with no terms as zero rows instead of setting them aside"
    )


class SpaceSettings(SettingsSection):
    method: Annotated[Literal["neighbours", "none"], Lowercased] = define_setting(
        "neighbours", "coordinates smoothed over similar texts, or none to cluster the TF-IDF rows"
    )
    neighbours: int = define_setting(
        15, "texts that each text is linked to; fewer suit very small themes", 2, 100
    )
    sample_size: int = define_setting(
        100_000,
        "a larger corpus is fitted on this many texts, and the rest are placed",
        1000,
        10**7,
    )


class KmeansSettings(SettingsSection):
    starts: int = define_setting(
        16, "random starts for each k; more give steadier clusters", 1, 1000
    )
    dense: bool = define_setting(
        False, "with space.method none: true matches a script that calls toarray()"
    )
    hartigan: bool = define_setting(
        False, "with space.method none: true ends with single moves, as R does, for a tighter fit"
    )


class ChooseSettings(SettingsSection):
    score: Annotated[Literal["adjusted", "silhouette"], Lowercased] = define_setting(
        "adjusted", "adjusted (for chance), or silhouette to take the highest plain silhouette"
    )
    resamples: int = define_setting(
        10, "reruns on resampled texts that give each cluster its stability", 1, 1000
    )


class LlmSettings(SettingsSection):
    url: str
    model: str = Field(min_length=1)
    timeout: int = Field(120, ge=1, le=86_400)  # seconds for one request


class LlmReply(SettingsSection):
    name: str
    description: str = ""
    from_examples: bool = False  # whether the model saw texts, which it may quote


def _parse_llm(value: Any) -> LlmSettings | None:
    if _parse_null(value) is None:
        return None
    with suppress(ValueError):
        llm = LlmSettings.model_validate(value)
        url = urlsplit(llm.url)
        is_plain = re.fullmatch("https?://[!-~]+", llm.url) and not set(llm.url) & set("@?#")
        if is_plain and url.hostname and url.hostname.encode("idna") and url.port != 0:
            return llm
    raise ValueError(
        "like {url: 'http://localhost:11434', model: NAME}, with an optional timeout in whole "
        "seconds. The url takes no user name, password or query: put a key in the environment "
        "variable FINDK_LLM_API_KEY"
    )


def _parse_llm_replies(value: Any) -> dict[str, LlmReply]:
    try:
        replies = (_parse_null(value) or {}).items()
        return {key: LlmReply.model_validate(reply) for key, reply in replies}
    except (ValueError, AttributeError):
        raise ValueError("pairs such as {c3fa91b2: {name: Billing, description: ...}}") from None


class DescribeSettings(SettingsSection):
    top_terms: int = define_setting(10, "terms listed for each cluster", 1, 100)
    rank_terms: Annotated[Literal["distinctive", "centre"], Lowercased] = define_setting(
        "distinctive", "distinctive (with phrases), or centre for each centre's heaviest terms"
    )
    typical_documents: int = define_setting(5, "examples shown for each cluster", 1, 50)
    llm: Annotated[LlmSettings | None, BeforeValidator(_parse_llm)] = define_setting(
        None, "{url, model} of a chat endpoint that is sent key phrases and examples to write names"
    )
    llm_replies: Annotated[dict[str, LlmReply], BeforeValidator(_parse_llm_replies)] = (
        define_setting({}, "written into a shared config in place of llm: its replies, by key")
    )


class ReportSettings(SettingsSection):
    title: OptionalString = define_setting(None, "null names the input")
    include_text: bool = define_setting(
        True, "false shares nothing from the texts but their top terms"
    )
    columns: StringList = define_setting(
        [], "your columns to compare with the themes; no others are shared"
    )
    date_column: OptionalString = define_setting(
        None, "your column of dates, to plot the themes over time"
    )
    names: Annotated[
        dict[str, Annotated[str, AfterValidator(_validate_theme_name)]], NullAsEmpty
    ] = define_setting(
        {}, "your names for clusters, by the key in clusters.csv, such as {c3fa91b2: Billing}"
    )


class BundleSettings(SettingsSection):
    include_corpus: bool = define_setting(False, "true adds the texts to the zip")


class ReadSettings(SettingsSection):
    """The settings that say how to read a file."""

    text_column: StringList = define_setting(
        [], "a name or a list of names; none takes the column with the most prose"
    )
    id_column: OptionalString = define_setting(
        None, "ids to share; null takes a column named id, or a file's path, or the row number"
    )
    encoding: Annotated[str | None, BeforeValidator(_parse_encoding)] = define_setting(
        None, "such as utf-8 or cp1252; set it if accents come out wrong"
    )
    ingest: IngestSettings = Field(default_factory=IngestSettings)


class PathSettings(SettingsSection):
    input: OptionalString = define_setting(None, "a file or a folder; null is the sample in data/")
    output: Annotated[str, BeforeValidator(_validate_directory)] = define_setting(
        "results", "everything is written here, logs too"
    )
    codebook: Annotated[str | list[str] | None, BeforeValidator(_parse_files)] = define_setting(
        None, "a table of your themes, or a list of tables in which later ones correct earlier ones"
    )
    new_input: OptionalString = define_setting(None, "texts for the assign target")


class Settings(ReadSettings, PathSettings):
    preset: Annotated[Literal["default", "notebook", "tm"], Lowercased] = define_setting(
        "default", "default, notebook or tm: bundles of the settings below"
    )
    label_column: OptionalString = define_setting(
        None, "known classes to score the clusters against; never used to cluster"
    )
    language: Languages = define_setting("auto", "an ISO 639-1 code such as de, or a list of them")
    meaning: Annotated[str, BeforeValidator(_parse_meaning)] = define_setting(
        "auto", "auto, none for words alone, or an embedding model's folder or hub name[@revision]"
    )
    unit: Unit = define_setting("text", "what is clustered: text, paragraph or sentence")
    k_min: int = define_setting(2, "", 2, MAX_K)
    k_max: int = define_setting(
        32, "raise it if the report says that the best k is at the edge", 2, MAX_K
    )
    k_final: OptionalInteger = define_setting(
        None, "report on this k instead of the chosen one", 2, MAX_K
    )
    seed: int = define_setting(10, "", 0, 2**32 - 1)
    clean: CleanSettings = Field(default_factory=CleanSettings)
    tfidf: TfidfSettings = Field(default_factory=TfidfSettings)
    space: SpaceSettings = Field(default_factory=SpaceSettings)
    kmeans: KmeansSettings = Field(default_factory=KmeansSettings)
    choose: ChooseSettings = Field(default_factory=ChooseSettings)
    describe: DescribeSettings = Field(default_factory=DescribeSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)
    bundle: BundleSettings = Field(default_factory=BundleSettings)
    reproduces: Annotated[dict[str, Any], NullAsEmpty] = define_setting(
        {}, "written into a shared config: the results that a run is compared with"
    )

    @model_validator(mode="after")
    def _check_k_range(self) -> "Settings":
        if self.k_min > self.k_max:
            raise ValueError(
                f"k_min ({self.k_min}) is above k_max ({self.k_max}). Lower k_min or raise k_max."
            )
        return self

    @property
    def k_range(self) -> range:
        """The values of k to choose among."""
        return range(self.k_min, self.k_max + 1)

    @property
    def fitted_k_values(self) -> list[int]:
        """Every k to fit."""
        return sorted({*self.k_range, self.k_final or self.k_min})

    def to_shareable(self, input_name: str | None) -> "Settings":
        """Return a copy for `input_name`, with no path, endpoint or unshared setting."""
        names = {"input": input_name, "codebook": [path.name for path in self.codebook_paths]}
        values = self.model_dump(exclude=UNSHARED)
        values["describe"]["llm"] = None
        return Settings.model_validate(values | names)

    @property
    def codebook_paths(self) -> list[Path]:
        return [Path(file).expanduser() for file in _parse_list(self.codebook)]

    @property
    def read_settings(self) -> ReadSettings:
        return ReadSettings(**{name: getattr(self, name) for name in ReadSettings.model_fields})
