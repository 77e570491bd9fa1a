"""Compare runs under this processor's kernels and under older ones, on x86-64.

envs/run python benchmarks/processors.py [CORPUS ...], by default the 19 coded corpora.
"""

import json
import os
import subprocess
import sys

from sklearn.metrics import adjusted_rand_score

from corpora import FIELD_EXTRA_SET, FIELD_SET, get_corpus_path

OLDER_KERNELS = {
    "CT2_FORCE_CPU_ISA": "AVX",
    "ONEDNN_MAX_CPU_ISA": "AVX",
    "OPENBLAS_CORETYPE": "SandyBridge",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4",
}
FIT_SCRIPT = """
import sys, findk, pandas
texts = pandas.read_csv(sys.argv[1], dtype=str, keep_default_na=False)["text"]
print(findk.fit(texts).assignments["cluster"].fillna(0).tolist())
"""


def fit_labels(name: str, variables: dict[str, str]) -> list[int]:
    command = [sys.executable, "-c", FIT_SCRIPT, get_corpus_path(name)]
    return json.loads(subprocess.check_output(command, env=os.environ | variables))


if __name__ == "__main__":
    for name in sys.argv[1:] or FIELD_SET + FIELD_EXTRA_SET:
        native, older = fit_labels(name, {}), fit_labels(name, OLDER_KERNELS)
        ari = adjusted_rand_score(native, older)
        print(f"{name}: k = {max(native)} and {max(older)}, ARI {ari:.4f}", flush=True)
