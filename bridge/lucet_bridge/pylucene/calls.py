"""Calls to Java methods and constructors: the choice of an overload, remembered by kinds."""

import functools
import keyword
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from lucet_bridge import jvm
from lucet_bridge.pylucene.arguments import (
    NO_FIT,
    Kind,
    cost,
    describe,
    kind_of,
    short_name,
    writer,
)
from lucet_bridge.pylucene.errors import InvalidArgsError
from lucet_bridge.pylucene.outlines import Signature
from lucet_bridge.pylucene.values import (
    BOXES,
    JObject,
    call_java,
    is_a,
    is_subtype,
    java_type,
    reader,
    to_jpype,
)

HOOK_SUFFIX = "_super"
"""An extension point's `name_super` is the default of the `name` that Python may override."""

_PACKING = 1000  # As in Java, trailing arguments become an array only if nothing else fits.


class Choice(NamedTuple):
    signature: Signature
    writers: tuple[Callable[[Any], Any], ...]
    packs: bool
    attribute: str
    read: Callable[[Any], Any]

    def convert(self, arguments: tuple[Any, ...]) -> list[Any]:
        if self.packs:
            fixed = len(self.writers) - 1
            arguments = (*arguments[:fixed], arguments[fixed:])
        return [write(value) for write, value in zip(self.writers, arguments, strict=True)]


class Overloads:
    """Signatures that share a name."""

    def __init__(self, signatures: Iterable[Signature]) -> None:
        self.signatures = sorted(signatures, key=lambda signature: signature.parameters)
        self._choices: dict[tuple[Kind, ...], Choice | None] = {}

    def choose(self, arguments: tuple[Any, ...]) -> Choice | None:
        jvm.refuse_if_forked()
        kinds = tuple(map(kind_of, arguments))
        try:
            return self._choices[kinds]
        except KeyError:
            return self._choices.setdefault(kinds, self._best(kinds))

    def refusal(self, title: str, arguments: tuple[Any, ...]) -> InvalidArgsError:
        taken = [f"({', '.join(map(short_name, each.parameters))})" for each in self.signatures]
        return InvalidArgsError(
            f"{title} cannot take ({', '.join(map(describe, arguments))}). "
            + (f"It takes {' or '.join(taken)}." if taken else "It has no public constructor.")
        )

    def _best(self, kinds: tuple[Kind, ...]) -> Choice | None:
        best, least = None, NO_FIT
        for signature in self.signatures:
            parameters, fixed = signature.parameters, len(signature.parameters) - 1
            forms = [(kinds, False)] if len(kinds) == len(parameters) else []
            if signature.varargs and len(kinds) >= fixed:
                forms.append(((*kinds[:fixed], frozenset(kinds[fixed:])), True))
            for form, packs in forms:
                total = sum(map(cost, form, parameters, strict=True)) + packs * _PACKING
                if total < least or (best and total == least and _narrower(signature, best[0])):
                    best, least = (signature, form, packs), total
        if best is None:
            return None
        signature, form, packs = best
        writers = tuple(map(writer, form, signature.parameters, strict=True))
        attribute = "exec_" if signature.name == "exec" else python_name(signature.name)
        return Choice(signature, writers, packs, attribute, reader(signature.result))


class Method:
    """All overloads of a name in a class, static or not. It binds as a Python function does."""

    def __init__(self, owner: str, signatures: list[Signature]) -> None:
        self.__name__ = signatures[0].name
        self.__qualname__ = f"{short_name(owner)}.{self.__name__}"
        self._owner = owner
        self._all = Overloads(signatures)
        self._static = Overloads(each for each in signatures if each.static)

    def __get__(self, instance: JObject | None, owner: type | None = None) -> Any:
        return self if instance is None else functools.partial(self.on, instance)

    def __call__(self, *arguments: Any) -> Any:
        """A call through the class: of a static method, or else with the instance first."""
        if self._static.signatures and (choice := self._static.choose(arguments)):
            return _call_static(choice, arguments)
        if arguments and self._is_instance(arguments[0]):
            return self.on(*arguments)
        raise self._all.refusal(self.__qualname__, arguments)

    def on(self, instance: JObject, /, *arguments: Any) -> Any:
        choice = self._all.choose(arguments)
        if choice is None:
            # PyLucene's static methods hide inherited ones, for which scripts have this idiom:
            # `parser.parse(parser, text)`.
            if self._static.signatures and arguments and self._is_instance(arguments[0]):
                return self.on(*arguments)
            raise self._all.refusal(self.__qualname__, arguments)
        signature = choice.signature
        if signature.static:
            return _call_static(choice, arguments)
        attribute = choice.attribute
        # Python has looked for an override already. Java's method would come back to it.
        if instance._hooks and (signature.name, signature.parameters) in instance._hooks:
            attribute = signature.name + HOOK_SUFFIX
        java = to_jpype(instance)
        if attribute == "remove" and is_a(java, "java.util.List"):
            attribute = "remove_"  # JPype gives the plain name the meaning of `list.remove`.
        method = getattr(java, attribute)
        return choice.read(call_java(method, *choice.convert(arguments)))

    def _is_instance(self, value: Any) -> bool:
        return isinstance(value, JObject) and is_a(to_jpype(value), self._owner)

    def __repr__(self) -> str:
        return f"<Java method {self.__qualname__}>"


def construct(owner: str, constructors: Overloads, arguments: tuple[Any, ...]) -> Any:
    choice = constructors.choose(arguments)
    if choice is None:
        raise constructors.refusal(short_name(owner), arguments)
    return call_java(call_java(java_type, owner), *choice.convert(arguments))


def python_name(name: str) -> str:
    """A member's name in Python, as PyLucene spells it. So does JPype, except for `exec`."""
    return f"{name}_" if keyword.iskeyword(name) or name == "print" else name


def _call_static(choice: Choice, arguments: tuple[Any, ...]) -> Any:
    method = getattr(call_java(java_type, choice.signature.owner), choice.attribute)
    return choice.read(call_java(method, *choice.convert(arguments)))


def _narrower(one: Signature, other: Signature) -> bool:
    return all(
        mine == theirs
        or (mine not in BOXES and theirs not in BOXES and is_subtype(java_type(mine), theirs))
        for mine, theirs in zip(one.parameters, other.parameters, strict=False)
    )
