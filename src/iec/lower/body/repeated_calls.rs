//! The boxes of an instance that is called more than once, or in a loop, or never.
//!
//! Each box starts from the state that the one before has left. Boxes that are never enabled hand it into and out of a
//! loop, so that an instance is a plain box before and after one.

use std::rc::Rc;

use super::instances::BlockInstance;
use super::{Label, PouLowering};
use crate::iec::lower::operand::zero;
use crate::iec::lower::signature::Signature;
use crate::model::network::{BlockCall, Connection, NodeKind, Term};
use crate::value::{Name, Value};

impl PouLowering<'_, '_> {
    /// Adds the next box of a declared instance, within as many of the open loops as `depth` says.
    pub(super) fn add_call(&mut self, name: &Name, call: BlockCall, depth: usize) -> usize {
        let mut node = self.instances[name].node;
        if self.nodes[node].kind.is_some() {
            node = self.add_node(Label::Stem(name.as_str().to_owned()), None, None);
            self.nodes[node].is_instance = true;
        }
        self.instances.entry(name.clone()).and_modify(|instance| instance.calls.push(node));
        let span = self.text.statement.as_ref().map(|(span, _)| *span);
        let in_loop = depth.checked_sub(1).map(|innermost| self.open_loops[innermost].position);
        let placed = &mut self.nodes[node];
        (placed.kind, placed.element, placed.span, placed.in_loop) =
            (Some(NodeKind::Box(call)), self.current, span, in_loop);
        if let Some(open) = self.open_loops[..depth].last_mut().filter(|open| !open.instances.contains(name)) {
            open.instances.push(name.clone());
        }
        node
    }

    /// Sees that an instance has a box outside all loops, and then one in each of the first `depth` open loops.
    pub(super) fn enter_loops_with(&mut self, name: &Name, depth: usize) {
        let reached = self.instances[name].calls.last().map_or(0, |latest| self.loops_around(*latest) + 1);
        for depth in reached..=depth {
            let call = self.idle_call(name);
            self.add_call(name, call, depth);
        }
    }

    /// Its pins show what they were last given.
    pub(super) fn leave_loop_with(&mut self, name: &Name) {
        let (mut call, signature) = (self.idle_call(name), self.instances[name].signature.clone());
        for port in &signature.ports {
            let kept = self.kept_input(name, port).map(|storage| self.load(&storage).term);
            if let Some(input) = call.inputs.iter_mut().find(|input| Some(&input.pin) == port.input.as_ref()) {
                input.term = kept.or(input.term.take());
            }
        }
        self.add_call(name, call, self.open_loops.len());
    }

    fn idle_call(&mut self, name: &Name) -> BlockCall {
        let signature: Rc<Signature> = self.instances[name].signature.clone();
        let mut inputs = vec![Connection::new(Name::new("EN"), Some(Term::boolean(false)))];
        for port in &signature.ports {
            let Some(pin) = port.input.clone() else { continue };
            let stated = self.stated_type(name, port);
            let stated = self.or_report(stated).flatten().map(|ty| Term::Literal(Value::default_of(&ty)));
            inputs.push(Connection::new(pin, stated.or(signature.network().is_none().then(|| zero(&port.ty)))));
        }
        BlockCall { block: signature.block.clone(), inputs, outputs: signature.outputs(), every: None }
    }

    /// An instance that is read but never called keeps its initial values.
    pub(super) fn place_idle_instances(&mut self) {
        let idle = self.instances.iter().filter(|(_, instance)| instance.calls.is_empty());
        for (name, node) in idle.map(|(name, instance)| (name.clone(), instance.node)).collect::<Vec<_>>() {
            self.nodes[node].kind = Some(NodeKind::Box(self.idle_call(&name)));
        }
    }

    /// The calls of each instance that has several. The last gets its name, and is what `prev` reads.
    pub(super) fn settle_repeated_calls(&mut self) -> Vec<Vec<usize>> {
        let mut repeated: Vec<_> = self.instances.values().filter(|instance| instance.calls.len() > 1).collect();
        repeated.sort_by_key(|instance| instance.node);
        for BlockInstance { node, calls, signature } in &repeated {
            let [first, last] =
                self.nodes.get_disjoint_mut([*node, calls[calls.len() - 1]]).expect("they are two calls");
            std::mem::swap(&mut first.label, &mut last.label);
            last.doc = std::mem::take(&mut first.doc);
            // They share their state, so they have to be one and the same block.
            for call in calls {
                let Some(NodeKind::Box(call)) = &mut self.nodes[*call].kind else { continue };
                call.block = signature.block.clone();
                if call.enable().is_none() {
                    call.inputs.insert(0, Connection::new(Name::new("EN"), Some(Term::boolean(true))));
                }
            }
        }
        repeated.into_iter().map(|instance| instance.calls.clone()).collect()
    }
}
