"""Tables and stages: text."""

from flows.graph.declaration import Stage

STAGES: tuple[Stage, ...] = ()
