"""The rows for the plugin's controls while they move, in an export with a 10 s stereo filter."""

from figures import Bound, Figure, Series, growth
from setting import RATE, Setting

# The ends of a sweep, and the value that is off.
SWEEPS = {"lowcut": (80, 800, 10), "predelay": (10, 100, 0), "length": (9000, 2000, 0)}
FRAMES = 1 << 19


def trials(setting: Setting, symbol: str, block: int, field: str, *ways: str) -> dict[str, Series]:
    first, last, off = SWEEPS[symbol]

    def trial(way: str) -> tuple[float, float | None]:
        sweep = [symbol, first, last if way == "moving" else first, off]
        program = setting.program("bench-moving")
        [report] = setting.reports([program, setting.scratch, 10 * RATE, block, FRAMES, *sweep])
        return report[field], report["residual_db"]

    return setting.in_turn(ways, trial)


def moving(setting: Setting) -> list[Figure]:
    figures: list[Figure] = []
    for block in (64, 1024):
        for symbol in ("lowcut", "predelay"):
            cpu = trials(setting, symbol, block, "cpu_percent", "still", "moving")
            title = f"CPU of a moving {symbol} against a still one, {block} frames"
            figures.append(growth(title, 2, cpu["still"], cpu["moving"], "% of a core"))
        wall = trials(setting, "length", block, "wall_percent", "moving")["moving"]
        title = f"Export with a moving length, {block} frames"
        figures.append(Bound(title, "% of real time", 100 / 3, wall))
    return figures
