//! The common operations in Cranelift's instructions, each with the quality that `circuit::step` gives it.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};
use cranelift_frontend::FunctionBuilder;

use crate::circuit::{Comparison, Node, Op, Shift};
use crate::value::{Bits, Repr};

#[derive(Clone, Copy)]
pub struct Computed {
    pub value: Value,
    /// None if it is sure to be good.
    pub is_bad: Option<Value>,
    pub constant: Option<Bits>,
}

pub struct Arithmetic<'b, 'f>(pub &'b mut FunctionBuilder<'f>);

impl Arithmetic<'_, '_> {
    /// None for an operation that is left to its definition.
    pub fn compute(&mut self, Node { op, repr }: Node, operands: &[Computed]) -> Option<Computed> {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let (value, is_bad) = match op {
            Op::Select => self.select(first, operands[1], last),
            Op::Pick => self.pick(first, &operands[1..]),
            Op::MarkGood => (first.value, None),
            Op::IsBad(_) => (self.flag(first.is_bad), None),
            Op::MarkBad => (first.value, self.any([first.is_bad, last.is_bad, Some(last.value)])),
            Op::And | Op::Or if repr == Repr::Bool => self.logic(op, operands),
            _ => {
                let (value, failed) = match op {
                    Op::Div | Op::Mod if operands.len() == 2 => self.divide(op, repr, first.value, last)?,
                    Op::Convert(from) => self.convert(from, repr, first.value)?,
                    _ => (self.without_failure(op, repr, operands)?, None),
                };
                (value, self.any(operands.iter().map(|operand| operand.is_bad).chain([failed])))
            }
        };
        Some(Computed { value, is_bad, constant: None })
    }

    fn without_failure(&mut self, op: Op, repr: Repr, operands: &[Computed]) -> Option<Value> {
        let (first, last) = (operands[0].value, operands[operands.len() - 1].value);
        Some(match op {
            Op::Not if repr == Repr::Bool => self.0.ins().bxor_imm_u(first, 1),
            Op::Compare(comparison, of) => self.compare(comparison, of, first, last),
            Op::Neg | Op::Abs | Op::Add | Op::Sub | Op::Shift(_) if repr == Repr::Bool => return None,
            Op::Not => self.0.ins().bnot(first),
            Op::Neg if repr.is_real() => self.0.ins().fneg(first),
            Op::Neg => self.0.ins().ineg(first),
            Op::Abs if repr.is_real() => self.0.ins().fabs(first),
            Op::Abs if repr.is_signed() => self.0.ins().iabs(first),
            Op::Shift(direction) => self.shift(direction, repr, first, last),
            _ => operands[1..]
                .iter()
                .try_fold(first, |left, right| self.combine(op, repr, left, right.value))
                .filter(|_| operands.len() > 1)?,
        })
    }

    fn combine(&mut self, op: Op, repr: Repr, left: Value, right: Value) -> Option<Value> {
        Some(match (op, repr.is_real()) {
            (Op::And, false) => self.0.ins().band(left, right),
            (Op::Or, false) => self.0.ins().bor(left, right),
            (Op::Xor, false) => self.0.ins().bxor(left, right),
            (Op::Add, false) => self.0.ins().iadd(left, right),
            (Op::Sub, false) => self.0.ins().isub(left, right),
            (Op::Mul, false) => self.0.ins().imul(left, right),
            (Op::Add, true) => self.0.ins().fadd(left, right),
            (Op::Sub, true) => self.0.ins().fsub(left, right),
            (Op::Mul, true) => self.0.ins().fmul(left, right),
            (Op::Min | Op::Max, _) => {
                let (less, more) = if op == Op::Min { (right, left) } else { (left, right) };
                let takes_right = self.compare(Comparison::Less, repr, less, more);
                self.0.ins().select(takes_right, right, left)
            }
            _ => return None,
        })
    }

    fn compare(&mut self, comparison: Comparison, of: Repr, left: Value, right: Value) -> Value {
        let (real, signed) = match comparison {
            Comparison::Equal => (FloatCC::Equal, IntCC::Equal),
            Comparison::Unequal => (FloatCC::NotEqual, IntCC::NotEqual),
            Comparison::Less => (FloatCC::LessThan, IntCC::SignedLessThan),
            Comparison::AtMost => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
        };
        match of.is_real() {
            true => self.0.ins().fcmp(real, left, right),
            false => self.0.ins().icmp(if of.is_signed() { signed } else { signed.unsigned() }, left, right),
        }
    }

    fn shift(&mut self, direction: Shift, repr: Repr, value: Value, by: Value) -> Value {
        let shifted = match direction {
            Shift::Left => self.0.ins().ishl(value, by),
            Shift::Right => self.0.ins().ushr(value, by),
            Shift::RotateLeft => return self.0.ins().rotl(value, by),
            Shift::RotateRight => return self.0.ins().rotr(value, by),
        };
        let keeps_some = self.0.ins().icmp_imm_s(IntCC::UnsignedLessThan, by, i64::from(repr.width()));
        self.zero_unless(keeps_some, shifted)
    }

    /// The result, and whether it has failed.
    fn divide(&mut self, op: Op, repr: Repr, dividend: Value, divisor: Computed) -> Option<(Value, Option<Value>)> {
        if repr == Repr::Bool || (repr.is_real() && op == Op::Mod) {
            return None;
        }
        let zero = self.zero(type_of(repr));
        let [fails, succeeds] =
            [Comparison::Equal, Comparison::Unequal].map(|it| self.compare(it, repr, divisor.value, zero));
        if repr.is_real() {
            let quotient = self.0.ins().fdiv(dividend, divisor.value);
            return Some((self.zero_unless(succeeds, quotient), Some(fails)));
        }
        let by = |this: &mut Self, divisor| match (op, repr.is_signed()) {
            (Op::Div, true) => this.0.ins().sdiv(dividend, divisor),
            (Op::Div, false) => this.0.ins().udiv(dividend, divisor),
            (_, true) => this.0.ins().srem(dividend, divisor),
            (_, false) => this.0.ins().urem(dividend, divisor),
        };
        if divisor.constant.is_some_and(|bits| bits != 0 && bits != Bits::MAX) {
            return Some((by(self, divisor.value), None));
        }
        // The processor would trap on 0, and on the least number by -1. Both are worked out from a division by 1.
        let negates = repr.is_signed().then(|| self.0.ins().icmp_imm_s(IntCC::Equal, divisor.value, -1));
        let (could_trap, one) = (self.any([Some(fails), negates])?, self.0.ins().iconst(type_of(repr), 1));
        let safe = self.0.ins().select(could_trap, one, divisor.value);
        let mut result = by(self, safe);
        if let Some(negates) = negates {
            let negated = self.0.ins().ineg(result);
            result = self.0.ins().select(negates, negated, result);
        }
        Some((self.zero_unless(succeeds, result), Some(fails)))
    }

    fn convert(&mut self, from: Repr, to: Repr, value: Value) -> Option<(Value, Option<Value>)> {
        let converted = match (from, to) {
            (Repr::F64, Repr::F32) => {
                let narrow = self.0.ins().fdemote(F32, value);
                let (sizes, limits) = (
                    [value, narrow].map(|it| self.0.ins().fabs(it)),
                    [self.0.ins().f64const(f64::INFINITY), self.0.ins().f32const(f32::INFINITY)],
                );
                let was_finite = self.0.ins().fcmp(FloatCC::LessThan, sizes[0], limits[0]);
                let is_infinite = self.0.ins().fcmp(FloatCC::Equal, sizes[1], limits[1]);
                let (fails, zero) = (self.0.ins().band(was_finite, is_infinite), self.zero(F32));
                return Some((self.0.ins().select(fails, zero, narrow), Some(fails)));
            }
            (Repr::F32, Repr::F64) => self.0.ins().fpromote(F64, value),
            _ if from.is_real() => return None,
            (_, Repr::Bool) => self.0.ins().icmp_imm_s(IntCC::NotEqual, value, 0),
            _ => match to_bits(self.0, from, value) {
                bits if !to.is_real() => from_bits(self.0, to, bits),
                bits if from == Repr::U64 => self.0.ins().fcvt_from_uint(type_of(to), bits),
                bits => self.0.ins().fcvt_from_sint(type_of(to), bits),
            },
        };
        Some((converted, None))
    }

    fn select(&mut self, condition: Computed, no: Computed, yes: Computed) -> (Value, Option<Value>) {
        let chosen_is_bad = no.is_bad.or(yes.is_bad).map(|_| {
            let [no, yes] = [no.is_bad, yes.is_bad].map(|is_bad| self.flag(is_bad));
            self.0.ins().select(condition.value, yes, no)
        });
        (self.0.ins().select(condition.value, yes.value, no.value), self.any([condition.is_bad, chosen_is_bad]))
    }

    fn pick(&mut self, position: Computed, items: &[Computed]) -> (Value, Option<Value>) {
        let (value, is_bad) = (self.zero(self.0.func.dfg.value_type(items[0].value)), self.0.ins().iconst(I8, 1));
        let mut picked = Computed { value, is_bad: Some(is_bad), constant: None };
        for (at, item) in (0..).zip(items) {
            let is_it =
                Computed { value: self.0.ins().icmp_imm_s(IntCC::Equal, position.value, at), is_bad: None, ..position };
            (picked.value, picked.is_bad) = self.select(is_it, picked, *item);
        }
        (picked.value, self.any([position.is_bad, picked.is_bad]))
    }

    /// A good FALSE decides an AND, and a good TRUE an OR.
    fn logic(&mut self, op: Op, operands: &[Computed]) -> (Value, Option<Value>) {
        let values = operands.iter().map(|operand| operand.value);
        let value = values.reduce(|a, b| if op == Op::And { self.0.ins().band(a, b) } else { self.0.ins().bor(a, b) });
        let mut is_bad = self.any(operands.iter().map(|operand| operand.is_bad));
        for operand in operands {
            let Some(so_far) = is_bad else { break };
            let is_neutral = self.0.ins().bxor_imm_u(operand.value, i64::from(op == Op::Or));
            is_bad =
                self.any([Some(is_neutral), operand.is_bad]).map(|leaves_open| self.0.ins().band(so_far, leaves_open));
        }
        (value.unwrap_or(operands[0].value), is_bad)
    }

    pub fn any(&mut self, flags: impl IntoIterator<Item = Option<Value>>) -> Option<Value> {
        flags.into_iter().flatten().reduce(|one, other| self.0.ins().bor(one, other))
    }

    pub fn zero_unless(&mut self, condition: Value, value: Value) -> Value {
        let zero = self.zero(self.0.func.dfg.value_type(value));
        self.0.ins().select(condition, value, zero)
    }

    fn flag(&mut self, flag: Option<Value>) -> Value {
        flag.unwrap_or_else(|| self.zero(I8))
    }

    fn zero(&mut self, ty: Type) -> Value {
        match ty {
            F32 => self.0.ins().f32const(0.0),
            F64 => self.0.ins().f64const(0.0),
            _ => self.0.ins().iconst(ty, 0),
        }
    }
}

pub fn type_of(repr: Repr) -> Type {
    match repr {
        Repr::F32 => F32,
        Repr::F64 => F64,
        _ => Type::int_with_byte_size(repr.bytes() as u16).unwrap_or(I64),
    }
}

pub fn from_bits(b: &mut FunctionBuilder, repr: Repr, bits: Value) -> Value {
    let integer = Type::int_with_byte_size(repr.bytes() as u16).unwrap_or(I64);
    let narrow = if integer == I64 { bits } else { b.ins().ireduce(integer, bits) };
    if repr.is_real() { b.ins().bitcast(type_of(repr), MemFlagsData::new(), narrow) } else { narrow }
}

pub fn to_bits(b: &mut FunctionBuilder, repr: Repr, value: Value) -> Value {
    let integer = match repr {
        Repr::F32 => b.ins().bitcast(I32, MemFlagsData::new(), value),
        Repr::F64 => b.ins().bitcast(I64, MemFlagsData::new(), value),
        _ => value,
    };
    match repr.bytes() {
        8 => integer,
        _ if repr.is_signed() => b.ins().sextend(I64, integer),
        _ => b.ins().uextend(I64, integer),
    }
}
