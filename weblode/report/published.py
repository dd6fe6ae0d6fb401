"""A day's report, as it was published."""

from datetime import date

import pyarrow.dataset as ds

from weblode.home import Home
from weblode.warehouse.ledger import Ledger


def published_report(home: Home, day: date) -> str:
    return str(ds.dataset(Ledger(home).folder("reports", day)).to_table(columns=["html"])["html"][0])
