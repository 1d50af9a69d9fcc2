import subprocess
from contextlib import closing

import pytest
from loopback import StockCluster


@pytest.fixture
def stock(tmp_path_factory):
    with closing(StockCluster(tmp_path_factory.mktemp("dask"))) as cluster:
        yield cluster


@pytest.fixture
def slurm(tmp_path):
    """Settings for the one-node SLURM of `.ci/slurm`, and for no other."""
    try:
        nodes = subprocess.run(["sinfo", "-h", "-o", "%o"], capture_output=True, timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        nodes = b""
    if nodes.split() != [b"127.0.0.1"]:
        pytest.skip("no SLURM on loopback; `.ci/slurm make test` starts one")
    return {"host": "127.0.0.1", "log_directory": str(tmp_path / "logs")}
