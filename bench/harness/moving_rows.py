"""The rows for the plugin's controls while they move, in an export with a 10 s stereo filter."""

from figures import Bound, Figure, Series, growth
from setting import RATE, Setting, Trial

# The ends of a sweep, and the value that is off.
SWEEPS = {"lowcut": (80, 800, 10), "predelay": (10, 100, 0), "length": (9000, 2000, 0)}
FRAMES = 1 << 19


def sweeper(symbol: str, block: int, way: str = "moving") -> Trial:
    """Length is timed by the clock, since the export waits for other threads."""
    first, last, off = SWEEPS[symbol]
    sweep = [symbol, first, last if way == "moving" else first, off]

    def trial(setting: Setting) -> tuple[float, float]:
        program = setting.program("bench-moving")
        [report] = setting.reports([program, setting.scratch, 10 * RATE, block, FRAMES, *sweep])
        cost = report["wall_percent" if symbol == "length" else "cpu_percent"]
        return cost, report["residual_db"]

    return trial


def trials(setting: Setting, symbol: str, block: int, *ways: str) -> dict[str, Series]:
    return setting.in_turn(ways, lambda way: sweeper(symbol, block, way)(setting))


def moving(setting: Setting) -> list[Figure]:
    figures: list[Figure] = []
    for block in (64, 1024):
        for symbol in ("lowcut", "predelay"):
            cpu = trials(setting, symbol, block, "still", "moving")
            title = f"CPU of a moving {symbol} against a still one, {block} frames"
            figures.append(growth(title, 2, cpu["still"], cpu["moving"], "% of a core"))
        wall = trials(setting, "length", block, "moving")["moving"]
        title = f"Export with a moving length, {block} frames"
        figures.append(Bound(title, "% of real time", 100 / 3, wall))
    return figures
