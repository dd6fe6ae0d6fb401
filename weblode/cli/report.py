"""`weblode report`."""

import sys

from weblode.cli.arguments import Day
from weblode.home import Home


def report(day: Day) -> None:
    """Write a day's published digest to standard output, as one HTML page."""
    import pyarrow.dataset as ds

    from weblode.warehouse.ledger import Ledger

    pages = ds.dataset(Ledger(Home.from_environment()).folder("reports", day)).to_table(columns=["html"])
    sys.stdout.buffer.write(pages["html"][0].as_py().encode())
