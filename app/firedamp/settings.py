"""The service's settings, from FIREDAMP_* environment variables."""

from pathlib import Path

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FIREDAMP_", env_ignore_empty=True)

    models: Path | None = None
    api_key: SecretStr | None = None
    no_auth: bool = False
    audit_log: Path | None = None
    root_path: str = ""
    record: str | Path | None = Field(default=None, repr=False)  # a URL may hold a password
    training_seconds: float = Field(default=3600, gt=0)
    training_memory_mib: int = Field(default=4096, gt=0)
    workers: int = 1  # `serve` sets this and the next for its workers
    terminal_key_digest: str | None = None
