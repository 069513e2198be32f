"""What was measured of a pipeline, and the figures that follow from it."""

from dataclasses import dataclass, field


@dataclass
class Result:
    """All times are in seconds. A ratio above 1 means that Weft is faster."""

    name: str
    is_other: bool
    has_best: bool  # Whether the best schedules were compared too.
    flops: int
    # By the name of the schedule.
    weft: dict[str, float] = field(default_factory=dict)
    halide: dict[str, float] = field(default_factory=dict)
    failed_autoschedulers: list[str] = field(default_factory=list)
    blas: float | None = None
    weft_compile: float = float("inf")
    weft_scheduling: float = float("inf")
    halide_compile: float = float("inf")
    memory_pass: float = float("inf")
    flops_per_second: float = 0

    @property
    def weft_tuned(self) -> float:
        return self.weft.get("tuned", self.weft["hand"])

    @property
    def best_halide_schedule(self) -> str:
        return min(self.halide, key=self.halide.__getitem__)

    @property
    def same_ratio(self) -> float:
        return self.halide["hand"] / self.weft["hand"]

    @property
    def best_ratio(self) -> float:
        return min(self.halide.values()) / self.weft_tuned

    @property
    def compile_ratio(self) -> float:
        return self.halide_compile / self.weft_compile

    def nearest_limit(self, fma_limit: float) -> tuple[float, str]:
        """The share of it that Weft's best time reaches, and its name."""
        seconds, name = max(
            (self.flops / fma_limit, "FMA"), (self.memory_pass, "memory")
        )
        return seconds / min(self.weft.values()), name
