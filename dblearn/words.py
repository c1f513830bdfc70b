"""Numbers and cells as they are written in a sentence."""


def name(cell: tuple[float, float]) -> str:
    return f"({cell[0]:.4g}, {cell[1]:.4g})"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def signed(x: float, digits: int = 2) -> str:
    """So many decimals with a sign, and no sign on what rounds to zero."""
    return f"{x:+.{digits}f}".replace("-", "−") if round(x, digits) else f"{0:.{digits}f}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
