import os
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse

from knowledgesite import environment

django_stubs_ext.monkeypatch()

# Our sums are small, and the spare threads of numpy would spin while they wait, which doubles the CPU time of a page.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

BASE_DIR = Path(__file__).resolve().parent.parent

PRECEDENT_HOME = environment.home_folder()
PRECEDENT_URL = environment.origin("PRECEDENT_URL", example="https://precedent.example.com")
REDIS_URL = environment.url("REDIS_URL", example="redis://localhost:6379/0", schemes=("redis", "rediss"))
GITHUB_TOKEN = environment.text("GITHUB_TOKEN")
environment.require_together("The GitHub App", "GITHUB_APP_ID", "GITHUB_APP_PRIVATE_KEY")
GITHUB_APP_ID = environment.text("GITHUB_APP_ID")
GITHUB_APP_PRIVATE_KEY = environment.private_key("GITHUB_APP_PRIVATE_KEY")
GITHUB_API_URL = environment.url(
    "GITHUB_API_URL", example="https://github.example.com/api/v3", default="https://api.github.com"
)
GITHUB_TIMEOUT_SECONDS: float = 30
GITHUB_SECONDS_BETWEEN_WRITES: float = 1
# How long GitHub is given to finish storing a write whose answer was lost, before it may be sent again.
OUTBOX_SETTLE_SECONDS: float = environment.whole_number("PRECEDENT_SETTLE_SECONDS", 60)
BRANCH_PREFIX = environment.text("PRECEDENT_BRANCH_PREFIX", "precedent/")

GITHUB_WEBHOOK_SECRET = environment.text("GITHUB_WEBHOOK_SECRET")
METRICS_TOKEN = environment.text("PRECEDENT_METRICS_TOKEN")
NOTIFY_HOSTS = environment.hosts("PRECEDENT_NOTIFY_HOSTS")

environment.require_together(
    "Sign-in with GitHub", "GITHUB_OAUTH_CLIENT_ID", "GITHUB_OAUTH_CLIENT_SECRET", "GITHUB_OAUTH_ORGANISATIONS"
)
GITHUB_OAUTH_CLIENT_ID = environment.text("GITHUB_OAUTH_CLIENT_ID")
GITHUB_OAUTH_CLIENT_SECRET = environment.text("GITHUB_OAUTH_CLIENT_SECRET")
GITHUB_OAUTH_ORGANISATIONS = environment.organisations("GITHUB_OAUTH_ORGANISATIONS")

environment.require_together("The model", "PRECEDENT_MODEL_URL", "PRECEDENT_MODEL", optional="PRECEDENT_MODEL_KEY")
MODEL_URL = environment.url("PRECEDENT_MODEL_URL", example="http://localhost:11434/v1")
MODEL_NAME = environment.text("PRECEDENT_MODEL")
MODEL_KEY = environment.text("PRECEDENT_MODEL_KEY")
MODEL_CALLS_PER_RUN = environment.whole_number("PRECEDENT_MODEL_CALLS", 30)

DEBUG = environment.flag("PRECEDENT_DEBUG")
SECRET_KEY = environment.secret_key(PRECEDENT_HOME)
SECRET_KEY_FALLBACKS = environment.text("SECRET_KEY_FALLBACKS").split()

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PRECEDENT_URL:
    _address = urlsplit(PRECEDENT_URL)
    ALLOWED_HOSTS.append(f"[{_address.hostname}]" if ":" in str(_address.hostname) else str(_address.hostname))
    CSRF_TRUSTED_ORIGINS = [f"{_address.scheme}://{_address.netloc}"]
_is_behind_tls = PRECEDENT_URL.startswith("https://")
PROXY_COUNT = environment.whole_number("PRECEDENT_PROXIES", 1 if _is_behind_tls else 0)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _is_behind_tls
if _is_behind_tls:
    if DEBUG:
        raise ImproperlyConfigured("PRECEDENT_DEBUG would show internals to everyone at PRECEDENT_URL. Unset one.")
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(PRECEDENT_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]  # Not /metrics, which takes a token and names every repository.
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    # HSTS for subdomains (W005) and preloading (W021) bind hosts that are not ours: the domain's owner decides those.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies ignore ports, so Django's default names would clash with any other project on localhost.
SESSION_COOKIE_NAME = "precedent_session"
CSRF_COOKIE_NAME = "precedent_csrf"

INSTALLED_APPS = [
    "knowledgesite",
    "knowledgesite.accounts",
    "knowledgesite.accounts.tokens",
    "knowledgesite.notify",
    "promotions",
    "feedback",
    "allauth.account",
    "allauth.socialaccount",
    "django_htmx",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
]

MIDDLEWARE = [
    "knowledgesite.api.middleware.json_errors",
    "knowledgesite.web.middleware.behind_proxy",
    "knowledgesite.web.middleware.content_security_policy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "knowledgesite.web.middleware.htmx_responses",
    "knowledgesite.web.middleware.refuse_nul",
    "knowledgesite.web.middleware.end_lapsed_sessions",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
]

ROOT_URLCONF = "knowledgesite.urls"
ABSOLUTE_URL_OVERRIDES = {
    "feedback.entry": lambda entry: reverse("entry", args=[entry.pk]),
    "feedback.pattern": lambda pattern: reverse("pattern", args=[pattern.pk]),
    "feedback.repository": lambda repository: reverse("repository", args=[repository.pk]),
    "feedback.writtenrule": lambda rule: reverse("written_rule", args=[rule.pk]),
    "promotions.promotion": lambda promotion: reverse("pattern", args=[promotion.pattern_id]),
}
WSGI_APPLICATION = "knowledgesite.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel has them inside knowledgesite, where APP_DIRS finds them.
        "DIRS": [] if (BASE_DIR / "knowledgesite" / "templates").is_dir() else [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "knowledgesite.web.common.navigation.navigation",
            ],
            "builtins": ["django.contrib.humanize.templatetags.humanize", "knowledgesite.web.common.tags"],
            "libraries": {
                "pattern_tags": "knowledgesite.web.patterns.tags",
            },
        },
    }
]
FORM_RENDERER = "knowledgesite.web.common.forms.FormRenderer"

DATABASES = {"default": environment.database(PRECEDENT_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "accounts:sign_in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
SOCIALACCOUNT_ADAPTER = "knowledgesite.accounts.github.AccountAdapter"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 10

TIME_ZONE = environment.time_zone("PRECEDENT_TIME_ZONE")
USE_I18N = False
LANGUAGE_CODE = "en-gb"  # For dates such as 31 Jan 2026.

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # A handful of files, so no collectstatic step.

CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "solo"  # One process, so that a supervisor sees every death.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_PUBLISH_RETRY = False  # A lost wake-up is made up for by the next tick.
CELERY_TASK_DEFAULT_QUEUE = "pipeline"
CELERY_TASK_ROUTES = {"precedent.send_outbox": {"queue": "outbox"}, "precedent.tick": {"queue": "outbox"}}
TICK_SECONDS = 5
CELERY_BEAT_SCHEDULE = {"tick": {"task": "precedent.tick", "schedule": TICK_SECONDS, "options": {"expires": 30}}}
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # Due times are in the database, so beat keeps no file.
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {
        "socket_connect_timeout": 2,
        "max_retries": 0,
        "ack_emulation": False,  # With it, a worker that loses Redis while it holds a message dies.
    }
else:
    QUEUE_FOLDER = PRECEDENT_HOME / "queue"
    (QUEUE_FOLDER / "messages").mkdir(parents=True, exist_ok=True)
    CELERY_BROKER_URL = "filesystem://localhost//"
    CELERY_BROKER_TRANSPORT = "knowledgesite.runtime.queue_folder:Transport"
    CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(QUEUE_FOLDER / "messages"),
        "data_folder_out": str(QUEUE_FOLDER / "messages"),
        "polling_interval": 0.2,
    }

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "knowledgesite.runtime.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": environment.log_level("PRECEDENT_LOG_LEVEL")},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.server": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "waitress.queue": {"level": "ERROR"},
        # Below ERROR these quote addresses and bodies, and a chat webhook's address is its secret.
        **{name: {"level": "ERROR"} for name in ("apprise", "github", "httpcore", "httpx", "openai", "urllib3")},
    },
}
