"""`python -m geoloc_rs`."""

import sys

from geoloc_rs.cli import main

if __name__ == "__main__":
    sys.exit(main())
