"""Time and memory of the MLSTM at other sizes, each in a new process, and its first use."""

import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import ROOT, publish, timed
from mlstm_core import MLSTM, MLSTMFit, simulate

SIZES = {
    "paper size": {},
    "a tenth of the documents": {"n_documents": 2496},
    "ten times the documents": {"n_documents": 249_640},
    "K = 10": {"n_topics": 10},
    "K = 200": {"n_topics": 200},
    "10-word documents": {"length": 10},
    "4,000 stocks": {"n_groups": 4000},
}
NEW_DOCUMENTS = 100
FIRST_USE = "import numpy, mlstm_core; mlstm_core.MLSTM(2).fit(numpy.eye(9))"


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def draw(path, size):
    corpus = simulate(seed=100, **size)
    with path.open("wb") as file:
        pickle.dump(
            (len(corpus.topic_word), corpus.counts, corpus.covariates, corpus.responses), file, 5
        )


def peak_megabytes():
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6


def measure(path):
    with path.open("rb") as file:
        n_topics, counts, covariates, responses = pickle.load(file)
    MLSTM(2).fit(np.eye(9))
    fit, seconds = timed(lambda: MLSTM(n_topics).fit(counts, covariates, responses))
    megabytes = peak_megabytes()
    fit.without_documents().save(path)
    new = np.arange(NEW_DOCUMENTS)
    night = counts[new], covariates[new], (new, new % 25, np.ones(NEW_DOCUMENTS))
    _, update = timed(lambda: MLSTMFit.load(path).update(*night))
    return {
        "iterations": len(fit.objective_trace),
        "fit, s": f"{seconds:.1f}",
        "peak MB": f"{megabytes:,.0f}",
        f"load and update with {NEW_DOCUMENTS} documents, s": f"{update:.2f}",
    }


def first_use(folder):
    """A copy of the package in which nothing can be written beside the source, even by root."""
    shutil.copytree(
        ROOT / "mlstm_core", folder / "mlstm_core", ignore=shutil.ignore_patterns("__pycache__")
    )
    for package in folder.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", FIRST_USE]
    for run in ("first, compiling", "second, from the cache"):
        _, seconds = timed(lambda: subprocess.run(command, cwd=folder, env=environment, check=True))
        yield {"import and a tiny fit, read-only install": run, "seconds": f"{seconds:.1f}"}


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        path, rows = Path(folder, "corpus"), []
        for name, size in SIZES.items():
            in_new_process(draw, path, size)
            rows.append({"corpus": name, **in_new_process(measure, path)})
        publish("model-scaling", rows)
        publish("model-first-use", list(first_use(Path(folder))))
