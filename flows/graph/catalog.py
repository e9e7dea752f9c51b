"""Every stage, in an order that can run, and the ways to select part of the graph."""

import difflib
from collections.abc import Iterable
from graphlib import TopologicalSorter

from flows.errors import UserError
from flows.graph import (
    evaluation,
    inference,
    inputs,
    market,
    model,
    nightly,
    report,
    stock_models,
    text,
    topic_models,
)
from flows.graph.declaration import Stage

_DECLARED = [
    stage
    for area in (
        inputs,
        text,
        market,
        model,
        inference,
        evaluation,
        topic_models,
        stock_models,
        nightly,
        report,
    )
    for stage in area.STAGES
]

PRODUCERS = {output: stage for stage in _DECLARED for output in stage.outputs}


def parents(stage: Stage) -> list[Stage]:
    """The stages that it reads from."""
    read = stage.inputs + stage.optional_inputs
    return list(dict.fromkeys(PRODUCERS[artifact] for artifact in read))


STAGES = tuple(TopologicalSorter({stage: parents(stage) for stage in _DECLARED}).static_order())


def stage_named(name: str) -> Stage:
    stages = {stage.name: stage for stage in STAGES}
    if name not in stages:
        near = difflib.get_close_matches(name, stages, n=1)
        hint = f" Did you mean '{near[0]}'?" if near else ""
        raise UserError(f"There is no stage '{name}'.{hint} The stages: {', '.join(stages)}.")
    return stages[name]


def needed_for(targets: Iterable[Stage]) -> list[Stage]:
    """The targets and all that they read from, in running order, less unasked on-demand stages."""
    needed = set(targets)
    for stage in reversed(STAGES):
        if stage in needed:
            needed.update(parent for parent in parents(stage) if not parent.on_demand)
    return [stage for stage in STAGES if stage in needed]


def following(first: Stage) -> set[Stage]:
    """The stage and all that read from it, directly or not."""
    found = {first}
    for stage in STAGES:
        if found.intersection(parents(stage)):
            found.add(stage)
    return found
