import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import faceweb.api.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("galleries", "0007_checking_in"),
        ("people", "0004_learning"),
    ]

    operations = [
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.CharField(max_length=500, verbose_name="address")),
                ("events", models.JSONField(default=list)),
                ("secret", models.CharField(default=faceweb.api.models.new_secret, editable=False, max_length=64)),
                ("paused", models.BooleanField(default=False)),
                (
                    "gallery",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="galleries.gallery",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uuid", models.UUIDField(default=uuid.uuid4)),
                (
                    "event",
                    models.CharField(
                        choices=[
                            ("mark.changed", "A mark changed"),
                            ("meeting.closed", "A meeting closed"),
                            ("test", "Test message"),
                        ],
                        max_length=20,
                    ),
                ),
                ("body", models.TextField()),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Waiting"), ("sent", "Delivered"), ("failed", "Failed")],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("due", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("status", models.PositiveSmallIntegerField(null=True)),
                (
                    "problem",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("private", "The address is not public, so nothing was sent."),
                            ("no host", "The host name was not found."),
                            ("no connection", "The connection failed. Check the address and its certificate."),
                            ("timeout", "The receiver did not answer in time."),
                            ("redirect", "The receiver answered with a redirect, which is never followed."),
                            ("rejected", "The receiver answered with an error."),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "gallery",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="galleries.gallery"
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="people.person"
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="api.webhook"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "indexes": [
                    models.Index(condition=models.Q(("state", "queued")), fields=["due"], name="queued_deliveries")
                ],
            },
        ),
    ]
