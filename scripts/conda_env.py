"""Make a conda-forge environment with py-rattler: conda_env.py PREFIX CACHE [--no-deps] SPEC..."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve

CHANNELS = ["conda-forge"]


async def create(prefix: Path, cache: Path, specs: list[str]) -> None:
    gateway = Gateway(cache_dir=cache / "repodata")
    if specs[0] == "--no-deps":
        found = await gateway.query(CHANNELS, ["noarch"], specs[1:], recursive=False)
        records = [record for source in found for record in source][-1:]
    else:
        detected = VirtualPackage.detect()
        records = await solve(CHANNELS, specs, gateway=gateway, virtual_packages=detected)
    if not records:
        sys.exit(f"conda-forge has no {specs[-1]}")
    await install(records, target_prefix=prefix, cache_dir=cache, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    # rattler's worker threads can crash the interpreter while it shuts down.
    os._exit(0)
