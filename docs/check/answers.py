"""Compares what a block printed with the answer that the page shows. An ellipsis stands for what is left out."""

import json
import re

from pages import Block, Fault

MORE = "…"


def check_answer(shown: Block, printed: str) -> None:
    """A JSON answer is that of the block's last command. A text answer is all that the block printed."""
    if shown.language == "json":
        agrees = matches(parse_shown(shown), last_json(printed))
    else:
        pattern = ".*".join(map(re.escape, shown.text.strip().split(MORE)))
        agrees = re.fullmatch(pattern, printed.strip(), re.DOTALL) is not None
    if not agrees:
        raise Fault(f"{shown.place}: the answer is instead\n{printed[-2000:]}")


def parse_shown(shown: Block) -> object:
    text = re.sub(rf", *{MORE}\s*}}", f', "{MORE}": null}}', shown.text)
    text = re.sub(rf"(?<=[\[ ]){MORE}(?=[,\]}}])", f'"{MORE}"', text)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Fault(f"{shown.place}: {error}") from error


def last_json(printed: str) -> object:
    """The last of the JSON values that make up the text, or None if it is anything else."""
    value = None
    rest = printed.strip()
    while rest:
        try:
            value, end = json.JSONDecoder().raw_decode(rest)
        except json.JSONDecodeError:
            return None
        rest = rest[end:].lstrip()
    return value


def matches(shown: object, real: object) -> bool:
    if shown == MORE:
        return True
    if isinstance(shown, dict) and isinstance(real, dict):
        keys = shown.keys() - {MORE}
        has_keys = keys <= real.keys() if MORE in shown else keys == real.keys()
        return has_keys and all(matches(shown[key], real[key]) for key in keys)
    if isinstance(shown, list) and isinstance(real, list):
        if shown[-1:] == [MORE]:
            return matches(shown[:-1], real[: len(shown) - 1])
        return len(shown) == len(real) and all(map(matches, shown, real))
    # Python takes True for 1.
    return shown == real and isinstance(shown, bool) == isinstance(real, bool)
