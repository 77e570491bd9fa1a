"""Subword tokenization with a model's own tokenizer."""

import json
from collections.abc import Iterable
from itertools import compress
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from findk.embedding.checkpoint import TOKENIZER_FILE, DamagedModelError

RESERVED_ID_COUNT = 100  # the first pieces keep their ids, which the tokenizer's config refers to


def tokenize_subwords(texts: list[str], directory: Path, max_tokens: int) -> list[list[int]]:
    """Return each text's token ids, truncated to `max_tokens`, for the model in `directory`."""
    import tokenizers

    tokenizers.set_max_threads(1)
    try:
        config = json.loads((path := directory / TOKENIZER_FILE).read_bytes())
        if config["model"].get("type") == "Unigram" and not config["model"].get("byte_fallback"):
            return tokenize_with_pruned_vocabulary(texts, config, max_tokens)
        tokenizer = tokenizers.Tokenizer.from_file(path).compile()
    except (ValueError, LookupError, TypeError) as error:
        raise DamagedModelError(f"its tokenizer is damaged ({error})") from None
    truncation = tokenizers.Truncation(max_tokens)
    return [list(tokenizer.encode(text, padding=None, truncation=truncation).ids) for text in texts]


def tokenize_with_pruned_vocabulary(
    texts: list[str], config: dict[str, Any], max_tokens: int
) -> list[list[int]]:
    """Give the same ids without loading pieces with unused characters, which take 250 MB."""
    from tokenizers import Tokenizer, Truncation

    vocabulary = config["model"]["vocab"]
    pieces = [piece for piece, _ in vocabulary]

    def build_tokenizer(piece_mask: Iterable[bool]) -> tuple[Any, list[int]]:
        all_ids = range(len(pieces))
        piece_ids = sorted({*all_ids[:RESERVED_ID_COUNT], *compress(all_ids, piece_mask)})
        model = config["model"] | {"vocab": list(map(vocabulary.__getitem__, piece_ids))}
        return Tokenizer.from_str(to_json(config | {"model": model}).decode()).compile(), piece_ids

    character_tokenizer, piece_ids = build_tokenizer(len(piece) == 1 for piece in pieces)
    character_ids = set[int]().union(
        *(character_tokenizer.encode(text, padding=None, truncation=None).ids for text in texts)
    )
    used_characters = set("".join(map(character_tokenizer.id_to_token, character_ids)))
    unused_characters = {pieces[piece_id] for piece_id in piece_ids} - used_characters
    tokenizer, piece_ids = build_tokenizer(map(unused_characters.isdisjoint, pieces))
    original_ids = dict(enumerate(piece_ids)) | {
        tokenizer.token_to_id(token["content"]): token["id"] for token in config["added_tokens"]
    }
    truncation = Truncation(max_tokens)
    encodings = (tokenizer.encode(text, padding=None, truncation=truncation) for text in texts)
    return [list(map(original_ids.__getitem__, encoding.ids)) for encoding in encodings]
