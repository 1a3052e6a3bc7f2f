# SPDX-License-Identifier: GPL-3.0-or-later
"""What generated programs are made of.

Every value is an integer with a known bound, whatever its type.  So nothing overflows or rounds,
and neither the order of a reduction nor a fused multiply-add can change a result.
"""

import enum
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Type:
    c: str
    fortran: str  # empty if Fortran has no such type
    size: int
    limit: int  # up to this magnitude it holds every integer

    @property
    def is_float(self) -> bool:
        return self.fortran.startswith("real")

    @property
    def is_unsigned(self) -> bool:
        return not self.fortran


I8 = Type("int8_t", "integer(1)", 1, 2**7 - 1)
I16 = Type("int16_t", "integer(2)", 2, 2**15 - 1)
I32 = Type("int", "integer(4)", 4, 2**31 - 1)
I64 = Type("long", "integer(8)", 8, 2**63 - 1)
U8 = Type("uint8_t", "", 1, 2**8 - 1)
U16 = Type("uint16_t", "", 2, 2**16 - 1)
U32 = Type("unsigned", "", 4, 2**32 - 1)
U64 = Type("size_t", "", 8, 2**63 - 1)
F32 = Type("float", "real(4)", 4, 2**24)
F64 = Type("double", "real(8)", 8, 2**53)


@dataclass(frozen=True)
class Expression:
    text: str
    type: Type
    bound: int


@dataclass(frozen=True)
class Size:
    text: str  # a variable's name, or a literal
    value: int


@dataclass(frozen=True)
class Dimension:
    """Subscripts run from -halo to size + halo - 1, and zero is always one of them."""

    size: Size
    halo: int = 0

    @property
    def padding(self) -> int:
        return 2 * self.halo or int(self.size.value == 0)

    @property
    def extent(self) -> int:
        return self.size.value + self.padding


class Form(enum.Enum):
    """How an array is declared.  Each language has its own reading of the last three."""

    LOCAL = enum.auto()
    FLAT = enum.auto()  # a pointer; explicit shape
    SHAPED = enum.auto()  # a pointer to rows; assumed shape
    EXCLUSIVE = enum.auto()  # a restrict pointer; allocatable


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    bound: int
    dimensions: tuple[Dimension, ...] = ()
    form: Form = Form.LOCAL
    aliases: tuple[str, ...] = ()  # other pointers to the same array

    @property
    def volume(self) -> int:
        product = 1
        for dimension in self.dimensions:
            product *= dimension.extent
        return product


class Style(enum.Enum):
    WILD = enum.auto()
    PLAIN = enum.auto()  # as numerical kernels are: affine subscripts, sums and products
    DENSE = enum.auto()  # plain, and close to a product or a transpose of matrices


class Access(enum.Enum):
    READ = enum.auto()
    OWN = enum.auto()  # no other iteration touches it
    REDUCE = enum.auto()  # updated only, under a reduction clause
    ATOMIC = enum.auto()  # updated only, by atomics
    GATHER = enum.auto()  # updated only, and by no inner parallel loop


@dataclass
class Total:
    """The state of a variable that is only updated, by one operator."""

    operator: str
    weight: int  # of the scope where it was given its start value
    updates_left: int = 4


@dataclass(frozen=True)
class Place:
    """The part of a variable that code in some scope may use, and how."""

    variable: Variable
    access: Access
    fixed: tuple[tuple[int, str], ...] = ()  # a dimension's number, and its subscript
    total: Total | None = None

    def free(self) -> list[int]:
        return [d for d in range(len(self.variable.dimensions)) if d not in dict(self.fixed)]


@dataclass(frozen=True)
class Counter:
    """Takes a different value below `size` in each iteration of a loop."""

    text: str
    size: Size


@dataclass(frozen=True)
class Header:
    """A loop runs from `first` by `step` for as long as `index TEST limit` holds."""

    index: Variable
    first: str
    test: str
    limit: str
    step: str
    counter: Counter


GANG, WORKER, VECTOR = LEVELS = ("gang", "worker", "vector")


@dataclass
class Loop:
    """All that a loop's directive has to say."""

    levels: tuple[str, ...]  # with none, the compiler chooses
    depth: int
    private: list[str] = field(default_factory=list)
    reductions: list[tuple[str, str]] = field(default_factory=list)  # operator, variable


class Construct(enum.Enum):
    COMBINED = enum.auto()  # one directive for the region and its loop
    GANGS = enum.auto()  # every gang runs the code around the loops
    ONE_GANG = enum.auto()
    SERIAL = enum.auto()
    KERNELS = enum.auto()


@dataclass
class Region:
    construct: Construct
    copied: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    present: list[str] = field(default_factory=list)
    private: list[str] = field(default_factory=list)
    reductions: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Scope:
    places: tuple[Place, ...]
    counters: tuple[Counter, ...]
    levels: tuple[str, ...]  # that are left for inner loops
    weight: int  # the most times that code here runs
    depth: int
    variables: list[Variable]  # collects those of the innermost parallel loop, region or routine
    can_continue: bool = False
    can_break: bool = False
