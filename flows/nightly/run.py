"""`mlstm nightly`."""

from datetime import date, datetime

from flows.config.root import Config
from flows.errors import EXPLAINED_ERRORS, UserError
from flows.graph.nightly import NIGHTS, WATCH_LIST
from flows.nightly.nights import Night, nights_to_do
from flows.nightly.plan import plan_spells
from flows.nightly.refit import Refit
from flows.nightly.steps import NightlySteps
from flows.nightly.webhook import notify
from flows.orchestration.flow import run_flow
from flows.pipeline.publishing import REFIT_FOLDER
from flows.progress import log
from flows.workfolder import parquet
from flows.workfolder.folder import WorkFolder
from market.calendar import TradingCalendar


def run_nightly(config: Config, *, since: date | None = None, refit: bool = False) -> list[Night]:
    """Do tonight, the nights that were missed and those from `since`. Return the nights done.

    Tonight's cut-off is `config.as_of`, or else now. With `refit`, it gets a full refit.
    """
    folder = WorkFolder(config.workdir)
    try:
        with folder.locked("nightly"):
            nights = _do_nights(config, folder, since, refit)
    except Exception as error:
        # The text of an unforeseen error could hold anything, so only its kind leaves the machine.
        is_worded = isinstance(error, (*EXPLAINED_ERRORS, OSError))
        notify("failure", str(error) if is_worded else type(error).__name__)
        raise
    if nights:
        day, stocks = (
            f"{nights[-1].day:%F}",
            parquet.count_rows(folder.latest / WATCH_LIST.filename),
        )
        notify("success", f"{stocks} stocks on the watch list for {day}.", date=day, stocks=stocks)
    else:
        notify("success", "The record already holds this night.")
    return nights


def _do_nights(config: Config, folder: WorkFolder, since: date | None, refit: bool) -> list[Night]:
    calendar = TradingCalendar(config.exchange)
    tonight = _tonight(config.as_of, since, calendar)
    nights = nights_to_do(tonight, folder.record.read(NIGHTS), since, calendar)
    if not nights:
        return nights
    if nights[1:]:
        log.info("%d nights to do, from %s", len(nights), f"{nights[0].as_of:%F %R}")
    stored = Refit.load(folder.latest / REFIT_FOLDER)
    spells = plan_spells(nights, stored, config, refit_tonight=refit)
    with folder.commit(config.storage) as commit:
        run_flow("mlstm-nightly", NightlySteps(config, spells, stored, commit), config.prefect)
    return nights


def _tonight(as_of: datetime | None, since: date | None, calendar: TradingCalendar) -> Night:
    now = datetime.now(calendar.timezone).replace(microsecond=0)
    # A cut-off in the future would claim to know news that has yet to appear.
    if as_of is None or as_of > now:
        tonight = Night.at(now, "live", calendar)
    else:
        tonight = Night.at(as_of, "replayed" if since else "as_of", calendar)
    if since and since > tonight.as_of.date():
        raise UserError(f"--since {since} is after {tonight.as_of:%F}. Give an earlier date.")
    return tonight
