"""What the calls return. The fields are those of the command's JSON, which the manual explains."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

from ._record import Record, Result


class Position(Record):
    line: Optional[int]
    address: Optional[int]


# ---- check and fix: docs/usage.md ----

class SourceLine(Record):
    file: str
    line: int
    column: Optional[int]


class Source(SourceLine):
    inlined_at: list[SourceLine]


class Place(Position):
    file: str
    column: Optional[int]
    instruction: str
    inline_assembly: bool
    source: Optional[Source]
    note: Optional[str]


class Step(Position):
    instruction: str
    taken: bool
    condition: Optional[str]


class Exposure(Record):
    level: str
    least_clocks: int
    usual_latency: int


class Waves(Record):
    first: int
    second: int
    byte: int


class Finding(Place):
    rule: str
    kind: str
    severity: str
    cause: int
    message: str
    function: str
    demangled: str
    target: str
    part: Optional[str]
    registers: Optional[str]
    producer: Place
    wait: Optional[Place]
    barrier: Optional[Place]
    waves: Optional[Waves]
    path: list[Step]
    paths_merged: bool
    exposure: Optional[Exposure]
    needs: Optional[str]
    needs_before: Optional[Place]
    help: Optional[str]

    def __str__(self) -> str:
        """One line, in the form that editors read."""
        place = f"{self.line}:{self.column or 1}" if self.line else hex(self.address or 0)
        return f"{self.file}:{place}: {self.severity}: {self.message} [{self.rule}]"


class Cause(Record):
    rule: str
    severity: str
    shape: str
    findings: int
    files: int
    example: int


class Gap(Record):
    file: str
    function: Optional[str]
    line: Optional[int]
    reason: str
    target: Optional[str]
    part: Optional[str]


class State(Position):
    file: str
    function: str
    in_flight: Optional[str]


class StaleEntry(Record):
    baseline: str
    file: str
    target: str
    function: str
    rule: str
    consumer: str
    producer: Optional[str]
    count: int


class Summary(Record):
    files: int
    functions: int
    instructions: int
    errors: int
    warnings: int
    unproved: int
    unreachable: int
    lds_accesses: int
    lds_unproved: int
    silenced: int
    stale: int
    not_analysed: int


class Report(Result):
    schema: int
    findings: list[Finding]
    causes: list[Cause]
    not_analysed: list[Gap]
    states: list[State]  # with show_state
    stale: list[StaleEntry]
    notes: list[str]
    targets: list[str]
    summary: Summary


@dataclass(frozen=True)
class Fix:
    data: bytes  # the repaired file
    is_object: bool  # whether that is a code object, which has no `text`
    patch: str  # a unified diff; empty if nothing changed
    summary: str  # each change, and why
    added: int
    changed: int
    removed: int
    refused: int  # repairs that could not be written
    report: Report  # the check of the repaired code

    @property
    def text(self) -> str:
        if self.is_object:
            raise TypeError("a repaired code object is not text; its bytes are in `data`")
        return self.data.decode(errors="surrogateescape")

    @property
    def ok(self) -> bool:
        """Whether the repaired code is clean."""
        return self.report.ok

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.summary if self.is_object else self.text


# ---- analyze: docs/analyze.md ----

class TimeCause(Record):
    cause: str
    resource: str
    cycles: float


class Unit(Record):
    resource: str
    busy: float


class CriticalStep(Position):
    cycles: float
    cause: str
    loop_carried: bool


class Profile(Record):
    bottleneck: str
    bottleneck_cause: str
    bottleneck_gain: float
    explanation: str
    executed: float
    bytes: float
    bandwidth: float
    live_vgprs: int
    live_sgprs: int
    causes: list[TimeCause]
    units: list[Unit]
    critical_path: list[CriticalStep]


class Loop(Profile, Position):
    label: str
    depth: int
    trips: int
    trips_given: bool
    trips_known: bool
    cycles_per_iteration: float
    cycles_per_iteration_range: list[float]
    mix: dict[str, int]


class Stall(Position):
    executions: int
    stall_cause: Optional[str]
    blocked_by: Optional[Position]


class Wait(Stall):
    cycles: int


class Dependency(Position):
    register: str
    cycles: int
    partial_write: bool


class Instruction(Stall):
    text: str
    issue: Optional[int]
    start: Optional[int]
    resource: str
    latency: int
    stall: int
    measured_stall: Optional[float]
    bank_conflict: Optional[float]
    bank_cycles: int
    cache_lines: Optional[int]
    critical_dependency: Optional[Dependency]
    dependencies: list[Dependency]


class Advice(Position):
    move_before: Optional[int]
    move_before_address: Optional[int]
    cycles_gained: int
    text: str


class Moment(Record):
    wave: int
    instruction: int
    issue: int
    start: int
    done: int


class Occupancy(Record):
    waves: int
    limit: str
    vgprs: int
    sgprs: int
    lds_bytes: int
    to_free: Optional[int]


class Memory(Record):
    level: str
    latency: int


class Model(Record):
    measured: bool
    file: Optional[str]


class BriefFinding(Position):
    rule: str
    severity: str
    message: str


class Timing(Profile):
    name: str
    file: str
    region: Optional[str]
    target: str
    errors: int
    findings: list[BriefFinding]
    cycles: int
    cycles_range: list[float]
    cycles_per_wave: float
    issue_span: int
    iterations: int
    waves: int
    occupancy: Occupancy
    turnover: bool
    memory: Memory
    model: Model
    executed_order: bool
    calls: int
    path: list[str]
    advice: list[Advice]
    loops: list[Loop]
    waits: list[Wait]
    instructions: list[Instruction]
    timeline: list[Moment]  # with view="timeline"


class Analysis(Result):
    schema: int
    errors: int
    functions: list[Timing]
    not_analysed: list[Gap]


# ---- trace: docs/trace.md ----

class Resource(Record):
    use: int
    depth: int
    height: int


class Slack(Position):
    depth: int
    height: int
    slack: int


class Length(Record):
    resource_length: int
    limiting_resource: str


class Block(Length):
    label: str
    trace: list[str]
    trace_blocks: int
    predecessor: Optional[str]
    successor: Optional[str]
    critical_path: int
    instruction_depth: int
    instruction_height: int
    resource_depth: int
    resource_depth_bottom: int
    bound_by: str
    resources: dict[str, Resource]
    instructions: list[Slack]


class WhatIf(Length):
    label: str


class Traced(Record):
    name: str
    demangled: str
    file: str
    target: str
    strategy: str
    waves: int
    blocks: list[Block]
    what_if: Optional[WhatIf]


class Traces(Result):
    schema: int
    functions: list[Traced]
    not_analysed: list[Gap]


# ---- diff: docs/diff.md ----

class Spot(Position):
    file: Optional[str]
    instruction: Optional[str]


class Difference(Record):
    old: Spot
    new: Spot
    reason: str


class Change(Record):
    old: Optional[int]
    new: Optional[int]


class LoopCost(Position):
    label: str
    cycles_per_iteration: float


class LoopChange(Record):
    old: Optional[LoopCost]
    new: Optional[LoopCost]
    noise: bool


class Compared(Record):
    name: str
    demangled: str
    target: str
    part: Optional[str]
    same: bool
    verdict: str
    unchanged: bool
    assumptions: list[str]
    differences: list[Difference]
    new_findings: list[Finding]
    cycles: Change
    noise: bool
    rough: bool
    waves: Change
    occupancy: Change
    vgprs: Change
    sgprs: Change
    lds_bytes: Change
    loops: list[LoopChange]


class Diff(Result):
    schema: int
    old: str
    new: str
    same: bool
    functions: list[Compared]
    not_analysed: list[Gap]
    notes: list[str]
