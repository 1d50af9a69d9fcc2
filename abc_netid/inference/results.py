"""What a fit found. Field for field, `FitResult` is a run folder's `summary.json`."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["fits", "inconclusive", "misfit"]

ESTIMATES = ["mean", "sd", "median", "q025", "q975"]  # of each parameter
WORTH_NAMING = 0.01  # a model less probable than this is never the answer
FAILS_WHEN_ADJUSTED = "the adjusted posterior is a misfit"


@dataclass(frozen=True, kw_only=True)
class Departure:
    """One statistic of the observed network, beside the central 95% of the simulated ones."""

    statistic: str
    observed: float
    low: float | None  # None where no simulated network gave a finite value
    high: float | None
    tolerances: float | None  # the typical difference, in units of the statistic's tolerance
    significant: bool


@dataclass(frozen=True, kw_only=True)
class SummaryTest:
    p_value: float
    gaps: list[float]  # observed less simulated median, in SDs
    departs_at: list[int]


@dataclass(frozen=True, kw_only=True)
class TestGroup:
    p_value: float  # the smallest of any one test
    verdict: Verdict
    statistics: dict[str, SummaryTest]


@dataclass(frozen=True, kw_only=True)
class FitCheck(TestGroup):
    """`statistics` are the fitted summaries. The verdict and the p-value cover `other` too."""

    graphs: int
    radii: list[int]
    other: TestGroup | None
    borderline: bool = False
    loose: bool = False  # whether the run was told to stop at an ε too loose to clear the model
    close: bool | None = None  # whether every familiar statistic is within its tolerance
    departures: list[Departure] = field(default_factory=list)  # the worst first
    departing_networks: dict[str, Departure] = field(default_factory=dict)

    @property
    def tests(self) -> dict[str, SummaryTest]:
        return self.statistics | (self.other.statistics if self.other else {})


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """With too few particles there is no SD and no interval."""

    mean: float
    sd: float | None
    median: int | float
    q025: int | float | None
    q975: int | float | None
    truth: Any = None
    learned: float | None = None  # 1 less the posterior's SD over the prior's, in the prior's ranks
    explained_by: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class StoredPrior:
    prior: dict[str, Any]
    range: list[float | None]
    columns: list[str]


@dataclass(frozen=True, kw_only=True)
class ModelResult:
    model: str
    probability: float
    probability_error: float | None
    probability_bound: float | None
    particles: int
    effective_sample_size: float
    adjusted: bool
    not_adjusted_because: str | None
    parameters: dict[str, Estimate]
    separate_modes: list[str]
    pressed_against: dict[str, float]
    priors: dict[str, StoredPrior]
    confounded: list[tuple[str, str]] = field(default_factory=list)  # a rate, and a parameter
    against_prior: list[str] = field(default_factory=list)  # parameters far out in its thin tail
    fit_check: FitCheck | None = None

    @property
    def free_parameters(self) -> list[str]:
        return [column for prior in self.priors.values() for column in prior.columns]

    @property
    def rejected(self) -> bool:
        return self.fit_check is not None and self.fit_check.verdict == "misfit"


@dataclass(frozen=True, kw_only=True)
class NetworkInfo:
    nodes: int
    edges: int
    origin: dict[str, Any] = field(default_factory=dict)
    left_out_nodes: int = 0  # outside the largest component
    left_out_edges: int = 0
    count: int = 1  # of networks; the other numbers are their totals


@dataclass(frozen=True, kw_only=True)
class Provenance:
    format_version: int
    seed: int
    versions: dict[str, str]
    network: NetworkInfo
    simulations: int
    seconds: float


@dataclass(frozen=True, kw_only=True)
class FitResult(Provenance):
    generations: int
    epsilon: float
    stop_reason: str
    converged: bool
    check_seconds: float
    worker_seconds: float
    limits: dict[str, Any]
    summaries: dict[str, Any]
    comparison: str | None
    tuning: bool
    fit_check: FitCheck  # that of `best`
    models: dict[str, ModelResult]
    nearest_match: bool = False  # whether the particles are the closest likeness, not a posterior
    uninformative: bool = False  # whether much of the prior gives exactly the observed summaries
    files: dict[str, str] = field(default_factory=dict)  # the digests of the samples' files

    @property
    def ranked(self) -> list[str]:
        return ranked_models(self.models)

    @property
    def best(self) -> str:
        return best_model(self.models)

    def rows(self) -> list[dict[str, Any]]:
        """A row for each model and parameter, and one for each model that has none."""
        numbers = [*ESTIMATES, "truth", "learned"]
        none: dict[Any, Any] = {None: None}
        about = ["probability", "probability_error", "probability_bound", "adjusted"]
        return [
            {"model": label, "parameter": name}
            | {key: getattr(estimate, key, None) for key in numbers}
            | {key: getattr(model, key) for key in about}
            | {"model_verdict": model.fit_check and model.fit_check.verdict}
            for label, model in self.models.items()
            for name, estimate in (model.parameters or none).items()
        ]


def ranked_models(models: dict[str, ModelResult]) -> list[str]:
    """The labels by probability; those that tie, as with none, by how far they depart."""

    def rank(label: str) -> tuple[float, float]:
        check = models[label].fit_check
        sizes = [each.tolerances or 0 for each in check.departures] if check else [math.inf]
        return -models[label].probability, max(sizes, default=0)

    return sorted(models, key=rank)


def best_model(models: dict[str, ModelResult]) -> str:
    """The most probable model that the check does not reject; failing that, the most probable."""

    def merit(label: str) -> tuple[bool, float]:
        own = models[label]
        return own.probability >= WORTH_NAMING and not own.rejected, own.probability

    return max(ranked_models(models), key=merit)


@dataclass(frozen=True, kw_only=True)
class Coverage:
    model: str
    parameter: str
    truths: int
    coverage_50: float
    coverage_95: float
    undercoverage_p_value: float
    undercovers: bool
    width_95: float
    bias: float
    rmse: float
    posterior_rmse: float
    posterior_sd: float
    prior_sd: float
    adjusted: float
    ranks: list[int]


@dataclass(frozen=True, kw_only=True)
class CalibrationResult(Provenance):
    """A calibration folder's `calibration.json`."""

    truths: int
    converged: int
    misfits: int
    parameters: list[Coverage]
    confusion: dict[str, dict[str, int]] | None
