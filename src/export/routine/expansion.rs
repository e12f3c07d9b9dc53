//! The built-in blocks that the standard lacks, or has for fewer types, in terms of those that it has.

use super::blocks::{FINITE, FLOOR, FROM_MICROS, IS_FINITE, MICROS, POSITION, WHOLE_PART};
use super::circuits;
use crate::model::formula::{Formula, Operator};
use crate::value::{Kind, Scalar, Type};

const LINT: Type = Type::of(Scalar::Lint);
const LREAL: Type = Type::of(Scalar::Lreal);

impl Formula {
    pub fn expanded(self) -> Self {
        self.rewritten(&mut |part| match part.operator {
            Operator::Block(name) => block(name, part),
            Operator::Convert => conversion(part),
            _ => part,
        })
    }
}

fn unary(name: &'static str, ty: &Type, operand: Formula) -> Formula {
    Formula::block(name, ty, [operand])
}

pub fn micros(time: Formula) -> Formula {
    time.as_integer().map_or_else(|| unary(MICROS, &LINT, time), |fixed| Formula::number(&LINT, fixed))
}

fn block(name: &'static str, whole: Formula) -> Formula {
    let (ty, operands) = (&whole.ty, &whole.operands);
    let first = || operands[0].clone();
    let has_no_order = |it: &Formula| matches!(it.ty.innermost().kind(), Kind::Enum(_) | Kind::Scalar(Scalar::Bool));
    match name {
        "NAND" | "NOR" | "XNOR" => {
            let plain = [("NAND", "AND"), ("NOR", "OR")].into_iter().find(|it| it.0 == name).map_or("XOR", |it| it.1);
            Formula::block(plain, ty, operands.clone()).inverted()
        }
        "COUNT_TRUE" => Formula::block(
            "ADD",
            ty,
            operands.iter().map(|it| it.clone().mapped(&|bit| bit.converted(ty))).collect::<Vec<_>>(),
        ),
        "PACK" => pack(ty, operands),
        "UNPACK" if let Some((bounds, _)) = ty.element() => Formula::each(bounds, |place| {
            let (word, bits) = (first().converted(&bits_for(&operands[0].ty)), bits_for(&operands[0].ty));
            word.combined("AND", Formula::number(&bits, 1).combined("SHL", place)).compared("NE", Formula::zero(&bits))
        }),
        "EQ" | "NE" if operands[0].ty.depth() > 0 => compare_parts(name, first(), operands[1].clone()),
        "LT" | "LE" | "GT" | "GE" if has_no_order(&operands[0]) => {
            rank(first()).compared(name, rank(operands[1].clone()))
        }
        "LIMIT"
            if operands[0].as_integer().zip(operands[2].as_integer()).is_none_or(|(low, high)| low > high)
                || has_no_order(&whole) =>
        {
            let raised = operands[1].clone().combined("MAX", first());
            raised.combined("MIN", operands[2].clone()).expanded()
        }
        "MIN" | "MAX" if has_no_order(&whole) => {
            let better = |best: Formula, next: Formula| {
                let comparison = if name == "MIN" { "LT" } else { "GT" };
                rank(next.clone()).compared(comparison, rank(best.clone())).select(best, next)
            };
            operands.iter().cloned().flat_map(elements).reduce(better).unwrap_or_else(first)
        }
        "SUBSTITUTE" => unary("IS_BAD", &Type::BOOL, first()).select(first(), operands[1].clone()),
        "IS_VALID" => {
            let tests = operands
                .iter()
                .map(|it| it.clone().mapped(&|real| unary(IS_FINITE, &Type::BOOL, real.converted(&LREAL))));
            let are_good = operands.iter().map(|it| unary("IS_BAD", &Type::BOOL, it.clone()).inverted());
            Formula::all([unary("MARK_GOOD", &Type::BOOL, Formula::all(tests))].into_iter().chain(are_good))
        }
        "SQRT" | "LN" | "LOG" | "EXP" | "SIN" | "COS" | "TAN" | "ASIN" | "ACOS" | "ATAN" | "EXPT" => {
            unary(FINITE, ty, Formula { operator: Operator::Native(name), ..whole.clone() })
        }
        "FLOOR" => unary(FLOOR, &LREAL, unary(FINITE, &LREAL, first().converted(&LREAL))).converted(ty),
        "TRUNC" | "TRUNC_LINT" => {
            unary(WHOLE_PART, &LREAL, unary(FINITE, &LREAL, first().converted(&LREAL))).converted(ty)
        }
        "MUL_TIME" | "DIV_TIME" => {
            let scaled = micros(first()).converted(&LREAL).combined(&name[..3], operands[1].clone());
            unary(FROM_MICROS, ty, scaled.converted(&LINT))
        }
        _ if name == "ATAN2" || name.contains("BCD") => {
            circuits::inlined(name, &whole).map_or(whole, Formula::expanded)
        }
        _ => whole,
    }
}

/// The bit string of the same width.
pub fn bits_for(ty: &Type) -> Type {
    let width = ty.as_scalar().map(|scalar| scalar.repr().width());
    Scalar::all().find(|it| it.is_bit_string() && Some(it.repr().width()) == width).map_or(ty.clone(), Type::of)
}

fn rank(value: Formula) -> Formula {
    let int = Type::of(Scalar::Int);
    if value.ty == Type::BOOL { value.converted(&int) } else { unary(POSITION, &int, value) }
}

fn elements(whole: Formula) -> Vec<Formula> {
    let Some((bounds, _)) = whole.ty.element() else { return vec![whole] };
    (0..bounds.count).flat_map(|at| elements(whole.clone().element(Formula::index(bounds.index(at))))).collect()
}

fn compare_parts(comparison: &'static str, left: Formula, right: Formula) -> Formula {
    let parts = match left.ty.element() {
        _ if left.ty.depth() == 0 => return left.compared(comparison, right),
        Some((bounds, _)) => {
            vec![Formula::each(bounds, |at| compare_parts(comparison, left.element(at.clone()), right.element(at)))]
        }
        None => {
            let fields = left.ty.fields().into_iter();
            fields
                .map(|it| compare_parts(comparison, left.clone().field(&it.name), right.clone().field(&it.name)))
                .collect()
        }
    };
    if comparison == "EQ" { Formula::all(parts) } else { Formula::any(parts) }
}

fn pack(ty: &Type, operands: &[Formula]) -> Formula {
    let (bits, dint) = (bits_for(ty), Type::of(Scalar::Dint));
    let width = bits.leaf_reprs()[0].width().into();
    let weight = |bit: Formula, place: Formula| {
        bit.select(Formula::zero(&bits), Formula::number(&bits, 1).combined("SHL", place))
    };
    let (mut weights, mut spare, mut next) = (Vec::new(), Vec::new(), 0);
    for operand in operands {
        let count = operand.ty.leaf_count() as i128;
        match operand.ty.element() {
            Some((bounds, element)) if element.depth() == 0 && next + count <= width => weights
                .push(Formula::each(bounds, |at| {
                    weight(operand.clone().element(at.clone()), at.shifted(next - i128::from(bounds.first)))
                })),
            _ => {
                for (place, bit) in (next..).zip(elements(operand.clone())) {
                    if place < width {
                        weights.push(weight(bit, Formula::number(&dint, place)))
                    } else {
                        spare.push(bit)
                    }
                }
            }
        }
        next += count;
    }
    Formula::block("OR", &bits, weights).converted(ty).bad_unless(Formula::any(spare).inverted())
}

/// The targets disagree on what a TIME is as a number, so those conversions go through microseconds.
fn conversion(whole: Formula) -> Formula {
    let (from, to) = (whole.operands[0].clone(), &whole.ty);
    let is_number = |ty: &Type| ty.as_scalar().is_some_and(|it| it.temporal().is_none());
    let wide = if from.ty.is_real() || to.is_real() { LREAL } else { LINT };
    let thousand = Formula::number(&wide, 1000);
    if *to == Type::BOOL {
        from.clone().compared("NE", Formula::zero(&from.ty))
    } else if from.ty == Type::TIME && is_number(to) {
        micros(from).converted(&wide).combined("DIV", thousand).converted(to)
    } else if *to == Type::TIME && is_number(&from.ty) {
        unary(FROM_MICROS, to, from.converted(&wide).combined("MUL", thousand).converted(&LINT))
    } else {
        whole
    }
}
