//! The buttons and keys that are down.

use eframe::egui::{Id, Key, PointerButton};

use crate::compile::Program;
use crate::model::ActionKind;
use crate::simulator::Action;
use crate::source::SignalPath;
use crate::value::Value;

#[derive(Clone)]
pub enum Press {
    /// On letting go of a button, or on pressing a key.
    Once(Action),
    /// It sets a BOOL input, and letting go sets that back.
    Momentary(Action),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Key(Key),
    Pointer(PointerButton, Id),
    FocusLost,
    /// A press with no length, such as a screen reader's.
    Tap,
}

#[derive(Default)]
pub struct Holds(Vec<Held>);

struct Held {
    trigger: Trigger,
    /// The input and its value at rest. It is kept by its path, since the diagram may be edited meanwhile.
    input: Option<(SignalPath, bool)>,
}

impl Holds {
    pub fn has(&self, is_wanted: impl Fn(Trigger) -> bool) -> bool {
        self.0.iter().any(|held| is_wanted(held.trigger))
    }

    pub fn has_input(&self, path: &SignalPath) -> bool {
        self.0.iter().flat_map(|held| &held.input).any(|(held, _)| held == path)
    }

    /// Gives the action that goes with pressing. An input that is held already has none.
    pub fn hold(&mut self, trigger: Trigger, press: Press) -> Option<Action> {
        let down = if let Press::Momentary(down) = press { Some(down) } else { None };
        let input = down.as_ref().map(|down| (down.target().path.clone(), !down.value().is_some_and(Value::is_true)));
        let down = down.filter(|down| !self.has_input(&down.target().path));
        self.0.push(Held { trigger, input });
        down
    }

    /// Ends the chosen holds. Gives the actions that set back the inputs which nothing else holds.
    pub fn let_go(&mut self, program: &Program, is_chosen: impl Fn(Trigger) -> bool) -> Vec<Action> {
        let mut actions = Vec::new();
        while let Some(position) = self.0.iter().position(|held| is_chosen(held.trigger)) {
            if let Some((path, at_rest)) = self.0.remove(position).input
                && !self.has_input(&path)
                && let Some(input) = program.target_at(&path)
            {
                actions.extend(Action::new(ActionKind::Set, input, Some(Value::boolean(at_rest))));
            }
        }
        actions
    }
}
