"""A whole `abc-netid signature` process on a small file, against importing Numba and pandas."""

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
        ours = process_seconds("-m", "abc_netid", "signature", path)
    imports = process_seconds("-c", "import numba, pandas")
    print_table(
        ["Command", "Seconds", "Against `import numba, pandas`", "Target"],
        [["`abc-netid signature`", f"{ours:.2f}", f"{ours / imports:.2f}×", "at most 1.5×"]],
    )
