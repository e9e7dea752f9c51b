"""A simulated Japanese market with planted effects, for the demo, tests and benchmarks."""

from flows.demo.files import DEMO_SIZE, PAPER_SIZE, write_demo
from flows.demo.topics import TOPICS
from flows.demo.truth import DemoSize, Truth, plant

__all__ = ["DEMO_SIZE", "PAPER_SIZE", "TOPICS", "DemoSize", "Truth", "plant", "write_demo"]
