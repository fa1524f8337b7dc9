"""The Python half of `plugin_models.cpp`, which runs registered models inside `b_main`."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from platform_plugins import registry
from platform_plugins.errors import InputError

if TYPE_CHECKING:
    from platform_plugins.bridge.hosted_model import HostedModel

SOURCE = Path(__file__).resolve().with_name("plugin_models.cpp")

# Programs stay linked while this package is upgraded. Raise the number, in both halves, with any
# change that an older C++ half would misread.
PROTOCOL = 1


def start(protocol: int) -> list[str]:
    """Load the plugins, and return the names to offer under `-m`."""
    if protocol != PROTOCOL:
        raise InputError(f"this program was built for another release; rebuild it with {SOURCE}")
    # Importing `signal` takes over Ctrl-C, which would then no longer stop the platform's C++.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    models = registry.installed()
    for problem in models.problems:
        print(f"platform-plugins: {problem}", file=sys.stderr)
    return [registry.PREFIX + name for name in models.names()]


def create(name: str) -> "HostedModel":
    # It loads the data readers, which a run of the platform's own models does not need.
    from platform_plugins.bridge.hosted_model import HostedModel

    return HostedModel(registry.installed().create(name.removeprefix(registry.PREFIX)))
