"""Write doctor's table of messages into docs/troubleshooting.md."""

from __future__ import annotations

import re
from typing import Any

import lab

TABLE = lab.ROOT / "crates/samepy-doctor/messages.toml"
PAGE = lab.ROOT / "docs/troubleshooting.md"
MARK = "<!-- scripts/messages.py writes the rest. -->\n"


def messages() -> list[dict[str, Any]]:
    try:
        import tomllib
    except ImportError:
        import tomli as tomllib  # type: ignore[no-redef, import-not-found]

    return list(tomllib.loads(TABLE.read_text(encoding="utf-8"))["message"])


def cell(text: str) -> str:
    return re.sub(r"\{([A-Z]+)\}", r"\1", text).replace("|", r"\|")


def page() -> str:
    lines = ["", "| Message | From | Finding | Meaning | Cure |", "|---|---|---|---|---|"]
    for message in messages():
        example = cell(" ".join(message["example"].split()))
        code = f"`` {example} ``" if "`" in example else f"`{example}`"
        rest = [message["from"], f"`{message['rule']}`", message["meaning"], message["cure"]]
        if "weight" not in message:
            lines.append(f"| {code} | {' | '.join(map(cell, rest))} |")
    return PAGE.read_text(encoding="utf-8").split(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
