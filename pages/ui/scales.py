"""Round numbers for sliders and axes."""

import math

ROUND = (1, 1.5, 2, 3, 4, 5, 7)


def step_for(width: float, parts: int = 100) -> float:
    """1, 2 or 5 times a power of ten, near to `width / parts`."""
    rough = (width or 1) / parts
    power = 10.0 ** math.floor(math.log10(rough))
    return tidy(power * next(m for m in (5, 2, 1) if m * power <= rough * 1.4))


def tidy(value: float, digits: int = 12) -> float:
    return float(f"{value:.{digits}g}")


def snap(value: float, step: float) -> float:
    return tidy(round(value / step) * step)


def log_steps(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = (tidy(multiple * 10.0**power) for power in powers for multiple in ROUND)
    return [step for step in steps if low * 0.999 <= step <= high * 1.001]
