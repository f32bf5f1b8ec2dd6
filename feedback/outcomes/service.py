from feedback.models import Repository


def update_outcomes(repository: Repository) -> None:
    pass
