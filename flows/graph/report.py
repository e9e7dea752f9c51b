"""The report."""

from flows.graph.declaration import File, Stage

REPORT = File("report.html", published=True)

OPTIONAL_TABLES = ()
"""What the optional sections read."""

STAGES: tuple[Stage, ...] = ()
