//! Reading a widget's properties.

use eframe::egui::{Color32, Pos2, pos2};
use smallvec::SmallVec;

use crate::circuit::{NodeId, Sample, System};
use crate::model::panel::{Contacts, Property, Widget, WidgetKind};
use crate::model::{NodeValues, Probe, Reading};
use crate::value::{Bits, Duration, Kind, Scalar, Value};

/// No length is further from 0, so that a wild value cannot make the painter do boundless work.
const FARTHEST: f32 = 1e5;

#[derive(Clone, Copy)]
pub struct Props<'a> {
    pub widget: &'a Widget,
    pub wires: &'a dyn NodeValues,
    pub contacts: &'a Contacts,
}

impl Props<'_> {
    /// What it is drawn as, which the operator may have changed.
    pub fn kind(&self) -> WidgetKind {
        self.contacts.kind_of(self.widget)
    }

    pub fn reading(&self, property: Property) -> Option<Reading> {
        Some(self.widget.value(property)?.read(self.wires))
    }

    fn bits(&self, property: Property) -> Option<Bits> {
        Some(self.widget.value(property)?.samples(self.wires)[0].bits)
    }

    /// A number, or a time in milliseconds.
    pub fn exact(&self, property: Property) -> Option<f64> {
        self.reading(property)?.value.as_f64()
    }

    pub fn number(&self, property: Property) -> Option<f32> {
        self.exact(property).map(tame)
    }

    pub fn flag(&self, property: Property) -> Option<bool> {
        self.bits(property).map(|bits| bits != 0)
    }

    pub fn text(&self, property: Property) -> Option<String> {
        self.reading(property)?.value.as_text()
    }

    pub fn label(&self) -> String {
        self.text(Property::Label).unwrap_or_default()
    }

    pub fn colour(&self, property: Property) -> Option<Color32> {
        let [red, green, blue, alpha] = (self.bits(property)? as u32).to_be_bytes();
        Some(Color32::from_rgba_unmultiplied(red, green, blue, alpha))
    }

    pub fn points(&self) -> Vec<Pos2> {
        let leaves = self.reading(Property::Points).map(|points| points.value.leaves).unwrap_or_default();
        leaves.as_chunks().0.iter().map(|[x, y]| pos2(tame(f64::from_bits(*x)), tame(f64::from_bits(*y)))).collect()
    }

    /// From 0 for "start" to 1 for "end".
    pub fn alignment(&self) -> f32 {
        match self.text(Property::Align).as_deref() {
            Some("start") => 0.0,
            Some("end") => 1.0,
            _ => 0.5,
        }
    }

    /// The `value` as an operator reads it, with its `decimals` and `unit`.
    pub fn value_text(&self) -> String {
        let text =
            self.reading(Property::Value).map(|reading| operator_text(&reading.value, self.number(Property::Decimals)));
        text.into_iter().chain(self.text(Property::Unit)).collect::<Vec<_>>().join(" ")
    }
}

/// The node that a widget shows, or else the one that it works.
pub fn node_behind(widget: &Widget) -> Option<NodeId> {
    let target = || [Property::Input, Property::Press].into_iter().find_map(|property| widget.target(property));
    widget.shown().find_map(|probe| probe.sources().next()).or_else(|| target().map(|target| target.nodes[0]))
}

fn tame(number: f64) -> f32 {
    if number.is_nan() { 0.0 } else { (number as f32).clamp(-FARTHEST, FARTHEST) }
}

/// Noise around zero does not flicker a minus sign.
pub fn rounded(number: f64, decimals: usize) -> String {
    let digits = format!("{number:.decimals$}");
    if digits.chars().all(|digit| "-0.".contains(digit)) { digits.replace('-', "") } else { digits }
}

fn operator_text(value: &Value, decimals: Option<f32>) -> String {
    let decimals = decimals.map(|decimals| decimals.clamp(0.0, 15.0) as usize);
    match (value.ty.kind(), value.as_f64()) {
        (Kind::Scalar(Scalar::Time), _) => {
            format!("{:.*} s", decimals.unwrap_or(2), Duration::from_bits(value.leaves[0]).as_seconds())
        }
        (Kind::Scalar(Scalar::Ltime), Some(millis)) => format!("{:.*} s", decimals.unwrap_or(2), millis / 1000.0),
        (Kind::Scalar(scalar), Some(real)) if scalar.is_real() && real.abs() >= 1e9 => format!("{real:.3e}"),
        (Kind::Scalar(scalar), Some(real)) if scalar.is_real() => rounded(real, decimals.unwrap_or(2)),
        (Kind::Scalar(scalar), _) if *scalar == Scalar::Bool || scalar.is_bit_string() => value.to_string(),
        _ => value.plain(),
    }
}

/// What the shapes of a symbol see: its arguments, as nodes from 0.
pub struct Arguments<'a> {
    leaves: SmallVec<[Sample; 8]>,
    outer: &'a dyn NodeValues,
}

impl<'a> Arguments<'a> {
    pub fn new(arguments: &[Probe], outer: &'a dyn NodeValues) -> Self {
        Self { leaves: arguments.iter().flat_map(|argument| argument.samples(outer)).collect(), outer }
    }
}

impl NodeValues for Arguments<'_> {
    fn sample(&self, node: NodeId) -> Sample {
        self.leaves[node as usize]
    }

    fn system(&self, system: System) -> Bits {
        self.outer.system(system)
    }
}
