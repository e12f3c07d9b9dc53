//! A sheet with the state of its wires and the values at its pins.

use std::ops::Range;

use eframe::egui::{Color32, Rect, Stroke, StrokeKind, Vec2};

use super::hit::Hit;
use super::pen::Pen;
use super::taps::{Carried, Tap};
use super::{CanvasView, Page, far, picker, readout};
use crate::circuit::NodeId;
use crate::compile::Engine;
use crate::drawing::TextSize::Small;
use crate::drawing::marks::{Anchor, Fill, INVERSION_RADIUS, Ink, JUNCTION_RADIUS, Mark, Spot, gap_for};
use crate::drawing::{Part, PartKind, PinId, Wire};

/// Widths and lengths, in grid units.
const THIN: f32 = 0.08;
const THICK: f32 = 0.17;
const STRIPED: f32 = 0.26;
const HALO: f32 = 0.55;
const STRIPE: f32 = 0.35;
const BADGE: f32 = 0.8;

pub fn paint(pen: &Pen, page: &Page, view: &CanvasView, hovered: Option<Hit>) {
    let mut highlighted = Vec::from_iter(view.highlighted.iter().copied());
    highlighted.sort_unstable();
    let scene = Scene { pen, page, engine: view.engine, highlighted, hovered };
    let parts: Vec<_> = pen.parts(&page.sheet.parts).collect();
    if pen.is_detailed() {
        parts.iter().flat_map(|(_, part)| part.pin_marks()).for_each(|mark| pen.mark(mark, None));
    }
    scene.wires();
    parts.iter().for_each(|(number, part)| scene.part(*number, part));
    pen.connectors(&page.sheet.parts).for_each(|to| scene.connector(to));
    if pen.is_detailed() {
        parts.iter().for_each(|(number, part)| scene.pins(*number, part));
        parts.iter().for_each(|(number, part)| scene.faults(*number, part));
        page.sheet.annotations().for_each(|mark| pen.mark(mark, None));
    } else {
        far::names(pen, &parts);
    }
}

struct Scene<'a> {
    pen: &'a Pen,
    page: &'a Page,
    engine: &'a Engine,
    /// In order.
    highlighted: Vec<NodeId>,
    hovered: Option<Hit>,
}

/// Where wires share a stretch, the later of these is seen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    Off,
    Data,
    Glowing,
    Lit,
    Bad,
}

impl Scene<'_> {
    fn wires(&self) {
        let (pen, sheet) = (self.pen, &self.page.sheet);
        let in_sight = sheet.wires.iter().filter(|wire| pen.sees(wire));
        let mut wires: Vec<_> = in_sight.map(|wire| (wire, self.look(wire.to))).collect();
        wires.sort_by_key(|(wire, look)| (!wire.is_feedback, *look));
        for (wire, _) in &wires {
            if let Some(colour) = self.halo(wire.from, wire.to) {
                let colour = pen.palette.paper.lerp_to_gamma(colour, 0.45);
                pen.line(&wire.points, Stroke::new(pen.width(HALO).max(5.0), colour), None);
            }
        }
        wires.iter().for_each(|(wire, look)| self.wire(wire, *look));
        for (wire, look) in wires.iter().filter(|(wire, _)| wire.junction > 0 && pen.is_detailed()) {
            let (centre, radius) = (pen.pos(wire.branch()[0].spot(0.0, 0.0)), JUNCTION_RADIUS * pen.lens.scale + 0.7);
            pen.painter.circle_filled(centre, radius, self.colour(wire.to, *look));
        }
    }

    fn look(&self, to: PinId) -> Look {
        match self.page.taps.carried(&self.page.sheet, to) {
            Some(carried) if carried.tap.is_bad(self.engine) => Look::Bad,
            Some(carried) if carried.is_lit(self.engine) => Look::Lit,
            Some(carried) if !carried.tap.is_logical() => Look::Data,
            _ if self.page.glow.strength(to) > 0.0 => Look::Glowing,
            _ => Look::Off,
        }
    }

    fn colour(&self, to: PinId, look: Look) -> Color32 {
        let palette = self.pen.palette;
        match look {
            Look::Off => palette.wire,
            Look::Data => palette.data,
            Look::Glowing => palette.wire.lerp_to_gamma(palette.lit, self.page.glow.strength(to)),
            Look::Lit => palette.lit,
            Look::Bad => palette.bad,
        }
    }

    fn wire(&self, wire: &Wire, look: Look) {
        let (pen, colour, paper) = (self.pen, self.colour(wire.to, look), self.pen.palette.paper);
        let (thin, is_live) = (pen.width(THIN), look >= Look::Glowing);
        if wire.is_feedback && pen.is_detailed() {
            pen.line(wire.branch(), Stroke::new(pen.width(STRIPED).max(thin + 2.0), colour), None);
            return pen.line(wire.branch(), Stroke::new(thin, paper), Some(STRIPE));
        }
        // A live wire is lit all the way from its source, whatever its siblings pick.
        let points = if is_live { &wire.points } else { wire.branch() };
        let width = if is_live { pen.width(THICK).max(thin + 1.0) } else { thin };
        pen.line(points, Stroke::new(width, colour), None);
        if look == Look::Bad && pen.is_detailed() {
            pen.line(points, Stroke::new(width, paper), Some(STRIPE / 2.0));
        }
    }

    /// It stands for a wire, and shows all that one would.
    fn connector(&self, to: PinId) {
        let (pen, part, look) = (self.pen, &self.page.sheet.parts[to.part], self.look(to));
        let (inlet, at) = (&part.inputs[to.pin], part.input_point(to.pin));
        let Some((frame, link)) = part.connector_frame(to.pin).zip(inlet.link()) else { return };
        if let Some(colour) = self.halo(link.from, to) {
            pen.painter.rect_filled(pen.lens.rect(frame).expand(2.0), 2, pen.palette.paper.lerp_to_gamma(colour, 0.6));
        }
        let stroke = Stroke::new(pen.width(THICK), self.colour(to, look));
        let start = if pen.is_detailed() { at.spot(-0.5, 0.0) } else { [frame[0][0], at.y as f32] };
        pen.painter.line_segment([start, at.spot(0.0, 0.0)].map(|spot| pen.pos(spot)), stroke);
        if pen.is_detailed() {
            let tint = (look == Look::Lit).then_some(pen.palette.lit_fill);
            part.inlet_marks(to.pin).into_iter().for_each(|mark| pen.mark(mark, tint));
        }
    }

    fn halo(&self, from: PinId, to: PinId) -> Option<Color32> {
        let palette = self.pen.palette;
        let touches = |hit: Hit| match hit {
            Hit::Wire(pin) => self.page.sheet.parts[pin.part].inputs[pin.pin].link().is_some_and(|it| it.from == from),
            Hit::Input(pin) => pin == to,
            Hit::Output(pin) => pin == from,
            Hit::Part(_) => false,
        };
        if self.page.selected.into_iter().chain(self.hovered).any(touches) {
            return Some(palette.selection);
        }
        let is_mentioned = |tap: Option<&Tap>| tap.is_some_and(|tap| self.mentions(tap));
        let taps = &self.page.taps;
        let is_in_chain =
            is_mentioned(taps.input(to)) || (is_mentioned(taps.output(from)) && self.is_highlighted(to.part));
        is_in_chain.then_some(palette.highlight)
    }

    fn mentions(&self, tap: &Tap) -> bool {
        !self.highlighted.is_empty() && tap.nodes.iter().any(|node| self.highlighted.binary_search(node).is_ok())
    }

    fn is_highlighted(&self, part: usize) -> bool {
        let first_in = |nodes: Range<NodeId>| {
            let first = self.highlighted.get(self.highlighted.partition_point(|node| *node < nodes.start));
            first.is_some_and(|node| nodes.contains(node))
        };
        !self.highlighted.is_empty()
            && (self.nodes_inside(part).is_some_and(first_in)
                || self.page.taps_at(Hit::Part(part)).iter().any(|tap| self.mentions(tap)))
    }

    /// Those of all the elements of a box.
    fn nodes_inside(&self, part: usize) -> Option<Range<NodeId>> {
        let (part, around) = (&self.page.sheet.parts[part], self.page.taps.instance());
        let boxes = &around.unit.members.get(&part.owner)?.instances;
        let nodes = around.offset + boxes.first()?.offset..around.offset + boxes.last()?.nodes().end;
        (part.kind == PartKind::Box).then_some(nodes)
    }

    fn part(&self, number: usize, part: &Part) {
        let (pen, palette) = (self.pen, self.pen.palette);
        let rect = pen.lens.rect(part.frame());
        let is_selected = self.page.selected == Some(Hit::Part(number));
        let is_forced = |nodes| self.engine.overrides().range(nodes).any(|(_, imposed)| imposed.forced.is_some());
        let rings = [
            (self.page.faults_in(number).next().is_some(), palette.bad),
            (is_selected, palette.selection),
            (self.is_highlighted(number), palette.highlight),
            (self.nodes_inside(number).is_some_and(is_forced), palette.forced),
        ];
        for (ring, (_, colour)) in rings.into_iter().filter(|(is_shown, _)| *is_shown).enumerate() {
            let width = pen.width(0.14).max(2.0);
            pen.painter.rect_stroke(
                rect.expand(ring as f32 * width),
                1,
                Stroke::new(width, colour),
                StrokeKind::Outside,
            );
        }
        let is_lit = |tap: &Tap| Carried { tap, is_inverted: false }.is_lit(self.engine);
        let is_on = part.is_terminal() && self.page.taps_at(Hit::Part(number)).into_iter().any(is_lit);
        if !pen.is_detailed() {
            return pen
                .block(rect, if is_on { palette.lit } else { palette.margin.lerp_to_gamma(palette.outline, 0.4) });
        }
        let plain_pins = (0..part.inputs.len()).filter(|pin| part.connector_frame(*pin).is_none());
        for mark in part.body_marks().into_iter().chain(plain_pins.flat_map(|pin| part.inlet_marks(pin))) {
            match mark {
                Mark::Text { ink: Ink::Range, .. } => {}
                Mark::Tag { fill: Fill::Terminal, .. } => pen.mark(mark, is_on.then_some(palette.lit_fill)),
                _ => pen.mark(mark, None),
            }
        }
        picker::paint(pen, part, self.page.taps.picks());
    }

    fn pins(&self, number: usize, part: &Part) {
        for (pin, inlet) in part.inputs.iter().enumerate() {
            let (id, at) = (PinId { part: number, pin }, part.input_point(pin));
            let (Some(tap), link) = (self.page.taps.input(id), inlet.link()) else { continue };
            if let Some(link) = link.filter(|_| inlet.shows_value()) {
                let end = at.spot(-inlet.label_indent() - Small.width(&inlet.label()) - 0.4, 0.0);
                self.value(tap, end, Anchor::End, link.value_letters);
            }
            if part.kind != PartKind::Expression && tap.is_forced(self.engine) {
                self.badge(at.spot(if inlet.is_inverted { -0.85 } else { -0.4 }, 0.0), "F", self.pen.palette.forced);
            }
        }
        for (pin, outlet) in part.outputs.iter().enumerate() {
            let Some(tap) = self.page.taps.output(PinId { part: number, pin }) else { continue };
            let (at, mut indent) = (part.output_point(pin), if part.indices.is_empty() { 0.4 } else { 0.55 });
            let carried = Carried { tap, is_inverted: false };
            if carried.is_lit(self.engine) {
                let stroke = Stroke::new(self.pen.width(THICK).max(2.0), self.pen.palette.lit);
                let start = if part.inverts(pin) { 2.0 * INVERSION_RADIUS } else { 0.05 };
                self.pen.painter.line_segment([start, 0.6].map(|right| self.pen.pos(at.spot(right, 0.0))), stroke);
            }
            let states = [
                (tap.is_forced(self.engine), "F", self.pen.palette.forced),
                (tap.is_bad(self.engine), "?", self.pen.palette.bad),
            ];
            for (_, letter, colour) in states.into_iter().filter(|(holds, ..)| *holds) {
                self.badge(at.spot(indent + BADGE / 2.0, 0.0), letter, colour);
                indent += BADGE + 0.05;
            }
            let letters = (outlet.trail() as f32 + 0.5 - indent) / Small.width_of_letters(1);
            self.value(tap, at.spot(indent, 0.0), Anchor::Start, letters as usize);
        }
    }

    /// Marks each pin that is at fault or, if none is, the box. A pin that is still to be wired gets a question mark.
    fn faults(&self, number: usize, part: &Part) {
        for (pin, inlet) in part.inputs.iter().enumerate() {
            if inlet.span.is_some_and(|span| self.page.open_pins.iter().any(|open| span.contains(*open))) {
                self.badge(part.input_point(pin).spot(-0.8, 0.0), "?", self.pen.palette.selection);
            }
        }
        for fault in self.page.faults_in(number) {
            let pin = part.inputs.iter().position(|inlet| inlet.span.is_some_and(|span| span.contains(fault.span)));
            let at = pin.map_or(part.frame()[0], |pin| part.input_point(pin).spot(-0.8, 0.0));
            self.badge(at, "!", self.pen.palette.bad);
        }
    }

    fn value(&self, tap: &Tap, at: Spot, anchor: Anchor, letters: usize) {
        if tap.probe.ty().element().is_some() {
            return;
        }
        let (reading, palette) = (tap.probe.read(self.engine), self.pen.palette);
        let colour = match (reading.is_bad, tap.is_forced(self.engine)) {
            (true, _) => palette.bad,
            (_, true) => palette.forced,
            _ => palette.data,
        };
        if let Some(text) = readout::short(&reading.value, letters) {
            self.pen.mark(gap_for(&text, at, anchor), None);
            self.pen.text(at, text, Small, anchor, colour);
        }
    }

    fn badge(&self, at: Spot, letter: &str, colour: Color32) {
        let pen = self.pen;
        pen.painter.rect_filled(Rect::from_center_size(pen.pos(at), Vec2::splat(BADGE * pen.lens.scale)), 2, colour);
        pen.text(at, letter.to_owned(), Small, Anchor::Middle, pen.palette.paper);
    }
}
