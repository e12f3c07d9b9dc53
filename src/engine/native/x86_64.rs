//! The few x86-64 instructions that the native code is made of. All but one operand of each is a register.
//!
//! Straight code runs once in a scan, so its speed is that of fetching it, and the shortest encoding wins.

use crate::circuit::{Comparison, Node, Op};
use crate::engine::Slot;
use crate::engine::batch::Batch;
use crate::engine::operands::Operands;
use crate::value::Repr;

/// Registers, by their numbers in an instruction. AX holds the result, and DI the start of the memory.
const AX: u8 = 0;
const CX: u8 = 1;
const DX: u8 = 2;
const SI: u8 = 6;
const DI: u8 = 7;

/// The prefix for 64-bit operands.
const WIDE: u8 = 0x48;
const STORE: u8 = 0x88;
const CMP: u8 = 0x3a;

pub fn knows(Node { op, repr }: Node) -> bool {
    match op {
        Op::Copy | Op::Select | Op::Not | Op::And | Op::Or | Op::Xor | Op::Add | Op::Sub | Op::Mul => true,
        Op::Min | Op::Max | Op::Compare(..) | Op::MarkGood => true,
        Op::Convert(from) => !from.is_real() && !repr.is_real(),
        _ => false,
    }
}

pub struct Assembler {
    code: Vec<u8>,
    memory_bytes: usize,
    /// The slots that SI and DX point at. They follow the results, so that recent ones take a one-byte offset.
    windows: [Option<Slot>; 2],
    /// The slot whose value is in the low bytes of AX.
    held: Option<(Slot, Repr)>,
}

impl Assembler {
    pub fn new(memory_bytes: usize) -> Self {
        Self { code: Vec::new(), memory_bytes, windows: [None; 2], held: None }
    }

    pub fn code(&self) -> &[u8] {
        &self.code
    }

    /// Adds code that runs `batches`. For each it gives the offset of an `extern "sysv64" fn(memory: *mut u8)` that runs
    /// that batch and all after it.
    pub fn function(&mut self, batches: &[Batch]) -> Vec<usize> {
        (self.windows, self.held) = ([None; 2], None);
        let mut starts = Vec::with_capacity(batches.len());
        for batch in batches {
            starts.push((self.code.len(), self.windows, self.held));
            let Operands::Scattered(slots) = &batch.operands else { unreachable!("only these suit native code") };
            for (lane, operands) in slots.chunks(batch.arity).enumerate() {
                self.move_windows_to(batch.result(lane));
                self.operation(batch.node, operands, batch.result(lane));
            }
        }
        self.emit(&[0xc3]); // ret
        starts.into_iter().map(|(start, windows, held)| self.entry(start, windows, held)).collect()
    }

    /// A way in to the code at `start`, which first gives the registers what that code takes them to hold.
    fn entry(&mut self, start: usize, windows: [Option<Slot>; 2], held: Option<(Slot, Repr)>) -> usize {
        if windows == [None; 2] && held.is_none() {
            return start;
        }
        let entry = self.code.len();
        for (register, window) in [SI, DX].into_iter().zip(windows) {
            if let Some(centre) = window {
                self.emit(&[WIDE, 0x8d, 0x80 | register << 3 | DI]); // lea register, [rdi + centre]
                self.emit(&centre.to_le_bytes());
            }
        }
        self.windows = windows;
        if let Some((slot, repr)) = held {
            self.load(AX, repr, slot, false);
        }
        let back = start as i32 - (self.code.len() + 5) as i32;
        self.emit(&[0xe9]); // jmp
        self.emit(&back.to_le_bytes());
        entry
    }

    fn operation(&mut self, Node { op, repr }: Node, operands: &[Slot], result: Slot) {
        match op {
            Op::Compare(comparison, of) => self.compare(comparison, of, [operands[0], operands[1]]),
            Op::Add | Op::Sub | Op::Mul | Op::Min | Op::Max if repr.is_real() => {
                return self.real(op, repr, operands, result);
            }
            Op::Min | Op::Max => self.extreme(op, repr, operands),
            Op::Select => {
                self.load_bits(repr, operands[1]);
                self.load(CX, repr, operands[2], false);
                self.access(&[0xf6], 0, operands[0], 1); // test byte [condition], 1
                self.emit(&[1]);
                self.between_registers(repr, &[0x0f, 0x45], AX, CX); // cmovne
            }
            Op::Convert(from) if repr == Repr::Bool => {
                self.load(AX, from, operands[0], false);
                self.between_registers(from, &[0x85], AX, AX); // test
                self.emit(&[0x0f, 0x95, 0xc0]); // setne al
            }
            Op::Convert(from) => self.load(AX, from, operands[0], repr.bytes() == 8),
            _ => {
                self.load_bits(repr, operands[0]);
                operands[1..].iter().for_each(|operand| self.combine(op, repr, *operand));
                match op {
                    Op::Not if repr == Repr::Bool => self.emit(&[0x34, 1]), // xor al, 1
                    Op::Not => self.between_registers(repr, &[0xf7], 2, AX),
                    _ => {}
                }
            }
        }
        self.sized(STORE, repr, result);
        self.held = Some((result, repr));
    }

    fn combine(&mut self, op: Op, repr: Repr, operand: Slot) {
        match op {
            Op::Add => self.sized(0x02, repr, operand),
            Op::Or => self.sized(0x0a, repr, operand),
            Op::And => self.sized(0x22, repr, operand),
            Op::Sub => self.sized(0x2a, repr, operand),
            Op::Xor => self.sized(0x32, repr, operand),
            _ => {
                self.load(CX, repr, operand, false);
                self.between_registers(repr, &[0x0f, 0xaf], AX, CX); // imul
            }
        }
    }

    fn extreme(&mut self, op: Op, repr: Repr, operands: &[Slot]) {
        let (greater, less) = if repr.is_signed() { (0x4f, 0x4c) } else { (0x47, 0x42) };
        self.load(AX, repr, operands[0], false);
        for operand in &operands[1..] {
            self.load(CX, repr, *operand, false);
            self.between_registers(repr, &[CMP + 1], AX, CX);
            self.between_registers(repr, &[0x0f, if op == Op::Min { greater } else { less }], AX, CX); // cmov
        }
    }

    fn compare(&mut self, comparison: Comparison, of: Repr, [left, right]: [Slot; 2]) {
        let (predicate, signed, unsigned) = match comparison {
            Comparison::Equal => (0, 0x94, 0x94),
            Comparison::Unequal => (4, 0x95, 0x95),
            Comparison::Less => (1, 0x9c, 0x92),
            Comparison::AtMost => (2, 0x9e, 0x96),
        };
        if of.is_real() {
            self.scalar(0x10, of, 0, left); // movss or movsd
            self.scalar(0xc2, of, 0, right); // cmpss or cmpsd
            self.emit(&[predicate, 0x66, 0x0f, 0x7e, 0xc0, 0x24, 1]); // movd eax, xmm0; and al, 1
        } else {
            self.load_bits(of, left);
            self.sized(CMP, of, right);
            self.emit(&[0x0f, if of.is_signed() { signed } else { unsigned }, 0xc0]); // set al
        }
    }

    fn real(&mut self, op: Op, repr: Repr, operands: &[Slot], result: Slot) {
        self.scalar(0x10, repr, 0, operands[0]); // movss or movsd
        for operand in operands[1..].iter().copied() {
            match op {
                Op::Add => self.scalar(0x58, repr, 0, operand),
                Op::Mul => self.scalar(0x59, repr, 0, operand),
                Op::Sub => self.scalar(0x5c, repr, 0, operand),
                // On a tie or a NaN the instruction gives its second operand, and the rule is to keep the earlier.
                _ => {
                    self.scalar(0x10, repr, 1, operand);
                    let opcode = if op == Op::Min { 0x5d } else { 0x5f };
                    self.emit(&[scalar_prefix(repr), 0x0f, opcode, 0xc8, 0x0f, 0x28, 0xc1]); // xmm1, xmm0; movaps back
                }
            }
        }
        self.scalar(0x11, repr, 0, result);
    }

    /// Into AX, for an instruction that looks at no more than the value's own bytes.
    fn load_bits(&mut self, repr: Repr, slot: Slot) {
        if self.held != Some((slot, repr)) {
            self.load(AX, repr, slot, false);
        }
    }

    /// Extends the value to 32 bits, or to 64.
    fn load(&mut self, register: u8, repr: Repr, slot: Slot, is_wide: bool) {
        let opcode: &[u8] = match (repr, repr.bytes()) {
            (_, 8) => &[WIDE, 0x8b],
            (Repr::I32, _) if is_wide => &[WIDE, 0x63],
            (Repr::I16, _) => &[WIDE, 0x0f, 0xbf][usize::from(!is_wide)..],
            (Repr::I8, _) => &[WIDE, 0x0f, 0xbe][usize::from(!is_wide)..],
            (_, 4) => &[0x8b],
            (_, 2) => &[0x0f, 0xb7],
            _ => &[0x0f, 0xb6],
        };
        self.access(opcode, register, slot, repr.bytes());
    }

    /// An instruction on AX and a slot, in the slot's size. `opcode` is that for bytes.
    fn sized(&mut self, opcode: u8, repr: Repr, slot: Slot) {
        match repr.bytes() {
            1 => self.access(&[opcode], AX, slot, 1),
            2 => self.access(&[0x66, opcode + 1], AX, slot, 2),
            4 => self.access(&[opcode + 1], AX, slot, 4),
            _ => self.access(&[WIDE, opcode + 1], AX, slot, 8),
        }
    }

    fn scalar(&mut self, opcode: u8, repr: Repr, register: u8, slot: Slot) {
        self.access(&[scalar_prefix(repr), 0x0f, opcode], register, slot, repr.bytes());
    }

    fn between_registers(&mut self, repr: Repr, opcode: &[u8], first: u8, second: u8) {
        self.code.extend((repr.bytes() == 8).then_some(WIDE));
        self.emit(opcode);
        self.emit(&[0xc0 | first << 3 | second]);
    }

    /// Every instruction that touches memory comes through here, and calling the code is safe because of this check.
    fn access(&mut self, opcode: &[u8], register: u8, slot: Slot, bytes: usize) {
        assert!(slot as usize + bytes <= self.memory_bytes);
        self.emit(opcode);
        match [SI, DX].into_iter().zip(self.windows).find_map(|(base, window)| Some((base, near(window?, slot)?))) {
            Some((base, offset)) => self.emit(&[0x40 | register << 3 | base, offset as u8]),
            None => {
                self.emit(&[0x80 | register << 3 | DI]);
                self.emit(&slot.to_le_bytes());
            }
        }
    }

    fn move_windows_to(&mut self, slot: Slot) {
        if self.windows[0].and_then(|window| near(window, slot)).is_none() {
            let centre = slot + 128;
            self.emit(&[WIDE, 0x89, 0xf2, WIDE, 0x8d, 0xb7]); // mov rdx, rsi; lea rsi, [rdi + centre]
            self.emit(&centre.to_le_bytes());
            self.windows = [Some(centre), self.windows[0]];
        }
    }

    fn emit(&mut self, bytes: &[u8]) {
        self.code.extend_from_slice(bytes);
    }
}

fn near(window: Slot, slot: Slot) -> Option<i8> {
    i8::try_from(i64::from(slot) - i64::from(window)).ok()
}

fn scalar_prefix(repr: Repr) -> u8 {
    if repr == Repr::F32 { 0xf3 } else { 0xf2 }
}
