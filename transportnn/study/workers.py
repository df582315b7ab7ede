"""Independent pieces of work, spread over local processes or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Self, TypeVar

import loky

from transportnn import cores
from transportnn.errors import InputError, TransportError

Item = TypeVar("Item")
Value = TypeVar("Value")

_CONNECT_SECONDS = 10  # A scheduler that is up answers at once; this allows for one that is starting.


@dataclass(frozen=True)
class Failure:
    """Stands in for the value of a piece of work that raised an error or lost its worker."""

    reason: str

    @classmethod
    def of(cls, error: BaseException) -> Self:
        """The failure that ``error`` caused."""
        text = str(error) if isinstance(error, TransportError) else f"{type(error).__name__}: {error}"
        return cls(" ".join(text.split()).removesuffix(":"))


class Workers:
    """One executor for as long as the ``with`` block lasts. Leaving the block stops all work.

    With one core and no ``scheduler``, the work is done in this process.
    """

    def __init__(self, scheduler: str | None = None) -> None:
        self._scheduler = scheduler
        self._resources = ExitStack()
        self._executor: Executor | None = None

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            self._executor = self._resources.enter_context(_cluster(self._scheduler))
        elif cores.available() > 1:
            self._executor = self._resources.enter_context(_processes(cores.available()))
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def each(
        self, work: Callable[[Item], Value], items: Sequence[Item]
    ) -> Iterator[tuple[Item, Value | Failure]]:
        """Start the items in order, and give each with its value as soon as it is done."""
        if self._executor is None:
            yield from ((item, _attempt(work, item)) for item in items)
            return
        share = 1 if self._scheduler else max(1, cores.available() // max(1, len(items)))
        job = partial(_attempt_on_cores, share, work)
        with _interrupts_held():
            futures = {self._executor.submit(job, item): item for item in items}
        lost = set()
        for future in as_completed(futures):
            try:
                value = future.result()
            except BrokenExecutor:
                lost.add(future)
                continue
            except CancelledError:
                value = Failure("The scheduler cancelled it, or can no longer be reached.")
            except Exception as error:  # The cluster gave the item up.
                value = Failure.of(error)
            yield futures[future], value
        if lost:
            unfinished = [item for future, item in futures.items() if future in lost]
            yield from self._recover(work, unfinished, alone=len(items) == 1)

    def _recover(
        self, work: Callable[[Item], Value], lost: Sequence[Item], *, alone: bool
    ) -> Iterator[tuple[Item, Value | Failure]]:
        """A process that dies takes its pool along. Only an item that does so when alone has failed."""
        self._resources.close()
        self.__enter__()
        if alone:
            yield lost[0], Failure("Its worker process died, perhaps for lack of memory.")
        else:
            yield from self.each(work, lost[:1])
            yield from self.each(work, lost[1:])


def _attempt(work: Callable[[Item], Value], item: Item) -> Value | Failure:
    try:
        return work(item)
    except Exception as error:
        return Failure.of(error)


def _attempt_on_cores(count: int, work: Callable[[Item], Value], item: Item) -> Value | Failure:
    cores.use(count)
    return _attempt(work, item)


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    """Local processes. Loky's, unlike those of `multiprocessing`, do not run the caller's script again."""
    watched, held = multiprocessing.Pipe(duplex=False)
    with watched, held:
        pool = loky.ProcessPoolExecutor(count, initializer=_follow_parent, initargs=(watched,))
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Processes that start in this block inherit it, so Ctrl-C cannot break into their imports."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # Left to start with the first worker, it would end the hold.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent(pipe: Connection) -> None:
    """Leave Ctrl-C to the parent, and exit when the system closes its end of ``pipe``, however it died."""

    def watch() -> None:
        pipe.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    """The workers of a Dask scheduler, which hands a lost worker's items to the others."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'A scheduler needs the extra "transportnn[dask]": pip install "dask[distributed]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'No Dask scheduler answers at "{address}": {error}') from None
    with client:
        yield client.get_executor(pure=False)
