"""Other libraries' classifiers, as plugins to compare against."""

from platform_plugins.peers.adapter import Peer

__all__ = ["Peer"]
