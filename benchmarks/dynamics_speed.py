"""The Dynamic Topic Model beside tomotopy's and beside a static model, on held-out words."""

import warnings

import numpy as np
import pandas as pd
import tomotopy
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.harness import publish, shared_data, timed
from benchmarks.topic_data import word_lists
from mlstm_core import MLSTM, DynamicTopicModel
from mlstm_core.corpus import split_words

K = 20
SEED = 100
WORKERS = 2
PEER_ITERATIONS = 1000
HELD_SHARE = 0.1
PASSAGE_WORDS = 500
SOTU_VOCABULARY = 2500


def example():
    folder = shared_data() / "dtm_example"
    sizes = np.loadtxt(folder / "slice_sizes.txt", dtype=int)
    counts = sparse.csr_array(sparse.load_npz(folder / "counts.npz"))
    return counts, np.repeat(np.arange(len(sizes)), sizes)


def sotu():
    """The addresses in passages, by decade."""
    addresses = pd.read_parquet(shared_data() / "sotu" / "sotu.parquet")
    passages = [
        (" ".join(words[first : first + PASSAGE_WORDS]), year)
        for words, year in zip(addresses["text"].str.split(), addresses["year"], strict=True)
        for first in range(0, len(words), PASSAGE_WORDS)
    ]
    texts, years = zip(*passages, strict=True)
    counter = CountVectorizer(
        stop_words="english", token_pattern="[a-z]{3,}", max_features=SOTU_VOCABULARY
    )
    return sparse.csr_array(counter.fit_transform(texts)), (np.array(years) - min(years)) // 10


def likelihood(doc_topic, topic_word, period, counts):
    """The mean log probability of the words, each under its own period's topics."""
    cells = counts.tocoo()
    by_topic = doc_topic[cells.row] * topic_word[period[cells.row], :, cells.col]
    return np.average(np.log(by_topic.sum(axis=1)), weights=cells.data)


def peer(seen, period):
    model = tomotopy.DTModel(k=K, t=int(period.max()) + 1, seed=SEED)
    for words, own in zip(word_lists(seen), period.tolist(), strict=True):
        model.add_doc(words, own)
    _, seconds = timed(lambda: model.train(PEER_ITERATIONS, workers=WORKERS))
    periods = range(model.num_timepoints)
    topic_word = np.array([[model.get_topic_word_dist(k, t) for k in range(K)] for t in periods])
    columns = np.argsort([int(word) for word in model.used_vocabs])
    doc_topic = np.array([document.get_topic_dist() for document in model.docs])
    return doc_topic, topic_word[:, :, columns], seconds


def compare(name, counts, period):
    seen, held = split_words(counts, HELD_SHARE, np.random.default_rng(SEED))
    # The peer knows neither documents nor words that it has not seen.
    docs, words = seen.sum(axis=1) > 0, seen.sum(axis=0) > 0
    seen, held, period = seen[docs][:, words], held[docs][:, words], period[docs]

    model = DynamicTopicModel(K, SEED)
    model.fit(seen, period)
    fit, ours = timed(lambda: model.fit(seen, period))
    static, static_seconds = timed(lambda: MLSTM(K, SEED).fit(seen))
    static_words = np.broadcast_to(static.topic_word, fit.topic_word.shape)
    results = {
        "DynamicTopicModel": (fit.doc_topic, fit.topic_word, ours),
        "MLSTM (static)": (static.doc_topic, static_words, static_seconds),
        f"tomotopy DTModel, {PEER_ITERATIONS:,} iterations": peer(seen, period),
    }
    return [
        {
            "corpus": name,
            "model": label,
            "held-out log likelihood": f"{likelihood(doc_topic, topic_word, period, held):.3f}",
            "seconds": f"{seconds:.2f}",
            "times ours": f"{seconds / ours:.1f}",
        }
        for label, (doc_topic, topic_word, seconds) in results.items()
    ]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The training result may differ")
    publish(
        "dynamics-speed",
        compare("authors' example", *example()) + compare("State of the Union", *sotu()),
    )
