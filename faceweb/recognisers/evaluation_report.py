"""The page that `evaluate --report` writes. It is one file, with its pictures inside."""

import base64
import io
from typing import Any

import numpy as np
from django.conf import settings
from django.template.loader import render_to_string
from matplotlib.figure import Figure

from faceweb.recognisers.model_pictures import data_url
from recognition.evaluation import Evaluation

CONFUSIONS_SHOWN = 8


def report(folder: str, evaluations: dict[str, Evaluation]) -> str:
    sections = [
        {"name": name, "result": result, "chart": _chart(result), "confusions": _confusions(result)}
        for name, result in evaluations.items()
    ]
    style = "".join((settings.RESOURCES / "static" / name).read_text() for name in ("tokens.css", "site.css"))
    return render_to_string("recognisers/evaluation.html", {"folder": folder, "sections": sections, "style": style})


def _chart(result: Evaluation) -> str:
    genuine = np.array([t.match.score for t in result.trials if t.match and t.right])
    strangers = np.array([t.match.score for t in result.trials if t.match and t.stranger])
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    histogram, curve = figure.subplots(1, 2)
    bins = np.linspace(0, 1, 51).tolist()
    histogram.hist(genuine, bins, color="#0b6b5d", label="Members, against themselves")
    histogram.hist(strangers, bins, color="#b3540a", histtype="step", hatch="///", label="Strangers, best match")
    histogram.set(title="Scores", xlabel="Cosine", ylabel="Photos")
    histogram.legend(frameon=False)
    curve.plot(*result.trade_off, color="#0b6b5d")
    curve.plot(result.rates["strangers"] or 0, result.rates["named"] or 0, "o", color="#b3540a", label="As trained")
    curve.set_xscale("symlog", linthresh=0.1)
    curve.set(
        title="Trade-off", xlabel="Strangers named, %", ylabel="Members named, %", xlim=(-0.02, 100), ylim=(0, 102)
    )
    curve.legend(frameon=False, loc="lower right")
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg")
    return "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()


def _confusions(result: Evaluation) -> list[dict[str, Any]]:
    """The highest scores for a wrong person, once for each pair of people."""
    portraits = {sample.person: sample for sample in reversed(result.samples) if sample.enrolled is not None}
    wrong = [(trial.match, trial) for trial in result.trials if trial.match and not trial.right]
    worst = {(t.sample.person, m.nearest): (m, t) for m, t in sorted(wrong, key=lambda pair: pair[0].score)}
    return [
        {
            "trial": trial,
            "photo": data_url(trial.sample.thumbnail),
            "other": data_url(portraits[match.nearest].thumbnail),
        }
        for match, trial in sorted(worst.values(), key=lambda pair: -pair[0].score)[:CONFUSIONS_SHOWN]
    ]
