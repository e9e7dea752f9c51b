"""Tables and stages: report."""

from flows.graph.declaration import Stage

STAGES: tuple[Stage, ...] = ()
