"""Install the lab, build samepy and run every test. Arguments go to pytest.

`scripts/test.py -m exhaustive` runs the full matrices, which the default leaves out.
"""

import os
import subprocess
import sys

import lab


def main() -> None:
    lab.everything()
    env = {**os.environ, "SAMEPY_BINARY": str(lab.build())}
    unit = ["cargo", "test", "--workspace", "--locked", "--quiet"]
    end_to_end = [str(lab.tool("pytest")), "-q", "-n", "auto", *sys.argv[1:]]
    statuses = [subprocess.call(command, cwd=lab.ROOT, env=env) for command in (unit, end_to_end)]
    sys.exit(any(statuses))


if __name__ == "__main__":
    main()
