from feedback.models import Repository


def update_library(repository: Repository) -> None:
    pass
