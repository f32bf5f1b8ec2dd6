import django.db.models.functions.text
from django.apps.registry import Apps
from django.db import migrations, models
from django.utils import timezone


def date_reviews(apps: Apps, schema_editor: object) -> None:
    """Nothing says when a stored review was read, so only an export from after the upgrade counts as newer."""
    apps.get_model("feedback", "Comment").objects.filter(kind="review").update(seen_at=timezone.now())


class Migration(migrations.Migration):

    dependencies = [
        ('feedback', '0008_pattern_kind_and_wording'),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='repository',
            name='repository_name_is_unique',
        ),
        migrations.AddField(
            model_name='comment',
            name='seen_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='repository',
            name='removed_at',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='upload',
            name='attempts',
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddConstraint(
            model_name='repository',
            constraint=models.UniqueConstraint(django.db.models.functions.text.Lower('full_name'), condition=models.Q(('removed_at', None)), name='repository_name_is_unique'),
        ),
        migrations.RunPython(date_reviews, migrations.RunPython.noop),
    ]
