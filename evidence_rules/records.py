"""The base of our frozen records."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, ClassVar

from attrs import fields


class Record:
    """Equality, hashing and printing by value, for a class declared `@frozen(eq=False, repr=False)`.

    attrs would compile these three methods anew for each class, and make a class with slots twice. Sharing them, and
    giving slots only to events, which are many, saves a hook about 4 ms.
    """

    __slots__ = ()
    _values: ClassVar[Callable[[Any], object]]

    @classmethod
    def __attrs_init_subclass__(cls: Any) -> None:
        cls._values = attrgetter(*(field.name for field in fields(cls) if field.eq))

    def __eq__(self, other: object) -> bool:
        values = type(self)._values
        return self is other or (type(other) is type(self) and values(self) == values(other))

    def __hash__(self) -> int:
        return hash(type(self)._values(self))

    def __repr__(self) -> str:
        cls: Any = type(self)
        shown = [(field, value) for field in fields(cls) if (value := getattr(self, field.name)) != field.default]
        return f"{cls.__name__}({', '.join(f'{field.name}={value!r}' for field, value in shown)})"

    def _as_tuples(self, *names: str, split: bool = True) -> None:
        """Make tuples of these fields, which may be given as any iterable, or as one string.

        An attrs converter would import `inspect`, which takes about 10 ms.
        """
        for name in names:
            if type(value := getattr(self, name)) is not tuple:
                items = (value.split() if split else [value]) if isinstance(value, str) else value
                object.__setattr__(self, name, tuple(items))
