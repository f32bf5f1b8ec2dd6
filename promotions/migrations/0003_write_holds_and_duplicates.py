from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('promotions', '0002_promotion_reopened_at'),
    ]

    operations = [
        migrations.AddField(
            model_name='write',
            name='borrowed_words',
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name='write',
            name='held_until',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='write',
            name='parent_updated_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name='write',
            name='kind',
            field=models.CharField(choices=[('discussion', 'Discussion'), ('issue', 'Action issue'), ('pull-request', 'Pull request'), ('decision', 'Decision, posted to the discussion'), ('reply', 'Reply in the discussion'), ('close', 'Closing of the discussion'), ('reopen', 'Reopening of the discussion'), ('tag', 'Feedback tag'), ('duplicate-note', 'Note about a duplicate'), ('duplicate-close', 'Closing of a duplicate')], max_length=20),
        ),
    ]
