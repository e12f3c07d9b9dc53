//! Working out the expressions that stand as bounds, lengths and initial values.

use super::{Locals, Types, number_as, variant};
use crate::iec::dialect::{BIT_PATTERN, SIGNED_POWER};
use crate::iec::st::fit_bits;
use crate::iec::tree::{Call, Direction, Expression, Path, Step};
use crate::model::network::Application;
use crate::primitives;
use crate::value::{Kind, Name, Number, Scalar, Type, Value};

/// The functions that are worked out by the built-in block of the same name, in the type of their inputs.
const BY_BLOCK: &str = "AND OR XOR NOT SHL SHR ROL ROR MIN MAX LIMIT ABS NEG ADD SUB MUL DIV MOD EQ NE LT LE GT GE EXPT \
                        SQRT LN LOG EXP SIN COS TAN ASIN ACOS ATAN TRUNC LEN CONCAT";

#[derive(Clone)]
enum Constant {
    Number(Number),
    Value(Value),
}

impl Constant {
    fn number(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Value(Value { ty, leaves }) => match ty.kind() {
                Kind::Enum(enumeration) => Some(Number::Integer(enumeration.numbers[leaves[0] as usize].into())),
                _ => ty.as_scalar().filter(|ty| ty.is_number()).map(|ty| ty.repr().number(leaves[0])),
            },
        }
    }

    fn ty(&self) -> Option<&Type> {
        if let Self::Value(value) = self { Some(&value.ty) } else { None }
    }

    fn fitted(self, ty: &Type) -> Option<Value> {
        let Self::Value(value) = &self else { return number_as(self.number()?, ty) };
        match (value.ty.kind(), ty.kind()) {
            _ if value.ty == *ty => Some(value.clone()),
            (Kind::String(_), Kind::String(capacity)) => Some(Value::bytes_cut_to(&value.as_bytes()?, *capacity)),
            (Kind::String(1), Kind::Scalar(Scalar::Char)) => Some(Value::scalar(Scalar::Char, value.leaves[0])),
            (Kind::Scalar(from), Kind::Scalar(to)) if from.temporal().is_some() && from.temporal() == to.temporal() => {
                converted(value.clone(), *to)
            }
            (Kind::Scalar(Scalar::Bool), _) => number_as(Number::Integer(value.leaves[0].into()), ty),
            (Kind::Enum(_), Kind::Enum(_)) => None,
            _ => number_as(self.number()?, ty),
        }
    }
}

impl Types<'_> {
    pub(super) fn constant(&mut self, expression: &Expression, ty: &Type, locals: &Locals) -> Option<Value> {
        self.evaluate(expression, ty, locals)?.fitted(ty)
    }

    /// `wanted` is the type that the whole is to have.
    fn evaluate(&mut self, expression: &Expression, wanted: &Type, locals: &Locals) -> Option<Constant> {
        let (function, operands): (&str, Vec<_>) = match expression {
            Expression::Number(number) => return Some(Constant::Number(*number)),
            Expression::Literal(value) => return Some(Constant::Value(value.clone())),
            Expression::Variant(ty, name) => {
                return variant(wanted, name).or_else(|| self.enumerated(Some(ty), name)).map(Constant::Value);
            }
            Expression::Path(path) if let Some(number) = self.earlier_values.get(&path.root) => {
                return path.steps.is_empty().then_some(Constant::Number(Number::Integer((*number).into())));
            }
            Expression::Path(path) => return self.at_path(path, wanted, locals).map(Constant::Value),
            Expression::Operation(BIT_PATTERN, bits) if let [Expression::Number(number)] = bits[..] => {
                let typed = wanted.as_scalar().filter(|ty| ty.is_integer()).and_then(|ty| fit_bits(number, ty));
                return Some(typed.map_or(Constant::Number(number), Constant::Value));
            }
            Expression::Operation(operator, operands) => (operator, operands.iter().collect()),
            Expression::Call(call) if self.is_standard(call) => {
                (&call.callee.root.as_str().to_ascii_uppercase(), call.arguments.iter().map(|it| &it.value).collect())
            }
            _ => return None,
        };
        let operands = operands.into_iter().map(|it| self.evaluate(it, wanted, locals)).collect::<Option<Vec<_>>>()?;
        let function = if function == SIGNED_POWER { "EXPT" } else { function };
        let numbers = operands.iter().map(Constant::number).collect::<Option<Vec<_>>>();
        match numbers.and_then(|numbers| exactly(function, &numbers)) {
            Some(number) => Some(Constant::Number(number)),
            None if function.contains("TO_") => self.conversion(function, operands).map(Constant::Value),
            None => by_block(function, operands, wanted).map(Constant::Value),
        }
    }

    /// Whether it is a call by position, of no POU of the project.
    fn is_standard(&self, Call { callee, arguments }: &Call) -> bool {
        arguments.iter().all(|it| it.name.is("") && it.direction == Direction::In)
            && callee.steps.is_empty()
            && !self.project.pous.iter().any(|pou| pou.name == callee.root)
    }

    fn at_path(&mut self, Path { root, steps, .. }: &Path, wanted: &Type, locals: &Locals) -> Option<Value> {
        let (whole, steps) = match (self.named_constant(root, locals), &steps[..]) {
            (constant, []) => return variant(wanted, root).or(constant).or_else(|| self.enumerated(None, root)),
            (Some(constant), steps) => (constant, steps),
            (None, [Step::Field(name), rest @ ..]) => {
                let qualified = Name::new(&format!("{}.{}", root.as_str(), name.as_str()));
                let found = self.named_constant(&qualified, locals).or_else(|| self.enumerated(Some(root), name));
                // A `.st` file does not name its lists of globals.
                (
                    found
                        .or_else(|| variant(wanted, name))
                        .or_else(|| self.named_constant(name, &Locals::default()))?,
                    rest,
                )
            }
            _ => return None,
        };
        steps.iter().try_fold(whole, |whole, step| match step {
            Step::Field(name) => Some(whole.part(&whole.ty.field(name)?)),
            Step::Index(index) => {
                let index = self.constant(index, &Scalar::Lint.into(), locals)?.leaves[0] as i64;
                Some(whole.part(&whole.ty.element_at(whole.ty.element()?.0.position(index.into())?)?))
            }
            Step::Bit(bit) => {
                whole.ty.as_scalar().and(whole.leaves[0].checked_shr(*bit)).map(|it| Value::boolean(it & 1 == 1))
            }
        })
    }

    fn named_constant(&mut self, name: &Name, locals: &Locals) -> Option<Value> {
        let local = locals.get(name).filter(|local| local.initial.is_some());
        let constant = *local.or(self.globals.get(name)).filter(|variable| variable.is_constant)?;
        Some(Value::default_of(&self.of(constant, locals).ok()?))
    }

    /// None for a time as a number while the dialect is a guess, since no warning could say which unit was taken.
    fn conversion(&self, name: &str, mut operands: Vec<Constant>) -> Option<Value> {
        let (from, to) = name.split_once("TO_").filter(|_| operands.len() == 1)?;
        let (operand, to) = (operands.pop()?, Scalar::named(to)?);
        let from = match from.strip_suffix('_') {
            Some(stated) => Scalar::named(stated)?,
            None => operand.ty().and_then(Type::as_scalar).or(operand.number().map(Number::default_type))?,
        };
        let (mut value, rules) = (operand.fitted(&from.into())?, self.project.rules());
        let is_time = |ty| matches!(ty, Scalar::Time | Scalar::Tod);
        let long = |real: f64| Value::scalar(Scalar::Lreal, real.to_bits());
        if rules.counts_seconds && is_time(from) && to.is_number() {
            let seconds = value.as_f64().filter(|_| !rules.is_guess)? / 1000.0;
            value = long(if to.is_real() { seconds } else { seconds.trunc() });
        } else if rules.counts_seconds && from.is_number() && is_time(to) {
            value = long(value.as_f64().filter(|_| !rules.is_guess)? * 1000.0);
        } else if rules.rounds_half_away_from_zero && from.is_real() && (to.is_integer() || to.is_bit_string()) {
            value = long(value.as_f64()?.round());
        }
        converted(value, to)
    }
}

fn converted(value: Value, to: Scalar) -> Option<Value> {
    if value.ty == to.into() {
        return Some(value);
    }
    Application::new(&format!("{}_TO_{}", value.ty.as_scalar()?.name(), to.name()), &Type::BOOL, [])
        .result_for(&[value])
}

/// Arithmetic on numbers, in no particular type.
fn exactly(operator: &str, operands: &[Number]) -> Option<Number> {
    use Number::{Integer, Real};
    Some(match (operator, operands) {
        ("NEG", [Integer(a)]) => Integer(a.checked_neg()?),
        ("ADD", [Integer(a), Integer(b)]) => Integer(a.checked_add(*b)?),
        ("SUB", [Integer(a), Integer(b)]) => Integer(a.checked_sub(*b)?),
        ("MUL", [Integer(a), Integer(b)]) => Integer(a.checked_mul(*b)?),
        ("DIV", [Integer(a), Integer(b)]) => Integer(a.checked_div(*b)?),
        ("MOD", [Integer(a), Integer(b)]) => Integer(a.checked_rem(*b)?),
        ("EXPT", [Integer(a), Integer(b)]) => Integer(a.checked_pow(u32::try_from(*b).ok()?)?),
        ("NEG", [Real(a)]) => Real(-a),
        ("ADD", [a, b]) => Real(a.as_f64() + b.as_f64()),
        ("SUB", [a, b]) => Real(a.as_f64() - b.as_f64()),
        ("MUL", [a, b]) => Real(a.as_f64() * b.as_f64()),
        ("DIV", [a, b]) => Real(a.as_f64() / b.as_f64()),
        _ => return None,
    })
}

fn by_block(name: &str, mut operands: Vec<Constant>, wanted: &Type) -> Option<Value> {
    let is_time = |operand: &Constant| operand.ty() == Some(&Type::TIME);
    if name == "MUL" && operands.last().is_some_and(is_time) {
        operands.reverse();
    }
    let is_scaling = ["MUL", "DIV"].contains(&name) && operands.first().is_some_and(is_time);
    let name = Name::new(&if is_scaling { format!("{name}_TIME") } else { name.to_owned() });
    let block = primitives::named(&name).filter(|_| is_scaling || BY_BLOCK.split(' ').any(|it| name.is(it)))?;
    let pins: Vec<_> =
        (0..operands.len().max(block.inputs.len()).max(1)).map(|at| block.pin(at)).collect::<Option<_>>()?;

    let generic = || operands.iter().zip(&pins).filter(|(_, pin)| pin.ty == primitives::PinType::T).map(|(it, _)| it);
    let of_numbers = || generic().filter_map(Constant::number).map(|it| Type::of(it.default_type())).reduce(joined);
    let t = match generic().filter_map(Constant::ty).cloned().reduce(joined) {
        _ if block.class == primitives::Class::Text => {
            block.string_type(generic().filter_map(|it| it.ty()?.capacity()))
        }
        Some(ty) if block.class.admits(&ty) => ty,
        None if block.class.admits(wanted) && block.outputs[0].ty == primitives::PinType::T => wanted.clone(),
        _ => block.class.default_type(of_numbers()),
    };
    let call = Application::new(name.as_str(), &t, []);
    let fitted = pins.iter().enumerate().map(|(at, pin)| operands.get(at)?.clone().fitted(&call.typing.of(pin.ty)));
    call.result_for(&fitted.collect::<Option<Vec<_>>>()?)
}

fn joined(one: Type, other: Type) -> Type {
    one.join(&other).unwrap_or(one)
}
