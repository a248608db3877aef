"""Shows on stderr how far a long command has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

_SECONDS_A_LINE = 5


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with how much is done and of how much. With no terminal it prints lines."""
    console = Console(stderr=True)
    if console.is_terminal:
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
            task = progress.add_task(title, total=None)
            yield lambda done, total: progress.update(task, completed=done, total=total)
        return
    next_line = monotonic() + _SECONDS_A_LINE

    def print_line(done: int, total: int) -> None:
        nonlocal next_line
        if monotonic() >= next_line:
            next_line = monotonic() + _SECONDS_A_LINE
            console.out(f"{title}: {done:,} of {total:,}", highlight=False)

    yield print_line
