"""The page that `evaluate --report` writes. It is one file, with its pictures inside."""

from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from faceweb.recognisers import evaluation_chart
from faceweb.recognisers.model_pictures import data_url
from recognition.evaluation import Evaluation

CONFUSIONS_SHOWN = 8


def report(folder: str, evaluations: dict[str, Evaluation]) -> str:
    sections = [
        {
            "name": name,
            "result": result,
            "chart": evaluation_chart.as_data_url(result),
            "confusions": _confusions(result),
        }
        for name, result in evaluations.items()
    ]
    style = "".join((settings.RESOURCES / "static" / name).read_text() for name in ("tokens.css", "site.css"))
    return render_to_string("recognisers/evaluation.html", {"folder": folder, "sections": sections, "style": style})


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
