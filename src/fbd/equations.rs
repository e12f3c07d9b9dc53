//! A compiled macro as typed equations, for an export.

use std::sync::Arc;

use super::expression::{Formulas, Wiring};
use super::scope::Scope;
use super::syntax::ast::{Expr, Statement};
use super::{Callee, Workspace};
use crate::model::formula::{Counter, Equation, Feed, Formula, NotKept, TypedPou};
use crate::model::{Constant, Member, Role, Unit};
use crate::source::{CompileError, CompileResult, Dialect};
use crate::value::{Bounds, Type};

impl Workspace {
    /// Those of a macro in any language. `seed` is the value of SEED.
    pub fn equations(&self, unit: &Unit, seed: u64) -> CompileResult<Vec<Equation>> {
        if let Some(network) = unit.network() {
            return network.equations(unit).ok_or(CompileError::Secondary);
        }
        let (scope, mut equations) = (Scope { is_observer: false, ..Scope::observing(self, unit, 0) }, Vec::new());
        for (position, member) in unit.members.iter().enumerate().filter(|(_, member)| member.role != Role::Input) {
            let Some(statement) = self.statement_of(unit, member) else { continue };
            let is_uniform = is_uniform(statement, member);
            for element in 0..if is_uniform { 1 } else { Bounds::product(&member.dimensions) } {
                let names = statement.index_names().into_iter().zip(&member.dimensions).filter(|_| is_uniform);
                let counters: Vec<_> = names.map(|(name, bounds)| Counter::new(name, *bounds)).collect();
                let indices = match is_uniform {
                    true => counters.iter().map(Counter::formula).collect(),
                    false => Bounds::indices(&member.dimensions, element).map(Formula::index).collect(),
                };
                let values = scope.indices_at(&statement.repeats, &member.dimensions, element);
                let formulas = Formulas { scope: Scope { indices: &values, ..scope }, counters: &counters, seed };
                let feed = self.feed(&formulas, statement, member, element)?;
                let comment = if element == 0 { statement.comment.clone() } else { String::new() };
                equations.push(Equation { member: position, counters, indices, feed, comment, in_loop: None });
            }
        }
        Ok(equations)
    }

    fn feed(&self, formulas: &Formulas, statement: &Statement, member: &Member, element: usize) -> CompileResult<Feed> {
        let (Some(call), Some(instance)) = (statement.call(), member.instances.get(element)) else {
            let (value, whole) = statement.value.as_ref().zip(member.ty()).ok_or(CompileError::Secondary)?;
            let ty = member.dimensions.iter().fold(whole, |ty, _| ty.element().map_or(ty, |(_, inner)| inner));
            return formulas.of(value, Some(ty)).map(Feed::Wire);
        };
        let wiring = match self.callee(statement.span.file, &call.callee)? {
            Callee::Primitive(primitive) => Wiring::of_primitive(primitive, call)?,
            Callee::Macro(definition) => Wiring::of_macro(&definition, call)?,
            Callee::Network(network) => Wiring::of_network(&network, call)?,
        };
        let wired = |wire: Option<&Expr>, ty| wire.map(|wire| formulas.of(wire, ty)).transpose();
        let inputs = instance.unit.pins(Role::Input).zip(&wiring.pins).map(|(pin, wire)| wired(*wire, pin.ty()));
        let (inputs, enable) = (inputs.collect::<CompileResult<_>>()?, wired(wiring.enable, Some(&Type::BOOL))?);
        Ok(Feed::Box { unit: instance.unit.clone(), inputs, enable })
    }

    /// None unless the unit is written in Structured Text, ladder or SFC.
    pub fn typed_pou(&self, unit: &Unit, target: Dialect) -> Option<Result<TypedPou, NotKept>> {
        let mut projects =
            self.modules.iter().filter_map(|it| it.foreign.as_deref().or(it.text.as_ref().map(|text| text.as_file())));
        unit.network().and_then(|_| projects.find_map(|project| project.typed_pou(unit, target)))
    }

    /// Such as `rows = 24`, for each parameter that a macro has.
    pub fn parameter_values(&self, unit: &Unit) -> Vec<String> {
        let names = self.block_of(unit).into_iter().flat_map(|block| &block.parameters).map(|it| &it.name().name);
        let value = |name| match unit.locals.constants.get(name) {
            Some(Constant::Typed(signal)) => signal.as_constant().map(|value| value.to_string()),
            Some(Constant::Untyped(number)) => Some(number.to_string()),
            None => unit.locals.types.get(name).map(Type::to_string),
        };
        names.filter_map(|name| Some(format!("{} = {}", name.as_str(), value(name)?))).collect()
    }
}

/// Whether one equation with counters can stand for all its elements.
fn is_uniform(statement: &Statement, member: &Member) -> bool {
    let reads = statement.value.iter().flat_map(Expr::reads);
    let mut in_initials = reads.flat_map(|read| &read.initial).flat_map(Expr::reads);
    member.instances.iter().all(|each| Arc::ptr_eq(&each.unit, &member.instances[0].unit))
        && !in_initials.any(|read| statement.has_index(&read.root.name))
}
