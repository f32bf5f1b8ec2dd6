from django.apps import AppConfig


class TokensConfig(AppConfig):
    name = "knowledgesite.accounts.tokens"
    label = "api"  # Its table and its migrations are stored under this label.
