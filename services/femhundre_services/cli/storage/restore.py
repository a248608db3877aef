"""`femhundre restore` and `femhundre compare`: putting a backup in the store's place, or another's."""

import json
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from femhundre_log import LogError
from femhundre_log.files.lines import read_json_lines
from femhundre_log.files.reading import ExportFile
from femhundre_log.files.verifying import Rejected, Sound, verified_parts
from femhundre_services.cli.files import FileArgument, errors_of, log_file, open_input
from femhundre_services.cli.options import JsonOption, run
from femhundre_services.cli.output import print_error
from femhundre_services.cli.place import StorePlace, with_store
from femhundre_services.cli.progress import ProgressBar
from femhundre_services.cli.storage.importing import facts_of, sound_parts, summary
from femhundre_services.cli.storage.read_twice import read_twice
from femhundre_services.cli.values import PATH
from femhundre_services.runtime.workers import on_every_core
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_services.operations.backup.restoring import Restored

commands = typer.Typer()


@commands.command()
@with_store
def restore(
    place: StorePlace,
    file: FileArgument,
    aside: Annotated[
        Path | None,
        PATH,
        typer.Option(
            metavar="DIR",
            help="Where to set the present data aside. Default: `replaced`, beside a named SQLite file or "
            "else in the data folder.",
        ),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Only say whether the file would do.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Go on without the games that fail.")] = False,
    members_only: Annotated[
        bool, typer.Option("--members-only", help="Close the club, unless FEMHUNDRE_ACCESS=open is set.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Verify a backup, set the present data aside, and put the backup in its place. Stop the services first.

    Erasures, a closed club and later changes to accounts are kept. If it is cut short, run it again.
    """
    from femhundre_services.operations.backup.restoring import Restore
    from femhundre_services.operations.in_process import operators_settings
    from femhundre_services.runtime.backup import Import
    from femhundre_services.store.spool import Spool

    settings, store, archive = operators_settings(), place.store, place.archive_url
    aside = (aside or _usual_place(store, archive)).expanduser().absolute()
    with ExitStack() as stack:
        with errors_of(file), ProgressBar("Verified") as checking:
            stream = stack.enter_context(open_input(file))
            if not check:
                stream, again = stack.enter_context(read_twice(stream))
            export = ExportFile(stream)
            count = sum(1 for _ in sound_parts(export, checking))
        failed = checking.problems
        if not export.is_backup:
            raise OperatorError("the file holds one game, and is no backup: `femhundre import` adds it")
        if failed and not force:
            raise OperatorError(
                f"parts of the backup fail, as named above: {failed}. Nothing was changed. "
                "Choose another backup, or restore the rest with --force"
            )
        if check:
            print(json.dumps({"failed": failed}) if as_json else "The backup can be restored.")
            return
        spool = stack.enter_context(closing(Spool()))
        loading = stack.enter_context(ProgressBar("Loaded", count))
        loaded, parts = Import(spool, loading.step), _parts_again(file, again(), count)
        work = Restore(loaded, parts, settings, aside, closes=members_only)
        if isinstance(store, Path):
            done = run(work.into_folder(store.expanduser().absolute(), archive))
        else:
            done = run(work.into_redis(store, archive))
    for note in done.notes:
        print_error(note)
    if as_json:
        print(json.dumps(asdict(done) | {"report": facts_of(loaded), "failed": failed}, default=str))
    else:
        print(summary(loaded, failed), *_outcome(done), sep="\n")
    raise typer.Exit(1 if loading.problems else 0)


def _parts_again(file: str, stream: BinaryIO, count: int) -> Iterator[Sound]:
    """The second reading of a file, which has `count` sound parts. The others have been named."""
    from femhundre_services.operations.backup.lines import fault_in

    with errors_of(file), ProgressBar("Read", count) as progress:
        for part in verified_parts(ExportFile(stream), fault_in, on_every_core):
            if not isinstance(part, Rejected):
                progress.step()
                yield part
        if progress.done != count:
            raise LogError("it has changed since it was verified: run the restore again")


def _usual_place(store: str | Path, archive: str | None) -> Path:
    from femhundre_services.store.archive.database import parsed_url, sqlite_file
    from femhundre_services.store.archive.finding import default_data_dir
    from femhundre_services.store.replaced import FOLDER_NAME

    if archive and (file := sqlite_file(parsed_url(archive))):
        return file.parent / FOLDER_NAME
    return (store if isinstance(store, Path) else default_data_dir()) / FOLDER_NAME


def _outcome(done: "Restored") -> list[str]:
    from femhundre_services.operations.backup.replaced_data import BACKUP

    lines = [f"Restored. The club is {'for members only' if done.members_only else 'open to anyone'}."]
    if done.aside:
        lines.append(f"The data from before is set aside in {done.aside}")
        if (done.aside / BACKUP).exists():
            lines.append(f"To go back, restore {shlex.quote(str(done.aside / BACKUP))}")
        lines.append("It holds names, hands and password hashes, and no erasure reaches it: delete it later.")
    return lines


@commands.command()
def compare(
    new: Annotated[str, PATH, typer.Argument(metavar="NEW", help="A backup, or - for standard input.")],
    old: Annotated[
        str, PATH, typer.Argument(metavar="OLD", help="An earlier one. With - twice, it follows NEW.")
    ],
) -> None:
    """Say whether a backup holds all that an earlier one does. If so the exit status is 0, and OLD can go."""
    from femhundre_services.operations.backup.contents import Contents

    with ExitStack() as stack:
        lines = read_json_lines(stack.enter_context(log_file(new)))
        if not (newer := Contents.of(lines)).is_whole:
            raise OperatorError("the new file is not a whole backup")
        if (new, old) != ("-", "-"):
            lines = read_json_lines(stack.enter_context(log_file(old)))
        if more := Contents.of(lines).beyond(newer):
            raise OperatorError(f"the old backup holds what the new one lacks ({more})")
    print("The new backup holds all that the old one does.")
