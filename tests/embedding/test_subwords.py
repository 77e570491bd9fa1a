"""Subword tokenization."""

import json

import numpy as np
import pytest
from tokenizers import Tokenizer

from findk.embedding.subwords import tokenize_subwords
from helpers.embedding_models import (
    WORDS,
)


@pytest.mark.parametrize(
    "text", ["Die Straße, die Tonne", "ﬁne ＡＢ é", "мусор 垃圾 <mask> 🫠 </s>", ""]
)
def test_pruned_vocabulary_gives_the_same_token_ids(tmp_path, text):
    words = [*WORDS[3:], "die", "straße", "tonne", "fine", "ab", "é", "мусор", "垃圾"]
    pieces = sorted(
        {
            f"▁{word}"[start : start + size]
            for word in words
            for start in range(9)
            for size in (1, 3, 9)
        }
    )
    pieces = ["<s>", "</s>", "<unk>", *filter(None, pieces), "<mask>"]
    scores = -np.random.default_rng(0).uniform(2, 9, len(pieces))
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    config = {
        "version": "1.0",
        "added_tokens": [
            {"id": pieces.index(piece), "content": piece, "special": True, **flags}
            for piece in ("<s>", "</s>", "<unk>", "<mask>")
        ],
        "normalizer": {
            "type": "Sequence",
            "normalizers": [{"type": "NFKC"}, {"type": "Lowercase"}],
        },
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True},
        "post_processor": {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 1]},
        "model": {"type": "Unigram", "unk_id": 2, "vocab": list(zip(pieces, scores, strict=True))},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(config))
    full_tokenizer = Tokenizer.from_file(tmp_path / "tokenizer.json").compile()
    assert tokenize_subwords([text], tmp_path, 64) == [list(full_tokenizer.encode(text).ids)]
