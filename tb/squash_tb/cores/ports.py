"""Gives each of a core's ports a role, by its name, width and use, or asks for the option that does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from squash_model.errors import SquashError
from squash_model.fixed import QFormat

from .source import Port, Source, expression

# A one-bit port takes the first role whose pattern is found in its name, as `_words` spells that.
_INPUT_NAMES = {
    "enable": r"^(a?cl(oc)?k_?|pipe_)?(en|ena|enable|enb|ce)(_?n)?$|^(stall|hold|pause)$",
    "reset": r"(^|_)[ahnps]{0,2}(rst|reset|clr|clear)[bn]?(_|$)",
    "clock": r"cl(oc)?k|^ck$",
    "in_valid": r"valid|vld|(^|_)(dv|val|nd|stb|strobe|vin)(_|$)",
    "out_ready": r"ready|rdy|(^|_)continue$",
    "start": r"start|(^|_)(go|req|request|load|trig|trigger)(_|$)",
}
_OUTPUT_NAMES = {
    "done": r"done|finish|complete|(^|_)eoc(_|$)",
    "out_valid": r"(?<!in)valid|vld|(^|_)(dv|val|stb|strobe|vout)(_|$)",
    "in_ready": r"ready|rdy|(^|_)rfd(_|$)",
    "busy": r"busy",
}
_ACTIVE_LOW = r"(_[bln]|(rst|reset|clr|clear)[bn])$|^n_?(rst|reset|clr)"
_SIDEBANDS = {r"t(keep|strb)$": "'1", r"t(last|user|id|dest)$": "0"}  # of AXI4-Stream
INPUT_ROLES, OUTPUT_ROLES = ("x", *_INPUT_NAMES), ("y", *_OUTPUT_NAMES)
_SHARED_ROLES = ("clock", "reset", "enable")  # which several ports may have


@dataclass(frozen=True)
class Wiring:
    """What each port is joined to."""

    roles: Mapping[str, str]  # by port
    ties: Mapping[str, str]  # by port, a Verilog constant
    ignored: tuple[str, ...]

    def port(self, *roles: str) -> str | None:
        """The port with the first of these roles that any has."""
        return next((name for role in roles for name, its in self.roles.items() if its == role), None)


def active_low(name: str) -> bool:
    """What the name of a reset or an enable suggests."""
    return bool(re.search(rf"{_ACTIVE_LOW}|^(stall|hold|pause)$|^(en|ce)n$", _words(name)))


def wire(
    source: Source, formats: tuple[QFormat, QFormat], named: Mapping[str, str], ties: Mapping[str, object]
) -> Wiring:
    """`named` gives the ports of some roles, and `ties` the constants on some inputs."""
    ports = {port.name: port for port in source.ports}
    roles = {name: _checked_role(source, role, name) for role, name in named.items()}
    constants = {name: _checked_tie(source, name, value) for name, value in ties.items()}

    def free(direction: str) -> list[Port]:
        return [p for p in ports.values() if p.direction == direction and p.name not in roles | constants]

    for direction, patterns in (("input", _INPUT_NAMES), ("output", _OUTPUT_NAMES)):
        for port in free(direction):
            role = _role(port, patterns)
            if role and (role not in named or role in _SHARED_ROLES):
                roles[port.name] = role
    for port in free("input"):
        for pattern, value in _SIDEBANDS.items():
            if re.search(pattern, _words(port.name)):
                constants[port.name] = value
    for role, direction, form in (("x", "input", formats[0]), ("y", "output", formats[1])):
        choices = [ports[named[role]]] if role in named else free(direction)
        roles[_data_port(source, role, choices, form)] = role

    if loose := free("input"):
        options = " ".join(f"--tie {port.name}=VALUE" for port in loose)
        raise SquashError(
            f"{source.top} has inputs of no known use: {', '.join(map(str, loose))}. Give {options}, "
            f"or --port ROLE={loose[0].name} with a ROLE of {', '.join(INPUT_ROLES)}"
        )
    _settle_handshake(source, roles, named)
    ignored = tuple(name for name in ports if name not in roles | constants)
    return Wiring(roles, constants, ignored)


def _words(name: str) -> str:
    """A name in lower case, its words parted by _, without the marks of direction at either end."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().strip("_")
    return re.sub(r"_(i|o|in|out)$|(?<=_n)i$", "", re.sub(r"^(i|o|io|ap|in|sys)_", "", words))


def _role(port: Port, patterns: Mapping[str, str]) -> str | None:
    if port.width > 1:
        return None
    if role := next(
        (role for role, pattern in patterns.items() if re.search(pattern, _words(port.name))), None
    ):
        return role
    if port.edge and port.direction == "input":
        return "reset" if port.tested else "clock"
    return None


def _data_port(source: Source, role: str, choices: list[Port], form: QFormat) -> str:
    option, direction = ("--in", "input") if role == "x" else ("--out", "output")
    fitting = [port for port in choices if port.width == form.width]
    if len(fitting) == 1:
        return fitting[0].name
    if fitting:
        names = ", ".join(port.name for port in fitting)
        others = ", and --tie PORT=VALUE for the others" if role == "x" else ""
        raise SquashError(
            f"{source.top}'s {direction} could be any of {names}: give --port {role}=NAME{others}"
        )
    has = ", ".join(map(str, choices)) or f"no {direction} left for it"
    raise SquashError(
        f"{option} {form} has {form.width} bits, but {source.top} has {has}. "
        "Qm.n has 1 + m + n bits and UQm.n has m + n; --parameter NAME=VALUE sets a module's parameter"
    )


def _settle_handshake(source: Source, roles: dict[str, str], named: Mapping[str, str]) -> None:
    """Leave one port in each role of the handshake, and none in a role that has no partner."""
    for role in {*roles.values()} - {*_SHARED_ROLES}:
        if len(rivals := [name for name, its in roles.items() if its == role]) > 1:
            raise SquashError(
                f"{source.top}'s {role} could be any of {', '.join(rivals)}: give --port {role}=NAME"
            )
    has = {role: name for name, role in roles.items()}
    if not has.keys() & {"start", "in_valid"}:
        for role in has.keys() & _OUTPUT_NAMES.keys():
            del roles[has[role]]
    elif (
        "in_ready" in has and not has.keys() & {"done", "out_valid", "out_ready"} and "in_ready" not in named
    ):
        roles[has["in_ready"]] = "done"  # A lone "ready" speaks of the result.


def _checked_role(source: Source, role: str, name: str) -> str:
    if role not in (*INPUT_ROLES, *OUTPUT_ROLES):
        raise SquashError(
            f"no role is named {role!r}: choose from {', '.join((*INPUT_ROLES, *OUTPUT_ROLES))}"
        )
    port = _port(source, name, "input" if role in INPUT_ROLES else "output")
    if port.width > 1 and role not in ("x", "y"):
        raise SquashError(f"{role} is one bit, so it cannot be {port}")
    return role


def _checked_tie(source: Source, name: str, value: object) -> str:
    port, text = _port(source, name, "input"), expression(value)
    if text in ("'0", "'1"):
        return text
    found = re.fullmatch(r"(-?)(?:\d*'s?([bodh]))?([0-9a-f]+)", text.lower().replace("_", ""))
    try:
        number = int(found[1] + found[3], {"b": 2, "o": 8, "h": 16}.get(found[2], 10)) if found else None
    except ValueError:
        number = None
    if number is None or not -(1 << port.width - 1) <= number < 1 << port.width:
        raise SquashError(f"--tie {name}={value}: that is not a whole number which fits {port}")
    return f"{port.width}'h{number % (1 << port.width):x}"


def _port(source: Source, name: str, direction: str) -> Port:
    ports = {port.name: port for port in source.ports if port.direction == direction}
    if name not in ports:
        raise SquashError(
            f"{source.top} has no {direction} named {name!r}: it has {', '.join(ports) or 'none'}"
        )
    return ports[name]
