"""Makes an ordinary Python class for each Java class, so that scripts can subclass and mix them."""

from abc import ABCMeta
from typing import Any, ClassVar, Self

from lucet_bridge.pylucene import members, outlines, protocols
from lucet_bridge.pylucene.arguments import describe, short_name
from lucet_bridge.pylucene.calls import Overloads, construct
from lucet_bridge.pylucene.extensions import Extension
from lucet_bridge.pylucene.outlines import Outline
from lucet_bridge.pylucene.values import (
    EXTENSION,
    STRING,
    JObject,
    from_jpype,
    is_a,
    is_subtype,
    java_type,
    to_jpype,
)


class JavaClass(ABCMeta):
    """An `ABCMeta`, so that scripts can mix in abstract bases. Interfaces are virtual bases."""

    def __subclasscheck__(cls, other: type) -> bool:
        if "_outline" not in vars(cls):  # A script's subclass.
            return super().__subclasscheck__(other)
        theirs = getattr(other, "_outline", None)
        return isinstance(theirs, Outline) and vars(cls)["_outline"].name in theirs.supertypes

    def __instancecheck__(cls, instance: object) -> bool:
        return cls.__subclasscheck__(type(instance))

    def __setattr__(cls, name: str, value: object) -> None:
        member = vars(cls).get(name)
        if isinstance(member, members.JavaField) and member.field.static:
            member.__set__(None, value)
        else:
            super().__setattr__(name, value)


class _ClassObject:
    def __get__(self, instance: object, owner: type[Wrapper]) -> Any:
        return from_jpype(java_type(owner._outline.name).class_)


class _NestedClass:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> type[Wrapper] | None:
        return find(self._name)


class Wrapper(JObject, metaclass=JavaClass):
    """What PyLucene adds to every class."""

    __slots__ = ()
    _outline: ClassVar[Outline]
    class_ = _ClassObject()

    @classmethod
    def instance_(cls, value: object) -> bool:
        if isinstance(value, str):
            return is_subtype(java_type(STRING), cls._outline.name)
        return isinstance(value, JObject) and is_a(to_jpype(value), cls._outline.name)

    @classmethod
    def cast_(cls, value: Any) -> Any:
        """The same Java object as this Java class, even if called on a subclass in Python."""
        if not cls.instance_(value):
            raise TypeError(f"{describe(value)} cannot be cast to {cls._outline.name}.")
        java = java_type(STRING)(value) if isinstance(value, str) else to_jpype(value)
        if is_a(java, EXTENSION):
            return from_jpype(java)
        return _wrappers[cls._outline.name]._around(java)

    def of_(self, *parameters: type) -> Self:
        """Values of a type parameter come back as their own class, so this needs no record."""
        return self


_wrappers: dict[str, type[Wrapper]] = {}


def find(name: str) -> type[Wrapper] | None:
    """The wrapper of a class, by its binary name. It needs no JVM in this process."""
    if name in _wrappers:
        return _wrappers[name]
    with outlines.lock:
        if name not in _wrappers and (outline := outlines.of_name(name)):
            _build(outline, find(outline.parent) if outline.parent else None)
        return _wrappers.get(name)


def of(java_class: Any) -> type[Wrapper]:
    """The wrapper of a `java.lang.Class`, which may be one that no name leads to."""
    name = str(java_class.getName())
    with outlines.lock:
        if name not in _wrappers:
            outline = outlines.of_class(java_class)
            parent = java_class.getSuperclass()
            _build(outline, of(parent) if parent else outline.parent and find(outline.parent))
        return _wrappers[name]


def findClass(name: str) -> Any:
    """The `java.lang.Class` of a name such as `"java/util/ArrayList"`."""
    wrapper = find(name.replace("/", "."))
    if wrapper is None:
        raise ValueError(f"There is no Java class {name!r} on the class path.")
    return wrapper.class_


def _build(outline: Outline, parent: Any) -> None:
    constructors = Overloads(outline.constructors)
    extensible = EXTENSION in outline.supertypes

    def __init__(self: Any, *arguments: Any) -> None:
        self._java = construct(outline.name, constructors, arguments)
        if extensible:
            Extension._bind(self)

    inherited = protocols.special_methods(parent._outline) if parent else {}
    special = protocols.special_methods(outline)
    namespace = {
        **members.attributes(outline, parent._outline if parent else None),
        **{name: method for name, method in special.items() if method is not inherited.get(name)},
        **{name: _NestedClass(f"{outline.name}${name}") for name in outline.nested},
        "__init__": __init__,
        "__module__": outline.name.rpartition(".")[0],
        "__qualname__": short_name(outline.name),
        "__slots__": (),
        "_outline": outline,
    }
    bases: tuple[type, ...] = (parent or Wrapper,)
    if extensible:
        bases = (Extension, *bases)
        namespace["_hooks"] = {
            (each.name, each.parameters): each for each in members.hooks(outline)
        }
    wrapper: Any = JavaClass(short_name(outline.name).rpartition(".")[2], bases, namespace)
    _wrappers[outline.name] = wrapper
