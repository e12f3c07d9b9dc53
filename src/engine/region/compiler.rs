//! From the values in a loop to its program.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{Instruction, Loop, Program, Register, RelativeNode, renamed};
use super::shared::SharedProgram;
use crate::circuit::{Dataflow, NodeId, Op, Scope};
use crate::engine::arrays::{Arrays, FEWEST_ELEMENTS, Version};
use crate::engine::values::{ValueId, Values};
use crate::value::{Bits, Repr};

pub struct CompiledLoop {
    pub program: Arc<SharedProgram>,
    /// The values that it reads from outside, each with its register.
    pub inputs: Vec<(ValueId, Register)>,
    /// Those that it carries, in the order of their registers.
    pub outputs: Vec<(ValueId, Register)>,
}

/// Compiles the outermost loops, and gives each its operands. `loops` has those of each scope, in order.
pub fn compile(
    flow: &Dataflow,
    loops: &FxHashMap<Scope, Vec<NodeId>>,
    values: &mut Values,
    arrays: &mut Arrays,
) -> FxHashMap<ValueId, CompiledLoop> {
    let (mut compiled, mut programs) = (FxHashMap::default(), FxHashSet::<Arc<SharedProgram>>::default());
    for outermost in loops.get(&None).into_iter().flatten().copied() {
        let mut compiler = Compiler { flow, loops, values, arrays, outermost, code: Code::default() };
        compiler.code.bodies.push((None, Vec::new()));
        let main = compiler.compile_loop(outermost);
        let Code { reprs, is_element, constants, carried, inputs, mut bodies, registers, .. } = compiler.code;
        let start = bodies.remove(0).1;
        let program =
            Arc::new(SharedProgram::new(Program { reprs, is_element, constants, carried, start, outermost: main }));
        let program = programs.get(&program).cloned().unwrap_or(program);
        programs.insert(program.clone());

        let carried = flow.loop_at(outermost).carried.iter().map(|id| values.of_node[*id as usize]);
        let mut outputs: Vec<_> = carried.map(|value| (value, registers[&value])).collect();
        outputs.sort_by_key(|(_, register)| *register);
        let value = values.of_node[outermost as usize];
        values.set_operands(value, &inputs.iter().map(|(input, _)| *input).chain([Values::CLOCK]).collect::<Vec<_>>());
        compiled.insert(value, CompiledLoop { program, inputs, outputs });
    }
    compiled
}

struct Compiler<'c, 'a> {
    flow: &'c Dataflow,
    loops: &'c FxHashMap<Scope, Vec<NodeId>>,
    values: &'c mut Values,
    arrays: &'c mut Arrays<'a>,
    outermost: NodeId,
    code: Code,
}

#[derive(Default)]
struct Code {
    reprs: Vec<Repr>,
    is_element: Vec<bool>,
    constants: Vec<(Register, Bits)>,
    carried: Vec<(RelativeNode, Register)>,
    inputs: Vec<(ValueId, Register)>,
    /// The instructions so far of each loop that is being compiled, after those that start the outermost.
    bodies: Vec<(Scope, Vec<Instruction>)>,
    registers: FxHashMap<ValueId, Register>,
    /// Where each array from outside starts.
    tables: FxHashMap<Rc<[ValueId]>, Register>,
}

/// What a loop carries in one piece: a single value, or an array.
struct Carried {
    nodes: Vec<NodeId>,
    registers: Range<Register>,
}

impl Compiler<'_, '_> {
    fn compile_loop(&mut self, id: NodeId) -> Loop {
        let (flow, carried) = (self.flow, self.carried_by(id));
        for each in &carried {
            let initial = self.version(each, |node| flow.operand(node, 1));
            let assignment = self.assignment(each, &initial);
            self.body().extend(assignment);
        }
        self.code.bodies.push((Some(id), Vec::new()));
        for inner in self.loops.get(&Some(id)).into_iter().flatten() {
            let inner = self.compile_loop(*inner);
            self.body().push(Instruction::Loop(inner));
        }
        for check in flow.loop_at(id).checks.iter().copied() {
            let (failed, node) = (self.register_of_node(check), RelativeNode::new(check, self.outermost));
            self.body().push(Instruction::Check { failed, node });
        }
        let mut assignments = Vec::new();
        for each in &carried {
            let next =
                self.version(each, |node| if let Op::Carried { next } = flow.node(node).op { next } else { node });
            assignments.extend(self.assignment(each, &next));
        }
        let own = carried[0].registers.start..carried[carried.len() - 1].registers.end;
        assignments.iter_mut().for_each(|assignment| self.set_sources_aside(assignment, &own));
        self.body().extend(assignments);

        let mut body = self.code.bodies.pop().map(|(_, body)| body).unwrap_or_default();
        carried.iter().filter(|each| each.nodes.len() > 1).for_each(|array| self.lend(&array.registers, &mut body));
        let Op::Loop { running } = flow.node(id).op else { unreachable!("it is in the list of loops") };
        Loop { node: RelativeNode::new(id, self.outermost), running: self.register_of_node(running), body }
    }

    /// They have registers in a row.
    fn carried_by(&mut self, id: NodeId) -> Vec<Carried> {
        let mut all = Vec::new();
        for first in self.flow.loop_at(id).carried.iter().copied() {
            let nodes = match self.arrays.holding(first).map(|array| &self.flow.arrays[array]) {
                Some(array) if array[0] != first => continue,
                Some(array) => array.clone(),
                None => vec![first],
            };
            let registers = self.allocate(self.flow.node(first).repr, nodes.len(), nodes.len() > 1);
            for (node, register) in nodes.iter().zip(registers.clone()) {
                self.code.registers.insert(self.values.of_node[*node as usize], register);
                self.code.carried.push((RelativeNode::new(*node, self.outermost), register));
            }
            all.push(Carried { nodes, registers });
        }
        all
    }

    fn version(&mut self, carried: &Carried, source: impl Fn(NodeId) -> NodeId) -> Rc<Version> {
        let sources: Vec<_> = carried.nodes.iter().map(|node| self.values.of_node[source(*node) as usize]).collect();
        match sources.len() {
            1 => Rc::new(Version { base: sources.into(), writes: Vec::new() }),
            _ => self.arrays.version(self.values, sources),
        }
    }

    /// Works out all that it needs, and gives the instructions that are left.
    fn assignment(&mut self, Carried { registers, .. }: &Carried, version: &Version) -> Vec<Instruction> {
        let mut instructions = Vec::new();
        let is_first = self.code.bodies.len() == 1;
        if is_first && registers.len() > 1 {
            self.code.inputs.extend(version.base.iter().copied().zip(registers.clone()));
        } else if let Some(from) = self.array_of(&version.base) {
            instructions.extend((from != *registers).then_some(Instruction::Move { from, to: registers.start }));
        } else {
            for (value, to) in version.base.iter().zip(registers.clone()) {
                let from = self.register(*value);
                instructions.extend((from != to).then_some(Instruction::Move { from: from..from + 1, to }));
            }
        }
        for write in &version.writes {
            let [position, value] = [write.position, write.value].map(|value| self.register(value));
            instructions.push(Instruction::Store { array: registers.clone(), position, value });
        }
        instructions
    }

    /// All that a loop carries changes at once, so what an assignment reads among `own` is copied before any.
    fn set_sources_aside(&mut self, assignment: &mut Instruction, own: &Range<Register>) {
        let mut aside = |from: Range<Register>| {
            if !own.contains(&from.start) {
                return from;
            }
            let copy = self.allocate(self.code.reprs[from.start as usize], from.len(), from.len() > 1);
            self.body().push(Instruction::Move { from, to: copy.start });
            copy
        };
        match assignment {
            Instruction::Move { from, .. } => *from = aside(from.clone()),
            Instruction::Store { position, value, .. } => {
                [position, value].into_iter().for_each(|it| *it = aside(*it..*it + 1).start);
            }
            _ => {}
        }
    }

    /// Lets an inner loop work on `array` itself, where it would take a copy that then replaces it.
    fn lend(&mut self, array: &Range<Register>, body: &mut Vec<Instruction>) {
        let is_whole_move = |instruction: &Instruction| match instruction {
            Instruction::Move { from, to } if from.len() == array.len() => Some((from.clone(), *to)),
            _ => None,
        };
        loop {
            let is_back = |it: &Instruction| is_whole_move(it).is_some_and(|(_, to)| to == array.start);
            let Some(back) = body.iter().rposition(is_back) else { return };
            let Some((copy, _)) = is_whole_move(&body[back]) else { return };
            let is_filling = |it: &Instruction| is_whole_move(it).is_some_and(|(_, to)| to == copy.start);
            let Some(filling) = body[..back].iter().rposition(is_filling) else { return };
            let is_clear = !body[filling + 1..back].iter().any(|between| between.touches(array))
                && !body[back + 1..].iter().any(|later| later.touches(&copy));
            if !is_clear {
                return;
            }
            body.remove(back);
            body[filling..].iter_mut().for_each(|instruction| instruction.rename(&copy, array.start));
            body.retain(|it| !matches!(it, Instruction::Move { from, to } if from.start == *to));
            self.code.carried.iter_mut().for_each(|(_, register)| *register = renamed(*register, &copy, array.start));
        }
    }

    /// Registers in a row that hold these values, if they are an array that is there already or comes from outside.
    fn array_of(&mut self, elements: &[ValueId]) -> Option<Range<Register>> {
        let count = Some(elements.len()).filter(|count| *count >= FEWEST_ELEMENTS)?;
        if elements.iter().all(|element| self.scope(*element).is_none()) {
            let start = self.code.tables.get(elements).copied().unwrap_or_else(|| {
                let table = self.allocate(self.values.get(elements[0]).node().repr, count, true);
                self.code.inputs.extend(elements.iter().copied().zip(table.clone()));
                *self.code.tables.entry(elements.into()).or_insert(table.start)
            });
            return Some(start..start + count as Register);
        }
        let start = *self.code.registers.get(&elements[0])?;
        let array = |value: &ValueId| self.arrays.holding(self.values.get(*value).node_id);
        let is_in_row = elements.iter().zip(start..).all(|(element, at)| self.code.registers.get(element) == Some(&at));
        let is_one = array(&elements[0]).is_some() && array(&elements[0]) == array(&elements[count - 1]);
        (is_in_row && is_one).then_some(start..start + count as Register)
    }

    /// The loop that works a value out, or none if it is there before the outermost starts.
    fn scope(&self, value: ValueId) -> Scope {
        let it = self.values.get(value);
        let scope = self.flow.scope(it.node_id).filter(|_| !self.values.operands(value).is_empty())?;
        (scope == self.outermost || self.flow.scope(scope).is_some()).then_some(scope)
    }

    fn register_of_node(&mut self, node: NodeId) -> Register {
        self.register(self.values.of_node[node as usize])
    }

    /// Adds what it takes to have a value, each instruction to the body of its own loop.
    fn register(&mut self, wanted: ValueId) -> Register {
        let mut due = vec![wanted];
        while let Some(value) = due.pop() {
            if self.code.registers.contains_key(&value) {
                continue;
            }
            let (node, scope) = (self.values.get(value).node(), self.scope(value));
            let mut operands = if scope.is_some() { self.values.operands(value).to_vec() } else { Vec::new() };
            let array = operands.get(1..).filter(|_| node.op == Op::Pick).and_then(|items| self.array_of(items));
            operands.truncate(if array.is_some() { 1 } else { usize::MAX });
            let Some(operands) =
                operands.iter().map(|it| self.code.registers.get(it).copied()).collect::<Option<Vec<_>>>()
            else {
                due.push(value);
                due.extend(operands.into_iter().rev());
                continue;
            };
            let result = self.allocate(node.repr, 1, false).start;
            self.code.registers.insert(value, result);
            let instruction = match (node.op, array) {
                (Op::Constant(bits), _) => {
                    self.code.constants.push((result, bits));
                    continue;
                }
                _ if scope.is_none() => {
                    self.code.inputs.push((value, result));
                    continue;
                }
                (_, Some(array)) => Instruction::Load { array, position: operands[0], result },
                _ => Instruction::Compute { node, operands: operands.into(), result },
            };
            let body = self.code.bodies.iter_mut().find(|(own, _)| *own == scope);
            body.expect("only what a loop carries is read from outside it").1.push(instruction);
        }
        self.code.registers[&wanted]
    }

    fn allocate(&mut self, repr: Repr, count: usize, is_array: bool) -> Range<Register> {
        let start = self.code.reprs.len();
        self.code.reprs.resize(start + count, repr);
        self.code.is_element.resize(start + count, is_array);
        start as Register..(start + count) as Register
    }

    fn body(&mut self) -> &mut Vec<Instruction> {
        let innermost = self.code.bodies.len() - 1;
        &mut self.code.bodies[innermost].1
    }
}
