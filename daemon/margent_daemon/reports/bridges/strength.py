"""How a bridge's strength moves. Pure functions."""

from margent_daemon.text.clock import DAY

CAP = 1.0
FOLLOWED = 0.1  # a weaker bridge adds nothing to a pulse
_LEARNT, _BY_HAND = 0.3, 0.6
_EACH_USE = 0.1
HALF_LIFE = 30 * DAY


def at_first(*, is_by_hand: bool) -> float:
    return _BY_HAND if is_by_hand else _LEARNT


def after_idling(strength: float, seconds: float, *, is_by_hand: bool) -> float:
    """Returns the strength left after disuse. A bridge made by hand is always followed."""
    left: float = strength * 0.5 ** (max(seconds, 0) / HALF_LIFE)
    return max(left, FOLLOWED) if is_by_hand else left


def after_use(strength: float) -> float:
    return min(strength + _EACH_USE, CAP)
