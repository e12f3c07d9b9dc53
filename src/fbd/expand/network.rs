//! Compiling a block of another language, which comes as a network.

use std::sync::Arc;

use super::parameters::Arguments;
use super::{BlockId, Expander, UnitKey};
use crate::fbd::expression::{CallTypes, InferredType};
use crate::model::network::{BlockRef, Network};
use crate::model::{Blocks, Task, Unit, assemble};
use crate::source::{Code, CompileError, CompileResult, Diagnostic, Span, fail};
use crate::value::{Duration, Value};

impl Expander<'_> {
    pub(super) fn network_unit(
        &mut self,
        network: &Arc<Network>,
        task: Task,
        is_diagram: bool,
    ) -> CompileResult<Arc<Unit>> {
        let key = UnitKey { block: BlockId::Network(Arc::as_ptr(network)), arguments: Vec::new(), task };
        if let Some(known) = self.units.get(&key) {
            return known.clone().ok_or(CompileError::Secondary);
        }
        let all = network.callees().into_iter().chain([network]).flat_map(|each| &each.diagnostics);
        let mut is_sound = true;
        for diagnostic in all {
            is_sound &= !diagnostic.is_error();
            self.diagnostics.add(diagnostic.clone());
        }
        self.check_total_size(network.span)?;
        let unit = if is_sound {
            assemble(network, task, is_diagram, self).map(Arc::new)
        } else {
            Err(CompileError::Secondary)
        };
        let unit = self.diagnostics.note(unit);
        self.own_nodes += unit.as_ref().map_or(0, |unit| unit.circuit.nodes.len() + unit.circuit.parts.len());
        self.units.insert(key, unit.clone());
        unit.ok_or(CompileError::Secondary)
    }
}

impl Blocks for Expander<'_> {
    fn scan_period(&self) -> Duration {
        self.scan_period
    }

    fn unit(&mut self, block: &BlockRef, inputs: usize, task: Task, call: Span) -> CompileResult<Arc<Unit>> {
        match block {
            BlockRef::Network(pins) if let Some(definition) = self.workspace.declared_by(pins) => {
                self.macro_unit(&definition, Arguments::defaults(self.workspace, &definition)?, task, call)
            }
            BlockRef::Network(network) => self.network_unit(network, task, false),
            BlockRef::Primitive(primitive, typing) => {
                let pins = (0..inputs).filter_map(|position| Some(typing.of(primitive.pin(position)?.ty))).collect();
                let types = CallTypes { typing: typing.clone(), pins, evidence: InferredType::Known(typing.t.clone()) };
                self.primitive_unit(primitive, &types, task, call)
            }
            BlockRef::Named(name, ty) => {
                let missing =
                    || Diagnostic::error(Code::UnknownName, call, format!("there is no block called `{name}`"));
                let definition = self.workspace.definition(call.file, name).ok_or_else(missing)?;
                let mut arguments = Arguments::default();
                match (&definition.block.parameters[..], ty) {
                    ([], None) => {}
                    ([parameter], Some(ty)) => {
                        arguments.locals.types.insert(parameter.name().name.clone(), ty.clone());
                        arguments.values.push(Value::default_of(ty));
                    }
                    _ => {
                        return fail(
                            Code::MissingParameter,
                            call,
                            format!("`{name}` has other parameters than the built-in one"),
                        );
                    }
                }
                self.macro_unit(&definition, arguments, task, call)
            }
        }
    }
}
