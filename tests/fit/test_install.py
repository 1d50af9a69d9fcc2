"""The package works outside the checkout, also from a folder that cannot be written to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

SCRIPT = """
import abc_netid as an

assert an.__file__.startswith({site!r}), an.__file__
config = {{"network": {{"builtin": "karate_club"}}, "models": "watts_strogatz", "seed": 1}}
print(an.fit(config | {{"sampler": {{"particles": 100}}}}, {out!r}).results["converged"])
"""


@pytest.mark.long
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_fits_and_compiles_once(source, tmp_path):
    site, pip = tmp_path / "site", [sys.executable, "-m", "pip"]
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    install = ["install", "-q", "--no-deps", "--no-compile", "--target", site, package]
    subprocess.run([*pip, *install], check=True)
    for path in [site, *site.rglob("*")]:
        path.chmod(0o555)
    # Root writes anywhere, unless it gives up that right.
    confine = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if confine and not shutil.which("setpriv"):
        pytest.skip("no folder is read-only for root without setpriv")
    environment = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    for out, compiles in (("first", 1), ("second", 0)):
        # No __main__ guard, as in a user's script.
        (tmp_path / "script.py").write_text(SCRIPT.format(site=str(site), out=out))
        command = [*confine, sys.executable, "script.py"]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.stdout == "True\n", done.stderr
        assert done.stderr.count("Compiling kernels") == compiles
        assert (tmp_path / out / "report.html").is_file()
    assert not list(site.rglob("__pycache__"))
