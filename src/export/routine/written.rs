//! The body that a routine's author wrote, where the export can keep it.

use std::rc::Rc;

use super::build::{Routines, clock};
use super::parts::{Routine, RoutineKind, RoutineSignal, WrittenRoutine};
use super::standard;
use crate::model::formula::{Formula, NotKept, Operator, SignalName, TypedBody, TypedKind, TypedPou, TypedStatement};
use crate::model::network::{Rung, Symbol};
use crate::model::{Role, Unit};
use crate::source::{Code, CompileResult, Diagnostic};
use crate::value::{Name, Value};

impl Routines<'_> {
    /// `routine` is the same unit as its network has it. A warning says why a body is not kept.
    pub(super) fn written(&mut self, unit: &Unit, routine: &Routine) -> CompileResult<Option<WrittenRoutine>> {
        let has_rungs = unit
            .network()
            .is_some_and(|it| it.drawing.chart.is_none() && it.drawing.rungs.iter().any(|it| it.action.is_none()));
        let Some(typed) =
            self.program.workspace.typed_pou(unit, self.target).filter(|_| self.draws_rungs || !has_rungs)
        else {
            return Ok(None);
        };
        let kept = match typed {
            Ok(typed) => self.kept(unit, routine, typed)?.map_err(|obstacle| NotKept { obstacle, span: routine.span }),
            Err(refusal) => Err(refusal),
        };
        let warning = |NotKept { obstacle, span }| {
            let message =
                format!("`{}` has {obstacle}, so the export has its logic in another form", unit.name.as_str());
            self.warnings.push(Diagnostic::warning(
                Code::NotExported,
                crate::source::Span { end: span.start, ..span },
                message,
            ));
        };
        Ok(kept.map_err(warning).ok())
    }

    fn kept(
        &mut self,
        unit: &Unit,
        routine: &Routine,
        mut typed: TypedPou,
    ) -> CompileResult<Result<WrittenRoutine, &'static str>> {
        let (mut instances, mut functions) = (Vec::new(), Vec::new());
        for instance in typed.instances {
            let own = typed.has_blocks_of_target.then(|| standard::as_declared(&instance.unit, self.target)).flatten();
            let callee = own.map_or_else(|| self.callee(&instance.unit, &[], true, false), |own| Ok(Rc::new(own)))?;
            instances.push((instance, callee));
        }
        for function in &typed.functions {
            functions.push(self.of_macro(function)?);
        }
        let is_variable = |name: &Name| typed.variables.iter().any(|variable| variable.name == *name);
        let entry_of = |name: &Name| {
            routine.pins(Role::Input).find(|pin| {
                pin.name.member == Name::new(&format!("{}_in", name.as_str())) && !is_variable(&pin.name.member)
            })
        };
        let (mut signals, mut start) =
            (Vec::from_iter(routine.signals.iter().filter(|it| it.role != Role::Local).cloned()), Vec::new());
        for variable in &typed.variables {
            let (name, known) = (
                SignalName::of(&variable.name),
                routine.signals.iter().find(|it| it.name.member == variable.name && it.name.pin.is_none()),
            );
            if known.is_none_or(|known| known.role == Role::Local) {
                let (doc, address) = (variable.doc.clone(), known.and_then(|known| known.address.clone()));
                signals.push(RoutineSignal {
                    doc,
                    address,
                    is_retained: variable.is_retained,
                    ..RoutineSignal::local(name.clone(), variable.ty.clone())
                });
            }
            let afresh = (variable.is_temporary && routine.kind != RoutineKind::Function)
                .then(|| Value::default_of(&variable.ty).into());
            let first = entry_of(&variable.name).map(RoutineSignal::formula).or(afresh);
            start.extend(first.map(|first| {
                TypedStatement::new(TypedKind::Assign, [Formula::signal(name, &variable.ty), first], routine.span)
            }));
        }
        let mut writes_input = false;
        let mut prepare = |statement: &mut TypedStatement| {
            let mut target =
                statement.formulas.first().filter(|_| matches!(statement.kind, TypedKind::Assign | TypedKind::For));
            while let Some(whole) = target.and_then(|it| it.operands.first()) {
                target = Some(whole);
            }
            let is_input = |name: &SignalName| routine.pins(Role::Input).any(|pin| pin.name == *name);
            writes_input |= matches!(target.map(|it| &it.operator), Some(Operator::Signal(name)) if is_input(name));
            statement.formulas.iter_mut().for_each(make_plain);
        };
        match &mut typed.body {
            TypedBody::Statements(statements) => {
                statements.splice(..0, start.drain(..));
                each_statement(statements, &mut prepare);
            }
            TypedBody::Chart { conditions, actions, .. } => {
                conditions.iter_mut().for_each(make_plain);
                actions.iter_mut().for_each(|statements| each_statement(statements, &mut prepare));
            }
            TypedBody::Rungs => {}
        }
        let rungs = unit
            .network()
            .filter(|_| matches!(typed.body, TypedBody::Rungs))
            .map(|it| it.drawing.rungs.clone())
            .unwrap_or_default();
        let is_entry = |pin: &RoutineSignal| {
            typed.variables.iter().any(|it| entry_of(&it.name).is_some_and(|own| own.name == pin.name))
        };
        let obstacles = [
            (routine.signals.iter().any(|signal| signal.name.is_quality), "values whose quality is read"),
            (
                instances.iter().any(|(_, callee)| callee.has_pin(&clock().name)),
                "a call of a block that needs the scan clock",
            ),
            (
                functions.iter().any(|it| it.kind != RoutineKind::Function),
                "a call of a function that has to become a function block",
            ),
            (writes_input && routine.kind != RoutineKind::Function, "an assignment to an input"),
            (
                signals.iter().any(|it| !is_variable(&it.name.member) && !is_entry(it) && it.name != clock().name),
                "variables that only its callees use",
            ),
            (!start.is_empty(), "in-outs, globals or temporary variables beside a drawing"),
            (
                !rungs.is_empty() && !self.ladders.contains(&unit.name),
                "rungs that the target would not run the same, or names that have to change",
            ),
            (!are_plain(&rungs), "rungs with more in them than the standard allows"),
        ];
        signals.retain(|signal| signal.name != clock().name);
        let written = WrittenRoutine { signals, instances, functions, body: typed.body, rungs };
        Ok(obstacles.into_iter().find(|(is_so, _)| *is_so).map_or(Ok(written), |(_, obstacle)| Err(obstacle)))
    }
}

fn make_plain(formula: &mut Formula) {
    *formula = formula.clone().expanded().without_quality();
}

fn each_statement(statements: &mut [TypedStatement], change: &mut impl FnMut(&mut TypedStatement)) {
    for statement in statements {
        change(statement);
        statement.bodies.iter_mut().for_each(|body| each_statement(body, change));
    }
}

/// A contact takes a variable and no expression, and no box holds statements.
fn are_plain(rungs: &[Rung]) -> bool {
    let is_path = |text: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || "_.[],%".contains(it));
    rungs.iter().all(|rung| rung.action.is_none())
        && rungs.iter().flat_map(Rung::elements).all(|element| match &element.symbol {
            Symbol::Contact(text, _) | Symbol::Coil(text, _) => is_path(text),
            Symbol::Box(call) => call.statements.is_none(),
            _ => true,
        })
}
