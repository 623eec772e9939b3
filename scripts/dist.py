"""Build a manylinux2014 wheel and an sdist into dist/, or into the folder that is named."""

import os
import re
import subprocess
import sys
from pathlib import Path

import lab

# zig links against an old glibc on any Linux, so no container is needed.
TOOLS = ["auditwheel==6.4.2", "maturin==1.9.6", "ziglang==0.13.0.post1"]
GLIBC = (2, 17)


def main() -> None:
    folder = Path(sys.argv[1] if sys.argv[1:] else lab.ROOT / "dist").resolve()
    programs = lab.extra_tools("dist", TOOLS) / "bin"
    # maturin finds zig through the first Python on PATH.
    env = {**os.environ, "PATH": os.pathsep.join([str(programs), *os.get_exec_path()])}
    wheel_options = ["--release", "--zig", "--compatibility", "manylinux2014"]
    for arguments in (["sdist"], ["build", *wheel_options]):
        lab.run(programs / "maturin", *arguments, "--out", folder, env=env, cwd=lab.ROOT)

    wheel = max(folder.glob("samepy-*.whl"), key=lambda file: file.stat().st_mtime)
    report = subprocess.check_output([programs / "auditwheel", "show", wheel], text=True)
    tag = re.search(r'platform\s+tag:\s+"manylinux_(\d+)_(\d+)_', report)
    if not tag or (int(tag[1]), int(tag[2])) > GLIBC:
        sys.exit(f"auditwheel does not take {wheel.name} for manylinux2014:\n{report}")
    print(wheel)


if __name__ == "__main__":
    main()
