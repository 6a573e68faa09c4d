from typing import Any

from django.db import migrations

FOLDED = {("people", "Person"): ["sort_name", "search_text"], ("galleries", "Gallery"): ["sort_name"]}


def fold_names(apps: Any, schema_editor: Any) -> None:
    for label, names in FOLDED.items():
        model = apps.get_model(*label)
        table = model.objects.using(schema_editor.connection.alias)
        rows = list(table.order_by())
        for row in rows:
            for name in names:
                model._meta.get_field(name).pre_save(row, add=False)
        table.bulk_update(rows, names, batch_size=200)


class Migration(migrations.Migration):
    dependencies = [("galleries", "0003_groups_and_periods"), ("people", "0002_folded_names")]

    operations = [migrations.RunPython(fold_names)]
