"""Files to graphs or points, and back."""

from abc_netid.formats.reading import load_network, read_network
from abc_netid.formats.writing import check_writable, write_network

__all__ = ["check_writable", "load_network", "read_network", "write_network"]
