"""Prints a traced function as a `graph.def`."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from . import _ir as ir
from ._bodies import Body
from ._errors import Location, error
from ._ir import Expr, Input, Node, Pad, Stage, Update
from ._syntax import (
    Sizes,
    dense,
    literal,
    loc,
    quote,
    symbol,
    tensor_type,
    unique_loops,
)
from ._tracing import Traced


@dataclass
class Definition:
    """A stage or an update, as a schedule knows it."""

    name: str
    loops: list[str]


@dataclass
class _Chain:
    """One stage of the graph, with its updates."""

    definitions: list[Definition]
    shape: tuple[Expr, ...] | None
    # Where its first line is, whose attributes depend on the updates.
    start: int
    is_indexed: bool = False

    @property
    def name(self) -> str:
        return self.definitions[0].name


@dataclass
class Printed:
    text: str
    # The definitions of each stage and pad.
    stages: dict[str, list[Definition]]
    # The results, and then the new values of variables.
    fetches: list[str] = field(default_factory=list)


class _Printer:
    def __init__(self, traced: Traced, sizes: Sizes) -> None:
        self.traced, self.sizes = traced, sizes
        self.lines: list[str] = []
        self.taken = set(traced.trace.names)
        self.stages: dict[str, list[Definition]] = {}
        self.chains: dict[Node, _Chain] = {}
        self.realized: dict[Node | tuple[Node, int], str] = {}
        # What must follow the definition that is being printed.
        self.later: list[str] = []
        self.update: Update | None = None
        # For each next value, a carry with its shape.
        self.carries: dict[Node, Node] = {}
        # The requirements on each loop's steps, and those on the run.
        self.checks: dict[ir.Counter | None, list[str]] = {}

    def take_name(self, wanted: str) -> str:
        name, count = wanted, 1
        while name in self.taken:
            count += 1
            name = f"{wanted}_{count}"
        self.taken.add(name)
        return name

    def get_type(self, node: Node) -> str:
        assert node.shape is not None
        return tensor_type(node.dtypes[0], map(self.sizes.static, node.shape))

    def realize(self, node: Node, name: str, after: Sequence[str] = ()) -> None:
        like = self.carries.get(node, node)
        assert like.shape is not None
        extents = ", ".join(map(self.sizes.extent, like.shape))
        order = f" after [{', '.join(after)}]" if after else ""
        self.later.append(
            f"graph.realize {symbol(name)} = {symbol(self.chains[node].name)}[{extents}]"
            f" : {self.get_type(like)}{order} {loc(node.location)}"
        )
        self.realized.setdefault(node, name)

    def get_tensor(self, node: Node) -> str:
        """The name of a tensor node with its values."""
        if isinstance(node, Input):
            return self.realized.get(node, node.name)
        if node not in self.realized:
            self.realize(node, self.take_name(f"{node.name}_whole"))
        return self.realized[node]

    def check_subscript(
        self, body: Body, node: Node, axis: int, at: Expr, where: Location
    ) -> str:
        """Only a tensor node checks a subscript as it runs, so an empty one stands in."""
        assert node.shape is not None
        extent = node.shape[axis]
        size, source = self.sizes.static(extent), at.operands[0] if at.operands else at
        if at.op == "arith.index_castui" and 1 << int(source.type[1:]) <= (size or 0):
            return body.subscript(at)
        if (node, axis) not in self.realized:
            name = self.realized[node, axis] = self.take_name(f"{node.name}_axis{axis}")
            fill = symbol(self.take_name(f"{name}_fill"))
            self.later += [
                f"graph.stage {fill}(%i) -> i8 {{",
                "  %0 = arith.constant 0 : i8",
                "  graph.yield %0 : i8",
                f"}} {loc(node.location)}",
                (
                    f"graph.realize {symbol(name)} = {fill}[{self.sizes.extent(extent)}] : "
                    f"tensor<{'?' if size is None else size}xi8> {loc(node.location)}"
                ),
            ]
        value, end = body.values([at, extent])
        body.add(f"graph.at {symbol(self.realized[node, axis])}[{value}] : i8", where)
        zero, one = (body.add(f"arith.constant {n} : index", where) for n in (0, 1))
        last = body.add(f"arith.subi {end}, {one} : index", where)
        below = body.add(f"arith.minsi {value}, {last} : index", where)
        return body.add(f"arith.maxsi {below}, {zero} : index", where)

    def print_place(
        self, body: Body, node: Node, point: tuple[Expr, ...], where: Location
    ) -> str:
        is_own = self.update is not None and node is self.update.base
        is_checked = node.shape is not None and any(at.is_irregular for at in point)
        subscripts = (
            self.check_subscript(body, node, axis, at, where)
            if is_own and is_checked and at.is_irregular
            else body.subscript(at)
            for axis, at in enumerate(point)
        )
        if is_own:
            assert self.update is not None
            name = self.chains[self.update].name
        elif is_checked or node.is_stored or isinstance(node, Input):
            name = self.get_tensor(node)
        else:
            name = node.name if isinstance(node, Pad) else self.chains[node].name
        return f"{symbol(name)}[{', '.join(subscripts)}]"

    def open_chain(
        self, node: Node, name: str, loops: list[str], body: Body, values: list[str]
    ) -> None:
        types = ", ".join(map(ir.scalar_type, node.dtypes))
        start = len(self.lines)
        self.lines += [
            (
                f"graph.stage {symbol(name)}({', '.join(f'%{n}' for n in loops)}) -> "
                f"{types if len(values) == 1 else f'({types})'} {{"
            ),
            *(f"  {line}" for line in body.lines),
            f"  graph.yield {', '.join(values)} : {types} {loc(node.location)}",
            f"}} {loc(node.location)}",
        ]
        self.stages[name] = [Definition(name, loops)]
        self.chains[node] = _Chain(self.stages[name], node.shape, start)

    def print_stage(self, stage: Stage) -> None:
        loops = unique_loops(stage.variables)
        body = Body(loops, self.sizes, self.print_place)
        self.open_chain(
            stage, stage.name, list(loops.values()), body, body.values(stage.values)
        )

    def print_copy(self, update: Update) -> None:
        """Starts a new stage, as others need the values from before the update."""
        base = update.base
        source, loops = base.name, [f"d{axis}" for axis in range(base.rank)]
        if base in self.chains:
            source, loops = (
                self.get_tensor(base) if base.is_stored else self.chains[base].name,
                self.chains[base].definitions[0].loops,
            )
        body = Body({}, self.sizes, self.print_place)
        point, type = ", ".join(f"%{n}" for n in loops), ir.scalar_type(base.dtypes[0])
        value = body.add(
            f"graph.at {symbol(source)}[{point}] : {type}", update.location
        )
        self.open_chain(update, self.take_name(base.name), loops, body, [value])

    def print_update(self, update: Update, is_in_place: bool) -> None:
        if is_in_place:
            self.chains[update] = self.chains[update.base]
        else:
            self.print_copy(update)
        chain = self.chains[update]
        chain.is_indexed |= update.base.is_indexed
        dims = chain.definitions[0].loops
        pure = {at: dims[update.subscripts.index(at)] for at in update.pure}
        ranges = unique_loops(update.ranges, dims)
        name = self.take_name(f"{chain.name}_update")
        chain.definitions.append(Definition(name, [*pure.values(), *ranges.values()]))

        body = Body(pure | ranges, self.sizes, self.print_place)
        if update.may_regroup:
            body.loose = {update.values[0], *update.values[0].operands}
        self.update = update
        values = body.values(update.values)
        place = self.print_place(body, update.base, update.subscripts, update.location)
        self.update = None
        over = ", ".join(
            f"%{ranges[k]} = {self.sizes.extent(start)} to {self.sizes.extent(stop)}"
            for k, (start, stop) in update.ranges.items()
        )
        types = ", ".join(map(ir.scalar_type, update.dtypes))
        self.lines += [
            (
                f"graph.update {symbol(name)} of {symbol(chain.name)}"
                f"({', '.join(f'%{n}' for n in pure.values())}){over and f' over ({over})'} {{"
            ),
            *(f"  {line}" for line in body.lines),
            (
                f"  graph.store {', '.join(values)} into "
                f"{place.removeprefix(symbol(chain.name))} : {types} {loc(update.location)}"
            ),
            f"}} {loc(update.location)}",
        ]

    def print_pad(self, pad: Pad) -> None:
        loops = [f"d{axis}" for axis in range(pad.rank)]
        mode = pad.mode
        if mode == "constant":
            type = ir.scalar_type(pad.dtypes[0])
            if pad.dtypes[0].kind == "u":
                mode += f" {pad.fill.constant} : u{type}"
            else:
                mode += f" {literal(pad.fill.constant, type)} : {type}"
        self.lines.append(
            f"graph.pad {symbol(pad.name)}({', '.join(loops)}) = "
            f"{symbol(self.get_tensor(pad.source))} {mode} {loc(pad.location)}"
        )
        self.stages[pad.name] = [Definition(pad.name, loops)]

    def print_loop_part(self, node: Node) -> None:
        name = symbol(node.name)
        if isinstance(node, ir.Counter):
            text = f"loop {name}"
            text += f" steps {self.sizes.extent(node.steps)}" if node.steps else ""
        elif isinstance(node, ir.Carry):
            start, loop = symbol(self.get_tensor(node.start)), symbol(node.loop.name)
            text = f"carry {name} = {start} in {loop} : {self.get_type(node)}"
        elif isinstance(node, ir.Repeat):
            carries, nexts = (
                ", ".join(symbol(self.get_tensor(part)) for part in parts)
                for parts in (node.nexts, node.nexts.values())
            )
            text = f"repeat {name} = {symbol(node.loop.name)} carry [{carries}] then [{nexts}]"
            text += (
                f" until {symbol(self.get_tensor(node.until))}" if node.until else ""
            )
            if node.loop in self.checks:
                text += f" after [{', '.join(self.checks[node.loop])}]"
        else:
            assert isinstance(node, ir.Final)
            text = f"final {name} = {symbol(node.carry.name)} after {symbol(node.repeat.name)}"
        self.lines.append(f"graph.{text} {loc(node.location)}")

    def print_gradient(self, node: ir.Gradient, names: Sequence[str]) -> None:
        """The compiler learns from the checks which extents are equal."""
        if node.output not in self.realized:
            name = self.take_name(f"{node.output.name}_whole")
            self.realize(node.output, name, self.checks.get(None, ()))
        output, input = (symbol(self.get_tensor(n)) for n in (node.output, node.input))
        self.realized[node] = names[0]
        self.lines += [
            f"graph.gradient {symbol(name)} = {output} for {input}"
            f"{' or_zero' * node.or_zero} : {self.get_type(node)} {loc(node.location)}"
            for name in names
        ]

    def print_requirements(self, nodes: Container[Node]) -> None:
        lines: dict[str, tuple[Location, ir.Counter | None]] = {}
        for requirement in self.traced.trace.requirements:
            loop = ir.find_counter(requirement.condition)
            if loop and loop not in nodes:
                continue
            message = ", ".join(
                quote(part)
                if isinstance(part, str)
                else f"#graph.extent<{self.sizes.extent(part)}>"
                for part in requirement.message
            )
            text = f"{self.sizes.extent(requirement.condition)} else [{message}]"
            lines.setdefault(text, (requirement.location, loop))
        # If these fail, the caller finds the code that suits its sizes.
        for extent in self.traced.trace.stretchable:
            if extent in self.sizes.ones:
                text = self.sizes.extent(extent)
                message = '"this code broadcasts an extent of 1"'
                lines[f"min({text} - 1, 1 - {text}) else [{message}]"] = (
                    extent.location,
                    None,
                )
        for text, (location, loop) in lines.items():
            name = symbol(self.take_name("shape_check"))
            self.checks.setdefault(loop, []).append(name)
            self.lines.append(f"graph.require {name} = {text} {loc(location)}")

    def print_nodes(self, outputs: Mapping[Node, list[str]]) -> None:
        nodes = sorted(ir.postorder(outputs, ir.list_sources), key=lambda n: n.number)
        users = Counter(outputs.keys())
        users.update(source for node in nodes for source in set(ir.list_sources(node)))
        self.print_requirements(set(nodes))
        repeats = {node.loop: node for node in nodes if isinstance(node, ir.Repeat)}
        for node in nodes:
            if isinstance(node, ir.Repeat):
                self.carries |= {value: carry for carry, value in node.nexts.items()}
            if isinstance(node, ir.Counter) and node not in repeats:
                message = "a value of this step is used outside its loop; make it part of the state"
                raise error(message, node.location)
        for node in nodes:
            if isinstance(node, Stage):
                self.print_stage(node)
            elif isinstance(node, Update):
                self.print_update(
                    node,
                    node.base in self.chains
                    and users[node.base] == 1
                    and not ir.is_extern(node.base),
                )
            elif isinstance(node, Pad):
                self.print_pad(node)
            elif isinstance(node, ir.Counter | ir.Carry | ir.Repeat | ir.Final):
                self.print_loop_part(node)
            elif isinstance(node, ir.Gradient):
                self.print_gradient(node, outputs.get(node, [node.name]))
            elif isinstance(node, Input) and node.elements is not None:
                text = f"graph.constant {symbol(node.name)} = {dense(node.elements)}"
                self.lines.append(f"{text} {loc(node.location)}")
            if node in self.chains:
                self.chains[node].is_indexed |= node.is_indexed
                for name in outputs.get(node, ()):
                    self.realize(node, name, self.checks.get(None, ()))
            self.lines += self.later
            self.later.clear()

        for chain in {id(chain): chain for chain in self.chains.values()}.values():
            if chain.is_indexed and chain.shape:
                extents = (
                    f"#graph.extent<{self.sizes.extent(e)}>" for e in chain.shape
                )
                shape = f"attributes {{graph.shape = [{', '.join(extents)}]}} {{"
                self.lines[chain.start] = self.lines[chain.start][:-1] + shape


def print_graph(
    traced: Traced,
    sizes: Sizes,
    fastmath: bool,
    estimates: Sequence[Sequence[int]] | None,
) -> Printed:
    """With `estimates`, the text is for the tools, and holds its variables.

    Otherwise variables are fed, and their new values fetched, after all others.
    """
    printer = _Printer(traced, sizes)
    lines = printer.lines
    for number, node in enumerate(traced.arguments):
        type = printer.get_type(node)
        hint = (
            f" estimate {list(estimates[number])}"
            if estimates and estimates[number]
            else ""
        )
        hint = hint if "?" in type or node.rank == 0 else ""
        lines.append(
            f"graph.placeholder {symbol(node.name)} : {type}{hint} {loc(node.location)}"
        )

    outputs: dict[Node, list[str]] = {}
    fetches = list(traced.results)
    for name, result in traced.results.items():
        outputs.setdefault(result, []).append(name)
    assigns = []
    for variable, (old, new) in traced.trace.state.items():
        declared = f"{symbol(old.name)} : {printer.get_type(old)}"
        if estimates is None:
            lines.append(f"graph.placeholder {declared}")
        else:
            lines.append(
                f"graph.variable {declared} {{graph.preset = {dense(np.asarray(variable._elements))}}}"
            )
        if new is old:
            continue
        name = printer.take_name(f"{old.name}_value")
        outputs.setdefault(new, []).append(name)
        if estimates is None:
            fetches.append(name)
        else:
            assigns.append(symbol(printer.take_name(f"{old.name}_assign")))
            lines.append(
                f"graph.assign {assigns[-1]}({symbol(old.name)}, {symbol(name)})"
            )
    printer.print_nodes(outputs)

    if assigns:
        fetches.append(printer.take_name("assigns"))
        lines.append(f"graph.group {symbol(fetches[-1])} after [{', '.join(assigns)}]")
    feeds = ", ".join(symbol(node.name) for node in traced.arguments)
    lines.append(
        f"graph.entry @run feeds [{feeds}] fetches [{', '.join(map(symbol, fetches))}]"
    )
    head = f"graph.def {symbol(traced.name)}{' fastmath<fast>' * fastmath} {{"
    text = "\n  ".join([head, *lines]) + f"\n}} {loc(traced.location)}\n"
    return Printed(text, printer.stages, fetches)
