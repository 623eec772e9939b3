"""Make a conda-forge environment with py-rattler."""

import argparse
import asyncio
import os
import sys
from pathlib import Path

from rattler import (
    BuildString,
    Gateway,
    GenericVirtualPackage,
    PackageName,
    Platform,
    Version,
    VirtualPackage,
    install,
    solve,
)

CHANNELS = ["conda-forge"]

# What the solver may assume about a system that is not this one.
FOREIGN = {
    "linux-aarch64": {"__unix": "0", "__linux": "6.1", "__glibc": "2.36"},
    "osx-arm64": {"__unix": "0", "__osx": "14"},
    "win-64": {"__win": "10"},
}


async def create(options: argparse.Namespace) -> None:
    gateway = Gateway(cache_dir=options.cache / "repodata")
    platform = Platform(options.platform) if options.platform else Platform.current()
    platforms = [platform, Platform("noarch")]
    if options.no_deps:
        records = []
        for spec in options.specs:
            sources = await gateway.query(CHANNELS, platforms, [spec], recursive=False)
            found = [record for source in sources for record in source]
            if not found:
                sys.exit(f"conda-forge has no {spec}")
            records.append(found[-1])
    else:
        assumed = [
            GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
            for name, version in FOREIGN.get(options.platform, {}).items()
        ]
        records = await solve(
            CHANNELS,
            options.specs,
            gateway=gateway,
            platforms=platforms,
            virtual_packages=assumed or VirtualPackage.detect(),
        )
    if options.platform == "osx-arm64":
        # The layout is the same, and rattler would want Apple's `codesign`.
        platform = Platform.current()
    await install(
        records, options.prefix, cache_dir=options.cache, platform=platform, show_progress=False
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--platform", choices=FOREIGN)
    parser.add_argument("--no-deps", action="store_true")
    parser.add_argument("specs", nargs="+")
    asyncio.run(create(parser.parse_args()))
    # rattler's worker threads can crash the interpreter while it shuts down.
    os._exit(0)
