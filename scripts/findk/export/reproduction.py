"""Record a run's digests in its config, and compare a rerun with them."""

import base64
import hashlib
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import yaml

from findk.codebook.assignment import ThemeAssignments
from findk.errors import UserError
from findk.export.sharing import compute_file_digests, encode_bundled_tables
from findk.results import Provenance, Results
from findk.serialization import OutputFiles
from findk.settings import UNSHARED, Settings
from findk.utils.sampling import sample_stratified

MAX_COMPARED_RECORDS = 3000
MIN_CLOSE_ARI = 0.9  # from this ARI up, the clusters have the same interpretation
CONFIG_HEADER = """\
# Every setting of this run. To repeat it, put the input beside this file and run:
#   findk --configfile config.yaml
# `reproduces` lets findk tell you whether your results match. Delete it to start your own work.
"""


def build_resolved_config(
    results: Results, settings: Settings, provenance: Provenance
) -> dict[str, Any]:
    """Return the `settings` that affect `results`, with `meaning` resolved, and `reproduces`."""
    replies = {"llm_replies": results.descriptions.llm_replies}
    return settings.model_dump(exclude=UNSHARED) | {
        "describe": settings.describe.model_copy(update=replies).model_dump(),
        "meaning": results.model_selection.public_reference,
        "reproduces": _build_reproduces_section(results, provenance),
    }


def encode_config(config: dict[str, Any]) -> bytes:
    """Encode `config` as config.yaml."""
    body = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=100)
    return (CONFIG_HEADER + body).encode()


def verify_results(
    results: Results, settings: Settings, provenance: Provenance, reproduces: dict[str, Any]
) -> OutputFiles:
    """Return a message on how `results` compare with a shared config's `reproduces` section."""
    actual = _build_reproduces_section(results, provenance)
    if "tables" in reproduces:  # only a bundle's config has them
        actual["tables"] = compute_file_digests(encode_bundled_tables(results, settings))
    try:
        return OutputFiles({}, _compare_runs(reproduces, actual))
    except (KeyError, ValueError, TypeError, AttributeError, zlib.error):
        raise UserError(
            "The config's `reproduces` section is damaged. Take config.yaml from the bundle "
            "again, or delete that section to run without the comparison."
        ) from None


def _build_reproduces_section(results: Results, provenance: Provenance) -> dict[str, Any]:
    record_count, model = len(results.corpus), results.model_selection.model
    # A record's first passage represents it here, as its main passage depends on the codebook.
    first_indices = np.searchsorted(results.passages.record_indices, np.arange(record_count))
    labels = results.term_matrix.expand_to_passages(results.clustering.labels)[first_indices] + 1
    return {
        "input_sha256": provenance.input["sha256"],
        "model_sha256": model.digest if model else None,
        "records": record_count,
        "final_k": results.clustering.k,
        "results_sha256": _hash_clusters(results),
        "themes_sha256": _hash_themes(results.assignments),
        "versions": {"findk": provenance.findk, "python": provenance.python} | provenance.libraries,
        "labels": _pack_labels(labels[sample_stratified(record_count, MAX_COMPARED_RECORDS)]),
    }


def _hash_clusters(results: Results) -> str:
    top_terms = [(cluster.key, cluster.top_terms) for cluster in results.descriptions.clusters]
    digest = hashlib.sha256(repr(top_terms).encode())
    digest.update(results.term_matrix.document_indices.tobytes())
    digest.update(results.clustering.silhouettes.tobytes())
    for labels in results.clustering.labels_by_k.values():
        digest.update((labels + 1).tobytes())
    return digest.hexdigest()


def _hash_themes(assignments: ThemeAssignments) -> str | None:
    if not assignments.has_codebook:
        return None
    matrix = assignments.record_themes
    values = np.concatenate((assignments.main_themes, matrix.indptr, matrix.indices), dtype="<i8")
    return hashlib.sha256(values.tobytes()).hexdigest()


def _pack_labels(labels: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(labels.astype("<u2").tobytes())).decode()


def _unpack_labels(packed: str) -> np.ndarray:
    content = zlib.decompressobj().decompress(base64.b64decode(packed), 2 * MAX_COMPARED_RECORDS)
    return np.frombuffer(content, "<u2")


def _compare_runs(expected: Mapping, actual: Mapping) -> str:
    """Describe how two `reproduces` sections differ."""
    is_same_input = expected["input_sha256"] == actual["input_sha256"]
    if expected["results_sha256"] == actual["results_sha256"]:
        suffix = "" if is_same_input else " Your input file differs, but not in a way that matters."
        return _compare_themes_and_tables(expected, actual) + suffix
    if not is_same_input:
        return (
            "The results do not match, and your input differs from the one behind the shared "
            f"results: {actual['records']:,} records with SHA-256 {actual['input_sha256'][:12]}, "
            f"not {int(expected['records']):,} with {expected['input_sha256'][:12]}. "
            "Ask for that file."
        )
    cause = _diagnose_mismatch(expected, actual)
    if int(expected["records"]) != actual["records"]:
        return (
            f"The results do not match: the same input gave {actual['records']:,} records, not "
            f"{int(expected['records']):,}. Check the ingest settings. {cause}"
        )
    from sklearn.metrics import adjusted_rand_score

    labels = _unpack_labels(actual["labels"])
    ari = adjusted_rand_score(_unpack_labels(expected["labels"]), labels)
    is_close = ari >= MIN_CLOSE_ARI
    return (
        f"The results {'closely match' if is_close else 'do not match'} the shared ones"
        f"{', though not byte for byte' if is_close else ''}: ARI {ari:.3f} (1 is the same "
        f"grouping) on {len(labels):,} records, with {actual['final_k']} clusters here and "
        f"{expected['final_k']} there. {cause}"
    )


def _compare_themes_and_tables(expected: Mapping, actual: Mapping) -> str:
    if expected.get("themes_sha256") != actual["themes_sha256"]:
        return (
            "The clusters match the shared results exactly (ARI 1), but the themes differ. "
            "Check that the codebook is the same."
        )
    digests = expected.get("tables", {}).items()
    if changed := [name for name, digest in digests if actual["tables"].get(name) != digest]:
        return (
            "The clusters match the shared results exactly (ARI 1), but these tables differ, "
            f"as they do when names, columns or versions change: {', '.join(changed)}."
        )
    subject = "the tables" if digests else "the clusters at every k and the final silhouettes"
    return f"The results match the shared ones: {subject} are identical, byte for byte."


def _diagnose_mismatch(expected: Mapping, actual: Mapping) -> str:
    expected_versions, versions = expected["versions"], actual["versions"]
    if expected_versions["findk"] != versions["findk"]:
        return (
            f"They come from findk {expected_versions['findk']}, and the method has changed since: "
            f"this is {versions['findk']}. Install that version to get them exactly."
        )
    if expected.get("model_sha256") != actual["model_sha256"]:
        return "The model of meaning is not the same: check the setting meaning."
    changed = [
        f"{name} {versions[name]} (was {version})"
        for name, version in expected_versions.items()
        if versions.get(name, version) != version
    ]
    if changed:
        return f"These versions differ: {', '.join(changed)}."
    return "Either a setting was changed, or this processor rounds differently."
