//! Reading expressions and paths over a compiled diagram: watches, conditions, values and the targets of actions.

use std::sync::{Arc, OnceLock};

use super::Workspace;
use super::expression::Lowering;
use super::scope::Scope;
use super::syntax::ast::{Expr, ExprKind, Step};
use super::syntax::parse_expression;
use crate::circuit::{Builder, Dataflow};
use crate::model::{Instance, Probe, StateTable, Target, Unit, variant_of};
use crate::source::{Code, CompileError, CompileResult, DiagnosticResult, SignalPath, fail, fail_with_hint};
use crate::value::{Name, PathStep, Type, Value};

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
        self.target_in(self.scope(), &SignalPath::TOP, &parse_expression(path)?).map_err(CompileError::into_diagnostic)
    }

    /// `instance` is the path of what `scope` looks into.
    pub(super) fn target_in(&self, scope: Scope, instance: &SignalPath, expr: &Expr) -> CompileResult<Target> {
        let Some(read) = expr.as_read().filter(|read| read.fallback.is_none()) else {
            return fail(Code::NotASignal, expr.span, "expected the path of a signal");
        };
        let mut lowering = Lowering { scope, builder: &mut Builder::starting_at(self.dataflow.len()) };
        let (signal, path) = (lowering.lower(expr, None)?, instance.join(&lowering.canonical_path(read)?));
        let is_in_loop = |node| node < self.dataflow.len() as u32 && self.dataflow.scope(node).is_some();
        let changes_in_scan = signal.wires.iter().filter_map(|wire| wire.node()).any(is_in_loop);
        match Target::of_signal(path.clone(), signal, self.top, self.dataflow) {
            Some(target) => Ok(target),
            None if changes_in_scan => fail_with_hint(
                Code::NotASignal,
                expr.span,
                format!("`{path}` is inside a loop, and has another value in each pass"),
                "name the variable itself, which has the value that the loop leaves",
            ),
            None => fail_with_hint(
                Code::NotASignal,
                expr.span,
                format!("`{path}` is a constant"),
                "only a signal can be changed",
            ),
        }
    }

    /// Text as a path with its indices worked out, whether or not anything is there.
    pub fn path(&self, text: &str) -> Option<SignalPath> {
        let expr = parse_expression(text).ok()?;
        let read = expr.as_read()?;
        let step = |step: &Step| match step {
            Step::Field(field) => Some(PathStep::Name(field.name.clone())),
            Step::Index { index, .. } => self.scope().integer(index).ok()?.try_into().ok().map(PathStep::Index),
            Step::All(_) => Some(PathStep::All),
        };
        Some(SignalPath::from(read.root.name.clone()).with(read.steps.iter().map(step).collect::<Option<Vec<_>>>()?))
    }

    /// An expression as a statement of `instance` would read it, with these values for its indices.
    pub fn probe_inside(&self, instance: &Instance, indices: &[(Name, i64)], expr: &Expr) -> Option<Probe> {
        self.probe_in(self.scope_inside(instance, indices), expr, None).ok()
    }

    /// A path as a statement of `instance` would read it. The target's own path starts inside the instance.
    pub fn target_inside(&self, instance: &Instance, indices: &[(Name, i64)], expr: &Expr) -> Option<Target> {
        self.target_in(self.scope_inside(instance, indices), &SignalPath::TOP, expr).ok()
    }

    fn scope_inside(&self, instance: &'a Instance, indices: &'a [(Name, i64)]) -> Scope<'a> {
        Scope { indices, ..Scope::observing(self.workspace, &instance.unit, instance.offset) }
    }
}
