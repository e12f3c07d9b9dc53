//! Compiling blocks into units, each once for a set of parameters.

mod body;
mod infer;
mod network;
mod parameters;
mod preamble;
mod primitive;
mod stand_in;
mod wire;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::budget::CompileBudget;
use super::scope::Scope;
use super::syntax::ast::Expr;
use super::{Definition, Top, Workspace, unused};
use crate::limits;
use crate::model::network::Network;
use crate::model::{DEFAULT_PERIOD, Task, Unit};
use crate::source::{Code, CompileError, CompileResult, Diagnostic, Diagnostics, Span, fail, fail_with_hint};
use crate::value::{Duration, Name, Type, Value};
use parameters::Arguments;
pub use stand_in::StandIn;

pub struct Expander<'a> {
    workspace: &'a Workspace,
    diagnostics: &'a mut Diagnostics,
    /// `None` for a unit that has errors.
    units: FxHashMap<UnitKey, Option<Arc<Unit>>>,
    /// The macros that are being compiled, outermost first.
    open: Vec<Definition>,
    /// Nodes in all units so far, so that many large ones are refused as one huge one is.
    own_nodes: usize,
    budget: CompileBudget,
    /// The period of the whole diagram.
    scan_period: Duration,
}

#[derive(PartialEq, Eq, Hash)]
struct UnitKey {
    block: BlockId,
    /// A type stands as its default value, which matters here though it is no part of the type's identity.
    arguments: Vec<Value>,
    task: Task,
}

#[derive(PartialEq, Eq, Hash)]
enum BlockId {
    Primitive(Name),
    Macro(Span),
    Network(*const Network),
}

impl<'a> Expander<'a> {
    pub fn new(workspace: &'a Workspace, diagnostics: &'a mut Diagnostics) -> Self {
        Self {
            workspace,
            diagnostics,
            units: FxHashMap::default(),
            open: Vec::new(),
            own_nodes: 0,
            budget: CompileBudget::default(),
            scan_period: DEFAULT_PERIOD,
        }
    }

    pub fn top(&mut self, top: &Top, period: Option<Duration>) -> CompileResult<Arc<Unit>> {
        match top {
            Top::Block(Definition { file, block })
                if let Some(text) =
                    self.workspace.modules[file.index()].text.as_ref().filter(|_| block.text.is_some()) =>
            {
                let scope = Scope::of_file(self.workspace, *file);
                let stated = block.period.as_ref().map(|period| positive_time(scope, period)).transpose()?;
                self.top(&Top::Network(text.diagram(Some(&block.name.name))?), period.or(stated))
            }
            Top::Block(definition) => {
                self.top_with(definition, Arguments::defaults(self.workspace, definition)?, period)
            }
            Top::Network(network) => {
                self.scan_period = period.or(network.period).unwrap_or(DEFAULT_PERIOD);
                self.network_unit(network, Task { period: self.scan_period, is_gated: false }, true)
            }
        }
    }

    fn top_with(
        &mut self,
        definition: &Definition,
        arguments: Arguments,
        period: Option<Duration>,
    ) -> CompileResult<Arc<Unit>> {
        let scope = Scope { locals: &arguments.locals, ..Scope::of_file(self.workspace, definition.file) };
        let stated = definition.block.period.as_ref().map(|period| positive_time(scope, period)).transpose()?;
        self.scan_period = period.or(stated).unwrap_or(DEFAULT_PERIOD);
        let task = Task { period: self.scan_period, is_gated: false };
        self.macro_unit(definition, arguments, task, definition.block.name.span)
    }

    fn macro_unit(
        &mut self,
        definition: &Definition,
        arguments: Arguments,
        task: Task,
        call: Span,
    ) -> CompileResult<Arc<Unit>> {
        let key = UnitKey { block: BlockId::Macro(definition.block.span), arguments: arguments.values, task };
        if let Some(known) = self.units.get(&key) {
            return known.clone().ok_or(CompileError::Secondary);
        }
        self.check_may_open(definition, call)?;
        self.open.push(definition.clone());
        let unit = body::build(self, definition, arguments.locals, task).map(Arc::new);
        self.open.pop();
        if let Some(unit) = &unit {
            self.own_nodes += unit.circuit.nodes.len() + unit.circuit.parts.len();
            unused::warn(unit, self.workspace, self.diagnostics);
        }
        self.units.insert(key, unit.clone());
        unit.ok_or(CompileError::Secondary)
    }

    fn check_may_open(&self, definition: &Definition, call: Span) -> CompileResult<()> {
        if let Some(start) = self.open.iter().position(|open| Arc::ptr_eq(&open.block, &definition.block)) {
            let chain: Vec<_> =
                self.open[start..].iter().chain([definition]).map(|each| each.block.name.name.to_string()).collect();
            return fail_with_hint(
                Code::ContainsItself,
                call,
                format!("{} contains itself", chain[0]),
                format!("the chain is {}", chain.join(" > ")),
            );
        }
        if self.open.len() >= limits::DEPTH {
            return Err(
                Diagnostic::too_large(call, format!("macros are nested more than {} deep", limits::DEPTH)).into()
            );
        }
        self.check_total_size(call)
    }

    fn check_total_size(&self, call: Span) -> CompileResult<()> {
        if self.units.len() >= limits::SPECIALISATIONS || self.own_nodes > limits::NODES {
            let message = "too many boxes differ in their parameters, so each would be compiled apart";
            return Err(Diagnostic::too_large(call, message).hint("pass what differs through an input pin").into());
        }
        Ok(())
    }
}

fn positive_time(scope: Scope, expr: &Expr) -> CompileResult<Duration> {
    let time = Duration::from_bits(scope.constant(expr, Some(&Type::TIME))?.leaves[0]);
    if time > Duration::ZERO { Ok(time) } else { fail(Code::BadPeriod, expr.span, "a period has to be longer than 0") }
}
