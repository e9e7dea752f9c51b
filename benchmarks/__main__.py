"""Every benchmark in turn, each in a process of its own: `python -m benchmarks [--write]`."""

import subprocess
import sys
from pathlib import Path

failed = [
    path.stem
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    if '__name__ == "__main__"' in path.read_text("utf-8")
    and subprocess.run([sys.executable, "-m", f"benchmarks.{path.stem}", *sys.argv[1:]]).returncode
]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
