from typing import Any

from django.http import JsonResponse


def answer(status: int, detail: str, **more: Any) -> JsonResponse:
    """A JSON response whose `detail` says what happened."""
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JsonResponse({"detail": detail, **more}, status=status, headers=headers)
