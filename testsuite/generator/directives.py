# SPDX-License-Identifier: GPL-3.0-or-later
"""How OpenACC and OpenMP say what the generator decides, with clauses that change no result."""

import abc
import random

from model import GANG, LEVELS, VECTOR, WORKER, Construct, Loop, Region
from syntax import Lines, Syntax


def clause(name: str, items: list[str]) -> str:
    return f" {name}({', '.join(items)})" if items else ""


class Directives(abc.ABC):
    sentinel: str
    constructs: tuple[Construct, ...]

    def __init__(self, syntax: Syntax, rng: random.Random) -> None:
        self.syntax = syntax
        self.rng = rng
        self.clause_chance = 0.15

    def line(self, text: str) -> str:
        return self.syntax.directive(f"{self.sentinel} {text}")

    def construct(self, name: str, clauses: str, body: Lines) -> Lines:
        return self.syntax.construct(f"{self.sentinel} {name}{clauses}",
                                     f"{self.sentinel} end {name}", body)

    def maybe(self, name: str, *values: object) -> str:
        is_given = self.rng.random() < self.clause_chance
        return f" {name}({self.rng.choice(values)})" if is_given else ""

    def reductions(self, reductions: list[tuple[str, str]]) -> str:
        return "".join(f" reduction({self.syntax.reduction_operator(operator)}: {name})"
                       for operator, name in reductions)

    @abc.abstractmethod
    def loop(self, loop: Loop, nest: Lines, region: Region | None = None) -> Lines:
        """With a region, the combined directive."""

    @abc.abstractmethod
    def region(self, region: Region, body: Lines) -> Lines: ...

    @abc.abstractmethod
    def data(self, region: Region, body: Lines) -> Lines: ...

    @abc.abstractmethod
    def routine(self, levels: tuple[str, ...]) -> Lines: ...


class OpenAcc(Directives):
    sentinel = "acc"
    constructs = (*[Construct.COMBINED] * 6, *[Construct.GANGS] * 2, *[Construct.KERNELS] * 2,
                  Construct.ONE_GANG, Construct.ONE_GANG, Construct.SERIAL)

    def maps(self, region: Region) -> str:
        return (clause("copy", region.copied) + clause("copyin", region.read)
                + clause("present", region.present))

    def sizes(self, region: Region) -> str:
        if region.construct == Construct.SERIAL:
            return ""
        is_one = region.construct == Construct.ONE_GANG
        return ((" num_gangs(1)" if is_one else self.maybe("num_gangs", 1, 2, 7, 40, "some"))
                + self.maybe("num_workers", 1, 2, 3, 8, 32, "some")
                + self.maybe("vector_length", 32, 64, 96, 128, 1024, "some"))

    def loop(self, loop: Loop, nest: Lines, region: Region | None = None) -> Lines:
        text = " ".join(("loop", *loop.levels))
        if GANG in loop.levels and self.rng.random() < self.clause_chance:
            text = text.replace(GANG, f"gang(static: {self.rng.choice('13*')})")
        if not loop.levels or self.rng.random() < 0.5:
            text += " independent"
        if self.rng.random() < self.clause_chance and loop.levels != LEVELS:
            text += clause("tile", [self.rng.choice("*2348") for _ in range(loop.depth)])
        elif loop.depth > 1:
            text += f" collapse({loop.depth})"
        text += clause("private", loop.private) + self.reductions(loop.reductions)
        if region:
            text = f"parallel {text}{self.sizes(region)}{self.maps(region)}"
        return [self.line(text), *nest]

    def region(self, region: Region, body: Lines) -> Lines:
        clauses = self.sizes(region) + self.maps(region)
        if region.construct == Construct.KERNELS:
            return self.construct("kernels", clauses, body)
        clauses += clause("private", region.private)
        return self.construct("serial" if region.construct == Construct.SERIAL else "parallel",
                              clauses, body)

    def data(self, region: Region, body: Lines) -> Lines:
        return self.construct("data", self.maps(region), body)

    def routine(self, levels: tuple[str, ...]) -> Lines:
        return [self.line("routine " + (*levels, "seq")[0])]


class OpenMp(Directives):
    sentinel = "omp"
    constructs = (*[Construct.COMBINED] * 4, Construct.GANGS, Construct.ONE_GANG)

    def maps(self, region: Region) -> str:
        return "".join(f" map({kind}: {', '.join(items)})"
                       for kind, items in (("tofrom", region.copied), ("to", region.read)) if items)

    def sizes(self) -> str:
        return (self.maybe("num_teams", 1, 2, 7, 40, "some")
                + self.maybe("thread_limit", 1, 32, 50, 128, "some"))

    def loop(self, loop: Loop, nest: Lines, region: Region | None = None) -> Lines:
        levels = loop.levels
        parallel = f"parallel {self.syntax.loop_keyword}"
        words = dict(zip(LEVELS, ("distribute", parallel, "simd")))
        text = " ".join(words[level] for level in levels)
        is_alone = not any("omp " in line or "routine" in line for line in nest)
        may_be_loop = levels == LEVELS and is_alone and (region or not loop.reductions)
        if may_be_loop and self.rng.random() < 0.3:
            text, levels = "loop", ()
        text += f" collapse({loop.depth})" * (loop.depth > 1) + clause("private", loop.private)
        if region or levels != (GANG,):
            text += self.reductions(loop.reductions)
        if GANG in levels:
            text += self.maybe("dist_schedule", "static", "static, 1", "static, 5", "static, some")
        if VECTOR in levels:
            text += self.maybe("simdlen", 2, 8, 32)
        if WORKER in levels:
            text += self.maybe("schedule", "static", "static, 1", "static, 3", "dynamic", "guided")
            threads = self.maybe("num_threads", 1, 3, 32, 70, "some")
            if text.startswith(parallel) and self.rng.random() < 0.2:
                inner = self.line(text.removeprefix("parallel "))
                return self.construct("parallel", threads, [inner, *nest])
            text += threads
        if region:
            text = f"target teams {text}{self.sizes()}{self.maps(region)}"
        return [self.line(text), *nest]

    def region(self, region: Region, body: Lines) -> Lines:
        clauses = self.maps(region) + clause("private", region.private)
        if region.construct == Construct.ONE_GANG:
            return self.construct("target", clauses, body)
        clauses += self.sizes() + self.reductions(region.reductions)
        return self.construct("target teams", clauses, body)

    def data(self, region: Region, body: Lines) -> Lines:
        return self.construct("target data", self.maps(region), body)

    def routine(self, levels: tuple[str, ...]) -> Lines:
        return []
