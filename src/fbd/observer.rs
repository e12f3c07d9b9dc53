//! Reading expressions and paths over a compiled diagram: watches, conditions, values and the targets of actions.

use std::sync::{Arc, OnceLock};

use super::Workspace;
use super::expression::Lowering;
use super::scope::Scope;
use super::syntax::ast::{Expr, ExprKind, Step};
use super::syntax::parse_expression;
use crate::circuit::{Builder, Dataflow, Op, Signal};
use crate::model::{Access, Instance, Place, Probe, StateTable, Target, Unit, variant_of};
use crate::source::{Code, CompileError, CompileResult, DiagnosticResult, fail, fail_with_hint};
use crate::value::{Name, Type, Value};

/// A compiled diagram, with the files that say what its names mean.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub workspace: &'a Workspace,
    pub top: &'a Arc<Unit>,
    pub dataflow: &'a Dataflow,
    /// It is filled when it is first needed.
    pub state: &'a OnceLock<StateTable>,
}

impl<'a> Observer<'a> {
    pub fn state(&self) -> &'a StateTable {
        self.state.get_or_init(|| StateTable::new(self.top, self.dataflow))
    }

    pub(super) fn scope(&self) -> Scope<'a> {
        Scope::observing(self.workspace, self.top, 0)
    }

    pub fn probe_expression(&self, expr: &Expr, ty: Option<&Type>) -> DiagnosticResult<Probe> {
        self.probe_in(self.scope(), expr, ty).map_err(CompileError::into_diagnostic)
    }

    pub(super) fn probe_in(&self, scope: Scope, expr: &Expr, ty: Option<&Type>) -> CompileResult<Probe> {
        scope.probe(self.dataflow.len(), |lowering| lowering.lower_to(expr, ty))
    }

    /// A literal, or any constant expression, as a value of type `ty`.
    pub fn value(&self, text: &str, ty: &Type) -> DiagnosticResult<Value> {
        let expr = parse_expression(text)?;
        // The value's own enumeration is always in sight, even if it was declared inside a macro.
        let variant = match &expr.kind {
            ExprKind::Variant { ty: written, variant } if ty.to_string() == written.name.to_string() => Some(variant),
            _ => expr.as_name(),
        };
        let own_variant = variant.and_then(|variant| variant_of(ty, &variant.name));
        own_variant.map_or_else(|| self.scope().constant(&expr, Some(ty)).map_err(CompileError::into_diagnostic), Ok)
    }

    pub fn target(&self, path: &str) -> DiagnosticResult<Target> {
        self.target_in(self.scope(), "", &parse_expression(path)?).map_err(CompileError::into_diagnostic)
    }

    /// `prefix` is the path of the instance that `scope` looks into, with its dot.
    pub(super) fn target_in(&self, scope: Scope, prefix: &str, expr: &Expr) -> CompileResult<Target> {
        let Some(read) = expr.as_read().filter(|read| read.fallback.is_none()) else {
            return fail(Code::NotASignal, expr.span, "expected the path of a signal");
        };
        let mut lowering = Lowering { scope, builder: &mut Builder::starting_at(self.dataflow.len()) };
        let (signal, path) = (lowering.lower(expr, None)?, format!("{prefix}{}", lowering.canonical_path(read)?));
        let nodes = signal.wires.iter().map(|wire| wire.node().filter(|node| (*node as usize) < self.dataflow.len()));
        let Some(nodes) = nodes.collect::<Option<Vec<_>>>() else {
            return fail_with_hint(
                Code::NotASignal,
                expr.span,
                format!("`{path}` is a constant"),
                "only a signal can be changed",
            );
        };
        let is_input = nodes.iter().all(|node| matches!(self.dataflow.node(*node).op, Op::Input { .. }));
        let command =
            self.top.site(nodes[0]).places.last().map(|place| place.member).filter(|member| member.is_command());
        let is_writable = |place: &Place| {
            let holds =
                |signal: &Signal| signal.wires.iter().any(|wire| wire.shifted(place.base).node() == Some(nodes[0]));
            place.member.address().is_some_and(|address| address.is_writable)
                && place.member.signal.as_ref().is_some_and(holds)
        };
        let access = match command.and_then(|command| command.signal.as_ref()) {
            Some(whole) if is_input && *whole.ty.innermost() == signal.ty && !path.ends_with(".value") => {
                Access::Command
            }
            None if is_input => Access::Input,
            _ if self.top.site(nodes[0]).places.iter().any(is_writable) => Access::Stored,
            _ => Access::Wire,
        };
        Ok(Target { path, ty: signal.ty, nodes, access })
    }

    /// The box at a path such as `row[3].cell[4]`, with its offset in the whole graph. The top's path is empty.
    pub fn instance(&self, path: &str) -> Option<Instance> {
        let mut found = Instance { unit: self.top.clone(), offset: 0 };
        if path.is_empty() {
            return Some(found);
        }
        let expr = parse_expression(path).ok()?;
        let read = expr.as_read()?;
        let (mut name, mut steps) = (&read.root.name, read.steps.iter());
        loop {
            let member = found.unit.members.get(name)?;
            let element = member.dimensions.iter().try_fold(0, |element, bounds| {
                let Step::Index { index, .. } = steps.next()? else { return None };
                Some(element * bounds.count + bounds.position(self.scope().integer(index).ok()?)?)
            })?;
            let inner = member.instances.get(element)?;
            found = Instance { unit: inner.unit.clone(), offset: found.offset + inner.offset };
            match steps.next() {
                None => return Some(found),
                Some(Step::Field(field)) => name = &field.name,
                Some(_) => return None,
            }
        }
    }

    /// An expression as a statement of `instance` would read it, with these values for its indices.
    pub fn probe_inside(&self, instance: &Instance, indices: &[(Name, i64)], expr: &Expr) -> Option<Probe> {
        self.probe_in(self.scope_inside(instance, indices), expr, None).ok()
    }

    /// The same for a path. The target's own path starts inside the instance.
    pub fn target_inside(&self, instance: &Instance, indices: &[(Name, i64)], expr: &Expr) -> Option<Target> {
        self.target_in(self.scope_inside(instance, indices), "", expr).ok()
    }

    fn scope_inside(&self, instance: &'a Instance, indices: &'a [(Name, i64)]) -> Scope<'a> {
        Scope { indices, ..Scope::observing(self.workspace, &instance.unit, instance.offset) }
    }
}
