"""Whole processes that do next to nothing, against importing the libraries that they need."""

import compileall
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import best_seconds, print_table

import abc_netid as an


def process_seconds(*arguments):
    def run():
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    run()
    return best_seconds(run, budget=4, repeats=7)


if __name__ == "__main__":
    compileall.compile_dir(Path(an.__file__).parent, quiet=1)  # as an install does
    with TemporaryDirectory() as folder:
        path = Path(folder) / "ring.txt"
        path.write_text("".join(f"{node} {(node + 1) % 100}\n" for node in range(100)))
        signature = process_seconds("-m", "abc_netid", "signature", path)
    numpy = process_seconds("-c", "import numpy")
    numba = process_seconds("-c", "import numba, pandas")
    cases = [
        ("import abc_netid", process_seconds("-c", "import abc_netid"), numpy, "numpy", 2),
        ("abc-netid --help", process_seconds("-m", "abc_netid", "--help"), numpy, "numpy", 2),
        ("abc-netid signature", signature, numba, "numba, pandas", 1.5),
    ]
    print_table(
        ["Command", "Seconds", "Time over that of", "Ratio", "Target"],
        [
            [f"`{command}`", f"{ours:.2f}", f"`import {names}`", f"{ours / peer:.2f}×", f"{most}×"]
            for command, ours, peer, names, most in cases
        ],
    )
