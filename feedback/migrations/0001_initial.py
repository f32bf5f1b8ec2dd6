import django.db.models.deletion
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models

import feedback.models.repository


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "__first__"),
    ]

    operations = [
        migrations.CreateModel(
            name="Repository",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("full_name", models.CharField(max_length=201)),
                ("former_names", models.JSONField(default=list)),
                ("url", models.CharField(blank=True, max_length=500)),
                ("default_branch", models.CharField(blank=True, max_length=255)),
                ("is_private", models.BooleanField(default=True)),
                ("is_sample", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("enabled", models.BooleanField(default=True)),
                ("threshold", models.PositiveSmallIntegerField(default=5)),
                ("categories", models.JSONField(default=feedback.models.repository.all_categories)),
                ("discussion_category", models.CharField(default="Loreli", max_length=100)),
                ("trusted_logins", models.JSONField(blank=True, default=list)),
                ("review_bots", models.JSONField(blank=True, default=list)),
                ("post_markers_since", models.DateTimeField(blank=True, null=True)),
                ("auto_propose", models.BooleanField(default=False)),
                ("auto_propose_per_day", models.PositiveSmallIntegerField(default=3)),
                ("poll_minutes", models.PositiveSmallIntegerField(default=5)),
                ("file_settings", models.JSONField(default=dict)),
                ("file_settings_error", models.TextField(blank=True)),
                ("revision", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "verbose_name_plural": "repositories",
                "ordering": [django.db.models.functions.text.Lower("full_name")],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("full_name"), name="repository_name_is_unique"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("queue", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Connection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("encrypted_token", models.TextField(blank=True)),
                ("login", models.CharField(blank=True, max_length=200)),
                ("node_id", models.CharField(blank=True, max_length=200)),
                ("head_sha", models.CharField(blank=True, max_length=64)),
                ("since", models.DateTimeField(null=True)),
                ("synced_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                ("uses_app", models.BooleanField(default=False)),
                ("notices", models.JSONField(default=list)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("renamed_at", models.DateTimeField(null=True)),
                ("progress_done", models.PositiveIntegerField(default=0)),
                ("progress_total", models.PositiveIntegerField(default=0)),
                ("progress_phrase", models.CharField(blank=True, max_length=100)),
                ("budget_remaining", models.PositiveIntegerField(null=True)),
                ("budget_limit", models.PositiveIntegerField(null=True)),
                ("budget_resets_at", models.DateTimeField(null=True)),
                ("role", models.CharField(blank=True, max_length=20)),
                ("scopes", models.JSONField(null=True)),
                ("app_permissions", models.JSONField(null=True)),
                ("denied_parts", models.JSONField(default=list)),
                ("is_archived", models.BooleanField(default=False)),
                ("has_issues", models.BooleanField(default=True)),
                ("has_discussions", models.BooleanField(default=False)),
                ("discussion_categories", models.JSONField(default=list)),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="connection", to="feedback.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Discussion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField(blank=True)),
                ("node_id", models.CharField(blank=True, max_length=200)),
                ("number", models.PositiveIntegerField()),
                ("body", models.TextField(blank=True)),
                ("author_login", models.CharField(blank=True, max_length=200)),
                ("author_is_bot", models.BooleanField(default=False)),
                ("author_association", models.CharField(default="NONE", max_length=40)),
                ("created_at", models.DateTimeField()),
                ("updated_at", models.DateTimeField()),
                ("title", models.TextField(blank=True)),
                ("closed_at", models.DateTimeField(null=True)),
                ("is_placeholder", models.BooleanField(default=False)),
                ("is_classified", models.BooleanField(default=False)),
                ("category", models.CharField(blank=True, max_length=200)),
                ("is_closed", models.BooleanField(default=False)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="discussions",
                        to="feedback.repository",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("repository", "number"), name="discussion_number_is_unique")
                ],
            },
        ),
        migrations.CreateModel(
            name="PullRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField(blank=True)),
                ("node_id", models.CharField(blank=True, max_length=200)),
                ("number", models.PositiveIntegerField()),
                ("body", models.TextField(blank=True)),
                ("author_login", models.CharField(blank=True, max_length=200)),
                ("author_is_bot", models.BooleanField(default=False)),
                ("author_association", models.CharField(default="NONE", max_length=40)),
                ("created_at", models.DateTimeField()),
                ("updated_at", models.DateTimeField()),
                ("title", models.TextField(blank=True)),
                ("closed_at", models.DateTimeField(null=True)),
                ("is_placeholder", models.BooleanField(default=False)),
                ("is_classified", models.BooleanField(default=False)),
                ("state", models.CharField(default="open", max_length=10)),
                ("is_draft", models.BooleanField(default=False)),
                ("merged_at", models.DateTimeField(null=True)),
                ("merge_commit_sha", models.CharField(blank=True, max_length=64)),
                ("head_sha", models.CharField(blank=True, max_length=64)),
                ("head_ref", models.TextField(blank=True)),
                ("base_ref", models.TextField(blank=True)),
                ("labels", models.JSONField(default=list)),
                ("commit_count", models.PositiveIntegerField(null=True)),
                ("changed_files", models.PositiveIntegerField(null=True)),
                ("paths", models.JSONField(default=list)),
                ("is_reviewed", models.BooleanField(default=False)),
                ("is_reverted", models.BooleanField(default=False)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pulls", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["repository", "is_reviewed", "created_at"], name="feedback_pu_reposit_407ddf_idx"
                    ),
                    models.Index(
                        condition=models.Q(("is_classified", False)), fields=["repository"], name="unclassified_pulls"
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("repository", "number"), name="pull_number_is_unique")],
            },
        ),
        migrations.CreateModel(
            name="Pattern",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.CharField(max_length=12)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("version", models.PositiveIntegerField(default=0)),
                ("is_kept", models.BooleanField(default=False)),
                ("is_gathering", models.BooleanField(default=False)),
                ("typed_rule", models.TextField(blank=True)),
                ("chosen_category", models.CharField(blank=True, max_length=20)),
                ("rule", models.TextField(blank=True)),
                ("category", models.CharField(max_length=20)),
                ("is_broad", models.BooleanField(default=False)),
                (
                    "strength",
                    models.CharField(
                        choices=[("open", "Open"), ("emerging", "Emerging")], default="emerging", max_length=10
                    ),
                ),
                ("opened_at", models.DateTimeField(null=True)),
                ("detection_score", models.FloatField(default=0.5)),
                ("score", models.FloatField(default=0)),
                ("evidence_count", models.PositiveIntegerField(default=0)),
                ("rank_reasons", models.JSONField(default=list)),
                ("pr_count", models.PositiveIntegerField(default=0)),
                ("discussion_count", models.PositiveIntegerField(default=0)),
                ("reverted_count", models.PositiveIntegerField(default=0)),
                ("reviewers", models.JSONField(default=list)),
                ("providers", models.JSONField(default=list)),
                ("only_outsiders", models.BooleanField(default=False)),
                ("asked_by_month", models.JSONField(default=dict)),
                ("first_asked_at", models.DateTimeField(null=True)),
                ("last_asked_at", models.DateTimeField(null=True)),
                ("is_dormant", models.BooleanField(default=False)),
                ("meaning", models.BinaryField(default=bytes)),
                ("alternatives", models.JSONField(default=list)),
                ("reason", models.TextField(blank=True)),
                ("example", models.JSONField(null=True)),
                ("scope", models.JSONField(default=list)),
                ("tooling", models.TextField(blank=True)),
                ("worded_by_model", models.CharField(blank=True, max_length=200)),
                ("model_note", models.TextField(blank=True)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="feedback.pattern"
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="feedback.pattern"
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="patterns", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["strength", "is_dormant", "-score"], name="feedback_pa_strengt_8b669e_idx")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("repository", "fingerprint"), name="fingerprint_is_unique")
                ],
            },
        ),
        migrations.CreateModel(
            name="OutcomeState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("derived_with", models.CharField(blank=True, max_length=64)),
                ("has_reviews", models.BooleanField(default=False)),
                ("last_comment_id", models.BigIntegerField(default=0)),
                ("last_marker_id", models.BigIntegerField(default=0)),
                ("checksums", models.CharField(blank=True, max_length=80)),
                ("last_commit_id", models.BigIntegerField(default=0)),
                ("commit_count", models.PositiveIntegerField(default=0)),
                ("scanned_until", models.DateTimeField(null=True)),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outcome_state",
                        to="feedback.repository",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelReply",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=128)),
                ("reply", models.TextField()),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("repository", "key"), name="one_reply_each")],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Viewer"), (2, "Maintainer"), (3, "Administrator")], default=1
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="feedback.repository",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("repository", "user"), name="one_membership_each")],
            },
        ),
        migrations.CreateModel(
            name="Library",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("derived", models.JSONField(default=dict)),
                ("derived_from", models.CharField(blank=True, max_length=100)),
                ("overrides", models.JSONField(default=dict)),
                ("chosen", models.JSONField(default=dict)),
                ("read_with", models.CharField(blank=True, max_length=64)),
                ("scored_with", models.CharField(blank=True, max_length=64)),
                ("fingerprints", models.JSONField(default=dict)),
                ("rescore_from", models.DateTimeField(null=True)),
                ("edition", models.CharField(blank=True, max_length=32)),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="library", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "libraries",
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=60)),
                ("status", models.CharField(max_length=10)),
                ("room", models.CharField(max_length=10)),
                ("score", models.PositiveSmallIntegerField(default=0)),
                ("number", models.PositiveIntegerField()),
                ("said_at", models.DateTimeField()),
                ("pr_count", models.PositiveIntegerField(default=1)),
                ("is_contradicted", models.BooleanField(default=False)),
                ("is_reverted", models.BooleanField(default=False)),
                ("is_blocking", models.BooleanField(default=False)),
                ("is_trusted", models.BooleanField(default=False)),
                ("trigger", models.CharField(max_length=12)),
                ("is_kept", models.BooleanField(default=False)),
                ("is_vouched", models.BooleanField(default=False)),
                ("decided_by", models.CharField(blank=True, max_length=220)),
                ("decided_at", models.DateTimeField(null=True)),
                ("edited_by", models.CharField(blank=True, max_length=220)),
                ("edited_at", models.DateTimeField(null=True)),
                ("path", models.TextField(blank=True)),
                ("line", models.PositiveIntegerField(null=True)),
                ("facets", models.TextField(blank=True)),
                ("author", models.CharField(blank=True, max_length=220)),
                ("category", models.CharField(max_length=20)),
                ("severity", models.CharField(blank=True, max_length=10)),
                ("title", models.TextField()),
                ("tags", models.JSONField(default=list)),
                ("participants", models.JSONField(default=list)),
                ("url", models.TextField(blank=True)),
                ("decision", models.TextField()),
                ("suggested_fix", models.TextField(blank=True)),
                ("score_parts", models.JSONField(default=list)),
                ("vector", models.BinaryField(default=bytes)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="entries", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
                "indexes": [
                    models.Index(
                        fields=["repository", "status", "room", "score", "said_at"],
                        name="feedback_en_reposit_a822ce_idx",
                    ),
                    models.Index(fields=["repository", "number"], name="feedback_en_reposit_8b442c_idx"),
                ],
                "constraints": [models.UniqueConstraint(fields=("repository", "key"), name="entry_key_is_unique")],
            },
        ),
        migrations.CreateModel(
            name="DetectionState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("classified_with", models.CharField(blank=True, max_length=64)),
                ("detected_with", models.CharField(blank=True, max_length=64)),
                ("detected_at", models.DateTimeField(null=True)),
                ("index", models.BinaryField(default=bytes)),
                ("indexed_patterns", models.JSONField(default=list)),
                ("changes_since", models.PositiveIntegerField(default=0)),
                ("model_problems", models.JSONField(default=list)),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="detection", to="feedback.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Commit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sha", models.CharField(max_length=64)),
                ("message", models.TextField(blank=True)),
                ("committed_at", models.DateTimeField()),
                ("parents", models.JSONField(default=list)),
                ("url", models.TextField(blank=True)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="commits", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("repository", "sha"), name="commit_sha_is_unique")],
            },
        ),
        migrations.CreateModel(
            name="CategoryCorrection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("marker_key", models.CharField(max_length=60)),
                ("category", models.CharField(max_length=20)),
                (
                    "corrected_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="category_corrections",
                        to="feedback.repository",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("repository", "marker_key"), name="one_correction_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                ("actor", models.CharField(max_length=220)),
                ("action", models.CharField(max_length=60)),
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
                    "repository",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="audit_events",
                        to="feedback.repository",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Access",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("handle", models.CharField(max_length=200)),
                ("can_write", models.BooleanField()),
                ("is_withheld", models.BooleanField(default=False)),
                ("checked_at", models.DateTimeField()),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="accesses", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("repository", "handle"), name="one_access_each")],
            },
        ),
        migrations.CreateModel(
            name="RepositoryFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("blob_sha", models.CharField(blank=True, max_length=64)),
                ("text", models.TextField(blank=True)),
                ("link_target", models.TextField(blank=True)),
                ("is_editable", models.BooleanField(default=True)),
                ("line_dates", models.JSONField(default=list)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("repository", "path"), name="file_path_is_unique")],
            },
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(null=True)),
                ("poll_at", models.DateTimeField(null=True)),
                ("lease", models.CharField(blank=True, max_length=32)),
                ("leased_until", models.DateTimeField(null=True)),
                ("stage", models.CharField(blank=True, max_length=100)),
                ("derived_revision", models.BigIntegerField(default=-1)),
                ("finished_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="schedule", to="feedback.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tree",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("commit_sha", models.CharField(blank=True, max_length=64)),
                ("paths", models.JSONField(default=list)),
                ("is_truncated", models.BooleanField(default=False)),
                ("read_at", models.DateTimeField()),
                ("requested_paths", models.JSONField(default=list)),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tree", to="feedback.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("file_names", models.JSONField(default=list)),
                ("finished_at", models.DateTimeField(null=True)),
                ("summary", models.TextField(blank=True)),
                ("warnings", models.JSONField(default=list)),
                ("has_failed", models.BooleanField(default=False)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to="feedback.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CommitWalk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("read_head", models.CharField(blank=True, max_length=64)),
                ("since", models.DateTimeField(null=True)),
                ("head", models.CharField(blank=True, max_length=64)),
                ("cursor", models.TextField(blank=True)),
                ("is_whole", models.BooleanField(default=True)),
                ("wanted", models.JSONField(default=list)),
                ("abandoned_heads", models.JSONField(default=list)),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("page_size", models.PositiveSmallIntegerField(null=True)),
                (
                    "connection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="commit_walk",
                        to="feedback.connection",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Listing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("part", models.CharField(max_length=20)),
                ("newest", models.DateTimeField(null=True)),
                ("listed_at", models.DateTimeField(null=True)),
                ("cursor", models.TextField(blank=True)),
                ("oldest", models.DateTimeField(null=True)),
                ("has_reached_end", models.BooleanField(default=False)),
                ("total", models.PositiveIntegerField(default=0)),
                ("page_size", models.PositiveSmallIntegerField(null=True)),
                ("reread_at", models.DateTimeField(null=True)),
                ("deeply_reread_at", models.DateTimeField(null=True)),
                (
                    "connection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="listings", to="feedback.connection"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("connection", "part"), name="one_listing_each")],
            },
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField(blank=True)),
                ("node_id", models.CharField(blank=True, max_length=200)),
                ("number", models.PositiveIntegerField()),
                ("body", models.TextField(blank=True)),
                ("author_login", models.CharField(blank=True, max_length=200)),
                ("author_is_bot", models.BooleanField(default=False)),
                ("author_association", models.CharField(default="NONE", max_length=40)),
                ("created_at", models.DateTimeField()),
                ("updated_at", models.DateTimeField()),
                ("kind", models.CharField(max_length=20)),
                ("github_id", models.BigIntegerField()),
                ("path", models.TextField(blank=True)),
                ("line", models.PositiveIntegerField(null=True)),
                ("start_line", models.PositiveIntegerField(null=True)),
                ("diff_hunk", models.TextField(blank=True)),
                ("reply_to_id", models.BigIntegerField(null=True)),
                ("review_id", models.BigIntegerField(null=True)),
                ("review_state", models.CharField(blank=True, max_length=40)),
                ("editor_login", models.CharField(blank=True, max_length=200)),
                ("editor_is_bot", models.BooleanField(default=False)),
                ("is_pending", models.BooleanField(default=False)),
                ("is_minimized", models.BooleanField(default=False)),
                ("is_resolved", models.BooleanField(default=False)),
                (
                    "discussion",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="feedback.discussion",
                    ),
                ),
                (
                    "pull",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="feedback.pullrequest",
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="comments", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["repository", "created_at"], name="feedback_co_reposit_147715_idx")],
                "constraints": [
                    models.UniqueConstraint(fields=("repository", "kind", "github_id"), name="comment_id_is_unique")
                ],
            },
        ),
        migrations.CreateModel(
            name="Outcome",
            fields=[
                (
                    "pull",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="outcome",
                        serialize=False,
                        to="feedback.pullrequest",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("outcome", models.CharField(max_length=20)),
                ("reward", models.FloatField(null=True)),
                ("dated_at", models.DateTimeField()),
                ("day", models.DateField()),
                ("agent", models.CharField(blank=True, max_length=40)),
                ("area", models.CharField(blank=True, max_length=200)),
                ("category_bits", models.PositiveIntegerField(default=0)),
                ("revert_status", models.CharField(blank=True, max_length=10)),
                ("reverted_at", models.DateTimeField(null=True)),
                ("proof", models.TextField(blank=True)),
                ("proof_reference", models.CharField(blank=True, max_length=20)),
                ("proof_url", models.TextField(blank=True)),
                ("restored_at", models.DateTimeField(null=True)),
                ("restored_reference", models.CharField(blank=True, max_length=20)),
                ("restored_url", models.TextField(blank=True)),
                ("stamp", models.CharField(blank=True, max_length=200)),
                ("scan_digest", models.CharField(blank=True, max_length=16)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="outcomes", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["repository", "dated_at"], name="feedback_ou_reposit_92235d_idx"),
                    models.Index(fields=["dated_at"], name="feedback_ou_dated_a_b0105c_idx"),
                    models.Index(
                        fields=["repository", "day", "outcome", "agent", "area", "category_bits", "revert_status"],
                        name="outcome_figures",
                    ),
                    models.Index(
                        condition=models.Q(("revert_status", ""), _negated=True),
                        fields=["repository", "reverted_at"],
                        name="reverts",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Pin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("marker_key", models.CharField(db_index=True, max_length=60)),
                (
                    "kind",
                    models.CharField(
                        choices=[("held", "Held"), ("added", "Added"), ("removed", "Removed")], max_length=10
                    ),
                ),
                ("closeness", models.FloatField(default=1)),
                ("text", models.TextField(blank=True)),
                (
                    "pattern",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pins", to="feedback.pattern"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("pattern", "marker_key"), name="one_pin_each")],
            },
        ),
        migrations.CreateModel(
            name="Twin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "other",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="feedback.pattern"
                    ),
                ),
                (
                    "pattern",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="twins", to="feedback.pattern"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("pattern", "other"), name="twin_is_unique")],
            },
        ),
        migrations.CreateModel(
            name="Appraisal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=60)),
                ("number", models.PositiveIntegerField()),
                ("said_at", models.DateTimeField()),
                ("verdict", models.CharField(max_length=20)),
                ("score", models.PositiveSmallIntegerField(null=True)),
                ("path", models.TextField(blank=True)),
                ("finding", models.JSONField(null=True)),
                (
                    "entry",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="evidence",
                        to="feedback.entry",
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="appraisals",
                        to="feedback.repository",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["repository", "number"], name="feedback_ap_reposit_06b941_idx"),
                    models.Index(fields=["repository", "said_at"], name="feedback_ap_reposit_fbed27_idx"),
                    models.Index(fields=["repository", "verdict"], name="feedback_ap_reposit_742521_idx"),
                ],
                "constraints": [models.UniqueConstraint(fields=("repository", "key"), name="one_appraisal_each")],
            },
        ),
        migrations.CreateModel(
            name="EntryLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("similarity", models.FloatField()),
                ("contradicts", models.BooleanField(default=False)),
                (
                    "newer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links_back", to="feedback.entry"
                    ),
                ),
                (
                    "older",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links_forward", to="feedback.entry"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("newer", "older"), name="one_link_each")],
            },
        ),
        migrations.CreateModel(
            name="UploadChunk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file_index", models.PositiveIntegerField()),
                ("content", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="chunks", to="feedback.upload"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ListedItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("updated_at", models.DateTimeField()),
                ("is_read", models.BooleanField(default=False)),
                ("failures", models.PositiveIntegerField(default=0)),
                (
                    "listing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="feedback.listing"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("is_read", False)),
                        fields=["listing", "failures", "-updated_at"],
                        name="unread_items",
                    )
                ],
                "constraints": [models.UniqueConstraint(fields=("listing", "number"), name="listed_number_is_unique")],
            },
        ),
        migrations.CreateModel(
            name="Marker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=60)),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField(blank=True)),
                ("code", models.TextField(blank=True)),
                ("suggestion", models.TextField(null=True)),
                ("category", models.CharField(max_length=20)),
                ("confidence", models.FloatField()),
                ("severity", models.CharField(blank=True, max_length=10)),
                ("provider", models.CharField(max_length=100)),
                ("source", models.CharField(max_length=10)),
                ("is_tagged", models.BooleanField(default=False)),
                ("is_reply", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField()),
                ("is_placed", models.BooleanField(default=False)),
                (
                    "comment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="markers", to="feedback.comment"
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="markers", to="feedback.repository"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["repository", "created_at", "category"], name="markers_by_date"),
                    models.Index(fields=["created_at"], name="feedback_ma_created_752f1b_idx"),
                    models.Index(
                        condition=models.Q(("is_placed", False)), fields=["repository"], name="unplaced_markers"
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("repository", "key"), name="marker_key_is_unique")],
            },
        ),
        migrations.CreateModel(
            name="Evidence",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("closeness", models.FloatField(default=1)),
                ("text", models.TextField(blank=True)),
                (
                    "marker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="evidence", to="feedback.marker"
                    ),
                ),
                (
                    "pattern",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="evidence", to="feedback.pattern"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("pattern", "marker"), name="evidence_is_unique")],
            },
        ),
    ]
