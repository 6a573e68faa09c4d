"""Training moves to the app `recognisers`, and keys to `devices`. The tables keep their rows and get new names."""

from typing import Any

from django.db import migrations

NEW_APPS = {
    "description": "recognisers",
    "job": "recognisers",
    "modelversion": "recognisers",
    "key": "devices",
    "pairing": "devices",
}


def move_content_types(apps: Any, schema_editor: Any) -> None:
    """Staff's permissions hang on them."""
    types = apps.get_model("contenttypes", "ContentType").objects.using(schema_editor.connection.alias)
    for model, app in NEW_APPS.items():
        types.filter(app_label="galleries", model=model).update(app_label=app)


class Migration(migrations.Migration):
    dependencies = [("galleries", "0001_initial"), ("contenttypes", "0002_remove_content_type_name")]

    operations = [
        migrations.DeleteModel("Pulse"),
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.AlterModelTable(model, f"{app}_{model}") for model, app in NEW_APPS.items()
            ],
            state_operations=[migrations.DeleteModel(model) for model in NEW_APPS],
        ),
        migrations.RunPython(move_content_types),
    ]
