//! A compiled widget.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::catalogue::{Property, WidgetKind};
use super::image::Image;
use crate::model::{Probe, Target};
use crate::source::Span;
use crate::value::{Name, Type};

#[derive(Debug, Default)]
pub struct Widget {
    pub kind: WidgetKind,
    /// The span of the element that declares it.
    pub span: Span,
    pub values: Vec<(Property, Probe)>,
    pub targets: Vec<(Property, Target)>,
    pub children: Vec<Widget>,
    /// For a symbol: its picture, and a value for each of its parameters.
    pub picture: Option<(Arc<Picture>, Vec<Probe>)>,
    /// For an `image`: the pictures that it chooses among.
    pub images: Vec<Arc<Image>>,
    /// How it works its BOOL input, if it has one.
    pub contact: Option<Contact>,
    /// The I/O address of the signal that it shows or works, such as `%IX0.0`.
    pub address: Option<String>,
}

/// How a control works a BOOL input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contact {
    Switch,
    NormallyOpen,
    NormallyClosed,
}

/// A compiled symbol. Its probes read the leaves of its arguments as nodes 0, 1 and so on.
#[derive(Debug)]
pub struct Picture {
    /// The span of the symbol's declaration.
    pub span: Span,
    pub size: [f32; 2],
    pub shapes: Vec<Widget>,
    pub parameters: Vec<(Name, Type)>,
    /// How many widgets drawing it takes, with those of the symbols inside it.
    pub weight: usize,
}

impl Widget {
    pub fn value(&self, property: Property) -> Option<&Probe> {
        self.values.iter().find(|(each, _)| *each == property).map(|(_, probe)| probe)
    }

    pub fn target(&self, property: Property) -> Option<&Target> {
        self.targets.iter().find(|(each, _)| *each == property).map(|(_, target)| target)
    }

    /// What the widget shows, the most telling first.
    pub fn shown(&self) -> impl Iterator<Item = &Probe> {
        let arguments = self.picture.iter().flat_map(|(_, arguments)| arguments);
        arguments.chain(self.values.iter().map(|(_, probe)| probe))
    }

    /// It and every widget inside it, in no particular order.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || waiting.pop().inspect(|widget| waiting.extend(&widget.children)))
    }

    /// The signals that the trends in it draw.
    pub fn pens(&self) -> Vec<&Target> {
        let own = self.target(Property::Signal);
        own.into_iter().chain(self.children.iter().flat_map(Self::pens)).collect()
    }
}

impl Contact {
    /// The input's value while nobody presses. A switch stays where it is.
    pub fn at_rest(self) -> Option<bool> {
        match self {
            Self::Switch => None,
            Self::NormallyOpen => Some(false),
            Self::NormallyClosed => Some(true),
        }
    }
}
