from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('feedback', '0001_initial'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='marker',
            index=models.Index(condition=models.Q(('is_tagged', True)), fields=['repository'], name='tagged_markers'),
        ),
        migrations.AddIndex(
            model_name='outcome',
            index=models.Index(fields=['area', 'agent', 'outcome', 'revert_status', 'repository', 'category_bits', 'day', 'dated_at'], name='outcomes_by_area'),
        ),
        migrations.AddIndex(
            model_name='outcome',
            index=models.Index(fields=['category_bits', 'outcome', 'repository', 'agent', 'area', 'day', 'dated_at'], name='outcomes_by_category'),
        ),
    ]
