"""Groups of series that behave alike: a Dirichlet-process mixture of Gaussian-process curves."""
