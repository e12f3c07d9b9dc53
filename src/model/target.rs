//! What can be changed in a running diagram, and how.

use serde::{Deserialize, Serialize};

use super::{Place, Probe, Unit};
use crate::circuit::{Dataflow, NodeId, Op, Signal, Wire};
use crate::source::{Code, Diagnostic, SignalPath, Span};
use crate::value::{Part, Type};

/// What can be done to a signal from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ActionKind {
    Set,
    Send,
    Force,
    Release,
    MarkBad,
    MarkGood,
}

/// A signal that an action can be aimed at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub path: SignalPath,
    pub ty: Type,
    pub nodes: Vec<NodeId>,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Input,
    Command,
    /// A `writable` wire. Setting it replaces what `prev` reads of it in the next scan.
    Stored,
    /// It can only be forced.
    Wire,
}

/// An action that does not suit the signal with this path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misuse {
    #[error("`{0}` is an input, which is set and not sent")]
    SentInput(SignalPath),
    #[error("`{0}` is a command, which is sent and not set")]
    SetCommand(SignalPath),
    #[error("`{0}` is not one of the diagram's inputs or commands, so it can only be forced")]
    OnlyForced(SignalPath),
}

impl Misuse {
    pub fn at(&self, span: Span) -> Diagnostic {
        Diagnostic::error(Code::BadAction, span, self.to_string())
    }
}

impl Target {
    /// The signal at a path, unless there is none or it is a constant. `flow` is the expansion of `top`.
    pub fn at(path: &SignalPath, top: &Unit, flow: &Dataflow) -> Option<Self> {
        Self::of_signal(path.clone(), top.signal_at(path)?, top, flow)
    }

    /// How it is given a value: a command is sent, and anything else is set.
    pub fn verb(&self) -> ActionKind {
        if self.access == Access::Command { ActionKind::Send } else { ActionKind::Set }
    }

    /// None unless each of its wires is a node of `flow` that has one value in a scan, as those in a loop have not.
    pub fn of_signal(path: SignalPath, signal: Signal, top: &Unit, flow: &Dataflow) -> Option<Self> {
        let has_one_value = |node: &NodeId| (*node as usize) < flow.len() && flow.scope(*node).is_none();
        let nodes = signal.wires.iter().map(|wire| wire.node().filter(has_one_value));
        let nodes: Vec<_> = nodes.collect::<Option<_>>()?;
        let is_input = nodes.iter().all(|node| matches!(flow.node(*node).op, Op::Input { .. }));
        let places = top.site(nodes[0]).places;
        let command = places.last().map(|place| place.member).filter(|member| member.is_command());
        let is_writable = |place: &Place| {
            place.member.address().is_some_and(|address| address.is_writable)
                && place.member.nodes(place.base).any(|node| node == nodes[0])
        };
        let access = match command.and_then(|command| command.signal.as_ref()) {
            Some(whole) if is_input && *whole.ty.innermost() == signal.ty => Access::Command,
            None if is_input => Access::Input,
            _ if places.iter().any(is_writable) => Access::Stored,
            _ => Access::Wire,
        };
        Some(Self { path, ty: signal.ty, nodes, access })
    }

    pub fn probe(&self) -> Probe {
        let wires = self.ty.leaf_reprs().into_iter().zip(&self.nodes).map(|(repr, node)| Wire::Node(repr, *node));
        Probe::of_signal(Signal::new(self.ty.clone(), wires))
    }

    /// The type of the value that `verb` needs, if it needs one, or else why it cannot be done to this signal.
    pub fn operand_type(&self, verb: ActionKind) -> Result<Option<Type>, Misuse> {
        match (verb, self.access) {
            (ActionKind::Send, Access::Command) => Ok(self.ty.fields().pop().map(|value| value.ty)),
            (ActionKind::Set, Access::Input | Access::Stored) | (ActionKind::Force, _) => Ok(Some(self.ty.clone())),
            (ActionKind::Release | ActionKind::MarkBad | ActionKind::MarkGood, _) => Ok(None),
            (ActionKind::Send, Access::Input | Access::Stored) => Err(Misuse::SentInput(self.path.clone())),
            (ActionKind::Set, Access::Command) => Err(Misuse::SetCommand(self.path.clone())),
            (ActionKind::Set | ActionKind::Send, Access::Wire) => Err(Misuse::OnlyForced(self.path.clone())),
        }
    }

    /// Whether `verb` writes to its own nodes, which then have to be inputs.
    pub fn needs_state(&self, verb: ActionKind) -> bool {
        matches!(verb, ActionKind::Set | ActionKind::Send) && self.access != Access::Stored
    }

    pub fn part(&self, part: &Part) -> Self {
        let (path, nodes) = (self.path.with(part.steps.iter().cloned()), self.nodes[part.leaves()].to_vec());
        Self { path, ty: part.ty.clone(), nodes, access: self.access }
    }
}
