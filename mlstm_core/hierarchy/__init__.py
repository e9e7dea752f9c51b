"""Many related linear regressions that borrow strength from one another.

    y = x · η_j + noise,  noise ~ N(0, ν²_j)     for each observation of group j
    η_j ~ N(μ, Λ)
    Λ ~ InverseWishart(υ, υτ²I),  υ = 4K

η and μ are integrated out exactly. Λ, τ² and ν² are estimated by restricted maximum likelihood.
The data enter only through each group's sums of products, so no step depends on the rows.
"""

from mlstm_core.hierarchy.estimation import MAX_STEPS, fit_hierarchy
from mlstm_core.hierarchy.moments import GroupMoments
from mlstm_core.hierarchy.posterior import HierarchyFit, Variances

__all__ = ["MAX_STEPS", "GroupMoments", "HierarchyFit", "Variances", "fit_hierarchy"]
