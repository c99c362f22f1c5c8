"""The service's settings, from FIREDAMP_* environment variables."""

from pathlib import Path

from pydantic import SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FIREDAMP_", env_ignore_empty=True)

    models: Path | None = None
    api_key: SecretStr | None = None
    no_auth: bool = False
    audit_log: Path | None = None
    root_path: str = ""
