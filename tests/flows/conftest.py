import pytest

from flows import load_config, load_results, run_pipeline
from flows.demo import write_demo


@pytest.fixture(scope="session")
def demo_config(tmp_path_factory):
    return load_config(write_demo(tmp_path_factory.mktemp("demo")), ["prefect.enabled=false"])


@pytest.fixture(scope="session")
def demo_results(demo_config):
    """The demo, run once through every real stage. Tests only read it."""
    run_pipeline(demo_config)
    return load_results(demo_config.workdir)
