"""Time whole cold runs of findk in turn with a peer's. docs/performance.md shows the results.

envs/run python benchmarks/speed.py [--rounds N] [--alone] [--memory] [--follow-ups]
    [--peer-python PATH] [CORPUS ...]
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from corpora import SHARED, get_corpus_path

SNAKEFILE = Path(__file__).resolve().parents[1] / "Snakefile"
CASES = {  # each corpus's peer, and findk's settings
    "field/stressors": ("bertopic", {}),
    "field/cfpb_complaints": ("bertopic", {}),
    "field/sentences_de": ("bertopic", {}),
    "bbc": ("exact", {"meaning": "none"}),
    "bilingual_9986": ("notebook", {"preset": "notebook"}),
    "ng20": ("exact", {}),
    "stackexchange_large": ("sampled", {}),
    "million": ("faiss", {}),
}
FIT_SCRIPT = "import sys, pandas, findk; findk.fit(pandas.read_csv(sys.argv[1])).assignments"


def get_memory_usage(process: psutil.Process) -> int:
    """Bytes in use by a process and its children, with shared pages counted once."""
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += member.memory_full_info().pss
    return total


def measure_command(command: list[object], directory: str, measure_memory: bool) -> float:
    """Return seconds or, with `measure_memory`, peak gigabytes: polling memory slows a run."""
    start_time, peak, log_path = time.perf_counter(), 0, Path(directory, "output.log")
    with log_path.open("w") as file:
        process = subprocess.Popen(list(map(str, command)), cwd=directory, stdout=file, stderr=file)
        waiter = threading.Thread(target=process.wait)
        waiter.start()
        while measure_memory and waiter.is_alive():
            with suppress(psutil.Error):
                peak = max(peak, get_memory_usage(psutil.Process(process.pid)))
            waiter.join(0.2)
        waiter.join()
    if process.returncode:
        sys.exit(log_path.read_text()[-2000:])
    return peak / 1e9 if measure_memory else time.perf_counter() - start_time


def build_findk_command(corpus: str, *targets: str, **settings: object) -> list[object]:
    settings |= {"input": get_corpus_path(corpus)} | CASES[corpus][1]
    config = [f"{key}={value}" for key, value in settings.items()]
    return ["snakemake", *targets, "--cores", 8, "-s", SNAKEFILE, "--config", *config]


def format_stage_times(logs: Path) -> str:
    """Each stage's processor seconds, and its largest job's memory, from the logs' last lines."""
    seconds, peak_mb = defaultdict(float), defaultdict(int)
    for log in sorted(logs.iterdir(), key=lambda log: log.stat().st_mtime):
        usage = re.search(r"([\d.]+) s of processor time and (\d+) MB", log.read_text())
        if usage:
            stage = log.stem.partition("-")[0]
            seconds[stage] += float(usage[1])
            peak_mb[stage] = max(peak_mb[stage], int(usage[2]))
    return ", ".join(f"{stage} {seconds[stage]:.1f} s/{peak_mb[stage]} MB" for stage in seconds)


def build_follow_up_commands(corpus: str, directory: str) -> dict[str, list[object]]:
    chosen_k = json.loads(Path(directory, "results", "summary.json").read_text())["chosen_k"]
    Path(directory, "empty.smk").write_text("rule all:\n    input: []\n")
    Path(directory, "codebook.csv").write_bytes(
        Path(directory, "results/assignments.csv").read_bytes()
    )
    return {
        "findk.fit": [sys.executable, "-c", FIT_SCRIPT, get_corpus_path(corpus)],
        "empty Snakefile": ["snakemake", "--cores", 8, "-s", "empty.smk"],
        "up to date": build_findk_command(corpus),
        "assign": build_findk_command(corpus, "assign", new_input=get_corpus_path(corpus)),
        "bundle": build_findk_command(corpus, "bundle"),
        "workbook": build_findk_command(corpus, "workbook"),
        "a codebook": build_findk_command(corpus, codebook="codebook.csv"),
        "new k_final": build_findk_command(corpus, k_final=chosen_k + 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(CASES))
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--alone", action="store_true", help="time findk without its peer")
    parser.add_argument("--follow-ups", action="store_true", help="also time reruns and targets")
    parser.add_argument("--peer-python", default=sys.executable, help="one that has the peers")
    parser.add_argument("--memory", action="store_true", help="measure memory instead of time")
    options = parser.parse_args()
    for corpus in options.corpora:
        peer_name = CASES[corpus][0]
        peer_command = [
            options.peer_python,
            SHARED / "tools" / "peers.py",
            peer_name,
            get_corpus_path(corpus),
            "k.csv",
        ]
        runs = defaultdict(list)
        for _ in range(options.rounds):
            with TemporaryDirectory() as directory:
                runs["findk"].append(
                    measure_command(build_findk_command(corpus), directory, options.memory)
                )
                stages = format_stage_times(Path(directory, "results", "logs"))
                follow_ups = (
                    build_follow_up_commands(corpus, directory) if options.follow_ups else {}
                )
                for name, command in (
                    follow_ups | ({} if options.alone else {peer_name: peer_command})
                ).items():
                    runs[name].append(measure_command(command, directory, options.memory))
        print(f"{corpus}\n  stages: {stages}")
        for name, measurements in runs.items():
            unit = "GB" if options.memory else "s"
            print(f"  {name:16}{statistics.median(measurements):7.2f} {unit}", flush=True)


if __name__ == "__main__":
    main()
