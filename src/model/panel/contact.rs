//! Which BOOL inputs are worked by a switch, and which by a push button.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::catalogue::{ProcessKind, Property, WidgetKind};
use super::widget::{Contact, Widget};
use crate::model::Target;

/// What the operator has chosen in place of the panel's own contacts, by the path of the input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contacts(pub BTreeMap<String, Contact>);

impl Contacts {
    /// The BOOL input that a widget works, and how.
    pub fn of<'a>(&self, widget: &'a Widget) -> Option<(&'a Target, Contact)> {
        let declared = widget.contact?;
        let input = widget.target(Property::Input).or(widget.target(Property::Press))?;
        let is_open_to_choice = !self.0.is_empty() && Self::can_change(widget);
        let chosen = is_open_to_choice.then(|| self.0.get(&input.path.to_string()).copied()).flatten();
        Some((input, chosen.unwrap_or(declared)))
    }

    /// A picture that can be pressed has no switch to turn into.
    pub fn can_change(widget: &Widget) -> bool {
        use WidgetKind::*;
        widget.contact.is_some() && matches!(widget.kind, Button | Switch | Process(ProcessKind::Latch))
    }

    /// What a widget is drawn as.
    pub fn kind_of(&self, widget: &Widget) -> WidgetKind {
        match self.of(widget).map(|(_, contact)| contact) {
            contact if contact == widget.contact => widget.kind,
            Some(Contact::Switch) => WidgetKind::Switch,
            _ => WidgetKind::Button,
        }
    }

    /// Each input that only push buttons of one kind work, with its value at rest.
    pub fn push_buttons<'a>(&self, panel: &'a Widget) -> Vec<(&'a Target, bool)> {
        let mut inputs = BTreeMap::new();
        for (input, contact) in panel.all().filter_map(|widget| self.of(widget)) {
            let (_, at_rest) = inputs.entry(input.nodes[0]).or_insert((input, contact.at_rest()));
            *at_rest = at_rest.filter(|_| *at_rest == contact.at_rest());
        }
        inputs.into_values().filter_map(|(input, at_rest)| Some((input, at_rest?))).collect()
    }
}
