# SPDX-License-Identifier: GPL-3.0-or-later
"""Random statements with no race.

A scope lists the places that its code may use.  On entering a parallel loop, each place that was
owned becomes read-only, or is cut into one slice for each iteration, or is only updated.
"""

import itertools
from collections.abc import Callable
from dataclasses import replace

from directives import Directives, OpenMp
from expressions import Expressions
from model import GANG, VECTOR, I8, I16, I32, I64, U8, U16, U32, U64
from model import Access, Counter, Dimension, Expression, Header, Loop, Place, Region
from model import Scope, Size, Total, Type, Variable
from syntax import C, Lines, names_in, plus

MAX_DEPTH = 4
# A total's start value and each of its updating statements get this share of its bound.
SHARES = 5

Step = tuple[Lines, Scope]


class Statements:
    def __init__(self, seed: int, values: Expressions, directives: Directives, sizes: list[Size],
                 max_weight: int) -> None:
        self.seed = seed
        self.values = values
        self.directives = directives
        self.syntax, self.rng, self.chance = values.syntax, values.rng, values.chance
        self.is_c = isinstance(self.syntax, C)
        self.is_openmp = isinstance(directives, OpenMp)
        self.sizes = sizes
        self.max_weight = max_weight
        self.fuel = 8 if values.is_plain else self.rng.choice((6, 12, 25))
        # In `kernels`, a parallel loop may have no directive.
        self.omits_directives = False
        self.numbers = itertools.count(1)
        self.procedures: Lines = []
        # What the current procedure declares, and every variable by name.
        self.declared: list[Variable] = []
        self.known: dict[str, Variable] = {}

    def variable(self, stem: str, of_type: Type, bound: int, *sizes: Size) -> Variable:
        variable = Variable(f"{stem}{next(self.numbers)}", of_type, min(bound, of_type.limit),
                            tuple(Dimension(size) for size in sizes))
        self.known[variable.name] = variable
        return variable

    def local(self, scope: Scope, stem: str, of_type: Type, bound: int, *sizes: Size) -> Variable:
        scope.variables.append(self.variable(stem, of_type, bound, *sizes))
        return scope.variables[-1]

    def any_type(self) -> Type:
        if self.chance(0.9 if self.values.is_plain else 0.6):
            return self.values.arithmetic_type()
        return self.rng.choice(self.syntax.types)

    def any_operator(self, of_type: Type) -> str:
        bitwise = ["&", "|", "^"] * (not of_type.is_float)
        sums = ["+"] * (20 if self.values.is_dense else 5)
        return self.rng.choice([*sums, "max", "min", "*", *bitwise])

    def small_size(self) -> Size:
        value = self.rng.choice((1, 2, 3, 4, 4, 5, 8, 19, 40))
        return Size(str(value), value)

    def assign(self, target: str, value: str) -> Lines:
        return [self.syntax.statement(f"{target} = {value}")]

    def block(self, scope: Scope) -> Lines:
        if self.values.is_dense and scope.counters and self.chance(0.9):
            return self.dense_block(scope) if len(scope.counters) == 2 else self.dense_rest(scope)
        lines: Lines = []
        for _ in range(self.rng.choice((0, 1, 1, 2, 3))):
            more, scope = self.statement(scope)
            lines += more
        return lines + self.effect(scope) + (self.effect(scope) if self.chance(0.3) else [])

    def dense_block(self, scope: Scope) -> Lines:
        if self.chance(0.25):
            return self.syntax.branch(self.values.condition(scope, 0), self.dense_block(scope), [])
        lines: Lines = []
        for kind, probability in ((self.definition, 0.2), (self.accumulation, 0.75)):
            if self.chance(probability):
                more, scope = kind(scope)
                lines += more
        return lines + self.effect(scope)

    def dense_rest(self, scope: Scope) -> Lines:
        """Goes on to a second loop, or makes the update of a third."""
        if len(scope.counters) == 1:
            return self.any_loop(scope)[0]
        last = scope.places[-1]
        return self.update(scope, last, last.total) if last.total else self.effect(scope)

    def statement(self, scope: Scope) -> Step:
        self.fuel -= 1
        if self.fuel < 0 or scope.depth >= MAX_DEPTH or self.chance(0.2):
            return self.definition(scope)
        kinds: list[Callable[[Scope], Step]] = [self.accumulation, self.accumulation, self.any_loop]
        kinds += [self.any_loop] * (2 * bool(scope.levels) + 3 * self.omits_directives)
        if not self.values.is_plain or self.chance(0.2):
            kinds += [self.private_array, self.branch, self.branch, self.switch, self.while_loop,
                      self.call, self.jump, lambda scope: (self.effect(scope), scope)]
        return self.rng.choice(kinds)(scope)

    def definition(self, scope: Scope) -> Step:
        of_type = self.any_type()
        value = self.values.for_store(scope, of_type, of_type.limit)
        variable = self.local(scope, "x", of_type, max(value.bound, 99))
        return self.assign(variable.name, value.text), owning(scope, variable)

    def effect(self, scope: Scope) -> Lines:
        """A store or an update, if there is a place for one."""
        places = [p for p in scope.places if p.access != Access.READ]
        if not places:
            return []
        innermost = [p for p in places if p.total or (p.fixed and not p.free())]
        arrays = [p for p in places if p.total or p.variable.dimensions]
        place = self.rng.choice(innermost * self.chance(0.7) or arrays * self.chance(0.9) or places)
        if place.total:
            return self.update(scope, place, place.total)
        value = self.values.for_store(scope, place.variable.type, place.variable.bound)
        return self.assign(self.values.reference(scope, place), value.text)

    def update(self, scope: Scope, place: Place, total: Total) -> Lines:
        values, variable, operator = self.values, place.variable, total.operator
        bound = variable.bound // SHARES
        if operator == "+":
            bound //= scope.weight // total.weight
            total.updates_left -= 1
        if bound < 1 or total.updates_left < 0:
            return []
        if operator == "*":
            signs = (self.syntax.literal(sign, variable.type) for sign in (-1, 1))
            term = self.syntax.apply("select", variable.type, values.condition(scope), *signs)
        elif operator == "+" and self.chance(0.85 if values.is_dense else 0.5):
            wide = variable.type if variable.type.size >= 4 else I32
            wide = I64 if wide.is_unsigned else wide
            product = values.product(values.of_type(scope, wide, 0), values.of_type(scope, wide, 0))
            term = values.fit(product, variable.type, bound).text
        else:
            term = values.for_store(scope, variable.type, bound).text
        target = values.reference(scope, place)
        if self.is_c and operator not in ("min", "max"):
            lines = [f"{target} {operator}= {term};"]
        else:
            result = self.syntax.apply(operator, variable.type, target, term)
            lines = self.assign(target, result[1:-1] if result[0] == "(" else result)
        return [self.directives.line("atomic update")] * (place.access == Access.ATOMIC) + lines

    def total_place(self, scope: Scope, variable: Variable, access: Access) -> Place:
        operator = self.any_operator(variable.type)
        has_no_atomic = self.is_c and access == Access.ATOMIC and operator in ("min", "max")
        if has_no_atomic or (operator == "*" and variable.type.is_unsigned):
            operator = "+"
        return Place(variable, access, (), Total(operator, scope.weight))

    def accumulation(self, scope: Scope) -> Step:
        """Gives a variable or an element its start value, and updates it in a loop."""
        elements = [p for p in scope.places if p.access == Access.OWN and not p.free()]
        if elements and self.chance(0.4):
            owned = self.rng.choice(elements)
            variable, fixed, after = owned.variable, owned.fixed, scope
            access = Access.GATHER
        else:
            of_type = self.any_type()
            is_array = self.is_openmp and self.chance(0.1)
            variable = self.local(scope, "s", of_type, min(of_type.limit // 2, 10**9),
                                  *[self.small_size()] * is_array)
            fixed, after = (), owning(scope, variable)
            access = Access.REDUCE
        if self.chance(0.25 if scope.levels else 0.03):
            access = Access.ATOMIC
        place = replace(self.total_place(scope, variable, access), fixed=fixed)
        others = replace(scope, places=tuple(p for p in scope.places if p.variable != variable))
        start = self.initialize(others, place, variable.bound // SHARES)
        inside = replace(others, places=(*others.places, place))
        loop = self.sequential_loop if access == Access.GATHER else self.any_loop
        return start + loop(inside)[0], after

    def initialize(self, scope: Scope, place: Place, bound: int) -> Lines:
        """Writes all of a place that has at most one free dimension and is not in `scope`."""
        variable = place.variable

        def store(inner: Scope) -> Lines:
            fixed = place.fixed + tuple((d, inner.counters[-1].text) for d in place.free())
            value = self.values.for_store(inner, variable.type, bound)
            return self.assign(self.values.reference(inner, replace(place, fixed=fixed)),
                               value.text)

        if not place.free():
            return store(scope)
        size = variable.dimensions[0].size
        if scope.levels and self.chance(0.7):
            return self.parallel_loop(scope, [size], store)
        header = self.header(scope, size, size.text)
        return self.syntax.loop(header, store(entering(scope, header)))

    def private_array(self, scope: Scope) -> Step:
        sizes = [s for s in (*self.sizes, self.small_size())
                 if 0 < s.value < 3000 and scope.weight * s.value <= self.max_weight]
        if not sizes:
            return self.definition(scope)
        variable = self.local(scope, "t", self.any_type(), 999, self.rng.choice(sizes))
        lines = self.initialize(scope, Place(variable, Access.OWN), variable.bound)
        return lines, owning(scope, variable)

    def branch(self, scope: Scope) -> Step:
        inner = replace(scope, depth=scope.depth + 1)
        return self.syntax.branch(self.values.condition(scope), self.block(inner),
                                  self.block(inner) if self.chance(0.5) else []), scope

    def switch(self, scope: Scope) -> Step:
        count = self.rng.randint(3, 6)
        arms = [self.block(replace(scope, depth=scope.depth + 2)) for _ in range(count)]
        return self.syntax.switch(self.values.below(scope, str(count + 1)), arms), scope

    def jump(self, scope: Scope) -> Step:
        jumps = ["continue"] * scope.can_continue + ["break"] * 2 * scope.can_break
        if not jumps:
            return self.branch(scope)
        jump = self.syntax.statement(self.syntax.apply(self.rng.choice(jumps), I32))
        return self.syntax.branch(self.values.condition(scope), [*self.effect(scope), jump],
                                  []), scope

    def while_loop(self, scope: Scope) -> Step:
        if scope.weight * 5 > self.max_weight:
            return self.definition(scope)
        left = self.local(scope, "w", I32, 31)
        inner = replace(scope, places=(*scope.places, Place(left, Access.READ)),
                        weight=scope.weight * 5, depth=scope.depth + 1, can_continue=True,
                        can_break=True)
        body = self.assign(left.name, f"{left.name} / 2") + self.block(inner)
        start = self.assign(left.name, self.values.below(scope, "32"))
        return start + self.syntax.while_loop(f"{left.name} > 0", body), scope

    def call(self, scope: Scope) -> Step:
        """Moves a block into a routine, which may hold the levels that are left."""
        levels = scope.levels if self.chance(0.5) and not self.omits_directives else ()
        places = tuple(p if p.variable.dimensions else Place(p.variable, Access.READ)
                       for p in scope.places if not p.total
                       or (p.access == Access.ATOMIC and p.variable.dimensions))
        of_type = self.any_type()
        result = self.local(scope, "x", of_type, 9999)
        outer, self.declared = self.declared, []
        inner = Scope(places, scope.counters, levels, scope.weight, scope.depth + 1, self.declared)
        value = self.values.for_store(inner, of_type, result.bound)
        body = self.block(inner) + self.assign(result.name, value.text)
        used = names_in(body) - {v.name for v in self.declared} - {result.name}
        used |= {size.text for size in self.sizes} | {"some"}
        indexes = names_in([counter.text for counter in scope.counters])
        parameters = [v for v in self.known.values() if used & {v.name, *v.aliases}
                      and (v.name[0] != "i" or v.name in indexes)
                      and not any(self.syntax.declaration(v) in line for line in body)]
        name = f"routine_{self.seed}_{next(self.numbers)}"
        self.procedures += self.syntax.procedure(name, parameters, [result], self.declared, body,
                                                 self.directives.routine(levels), self.chance(0.5))
        self.declared = outer
        start = self.assign(result.name, self.syntax.literal(0, of_type))
        return [*start, self.syntax.call(name, parameters, [result])], owning(scope, result)

    def pick_size(self, scope: Scope) -> Size:
        """Mostly that of a dimension which is still to be sliced."""
        open_sizes = [p.variable.dimensions[d].size for p in scope.places
                      if p.access == Access.OWN for d in p.free()]
        if self.values.is_dense:
            open_sizes = self.sizes[len(scope.counters):][:1]
        for sizes in (open_sizes * self.chance(0.85), [*self.sizes, self.small_size()]):
            if affordable := [s for s in sizes if scope.weight * s.value <= self.max_weight]:
                return self.rng.choice(affordable)
        return Size("1", 1)

    def trips(self, scope: Scope, size: Size) -> tuple[Lines, str]:
        """A trip count that may differ from row to row, and the lines that compute it."""
        if not self.chance(0.1 if self.values.is_plain else 0.3):
            return [], size.text
        outer = [counter.text for counter in scope.counters if counter.size == size]
        if outer and self.chance(0.6):
            return [], self.rng.choice(outer)
        count = self.local(scope, "m", I32, size.value)
        ragged = self.values.below(scope, f"({plus(size.text, 1)})")
        return self.assign(count.name, ragged), count.name

    def header(self, scope: Scope, size: Size, trips: str, is_parallel: bool = False,
               has_unit_step: bool = False) -> Header:
        is_usual = self.chance(0.8 if self.values.is_plain else 0.4)
        of_type, step, low = I32, "1", 0
        if not is_usual:
            step = "1" if has_unit_step else self.rng.choice(("1", "1", "1", "2", "3", "some"))
            span = (size.value + 2) * 5
            types = [t for t in (I32, I32, I64, I64, U32, U32, U64, I8, U8, I16, U16)
                     if t in self.syntax.types and t.limit > span + 10]
            of_type = self.rng.choice(types)
            low = self.rng.choice((5, 6, of_type.limit - span) if of_type.is_unsigned else
                                  (0, 1, -7, of_type.limit - span, 5 - of_type.limit))
        index = self.variable("i", of_type, of_type.limit)
        if not self.is_c:
            (self.declared if is_parallel else scope.variables).append(index)

        wide = of_type if of_type.size >= 4 else I32
        base = self.syntax.literal(low, wide)
        length = trips if step == "1" else f"{trips} * {step}"
        end = f"{base} + {length}" if low else length
        offset = f"({index.name} - {base})" if low else index.name
        offset = offset if step == "1" else f"({offset} / {step})"
        counter = Counter(self.values.cast(Expression(offset, of_type, 0), I32).text, size)
        if not is_usual and self.chance(0.4):
            test, limit = self.rng.choice(((">=", base), (">", f"{base} - 1")))
            return Header(index, f"{end} - {step}", test, limit, "-" + step, counter)
        tests = ["<", "<", "<="] + ["!="] * (step == "1" and (self.is_openmp or not is_parallel))
        test = "<" if is_usual else self.rng.choice(tests)
        return Header(index, base, test, f"{end} - 1" if test == "<=" else end, step, counter)

    def any_loop(self, scope: Scope) -> Step:
        is_innermost = self.values.is_dense and len(scope.counters) > 1
        in_order = 0.9 if is_innermost else 0.55 if self.omits_directives else 0.2
        if not scope.levels or self.chance(in_order):
            return self.sequential_loop(scope)
        return self.parallel_loop(scope, self.nest_sizes(scope), self.block), scope

    def sequential_loop(self, scope: Scope) -> Step:
        size = self.pick_size(scope)
        before, trips = self.trips(scope, size)
        header = self.header(scope, size, trips)
        inner = replace(entering(scope, header), can_break=True)
        if self.omits_directives and len(inner.counters) < 3 and self.chance(0.4):
            return before + self.syntax.loop(header, self.sequential_loop(inner)[0]), scope
        return before + self.syntax.loop(header, self.block(inner)), scope

    def nest_sizes(self, scope: Scope) -> list[Size]:
        sizes: list[Size] = []
        for _ in range(1 if self.values.is_dense else self.rng.choice((1, 1, 1, 2, 2, 3))):
            size = self.pick_size(scope)
            if size not in sizes:
                sizes.append(size)
                scope = replace(scope, weight=scope.weight * (size.value or 1))
        return sizes

    def divide(self, place: Place, counters: list[Counter]) -> Place | None:
        """What each iteration of a parallel nest may do with a place."""
        if place.access != Access.OWN:
            return None if place.access == Access.GATHER else place
        sliced = place
        for counter in counters:
            matching = [d for d in sliced.free()
                        if place.variable.dimensions[d].size == counter.size]
            if not matching:
                return replace(place, access=Access.READ)
            sliced = replace(sliced,
                             fixed=(*sliced.fixed, (self.rng.choice(matching), counter.text)))
        return sliced if self.chance(0.9) else replace(place, access=Access.READ)

    def parallel_loop(self, scope: Scope, sizes: list[Size], make_body: Callable[[Scope], Lines],
                      region: Region | None = None) -> Lines:
        """With a region, the loop is its top, and the directives are combined."""
        is_top = scope.levels[0] == GANG
        first = 0 if is_top else self.rng.choice((0, len(scope.levels) - 1))
        last = self.rng.randrange(first, len(scope.levels))
        levels = tuple(level for level in scope.levels[first:last + 1]
                       if level in (scope.levels[first], scope.levels[last]) or self.chance(0.7))
        if self.values.is_dense and len(sizes) > 1:
            last, levels = len(scope.levels) - 1, scope.levels
        leaves_choice = not self.is_openmp and (is_top or scope.counters) and self.chance(0.35)
        loop = Loop(() if leaves_choice else levels, len(sizes))
        has_directive = not (self.omits_directives and self.chance(0.5))
        # GCC 12 can't compile a collapsed simd loop with another step.
        crashes_gfortran = not self.is_c and self.is_openmp and VECTOR in levels and len(sizes) > 1

        # Another gang may already be in the loop.
        settled = replace(scope, places=tuple(p for p in scope.places
                                              if not is_top or p.access == Access.READ))
        before: Lines = []
        headers = []
        inner = replace(scope, levels=scope.levels[last + 1:], can_break=False, variables=[])
        for size in sizes:
            is_whole = region or make_body != self.block
            more, trips = ([], size.text) if is_whole else self.trips(settled, size)
            before += more
            headers.append(self.header(scope, size, trips, has_directive, crashes_gfortran))
            inner = replace(entering(inner, headers[-1]), depth=scope.depth + 1)
        counters = [header.counter for header in headers]
        inner = replace(inner, places=tuple(
            filter(None, (self.divide(place, counters) for place in scope.places))))

        body: Lines = []
        scalars = [p for p in scope.places if p.access == Access.OWN and not p.variable.dimensions]
        if scalars and not is_top and make_body == self.block and self.chance(0.25):
            inner, body = self.write_once(inner, self.rng.choice(scalars).variable, counters)
        body += make_body(inner)

        is_in_order = levels == (GANG,) and not leaves_choice and not region
        if self.is_c and self.chance(0.6):
            body = [self.syntax.declaration(v) for v in inner.variables] + body
        elif not has_directive or (is_in_order and self.chance(0.5)):
            scope.variables.extend(inner.variables)
        else:
            self.declared.extend(inner.variables)
            loop.private = [v.name for v in inner.variables]
        used = names_in(body)
        loop.reductions = [(p.total.operator, p.variable.name) for p in inner.places
                           if p.total and p.access == Access.REDUCE and p.variable.name in used]
        for header in reversed(headers):
            body = self.syntax.loop(header, body)
        return before + (self.directives.loop(loop, body, region) if has_directive else body)

    def write_once(self, inner: Scope, variable: Variable,
                   counters: list[Counter]) -> tuple[Scope, Lines]:
        """Lets a single iteration store to a scalar that all share."""
        inner = replace(inner, places=tuple(p for p in inner.places if p.variable != variable))
        lines = self.assign(variable.name,
                            self.values.for_store(inner, variable.type, variable.bound).text)
        for counter in counters:
            chosen = self.rng.randrange(counter.size.value or 1)
            lines = self.syntax.branch(f"{counter.text} == {chosen}", lines, [])
        return inner, lines


def owning(scope: Scope, variable: Variable) -> Scope:
    return replace(scope, places=(*scope.places, Place(variable, Access.OWN)))


def entering(scope: Scope, header: Header) -> Scope:
    return replace(scope, counters=(*scope.counters, header.counter), depth=scope.depth + 1,
                   weight=scope.weight * (header.counter.size.value or 1), can_continue=True)
