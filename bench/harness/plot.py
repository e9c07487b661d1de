"""Draws each race as a bar: how many times less binfold costs than the best peer."""

import math
from xml.sax.saxutils import escape

from figures import OURS, Race

WIDTH = 860
LEFT = 360  # where the bars start
RIGHT = WIDTH - 60
TOP = 78
ROW = 42
BAR = 18
INK, FAINT, GRID, AHEAD, BEHIND = "#1f2933", "#66727f", "#e4e7eb", "#1f77b4", "#c8553d"


def text(x: float, y: float, words: str, colour: str = INK, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" fill="{colour}" {style}>{escape(words)}</text>'


def bar(race: Race, y: int, scale: float) -> list[str]:
    ours, peer = (race.contenders[name].median for name in (OURS, race.best_peer))
    costs = f"{ours:.3g} against {race.best_peer}'s {peer:.3g} {race.unit}".replace(" %", "%")
    length = race.ratio * scale
    colour = AHEAD if race.ratio >= 1 else BEHIND
    return [
        text(20, y + 8, race.title),
        text(20, y + 23, costs, FAINT, 'font-size="11"'),
        f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR}" rx="2" fill="{colour}"/>',
        text(LEFT + length + 6, y + 14, f"{race.ratio:.1f}x", INK, 'font-weight="bold"'),
    ]


def svg(races: list[Race], machine: str) -> str:
    highest = max(2, *(math.ceil(race.ratio) for race in races))
    scale = (RIGHT - LEFT) / highest
    bottom = TOP + ROW * len(races) - 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 34}" '
        f'width="{WIDTH}" height="{bottom + 34}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(20, 30, "How many times faster binfold is than the best peer", INK, 'font-size="17"'),
        text(20, 50, machine, FAINT, 'font-size="12"'),
    ]
    for times in sorted({1, *range(0, highest + 1, math.ceil(highest / 10))}):
        x = LEFT + times * scale
        colour = FAINT if times == 1 else GRID
        parts.append(f'<path d="M{x:.1f} {TOP - 10}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x, bottom + 18, f"{times}x", FAINT, 'text-anchor="middle"'))
    for index, race in enumerate(races):
        parts += bar(race, TOP + index * ROW, scale)
    return "\n".join([*parts, "</svg>", ""])
