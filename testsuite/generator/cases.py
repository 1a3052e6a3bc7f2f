# SPDX-License-Identifier: GPL-3.0-or-later
"""A case is one region with its data.  Its seed alone decides it, in whatever program it stands."""

import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from directives import Directives
from expressions import Expressions
from model import I32, LEVELS, Access, Construct, Dimension, Form, Place, Region, Scope, Size
from model import Style, Variable
from statements import Statements
from syntax import Lines, Syntax

SMALL = (0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 31, 32, 33, 40)
MEDIUM = (63, 64, 65, 100, 128, 129, 200, 256, 257, 300, 513)
# The compiler changes its layout at a few thousand rows or columns, and jams the largest loops.
LONG = (2047, 2048, 2500, 4096, 4100, 6001)
HUGE = (20000, 65536, 100003, 262144, 400001)
SHAPES = (*[(SMALL, SMALL, SMALL)] * 4, *[(MEDIUM, SMALL, SMALL)] * 2, (SMALL, MEDIUM, SMALL),
          (MEDIUM, MEDIUM, SMALL), (MEDIUM, MEDIUM, MEDIUM), (LONG, SMALL, SMALL),
          (SMALL, LONG, SMALL), (HUGE, SMALL, SMALL))
# Large enough for tiles in shared memory.
DENSE_SHAPE = (TILED := (445, 448, 450, 512), TILED, (0, 16, 16, 17, 19, 20, 33))
MAX_VOLUME = 500_000
# Such a case takes less time to run than to compile.
MAX_SMALL_WEIGHT = 40_000

Model = Callable[[Syntax, random.Random], Directives]


class Case:
    def __init__(self, seed: int, syntax: Syntax, model: Model) -> None:
        self.seed, self.syntax = seed, syntax
        self.rng = rng = random.Random(seed)
        self.directives = model(syntax, rng)
        style = rng.choice((Style.WILD, *Style))
        values = Expressions(syntax, rng, style)
        if values.is_dense or rng.random() < 0.3:
            self.directives.clause_chance = 0.02
        shape = DENSE_SHAPE if values.is_dense else rng.choice(SHAPES)
        numbers = [rng.choice(choices) for choices in shape]
        self.sizes = [Size(f"n{d}" if rng.random() < 0.75 else str(n), n)
                      for d, n in enumerate(numbers)]
        max_weight = min(max(numbers[0] * numbers[1] * numbers[2], *numbers, 1000) * 4,
                         MAX_VOLUME * (20 if values.is_dense else 4 if values.is_plain else 1))
        self.code = Statements(seed, values, self.directives, self.sizes, max_weight)
        usual = [Construct.COMBINED] * 20 * values.is_dense
        self.construct = rng.choice([*usual, *self.directives.constructs])
        self.traits = {style.name.lower(), self.construct.name.lower()}
        if max_weight <= MAX_SMALL_WEIGHT:
            self.traits.add("small")
        # `some` is a small number that the compiler does not know.
        self.arguments = [Size("some", rng.randint(1, 5))]
        self.arguments += [size for size in self.sizes if not size.text.isdigit()]
        for size in self.arguments:
            self.code.known[size.text] = Variable(size.text, I32, size.value)

    def array(self, stem: str, sizes: list[Size], bound: int, halo: int = 0) -> Variable:
        variable = self.code.variable(stem, self.code.any_type(), bound)
        form = self.rng.choice((Form.FLAT, Form.FLAT, Form.SHAPED, Form.EXCLUSIVE))
        has_alias = self.code.is_c and form == Form.FLAT and self.rng.random() < 0.2
        variable = replace(variable, form=form, aliases=(variable.name + "_too",) * has_alias)
        for size in sizes:
            larger = replace(variable, dimensions=(*variable.dimensions, Dimension(size, halo)))
            if larger.volume <= MAX_VOLUME:
                variable = larger
        if self.rng.random() < 0.25:
            order = self.rng.sample(variable.dimensions, len(variable.dimensions))
            variable = replace(variable, dimensions=tuple(order))
        self.code.known[variable.name] = variable
        return variable

    def places(self, construct: Construct) -> list[Place]:
        rng, code = self.rng, self.code
        top = Scope((), (), (), 1, 0, [])
        places = [Place(code.variable("p", code.any_type(), 99), Access.READ) for _ in range(2)]
        for _ in range(rng.choice((0, 0, 1, 2))):
            variable = code.variable("r", code.any_type(), 10**12)
            is_redundant = construct in (Construct.COMBINED, Construct.GANGS)
            places += [code.total_place(top, variable, Access.REDUCE) if is_redundant
                       else Place(variable, Access.OWN)]
        if rng.random() < 0.2:
            sizes = [rng.choice((*self.sizes, code.small_size()))]
            places += [code.total_place(top, self.array("h", sizes, 10**12), Access.ATOMIC)]
        ranks = rng.sample((1, 2, 2, 3), rng.randint(1, 3))
        for rank in [2] * len(ranks) if code.values.is_dense else ranks:
            sizes = self.sizes[:rank] + [code.small_size()] * (rank == 1 and rng.random() < 0.3)
            bound = rng.choice((999, 10**6, 10**9))
            places += [Place(self.array("o", sizes, bound, rng.choice((0, 1))), Access.OWN)]
        shapes = [rng.sample(self.sizes, rng.choice((1, 2, 2, 3)))
                  for _ in range(rng.randint(2, 4))]
        if code.values.is_dense:
            shapes[1:] = [rng.sample(pair, 2) for pair in itertools.combinations(self.sizes, 2)]
        for sizes in shapes:
            bound = rng.choice((20, 40) if code.values.is_dense else (20, 99, 5000))
            places += [Place(self.array("a", sizes, bound, rng.choice((0, 0, 1, 4))), Access.READ)]
        return places

    def gang_loop(self, scope: Scope, region: Region | None = None) -> Lines:
        depths = (1, 2, 2, 2, 2, 2) if self.code.values.is_dense else (1, 1, 2, 2, 3)
        sizes = self.sizes[:self.rng.choice(depths)]
        weight = 1
        for count, size in enumerate(sizes):
            weight *= size.value or 1
            if count and weight > self.code.max_weight:
                del sizes[count:]
        return self.code.parallel_loop(scope, sizes, self.code.block, region)

    def redundant_code(self, scope: Scope) -> Lines:
        """Gangs do not wait for each other, so each loop has its own outputs."""
        outputs = [place for place in scope.places if place.access == Access.OWN]
        scope = replace(scope, places=tuple(p for p in scope.places if p not in outputs))
        lines: Lines = []
        for _ in range(self.rng.randint(0, 2)):
            more, scope = self.code.definition(scope)
            lines += more
        cut = self.rng.randint(1, len(outputs))
        for own in filter(None, (outputs[:cut], outputs[cut:])):
            lines += self.gang_loop(replace(scope, places=(*own, *scope.places)))
        return lines

    def region(self, region: Region, places: list[Place]) -> Lines:
        code = self.code
        scope = Scope(tuple(places), (), LEVELS, 1, 0, [])
        code.omits_directives = region.construct == Construct.KERNELS
        if region.construct == Construct.COMBINED:
            return self.gang_loop(scope, region)
        if region.construct == Construct.GANGS:
            body = self.redundant_code(scope)
        else:
            scope = replace(scope, levels=LEVELS[1:])
            body = code.any_loop(scope)[0] + code.block(scope)
            for _ in range(self.rng.randint(0, 3) * code.omits_directives):
                code.fuel = 4
                body += code.any_loop(scope)[0]
        code.declared.extend(scope.variables)
        region.private = [variable.name for variable in scope.variables]
        return self.directives.region(region, body)

    def procedures(self) -> Lines:
        syntax, code = self.syntax, self.code
        region = Region(self.construct)
        places = self.places(region.construct)
        data = [place.variable for place in places]
        results = [p.variable for p in places
                   if p.access != Access.READ and not p.variable.dimensions]
        region.copied = [variable.name for variable in results]
        region.reductions = [(p.total.operator, p.variable.name) for p in places
                             if p.total and p.access == Access.REDUCE]
        is_resident = any(v.aliases for v in data) or self.rng.random() < 0.5
        mapper = Region(region.construct) if is_resident else region
        for place in places:
            if (v := place.variable).dimensions:
                sections = [syntax.section(v, name) for name in (v.name, *v.aliases)]
                (mapper.read if place.access == Access.READ else mapper.copied).append(sections[0])
                region.present += sections * is_resident

        body = self.region(region, places)
        if is_resident:
            body = self.directives.data(mapper, body)
        parameters = [code.known[size.text] for size in self.arguments]
        parameters += [variable for variable in data if variable not in results]
        name = f"case_{self.seed}"
        return [*code.procedures,
                *syntax.procedure(name, parameters, results, code.declared, body, [], False),
                *syntax.driver(self.seed, self.arguments, data,
                               syntax.call(name, parameters, results))]


def program(seeds: Sequence[int], syntax: Syntax, model: Model) -> str:
    lines = [line for seed in seeds for line in Case(seed, syntax, model).procedures()]
    return syntax.program(lines, seeds)
