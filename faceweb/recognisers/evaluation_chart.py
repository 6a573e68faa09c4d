"""The two charts in the report of `evaluate`. Places are in per cent of a chart's width and height."""

import base64

import numpy as np
from django.template.loader import render_to_string

from recognition.arrays import Array
from recognition.evaluation import Evaluation

SCORE_EDGES = np.linspace(0, 1, 51)
SCORE_TICKS = (0, 0.25, 0.5, 0.75, 1)
# The rates that matter are the lowest, so their axis has these at equal steps.
STRANGER_TICKS = (0, 0.1, 1, 10, 100)
TICK_PLACES = (0, 25, 50, 75, 100)


def as_data_url(result: Evaluation) -> str:
    members = _histogram([trial.match.score for trial in result.trials if trial.match and trial.right])
    strangers = _histogram([trial.match.score for trial in result.trials if trial.match and trial.stranger])
    tallest = max(*members, *strangers, 1)
    strangers_named, members_named = result.trade_off
    context = {
        "members": _outline(100 * members / tallest),
        "strangers": _outline(100 * strangers / tallest),
        "tallest": tallest,
        "trade_off": _points(_place_of_rate(strangers_named), members_named),
        "as_trained": _points(_place_of_rate(np.array([result.rates["strangers"] or 0])), [result.rates["named"] or 0]),
        "ticks": list(zip(TICK_PLACES, SCORE_TICKS, STRANGER_TICKS, strict=True)),
    }
    drawing = render_to_string("recognisers/evaluation_chart.svg", context)
    return "data:image/svg+xml;base64," + base64.b64encode(drawing.encode()).decode()


def _histogram(scores: list[float]) -> Array:
    return np.histogram(scores, SCORE_EDGES)[0]


def _outline(heights: Array) -> str:
    """Around a histogram's bars, from the axis to the axis."""
    return _points(100 * np.repeat(SCORE_EDGES, 2), [0, *np.repeat(heights, 2), 0])


def _place_of_rate(rates: Array) -> Array:
    """Linear up to the first tick, and logarithmic from there."""
    first, step = STRANGER_TICKS[1], TICK_PLACES[1]
    return np.asarray(step * (np.minimum(rates / first, 1) + np.log10(np.maximum(rates / first, 1))))


def _points(across: Array, up: Array | list[float]) -> str:
    return " ".join(f"{x:.1f},{100 - y:.1f}" for x, y in zip(across, up, strict=True))
