"""Many related linear regressions that borrow strength from one another.

    y = x · η_j + noise,  noise ~ N(0, ν²_j)     for each observation of group j
    η_j ~ N(μ, Λ)
    Λ ~ InverseWishart(υ, υτ²I),  υ = 4K

η and μ are integrated out exactly. Λ, τ² and ν² are estimated by restricted maximum likelihood.
The data enter only through each group's sums of products, so no step depends on the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from mlstm_core.arrays import Floats, Integers
from mlstm_core.errors import ModelInputError

PRIOR_GROUPS_PER_COEFFICIENT = 4
"""υ / K: how many groups' worth of evidence pulls Λ towards τ²I."""
NOISE_SPREAD_LIMITS = (1e-3, 1.0)
"""Bounds on the variance of log ν² between groups."""
NOISE_FLOOR = 1e-6
"""The least noise variance, as a share of the mean square of y."""
NEGLIGIBLE = 1e-100
STEP_LIMITS = (0.2, 5.0)
"""How far one step may shrink or grow a variance."""
TOLERANCE = 0.02
"""Iteration stops once log τ² and the coefficients, in standard deviations, move less."""
MAX_STEPS = 50
CHUNK_ELEMENTS = 2**17


@dataclass(frozen=True)
class GroupMoments:
    """All that the regression needs to know of J groups with K regressors."""

    gram: Floats
    """(J, K, K) sums of x xᵀ."""
    cross: Floats
    """(J, K) sums of x y."""
    square: Floats
    """(J,) sums of y²."""
    count: Floats
    """(J,) observations, less any degrees of freedom spent on removing means."""

    @classmethod
    def of(cls, x: Floats, y: Floats, group: Integers, n_groups: int) -> "GroupMoments":
        """Sum the rows of `x` (N, K) and `y` (N,) by `group`. Sums keep the precision of `x`."""
        count = np.bincount(group, minlength=n_groups)
        rows_of_group = np.split(np.argsort(group, kind="stable"), np.cumsum(count)[:-1])
        gram = np.zeros((n_groups, x.shape[1], x.shape[1]), x.dtype)
        cross = np.zeros((n_groups, x.shape[1]))
        for j in np.flatnonzero(count):
            rows = rows_of_group[j]
            own = x[rows].astype(np.float64)
            gram[j], cross[j] = own.T @ own, y[rows] @ own
        # Rounding must not leave a direction of negative variance.
        np.einsum("jkk->jk", gram)[:] *= 1 + x.shape[1] * np.finfo(gram.dtype).eps
        square = np.bincount(group, y**2, n_groups)
        return cls(gram, cross, square.astype(np.float64), count.astype(np.float64))

    @property
    def mean_square(self) -> float:
        """Of y, over all groups."""
        return float(self.square.sum()) / max(float(self.count.sum()), 1.0)

    def __add__(self, other: "GroupMoments") -> "GroupMoments":
        """The sums of both. Groups that only one of them has come last."""
        fewer, more = sorted([self, other], key=lambda moments: len(moments.count))
        sums = {name: values.copy() for name, values in vars(more).items()}
        for name, values in vars(fewer).items():
            sums[name][: len(values)] += values
        return GroupMoments(**sums)


@dataclass(frozen=True)
class Variances:
    """The variance components, from which a later fit can start."""

    between: Floats
    """(K, K) Λ: how the groups' coefficients scatter around μ."""
    noise: Floats
    """(J,) ν²."""

    @property
    def scale(self) -> float:
        """τ², the harmonic mean of Λ's eigenvalues."""
        return _harmonic_scale(self.between)


@dataclass(frozen=True)
class HierarchyFit:
    """The posterior of the coefficients, given the variance components beside it."""

    mean: Floats
    """(J, K) η."""
    covariance: Floats
    """(J, K, K), the uncertainty in μ included."""
    pooled_mean: Floats
    """(K,) μ."""
    pooled_covariance: Floats
    """(K, K)."""
    variances: Variances

    @property
    def sd(self) -> Floats:
        """(J, K) posterior standard deviations of η."""
        return np.sqrt(np.diagonal(self.covariance, axis1=1, axis2=2))


def fit_hierarchy(
    moments: GroupMoments, *, start: Variances | None = None, max_steps: int = MAX_STEPS
) -> HierarchyFit:
    """Fit the model. With `max_steps=0` the variance components stay at `start`."""
    _check(moments)
    units = _Units.of(moments)
    fit, scatter = _posterior(moments, start or units.first_guess(moments), units)
    for _ in range(max_steps):
        variances = _next_variances(fit, scatter, moments, units)
        scale_change = abs(np.log(variances.scale / fit.variances.scale))
        last_mean = fit.mean
        del fit  # Its covariances are the largest thing in memory.
        fit, scatter = _posterior(moments, variances, units)
        mean_change = np.sqrt(np.mean(((fit.mean - last_mean) / fit.sd) ** 2))
        if max(scale_change, mean_change) < TOLERANCE:
            break
    return fit


@dataclass(frozen=True)
class _Units:
    """The sizes of y and of a coefficient, which make the weak priors free of units."""

    y_square: float
    coefficient_square: float
    """The variance of μ's prior, worth one observation."""

    @classmethod
    def of(cls, moments: GroupMoments) -> "_Units":
        count = max(float(moments.count.sum()), 1.0)
        y_square = moments.mean_square if moments.mean_square > NEGLIGIBLE else 1.0
        x_square = float(np.einsum("jkk->k", moments.gram).mean()) / count or 1.0
        return cls(y_square, y_square / x_square)

    def first_guess(self, moments: GroupMoments) -> Variances:
        n_groups, size = moments.cross.shape
        between = np.eye(size) * 0.1 * self.coefficient_square / size
        return Variances(between, np.full(n_groups, self.y_square))


@dataclass(frozen=True)
class _Scatter:
    """What the current Λ predicts for the sum of (η_j − μ)(η_j − μ)ᵀ over posterior means."""

    expected: Floats
    information: float
    """Twice the Fisher information on log τ²."""


def _check(moments: GroupMoments) -> None:
    if moments.cross.ndim != 2 or moments.cross.size == 0:
        raise ModelInputError(f"cross has shape {moments.cross.shape}; expected (J, K), not empty")
    n_groups, size = moments.cross.shape
    shapes = {
        "gram": (n_groups, size, size),
        "cross": (n_groups, size),
        "square": (n_groups,),
        "count": (n_groups,),
    }
    for name, shape in shapes.items():
        values = getattr(moments, name)
        if values.shape != shape:
            raise ModelInputError(f"{name} has shape {values.shape}; expected {shape}")
        if not np.isfinite(values.sum()):
            raise ModelInputError(f"{name} holds NaN or infinity; leave such observations out")


def _chunks(matrices: Floats) -> Iterator[slice]:
    """Runs of groups whose temporaries stay in cache."""
    step = max(1, CHUNK_ELEMENTS // matrices[0].size)
    return (slice(first, first + step) for first in range(0, len(matrices), step))


def _posterior(
    moments: GroupMoments, variances: Variances, units: _Units
) -> tuple[HierarchyFit, _Scatter]:
    n_groups, size = moments.cross.shape
    identity = np.eye(size)
    precision = np.linalg.inv(variances.between)

    # First each group as if μ were known.
    covariance = np.empty(moments.gram.shape)
    for groups in _chunks(covariance):
        covariance[groups] = np.linalg.inv(
            moments.gram[groups] / variances.noise[groups, None, None] + precision
        )
    from_data = np.einsum("jkl,jl->jk", covariance, moments.cross / variances.noise[:, None])
    data_weight = n_groups * identity - covariance.sum(axis=0) @ precision

    pooled_covariance = np.linalg.inv(precision @ data_weight + identity / units.coefficient_square)
    pooled_mean = pooled_covariance @ precision @ from_data.sum(axis=0)
    mean = from_data + covariance @ (precision @ pooled_mean)

    # Then each inherits μ's uncertainty, as far as it leans on μ.
    information = 0.0
    for groups in _chunks(covariance):
        lean = covariance[groups] @ precision
        covariance[groups] += lean @ pooled_covariance @ lean.transpose(0, 2, 1)
        information += np.einsum("jkl,jlk->", identity - lean, identity - lean)

    shared = data_weight @ pooled_covariance
    unexplained = covariance.sum(axis=0) + shared + shared.T - n_groups * pooled_covariance
    scatter = _Scatter(
        expected=n_groups * variances.between - unexplained,
        information=information * (n_groups - 1) / n_groups,
    )
    return HierarchyFit(mean, covariance, pooled_mean, pooled_covariance, variances), scatter


def _next_variances(
    fit: HierarchyFit, scatter: _Scatter, moments: GroupMoments, units: _Units
) -> Variances:
    """Move Λ to where observed and expected scatter agree, and ν² along with it.

    EM needs hundreds of steps when groups have little data, since τ² and ν² then explain the same
    variation. So the two take one Fisher scoring step together.
    """
    last = fit.variances
    noise, freedom = _pooled_noise(fit, moments, units)
    deviations = fit.mean - fit.pooled_mean
    # A group's own ν² absorbs part of its deviation. Averaging over ν² gives that part back.
    observed = deviations.T * (1 + 2 / freedom) @ deviations
    seen, due = np.einsum("kl,skl->s", np.linalg.inv(last.between), [observed, scatter.expected])

    shared_information = max(due - scatter.information, 0)
    trade_off = shared_information / max(moments.count.sum() - due - shared_information, 1)
    noise_growth = np.average(noise / last.noise - 1, weights=moments.count + 1)
    # A gamma prior keeps τ from zero, where intervals would claim that all groups are alike.
    ceiling = last.scale / units.coefficient_square
    score = seen - due - shared_information * noise_growth + 1 - ceiling
    information = max(scatter.information - shared_information * trade_off, 0) + 1 + ceiling
    growth = np.clip(1 + score / information, *STEP_LIMITS)

    noise *= np.clip(1 - trade_off * (growth - 1), *STEP_LIMITS)
    return Variances(
        between=_next_shape(last, observed, scatter.expected) * last.scale * growth,
        noise=np.maximum(noise, NOISE_FLOOR * units.y_square),
    )


def _next_shape(last: Variances, observed: Floats, expected: Floats) -> Floats:
    """Λ / τ² after a multiplicative step, taken in coordinates where the current Λ is I."""
    identity = np.eye(len(observed))
    prior_groups = PRIOR_GROUPS_PER_COEFFICIENT * len(observed)
    root = np.linalg.cholesky(last.between)
    whiten = np.linalg.inv(root)
    values, vectors = np.linalg.eigh(whiten @ expected @ whiten.T + prior_groups * identity)
    half = root @ (vectors / np.sqrt(values)) @ vectors.T @ whiten
    shape: Floats = half @ (observed + prior_groups * last.scale * identity) @ half.T
    return (shape + shape.T) / 2 / _harmonic_scale(shape)


def _pooled_noise(fit: HierarchyFit, moments: GroupMoments, units: _Units) -> tuple[Floats, Floats]:
    """Each ν² and its degrees of freedom, pooled as far as the groups' residuals look alike."""
    fitted = np.einsum("jkl,jl->jk", moments.gram, fit.mean)
    residual = np.maximum(moments.square + (fit.mean * (fitted - 2 * moments.cross)).sum(axis=1), 0)
    weight = 1 / fit.variances.noise
    left = np.maximum(
        moments.count - np.einsum("jkl,jkl->j", moments.gram, fit.covariance) * weight, 0
    )
    pooled = (weight @ residual + 1) / (weight @ left + 1 / units.y_square)
    prior_freedom = 1 + 2 / _noise_spread(residual / pooled, left)
    freedom = left + prior_freedom
    return (residual + pooled * prior_freedom) / freedom, freedom


def _noise_spread(residual: Floats, left: Floats) -> float:
    """The variance of log ν² between groups, beyond what chance gives a χ² variable."""
    usable = left >= 2
    if usable.sum() < 2:
        return NOISE_SPREAD_LIMITS[0]
    half = left[usable] / 2
    logs = np.log(np.maximum(residual[usable] / 2, NOISE_FLOOR)) - special.digamma(half)
    chance = special.polygamma(1, half)
    weight = (chance + NOISE_SPREAD_LIMITS[1]) ** -2
    excess = np.cov(logs, aweights=weight) - np.average(chance, weights=weight)
    return float(np.clip(excess, *NOISE_SPREAD_LIMITS))


def _harmonic_scale(covariance: Floats) -> float:
    return len(covariance) / float(np.trace(np.linalg.inv(covariance)))
