"""What a benchmark finds, and how it is judged."""

import dataclasses
import math
import statistics

OURS = "binfold"
OUR_RESIDUAL_DB = -125.0
PEER_RESIDUAL_DB = -70.0  # a peer need only be doing the same work


@dataclasses.dataclass
class Series:
    """One contender's runs."""

    values: list[float] = dataclasses.field(default_factory=list)
    residual_db: float | None = None  # the worst, where the output was checked

    def add(self, value: float, residual_db: float | None = None) -> None:
        self.values.append(value)
        if residual_db is not None:
            residual_db = 0 if math.isnan(residual_db) else residual_db  # as wrong as silence
            if self.residual_db is None or residual_db > self.residual_db:
                self.residual_db = residual_db

    @property
    def median(self) -> float:
        return statistics.median(self.values)


def is_wrong(name: str, series: Series) -> bool:
    limit = OUR_RESIDUAL_DB if name == OURS else PEER_RESIDUAL_DB
    return series.residual_db is not None and series.residual_db > limit


@dataclasses.dataclass
class Race:
    """A cost, of binfold and of its peers. The ratios are the best peer's cost over binfold's."""

    title: str
    unit: str
    required: float
    goal: float
    contenders: dict[str, Series]
    floor: tuple[str, Series] | None = None  # what the same run costs with no convolver
    remark: str = ""
    is_detail: bool = False  # part of another race, and left out of the plot

    @property
    def best_peer(self) -> str:
        peers = [name for name in self.contenders if name != OURS]
        return min(peers, key=lambda name: self.contenders[name].median)

    @property
    def ratio(self) -> float:
        return self.contenders[self.best_peer].median / self.contenders[OURS].median

    @property
    def verdict(self) -> str:
        if is_wrong(OURS, self.contenders[OURS]):
            return "WRONG OUTPUT"
        if self.ratio < self.required:
            return "SHORT"
        return "goal met" if self.ratio >= self.goal else "met"

    def lines(self) -> list[str]:
        lines = [f"{self.title}, {self.unit}"]
        for name, series in [*self.contenders.items(), *filter(None, [self.floor])]:
            line = f"  {name:<16}{series.median:9.3g}"
            if len(series.values) > 1:
                line += f"  ({min(series.values):.3g} to {max(series.values):.3g})"
            if series.residual_db is not None:
                line = f"{line:<49} residual {series.residual_db:.0f} dB"
            lines.append(line + (", WRONG" if is_wrong(name, series) else ""))
        lines.append(
            f"  {self.ratio:.2f}x against {self.best_peer}; "
            f"required {self.required:g}x, goal {self.goal:g}x: {self.verdict}"
        )
        return [*lines, f"  {self.remark}"] if self.remark else lines

    def as_json(self) -> dict[str, object]:
        derived = {"best_peer": self.best_peer, "ratio": self.ratio, "verdict": self.verdict}
        medians = {name: series.median for name, series in self.contenders.items()}
        return dataclasses.asdict(self) | derived | {"medians": medians}


@dataclasses.dataclass
class Bound:
    """A figure of binfold alone, which must not pass a limit."""

    title: str
    unit: str
    limit: float
    series: Series
    detail: str = ""

    @property
    def verdict(self) -> str:
        if is_wrong(OURS, self.series):
            return "WRONG OUTPUT"
        return "met" if self.series.median <= self.limit else "SHORT"

    def lines(self) -> list[str]:
        detail = f" ({self.detail})" if self.detail else ""
        figure = f"{self.series.median:.3g}{self.unit}{detail}"
        return [self.title, f"  {figure}; limit {self.limit:g}{self.unit}: {self.verdict}"]

    def as_json(self) -> dict[str, object]:
        return dataclasses.asdict(self) | {"median": self.series.median, "verdict": self.verdict}


Figure = Race | Bound


def growth(title: str, limit: float, small: Series, large: Series, unit: str) -> Bound:
    """How many times the larger work costs what the smaller does."""
    residuals = [side.residual_db for side in (small, large) if side.residual_db is not None]
    series = Series([large.median / small.median], max(residuals, default=None))
    return Bound(title, "x", limit, series, f"{small.median:.3g} to {large.median:.3g}{unit}")
