//! Reading and assigning what an expression names.

use super::PouLowering;
use super::bits::{BitField, extract, has_bits, insert};
use super::slots::Storage;
use crate::iec::lower::operand::{Operand, TypeOrigin, all, negated, select};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{Latching, Pou, Section, Variable};
use crate::iec::st;
use crate::iec::tree::{Expression, Mention, Path, Step};
use crate::iec::types::{field, variant};
use crate::model::network::{IndexCheck, Selector, Term};
use crate::source::Code;
use crate::value::{Bounds, Name, Scalar, Type, Value};

impl PouLowering<'_, '_> {
    pub(super) fn parse(&self, text: &str) -> Checked<Expression> {
        if text.is_empty() {
            return Err(Problem::new(Code::Syntax, format!("{} has no variable on it", self.current_name())));
        }
        st::expression(text, self.lowering.rules)
    }

    /// The value of what is written on an element. An error in it is reported.
    pub(super) fn value_of(&mut self, text: &str) -> Operand {
        let value = self.parse(text).and_then(|expression| self.evaluate(&expression));
        Operand { text: Some(text.chars().take(60).collect()), ..self.or_report(value).unwrap_or_else(Operand::faulty) }
    }

    /// The same where a value of the type `wanted` is to come, which says what enumeration a bare name is from.
    pub(super) fn evaluate_for(&mut self, expression: &Expression, wanted: Option<&Type>) -> Checked<Operand> {
        if let (Expression::Path(Path { root, steps, .. }), Some(wanted)) = (expression, wanted)
            && let Some(value) = variant(wanted, root).filter(|_| steps.is_empty())
            && !self.locals.contains_key(root)
            && !self.lowering.types.globals.contains_key(root)
        {
            return Ok(Operand::literal(value));
        }
        self.evaluate(expression)
    }

    pub(super) fn evaluate(&mut self, expression: &Expression) -> Checked<Operand> {
        self.nested(|this| this.value_of_expression(expression))
    }

    fn value_of_expression(&mut self, expression: &Expression) -> Checked<Operand> {
        match expression {
            Expression::Number(number) => Ok(Operand::number(*number)),
            Expression::Literal(value) => Ok(Operand::literal(value.clone())),
            Expression::Variant(ty, name) => {
                let unknown =
                    || Problem::new(Code::UnknownName, format!("`{ty}#{name}` is no value of an enumeration"));
                self.lowering.types.enumerated(Some(ty), name).map(Operand::literal).ok_or_else(unknown)
            }
            Expression::Path(path) => {
                let value = self.instance_choices(path).and_then(|choices| match choices {
                    Some(choices) => self.read_chosen(choices),
                    None => self.with_instance_as_root(path).and_then(|it| self.read(&it)),
                });
                // In `State.Idle` the enumeration is meant, though a variable may be called `state`.
                let value = value.or_else(|problem| match &path.steps[..] {
                    [Step::Field(_)] => self.enumerated(path).map(Operand::literal).ok_or(problem),
                    _ => Err(problem),
                });
                let mut value = value.map_err(|it| it.at(path.span))?;
                if value.term.as_literal().is_none() {
                    self.list(path.span, &value.term, false);
                }
                if let Some(known) = self.known_in_this_pass(&value.term) {
                    value.term = Term::Literal(known);
                }
                Ok(Operand { text: path.steps.is_empty().then(|| path.root.to_string()), ..value })
            }
            Expression::Operation(operator, operands) => {
                let outer = self.text.operand_conditions.len();
                let values = self.operands_of(operator, operands);
                self.text.operand_conditions.truncate(outer);
                self.operate(without_short_circuit(operator), values?)
            }
            Expression::Call(call) => {
                let no_result = || Problem::new(Code::TypeMismatch, format!("`{}` has no result", call.callee.root));
                self.call_in_text(call)?.ok_or_else(|| no_result().at(call.callee.span))
            }
            Expression::Accumulator => self.control.accumulator.clone().ok_or_else(|| {
                Problem::new(Code::Syntax, "the accumulator has no value here, or none of one type")
                    .hint("start with LD")
            }),
            Expression::Unsupported(problem) => Err(problem.clone()),
        }
    }

    fn operands_of(&mut self, operator: &str, operands: &[Expression]) -> Checked<Vec<Operand>> {
        let mut values = Vec::<Operand>::new();
        for operand in operands {
            let left = values.last().filter(|left| left.ty == Type::BOOL).map(|left| left.term.clone());
            let matters = match without_short_circuit(operator) {
                "AND" => left,
                "OR" => left.map(negated),
                _ => None,
            };
            let wanted = values.first().map(|first| first.ty.clone());
            values.push(match matters {
                Some(matters) if self.skips_calls(operator, operand) => {
                    self.only_if(matters, |this| this.evaluate_for(operand, wanted.as_ref()))?
                }
                _ if ["EQ", "NE", "LT", "LE", "GT", "GE"].contains(&operator) && self.is_step_time(operand) => {
                    let time = self.evaluate(operand)?;
                    Operand { term: self.step_time_as_compared(time.term), ..time }
                }
                _ => {
                    self.text.operand_conditions.extend(matters);
                    self.evaluate_for(operand, wanted.as_ref())?
                }
            });
        }
        Ok(values)
    }

    /// Whether the right operand of an AND or an OR can write a variable, and does not once the left has decided.
    fn skips_calls(&mut self, operator: &str, right: &Expression) -> bool {
        let pous = &self.lowering.pous;
        let is_shared = |it: &Variable| matches!(it.section, Section::InOut | Section::Global) && !it.is_constant;
        let writes = right.mentions().into_iter().any(|mention| match mention {
            Mention::Call { call, .. } => pous
                .get(&call.callee.root)
                .is_some_and(|it| it.variables.iter().any(is_shared) || self.writes_global(it)),
            _ => matches!(mention, Mention::Write(_)),
        });
        let is_stated = operator != without_short_circuit(operator);
        if writes && !is_stated {
            self.warn_of_codesys(format_args!("a call on the right of {operator}"));
        }
        writes && (is_stated || self.lowering.rules.short_circuits)
    }

    fn writes_global(&self, function: &Pou) -> bool {
        let is_global = |name: &Name| function.variables.iter().all(|own| own.name != *name);
        function.mentions().iter().any(|it| matches!(it, Mention::Write(path) if is_global(&path.root)))
    }

    /// Whether the running statement is reached, and the running operand matters.
    pub(super) fn is_evaluated(&self) -> Term {
        let operands = Some(all(self.text.operand_conditions.iter().cloned())).filter(|it| it.as_literal().is_none());
        all([self.control.is_reached()]
            .into_iter()
            .chain(operands.map(|it| Term::call("MARK_GOOD", &Type::BOOL, [it]))))
    }

    /// Has an index of a statement reported when it is out of range.
    pub(super) fn check_index(&mut self, path: &Path, bounds: Bounds, index: &Term) {
        let is_within =
            index.as_literal().and_then(Value::as_f64).is_some_and(|it| bounds.position(it as i128).is_some());
        let (in_loop, is_reached) = (self.in_loop(), self.is_evaluated());
        let is_same = |it: &IndexCheck| {
            (it.in_loop, it.bounds, &it.index, &it.is_reached) == (in_loop, bounds, index, &is_reached)
        };
        // One statement often has the same index twice.
        if self.text.statement.is_some() && !is_within && !self.checks.iter().rev().take(8).any(is_same) {
            let (span, array) = (path.span, path.root.clone());
            self.checks.push(IndexCheck { span, in_loop, array, bounds, index: index.clone(), is_reached });
        }
    }

    /// The type of a variable or a typed literal, found without reading it.
    pub(super) fn type_written(&mut self, text: &str) -> Option<Type> {
        match self.parse(text).ok()? {
            Expression::Literal(value) => Some(value.ty),
            Expression::Path(path) => self.type_at(&path),
            _ => None,
        }
    }

    pub(super) fn type_at(&mut self, path: &Path) -> Option<Type> {
        let path = self.with_instance_as_root(path).ok()?;
        let (storage, steps) = self.root(&path).ok()??;
        steps.iter().try_fold(self.type_of(&storage), |ty, step| match step {
            Step::Field(name) => Some(ty.field(name)?.ty),
            Step::Index(_) => Some(ty.element()?.1.clone()),
            Step::Bit(_) => Some(Type::BOOL),
        })
    }

    /// The variable that a path starts with, and the steps from there. `GVL.level` and `timer.PT` may be variables.
    fn root<'p>(&mut self, Path { root, steps, .. }: &'p Path) -> Checked<Option<(Storage, &'p [Step])>> {
        if let [Step::Field(field), rest @ ..] = &steps[..] {
            let joined = Name::new(&format!("{}.{}", root.as_str(), field.as_str()));
            if let Some(storage) = self.storage(&joined)? {
                return Ok(Some((storage, rest)));
            }
        }
        if self.instance_type(root).is_some() {
            return Ok(None);
        }
        Ok(self.storage(root)?.map(|storage| (storage, &steps[..])))
    }

    pub(super) fn read(&mut self, path: &Path) -> Checked<Operand> {
        if path.root.is("EN") && path.steps.is_empty() {
            return Ok(Operand::boolean(Term::boolean(true)));
        }
        let (whole, steps) = match (self.root(path)?, self.instance_type(&path.root), &path.steps[..]) {
            (Some((storage, steps)), ..) => (self.load(&storage), steps),
            (_, Some(callee), [Step::Field(pin), rest @ ..]) => (self.read_pin(&path.root, &callee, pin)?, rest),
            (_, Some(callee), _) => {
                let problem = Problem::new(
                    Code::TypeMismatch,
                    format!("`{}` is an instance of {callee}, not a value", path.root),
                );
                return Err(problem.hint(format!("name one of its outputs, as in `{}.Q`", path.root)));
            }
            _ => return self.enumerated(path).map(Operand::literal).ok_or_else(|| self.undeclared(path)),
        };
        steps.iter().try_fold(whole, |whole, step| match step {
            Step::Bit(bit) => Ok(Operand::boolean(extract(&whole, &bit_of(&whole.ty, *bit)?))),
            _ => {
                let (selector, ty) = self.selector(path, &whole.ty, step)?;
                Ok(self.named("whole", whole).part(selector, ty))
            }
        })
    }

    fn enumerated(&mut self, Path { root, steps, .. }: &Path) -> Option<Value> {
        match &steps[..] {
            [Step::Field(name)] => self.lowering.types.enumerated(Some(root), name),
            [] => self.lowering.types.enumerated(None, root).or_else(|| {
                // Its enumeration has no name, or shares this value's name with one that the body does not use.
                self.declare_the_rest();
                let mut values = self.slots.all.iter().filter_map(|slot| variant(&slot.ty, root));
                values.next().filter(|first| values.all(|other| other.ty == first.ty))
            }),
            _ => None,
        }
    }

    /// `.field` or `[index]`, with the type that it leads to.
    fn selector(&mut self, path: &Path, whole: &Type, step: &Step) -> Checked<(Selector, Type)> {
        let mismatch = |message: String| Problem::new(Code::TypeMismatch, message);
        match step {
            Step::Field(name) => Ok((Selector::Field(name.clone()), field(whole, name)?.ty)),
            Step::Index(index) => {
                let (bounds, element) = whole.element().ok_or_else(|| mismatch(format!("{whole} is not an array")))?;
                let index = self.evaluate(index)?;
                let fixed = index.term.as_literal().and_then(Value::as_f64).filter(|_| has_bits(&index.ty));
                // A condition on data may keep the first or the last pass from coming here.
                let fixed = fixed.filter(|_| self.text.written_out == 0);
                if let Some(fixed) = fixed.filter(|fixed| bounds.position(*fixed as i128).is_none()) {
                    return Err(mismatch(format!("the index {fixed} is outside {}..{}", bounds.first, bounds.last())));
                }
                let ty = index.ty.as_scalar().filter(|ty| ty.is_integer()).unwrap_or(Scalar::Lint);
                let index = index.fitted(&ty.into(), || "an index".to_owned())?;
                self.check_index(path, bounds, &index);
                Ok((Selector::Index { index, wraps: false }, element.clone()))
            }
            Step::Bit(bit) => Err(mismatch(format!("the bit .{bit} has no parts"))),
        }
    }

    /// Gives the node that holds the variable's new value. It holds the old one unless `guard` is TRUE.
    pub(super) fn assign(
        &mut self,
        target: &Expression,
        value: Operand,
        latching: Option<Latching>,
        guard: Option<Term>,
    ) -> Checked<usize> {
        let Expression::Path(path) = target else {
            return Err(Problem::new(
                Code::TypeMismatch,
                format!("{} is written to, but is no variable", self.current_name()),
            ));
        };
        self.assign_path(path, value, latching, guard)
    }

    pub(super) fn assign_path(
        &mut self,
        path: &Path,
        value: Operand,
        latching: Option<Latching>,
        guard: Option<Term>,
    ) -> Checked<usize> {
        if let Some(choices) = self.instance_choices(path)? {
            return self.for_chosen(choices, |this, it| this.assign_path(it, value.clone(), latching, guard.clone()));
        }
        let path = &*self.with_instance_as_root(path)?;
        if path.root.is("ENO") {
            return Err(Problem::unsupported("a POU that writes its own ENO"));
        }
        let (storage, steps) = self.root(path)?.ok_or_else(|| self.undeclared(path).at(path.span))?;
        let (steps, bit) = if let [rest @ .., Step::Bit(bit)] = steps { (rest, Some(*bit)) } else { (steps, None) };
        let (mut selectors, mut ty) = (Vec::new(), self.type_of(&storage));
        for step in steps {
            let (selector, inner) = self.selector(path, &ty, step)?;
            selectors.push(selector);
            ty = inner;
        }
        let bits = bit.map(|bit| bit_of(&ty, bit)).transpose()?;
        let ty = if bits.is_some() { Type::BOOL } else { ty };
        if latching.is_some() || self.is_at_coil() {
            Operand { text: Some(path.root.to_string()), ..Operand::new(Term::Open, ty.clone()) }
                .fitted(&Type::BOOL, || self.current_name())?;
        }
        let is_exact = value.ty == ty && !matches!(value.type_origin, TypeOrigin::Number(_));
        let mut new = value.fitted(&ty, || self.current_name())?;
        new = match latching {
            Some(Latching::Set) => Term::call("OR", &ty, [self.read(path)?.term, new]),
            Some(Latching::Reset) => Term::call("AND", &ty, [self.read(path)?.term, negated(new)]),
            None => new,
        };
        if let Some(guard) = guard.filter(|guard| *guard != Term::boolean(true)) {
            new = select(guard, &ty, self.read(path)?.term, new);
        }
        let is_whole = bits.is_none() && selectors.is_empty() && storage.bits.is_none();
        self.list(path.span, &new, false);
        self.assigned = new.clone();
        if let Some(bits) = &bits {
            let word = self.read(&Path { steps: path.steps[..path.steps.len() - 1].into(), ..path.clone() })?;
            new = insert(&word, bits, new);
        }
        if !selectors.is_empty() {
            new = Term::With(Box::new(self.load(&storage).term), selectors, Box::new(new));
        }
        let node = self.store(&storage, new, is_exact)?;
        if is_whole {
            self.list(path.span, &Term::node(node), false);
            self.assigned = Term::node(node);
        }
        Ok(node)
    }

    fn undeclared(&self, Path { root, steps, .. }: &Path) -> Problem {
        if let (Some(Step::Field(field)), true) = (steps.first(), self.lowering.pous.contains_key(root)) {
            return Problem::unsupported(format_args!("reaching `{root}.{field}` from outside `{root}`"));
        }
        if let Some(callee) = self.instance_type(root) {
            return Problem::new(
                Code::TypeMismatch,
                format!("`{root}` is an instance of {callee}, and only its inputs can be written"),
            );
        }
        let is_list = self.lowering.project.globals.iter().any(|global| global.list.as_ref() == Some(root));
        let name = match steps.first() {
            Some(Step::Field(field)) if is_list => format!("{}.{}", root.as_str(), field.as_str()),
            _ => root.as_str().to_owned(),
        };
        let known = self.locals.keys().chain(self.lowering.types.globals.keys()).map(Name::as_str);
        Problem::new(Code::UnknownName, format!("`{name}` is not declared")).suggest(&name, known)
    }
}

fn without_short_circuit(operator: &str) -> &str {
    operator.trim_end_matches("_THEN").trim_end_matches("_ELSE")
}

fn bit_of(word: &Type, bit: u32) -> Checked<BitField> {
    match has_bits(word) && bit < word.leaf_reprs()[0].width() {
        true => Ok(BitField { first: bit, ty: Type::BOOL }),
        false => Err(Problem::new(Code::TypeMismatch, format!("{word} has no bit .{bit}"))),
    }
}
