import os

from django.core.wsgi import get_wsgi_application

from knowledgesite.runtime.tuning import tune_for_pages

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "knowledgesite.settings")
application = get_wsgi_application()
tune_for_pages()
