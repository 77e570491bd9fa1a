"""Locate, download and verify models. The Snakefile imports this, so libraries load lazily."""

import logging
import os
import re
from pathlib import Path
from typing import NamedTuple

from findk.embedding.checkpoint import (
    CONFIG_FILE,
    MODULES_FILE,
    POOLING_FILE,
    SHA256_PATTERN,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
    ModelUnavailableError,
    compute_model_digest,
    hash_model_file,
    list_missing_files,
    list_model_files,
    read_memo,
    read_model_config,
    read_pooling,
    write_memo,
)

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PINNED_REVISIONS = {
    ENGLISH_MODEL: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
# A cached snapshot of another commit with the same digest replaces a download.
REVISION_DIGESTS = {
    PINNED_REVISIONS[ENGLISH_MODEL]: (
        "895a102a522e37c615c8cb1ff52c6ee69bce1f5f411326a86243069bb02d96b6"
    ),
    PINNED_REVISIONS[MULTILINGUAL_MODEL]: (
        "89d85e447ad6592fe505a485c3198b59170cf53d864c79ec9c8452f3bbf65b33"
    ),
}
REFERENCE_PATTERN = re.compile(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(\w[\w.-]*(?:/\w[\w.-]*)*))?")
TIMEOUT_SECONDS = 4
logger = logging.getLogger(__name__)


class ModelLocation(NamedTuple):
    directory: Path
    revision: str | None  # the hub's commit; None for a directory that the user named


def parse_reference(reference: str) -> tuple[str, str | None]:
    """Split `name@revision`. A directory's path is returned whole."""
    match = REFERENCE_PATTERN.fullmatch(reference)
    return (match[1], match[2]) if match and not Path(reference).is_dir() else (reference, None)


def locate_model(reference: str, download: bool, force: bool = False) -> ModelLocation:
    """Find the files of `reference`: a directory, a hub name or `name@revision`.

    The network is used only if `download` is set and the cache has no intact snapshot, or to
    download every file again if `force` is set.
    """
    directory = Path(reference).expanduser()
    if directory.is_dir():
        if missing_files := list_missing_files(directory):
            raise ModelUnavailableError(f"its folder has no {missing_files[0]}")
        return ModelLocation(directory, None)
    if not REFERENCE_PATTERN.fullmatch(reference):
        raise ModelUnavailableError("there is no such folder")
    name, revision = parse_reference(reference)
    revision = revision or PINNED_REVISIONS.get(name)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # one request fewer to wait for
    try:
        if not force and (location := find_cached_model(name, revision)):
            return location
        if download:
            return download_model(name, revision or "main", force)
    except ModelUnavailableError:
        raise
    except Exception as error:  # the hub's client, its transport and the disk each have their own
        raise ModelUnavailableError(describe_download_error(error)) from None
    raise ModelUnavailableError("it is not cached")


def find_model_digest(reference: str, download: bool) -> str | None:
    """Return the digest that `reference` resolves to now, or None if it is unavailable."""
    try:
        return compute_model_digest(locate_model(reference, download).directory)
    except (ModelUnavailableError, OSError):
        return None


def get_repository_cache(name: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")


def list_snapshots(name: str) -> list[Path]:
    """Return the cached snapshots of the hub model `name`, newest first."""
    snapshots = get_repository_cache(name).glob("snapshots/*")
    return sorted(snapshots, key=os.path.getmtime, reverse=True)


def find_cached_model(name: str, revision: str | None) -> ModelLocation | None:
    cache = get_repository_cache(name)
    ref_path = cache / "refs" / (revision or "main")
    commit = ref_path.read_text().strip() if ref_path.is_file() else revision
    if not commit:
        return None
    if is_usable_snapshot(snapshot := cache / "snapshots" / commit):
        return ModelLocation(snapshot, commit)
    if revision and commit not in REVISION_DIGESTS:
        return None
    for snapshot in filter(is_usable_snapshot, list_snapshots(name)):
        if not revision:  # any program that fetches one file of a newer commit moves `main`
            return ModelLocation(snapshot, snapshot.name)
        if compute_model_digest(snapshot) == REVISION_DIGESTS[commit]:
            return ModelLocation(snapshot, commit)
    return None


def is_usable_snapshot(snapshot: Path) -> bool:
    """Whether it is intact, and has its pooling file unless the hub is known to have none."""
    is_pooling_known = (
        (snapshot / POOLING_FILE).is_file()
        or (snapshot.parents[1] / ".no_exist" / snapshot.name / POOLING_FILE).is_file()
        or bool(read_memo(f"no-pooling-{snapshot.name}"))
    )
    return is_pooling_known and is_intact(snapshot)


def is_intact(directory: Path) -> bool:
    return not (list_missing_files(directory) or any(map(is_damaged, list_model_files(directory))))


def is_damaged(path: Path) -> bool:
    """Check a cached file against the hub's checksum, or else a JSON file for truncation."""
    # A snapshot links to blobs/ETAG, and a large file's ETag is its SHA-256. With Xet, that blob
    # links on to a file that is named by another hash, so only the first link is followed.
    if path.is_symlink() and SHA256_PATTERN.fullmatch(etag := path.readlink().name):
        return hash_model_file(path) != etag
    return path.suffix == ".json" and not path.read_bytes().rstrip().endswith((b"}", b"]"))


def download_model(name: str, revision: str, force: bool) -> ModelLocation:
    """Download the missing or damaged files, the weights only once the model proves supported."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    def fetch_size(filename: str) -> int | None:
        """One short attempt, as a download retries for minutes where there is no network."""
        url = hf_hub_url(name, filename, revision=revision)
        try:
            return get_hf_file_metadata(url, timeout=TIMEOUT_SECONDS).size or 0
        except Exception as error:
            if get_status_code(error) == 404:  # a mirror's 404 is no EntryNotFoundError
                return None
            raise

    def download_file(filename: str) -> Path:
        path = Path(hf_hub_download(name, filename, revision=revision, force_download=force))
        if is_damaged(path):
            hf_hub_download(name, filename, revision=revision, force_download=True)
            if is_damaged(path):
                raise ModelUnavailableError(f"its {filename} is damaged, also when downloaded anew")
        return path

    if fetch_size(CONFIG_FILE) is None:
        raise ModelUnavailableError(f"the hub has no such model with the revision {revision}")
    snapshot = download_file(CONFIG_FILE).parent
    revision = snapshot.name  # the commit, in case the branch moves meanwhile
    read_model_config(snapshot)
    if fetch_size(POOLING_FILE) is not None:
        download_file(POOLING_FILE)
    else:
        if fetch_size(MODULES_FILE) is not None:
            download_file(MODULES_FILE)
        write_memo(f"no-pooling-{revision}", name)
    read_pooling(snapshot)
    sizes = {filename: fetch_size(filename) for filename in (WEIGHTS_FILE, TOKENIZER_FILE)}
    if missing_files := [filename for filename, size in sizes.items() if size is None]:
        raise ModelUnavailableError(
            f"the hub has no {missing_files[0]} for it. To write one, run "
            f"SentenceTransformer({name!r}).save(FOLDER) with sentence-transformers"
        )
    logger.info(f"Downloading the model {name} ({(sizes[WEIGHTS_FILE] or 0) / 1e6:.0f} MB), once")
    for filename in sizes:
        download_file(filename)
    return ModelLocation(snapshot, revision)


def get_status_code(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def describe_download_error(error: Exception) -> str:
    """Give only the error's type: warnings are shared, and its text may name a path or a proxy."""
    error_type = type(error).__name__
    if error_type == "GatedRepoError":
        return "it is gated. Accept its terms on its hub page, and set HF_TOKEN to an access token"
    if get_status_code(error) == 401:  # the hub's answer for a private and an unknown name alike
        return "the hub has no such public model. For a private one, set HF_TOKEN"
    return f"it is not cached, or not intact, and the download failed ({error_type})"
