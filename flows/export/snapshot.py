"""Which results an export shows."""

from flows.config.root import Config
from flows.graph.nightly import WATCH_LIST
from flows.pipeline.run import run_pipeline
from flows.report.settings import OPERATIONAL
from flows.results import Results, load_results
from flows.workfolder.folder import WorkFolder
from flows.workfolder.manifest import Manifest, read_manifest


def current_results(config: Config) -> Results:
    """The last nightly run's if it had these settings; otherwise those of an up-to-date run."""
    manifest = read_manifest(WorkFolder(config.workdir).latest)
    if not (manifest and _is_nightly_run_of(config, manifest)):
        run_pipeline(config)
    results = load_results(config.workdir)
    return Results(results.folder, results.manifest, config.report)


def _is_nightly_run_of(config: Config, manifest: Manifest) -> bool:
    ignored = {*OPERATIONAL, "report"} | (set() if config.as_of else {"as_of"})
    wanted = config.model_dump(mode="json", exclude=ignored)
    same = all(manifest.config.get(key) == value for key, value in wanted.items())
    return same and WATCH_LIST.filename in manifest.files
