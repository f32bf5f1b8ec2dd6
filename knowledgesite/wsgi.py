import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "knowledgesite.settings")
application = get_wsgi_application()

# Imports every view now. Full garbage collections then skip all those modules, and no longer hold up a page.
get_resolver().check()
gc.freeze()
