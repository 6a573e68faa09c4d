from zoneinfo import ZoneInfo

import pytest

from faceweb.core.strict_env import StrictEnv


def read(monkeypatch, cast, text):
    monkeypatch.setenv("SOME_SETTING", text)
    return StrictEnv()("SOME_SETTING", cast, "the default")


@pytest.mark.parametrize(
    ("cast", "texts", "meaning"),
    [
        (bool, ["true", "YES", " on ", "1"], True),
        (bool, ["False", "no", " off ", "0"], False),
        (int, ["0", " 0 "], 0),
        (int, ["99999"], 99_999),
        (ZoneInfo, [" Europe/Paris "], ZoneInfo("Europe/Paris")),
        *((cast, ["", " "], "the default") for cast in (bool, int, ZoneInfo)),
    ],
)
def test_what_a_value_means(monkeypatch, cast, texts, meaning):
    assert {read(monkeypatch, cast, text) for text in texts} == {meaning}


@pytest.mark.parametrize(
    ("cast", "texts"),
    [(bool, ["ture", "$OTHER"]), (int, ["four", "-1", "1.5", "100000"]), (ZoneInfo, ["Paris", "Europe", "../x"])],
)
def test_a_wrong_value_ends_in_a_sentence(monkeypatch, cast, texts):
    for text in texts:
        with pytest.raises(SystemExit, match=r"^SOME_SETTING must be .*, not “.*”\.$"):
            read(monkeypatch, cast, text)
