"""Ridge regression beside controls, with the penalty chosen on held-out stretches of days."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from market.arrays import Floats, Integers

Matrix: TypeAlias = Floats | sparse.csr_array

PENALTIES = np.logspace(-0.5, 6, 27)
"""For features whose rows have a length near 1."""
CONTROL_PENALTY = 1.0
"""Too small to shrink anything that varies, and enough to settle what does not."""
N_SPLITS = 4
N_STRETCHES = 20
LANCZOS_STEPS = 40
EXHAUSTED = 1e-9


@dataclass(frozen=True)
class Ridge:
    control_coef: Floats
    coef: Floats
    penalty: float
    held_out: Floats
    """(N,) each training row's prediction by a fit that did not see its stretch of days."""
    held_out_score: Floats
    """(N,) the features' part of that."""

    @classmethod
    def fit(cls, controls: Floats, features: Matrix, y: Floats, split: Integers) -> "Ridge":
        """Choose the penalty that predicts each `split` best from the others."""
        base, score = np.empty((2, len(y), len(PENALTIES)))
        for number in np.unique(split):
            seen, unseen = split != number, split == number
            control_coefs, coefs = ridge_path(controls[seen], features[seen], y[seen], PENALTIES)
            base[unseen], score[unseen] = controls[unseen] @ control_coefs, features[unseen] @ coefs
        best = np.argmin(((base + score - y[:, None]) ** 2).sum(axis=0))
        control_coefs, coefs = ridge_path(controls, features, y, PENALTIES[[best]])
        held_out = base[:, best] + score[:, best]
        return cls(
            control_coefs[:, 0], coefs[:, 0], PENALTIES[best], held_out, score[:, best].copy()
        )

    def predict(self, controls: Floats, features: Matrix) -> Floats:
        return np.asarray(controls @ self.control_coef + features @ self.coef)


def split_days(date: pd.DatetimeIndex) -> Integers:
    """Deal stretches of days to the splits in turn, so that rows of one day stay together."""
    place, days = pd.factorize(date, sort=True)
    return np.asarray(place * min(N_STRETCHES, len(days)) // len(days) % N_SPLITS)


def fit_controls(controls: Floats, y: Floats) -> Floats:
    """Least squares on the controls alone."""
    return np.asarray(_solver(controls) @ y)


def ridge_path(
    controls: Floats, features: Matrix, y: Floats, penalties: Floats
) -> tuple[Floats, Floats]:
    """The controls' and the features' coefficients, with a column for each penalty.

    The solutions for all penalties lie in one Krylov space, so one run of Lanczos gives them all.
    """
    solver, transposed = _solver(controls), features.T

    def correlate(values: Floats) -> Floats:
        """With the features, once the controls have explained what they can."""
        return np.asarray(transposed @ (values - controls @ (solver @ values)))

    direction = target = correlate(y)
    basis, images = np.zeros((2, min(LANCZOS_STEPS, len(target)), len(target)))
    scores = np.zeros((len(basis), len(y)))
    for step in range(len(basis)):
        before = np.linalg.norm(direction)
        for _ in range(2):  # Once leaves rounding that would grow.
            direction = direction - (basis[:step] @ direction) @ basis[:step]
        if (length := np.linalg.norm(direction)) <= EXHAUSTED * before:
            break
        basis[step] = direction / length
        scores[step] = features @ basis[step]
        direction = images[step] = correlate(scores[step])
    values, vectors = np.linalg.eigh(basis @ images.T)
    rotated = (vectors.T @ (basis @ target))[:, None] / (values[:, None] + penalties)
    weights = vectors @ rotated
    return solver @ (y[:, None] - scores.T @ weights), basis.T @ weights


def _solver(controls: Floats) -> Floats:
    gram = controls.T @ controls + CONTROL_PENALTY * np.eye(controls.shape[1])
    return np.linalg.inv(gram) @ controls.T
