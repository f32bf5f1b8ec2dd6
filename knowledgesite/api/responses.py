from typing import Any

from django.http import JsonResponse


def answer(status: int, detail: str, **more: Any) -> JsonResponse:
    """The one shape in which programs are told what happened."""
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JsonResponse({"detail": detail, **more}, status=status, headers=headers)
