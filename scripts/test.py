"""Install the lab, build samepy and run every test. Arguments go to pytest.

`scripts/test.py -m exhaustive` runs the full matrices, which the default leaves out.
`scripts/test.py --wine` runs pytest's tests on a Windows build, under Wine.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import lab
import wine


def main() -> None:
    arguments = sys.argv[1:]
    if "--wine" in arguments:
        arguments.remove("--wine")
        sys.exit(wine.pytest(arguments))
    lab.debian_packages(lab.DEBIAN_BASICS + lab.DEBIAN)
    # The lab mostly waits for downloads, so it is installed beside the compiler.
    with ThreadPoolExecutor() as pool:
        installed = pool.submit(lab.everything)
        env = {**os.environ, "SAMEPY_BINARY": str(lab.build())}
        installed.result()
    unit = ["cargo", "test", "--workspace", "--locked", "--quiet"]
    end_to_end = [str(lab.tool("pytest")), "-q", "-n", "auto", *arguments]
    statuses = [subprocess.call(command, cwd=lab.ROOT, env=env) for command in (unit, end_to_end)]
    sys.exit(any(statuses))


if __name__ == "__main__":
    main()
