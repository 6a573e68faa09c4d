"""These tables were made by the app `galleries`."""

import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("galleries", "0002_move_models_out"),
        ("people", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Description",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("method_version", models.CharField(max_length=16)),
                        ("vector", models.BinaryField()),
                        (
                            "photo",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="descriptions",
                                to="people.photo",
                            ),
                        ),
                    ],
                    options={
                        "constraints": [
                            models.UniqueConstraint(fields=("method_version", "photo"), name="described_once")
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Job",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("trial_method", models.CharField(blank=True, max_length=20)),
                        (
                            "state",
                            models.CharField(
                                choices=[
                                    ("queued", "Queued"),
                                    ("running", "Running"),
                                    ("done", "Done"),
                                    ("failed", "Failed"),
                                ],
                                db_index=True,
                                default="queued",
                                max_length=10,
                            ),
                        ),
                        ("attempts", models.PositiveSmallIntegerField(default=0)),
                        ("done", models.PositiveIntegerField(default=0, verbose_name="photos described")),
                        ("total", models.PositiveIntegerField(default=0, verbose_name="photos to describe")),
                        ("error", models.TextField(blank=True)),
                        ("method_version", models.CharField(blank=True, max_length=16)),
                        ("trial_health", models.JSONField(default=dict)),
                        ("created", models.DateTimeField(default=django.utils.timezone.now)),
                        ("touched", models.DateTimeField(default=django.utils.timezone.now)),
                        (
                            "gallery",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="galleries.gallery"
                            ),
                        ),
                    ],
                    options={
                        "ordering": ["-pk"],
                        "constraints": [
                            models.UniqueConstraint(
                                condition=models.Q(("state", "queued")),
                                fields=("gallery", "trial_method"),
                                name="one_job_waits",
                            ),
                            models.UniqueConstraint(
                                condition=models.Q(("state", "running")), fields=("gallery",), name="one_job_runs"
                            ),
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="ModelVersion",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("uuid", models.UUIDField(default=uuid.uuid4, editable=False)),
                        ("created", models.DateTimeField(default=django.utils.timezone.now)),
                        ("in_use", models.BooleanField(default=True)),
                        ("revision", models.PositiveBigIntegerField()),
                        ("method", models.CharField(max_length=20)),
                        ("method_version", models.CharField(max_length=16)),
                        ("people_count", models.PositiveIntegerField(verbose_name="people")),
                        ("photo_count", models.PositiveIntegerField(verbose_name="photos")),
                        ("people", models.JSONField(default=list)),
                        ("health", models.JSONField(default=dict)),
                        ("data", models.BinaryField()),
                        (
                            "gallery",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="versions",
                                to="galleries.gallery",
                            ),
                        ),
                    ],
                    options={
                        "ordering": ["-pk"],
                        "constraints": [
                            models.UniqueConstraint(
                                condition=models.Q(("in_use", True)), fields=("gallery",), name="one_model_in_use"
                            )
                        ],
                    },
                ),
            ]
        )
    ]
