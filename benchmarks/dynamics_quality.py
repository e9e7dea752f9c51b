"""Our Dynamic Topic Model's topics beside the fit that its authors ship with their example."""

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.dynamics_speed import SEED, K, example, likelihood
from benchmarks.harness import publish, shared_data
from mlstm_core import DynamicTopicModel, diagnostics, match_topics

AUTHORS_DRIFT = 0.005


def authors_fit():
    stored = np.load(shared_data() / "dtm_example" / "reference_fit.npz")
    tables = stored["gamma"], np.exp(stored["e_log_prob"]).swapaxes(0, 1)
    return tuple(table / table.sum(axis=-1, keepdims=True) for table in tables)


def main():
    counts, period = example()
    fits = {"the authors'": authors_fit()}
    for name, drift in {
        f"ours, σ² = {AUTHORS_DRIFT}": AUTHORS_DRIFT,
        "ours, σ² learned": None,
    }.items():
        fit = DynamicTopicModel(K, SEED, word_drift=drift).fit(counts, period)
        fits[name] = fit.doc_topic, fit.topic_word
    their_shares, their_words = fits["the authors'"]
    rows = []
    for name, (doc_topic, topic_word) in fits.items():
        mean_words = topic_word.mean(axis=0)
        fitted = likelihood(doc_topic, topic_word, period, counts)
        affinity = match_topics(mean_words, their_words.mean(axis=0)).affinity
        agreement = normalized_mutual_info_score(their_shares.argmax(1), doc_topic.argmax(1))
        rows.append(
            {
                "fit": name,
                "fitted log likelihood": f"{fitted:.3f}",
                "coherence": f"{diagnostics.coherence(mean_words, counts).mean():.1f}",
                "affinity to theirs, median": f"{np.median(affinity):.2f}",
                "best": f"{affinity.max():.2f}",
                "NMI of main topics": f"{agreement:.2f}",
            }
        )
    publish("dynamics-authors", rows)


if __name__ == "__main__":
    main()
