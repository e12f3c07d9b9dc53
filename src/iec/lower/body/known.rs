//! The values that are the same in every scan, such as a loop's counter in one of its passes.

use super::{Label, PouLowering};
use crate::model::network::{NodeKind, Selector, SignalRead, Term};
use crate::value::{Type, Value};

impl PouLowering<'_, '_> {
    pub(super) fn known(&self, term: &Term) -> Option<Value> {
        match term {
            Term::Literal(value) => Some(value.clone()),
            Term::Read(read) if !read.is_prev => self.known_part(read),
            Term::Apply(call) => {
                let arguments: Vec<_> = call.arguments.iter().map(|argument| self.known(argument)).collect();
                let decided_by = |truth| {
                    let deciding = Some(Value::boolean(truth)).filter(|_| call.typing.t == Type::BOOL);
                    deciding.filter(|deciding| arguments.iter().flatten().any(|argument| argument == deciding))
                };
                let decided = match call.block.name.as_str() {
                    "AND" => decided_by(false),
                    "OR" => decided_by(true),
                    _ => None,
                };
                decided.or_else(|| call.result_for(&arguments.into_iter().collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    }

    /// A constant, or what a loop that is written out has worked out from constants. Any other variable can be forced.
    pub(super) fn known_in_this_pass(&self, read: &Term) -> Option<Value> {
        let node = read.as_read().filter(|_| self.text.written_out > 0)?.node;
        let reads_nothing = |kind: &NodeKind| kind.terms().iter().all(|term| term.reads().is_empty());
        let is_of_loop =
            node >= self.text.nodes_before_loop && self.nodes[node].kind.as_ref().is_some_and(reads_nothing);
        let is_own = is_of_loop || matches!(self.nodes[node].label, Label::Start(_));
        self.known(read).filter(|value| is_own && value.ty.depth() == 0)
    }

    pub(super) fn known_truth(&self, condition: &Term) -> Option<bool> {
        self.known(condition).map(|truth| truth.leaves[0] != 0)
    }

    pub(super) fn known_integer(&self, term: &Term) -> Option<i128> {
        let value = self.known(term)?;
        let scalar = value.ty.as_scalar().filter(|ty| ty.is_integer() || ty.is_bit_string())?;
        Some(if scalar.repr().is_signed() { (value.leaves[0] as i64).into() } else { value.leaves[0].into() })
    }

    /// Whether a node is a declared constant.
    pub(super) fn is_constant(&self, node: usize) -> bool {
        matches!(self.nodes[node].label, Label::Start(slot) if self.slots.all[slot].variable.is_constant)
    }

    fn known_part(&self, read: &SignalRead) -> Option<Value> {
        let whole = self.nodes[read.node].known.as_ref()?;
        let (mut ty, mut leaves) = (whole.ty.clone(), &whole.leaves[..]);
        for step in &read.steps {
            let part = match step {
                Selector::Field(name) => ty.field(name)?,
                Selector::Index { index, .. } => {
                    ty.element_at(ty.element()?.0.position(self.known_integer(index)?)?)?
                }
                Selector::All => return None,
            };
            (leaves, ty) = (&leaves[part.leaves()], part.ty);
        }
        Some(Value { ty, leaves: leaves.to_vec() })
    }

    /// What a variable of this type holds once it has been given `term`. Only single numbers are kept track of.
    pub(super) fn known_as(&self, term: &Term, ty: &Type) -> Option<Value> {
        self.known(&Term::call("MOVE", &ty.as_scalar()?.into(), [term.clone()]))
    }
}
