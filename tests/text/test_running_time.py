"""The text stages take linear time on repetitive and random input."""

import random
import time

import pytest

from helpers.text import run_cleaning

FRAGMENTS = [
    *["<script>", "<style>", "<!--", "<a ", "<a b=", "&lt;a b=", "a@", "a.", "www.", "[", "[**"],
    *["\u0301\u0316", "\uff9e\u0301", "\u0f73", "\u0301\u200d\u0316", "不", "a'", "a-\n", "\\x"],
    *["\n> a", "\n>", "\n-- \n", "\n--\n", "\nAna wrote:", "\nFrom: a\nTo: b", "\n", " ", "\n# a"],
    *["XX/", "X", "1", "1.", "a1", "IT ", "not ", "(b) ", ". (c) 2010", ". Published by A", ":"],
]
TEXT_LENGTH = 100_000
MAX_SECONDS = 4  # of CPU time; a quadratic pattern takes several times as long


def measure_cleaning_time(body):
    text = f"Hi,\nAna wrote:\n> a\nThe IT 5G: {body} b. © 2010.\n-- \nThanks"
    started = time.process_time()
    run_cleaning([text, "5G, our IT", "the IT"], language="en", clean={"non_answers": ["pass"]})
    return time.process_time() - started


@pytest.mark.parametrize("fragment", FRAGMENTS, ids=ascii)
def test_a_repeated_fragment_is_cleaned_quickly(fragment):
    assert measure_cleaning_time(fragment * (TEXT_LENGTH // len(fragment))) < MAX_SECONDS


@pytest.mark.parametrize("seed", range(10))
def test_a_repeated_random_sequence_is_cleaned_quickly(seed):
    unit = "".join(random.Random(seed).choices(FRAGMENTS, k=4))
    assert measure_cleaning_time(unit * (TEXT_LENGTH // len(unit))) < MAX_SECONDS
