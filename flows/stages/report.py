"""The report stage."""

from flows.config.root import Config
from flows.graph.report import REPORT
from flows.report.build import build_report
from flows.stages.interface import Inputs, Outputs, Progress


def run(inputs: Inputs, progress: Progress, *, config: Config) -> Outputs:
    page = build_report(inputs, config)
    # Bytes, since a changed line ending would void the scripts' hashes.
    yield REPORT, lambda path: path.write_bytes(page.encode())
