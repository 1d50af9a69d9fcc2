"""A conclusion as the numbers that a run reports for each model."""

from typing import Any

import numpy as np

from abc_netid.inference import diagnostics
from abc_netid.inference.conclusion import Conclusion
from abc_netid.inference.results import (
    FAILS_WHEN_ADJUSTED,
    WORTH_NAMING,
    Estimate,
    ModelResult,
    StoredPrior,
)
from abc_netid.inference.schedule import Ending
from abc_netid.study.study import Study
from abc_netid.weighted import effective_sample_size

FEWEST_FOR_AN_INTERVAL = 15  # effective particles
_FEWEST_FOR_A_SHAPE = 100
_UNINFORMATIVE_SHARE = 0.1
_EASY_ACCEPTANCE = 0.2
_NO_INTERVAL: dict[str, Any] = dict.fromkeys(["sd", "q025", "q975"])


def model_results(
    study: Study, conclusion: Conclusion, origin: dict[str, Any]
) -> dict[str, ModelResult]:
    """`origin` has the true model and parameters, where they are known."""
    labels = enumerate(study.labels)
    return {label: _model_result(study, m, conclusion, origin) for m, label in labels}


def is_uninformative(conclusion: Conclusion) -> bool:
    """Whether a good share of the prior's networks have exactly the observed summaries."""
    ending = conclusion.ending
    share = len(ending.population.weights) / ending.simulations
    return ending.state.epsilon == 0 and share > _UNINFORMATIVE_SHARE


def is_nearest_match(conclusion: Conclusion) -> bool:
    """Whether the run gave up a posterior for the closest likeness, whose spread is narrower."""
    return conclusion.ending.state.copies > 1


def _stopped_loose(ending: Ending) -> bool:
    """Whether the config's own target ended the run while ε was still falling with ease."""
    told = ending.reason in ("min_epsilon", "min_acceptance_rate")
    return told and ending.state.epsilon > 0 and ending.state.acceptance_rate > _EASY_ACCEPTANCE


def _model_result(
    study: Study, m: int, conclusion: Conclusion, origin: dict[str, Any]
) -> ModelResult:
    ending, candidate = conclusion.ending, study.candidates[m]
    rows = ending.population.particles.models == m
    weights, values = ending.population.weights[rows], conclusion.values[rows, : candidate.width]
    size, probability = effective_sample_size(weights), float(min(weights.sum(), 1))
    enough = size >= FEWEST_FOR_AN_INTERVAL and candidate.dimension > 0
    learned = diagnostics.learned_shares(candidate, values, weights) if enough else {}
    summaries = [member.summary.name for member in study.summaries.fitted.members]
    explained = dict(zip(candidate.column_names, ending.state.explained[m].round(3), strict=False))
    truth = origin.get("parameters", {}) if origin.get("model") == candidate.model.name else {}
    parameters = {}
    for name, column in candidate.table(values).items() if rows.any() else ():
        numbers: dict[str, Any] = diagnostics.estimates(column, weights)
        shares = zip(summaries, np.asarray(explained.get(name, [])).tolist(), strict=False)
        parameters[name] = Estimate(
            **numbers | ({} if enough or not candidate.dimension else _NO_INTERVAL),
            truth=truth.get(name),
            learned=learned.get(name),
            explained_by={summary: share for summary, share in shares if np.isfinite(share)},
        )
    checked = conclusion.checks.get(m)
    doubted = is_nearest_match(conclusion) or conclusion.not_adjusted.get(m) == FAILS_WHEN_ADJUSTED
    settled = ending.converged and probability >= WORTH_NAMING
    loose = candidate.dimension > 0 and _stopped_loose(ending)
    return ModelResult(
        model=candidate.model.name,
        probability=probability,
        probability_error=float(ending.population.probability_errors[m]) if rows.any() else None,
        probability_bound=None if rows.any() else float(ending.state.bounds[m]),
        particles=int(rows.sum()),
        effective_sample_size=size,
        adjusted=m not in conclusion.not_adjusted,
        not_adjusted_because=conclusion.not_adjusted.get(m),
        parameters=parameters,
        separate_modes=[
            name
            for name, prior, columns, _ in candidate.layout()
            if size >= _FEWEST_FOR_A_SHAPE and prior.size == 1 and not prior.discrete
            if diagnostics.has_separate_modes(values[:, columns.start], weights)
        ],
        pressed_against=diagnostics.at_prior_bounds(candidate, values, weights) if enough else {},
        priors={
            name: StoredPrior(
                prior=prior.spec,
                range=[float(x) if np.isfinite(x) else None for x in (prior.low, prior.high)],
                columns=candidate.columns[name],
            )
            for name, prior in candidate.priors.items()
        },
        confounded=diagnostics.confounded(candidate, values, weights) if enough else [],
        against_prior=diagnostics.against_prior(candidate, values, weights) if enough else [],
        fit_check=checked.result(settled, loose, doubted) if checked else None,
    )
