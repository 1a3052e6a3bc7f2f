# SPDX-License-Identifier: GPL-3.0-or-later
"""How C and Fortran spell what the generator decides."""

import abc
import re
import textwrap
from collections.abc import Sequence

from model import F32, F64, I8, I16, I32, I64, U8, U16, U32, U64
from model import Dimension, Form, Header, Size, Type, Variable

Lines = list[str]


def indent(lines: Lines) -> Lines:
    return ["  " + line for line in lines]


def plus(text: str, number: int) -> str:
    if text.isdigit():
        return str(int(text) + number)
    return f"{text} {'-+'[number > 0]} {abs(number)}" if number else text


def names_in(lines: Lines) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(lines)))


class Syntax(abc.ABC):
    suffix: str
    types: tuple[Type, ...]
    loop_keyword: str
    # Formats of operators, by name; an `f` in front is the form for floating point.
    formats: dict[str, str]

    def apply(self, operator: str, of_type: Type, *operands: str) -> str:
        general = self.formats.get(operator, "({} " + operator + " {})")
        special = self.formats.get("f" + operator, general) if of_type.is_float else general
        return special.format(*operands, suffix="f" * (of_type == F32), kind=of_type.size)

    def reduction_operator(self, operator: str) -> str:
        return operator

    @abc.abstractmethod
    def literal(self, number: int, of_type: Type) -> str: ...

    @abc.abstractmethod
    def convert(self, text: str, to: Type) -> str: ...

    @abc.abstractmethod
    def element(self, variable: Variable, name: str, subscripts: Sequence[str]) -> str: ...

    @abc.abstractmethod
    def section(self, variable: Variable, name: str) -> str: ...

    @abc.abstractmethod
    def declaration(self, variable: Variable) -> str: ...

    @abc.abstractmethod
    def statement(self, text: str) -> str: ...

    @abc.abstractmethod
    def directive(self, text: str) -> str: ...

    @abc.abstractmethod
    def construct(self, directive: str, end: str, body: Lines) -> Lines: ...

    @abc.abstractmethod
    def loop(self, header: Header, body: Lines) -> Lines: ...

    @abc.abstractmethod
    def while_loop(self, condition: str, body: Lines) -> Lines: ...

    @abc.abstractmethod
    def branch(self, condition: str, then: Lines, otherwise: Lines) -> Lines: ...

    @abc.abstractmethod
    def switch(self, value: str, arms: list[Lines]) -> Lines:
        """Arm N is for the value N, and the last for all others."""

    @abc.abstractmethod
    def procedure(self, name: str, parameters: list[Variable], results: list[Variable],
                  variables: list[Variable], body: Lines, directives: Lines,
                  inlined: bool) -> Lines:
        """`results` are scalars that it may change."""

    @abc.abstractmethod
    def call(self, name: str, parameters: list[Variable], results: list[Variable]) -> str: ...

    @abc.abstractmethod
    def driver(self, seed: int, sizes: list[Size], data: list[Variable], call: str) -> Lines:
        """The procedure run_SEED, which fills the data, calls the case and prints checksums."""

    @abc.abstractmethod
    def program(self, procedures: Lines, seeds: Sequence[int]) -> str: ...


def type_code(of_type: Type) -> int:
    """As support.c reads it."""
    return of_type.size + 10 * of_type.is_unsigned + 20 * of_type.is_float


def start_bound(variable: Variable) -> int:
    return min(variable.bound // 5 or 1, 1000)


class C(Syntax):
    suffix = "c"
    types = (I8, I16, I32, I64, U8, U16, U32, U64, F32, F64)
    loop_keyword = "for"
    formats = {
        "abs": "ABS({})", "fabs": "fabs{suffix}({})", "negate": "(-{})",
        "min": "MIN({}, {})", "fmin": "fmin{suffix}({}, {})",
        "max": "MAX({}, {})", "fmax": "fmax{suffix}({}, {})",
        "select": "({} ? {} : {})", "continue": "continue", "break": "break",
    }

    def literal(self, number: int, of_type: Type) -> str:
        text = str(number) + {I64: "L", U32: "u", U64: "ul", F32: ".f", F64: "."}.get(of_type, "")
        return f"({text})" if number < 0 else text

    def convert(self, text: str, to: Type) -> str:
        return f"({to.c})({text})"

    @staticmethod
    def extent(dimension: Dimension) -> str:
        return plus(dimension.size.text, dimension.padding)

    def element(self, variable: Variable, name: str, subscripts: Sequence[str]) -> str:
        places = [plus(s, d.halo) for s, d in zip(subscripts, variable.dimensions)]
        if variable.form in (Form.LOCAL, Form.SHAPED):
            return name + "".join(f"[{place}]" for place in places)
        flat = places[0]
        for place, dimension in zip(places[1:], variable.dimensions[1:]):
            flat = f"({flat}) * ({self.extent(dimension)}) + {place}"
        return f"{name}[{flat}]"

    def section(self, variable: Variable, name: str) -> str:
        if variable.form == Form.LOCAL:
            return name
        length = variable.dimensions[0].extent if variable.form == Form.SHAPED else variable.volume
        return f"{name}[0:{length}]"

    def declarator(self, variable: Variable, name: str) -> str:
        extents = [f"[{self.extent(d)}]" for d in variable.dimensions]
        return variable.type.c + {
            Form.LOCAL: f" {name}" + "".join(extents),
            Form.FLAT: f" *{name}",
            Form.SHAPED: f" (*{name})" + "".join(extents[1:]),
            Form.EXCLUSIVE: f" *restrict {name}",
        }[variable.form]

    def declaration(self, variable: Variable) -> str:
        return self.declarator(variable, variable.name) + ";"

    def statement(self, text: str) -> str:
        return text + ";"

    def directive(self, text: str) -> str:
        return "#pragma " + text

    def construct(self, directive: str, end: str, body: Lines) -> Lines:
        return [self.directive(directive), "{", *indent(body), "}"]

    def loop(self, header: Header, body: Lines) -> Lines:
        index = header.index.name
        advance = f"-= {header.step[1:]}" if header.step[0] == "-" else f"+= {header.step}"
        advance = {"+= 1": "++", "-= 1": "--"}.get(advance, " " + advance)
        return [f"for ({header.index.type.c} {index} = {header.first}; "
                f"{index} {header.test} {header.limit}; {index}{advance}) {{", *indent(body), "}"]

    def while_loop(self, condition: str, body: Lines) -> Lines:
        return [f"while ({condition}) {{", *indent(body), "}"]

    def branch(self, condition: str, then: Lines, otherwise: Lines) -> Lines:
        rest = ["} else {", *indent(otherwise)] if otherwise else []
        return [f"if ({condition}) {{", *indent(then), *rest, "}"]

    def switch(self, value: str, arms: list[Lines]) -> Lines:
        lines = [f"switch ({value}) {{"]
        for number, arm in enumerate(arms):
            label = f"case {number}:" if number + 1 < len(arms) else "default:"
            falls_through = number == 1
            lines += [label, *indent(arm + ["break;"] * (not falls_through))]
        return [*lines, "}"]

    def procedure(self, name: str, parameters: list[Variable], results: list[Variable],
                  variables: list[Variable], body: Lines, directives: Lines,
                  inlined: bool) -> Lines:
        formals = [self.declarator(p, n) for p in parameters for n in (p.name, *p.aliases)]
        formals += [f"{r.type.c} *{r.name}_place" for r in results]
        attribute = "" if inlined else "__attribute__((noipa)) "
        return [*directives, f"{attribute}static void {name}({', '.join(formals)}) {{",
                *indent([f"{r.type.c} {r.name} = *{r.name}_place;" for r in results]
                        + [self.declaration(v) for v in variables] + body
                        + [f"*{r.name}_place = {r.name};" for r in results]), "}"]

    def call(self, name: str, parameters: list[Variable], results: list[Variable]) -> str:
        actuals = [n for p in parameters for n in (p.name, *p.aliases)]
        return f"{name}({', '.join(actuals + ['&' + r.name for r in results])});"

    def driver(self, seed: int, sizes: list[Size], data: list[Variable], call: str) -> Lines:
        before = [f"int {size.text} = {size.value};" for size in sizes]
        after = []
        for v in data:
            address = v.name if v.dimensions else "&" + v.name
            if v.dimensions:
                pointers = [f"*{v.name} = malloc({v.volume * v.type.size})"]
                before += [f"void {', '.join(pointers + [f'*{a} = {v.name}' for a in v.aliases])};"]
            else:
                before += [self.declaration(v)]
            described = f"{address}, {type_code(v.type)}, {v.volume}"
            before += [f"fill({described}, {start_bound(v)}, {seed});"]
            after += [f'report({described}, "{v.name}", {seed});']
            after += [f"free({v.name});"] * bool(v.dimensions)
        return [f"static void run_{seed}(void) {{", *indent([*before, call, *after]), "}", ""]

    def program(self, procedures: Lines, seeds: Sequence[int]) -> str:
        return "\n".join([
            *(f"#include <{name}.h>" for name in ("math", "stdint", "stdlib")),
            "#define MIN(a, b) ({ __auto_type x = (a); __auto_type y = (b); x < y ? x : y; })",
            "#define MAX(a, b) ({ __auto_type x = (a); __auto_type y = (b); x > y ? x : y; })",
            "#define ABS(a) _Generic(a, long: labs, default: abs)(a)",
            "void fill(void *, int, int, int, int), report(void *, int, int, const char *, int);",
            "", *procedures, "int main(void) {", *(f"  run_{s}();" for s in seeds), "}", ""])


class Fortran(Syntax):
    suffix = "f90"
    types = (I8, I16, I32, I64, F32, F64)
    loop_keyword = "do"
    formats = {
        "abs": "abs({})", "negate": "(-{})", "min": "min({}, {})", "max": "max({}, {})",
        "%": "mod({}, {})", "&": "iand({}, {})", "|": "ior({}, {})", "^": "ieor({}, {})",
        ">>": "shifta({}, {})", "!=": "({} /= {})", "&&": "({} .and. {})", "||": "({} .or. {})",
        "select": "merge({1}, {2}, {0})", "continue": "cycle", "break": "exit",
    }

    def reduction_operator(self, operator: str) -> str:
        return {"&": "iand", "|": "ior", "^": "ieor"}.get(operator, operator)

    def literal(self, number: int, of_type: Type) -> str:
        text = str(number) + "." * of_type.is_float + f"_{of_type.size}" * (of_type.size != 4)
        return f"({text})" if number < 0 else text

    def convert(self, text: str, to: Type) -> str:
        return f"{'real' if to.is_float else 'int'}({text}, {to.size})"

    def element(self, variable: Variable, name: str, subscripts: Sequence[str]) -> str:
        return f"{name}({', '.join(reversed(subscripts))})" if subscripts else name

    def section(self, variable: Variable, name: str) -> str:
        return name

    @staticmethod
    def bounds(variable: Variable) -> str:
        return ", ".join(f"{-d.halo}:{plus(d.size.text, d.padding - d.halo - 1)}"
                         for d in reversed(variable.dimensions))

    def declaration(self, variable: Variable) -> str:
        if not variable.dimensions:
            return f"{variable.type.fortran} :: {variable.name}"
        if variable.form == Form.EXCLUSIVE:
            return self.allocatable(variable)
        shape = self.bounds(variable)
        if variable.form == Form.SHAPED:
            shape = ", ".join(f"{-d.halo}:" for d in reversed(variable.dimensions))
        return f"{variable.type.fortran} :: {variable.name}({shape})"

    @staticmethod
    def allocatable(variable: Variable) -> str:
        colons = ", ".join(":" for _ in variable.dimensions)
        return f"{variable.type.fortran}, allocatable :: {variable.name}({colons})"

    def statement(self, text: str) -> str:
        return text

    def directive(self, text: str) -> str:
        return "!$" + text

    def construct(self, directive: str, end: str, body: Lines) -> Lines:
        return [self.directive(directive), *indent(body), self.directive(end)]

    def loop(self, header: Header, body: Lines) -> Lines:
        last = plus(header.limit, {"<": -1, "!=": -1, ">": 1}.get(header.test, 0))
        step = "" if header.step == "1" else ", " + header.step
        return [f"do {header.index.name} = {header.first}, {last}{step}", *indent(body), "end do"]

    def while_loop(self, condition: str, body: Lines) -> Lines:
        return [f"do while ({condition})", *indent(body), "end do"]

    def branch(self, condition: str, then: Lines, otherwise: Lines) -> Lines:
        rest = ["else", *indent(otherwise)] if otherwise else []
        return [f"if ({condition}) then", *indent(then), *rest, "end if"]

    def switch(self, value: str, arms: list[Lines]) -> Lines:
        lines = [f"select case ({value})"]
        for number, arm in enumerate(arms):
            lines += [f"case ({number})" if number + 1 < len(arms) else "case default"]
            lines += indent(arm)
        return [*lines, "end select"]

    def procedure(self, name: str, parameters: list[Variable], results: list[Variable],
                  variables: list[Variable], body: Lines, directives: Lines,
                  inlined: bool) -> Lines:
        formals = parameters + results
        return [f"subroutine {name}({', '.join(p.name for p in formals)})",
                *indent(directives + [self.declaration(v) for v in formals + variables] + body),
                "end subroutine"]

    def call(self, name: str, parameters: list[Variable], results: list[Variable]) -> str:
        return f"call {name}({', '.join(p.name for p in parameters + results)})"

    def driver(self, seed: int, sizes: list[Size], data: list[Variable], call: str) -> Lines:
        lines = [f"integer, volatile :: {size.text} = {size.value}" for size in sizes]
        lines += [self.allocatable(v) if v.dimensions else self.declaration(v) for v in data]
        lines += [f"allocate ({v.name}({self.bounds(v)}))" for v in data if v.dimensions]
        described = {v: f"{v.name}, {type_code(v.type)}, {v.volume}" for v in data}
        lines += [f"call fill({described[v]}, {start_bound(v)}, {seed})" for v in data]
        lines += [call]
        lines += [f"call report({described[v]}, '{v.name}' // char(0), {seed})" for v in data]
        return [f"subroutine run_{seed}()", *indent(lines), "end subroutine", ""]

    def program(self, procedures: Lines, seeds: Sequence[int]) -> str:
        start = textwrap.dedent("""\
            module cases
            implicit none
            interface
              subroutine fill(data, type, count, bound, seed) bind(c)
                !GCC$ attributes no_arg_check :: data
                type(*) :: data(*)
                integer, value :: type, count, bound, seed
              end subroutine
              subroutine report(data, type, count, name, seed) bind(c)
                !GCC$ attributes no_arg_check :: data
                type(*) :: data(*)
                character :: name(*)
                integer, value :: type, count, seed
              end subroutine
            end interface
            contains""")
        return "\n".join([start, *procedures, "end module", "", "use cases",
                          *(f"call run_{s}()" for s in seeds), "end", ""])
