//! Expressions as formulas. They are typed by the same rules as when they are lowered.

use super::{Kept, Typer};
use crate::iec::dialect::Rules;
use crate::iec::lower::functions::{self, Form, Function, FunctionCall};
use crate::iec::lower::operand::{Operand, TypeOrigin};
use crate::iec::lower::signature::standard_pin;
use crate::iec::lower::variants::Variant;
use crate::iec::tree::{Call, Direction, Expression, Path, Step};
use crate::iec::types::variant;
use crate::model::Role;
use crate::model::formula::{Formula, Operator, SignalName};
use crate::model::network::{Application, Term};
use crate::value::{Name, Number, Scalar, Type, Value};

const UNTYPED: &str = "an expression that the standard has no form for";
const ARITHMETIC: [&str; 6] = ["ADD", "SUB", "MUL", "DIV", "MOD", "NEG"];

impl Typer<'_, '_> {
    pub(super) fn value_as(&mut self, expression: &Expression, ty: &Type) -> Kept<Formula> {
        let operand = self.operand(expression, Some(ty))?;
        self.fitted(operand, ty)
    }

    pub(super) fn fitted(&self, operand: Operand, ty: &Type) -> Kept<Formula> {
        Ok(widened(self.formula(&operand.fitted(ty, String::new).map_err(|_| UNTYPED)?)?.converted(ty)))
    }

    pub(super) fn value(&mut self, expression: &Expression) -> Kept<Formula> {
        let operand = self.operand(expression, None)?;
        self.formula(&operand.term)
    }

    fn formula(&self, term: &Term) -> Kept<Formula> {
        term.formula(&|read| Some((self.operands.get(read.node)?.clone(), 0))).ok_or(UNTYPED)
    }

    pub(super) fn operand_of(&mut self, formula: Formula) -> Operand {
        if let (Operator::Constant(_, None), Some(value)) = (&formula.operator, formula.as_constant()) {
            return Operand::literal(value);
        }
        self.operands.push(formula);
        Operand::new(Term::node(self.operands.len() - 1), self.operands[self.operands.len() - 1].ty.clone())
    }

    fn operand(&mut self, expression: &Expression, wanted: Option<&Type>) -> Kept<Operand> {
        match expression {
            Expression::Number(number) => Ok(Operand::number(*number)),
            Expression::Literal(value) => Ok(Operand::literal(value.clone())),
            Expression::Variant(ty, name) => {
                self.lowering.types.enumerated(Some(ty), name).map(Operand::literal).ok_or(UNTYPED)
            }
            Expression::Path(path) => {
                let formula =
                    self.enumerated(path, wanted).map_or_else(|| self.read(path), |value| Ok(value.into()))?;
                Ok(self.operand_of(formula))
            }
            Expression::Operation(operator, operands) => {
                let mut values = Vec::<Operand>::new();
                for operand in operands {
                    let wanted = values.first().map(|first| first.ty.clone());
                    values.push(self.operand(operand, wanted.as_ref())?);
                }
                self.shift_step_time(operator, operands, &mut values)?;
                let name = operator.split_once('_').map_or(*operator, |(plain, _)| plain);
                let inputs = values.into_iter().map(|value| (Name::new(""), Some(value))).collect();
                self.apply(functions::named(name).ok_or(UNTYPED)?, Form::Operator, inputs)
            }
            Expression::Call(call) => self.function(call),
            Expression::Accumulator | Expression::Unsupported(_) => Err("instructions in IL"),
        }
    }

    fn enumerated(&mut self, Path { root, steps, .. }: &Path, wanted: Option<&Type>) -> Option<Value> {
        match &steps[..] {
            [] if self.declaration(root).is_none() => {
                wanted.and_then(|ty| variant(ty, root)).or_else(|| self.lowering.types.enumerated(None, root))
            }
            [Step::Field(name)] => self.lowering.types.enumerated(Some(root), name),
            _ => None,
        }
    }

    fn read(&mut self, path: &Path) -> Kept<Formula> {
        let Some((Step::Bit(bit), steps)) = path.steps.split_last() else { return self.place(&path.root, &path.steps) };
        let word = self.place(&path.root, steps)?;
        let (mask, zero) = (Formula::number(&word.ty, 1 << bit), Formula::zero(&word.ty));
        Ok(word.combined("AND", mask).compared("NE", zero))
    }

    pub(super) fn place(&mut self, root: &Name, steps: &[Step]) -> Kept<Formula> {
        let field = if let [Step::Field(field), ..] = steps { Some(field) } else { None };
        let (mut whole, used) = match (self.instance(root)?, field) {
            (Some(unit), Some(pin)) => {
                let pin = unit.members.get(pin).or_else(|| unit.members.get(&standard_pin(pin)?));
                let pin =
                    pin.filter(|it| it.role != Role::Local && !it.is_enable()).ok_or("a look inside an instance")?;
                (Formula::signal(SignalName::of(root).with_pin(pin.name.as_str()), pin.ty().ok_or(UNTYPED)?), 1)
            }
            (_, Some(field)) if self.is_step(root) => {
                let ty = if field.is("T") { Type::TIME } else { Type::BOOL };
                (Formula::signal(SignalName::of(root).with_pin(field.as_str()), &ty), 1)
            }
            _ if let Some(variable) = self.variable(root)? => (variable, 0),
            (_, Some(field)) => {
                (self.variable(&Name::new(&format!("{}.{}", root.as_str(), field.as_str())))?.ok_or(UNTYPED)?, 1)
            }
            _ => return Err("a name that only the diagram around it declares"),
        };
        for step in &steps[used..] {
            whole = match step {
                Step::Field(name) if whole.ty.field(name).is_some() => whole.field(name),
                Step::Index(index) => match self.value(index)? {
                    index if index.ty.as_scalar().is_some_and(Scalar::is_integer) => whole.element(index),
                    _ => whole.element(self.value_as(index, &Scalar::Dint.into())?),
                },
                _ => return Err(UNTYPED),
            };
        }
        Ok(whole)
    }

    fn function(&mut self, Call { callee, arguments }: &Call) -> Kept<Operand> {
        if arguments.iter().any(|it| it.direction != Direction::In || it.name.is("EN")) {
            return Err("a call of a function with EN or with several results");
        }
        if let Some(function) = self.lowering.function(&callee.root).filter(|_| callee.steps.is_empty()) {
            let inputs = arguments.iter().map(|it| Ok((it.name.clone(), Some(self.operand(&it.value, None)?))));
            let inputs = inputs.collect::<Kept<_>>()?;
            return self.apply(function, Form::Call, inputs);
        }
        let mut units = self.unit.members.iter().flat_map(|member| &member.instances).map(|instance| &instance.unit);
        let unit = units.find(|unit| unit.name == callee.root).ok_or("a call whose result is not used")?.clone();
        let (ports, mut operands) = (self.ports_of(&unit), Vec::new());
        for pin in unit.pins(Role::Input) {
            let (ty, position) = (pin.ty().ok_or(UNTYPED)?, ports.iter().position(|port| *port == pin.name));
            let given = arguments
                .iter()
                .enumerate()
                .find(|(at, it)| it.name == pin.name || (it.name.is("") && position == Some(*at)));
            operands.push(match given {
                _ if position.is_none() => self.global(&pin.name)?,
                Some((_, argument)) => self.value_as(&argument.value, ty)?,
                None => Value::default_of(ty).into(),
            });
        }
        let ty = unit
            .sole_output()
            .and_then(|result| result.ty())
            .ok_or("a call of a function with several results")?
            .clone();
        let operator = Operator::Function(unit.name.clone());
        self.functions.push(unit);
        Ok(self.operand_of(Formula { ty, operator, operands }))
    }

    /// The targets widen what is between two operators just as the author's tool does, so that is left to them.
    fn apply(&mut self, function: Function, form: Form, inputs: Vec<(Name, Option<Operand>)>) -> Kept<Operand> {
        let source = self.lowering.rules;
        let has_real = inputs.iter().flat_map(|(_, wire)| wire).any(|it| it.is_typed() && it.ty == Scalar::Real.into());
        let spells_out = has_real && source.has_long_literals && !self.target.has_long_literals;
        let rules = Rules {
            widens_between_boxes: false,
            counts_seconds: source.counts_seconds && !self.target.counts_seconds,
            ..*source
        };
        let call =
            FunctionCall { rules: &rules, form: if spells_out { form } else { Form::Call }, who: "", wanted: None };
        let numbers: Vec<_> = inputs.iter().flat_map(|(_, wire)| wire).map(|it| it.type_origin).collect();
        let result = call.apply(function, inputs).map_err(|_| UNTYPED)?;
        let Term::Apply(application) = &result.term else { return Ok(result) };
        let mut formula = self.applied(application, form, function)?;
        if form == Form::Operator
            && source.has_long_literals
            && !spells_out
            && matches!(formula.operator, Operator::Native(_))
        {
            for (operand, origin) in
                formula.operands.iter_mut().zip(numbers).filter(|(it, _)| it.ty == Scalar::Real.into())
            {
                if let TypeOrigin::Number(Number::Real(long)) = origin {
                    *operand = Formula::long_real(long);
                }
            }
        }
        Ok(Operand { type_origin: result.type_origin, ..self.operand_of(formula) })
    }

    fn applied(&self, call: &Application, form: Form, function: Function) -> Kept<Formula> {
        let (source, name, ty) = (self.lowering.rules, call.block.name.as_str(), call.result_type());
        let operand = |(at, term): (usize, &Term)| {
            Ok(self.formula(term)?.converted(&call.typing.of(call.block.pin(at).ok_or(UNTYPED)?.ty)))
        };
        let mut operands = call.arguments.iter().enumerate().map(operand).collect::<Kept<Vec<_>>>()?;
        let is_conversion = matches!(function, Function::Conversion(..));
        for operand in &mut operands {
            *operand = match operand.operator {
                // What is converted by name is cut to its own type first.
                Operator::Native(own @ ("ADD" | "SUB" | "MUL" | "NEG")) if is_conversion && !operand.ty.is_real() => {
                    Formula { operator: Operator::Block(own), ..operand.clone() }
                }
                _ => widened(operand.clone()),
            };
        }
        let (variant, differs) = (Variant::of(call, form, source), Variant::differs(call, form, [source, self.target]));
        let is_plain = operands
            .iter()
            .all(|it| it.ty.as_scalar().is_some_and(|own| own != Scalar::Bool) || it.ty.capacity().is_some());
        let is_standard = is_plain && (name != "MOD" || !ty.is_real());
        let is_operation = form == Form::Operator && is_standard && (name != "NEG" || ty.leaf_reprs()[0].is_signed());
        let has_unit = is_conversion && [&ty, &operands[0].ty].iter().any(|it| it.temporal().is_some());
        let is_native = match &variant {
            _ if differs
                || operands.iter().all(|it| matches!(it.operator, Operator::Constant(_, None)))
                    && variant.is_none()
                    && !has_unit =>
            {
                false
            }
            Some(_) => is_standard && !name.starts_with("SH") && !name.contains("BCD"),
            None if has_unit => source.counts_seconds == self.target.counts_seconds,
            None => is_operation && (ARITHMETIC.contains(&name) && ty.temporal().is_none() || ty == Type::BOOL),
        };
        match variant {
            _ if is_native => Ok(Formula { ty, operator: Operator::Native(name), operands }),
            Some(variant) => variant.result.formula(&|read| Some((operands.get(read.node)?.clone(), 0))).ok_or(UNTYPED),
            None => Ok(Formula::apply(call.block, &ty, operands)),
        }
    }
}

/// Where a narrow sum is widened unasked, it was worked out in the wider type all along.
fn widened(formula: Formula) -> Formula {
    let width = |it: &Formula| it.ty.as_scalar().filter(|own| own.is_integer()).map(|own| own.repr().width());
    let (Operator::Convert, [inner]) = (&formula.operator, &formula.operands[..]) else { return formula };
    let is_arithmetic = matches!(inner.operator, Operator::Native(name) if ARITHMETIC.contains(&name));
    if !is_arithmetic || width(inner).is_none_or(|own| own >= 32 || width(&formula).is_some_and(|outer| outer <= own)) {
        return formula;
    }
    let wide = Type::of(Scalar::Dint);
    let operands = inner.operands.iter().map(|operand| widened(operand.clone().converted(&wide))).collect();
    Formula { ty: wide, operator: inner.operator.clone(), operands }.converted(&formula.ty)
}
