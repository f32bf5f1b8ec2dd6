from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('feedback', '0002_page_indexes'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='marker',
            index=models.Index(fields=['repository', 'number', 'provider'], name='markers_by_number'),
        ),
    ]
