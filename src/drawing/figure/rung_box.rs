//! A box in a rung. The rung runs through its first row, and the other pins have their values or their lines beside it.

use super::extent::{BoxLayout, HALF_ROW, STUB, VALUE_LETTERS, name_of, room_for_value, text_of};
use super::ladder::{AtRails, RungPen, Wire};
use super::{LINE_HEIGHT, OFF, ON, Shape, Subject, Target};
use crate::drawing::TextSize::{Normal, Small};
use crate::drawing::marks::{Anchor, Fill, Ink, Mark, Spot};
use crate::model::network::{Element, Item, PinWire, RungBox, RungPin, Symbol, Term};

impl RungPen<'_> {
    pub fn rung_box(&mut self, element: &Element, call: &RungBox, ordinal: usize, [x, y]: Spot, wire: Wire) -> Wire {
        let (layout, wires) = (BoxLayout::of(call), self.wires_of(element));
        let (left, top, bottom) = (x + layout.inputs.margin, y - 1.9, y + layout.frame_bottom());
        let (right, middle) = (left + layout.width, left + layout.width / 2.0);
        for (bottom, fill) in [(bottom, Fill::Box), (y - 0.7, Fill::Heading)] {
            self.band.shapes.push(Shape::Mark(Mark::Frame { min: [left, top], max: [right, bottom], fill }));
        }
        self.band.text([middle, y - 2.55], layout.name.clone(), Normal, Anchor::Middle, Ink::Plain);
        self.band.text([middle, y - 1.3], layout.heading.clone(), Normal, Anchor::Middle, Ink::Heading);
        for (row, line) in layout.statements.iter().enumerate() {
            let at = [left + 0.4, y + layout.pins_bottom() + (row as f32 + 0.5) * LINE_HEIGHT];
            self.band.text(at, line.clone(), Normal, Anchor::Start, Ink::Plain);
        }
        let own = wires.and_then(|it| it.operand.as_ref());
        let node = own.and_then(Term::as_node).zip(self.network).map(|(node, network)| &network.nodes[node].name);
        let path = |pin: &RungPin| {
            call.instance.as_ref().or(node).map(|name| format!("{}.{}", name.as_str(), pin.name.as_str()))
        };
        let label = format!("box {} {}", layout.heading, layout.name).trim().to_owned();
        let area = [[left - 0.15, y - layout.extent().above + 0.1], [right + 0.15, bottom + 0.15]];
        self.band.targets.push(Target {
            doc: element.doc.clone(),
            signals: call.outputs.iter().filter_map(path).collect(),
            term: own.cloned(),
            ..Target::new(area, Subject::Element(self.rung, ordinal), label, element.span)
        });

        let (mut passed, rows) = (None, layout.inputs.rows.iter().chain(&layout.outputs.rows));
        for (position, (pin, row)) in call.pins().zip(rows).enumerate() {
            let (is_input, y) = (position < call.inputs.len(), y + row);
            let term = wires.and_then(|it| if is_input { it.input(&pin.name) } else { it.output(&pin.name) });
            let (edge, outwards, margin) =
                if is_input { (left, -1.0, layout.inputs.margin) } else { (right, 1.0, layout.outputs.margin) };
            let (inside, outside) = if is_input { (Anchor::Start, Anchor::End) } else { (Anchor::End, Anchor::Start) };
            let (light, text, beyond) = (self.band.reading(term), text_of(pin), |by: f32| edge + outwards * by);
            self.band.text([beyond(-0.25), y], name_of(pin), Small, inside, Ink::Faint);
            let reach = if matches!(pin.wire, PinWire::Power | PinWire::Series(_)) { STUB } else { margin - 0.3 };
            let ends = [beyond(-Small.width(&name_of(pin)) - 0.4), beyond(reach)];
            let area = [[ends[0].min(ends[1]), y - HALF_ROW], [ends[0].max(ends[1]), y + HALF_ROW]];
            let variable = if let PinWire::Text(text) = &pin.wire { Some(text.clone()) } else { None };
            self.band.targets.push(Target {
                signals: variable
                    .filter(|_| term.is_none_or(|it| it.as_literal().is_none()))
                    .or_else(|| path(pin))
                    .into_iter()
                    .collect(),
                ..Target::new(
                    area,
                    Subject::Pin(self.rung, ordinal, position),
                    format!("pin {}", pin.name.as_str()),
                    element.span,
                )
            });
            match &pin.wire {
                PinWire::Power if is_input => self.wire([x, y], left, wire),
                PinWire::Power => {
                    passed = Some(light);
                    self.wire([right, y], beyond(margin), passed);
                    self.band.value([beyond(0.3), y - HALF_ROW], outside, term, VALUE_LETTERS);
                }
                PinWire::Series(series) => {
                    let (far, rail) = (beyond(margin - 0.5), if is_input && self.network.is_some() { ON } else { OFF });
                    let end = if is_input { series.first() } else { series.last() };
                    if !matches!(end, Some(Item::Element(Element { symbol, .. })) if !matches!(symbol, Symbol::Contact(..) | Symbol::Coil(..)))
                    {
                        self.band.heavy_line([[far, y - 0.5], [far, y + 0.5]], rail);
                    }
                    match is_input {
                        true => self.series(series, [far, y], left, Some(rail), AtRails::default()),
                        false => self.series(series, [right, y], far, Some(light), AtRails::default()),
                    };
                }
                PinWire::Open | PinWire::Text(_) => {
                    self.band.line([[edge, y], [beyond(STUB - 0.15), y]], light);
                    let width = if text.is_empty() { 0.0 } else { Small.width(&text) + 0.4 };
                    self.band.text([beyond(STUB), y], text, Small, outside, Ink::Literal);
                    if room_for_value(pin, is_input) > 0.0 {
                        self.band.value([beyond(STUB + width), y], outside, term, VALUE_LETTERS);
                    }
                }
            }
        }
        passed
    }
}
