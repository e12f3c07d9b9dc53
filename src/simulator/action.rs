//! What can be done to a running diagram from outside.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::circuit::Sample;
use crate::compile::Engine;
use crate::model::{Access, ActionKind, Misuse, Target};
use crate::source::SignalPath;
use crate::value::{Bits, Type, Value};

/// A change from outside, which takes effect between two scans. Its kind and its value always suit its target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    verb: ActionKind,
    target: Arc<Target>,
    value: Option<Value>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ActionError {
    #[error(transparent)]
    Misuse(#[from] Misuse),
    #[error("`{path}` needs a value of type {ty}")]
    NeedsValue { path: SignalPath, ty: Box<Type> },
    #[error("`{0}` takes no value here")]
    TakesNoValue(SignalPath),
    #[error("`{path}` takes {wanted}, not {given}")]
    WrongType { path: SignalPath, wanted: Box<Type>, given: Box<Type> },
}

impl Action {
    pub fn new(verb: ActionKind, target: impl Into<Arc<Target>>, value: Option<Value>) -> Result<Self, ActionError> {
        let target = target.into();
        let path = || target.path.clone();
        match (target.operand_type(verb)?, &value) {
            (Some(ty), None) => Err(ActionError::NeedsValue { path: path(), ty: ty.into() }),
            (None, Some(_)) => Err(ActionError::TakesNoValue(path())),
            (Some(wanted), Some(value)) if wanted != value.ty => {
                Err(ActionError::WrongType { path: path(), wanted: wanted.into(), given: value.ty.clone().into() })
            }
            _ => Ok(Self { verb, target, value }),
        }
    }

    /// Its value, if that is a single leaf.
    pub fn scalar(&self) -> Option<Bits> {
        if let [bits] = self.value.as_ref()?.leaves[..] { Some(bits) } else { None }
    }

    /// The same action with another scalar, if it has one.
    pub fn with_scalar(&self, bits: Bits) -> Self {
        let mut action = self.clone();
        if let Some([leaf]) = action.value.as_mut().map(|value| &mut value.leaves[..]) {
            *leaf = bits;
        }
        action
    }

    pub(super) fn differs_only_in_scalar(&self, other: &Self) -> bool {
        self.verb == other.verb && self.target == other.target && (self.scalar().is_some() || self.value == other.value)
    }

    pub fn verb(&self) -> ActionKind {
        self.verb
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }

    fn apply(&self, engine: &mut Engine) {
        let (nodes, leaves) = (&self.target.nodes, self.value.as_ref().map_or(&[][..], |value| &value.leaves));
        match self.verb {
            ActionKind::Set if self.target.access == Access::Stored => {
                let program = engine.program().clone();
                for (node, bits) in nodes.iter().zip(leaves) {
                    for (register, bits) in program.state().writes_for(*node, *bits) {
                        engine.store(register, Sample::good(bits));
                    }
                }
            }
            ActionKind::Set => {
                nodes.iter().zip(leaves).for_each(|(node, bits)| engine.store(*node, Sample::good(*bits)))
            }
            ActionKind::Send => {
                nodes
                    .iter()
                    .zip([&1].into_iter().chain(leaves))
                    .for_each(|(node, bits)| engine.store(*node, Sample::good(*bits)));
            }
            ActionKind::Force => engine.update_overrides(nodes, |leaf, imposed| imposed.forced = Some(leaves[leaf])),
            ActionKind::Release => engine.update_overrides(nodes, |_, imposed| imposed.forced = None),
            ActionKind::MarkBad | ActionKind::MarkGood => {
                engine.update_overrides(nodes, |_, imposed| imposed.is_bad = self.verb == ActionKind::MarkBad)
            }
        }
    }
}

/// Applies `actions` and runs one scan. A command among them is present in that scan alone.
pub fn scan_with<'a>(engine: &mut Engine, actions: impl IntoIterator<Item = &'a Action, IntoIter: Clone>) {
    let actions = actions.into_iter();
    actions.clone().for_each(|action| action.apply(engine));
    engine.scan();
    for command in actions.filter(|action| action.verb == ActionKind::Send) {
        engine.store(command.target.nodes[0], Sample::good(0));
    }
}

/// As a step of a diagram test.
impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (before, after) = match self.verb {
            ActionKind::Set => ("set", ""),
            ActionKind::Send => ("send", ""),
            ActionKind::Force => ("force", ""),
            ActionKind::Release => ("release", ""),
            ActionKind::MarkBad => ("mark", " bad"),
            ActionKind::MarkGood => ("mark", " good"),
        };
        write!(out, "{before} {}{after}", self.target.path)?;
        self.value.iter().try_for_each(|value| write!(out, " = {value}"))
    }
}
