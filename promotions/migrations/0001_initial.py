import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("feedback", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Promotion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("undecided", "Undecided"),
                            ("discussing", "In discussion"),
                            ("snoozed", "Snoozed"),
                            ("rejected", "Rejected"),
                            ("approved", "Approved"),
                            ("issue_open", "Issue open"),
                            ("pr_open", "PR open"),
                            ("issue_closed", "Issue closed without the change"),
                            ("pr_closed", "PR closed unmerged"),
                            ("landed", "Landed"),
                            ("edited", "Edited"),
                            ("removed", "Removed"),
                            ("retiring", "Retiring"),
                            ("retired", "Retired"),
                        ],
                        db_index=True,
                        default="undecided",
                        max_length=20,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("changed_at", models.DateTimeField(auto_now=True)),
                ("rule", models.TextField(blank=True)),
                ("reason", models.TextField(blank=True)),
                ("scope", models.JSONField(default=list)),
                ("example", models.JSONField(null=True)),
                ("target", models.CharField(blank=True, max_length=20)),
                ("custom_path", models.TextField(blank=True)),
                ("replaced_line", models.TextField(blank=True)),
                ("path", models.TextField(blank=True)),
                (
                    "via",
                    models.CharField(
                        blank=True,
                        choices=[("issue", "action issue"), ("pull-request", "pull request"), ("patch", "patch")],
                        max_length=20,
                    ),
                ),
                ("assignee", models.CharField(blank=True, max_length=100)),
                ("decided_by", models.CharField(blank=True, max_length=220)),
                ("decided_at", models.DateTimeField(null=True)),
                ("rejection_reason", models.TextField(blank=True)),
                ("snoozed_until", models.DateTimeField(null=True)),
                ("attention", models.TextField(blank=True)),
                ("ignores_blockers", models.BooleanField(default=False)),
                ("discussion_number", models.PositiveIntegerField(null=True)),
                ("discussion_url", models.TextField(blank=True)),
                ("discussion_seen_at", models.DateTimeField(null=True)),
                ("discussed", models.JSONField(default=dict)),
                ("discussed_choice", models.JSONField(default=dict)),
                ("last_command_id", models.BigIntegerField(default=0)),
                ("item_number", models.PositiveIntegerField(null=True)),
                ("item_url", models.TextField(blank=True)),
                ("landed_at", models.DateTimeField(null=True)),
                ("landed_text", models.TextField(blank=True)),
                ("landed_line", models.PositiveIntegerField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("missing_paths", models.JSONField(default=list)),
                ("verdict", models.CharField(blank=True, max_length=20)),
                ("impact", models.JSONField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "pattern",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="promotion", to="feedback.pattern"
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="promotions", to="feedback.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                ("actor", models.CharField(max_length=220)),
                ("move", models.CharField(blank=True, max_length=20)),
                ("phrase", models.CharField(max_length=200)),
                ("detail", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "promotion",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="promotions.promotion"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "pk"],
            },
        ),
        migrations.CreateModel(
            name="WrittenLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("line", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("conflicts", models.BooleanField()),
                ("written_at", models.DateTimeField(null=True)),
                ("asked_since", models.PositiveIntegerField(default=0)),
                (
                    "pattern",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="written_lines", to="feedback.pattern"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Write",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("discussion", "Discussion"),
                            ("issue", "Action issue"),
                            ("pull-request", "Pull request"),
                            ("decision", "Decision, posted to the discussion"),
                            ("reply", "Reply in the discussion"),
                            ("close", "Closing of the discussion"),
                            ("reopen", "Reopening of the discussion"),
                            ("tag", "Feedback tag"),
                        ],
                        max_length=20,
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                ("title", models.TextField(blank=True)),
                ("body", models.TextField(blank=True)),
                ("parent_number", models.PositiveIntegerField(null=True)),
                ("retires", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("sending", "Sending"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("claims", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("blockers", models.JSONField(default=list)),
                ("may_exist", models.BooleanField(default=False)),
                ("may_be_copied", models.BooleanField(default=False)),
                ("last_sent_at", models.DateTimeField(null=True)),
                ("sent_as", models.JSONField(default=list)),
                ("finished_at", models.DateTimeField(null=True)),
                ("number", models.PositiveIntegerField(null=True)),
                ("url", models.TextField(blank=True)),
                ("note", models.TextField(blank=True)),
                (
                    "after",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="promotions.write"
                    ),
                ),
                (
                    "promotion",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="writes",
                        to="promotions.promotion",
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="writes", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "indexes": [models.Index(fields=["status", "due_at"], name="promotions__status_bb2243_idx")],
                "constraints": [models.UniqueConstraint(fields=("repository", "key"), name="write_key_is_unique")],
            },
        ),
    ]
