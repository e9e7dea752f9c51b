"""Tables and stages: market."""

from flows.graph.declaration import Stage

STAGES: tuple[Stage, ...] = ()
