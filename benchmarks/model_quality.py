"""What the MLSTM recovers of planted truth, and how it does on short real texts."""

import numpy as np
import tomotopy

from benchmarks.harness import publish
from benchmarks.topic_data import NEWS_TOPICS, peer_likelihood, real_news, word_lists
from mlstm_core import MLSTM, match_topics, simulate
from mlstm_core.corpus import capped, split_words
from mlstm_core.diagnostics import held_out_likelihood

FIRST_SEED = 101
"""The defaults were chosen on seed 0."""
CORPORA = {
    "paper size, 20 stocks": ({}, 5),
    "8 stocks": ({"n_groups": 8}, 2),
    "300 stocks": ({"n_groups": 300}, 2),
    "sparser topics (β = 0.01)": ({"word_prior": 0.01}, 2),
    "more mixed documents (sd of θ = 1)": ({"share_spread": 1.0}, 1),
}
PEER_ITERATIONS = 500


def planted(name, size, n_seeds):
    found, affinity, covered = [], [], []
    for seed in range(FIRST_SEED, FIRST_SEED + n_seeds):
        truth = simulate(seed=seed, **size)
        fit = MLSTM(50, seed).fit(truth.counts, truth.covariates, truth.responses)
        matching = match_topics(fit.topic_word, truth.topic_word)
        fit = fit.reordered(matching.order)
        found.append(str((matching.affinity > 0.9).sum()))
        affinity.append(matching.affinity)
        covered.append(f"{np.mean(np.abs(fit.coef - truth.coef) < 1.96 * fit.coef_sd):.1%}")
    return {
        "corpus": name,
        "topics of 50 with affinity above 0.9": ", ".join(found),
        "median affinity": f"{np.median(affinity):.2f}",
        "95% intervals for η that cover": ", ".join(covered),
    }


def short_texts(title, n_topics):
    news = real_news(title)
    seen, held = split_words(news.counts, 0.15, np.random.default_rng(FIRST_SEED))
    fit = MLSTM(n_topics).fit(seen, news.axes.covariates(news.articles, news.stocks))
    peer = tomotopy.LDAModel(k=n_topics, seed=FIRST_SEED)
    for words in filter(None, word_lists(seen)):
        peer.add_doc(words)
    peer.train(PEER_ITERATIONS, workers=1)
    for unit, scored in {"word": held, "article": capped(held, 1)}.items():
        yield {
            "news": f"{title}, K = {n_topics}",
            "equal weight for each": unit,
            "MLSTM": f"{held_out_likelihood(fit.doc_topic, fit.topic_word, scored):.3f}",
            "tomotopy LDA": f"{peer_likelihood(peer, seen, scored):.3f}",
        }


if __name__ == "__main__":
    publish("model-recovery", [planted(name, *corpus) for name, corpus in CORPORA.items()])
    publish(
        "model-short-texts", [row for news in NEWS_TOPICS.items() for row in short_texts(*news)]
    )
