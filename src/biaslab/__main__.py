import sys

from biaslab.cli import main

if not sys.flags.safe_path:
    del sys.path[0]  # The working folder, where a user's own random.py would pass for Python's.
main()
