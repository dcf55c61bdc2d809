"""Salience and trust. Decay is worked out from the clock, so nothing runs to make it happen."""

from margent_daemon.text.clock import DAY

HALF_LIFE = 30 * DAY
FIRST_SALIENCE = 0.4
FADED = 0.1  # which a concept that is never used again reaches in two half-lives

_GAIN = 0.25  # of the way to 1, with each use
_FIRST_TRUST = {"person": 0.7, "agent": 0.5}
_LEARNT_TRUST = 0.3
_DOUBT_LEFT = 0.7  # by each confirmation


def decayed(salience: float, seconds: float) -> float:
    return salience * float(0.5 ** (max(seconds, 0) / HALF_LIFE))


def after_use(salience: float, last_used: float, at: float) -> float:
    """Returns the salience after a use, which may be older than the last one known."""
    left = decayed(salience, at - last_used)
    return left + (1 - left) * decayed(_GAIN, last_used - at)


def trust(origin: str, confirmations: int) -> float:
    return 1 - (1 - _FIRST_TRUST.get(origin, _LEARNT_TRUST)) * _DOUBT_LEFT**confirmations
