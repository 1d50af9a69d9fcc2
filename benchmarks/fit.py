"""A whole `abc-netid fit` process against stock pyABC with igraph, on every core.

    python benchmarks/fit.py [MODEL ...]

Ours is timed from launch to exit: imports, Dask, the fit check and the page are all in. The peer
is timed only inside `ABCSMC.run`, for one generation, which is the least costly for it.
"""

import json
import logging
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import igraph
import numpy as np
import psutil
import pyabc
from timing import print_table

import abc_netid as an
from abc_netid.i3d import estimate_dimension, inner_radii
from abc_netid.machine import usable_cores

NODES, PARTICLES, SIMULATIONS = 1000, 1000, 200_000


def planted(p_in, p_out):
    chances = np.full((20, 20), p_out) + np.eye(20) * (p_in - p_out)
    return igraph.Graph.SBM(chances.tolist(), [NODES // 20] * 20)


# The fixed values, each free parameter's truth and uniform prior, and igraph's generator.
CASES = {
    "erdos_renyi": ({}, {"p": (0.005, 0.0005, 0.02)}, lambda p: igraph.Graph.Erdos_Renyi(NODES, p)),
    "preferential_attachment": (
        {"m": 2},
        {"gamma": (1.0, 0, 2)},
        lambda gamma: igraph.Graph.Barabasi(NODES, 2, power=gamma, zero_appeal=1e-9),
    ),
    "watts_strogatz": (
        {"k": 4},
        {"p": (0.1, 0.001, 1)},
        lambda p: igraph.Graph.Watts_Strogatz(1, NODES, 2, p / 2),  # igraph may move either end
    ),
    "planted_partition": (
        {"communities": 20},
        {"p_in": (0.08, 0.02, 0.2), "p_out": (0.001, 0.0002, 0.005)},
        planted,
    ),
}


def config_of(model, **sampler):
    fixed, free, _ = CASES[model]
    truth = fixed | {name: value for name, (value, *_) in free.items()}
    priors = {name: {"uniform": bounds} for name, (_, *bounds) in free.items()}
    return {
        "network": {"model": model, "nodes": NODES, "parameters": truth, "seed": 1},
        "models": {model: fixed | priors},
        "sampler": {
            "particles": PARTICLES,
            "max_simulations": SIMULATIONS,
            "min_acceptance_rate": 0,
        }
        | sampler,
        "seed": 1,
    }


def ours(model, **sampler):
    """Simulations a second, peak memory of all processes, the cores' busy share, the posterior."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "fit.yaml").write_text(json.dumps(config_of(model, **sampler)))
        command = [sys.executable, "-m", "abc_netid", "fit", "fit.yaml", "--out", "run"]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while True:
            try:
                process.wait(0.25)
                break
            except psutil.TimeoutExpired:
                peak = max(peak, resident(process))
        seconds, run = time.perf_counter() - start, an.load_run(folder / "run")
        busy = run.results["worker_seconds"] / run.results["seconds"] / usable_cores()
        posterior = (folder / "run" / "posterior.csv").read_bytes()
        return run.results["simulations"] / seconds, peak, busy, posterior


def resident(process):
    try:
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


def stock(model):
    _, free, generate = CASES[model]
    network = config_of(model)["network"]
    observed = an.signature(an.generate(model, NODES, seed=1, **network["parameters"]))
    outer = observed.radius
    inner = inner_radii(outer)

    def simulate(parameters):
        pairs = np.zeros(NODES + 1)
        for length, _, count in generate(**parameters).path_length_hist(directed=False).bins():
            pairs[int(length)] = 2 * count
        balls = NODES + pairs.cumsum()
        return {"signature": estimate_dimension(balls[inner], balls[outer], inner, outer)}

    priors = {name: pyabc.RV("uniform", low, high - low) for name, (_, low, high) in free.items()}
    abc = pyabc.ABCSMC(
        simulate,
        pyabc.Distribution(**priors),
        lambda x, y: np.abs(x["signature"] - y["signature"]).max(),
        PARTICLES,
        sampler=pyabc.MulticoreEvalParallelSampler(usable_cores()),
    )
    simulate({name: value for name, (value, *_) in free.items()})
    with tempfile.TemporaryDirectory() as folder:
        abc.new(f"sqlite:///{folder}/history.db", {"signature": observed.dimension})
        start = time.perf_counter()
        simulations = abc.run(max_nr_populations=1).total_nr_simulations
        return simulations / (time.perf_counter() - start)


def rows(models):
    for model in models:
        ours(model, particles=20, max_simulations=100)  # compiles
        peer = stock(model)
        speed, peak, busy, posterior = ours(model)
        slower, _, busy_without, same = ours(model, early_rejection=False)
        busy_many = ours(model, particles=10_000, max_simulations=5 * SIMULATIONS)[2]
        yield (
            f"`{model}`",
            f"{peer:,.0f}",
            f"{speed:,.0f}",
            f"{speed / peer:.0f}×",
            f"{slower / peer:.0f}×",
            "yes" if posterior == same else "NO",
            f"{busy:.0%}, {busy_many:.0%}, {busy_without:.0%}",
            f"{peak / 1e9:.2f} GB",
        )


if __name__ == "__main__":
    logging.getLogger("ABC").setLevel("ERROR")
    header = [
        "Model",
        "Stock, /s",
        "Ours, /s",
        "Ratio",
        "Without early rejection",
        "Same posterior",
    ]
    header += ["Cores busy: 1,000 particles, 10,000, no early rejection", "Peak memory"]
    print_table(header, rows(sys.argv[1:] or CASES))
