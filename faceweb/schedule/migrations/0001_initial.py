"""These tables were made by the app `attendance`."""

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("attendance", "0002_rename_schedule_tables"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Slot",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("title", models.CharField(max_length=100)),
                        ("first_day", models.DateField()),
                        ("last_day", models.DateField()),
                        ("weekdays", models.JSONField(blank=True, default=list)),
                        ("starts", models.TimeField()),
                        (
                            "ends",
                            models.TimeField(
                                help_text="If it is earlier than the start, the meeting crosses midnight."
                            ),
                        ),
                        (
                            "opens_early",
                            models.PositiveSmallIntegerField(
                                default=15,
                                validators=[django.core.validators.MaxValueValidator(720)],
                                verbose_name="opens early, in minutes",
                            ),
                        ),
                        (
                            "late_after",
                            models.PositiveSmallIntegerField(
                                default=10,
                                validators=[django.core.validators.MaxValueValidator(1440)],
                                verbose_name="late after, in minutes",
                            ),
                        ),
                        (
                            "gallery",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="slots",
                                to="galleries.gallery",
                            ),
                        ),
                    ],
                    options={
                        "ordering": ["first_day", "starts"],
                        "constraints": [
                            models.CheckConstraint(
                                condition=models.Q(("last_day__gte", models.F("first_day"))), name="slot_runs_forward"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="DaysOff",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("first_day", models.DateField()),
                        ("last_day", models.DateField()),
                        ("reason", models.CharField(max_length=100)),
                        (
                            "gallery",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="days_off",
                                to="galleries.gallery",
                            ),
                        ),
                    ],
                    options={
                        "ordering": ["first_day"],
                        "constraints": [
                            models.CheckConstraint(
                                condition=models.Q(("last_day__gte", models.F("first_day"))),
                                name="days_off_run_forward",
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Meeting",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("title", models.CharField(max_length=100)),
                        ("day", models.DateField()),
                        ("opens", models.DateTimeField()),
                        ("starts", models.DateTimeField()),
                        ("late_after", models.DateTimeField(null=True)),
                        ("ends", models.DateTimeField()),
                        (
                            "state",
                            models.CharField(
                                choices=[("open", "Open"), ("to confirm", "To Confirm"), ("closed", "Closed")],
                                default="open",
                                max_length=10,
                            ),
                        ),
                        ("taken", models.BooleanField(default=False)),
                        ("cancelled", models.BooleanField(default=False)),
                        (
                            "gallery",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="meetings",
                                to="galleries.gallery",
                            ),
                        ),
                        (
                            "slot",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="meetings",
                                to="schedule.slot",
                            ),
                        ),
                    ],
                    options={
                        "ordering": ["starts"],
                        "indexes": [
                            models.Index(fields=["gallery", "ends"], name="meeting_by_end"),
                            models.Index(
                                condition=models.Q(("state", "open")), fields=["ends"], name="meetings_to_close"
                            ),
                        ],
                        "constraints": [
                            models.UniqueConstraint(fields=("slot", "day"), name="slot_meets_once_a_day"),
                            models.CheckConstraint(
                                condition=models.Q(
                                    ("ends__gte", models.F("opens")), ("starts__gte", models.F("opens"))
                                ),
                                name="meeting_runs_forward",
                            ),
                        ],
                    },
                ),
            ],
        ),
    ]
