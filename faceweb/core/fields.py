"""Database fields."""

from typing import Any

from django.db import models

from faceweb.core.names import folded


class FoldedField(models.TextField[str, str]):
    """A copy of other fields without case or accents. SQLite cannot fold them, and PostgreSQL needs an extension.

    It is filled in by `save` and `bulk_create`, but not by `update`.
    """

    def __init__(self, *sources: str, **options: Any) -> None:
        self.sources = sources
        options.update(editable=False, default="")
        super().__init__(**options)

    def deconstruct(self) -> Any:
        name, path, _, options = super().deconstruct()
        del options["editable"], options["default"]
        return name, path, self.sources, options

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        value = folded(" ".join(getattr(model_instance, source) for source in self.sources))
        setattr(model_instance, self.attname, value)
        return value
