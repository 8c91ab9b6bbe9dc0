"""Odds in words, and as a chart for a terminal."""

from rolls.dice.odds.report import OddsData
from rolls.dice.wording import percent

_BAR_WIDTH = 40
_VISIBLE = 1 / 1000  # of the longest bar
_NOTABLE = 1e-5
_MAX_MODES = 5
_MAX_TOTALS_IN_SUMMARY = 30


def summary(data: OddsData) -> str:
    totals = data["probabilities"]
    lines = _overview(data)
    if len(totals) <= _MAX_TOTALS_IN_SUMMARY:
        lines.append(f"Totals: {_listed(totals)}")
    return "\n".join(lines)


def text_chart(data: OddsData) -> str:
    """A bar for each total or bin, less those at either end that are too unlikely to see."""
    rows = list(data["probabilities"].items())
    tallest = max(chance for _, chance in rows)
    visible = [at for at, (_, chance) in enumerate(rows) if chance >= tallest * _VISIBLE]
    rows = rows[visible[0] : visible[-1] + 1]
    width = max(len(name) for name, _ in rows)
    bars = [
        f"{name:>{width}} {percent(chance):>7} {'█' * round(_BAR_WIDTH * chance / tallest)}" for name, chance in rows
    ]
    return "\n".join([*_overview(data), "", *(bar.rstrip() for bar in bars)])


def _overview(data: OddsData) -> list[str]:
    lines = [f"Odds of {data['notation']}", f"Read as: {data['reading']}"]
    if "success" in data:
        lines.append(f"Chance of success: {percent(data['success'])}")
    if "loss" in data:
        lines.append(f"Mean Sanity loss: {data['loss']:.2f}")
    if "damage" in data:
        lines.append(f"Mean damage{' to each saver' if 'results' in data else ''}: {data['damage']:.2f}")
    if len(savers := data.get("results", ())) > 1:
        lines += [f"{one['notation']}: saves {percent(one['success'])}, takes {one['damage']:.2f}" for one in savers]
    if "symbols" in data:
        lines.append(f"Mean counts: {'; '.join(f'{name}: {mean:.2f}' for name, mean in data['symbols'].items())}")
    if "outcomes" in data:
        notable = {name: chance for name, chance in data["outcomes"].items() if chance > _NOTABLE}
        lines.append(f"Outcomes: {_listed(notable)}")
    extent = f"Lowest {data.get('min', 'unbounded')}, highest {data.get('max', 'unbounded')}"
    likeliest = f", most likely {' or '.join(map(str, data['mode']))}" if len(data["mode"]) <= _MAX_MODES else ""
    usual = f"at least 9 rolls in 10 fall from {data['percentiles']['5']} to {data['percentiles']['95']}"
    return [
        *lines,
        f"{extent}, mean {data['mean']:.2f}, standard deviation {data['standardDeviation']:.2f}",
        f"Median {data['median']}{likeliest}; {usual}",
    ]


def _listed(chances: dict[str, float]) -> str:
    return "; ".join(f"{name}: {percent(chance)}" for name, chance in chances.items())
