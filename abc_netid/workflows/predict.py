"""Networks drawn from a run's posterior."""

from typing import Any

import numpy as np

from abc_netid.checks import checked_count
from abc_netid.config.source import load_config
from abc_netid.graph import Graph
from abc_netid.store.folder import CONFIG, PLUGINS
from abc_netid.store.run import Run
from abc_netid.streams import SEED_LIMIT, checked_seed
from abc_netid.workflows.problem import build_problem


def simulate_posterior(
    run: Run, count: int, label: str | None, seed: int | None, plugins: list[Any]
) -> list[Graph]:
    """Functions in `plugins` stand in for the folder's copies of them."""
    count = checked_count("the number of networks", count, least=0)
    replaced = {f"{PLUGINS}/{getattr(plugin, 'name', '')}.py" for plugin in plugins}
    kept = [file for file in run.config["plugins"] if file not in replaced]
    problem = build_problem(load_config(run.path / CONFIG, {"plugins": kept + plugins}))
    rng = np.random.default_rng(checked_seed(seed))
    chances = run.model_probabilities if label is None else np.array(run.models) == label
    models = rng.choice(len(chances), count, p=chances / chances.sum())
    graphs: list[Any] = [None] * count
    for m in np.unique(models):
        posterior = run.posterior(run.models[m])
        values = posterior[problem.candidates[m].column_names].to_numpy(float)
        for place in np.flatnonzero(models == m):
            row = values[rng.choice(len(values), p=posterior["weight"])].tolist()
            graphs[place] = problem.simulator.graph(m, row, int(rng.integers(SEED_LIMIT)))
    return graphs
