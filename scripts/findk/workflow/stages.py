"""The two stages whose functions do not take a job's inputs as they come."""

from findk.codebook.reader import Codebook, read_codebook
from findk.embedding.model_selection import ModelSelection
from findk.ingest.directory import InputSource
from findk.settings import TfidfSettings
from findk.text.cleaning import CleanedCorpus
from findk.text.tfidf import DocumentTermMatrix, build_document_term_matrix


def build_term_matrix(
    cleaned: CleanedCorpus, model_selection: ModelSelection, tfidf: TfidfSettings
) -> DocumentTermMatrix:
    """Build the TF-IDF matrix, whose pruning depends on whether there will be embeddings."""
    return build_document_term_matrix(cleaned, tfidf, model_selection.model is not None)


def read_codebooks(sources: list[InputSource]) -> list[Codebook]:
    """Read each of the files in the `codebook` setting, in order."""
    return [read_codebook(source) for source in sources]
