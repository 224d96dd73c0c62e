"""How a solver's own parameter, a C or a λ, gives the C of ½‖w‖² + C Σ loss."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class CostRule:
    """C = factor · value^power · n^rows_power"""

    factor: float = 1.0
    power: int = 1
    rows_power: int = 0

    def C(self, value: float, n_rows: int) -> float:
        return float(self.factor * value**self.power * n_rows**self.rows_power)

    def value(self, C: float, n_rows: int) -> float:
        return float((C / self.C(1, n_rows)) ** (1 / self.power))


C_RULES = {
    "C": CostRule(),
    "C/n": CostRule(rows_power=-1),
    "C/2n": CostRule(0.5, rows_power=-1),
    "C/2": CostRule(0.5),
    "2C": CostRule(2),
    "nC": CostRule(rows_power=1),
    "1/C": CostRule(1, -1),
    "1/2C": CostRule(0.5, -1),
    "1/nC": CostRule(1, -1, -1),
    "1/2nC": CostRule(0.5, -1, -1),
}
LAMBDA_RULES = {
    "1/(Ln)": C_RULES["1/nC"],  # (λ/2)‖w‖² + mean loss
    "1/(2Ln)": C_RULES["1/2nC"],  # λ‖w‖² + mean loss
    "1/L": C_RULES["1/C"],
    "1/(2L)": C_RULES["1/2C"],
}


def rule_named(name: str) -> CostRule | None:
    """One from the tables, or any multiple of C, such as 0.3C."""
    multiple = re.fullmatch(r"(\d+\.?\d*(e[-+]?\d\d?)?)C", name)
    return (
        CostRule(float(multiple[1]))
        if multiple and float(multiple[1])
        else (C_RULES | LAMBDA_RULES).get(name)
    )
