"""Tables and stages: model."""

from flows.graph.declaration import Stage

STAGES: tuple[Stage, ...] = ()
