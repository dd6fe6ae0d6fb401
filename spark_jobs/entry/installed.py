"""Makes Python import the installed PySpark.

Spark puts its own zipped copy first on the path. A zip holds no bytecode, so every process would compile PySpark
anew, which takes longer than a small stage's work. Import this before anything of PySpark's.
"""

import sys
from importlib.machinery import PathFinder

_folders = [entry for entry in sys.path if not entry.endswith((".zip", ".jar"))]
if PathFinder.find_spec("pyspark", _folders):
    sys.path[:] = _folders
