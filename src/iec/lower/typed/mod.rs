//! A POU that has compiled, as its author wrote it but with every type and conversion spelled out, for an export.
//!
//! Only what plain IEC 61131-3 can say in the same form is kept in this way. The rest is exported from its network.

mod chart;
mod expressions;
mod statements;

use std::sync::Arc;

use super::Lowering;
use crate::iec::dialect::Rules;
use crate::iec::project::{Notation, Pou, PouKind, Section, Variable};
use crate::iec::types::Locals;
use crate::model::Unit;
use crate::model::formula::{Formula, NotKept, SignalName, TypedBody, TypedInstance, TypedPou, TypedVariable};
use crate::source::{Dialect, Span};
use crate::value::{Name, NameMap, Value};

/// What stands in the way, as the end of "it has ...".
type Kept<T> = Result<T, &'static str>;

struct Typer<'t, 'a> {
    lowering: &'t mut Lowering<'a>,
    pou: &'a Pou,
    unit: &'t Unit,
    locals: Locals<'a>,
    target: &'static Rules,
    /// What each operand that is no literal stands for, by the node that its term names.
    operands: Vec<Formula>,
    variables: Vec<TypedVariable>,
    /// Where each of those is declared, and its address.
    origins: NameMap<(Span, Option<String>)>,
    instances: Vec<TypedInstance>,
    functions: Vec<Arc<Unit>>,
    /// Whether a step's time is compared with a little less, to make up for the target's rules.
    shifts_times: bool,
    /// The comments that are still to come, the last first, each by the offset that it stands before.
    comments: Vec<(u32, String)>,
    open_actions: usize,
    span: Span,
}

impl Lowering<'_> {
    /// None unless the unit is one of its POUs, and has statements, rungs or a chart.
    pub fn typed(mut self, unit: &Unit, target: Dialect) -> Option<Result<TypedPou, NotKept>> {
        let (network, project) = (unit.network()?, self.project);
        let pou = project.pous.iter().find(|pou| pou.name == unit.name && pou.span == network.span)?;
        (pou.text().is_some() || pou.notation() == Notation::Ladder).then_some(())?;
        let locals = pou.variables.iter().map(|variable| (variable.name.clone(), variable)).collect();
        let (operands, variables, origins, instances, functions, comments) = Default::default();
        let (target, span) = (target.rules(), pou.span);
        let mut typer = Typer {
            lowering: &mut self,
            pou,
            unit,
            locals,
            target,
            operands,
            variables,
            origins,
            instances,
            functions,
            comments,
            span,
            shifts_times: false,
            open_actions: 0,
        };
        let body = typer.body().map_err(|obstacle| NotKept { obstacle, span: typer.span });
        let Typer { variables, instances, functions, .. } = typer;
        Some(body.map(|body| TypedPou {
            variables,
            instances,
            functions,
            has_blocks_of_target: self.rules.suffix == target.suffix,
            body,
        }))
    }
}

impl<'a> Typer<'_, 'a> {
    fn body(&mut self) -> Kept<TypedBody> {
        let is_ladder = self.pou.notation() == Notation::Ladder;
        for variable in self.pou.variables.iter().filter(|it| it.section != Section::Chart) {
            let is_pin = matches!(variable.section, Section::Input | Section::Output | Section::InOut);
            if is_pin || self.unit.members.get(&variable.name).is_some() || (is_ladder && variable.is_constant) {
                self.span = variable.span;
                if self.instance(&variable.name)?.is_none() {
                    self.variable(&variable.name)?;
                }
            }
        }
        self.span = self.pou.span;
        match self.pou.text() {
            _ if is_ladder => {
                let globals =
                    self.lowering.project.globals.iter().filter(|it| self.unit.members.get(&it.name).is_some());
                globals.into_iter().try_for_each(|global| self.variable(&global.name).map(drop))?;
                Ok(TypedBody::Rungs)
            }
            _ if !self.pou.elements().is_empty() => Err("an action or a condition that is drawn"),
            Some(text) if let Some(chart) = &text.chart => self.chart(text, chart),
            Some(text) => self.text(&text.written, &text.statements).map(TypedBody::Statements),
            None => Err("boxes"),
        }
    }

    fn declaration(&self, name: &Name) -> Option<&'a Variable> {
        let (own, global) = (self.locals.get(name).copied(), self.lowering.types.globals.get(name).copied());
        own.filter(|own| own.section != Section::Global).or(global).or(own)
    }

    /// None if no variable has this name.
    fn variable(&mut self, name: &Name) -> Kept<Option<Formula>> {
        let direct = Variable::direct(name.as_str(), Span::NOWHERE);
        let Some(variable) = direct.as_ref().or(self.declaration(name)) else { return Ok(None) };
        let ty = self.lowering.types.of(variable, &self.locals).map_err(|_| "an array or a structure of instances")?;
        let (name, origin) = (&variable.name, (variable.span, variable.location().cloned()));
        let is_constant = variable.is_constant && variable.section != Section::InOut;
        let is_shared = variable.section == Section::Global || origin.1.is_some();
        if is_constant && self.pou.notation() != Notation::Ladder {
            return Ok(Some(Formula::named(name, Value::default_of(&ty))));
        } else if is_shared && !is_constant && self.unit.members.get(name).and_then(|member| member.ty()) != Some(&ty) {
            return Err("a global or a located variable that goes by another name");
        } else if self.lowering.overlaps.of(variable).is_some_and(|it| it.whole.name != *name) {
            return Err("variables that share memory");
        }
        match self.origins.get(name) {
            Some(known) if *known != origin => return Err("two variables of one name"),
            Some(_) => {}
            None if origin.1.is_some() && self.origins.values().any(|known| known.1 == origin.1) => {
                return Err("variables that share memory");
            }
            None => {
                let starts_afresh =
                    self.pou.kind == PouKind::Function && matches!(variable.section, Section::Local | Section::Output);
                self.origins.insert(name.clone(), origin);
                self.variables.push(TypedVariable {
                    name: name.clone(),
                    ty: ty.clone(),
                    doc: variable.doc.clone(),
                    is_retained: variable.is_retained,
                    is_temporary: starts_afresh || variable.section == Section::Temporary,
                });
            }
        }
        Ok(Some(Formula::signal(SignalName::of(name), &ty)))
    }

    /// None if no single instance has this name.
    fn instance(&mut self, name: &Name) -> Kept<Option<Arc<Unit>>> {
        if let Some(known) = self.instances.iter().find(|instance| instance.name == *name) {
            return Ok(Some(known.unit.clone()));
        }
        let Some(variable) = self.declaration(name).filter(|it| self.lowering.types.of(it, &self.locals).is_err())
        else {
            return Ok(None);
        };
        let called = self.unit.members.get(name).and_then(|member| member.instances.first());
        let unit = called.ok_or("an array of instances, or an instance that is never called")?.unit.clone();
        if variable.section != Section::Local || variable.initial.is_some() {
            return Err("an instance that is shared, or has initial values");
        }
        self.instances.push(TypedInstance {
            name: variable.name.clone(),
            unit: unit.clone(),
            doc: variable.doc.clone(),
            is_retained: variable.is_retained,
        });
        Ok(Some(unit))
    }
}
