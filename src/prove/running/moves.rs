//! The actions and the waits that are worth trying on a cone.

use crate::circuit::Op;
use crate::compile::Engine;
use crate::model::{Access, ActionKind, Probe};
use crate::prove::cone::Cone;
use crate::prove::problem::{Control, Problem, Subject};
use crate::simulator::Action;
use crate::value::{Bits, Duration, Kind, Number, Repr, Type, Value};

const MOST_NUMBERS: usize = 64;

pub struct Moves<'a> {
    subject: &'a Subject,
    /// The constants in the logic and in the question, the plainest first.
    numbers: Vec<Number>,
    /// In scans: a little over each time that the logic knows, the shortest first.
    pub waits: Vec<u64>,
}

impl<'a> Moves<'a> {
    pub fn new(cone: &Cone<'a>, problem: &Problem) -> Self {
        let in_question = problem.probes().flat_map(Probe::operations).filter_map(|node| match node.op {
            Op::Constant(bits) => Some((node.repr, bits)),
            _ => None,
        });
        let defaults = cone.state().filter_map(|id| match cone.flow.node(id).op {
            Op::Input { initial } => Some((cone.flow.node(id).repr, initial)),
            _ => None,
        });
        let constants: Vec<_> = in_question.chain(defaults).chain(cone.constants()).collect();
        let mut numbers = vec![Number::Integer(0), Number::Integer(1)];
        for number in constants.iter().map(|(repr, bits)| repr.number(*bits)) {
            if numbers.len() < MOST_NUMBERS && !numbers.contains(&number) {
                numbers.push(number);
            }
        }
        let times = constants.iter().filter(|(repr, bits)| *repr == Repr::I64 && *bits as i64 > 0);
        let mut waits: Vec<_> =
            times.map(|(_, bits)| Duration::from_bits(*bits).in_scans(cone.subject.program.period) + 2).collect();
        waits.sort_unstable();
        waits.dedup();
        Self { subject: cone.subject, numbers, waits }
    }

    /// The values to try for a type, the plainest first.
    pub fn values(&self, ty: &Type) -> Vec<Value> {
        let mut leaves = Vec::<Bits>::new();
        match ty.kind() {
            Kind::Enum(enumeration) => leaves.extend(0..enumeration.variants.len().min(MOST_NUMBERS) as Bits),
            Kind::Scalar(scalar) if scalar.is_number() || scalar.repr() == Repr::Bool || *ty == Type::TIME => {
                for offset in [0, 1, -1] {
                    let near = self.numbers.iter().filter_map(|number| near(*number, offset, scalar.repr()));
                    near.for_each(|bits| leaves.extend((!leaves.contains(&bits)).then_some(bits)));
                }
            }
            _ => return vec![Value::default_of(ty)],
        }
        leaves.into_iter().map(|bits| Value { ty: ty.clone(), leaves: vec![bits] }).collect()
    }

    /// All that is worth doing to one of the subject's controls.
    pub fn actions(&self, control: usize) -> Vec<Action> {
        let Control { target, ty, can_fail } = &self.subject.controls[control];
        let values = ty.as_ref().map_or(vec![None], |ty| self.values(ty).into_iter().map(Some).collect());
        let marks =
            [ActionKind::MarkBad, ActionKind::MarkGood].into_iter().filter(|_| *can_fail).map(|verb| (verb, None));
        let all = values.into_iter().map(|value| (target.verb(), value)).chain(marks);
        all.flat_map(|(verb, value)| Action::new(verb, target.clone(), value)).collect()
    }
}

/// Whether it would set an input to the value that it has.
pub fn changes_nothing(action: &Action, engine: &Engine) -> bool {
    let is_set = action.verb() == ActionKind::Set && action.target().access == Access::Input;
    is_set && action.scalar() == Some(engine.stored(action.target().nodes[0]).bits)
}

fn near(number: Number, offset: i128, repr: Repr) -> Option<Bits> {
    let integer = match number {
        _ if repr.is_real() => {
            return Some(number.as_f64() + offset as f64).filter(|it| it.is_finite()).map(|it| repr.real_bits(it));
        }
        Number::Integer(integer) => integer,
        Number::Real(real) => real as i128,
    };
    integer.checked_add(offset).filter(|it| repr.range().contains(it)).map(|it| repr.wrap(it))
}
