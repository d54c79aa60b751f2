"""Whether some documents do worse than the others by more than chance explains."""

from math import exp, lgamma

from evalregles.measures.intervals import RatioSums, effective_size

NEGLIGIBLE = 1e-12


def p_value_of_being_worse(part: RatioSums, total: RatioSums, repeats: int) -> float:
    """Fisher's exact test, one-sided, on effective sizes, since errors come in clusters."""
    other_parts, other_wholes = total.parts - part.parts, total.wholes - part.wholes
    if not part.wholes or not other_wholes or part.parts * other_wholes >= other_parts * part.wholes:
        return 1.0
    effective_share = effective_size(total, repeats) / total.wholes
    size = max(1, round(min(effective_share * part.wholes, effective_size(part, repeats))))
    other_size = max(1, round(effective_share * other_wholes))
    right = round(size * part.parts / part.wholes)
    other_right = round(other_size * other_parts / other_wholes)
    all_right, p_value = right + other_right, 0.0
    for count in range(right, max(0, all_right - other_size) - 1, -1):
        ways = _log_choose(size, count) + _log_choose(other_size, all_right - count)
        chance = exp(ways - _log_choose(size + other_size, all_right))
        p_value += chance
        if chance <= NEGLIGIBLE * p_value:
            break
    return min(p_value, 1.0)


def _log_choose(size: int, count: int) -> float:
    return lgamma(size + 1) - lgamma(count + 1) - lgamma(size - count + 1)
