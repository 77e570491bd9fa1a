"""The default names of clusters."""

import numpy as np

import findk
from findk.describe.name_selection import ClusterName, name_catch_all


def test_name_excludes_a_phrase_of_few_members():
    rng = np.random.default_rng(0)
    vocabularies = ["lunch meal menu snack soup salad", "bus tram route fare stop ticket"]
    texts = [
        " and ".join(rng.choice(vocabulary.split(), 2, False))
        for vocabulary in vocabularies
        for _ in range(200)
    ]
    texts[:14] = [f"coffee bar and {text}" for text in texts[:14]]
    result = findk.fit(texts, k_min=2, k_max=2, meaning="none")
    for name, members in result.assignments.groupby("cluster_name")["text"]:
        assert "coffee" not in name
        assert members.str.contains(name.lower().replace(" & ", "|")).mean() > 0.25


def generate_complaints(rng, subject, count):
    openings = ["we were told about the", "nobody explained the", "sorry about my", "I hate the"]
    endings = ["at noon", "on Friday", "again", "in winter", "for hours", "as usual"]
    return [f"{rng.choice(openings)} {subject} {rng.choice(endings)}" for _ in range(count)]


def test_names_are_noun_phrases_with_their_usual_capitals():
    rng = np.random.default_rng(0)
    subjects = ["lost luggage", "waiting times", "iPhone charger"]
    texts = [text for subject in subjects for text in generate_complaints(rng, subject, 60)]
    themes = findk.fit(texts, k_min=3, k_max=3, meaning="none").themes.set_index("theme")
    assert set(themes.index) == {"Lost luggage", "Waiting times", "iPhone charger"}
    assert themes["description"]["Lost luggage"].startswith(
        "100% of its texts mention “lost luggage”"
    )


def test_unshared_texts_give_no_name_from_fewer_than_five_records():
    rng = np.random.default_rng(0)
    texts = generate_complaints(rng, "lost luggage", 12)
    texts += [f"doctor quillfeather {verb}" for verb in ("left", "lied", "shouted", "slept")]

    def get_wording(include_text):
        report = {"include_text": include_text}
        themes = findk.fit(texts, k_min=2, k_max=2, meaning="none", report=report).themes
        return " ".join([*themes["theme"], *themes["parent"], *themes["description"]]).lower()

    assert "quillfeather" in get_wording(True)
    assert "quillfeather" not in get_wording(False)


def test_only_the_worst_covered_incoherent_cluster_is_other():
    names = [
        ClusterName(name, 0, coverage)
        for name, coverage in zip("abc", (0.05, 0.15, 0.1), strict=True)
    ]
    actual = name_catch_all(names, np.array([False, True, True]))
    assert [name.name for name in actual] == ["a", "b", "Other"]
