//! A formula of one value as an expression that gives the same on the target, with a helper wherever the target's own
//! operator could give another result or stop the processor.

use super::compounds::spread;
use super::scope::Scope;
use crate::export::project::{Expression, Section};
use crate::export::routine::{bits_for, blocks};
use crate::export::st::is_operator;
use crate::model::formula::{Formula, Operator};
use crate::primitives;
use crate::value::{Kind, Name, Repr, Scalar, Temporal, Type};

/// With more inputs than this, a block becomes a running result.
const MOST_OPERANDS: usize = 50;
const LREAL: Type = Type::of(Scalar::Lreal);
const LINT: Type = Type::of(Scalar::Lint);

fn is_literal(formula: &Formula) -> bool {
    matches!(formula.operator, Operator::Constant(_, None))
}

/// The targets work on narrow integers in 32 bits, and cut the result only when it is stored or passed.
fn stays_wide(formula: &Formula) -> bool {
    let is_narrow = formula.ty.as_scalar().is_some_and(|it| it != Scalar::Bool && it.repr().width() < 32);
    is_narrow
        && match formula.operator {
            Operator::Block("ADD" | "SUB" | "MUL" | "NEG") => {
                formula.exact_range().is_none() || formula.operands.iter().any(stays_wide)
            }
            _ => formula.is_block("NOT"),
        }
}

fn unsigned_for(ty: &Type) -> Type {
    Scalar::plain(ty.leaf_reprs()[0]).into()
}

impl Scope<'_> {
    /// For where something of its type receives it.
    pub fn value(&mut self, formula: &Formula) -> Expression {
        self.expression(formula, true)
    }

    /// For inside an expression. A literal `is_bare` if something beside it says the type.
    pub fn operand(&mut self, formula: &Formula, is_bare: bool) -> Expression {
        if stays_wide(formula) {
            self.helper("Wrap", &formula.ty, std::slice::from_ref(formula))
        } else {
            self.expression(formula, is_bare)
        }
    }

    fn expression(&mut self, formula: &Formula, is_bare: bool) -> Expression {
        match &formula.operator {
            Operator::Constant(..) if let Some(value) = formula.as_constant().filter(|_| is_literal(formula)) => {
                match value.as_f64().filter(|real| !real.is_finite()) {
                    Some(real) => {
                        let sign = if real.is_nan() { 0 } else { real.signum() as i128 };
                        self.helper("Unbounded", &value.ty, &[Formula::number(&value.ty, sign)])
                    }
                    None => Expression::Text(self.library.literal(&value, is_bare)),
                }
            }
            Operator::Convert => self.conversion(&formula.operands[0], &formula.ty),
            Operator::Block(name) => self.block(name, formula),
            Operator::Native(name) => self.standard(name, &formula.operands),
            Operator::Function(function) => {
                let (name, pins) = self.functions[function].clone();
                let values = formula.operands.iter().map(|it| self.whole(it, |this| this.temporary("whole", &it.ty)));
                Expression::Function { name, inputs: pins.into_iter().zip(values).collect(), is_formal: false }
            }
            _ => Expression::Text(self.place(formula).text().unwrap_or_default()),
        }
    }

    fn helper(&mut self, stem: &str, ty: &Type, operands: &[Formula]) -> Expression {
        let helper = self.library.helper(stem, ty, if stem == "ChooseAmong" { operands.len() - 1 } else { 0 });
        let pins: Vec<_> =
            helper.variables.iter().filter(|it| it.section == Section::Input).map(|it| it.name.clone()).collect();
        let name = helper.name.clone();
        Expression::Function {
            name,
            inputs: pins.into_iter().zip(operands.iter().map(|it| self.value(it))).collect(),
            is_formal: false,
        }
    }

    /// The target's own operator or function.
    fn standard(&mut self, name: &'static str, operands: &[Formula]) -> Expression {
        let (is_operator, primitive) = (is_operator(name), primitives::named(&Name::new(name)));
        let passes_wide = ["ADD", "SUB", "MUL", "NEG"].contains(&name);
        let mut coded = Vec::new();
        for (at, operand) in operands.iter().enumerate() {
            // In OpenPLC a bare real literal makes its whole operation an LREAL one.
            let is_long =
                is_operator && operand.ty == Scalar::Real.into() && self.library.target.rules().has_long_literals;
            let has_peer = operands
                .iter()
                .skip(usize::from(name == "MUX"))
                .any(|it| (it.ty == operand.ty || it.ty.is_real() && operand.ty.is_real()) && !is_literal(it));
            let is_count =
                at > 0 && primitive.and_then(|it| it.pin(at)).is_some_and(|pin| pin.ty != primitives::PinType::T);
            let is_bare =
                (has_peer && !is_long && (at, name) != (0, "MUX")) || (is_count && operand.as_integer().is_some());
            coded.push(if passes_wide { self.expression(operand, is_bare) } else { self.operand(operand, is_bare) });
        }
        if is_operator {
            return Expression::Operator(name, coded);
        }
        let pin = |at| primitive.map_or("IN".to_owned(), |it| it.pin_name(at).as_str().to_owned());
        let inputs = coded.into_iter().enumerate().map(|(at, it)| (pin(at), it)).collect();
        Expression::Function { name: name.to_owned(), inputs, is_formal: false }
    }

    fn block(&mut self, name: &'static str, whole: &Formula) -> Expression {
        let (ty, operands, scalar) = (&whole.ty, &whole.operands[..], whole.ty.as_scalar());
        let (is_integer, is_signed) =
            (scalar.is_some_and(Scalar::is_integer), scalar.is_some_and(|it| it.repr().is_signed()));
        let with_count = |at: usize| {
            let mut all = operands.to_vec();
            all[at] = all[at].clone().converted(&LINT);
            all
        };
        match name {
            "AND" | "OR" | "XOR" | "NOT" | "SHL" | "SHR" | "ROL" | "ROR" if is_integer => {
                let (bits, is_shift) = (bits_for(ty), name.len() == 3 && !["AND", "XOR", "NOT"].contains(&name));
                let operand = |(at, it): (usize, &Formula)| {
                    if is_shift && at > 0 { it.clone() } else { it.clone().mapped(&|it| it.converted(&bits)) }
                };
                self.value(
                    &Formula::block(name, &bits, operands.iter().enumerate().map(operand).collect::<Vec<_>>())
                        .converted(ty),
                )
            }
            "AND" | "OR" | "XOR" | "ADD" | "MUL" | "MIN" | "MAX" | "CONCAT" => match &spread(operands)[..] {
                [only] if only.ty == *ty => self.operand(only, false),
                all if all.len() > MOST_OPERANDS || all.iter().any(|it| it.ty.depth() > 0) => {
                    self.fold(name, whole, all)
                }
                [first @ .., last] if first.len() > 1 && !is_operator(name) && !self.library.is_for_matiec() => {
                    self.standard(name, &[Formula::block(name, ty, first), last.clone()])
                }
                all => self.standard(name, all),
            },
            "NEG" if !is_signed && is_integer || ty.temporal().is_some() && name == "NEG" => {
                self.standard("SUB", &[Formula::zero(ty), operands[0].clone()])
            }
            "ABS" if ty.temporal().is_some() => {
                self.value(&Formula::block("NEG", ty, operands).combined("MAX", operands[0].clone()))
            }
            "MOD" if ty.is_real() => {
                let wide: Vec<_> = operands.iter().map(|it| it.clone().converted(&LREAL)).collect();
                let remainder = self.helper("RealRemainder", &LREAL, &wide);
                if *ty == LREAL { remainder } else { function("LREAL_TO_REAL", remainder) }
            }
            "DIV" | "MOD" => {
                let ([least, most], fixed) =
                    (operands[1].range(), operands[1].as_constant().and_then(|it| it.as_f64()));
                match name {
                    _ if if is_integer { least > 0 || most < -1 } else { fixed.is_some_and(|it| it != 0.0) } => {
                        self.standard(name, operands)
                    }
                    "MOD" => self.helper("Remainder", ty, operands),
                    _ => self.helper(if is_integer && is_signed { "SignedQuotient" } else { "Quotient" }, ty, operands),
                }
            }
            "SHL" | "SHR" | "ROL" | "ROR" => {
                let ([least, most], width) = (operands[1].range(), ty.leaf_reprs()[0].width());
                let helpers = [("SHL", "ShiftLeft"), ("SHR", "ShiftRight"), ("ROL", "RotateLeft")];
                match least >= name.starts_with('R').into() && most < width.into() {
                    true => self.standard(name, operands),
                    false => self.helper(
                        helpers.iter().find(|it| it.0 == name).map_or("RotateRight", |it| it.1),
                        ty,
                        &with_count(1),
                    ),
                }
            }
            "SEL" if matches!(ty.kind(), Kind::Enum(_)) => self.helper("Choose", ty, operands),
            "MUX"
                if matches!(ty.kind(), Kind::Enum(_))
                    || self.library.target.rules().mux_takes_the_last
                    || operands.len() < 3 =>
            {
                self.helper("ChooseAmong", ty, &with_count(0))
            }
            blocks::POSITION => self.helper(name, &operands[0].ty, operands),
            blocks::FINITE
            | blocks::IS_FINITE
            | blocks::WHOLE_PART
            | blocks::FLOOR
            | blocks::MICROS
            | blocks::FROM_MICROS
            | blocks::AND_IS_BAD
            | blocks::OR_IS_BAD => self.helper(name, ty, operands),
            _ => self.other(name, whole),
        }
    }

    /// Functions on strings and dates, and whatever the targets all have alike.
    fn other(&mut self, name: &'static str, whole: &Formula) -> Expression {
        let target = self.library.target;
        let has_strings = whole.ty.capacity().is_some() || whole.operands.iter().any(|it| it.ty.capacity().is_some());
        let has_dates =
            primitives::families().iter().any(|it| it.name == "Dates" && it.blocks.iter().any(|it| it.name.is(name)));
        let (from, to) = name.split_once("_TO_").unwrap_or_default();
        let is_plain = |ty: &str| Scalar::named(ty).is_some_and(|it| it.is_integer() || it == Scalar::Bool);
        match name {
            _ if name.ends_with("_OpenPLC") && self.library.is_for_matiec() => {
                let [from, to] =
                    [&whole.operands[0].ty, &whole.ty].map(|ty| ty.as_scalar().map_or("STRING", Scalar::name));
                return function(&format!("{from}_TO_{to}"), self.operand(&whole.operands[0], false));
            }
            _ if name.ends_with("_OpenPLC") || name == "DAY_OF_WEEK" => {
                let message = format!("{target} has nothing that does what {name} does");
                self.library.report(crate::source::Diagnostic::error(
                    crate::source::Code::NotExported,
                    self.library.span,
                    message,
                ));
            }
            _ if has_dates && !name.starts_with("CONCAT") => return self.standard(&name[..3], &whole.operands),
            _ if has_strings
                && !from.is_empty()
                && self.library.is_for_matiec()
                && !(is_plain(from) && to == "STRING") =>
            {
                self.library.warn(format!("{name} writes or reads another form of text in {target}"));
            }
            "REPLACE" if target.rules().replace_is_limited => {
                self.library.warn(format!("REPLACE puts in no more characters than it takes out in {target}"));
            }
            _ => {}
        }
        self.standard(name, &whole.operands)
    }

    fn conversion(&mut self, value: &Formula, to: &Type) -> Expression {
        let (Some(source), Some(result)) = (value.ty.as_scalar(), to.as_scalar()) else {
            let room = to.capacity().filter(|room| value.ty.capacity() > Some(*room));
            let Some(room) = room else { return self.operand(value, true) };
            return self.standard("LEFT", &[value.clone(), Formula::number(&LINT, room.into())]);
        };
        match (source.is_real(), result.repr()) {
            (true, Repr::F32) => self.helper("Narrowed", to, std::slice::from_ref(value)),
            (true, _) if result.is_integer() => self.helper("Rounded", to, &[value.clone().converted(&LREAL)]),
            (true, _) if result.is_bit_string() => {
                self.value(&value.clone().converted(&unsigned_for(to)).converted(to))
            }
            (false, Repr::F32 | Repr::F64) if source.is_bit_string() => {
                self.value(&value.clone().converted(&unsigned_for(&value.ty)).converted(to))
            }
            _ => {
                let [from, to] = [source, result].map(|it| self.library.elementary(it));
                let is_time_of_day = |time: Scalar, other: Scalar| {
                    time.temporal() == Some(Temporal::TimeOfDay) && other.temporal().is_none()
                };
                if self.library.target.rules().counts_seconds
                    && (is_time_of_day(source, result) || is_time_of_day(result, source))
                {
                    self.library.warn(format!(
                        "{from}_TO_{to} counts in seconds in {}, and not in milliseconds",
                        self.library.target
                    ));
                }
                function(&format!("{from}_TO_{to}"), self.operand(value, true))
            }
        }
    }
}

fn function(name: &str, input: Expression) -> Expression {
    Expression::Function { name: name.to_owned(), inputs: vec![("IN".to_owned(), input)], is_formal: false }
}
