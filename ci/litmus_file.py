"""Reads the `.litmus` files of herd7, as far as they hold plain user-level code."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

WIDTHS = {"char": 1, "short": 2, "int": 4, "long": 8}
DEFAULT_WIDTH = 4
POINTER_WIDTH = 8

# Says whether a place, such as `x` or `1:X0`, holds a value.
Holds = Callable[[str, str], bool]


class Unreadable(Exception):
    """The file uses something that is not read here."""


@dataclass
class Test:
    name: str
    architecture: str
    threads: list[list[str]]
    condition: list[str]
    filter: list[str]
    observed: list[str]
    widths: dict[str, int] = field(default_factory=dict)
    initial: dict[str, str] = field(default_factory=dict)

    def width_of(self, place: str) -> int:
        return self.widths.get(place, DEFAULT_WIDTH)


def is_name(value: str) -> bool:
    return value[0].isalpha()


def tokens_of(proposition: str) -> list[str]:
    plain = re.sub(r"\[([a-z]\w*)\]", r"\1", proposition)
    tokens = re.findall(r"/\\|\\/|[()~]|[\w:]+\s*!?=\s*-?\w+|\w+|\S", plain)
    return [re.sub(r"\s", "", token) for token in tokens]


def places_in(tokens: list[str]) -> list[str]:
    return [re.split("!?=", token)[0] for token in tokens if "=" in token]


def evaluate(tokens: list[str], holds: Holds) -> bool:
    """An empty proposition is true."""
    rest = tokens[::-1]

    def joined(operator: str, operand: Callable[[], bool]) -> list[bool]:
        values = [operand()]
        while rest and rest[-1] == operator:
            rest.pop()
            values.append(operand())
        return values

    def disjunction() -> bool:
        return any(joined("\\/", lambda: all(joined("/\\", atom))))

    def atom() -> bool:
        token = rest.pop()
        if token in ("~", "not"):
            return not atom()
        if token == "(":
            value = disjunction()
            rest.pop()
            return value
        if token in ("true", "false"):
            return token == "true"
        place, wanted = re.split("!?=", token)
        return holds(place, wanted) != ("!=" in token)

    return not tokens or disjunction()


def read_declaration(text: str, test: Test) -> None:
    match = re.fullmatch(r"(?:(\w+)\s+)?(\*?)\s*([\w:]+)\s*(?:=\s*&?(-?\w+))?", text)
    if not match:
        raise Unreadable("a declaration")
    type_name, star, place, value = match.groups()
    if star or (value and is_name(value) and ":" not in place):
        test.widths[place] = POINTER_WIDTH
    elif type_name:
        bits = re.search(r"\d+", type_name)
        test.widths[place] = int(bits[0]) // 8 if bits else WIDTHS.get(type_name, DEFAULT_WIDTH)
    if value or place not in test.initial:
        test.initial[place] = value or "0"


def read_test(path: Path) -> Test:
    text = re.sub(r"\(\*.*?\*\)", "", path.read_text(), flags=re.S)
    text = re.sub(r"\b(\d): +(?=[A-Za-z])", r"\1:", text)
    match = re.fullmatch(
        r"\s*(\w+)\s+(\S+).*?\{(.*?)\}\s*;?(\s*P0.*?)"
        r"(?:locations\s*\[(.*?)\]\s*)?(?:filter(.*?))?(?:~?\s*exists|forall)(.*)",
        text,
        flags=re.S,
    )
    if not match:
        raise Unreadable("the layout")
    architecture, name, declarations, code, listed, filter_text, condition = match.groups("")
    rows = [row.split("|") for row in code.split(";") if row.strip()]
    threads = [[cell.strip() for cell in column[1:] if cell.strip()] for column in zip(*rows)]
    test = Test(name, architecture, threads, tokens_of(condition), tokens_of(filter_text), [])
    places = places_in(test.condition + test.filter) + re.findall(r"[\w:]+", listed)
    test.observed = sorted(set(places))
    for declaration in filter(None, map(str.strip, declarations.split(";"))):
        read_declaration(declaration, test)
    return test
