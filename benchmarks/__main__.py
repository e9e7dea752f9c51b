"""`python -m benchmarks [NAME ...] [--write]`: each benchmark in a process of its own."""

import argparse
import subprocess
import sys
from pathlib import Path

NAMES = [
    path.stem
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    if '__name__ == "__main__"' in path.read_text("utf-8")
]

parser = argparse.ArgumentParser("python -m benchmarks")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}")
parser.add_argument("--write", action="store_true", help="put the figures in the docs")
arguments = parser.parse_args()
options = ["--write"] if arguments.write else []
failed = [
    name
    for name in arguments.names or NAMES
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options]).returncode
]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
