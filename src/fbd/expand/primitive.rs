//! One unit for all the boxes of a built-in block that have the same types.

use std::sync::Arc;

use super::{BlockId, Expander, Key};
use crate::fbd::expression::Shape;
use crate::model::{Task, Unit, check_size};
use crate::primitives::Primitive;
use crate::source::{Outcome, Span};
use crate::value::{Type, Value};

impl Expander<'_> {
    pub(super) fn primitive_unit(
        &mut self,
        primitive: &'static Primitive,
        shape: &Shape,
        task: Task,
        call: Span,
    ) -> Outcome<Arc<Unit>> {
        let arguments = shape.pins.iter().chain([&shape.typing.t]).map(Value::default_of).collect();
        let key = Key { block: BlockId::Primitive(primitive.name.clone()), arguments, task };
        if let Some(Some(known)) = self.units.get(&key) {
            return Ok(known.clone());
        }
        // Its members and its key take as much memory again as its nodes.
        let leaves: usize = shape.pins.iter().map(Type::leaf_count).sum();
        check_size(self.own_nodes + 2 * leaves, 0, call)?;
        let unit = Arc::new(Unit::of_primitive(primitive, &shape.typing, &shape.pins, task));
        self.own_nodes += 2 * unit.circuit.nodes.len();
        self.units.insert(key, Some(unit.clone()));
        Ok(unit)
    }
}
