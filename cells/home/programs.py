"""Our own commands by absolute path, for callers that have no PATH of ours: cron, and agent clients."""

import os
import shutil
import sys
import sysconfig

from cells.home.errors import NotFound


def installed_command(name: str) -> str:
    beside_us = os.path.dirname(os.path.realpath(sys.argv[0]))
    places = (sysconfig.get_path("scripts"), beside_us, os.environ.get("PATH", ""))
    found = shutil.which(name, path=os.pathsep.join(places))
    if found is None:
        raise NotFound(f"cannot find the {name} command: install celldeck with pip")
    return os.path.abspath(found)
