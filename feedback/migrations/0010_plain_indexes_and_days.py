"""Drops the two indexes that no model declared, and the day in UTC that outcomes were grouped by."""

import datetime

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('feedback', '0009_removal_and_uploads'),
    ]

    operations = [
        migrations.RunSQL(
            ["DROP INDEX IF EXISTS comments_by_author", "DROP INDEX IF EXISTS comments_by_path"], migrations.RunSQL.noop
        ),
        migrations.RemoveIndex(
            model_name='outcome',
            name='feedback_ou_reposit_92235d_idx',
        ),
        migrations.RemoveIndex(
            model_name='outcome',
            name='outcome_figures',
        ),
        migrations.RemoveIndex(
            model_name='outcome',
            name='outcomes_by_area',
        ),
        migrations.RemoveIndex(
            model_name='outcome',
            name='outcomes_by_category',
        ),
        # The default lets this migration be reversed on a table with rows.
        migrations.AlterField("outcome", "day", models.DateField(default=datetime.date(1970, 1, 1))),
        migrations.RemoveField(
            model_name='outcome',
            name='day',
        ),
        migrations.AddIndex(
            model_name='outcome',
            index=models.Index(fields=['repository', 'dated_at', 'outcome', 'agent', 'area', 'category_bits', 'revert_status'], name='outcome_figures'),
        ),
        migrations.AddIndex(
            model_name='outcome',
            index=models.Index(fields=['area', 'agent', 'outcome', 'revert_status', 'repository', 'category_bits', 'dated_at'], name='outcomes_by_area'),
        ),
        migrations.AddIndex(
            model_name='outcome',
            index=models.Index(fields=['category_bits', 'outcome', 'repository', 'agent', 'area', 'dated_at'], name='outcomes_by_category'),
        ),
    ]
