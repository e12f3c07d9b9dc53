//! Statements with their comments. What a callee takes from globals and in-outs goes through its pins.

use super::{Kept, Typer};
use crate::iec::lower::signature::standard_pin;
use crate::iec::project::Section;
use crate::iec::tree::{
    Call, Count, Destination, Direction, Expression, Mention, Path, Statement, StatementKind, Step, mentions_in,
};
use crate::iec::written_text::WrittenText;
use crate::iec::{comments, st};
use crate::model::formula::{Formula, SignalName, TypedKind, TypedStatement};
use crate::model::{Role, Unit};
use crate::value::{Kind, Name, Scalar, Type};

const IN_IL: &str = "instructions in IL";
/// Actions that call one another are written out no deeper than this.
const MOST_OPEN_ACTIONS: usize = 4;

impl Typer<'_, '_> {
    pub(super) fn text(&mut self, written: &WrittenText, statements: &[Statement]) -> Kept<Vec<TypedStatement>> {
        let outer = std::mem::replace(&mut self.comments, comments_in(written));
        let mut typed = self.statements(statements)?;
        self.add_comments(u32::MAX, &mut typed);
        self.comments = outer;
        Ok(typed)
    }

    fn add_comments(&mut self, before: u32, typed: &mut Vec<TypedStatement>) {
        while let Some((_, text)) = self.comments.pop_if(|(offset, _)| *offset <= before) {
            typed.push(TypedStatement::new(TypedKind::Comment(text), [], self.span));
        }
    }

    fn statements(&mut self, statements: &[Statement]) -> Kept<Vec<TypedStatement>> {
        let mut typed = Vec::new();
        for statement in statements {
            self.span = statement.span;
            self.add_comments(statement.span.start, &mut typed);
            self.statement(statement, &mut typed)?;
        }
        Ok(typed)
    }

    fn statement(&mut self, Statement { kind, span }: &Statement, typed: &mut Vec<TypedStatement>) -> Kept<()> {
        let (kind, formulas, bodies): (_, _, Vec<&Vec<Statement>>) = match kind {
            StatementKind::Assign(target, value) => {
                typed.push(self.assignment(target, |this, ty| this.value_as(value, ty))?);
                return Ok(());
            }
            StatementKind::Call(call) => return self.call(call, typed),
            StatementKind::If(branches, otherwise) => {
                let tests = branches.iter().map(|it| self.value_as(&it.test, &Type::BOOL)).collect::<Kept<_>>()?;
                (TypedKind::If, tests, branches.iter().map(|it| &it.body).chain([otherwise]).collect())
            }
            StatementKind::Case(selector, branches, otherwise) => {
                let (mut selector, mut labels) = (self.value(selector)?, Vec::new());
                if selector.ty.as_scalar().is_some_and(|ty| !ty.is_integer()) {
                    selector = selector.converted(&Scalar::Lint.into());
                }
                for branch in branches {
                    let mut end = |end: &Expression| {
                        self.value_as(end, &selector.ty)?.as_constant().ok_or("a CASE label that is no constant")
                    };
                    let ranges =
                        branch.test.iter().map(|it| Ok([end(&it.first)?, end(it.last.as_ref().unwrap_or(&it.first))?]));
                    labels.push(ranges.collect::<Kept<Vec<_>>>()?);
                }
                if matches!(selector.ty.kind(), Kind::Enum(_))
                    && labels.iter().flatten().any(|[first, last]| first != last)
                {
                    return Err("a range of an enumeration");
                }
                (
                    TypedKind::Case(labels),
                    vec![selector],
                    branches.iter().map(|it| &it.body).chain([otherwise]).collect(),
                )
            }
            StatementKind::For(count, body) => (TypedKind::For, self.count(count, body)?, vec![body]),
            StatementKind::While(test, body) => (TypedKind::While, vec![self.value_as(test, &Type::BOOL)?], vec![body]),
            StatementKind::Repeat(body, test) => {
                (TypedKind::Repeat, vec![self.value_as(test, &Type::BOOL)?], vec![body])
            }
            StatementKind::Leave(Destination::AfterLoop) => (TypedKind::Exit, Vec::new(), Vec::new()),
            StatementKind::Leave(Destination::End) if self.open_actions == 0 => {
                (TypedKind::Return, Vec::new(), Vec::new())
            }
            StatementKind::Leave(Destination::End) => return Err("a RETURN in an action"),
            StatementKind::Leave(Destination::NextPass) => return Err("a CONTINUE"),
            _ => return Err(IN_IL),
        };
        let bodies = bodies.into_iter().map(|body| self.statements(body)).collect::<Kept<_>>()?;
        typed.push(TypedStatement { kind, formulas, bodies, span: *span });
        Ok(())
    }

    fn count(&mut self, Count { counter, first, last, step }: &Count, body: &[Statement]) -> Kept<Vec<Formula>> {
        let is_written =
            |name: &Name| mentions_in(body).iter().any(|it| matches!(it, Mention::Write(path) if path.root == *name));
        let may_change = last.mentions().into_iter().chain(step.mentions()).any(|it| is_written(&it.path().root));
        if may_change && self.lowering.rules.rereads_end_of_loop != self.target.rereads_end_of_loop {
            return Err("a FOR whose end changes, which the target reads at other times");
        }
        let variable = self.place(&counter.root, &counter.steps)?;
        if !counter.steps.is_empty() || !variable.ty.as_scalar().is_some_and(Scalar::is_integer) {
            return Err("a FOR whose counter is no plain integer variable");
        }
        let ty = variable.ty.clone();
        Ok(vec![variable, self.value_as(first, &ty)?, self.value_as(last, &ty)?, self.value_as(step, &ty)?])
    }

    fn assignment(
        &mut self,
        target: &Path,
        value: impl FnOnce(&mut Self, &Type) -> Kept<Formula>,
    ) -> Kept<TypedStatement> {
        let (place, value) = match target.steps.split_last() {
            _ if self.is_step(&target.root) => return Err("an assignment to a step"),
            Some((Step::Bit(bit), steps)) => {
                let word = self.place(&target.root, steps)?;
                let [mask, others] = [1 << bit, !(1 << bit)].map(|bits| Formula::number(&word.ty, bits));
                let changed = value(self, &Type::BOOL)?
                    .select(word.clone().combined("AND", others), word.clone().combined("OR", mask));
                (word, changed)
            }
            _ => {
                let place = self.place(&target.root, &target.steps)?;
                let value = value(self, &place.ty)?;
                (place, value)
            }
        };
        Ok(TypedStatement::new(TypedKind::Assign, [place, value], self.span))
    }

    /// The names that a call can give a value to, in their order.
    pub(super) fn ports_of(&self, unit: &Unit) -> Vec<Name> {
        match self.lowering.project.pous.iter().find(|pou| pou.name == unit.name && unit.network().is_some()) {
            Some(pou) => pou
                .variables
                .iter()
                .filter(|it| matches!(it.section, Section::Input | Section::InOut))
                .map(|it| it.name.clone())
                .collect(),
            None => unit.pins(Role::Input).map(|pin| pin.name.clone()).collect(),
        }
    }

    /// The variable behind a pin that a callee has for a global.
    pub(super) fn global(&mut self, name: &Name) -> Kept<Formula> {
        let is_global = self.declaration(name).is_some_and(|variable| variable.section == Section::Global);
        self.variable(name)?
            .filter(|_| is_global)
            .ok_or("a call of a POU that writes an input or has a located variable")
    }

    fn call(&mut self, Call { callee, arguments }: &Call, typed: &mut Vec<TypedStatement>) -> Kept<()> {
        let action = self.pou.text().and_then(|text| text.actions.iter().find(|action| action.name == callee.root));
        if let Some(action) = action.filter(|_| self.open_actions < MOST_OPEN_ACTIONS) {
            self.open_actions += 1;
            typed.push(TypedStatement::new(
                TypedKind::Comment(format!("The action {}", action.name.as_str())),
                [],
                self.span,
            ));
            typed.extend(self.text(&action.written, &action.statements)?);
            self.open_actions -= 1;
            return Ok(());
        }
        let unit = self
            .instance(&callee.root)?
            .filter(|_| callee.steps.is_empty())
            .ok_or("a call of something other than one of its instances")?;
        let (ports, mut pins, mut values, mut after) = (self.ports_of(&unit), Vec::new(), Vec::new(), Vec::new());
        let pin_of = |name: &Name| {
            Some(Formula::signal(SignalName::of(&callee.root).with_pin(name.as_str()), unit.members.get(name)?.ty()?))
        };
        let entry_of = |name: &Name| {
            Some(Name::new(&format!("{}_in", name.as_str()))).filter(|it| !ports.contains(it) && pin_of(it).is_some())
        };
        let mut passed = Vec::new();
        for (at, argument) in arguments.iter().enumerate() {
            let name = if argument.name.is("") { ports.get(at).ok_or(IN_IL)? } else { &argument.name };
            let name =
                unit.members.get(name).or_else(|| unit.members.get(&standard_pin(name)?)).filter(|it| !it.is_enable());
            let (name, pin) = name.and_then(|it| Some((&it.name, pin_of(&it.name)?))).ok_or("a call with EN or ENO")?;
            let entry = entry_of(name).filter(|_| argument.direction == Direction::In);
            if argument.direction == Direction::In {
                pins.push(entry.clone().unwrap_or(name.clone()));
                values.push(self.value_as(&argument.value, &pin.ty)?);
            }
            if let (Expression::Path(target), true) =
                (&argument.value, entry.is_some() || argument.direction != Direction::In)
            {
                if entry.is_some() && passed.contains(&&target.root) {
                    return Err("one variable on two in-outs");
                }
                passed.push(&target.root);
                let result =
                    self.operand_of(if argument.direction == Direction::NegatedOut { pin.inverted() } else { pin });
                after.push(self.assignment(target, |this, ty| this.fitted(result, ty))?);
            }
        }
        let declared = self.lowering.project.pous.iter().find(|pou| pou.name == unit.name && unit.network().is_some());
        let is_declared = |name: &Name| {
            let is_pin = |section| matches!(section, Section::Input | Section::Output | Section::InOut);
            declared.is_none_or(|pou| pou.variables.iter().any(|it| it.name == *name && is_pin(it.section)))
        };
        let entries: Vec<_> = unit.pins(Role::Output).filter_map(|pin| entry_of(&pin.name)).collect();
        for member in unit.members.iter().filter(|it| {
            it.role != Role::Local && !it.is_enable() && !is_declared(&it.name) && !entries.contains(&it.name)
        }) {
            let global = self.global(&member.name)?;
            if let Some(pin) =
                if member.role == Role::Input { Some(member.name.clone()) } else { entry_of(&member.name) }
            {
                pins.push(pin);
                values.push(global.clone());
            }
            if let Some(result) = pin_of(&member.name).filter(|_| member.role == Role::Output) {
                after.push(TypedStatement::new(TypedKind::Assign, [global, result], self.span));
            }
        }
        typed.push(TypedStatement::new(TypedKind::Call(callee.root.clone(), pins), values, self.span));
        typed.extend(after);
        Ok(())
    }
}

/// Those after its declarations, the last first. One behind a statement counts as standing before its line.
fn comments_in(written: &WrittenText) -> Vec<(u32, String)> {
    let (text, mut found, mut start) = (&written.text, Vec::new(), 0);
    let mut is_behind_declaration = false;
    for word in st::meaningful_parts(text).chain(std::iter::once(text.len()..text.len())) {
        let mut offset = start;
        for line in text[start..word.start.max(start)].split_inclusive('\n') {
            let (bare, mut comment) = (comments::without_marks(line), String::new());
            comments::append(&mut comment, if bare.starts_with('{') { "" } else { bare });
            let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
            let is_of_declaration = is_behind_declaration && offset == start;
            found.extend(
                written
                    .offsets
                    .get(line_start)
                    .filter(|_| !comment.is_empty() && !is_of_declaration)
                    .map(|at| (*at, comment)),
            );
            offset += line.len();
        }
        is_behind_declaration = text[word.clone()].eq_ignore_ascii_case("END_VAR");
        if is_behind_declaration {
            found.clear();
        } else if text[word.clone()].eq_ignore_ascii_case("ACTION") && start > 0 {
            break;
        }
        start = word.end;
    }
    found.reverse();
    found
}
