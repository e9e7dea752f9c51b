"""Tables and stages: inputs."""

from flows.graph.declaration import Stage

STAGES: tuple[Stage, ...] = ()
