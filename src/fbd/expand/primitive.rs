//! One unit for all the boxes of a built-in block that have the same types.

use std::sync::Arc;

use super::{BlockId, Expander, UnitKey};
use crate::fbd::expression::CallTypes;
use crate::model::{Task, Unit, check_size};
use crate::primitives::Primitive;
use crate::source::{CompileResult, Span};
use crate::value::{Type, Value};

impl Expander<'_> {
    pub(super) fn primitive_unit(
        &mut self,
        primitive: &'static Primitive,
        types: &CallTypes,
        task: Task,
        call: Span,
    ) -> CompileResult<Arc<Unit>> {
        let arguments = types.pins.iter().chain([&types.typing.t]).map(Value::default_of).collect();
        let key = UnitKey { block: BlockId::Primitive(primitive.name.clone()), arguments, task };
        if let Some(Some(known)) = self.units.get(&key) {
            return Ok(known.clone());
        }
        // Its members and its key take as much memory again as its nodes.
        let leaves: usize = types.pins.iter().map(Type::leaf_count).sum();
        check_size(self.own_nodes + 2 * leaves, 0, call)?;
        let unit = Arc::new(Unit::of_primitive(primitive, &types.typing, &types.pins, task));
        self.own_nodes += 2 * unit.circuit.nodes.len();
        self.units.insert(key, Some(unit.clone()));
        Ok(unit)
    }
}
