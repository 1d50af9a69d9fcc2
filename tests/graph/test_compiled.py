import os
import shutil
import subprocess
import sys
from pathlib import Path

import abc_netid


def test_a_kernel_compiles_once_and_again_when_a_file_that_it_calls_into_changes(tmp_path):
    package = tmp_path / "abc_netid"
    package.mkdir()
    for name in ("__init__.py", "compiled.py", "notes.py"):
        shutil.copy(Path(abc_netid.__file__).parent / name, package)
    (package / "outer.py").write_text(
        "from abc_netid.compiled import kernel\nfrom abc_netid.inner import step\n"
        "@kernel\ndef run():\n    return step()\n"
    )

    def run(value):
        (package / "inner.py").write_text(
            f"from abc_netid.compiled import inlined\n@inlined\ndef step():\n    return {value}\n"
        )
        command = [sys.executable, "-Bc", "from abc_netid.outer import run; print(run())"]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.stdout.strip(), done.stderr.count("Compiling kernels")

    assert [run(1), run(1), run(2)] == [("1", 1), ("1", 0), ("2", 1)]
