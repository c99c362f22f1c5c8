"""Sections and faces."""

from fastapi import APIRouter

router = APIRouter(tags=["assess"])
