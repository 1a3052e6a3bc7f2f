#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Generates race-free directive programs, and compares Gangway's results with the serial ones.

Each seed gives one region in each variant.  A case that fails is left in the folder by itself.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import cases
from directives import OpenAcc, OpenMp
from model import Construct, Style
from syntax import C, Fortran, Syntax

VARIANTS: dict[str, tuple[Syntax, str, cases.Model, str]] = {
    "c-acc": (C(), "gcc", OpenAcc, "-fopenacc"),
    "c-omp": (C(), "gcc", OpenMp, "-fopenmp"),
    "fortran-acc": (Fortran(), "gfortran", OpenAcc, "-fopenacc"),
    "fortran-omp": (Fortran(), "gfortran", OpenMp, "-fopenmp"),
}
# The limit on CPU time ends a loop soon, however busy the machine is; the other ends a deadlock.
CPU_LIMIT_S = 30
TIME_LIMIT_S = 600
# The host fallback never runs, yet costs more to optimise than all the rest of a build.  These
# passes come after the device's code has been written.
CHEAP_HOST_CODE = [
    *(f"-fno-{name}" for name in ("dse", "gcse", "schedule-insns2", "tree-dominator-opts",
                                  "tree-loop-optimize", "tree-pre", "tree-vectorize")),
    *(f"-fdisable-rtl-{name}" for name in ("combine", "cse1", "cse2", "fwprop1", "fwprop2")),
]


class Failure(Exception):
    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


@dataclass
class Hunter:
    variant: str
    flags: list[str]
    folder: Path
    exports: bool

    def run(self, *command: str) -> str:
        limits = ["timeout", str(TIME_LIMIT_S), "prlimit", f"--cpu={CPU_LIMIT_S}"]
        done = subprocess.run([*limits, *command], cwd=self.folder, capture_output=True, text=True,
                              errors="replace")
        if done.returncode:
            errors = re.sub(r".*note: disable pass.*\n", "", done.stderr)
            raise Failure(f"{shlex.join(command)}: status {done.returncode}\n{errors[:1500]}",
                          done.stdout)
        return done.stdout

    def select(self, seeds: range, traits: set[str]) -> list[int]:
        syntax, _, model, _ = VARIANTS[self.variant]
        return [seed for seed in seeds if traits <= cases.Case(seed, syntax, model).traits]

    def write(self, seeds: list[int]) -> Path:
        syntax, _, model, _ = VARIANTS[self.variant]
        last = f"-{seeds[-1]}" * (len(seeds) > 1)
        source = self.folder / f"{self.variant}-{seeds[0]}{last}.{syntax.suffix}"
        source.write_text(cases.program(seeds, syntax, model))
        return source

    def wrong_seeds(self, source: Path) -> set[int]:
        _, compiler, _, model_flag = VARIANTS[self.variant]
        name = source.stem
        common = ["-w", source.name, "support.o", "-lm", "-o", name]
        common += ["-ffree-line-length-none"] * (compiler == "gfortran")
        self.run(f"gangway-{compiler}", "-foffload=disable", *common)
        expected = self.run(f"./{name}")
        self.run(f"gangway-{compiler}", model_flag, *self.flags, *CHEAP_HOST_CODE, *common)
        if self.exports:
            source.with_suffix(".expected").write_text(expected)
            return set()
        try:
            runs = [self.run("env", f"GANGWAY_SPECIALISE={mode}", f"./{name}")
                    for mode in ("0", "always")]
        finally:
            (self.folder / name).unlink()
        return {int(line.split()[0])
                for got in runs for line in set(expected.splitlines()) ^ set(got.splitlines())}

    def check(self, seeds: list[int]) -> int:
        """Returns how many cases fail."""
        source = self.write(seeds)
        try:
            wrong = self.wrong_seeds(source)
        except Failure as failure:
            if len(seeds) == 1:
                print(f"{source}: {failure}", flush=True)
                return 1
            source.unlink()
            # A run that stopped has printed the checksums of the cases before the culprit.
            cut = len({line.split()[0] for line in failure.output.splitlines()})
            half = len(seeds) // 2
            parts = ([seeds[:cut], seeds[cut:cut + 1], seeds[cut + 1:]] if 0 < cut < len(seeds)
                     else [seeds[:half], seeds[half:]])
            return sum(self.check(part) for part in parts if part)
        source.unlink()
        for seed in sorted(wrong):
            print(f"{self.write([seed])}: wrong result", flush=True)
        return len(wrong)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many seeds")
    parser.add_argument("--variant", action="append", choices=VARIANTS, help="default: all")
    parser.add_argument("--only", action="append", default=[],
                        choices=["small", *(trait.name.lower() for trait in (*Style, *Construct))],
                        help="only the cases of this size, style or construct")
    parser.add_argument("--flags", default="-O2", help="for Gangway, as in --flags=-O0")
    parser.add_argument("--batch", type=int, default=25, help="cases in one program")
    parser.add_argument("--folder", type=Path, default=Path("generated"))
    parser.add_argument("--show", action="store_true", help="only write the sources")
    parser.add_argument("--export", action="store_true",
                        help="leave each program and its .expected output, to run elsewhere")
    options = parser.parse_args()

    # With no device, the host would run the regions and prove nothing.
    if not Path("/dev/nvidiactl").exists():
        os.environ.setdefault("GANGWAY_DEVICE", "cpu")
    os.environ.setdefault("GANGWAY_DEVICE", "gpu")
    options.folder.mkdir(parents=True, exist_ok=True)
    support = Path(__file__).resolve().parent / "support.c"
    subprocess.run(["gangway-gcc", "-O2", "-c", support], cwd=options.folder, check=True)

    total = failed = 0
    for variant in options.variant or VARIANTS:
        hunter = Hunter(variant, shlex.split(options.flags), options.folder, options.export)
        seeds = hunter.select(range(options.first, options.first + options.count),
                              set(options.only))
        total += len(seeds)
        for start in range(0, len(seeds), options.batch):
            batch = seeds[start:start + options.batch]
            if options.show:
                print(hunter.write(batch))
            else:
                failed += hunter.check(batch)
    if not options.show:
        print(f"{total} cases, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
