"""The HTTP service."""

from firedamp.api.app import create_app

__all__ = ["create_app"]
