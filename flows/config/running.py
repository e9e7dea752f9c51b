"""Sections that say how the pipeline runs. None of them changes a result."""

from pydantic import Field

from flows.config.base import Section


class PrefectSettings(Section):
    enabled: bool = Field(True, description="Run the stages as tasks of a Prefect flow.")
    api_url: str | None = Field(
        None,
        pattern=r"^https?://[^@]+$",
        description="Your Prefect server. Without this or PREFECT_API_URL, a temporary one runs "
        "on loopback.",
    )
    port: int = Field(
        4200, ge=1, le=65535, description="The port of the server that `mlstm serve` starts."
    )


class DaskSettings(Section):
    address: str = Field(
        pattern=r"^((tcp|tls)://)?[^/@\s]+:\d{1,5}$",
        description="Your Dask scheduler, such as `tcp://10.0.0.5:8786`. Tokenising, the fit and "
        "the projections run on its workers.",
    )
    wait_seconds: float = Field(
        30, gt=0, description="How long to wait for the scheduler, or for it to have a worker."
    )


class StorageSettings(Section):
    keep_runs: int = Field(3, ge=1, description="Snapshots kept, the latest included.")
    keep_cached: int = Field(3, ge=1, description="Cached results kept for each stage.")
