//! What hovering over a box, a pin or a wire tells.

use eframe::egui::{RichText, Ui};

use super::Page;
use super::hit::Hit;
use super::taps::Tap;
use crate::compile::Engine;
use crate::drawing::{PartKind, PinId, elide};
use crate::model::{Member, Origin, Unit};
use crate::value::{Name, Value};

const WIDTH: f32 = 420.0;
const VALUE_LETTERS: usize = 160;
const SOURCE_LETTERS: usize = 400;
/// A value with more leaves is too long to read in a tooltip.
const MOST_LEAVES: usize = 64;
const MOST_ELEMENTS: usize = 12;

pub fn show(ui: &mut Ui, page: &Page, hit: Hit, engine: &Engine) {
    ui.set_max_width(WIDTH);
    let (Hit::Part(part)
    | Hit::Input(PinId { part, .. })
    | Hit::Output(PinId { part, .. })
    | Hit::Wire(PinId { part, .. })) = hit;
    let mut faults: Vec<_> = page.faults_in(part).map(ToString::to_string).collect();
    faults.dedup();
    faults.into_iter().for_each(|fault| _ = ui.colored_label(ui.visuals().error_fg_color, fault));
    match hit {
        Hit::Part(part) => {
            part_help(ui, page, part);
            element_help(ui, page, part, engine);
        }
        Hit::Input(PinId { part, pin }) => pin_help(ui, page, part, Some(&page.sheet.parts[part].inputs[pin].name)),
        Hit::Output(PinId { part, pin }) => pin_help(ui, page, part, page.sheet.parts[part].outputs[pin].name.as_ref()),
        Hit::Wire(_) => {}
    }
    if let Hit::Input(to) | Hit::Wire(to) = hit {
        let inlet = &page.sheet.parts[to.part].inputs[to.pin];
        if let Some(written) = inlet.span.map(|span| page.workspace.sources.text(span)) {
            ui.monospace(elide(written, SOURCE_LETTERS));
        }
        if inlet.link().is_some_and(|link| link.is_feedback) {
            ui.label("Feedback: it carries the value of the scan before.");
        }
    }
    page.taps_at(hit).into_iter().for_each(|tap| _ = ui.monospace(reading(tap, engine)));
    if matches!(hit, Hit::Part(_)) && page.macro_at(hit).is_some() {
        ui.weak("Double-click to look inside.");
    } else if page.source_at(hit).is_some() {
        ui.weak("Double-click to go to where it comes from.");
    } else if page.taps.parts[part].instance.is_none() && page.taps_at(hit).is_empty() && !page.open_pins.is_empty() {
        ui.weak("It runs once each ? has a wire.");
    }
}

fn part_help(ui: &mut Ui, page: &Page, position: usize) {
    let part = &page.sheet.parts[position];
    match &page.taps.parts[position].instance {
        Some(instance) if part.kind == PartKind::Box => {
            ui.strong(instance.unit.name.as_str());
            prose(ui, instance.unit.help());
        }
        _ if part.kind == PartKind::Expression && page.taps.instance().unit.network().is_none() => {
            ui.label(RichText::new(elide(page.workspace.sources.text(part.span), SOURCE_LETTERS)).monospace());
        }
        _ => {}
    }
    prose(ui, page.taps.instance().unit.members.get(&part.owner).map_or("", Member::doc));
}

/// The contacts, coils and blocks of a project that the part stands for, and what each gives now.
fn element_help(ui: &mut Ui, page: &Page, part: usize, engine: &Engine) {
    let instance = page.taps.instance();
    let Some(network) = instance.unit.network() else { return };
    let read = |term| Some(network.probe(term, instance, page.program.dataflow.len())?.read(engine).value);
    for element in network.elements_of(&page.sheet.parts[part].owner).take(MOST_ELEMENTS) {
        let line = page.workspace.sources.get(element.span.file).map_or(0, |source| source.line_of(element.span.start));
        let state = match element.ran.as_ref().and_then(read) {
            Some(ran) if ran == Value::boolean(false) => " is not reached".to_owned(),
            _ => read(&element.value)
                .map(|it| format!(" gives {}", elide(&it.to_string(), VALUE_LETTERS)))
                .unwrap_or_default(),
        };
        ui.weak(format!("Line {line}, {}{state}", element.title.replace('`', "")));
    }
}

fn pin_help(ui: &mut Ui, page: &Page, part: usize, name: Option<&Name>) {
    let instance = page.taps.parts[part].instance.as_ref().filter(|_| page.sheet.parts[part].kind == PartKind::Box);
    if let Some((instance, name)) = instance.zip(name) {
        ui.strong(format!("{name} of {}", instance.unit.name));
        prose(ui, pin_doc(&instance.unit, name).unwrap_or_default());
    }
}

fn pin_doc<'a>(unit: &'a Unit, name: &Name) -> Option<&'a str> {
    match &unit.origin {
        _ if name.is("EN") => Some("While it is FALSE, the box's state and outputs hold."),
        _ if name.is("ENO") => Some("FALSE while the box is disabled, and when it fails."),
        Origin::Macro(_) => unit.members.get(name).map(Member::doc),
        Origin::Primitive(primitive) => {
            let output = primitive.outputs.iter().find(|pin| pin.name == *name);
            output.or_else(|| primitive.pin(primitive.pin_position(name)?)).map(|pin| pin.help)
        }
    }
}

fn prose(ui: &mut Ui, text: &str) {
    if !text.is_empty() {
        ui.label(text.replace('\n', " ").replace('`', ""));
    }
}

/// `timer.ET: TIME = T#2s (forced)`
fn reading(tap: &Tap, engine: &Engine) -> String {
    let reading = tap.probe.read(engine);
    let mut text = format!("{}: {}", tap.path.as_deref().unwrap_or("value"), reading.value.ty);
    if reading.value.leaves.len() <= MOST_LEAVES {
        text += &format!(" = {}", elide(&reading.value.to_string(), VALUE_LETTERS));
    }
    let states = [(tap.is_forced(engine), " (forced)"), (reading.is_bad, " (bad quality)")];
    text.extend(states.into_iter().filter(|(holds, _)| *holds).map(|(_, words)| words));
    text
}
