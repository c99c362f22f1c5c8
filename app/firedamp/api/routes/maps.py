"""Gas maps."""

from fastapi import APIRouter

router = APIRouter(tags=["seams"])
