# SPDX-License-Identifier: GPL-3.0-or-later
"""Random expressions and subscripts that stay within their types and their arrays."""

import random
from dataclasses import replace
from typing import TypeVar

from model import F32, F64, I32, I64, U8, U16, U32, U64
from model import Access, Dimension, Expression, Form, Place, Scope, Style, Type
from syntax import Syntax, plus

Item = TypeVar("Item")


class Expressions:
    def __init__(self, syntax: Syntax, rng: random.Random, style: Style) -> None:
        self.syntax = syntax
        self.rng = rng
        self.is_plain = style != Style.WILD
        self.is_dense = style == Style.DENSE
        self.turn = 0
        self.usual_type = rng.choice((I32, I64, F32, F64, F64))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def recent(self, items: list[Item]) -> Item:
        return items[-1 - min(int(self.rng.expovariate(2.5 / len(items))), len(items) - 1)]

    def literal(self, number: int, of_type: Type) -> Expression:
        return Expression(self.syntax.literal(number, of_type), of_type, abs(number))

    def apply(self, operator: str, bound: int, *operands: Expression) -> Expression:
        of_type = operands[0].type
        text = self.syntax.apply(operator, of_type, *(operand.text for operand in operands))
        return Expression(text, of_type, bound)

    def fit(self, value: Expression, to: Type, bound: int) -> Expression:
        """A value of type `to` within the bound, which depends on `value`."""
        bound = min(bound, to.limit)
        if value.bound > bound or (to.is_unsigned and not value.type.is_unsigned):
            value = self.cast(value, I32 if value.bound <= I32.limit else I64)
            if value.bound > bound:
                value = self.apply("%", bound, value, self.literal(bound + 1, value.type))
            if to.is_unsigned:
                value = self.apply("abs", value.bound, value)
        return self.cast(value, to)

    def cast(self, value: Expression, to: Type) -> Expression:
        if value.type == to:
            return value
        return Expression(self.syntax.convert(value.text, to), to, value.bound)

    def below(self, scope: Scope, count: str, depth: int = 1) -> str:
        """An integer from zero to `count` - 1."""
        value = self.apply("abs", 0, self.of_type(scope, I32, depth))
        return self.syntax.apply("%", I32, value.text, count)

    def subscript(self, scope: Scope, dimension: Dimension, unused: list[str]) -> str:
        size = dimension.size
        counters = [c.text for c in scope.counters if c.size == size]
        if counters and (self.is_plain or self.chance(0.85)):
            counter = self.rng.choice([c for c in counters if c in unused] or counters)
            if counter in unused:
                unused.remove(counter)
            if self.chance(0.05):
                return f"{size.text} - 1 - {counter}"
            windows = [c.text for c in scope.counters if c.size.value <= 2 * dimension.halo + 1]
            if windows and self.chance(0.5):
                return plus(f"{counter} + {windows[-1]}", -dimension.halo)
            return plus(counter, self.rng.randint(-dimension.halo, dimension.halo))
        if size.value > 1 and not self.is_plain and self.chance(0.6):
            rank = self.chance(0.5)
            simple = tuple(p for p in scope.places if len(p.variable.dimensions) <= rank)
            return self.below(replace(scope, places=simple), size.text, 0)
        return str(self.rng.randrange(size.value or 1))

    def reference(self, scope: Scope, place: Place) -> str:
        variable, fixed = place.variable, dict(place.fixed)
        unused = [counter.text for counter in scope.counters]
        subscripts = [fixed.get(number) or self.subscript(scope, dimension, unused)
                      for number, dimension in enumerate(variable.dimensions)]
        name = self.rng.choice((variable.name, *variable.aliases))
        return self.syntax.element(variable, name, subscripts)

    def leaf(self, scope: Scope) -> Expression:
        readable = [p for p in scope.places if p.access in (Access.READ, Access.OWN)]
        sizes = [counter.size for counter in scope.counters]
        traversed = [p for p in readable if p.access == Access.READ and len(p.free()) > 1
                     and all(d.size in sizes for d in p.variable.dimensions)
                     and any(d.size == sizes[-1] for d in p.variable.dimensions)]
        if self.is_dense and traversed and self.chance(0.9 if len(sizes) > 2 else 0.4):
            self.turn += 1
            readable = [traversed[self.turn % len(traversed)]]
        elif scope.counters and self.chance(0.15):
            counter = self.rng.choice(scope.counters)
            return Expression(counter.text, I32, counter.size.value)
        elif self.chance(0.1):
            return self.literal(self.rng.randint(-9, 9), I32)
        return self.read(scope, self.recent(readable))

    def read(self, scope: Scope, place: Place) -> Expression:
        return Expression(self.reference(scope, place), place.variable.type, place.variable.bound)

    def condition(self, scope: Scope, depth: int = 1) -> str:
        if depth and self.chance(0.25):
            operands = (self.condition(scope, depth - 1) for _ in range(2))
            return self.syntax.apply(self.rng.choice(("&&", "||")), I32, *operands)
        if len(scope.counters) > 1 and self.chance(0.8 if self.is_plain else 0.15):
            first, second = (counter.text for counter in self.rng.sample(scope.counters, 2))
            return self.syntax.apply(self.rng.choice(("<", "<=", ">", ">=", "==", "!=")), I32,
                                     first, plus(second, self.rng.choice((0, 0, 0, -1, 2, 70))))
        if self.chance(0.4):
            remainder = self.below(scope, self.rng.choice("2335"), depth)
            return self.syntax.apply(self.rng.choice(("==", "!=")), I32, remainder, "1")
        of_type = self.arithmetic_type()
        left, right = self.of_type(scope, of_type, depth), self.of_type(scope, of_type, 0)
        return self.apply(self.rng.choice(("<", "<=", ">", ">=")), 1, left, right).text

    def arithmetic_type(self) -> Type:
        if self.is_plain and self.chance(0.8):
            return self.usual_type
        return self.rng.choice((I32, I32, I64, F32, F64))

    def for_store(self, scope: Scope, to: Type, bound: int) -> Expression:
        is_arithmetic = to in (I32, I64, F32, F64) and self.chance(0.8)
        value = self.of_type(scope, to if is_arithmetic else self.arithmetic_type(),
                             1 if self.is_dense else 2)
        # What was last computed has to reach a checksum.
        latest = [p for p in scope.places
                  if p.access == Access.OWN and p.variable.form == Form.LOCAL]
        if latest and self.chance(0.8):
            term = self.fit(self.read(scope, latest[-1]), value.type, value.type.limit)
            value = self.sum("+", value, term)
        return self.fit(value, to, bound)

    def of_type(self, scope: Scope, to: Type, depth: int) -> Expression:
        if depth <= 0 or self.chance(0.15):
            return self.fit(self.leaf(scope), to, to.limit)
        left, right = self.of_type(scope, to, depth - 1), self.of_type(scope, to, depth - 1)
        operators = ["+", "+", "-", "*"]
        if not self.is_plain:
            operators += ["min", "max", "abs", "negate", "select", "convert"]
            operators += ["/", "%", "&", "|", "^", ">>", "wrap"] * (not to.is_float)
        operator = self.rng.choice(operators)
        larger = max(left.bound, right.bound)
        match operator:
            case "+" | "-":
                return self.sum(operator, left, right)
            case "*":
                return self.product(left, right)
            case "min" | "max":
                return self.apply(operator, larger, left, right)
            case "abs" | "negate":
                return self.apply(operator, left.bound, left)
            case "select":
                text = self.syntax.apply(operator, to, self.condition(scope, 0), left.text,
                                         right.text)
                return Expression(text, to, larger)
            case "/" | "%":
                divisor = self.literal(self.rng.choice((2, 3, 4, 7, -2, -5, 16, 1000)), to)
                if self.chance(0.4):
                    divisor = self.apply("|", 0, right, self.literal(1, to))
                return self.apply(operator, left.bound, left, divisor)
            case "&" | "|" | "^":
                left, right = self.fit(left, to, to.limit // 4), self.fit(right, to, to.limit // 4)
                return self.apply(operator, 2 * max(left.bound, right.bound) + 1, left, right)
            case ">>":
                count = Expression(self.below(scope, "9", 0), I32, 8)
                return self.apply(operator, left.bound, left, count)
            case "wrap" if U32 in self.syntax.types:
                return self.fit(self.wrapped(left, right), to, to.limit)
        return self.fit(self.of_type(scope, self.arithmetic_type(), depth - 1), to, to.limit)

    def sum(self, operator: str, left: Expression, right: Expression) -> Expression:
        if left.bound + right.bound > left.type.limit:
            left, right = self.fit(left, left.type, 9999), self.fit(right, right.type, 9999)
        return self.apply(operator, left.bound + right.bound, left, right)

    def product(self, left: Expression, right: Expression) -> Expression:
        if left.bound * right.bound > left.type.limit:
            left, right = self.fit(left, left.type, 999), self.fit(right, right.type, 999)
        return self.apply("*", left.bound * right.bound, left, right)

    def wrapped(self, left: Expression, right: Expression) -> Expression:
        """Unsigned arithmetic that does overflow, cut to a narrower type."""
        wide, narrow = self.rng.choice((U32, U64)), self.rng.choice((U8, U16, U32))
        scaled = self.apply("*", 0, self.cast(left, wide), self.literal(2654435761, wide))
        mixed = self.apply(self.rng.choice("+-^"), 0, scaled, self.cast(right, wide))
        shifted = self.apply(">>", 0, mixed, self.literal(self.rng.randrange(8 * wide.size), I32))
        return Expression(self.syntax.convert(shifted.text, narrow), narrow, narrow.limit)
