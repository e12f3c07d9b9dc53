//! From a loop's instructions to those of Cranelift.
//!
//! Arrays stay in the frame, and all else goes to the processor's registers. A pass works out both sides of each
//! choice, so a value that is bad may just not be chosen: it has a flag beside it until it would be kept.

use std::ops::Range;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block, Function, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::FxHashMap;

use super::arithmetic::{Arithmetic, Computed, from_bits, to_bits, type_of};
use super::program::{Instruction, Loop, Program, Register};
use crate::circuit::{LoopEnding, Node, Sample, step};
use crate::limits;
use crate::value::Bits;

/// What the code returns in place of a [`LoopEnding`].
pub const GAVE_UP: Bits = Bits::MAX;
/// A longer copy is a call.
const MOST_COPIED_INLINE: usize = 16;

/// The places in the frame after the program's registers.
pub struct Scratch {
    pub passes: usize,
    /// Where an access goes that is out of range.
    nowhere: usize,
    /// Where those of [`by_definition`] start.
    operands: usize,
    pub end: usize,
}

struct Translation<'a> {
    b: FunctionBuilder<'a>,
    program: &'a Program,
    config: TargetFrontendConfig,
    scratch: Scratch,
    frame: Value,
    passes: Variable,
    constants: FxHashMap<Register, Bits>,
    results: FxHashMap<Register, Computed>,
    /// The single values that are moved to.
    variables: FxHashMap<Register, Variable>,
    give_up: Block,
    /// The loops around the present instruction, each as what blames it and the passes before it began.
    open: Vec<(Bits, Value)>,
}

impl Scratch {
    pub fn of(program: &Program) -> Self {
        fn most_operands(instruction: &Instruction) -> usize {
            match instruction {
                Instruction::Compute { operands, .. } => operands.len(),
                Instruction::Loop(inner) => inner.body.iter().map(most_operands).max().unwrap_or(0),
                _ => 0,
            }
        }
        let (passes, most) = (program.reprs.len(), program.outermost.body.iter().map(most_operands).max());
        Self { passes, nowhere: passes + 1, operands: passes + 2, end: passes + 2 + most.unwrap_or(0) }
    }
}

/// Makes an `extern "C" fn(frame: *mut Bits) -> Bits` that starts and runs the outermost loop.
pub fn translate(program: &Program, function: &mut Function, config: TargetFrontendConfig) {
    function.signature.params.push(AbiParam::new(config.pointer_type()));
    function.signature.returns.push(AbiParam::new(I64));
    let mut context = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(function, &mut context);
    let (entry, give_up, passes) = (b.create_block(), b.create_block(), b.declare_var(I64));
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    let (frame, none) = (b.block_params(entry)[0], b.ins().iconst(I64, 0));
    b.def_var(passes, none);
    let (scratch, constants) = (Scratch::of(program), program.constants.iter().copied().collect());
    let (results, variables, open) = Default::default();
    let mut it =
        Translation { b, program, config, scratch, frame, passes, constants, results, variables, give_up, open };

    program.start.iter().for_each(|instruction| it.instruction(instruction));
    let mut outputs: Vec<_> = it.variables.keys().copied().collect();
    outputs.sort_unstable();
    it.repeat(&program.outermost);
    for register in outputs {
        let value = it.read(register).value;
        it.store(register, value, it.frame, register as usize);
    }
    let done = it.b.ins().iconst(I64, 0);
    it.end_with(done);
    it.b.switch_to_block(give_up);
    it.b.set_cold_block(give_up);
    let gave_up = it.b.ins().iconst(I64, GAVE_UP as i64);
    it.b.ins().return_(&[gave_up]);
    it.b.seal_all_blocks();
    it.b.finalize(config);
}

impl Translation<'_> {
    fn repeat(&mut self, Loop { node, running, body }: &Loop) {
        let [head, counted, pass, watchdog, after] = [(); 5].map(|()| self.b.create_block());
        let before = self.b.use_var(self.passes);
        self.open.push((LoopEnding::Watchdog(node.within(0)).bits(0), before));
        self.b.ins().jump(head, []);
        self.b.switch_to_block(head);
        let running = self.read(*running).value;
        self.b.ins().brif(running, counted, [], after, []);

        self.b.switch_to_block(counted);
        let passes = self.b.use_var(self.passes);
        let is_spent = self.b.ins().icmp_imm_s(IntCC::Equal, passes, limits::PASSES as i64);
        self.b.ins().brif(is_spent, watchdog, [], pass, []);
        self.b.switch_to_block(watchdog);
        self.b.set_cold_block(watchdog);
        let mut blamed = self.b.ins().iconst(I64, 0);
        for (ending, before) in self.open.clone() {
            let had_most = self.b.ins().icmp_imm_s(IntCC::UnsignedLessThan, before, limits::PASSES as i64 / 2);
            let ending = self.b.ins().iconst(I64, ending as i64);
            blamed = self.b.ins().select(had_most, ending, blamed);
        }
        self.end_with(blamed);

        self.b.switch_to_block(pass);
        let passes = self.b.ins().iadd_imm_s(passes, 1);
        self.b.def_var(self.passes, passes);
        body.iter().for_each(|instruction| self.instruction(instruction));
        self.b.ins().jump(head, []);
        self.b.switch_to_block(after);
        self.open.pop();
    }

    fn end_with(&mut self, ending: Value) {
        let passes = self.b.use_var(self.passes);
        self.b.ins().store(MemFlagsData::trusted(), passes, self.frame, offset(self.scratch.passes));
        self.b.ins().return_(&[ending]);
    }

    fn instruction(&mut self, instruction: &Instruction) {
        match instruction {
            Instruction::Compute { node, operands, result } => {
                let operands: Vec<_> = operands.iter().map(|operand| self.read(*operand)).collect();
                let known = Arithmetic(&mut self.b).compute(*node, &operands);
                let computed = known.unwrap_or_else(|| self.call_definition(node, &operands));
                self.results.insert(*result, computed);
            }
            Instruction::Load { array, position, result } => {
                let position = self.read(*position);
                let (address, fits) = self.element(array, position.value);
                let found = self.load(*result, address, array.start as usize, MemFlagsData::trusted());
                let value = Arithmetic(&mut self.b).zero_unless(fits, found);
                let misses = self.b.ins().bxor_imm_u(fits, 1);
                let is_bad = Arithmetic(&mut self.b).any([position.is_bad, Some(misses)]);
                self.results.insert(*result, Computed { value, is_bad, constant: None });
            }
            Instruction::Store { array, position, value } => {
                let (position, new) = (self.read(*position), self.read(*value));
                let (address, fits) = self.element(array, position.value);
                let keeps_bad = new.is_bad.map(|is_bad| self.b.ins().band(is_bad, fits));
                let is_bad = Arithmetic(&mut self.b).any([position.is_bad, keeps_bad]);
                self.give_up_if(is_bad);
                self.store(*value, new.value, address, array.start as usize);
            }
            Instruction::Move { from, to } if from.len() > MOST_COPIED_INLINE => {
                let [source, target] =
                    [from.start, *to].map(|it| self.b.ins().iadd_imm_s(self.frame, 8 * i64::from(it)));
                let count = self.b.ins().iconst(self.config.pointer_type(), from.len() as i64);
                self.call(copy as *const (), [source, target, count]);
            }
            Instruction::Move { from, to } => from.clone().zip(*to..).for_each(|(from, to)| self.assign(from, to)),
            Instruction::Check { failed, .. } => {
                let failed = self.read(*failed).value;
                self.give_up_if(Some(failed));
            }
            Instruction::Loop(inner) => self.repeat(inner),
        }
    }

    fn assign(&mut self, from: Register, to: Register) {
        let Computed { value, is_bad, .. } = self.read(from);
        self.give_up_if(is_bad);
        if self.program.is_element[to as usize] {
            return self.store(to, value, self.frame, to as usize);
        }
        let ty = type_of(self.program.reprs[to as usize]);
        let variable = *self.variables.entry(to).or_insert_with(|| self.b.declare_var(ty));
        self.b.def_var(variable, value);
    }

    fn read(&mut self, register: Register) -> Computed {
        let (repr, constant) = (self.program.reprs[register as usize], self.constants.get(&register).copied());
        let value = match (self.results.get(&register), self.variables.get(&register), constant) {
            (Some(result), ..) => return *result,
            (_, Some(variable), _) => self.b.use_var(*variable),
            (.., Some(bits)) => {
                let bits = self.b.ins().iconst(I64, bits as i64);
                from_bits(&mut self.b, repr, bits)
            }
            _ if self.program.is_element[register as usize] => {
                self.load(register, self.frame, register as usize, MemFlagsData::trusted())
            }
            _ => self.load(
                register,
                self.frame,
                register as usize,
                MemFlagsData::trusted().with_readonly().with_can_move(),
            ),
        };
        Computed { value, is_bad: None, constant }
    }

    /// An address from which the array's start leads to the element, or to nowhere, and whether it is the element.
    fn element(&mut self, array: &Range<Register>, position: Value) -> (Value, Value) {
        let fits = self.b.ins().icmp_imm_s(IntCC::UnsignedLessThan, position, array.len() as i64);
        let nowhere = self.b.ins().iconst(I64, (self.scratch.nowhere - array.start as usize) as i64);
        let position = self.b.ins().select(fits, position, nowhere);
        let bytes = self.b.ins().ishl_imm_u(position, 3);
        (self.b.ins().iadd(self.frame, bytes), fits)
    }

    /// `like` is a register of the same representation.
    fn load(&mut self, like: Register, address: Value, place: usize, flags: MemFlagsData) -> Value {
        let bits = self.b.ins().load(I64, flags, address, offset(place));
        from_bits(&mut self.b, self.program.reprs[like as usize], bits)
    }

    fn store(&mut self, like: Register, value: Value, address: Value, place: usize) {
        let bits = to_bits(&mut self.b, self.program.reprs[like as usize], value);
        self.b.ins().store(MemFlagsData::trusted(), bits, address, offset(place));
    }

    fn give_up_if(&mut self, condition: Option<Value>) {
        if let Some(condition) = condition {
            let rest = self.b.create_block();
            self.b.ins().brif(condition, self.give_up, [], rest, []);
            self.b.switch_to_block(rest);
        }
    }

    /// For a rare operation, whose result is bad if any operand is.
    fn call_definition(&mut self, node: &Node, operands: &[Computed]) -> Computed {
        let (first, flags, pointer) = (self.scratch.operands, MemFlagsData::trusted(), self.config.pointer_type());
        for (position, operand) in operands.iter().enumerate() {
            let bits = to_bits(&mut self.b, node.operand_repr(position), operand.value);
            self.b.ins().store(flags, bits, self.frame, offset(first + position));
        }
        let [definition, count] =
            [std::ptr::from_ref(node) as usize, operands.len()].map(|it| self.b.ins().iconst(pointer, it as i64));
        let start = self.b.ins().iadd_imm_s(self.frame, offset(first) as i64);
        let failed = self.call(by_definition as *const (), [definition, start, count]);
        let (failed, bits) = (
            self.b.ins().icmp_imm_s(IntCC::NotEqual, failed, 0),
            self.b.ins().load(I64, flags, self.frame, offset(first)),
        );
        let is_bad = Arithmetic(&mut self.b).any(operands.iter().map(|operand| operand.is_bad).chain([Some(failed)]));
        Computed { value: from_bits(&mut self.b, node.repr, bits), is_bad, constant: None }
    }

    /// Each argument, and the result, is as wide as a pointer.
    fn call(&mut self, function: *const (), arguments: [Value; 3]) -> Value {
        let (word, mut signature) = (self.config.pointer_type(), Signature::new(self.config.default_call_conv));
        (signature.params, signature.returns) = (vec![AbiParam::new(word); 3], vec![AbiParam::new(word)]);
        let (signature, function) = (self.b.import_signature(signature), self.b.ins().iconst(word, function as i64));
        let call = self.b.ins().call_indirect(signature, function, &arguments);
        self.b.inst_results(call)[0]
    }
}

fn offset(place: usize) -> i32 {
    (place * size_of::<Bits>()) as i32
}

/// Leaves the result in place of the first operand, and says whether it is bad.
///
/// # Safety
///
/// `operands` has to point at `count` values, at least one, that nothing else uses meanwhile.
unsafe extern "C" fn by_definition(node: &Node, operands: *mut Bits, count: usize) -> usize {
    // SAFETY: the caller has seen to that.
    let operands = unsafe { std::slice::from_raw_parts_mut(operands, count) };
    let result = step(*node, count, |position| Sample::good(operands[position]));
    operands[0] = result.bits;
    result.is_bad.into()
}

/// # Safety
///
/// Each has to point at `count` values.
unsafe extern "C" fn copy(from: *const Bits, to: *mut Bits, count: usize) -> usize {
    // SAFETY: the caller has seen to that.
    unsafe { std::ptr::copy(from, to, count) };
    count
}
