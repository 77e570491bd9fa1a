"""What a result says about its clusters."""

import findk
from helpers.codebooks import SAMPLE, fit_themes


def test_few_long_documents_get_a_hint_about_unit():
    documents = ["\n\n".join(SAMPLE["text"][start::12]) for start in range(12)]
    assert "unit=paragraph" in repr(findk.fit(documents, k_max=3, meaning="none"))
    assert "unit=" not in repr(findk.fit(documents, k_max=3, meaning="none", unit="paragraph"))
    assert "unit=" not in repr(fit_themes())
