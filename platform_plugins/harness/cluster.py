"""Running tasks on a Dask cluster, whose workers get the data from here."""

import logging
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import TYPE_CHECKING, Any

from platform_plugins.datasets import Dataset
from platform_plugins.errors import InputError
from platform_plugins.harness.tasks import Task, describe

if TYPE_CHECKING:
    from distributed import Client


def run_on_cluster(tasks: Sequence[Task], address: str, warn: Callable[[str], None]) -> None:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'platform-plugins[dask]'") from None
    dask: Any = distributed  # most of its functions have no types
    # A client logs tracebacks when it loses its scheduler, which is reported below.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        dask.comm.resolve_address(address)  # a Client takes a minute to refuse a malformed one
        client = dask.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not client.nthreads():
            warn(f"the scheduler at {address} has no workers yet; waiting for one")
        pending = _submit(client, tasks)
        for future in dask.as_completed(pending, loop=client.loop):
            task = pending.pop(future)
            try:
                answers = future.result()
            except (CancelledError, OSError) as error:
                raise InputError(f"lost the Dask scheduler at {address}: {error}") from error
            except Exception as error:  # a task that keeps killing workers, or cannot be unpickled
                answers = task.work.fail(describe(error))
            task.finish(answers)


def _submit(client: "Client", tasks: Sequence[Task]) -> dict[Any, Task]:
    # A data set travels as a task, which the scheduler can run again if a worker dies holding the
    # only copy. Scattered data, which Dask's warning recommends, would be lost.
    submit: Any = partial(client.submit, pure=False)
    datasets = {task.dataset.name: task.dataset for task in tasks}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = {name: submit(partial(_provide, dataset)) for name, dataset in datasets.items()}
        return {submit(task.work.run, sent[task.dataset.name]): task for task in tasks}


def _provide(dataset: Dataset) -> Dataset:
    return dataset
