//! What can be changed in a running diagram, and how.

use super::Probe;
use crate::circuit::{NodeId, Signal, Wire};
use crate::source::{Code, Diagnostic, Span};
use crate::value::{Part, Type};

/// What can be done to a signal from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    Set,
    Send,
    Force,
    Release,
    MarkBad,
    MarkGood,
}

/// A signal that an action can be aimed at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub path: String,
    pub ty: Type,
    pub nodes: Vec<NodeId>,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Input,
    Command,
    /// A `writable` wire. Setting it replaces what `prev` reads of it in the next scan.
    Stored,
    /// It can only be forced.
    Wire,
}

/// A verb that does not suit the signal with this path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misuse {
    #[error("`{0}` is an input, which is set and not sent")]
    SentInput(String),
    #[error("`{0}` is a command, which is sent and not set")]
    SetCommand(String),
    #[error("`{0}` is not one of the diagram's inputs or commands, so it can only be forced")]
    OnlyForced(String),
}

impl Misuse {
    pub fn at(&self, span: Span) -> Diagnostic {
        Diagnostic::error(Code::BadAction, span, self.to_string())
    }
}

impl Target {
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
        let (path, nodes) = (format!("{}{}", self.path, part.suffix), self.nodes[part.leaves()].to_vec());
        Self { path, ty: part.ty.clone(), nodes, access: self.access }
    }
}
