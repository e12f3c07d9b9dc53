//! The I/O list and the cross-reference.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::html::Page;
use crate::circuit::NodeId;
use crate::compile::cross_reference::{CrossReference, Direction, Reference};
use crate::compile::{Engine, Program};
use crate::model::panel::{Property, Widget};
use crate::model::{Member, OpenBoxes, Probe, Role};
use crate::source::SignalPath;
use crate::value::{Kind, Scalar, Type, Value};

/// What the panel says of a signal.
#[derive(Default)]
struct Scale {
    unit: Option<String>,
    range: Option<String>,
}

/// The pins of the diagram, and whatever else has an address.
pub fn io_list(page: &mut Page, engine: &Engine) {
    let (program, scales) = (engine.program(), scales(engine));
    let is_pin = |member: &&Member| member.role != Role::Local && !member.is_enable();
    let pins = program.top.members.iter().filter(is_pin).map(|member| (SignalPath::TOP, member));
    let located = program.top.find_members(|_, member| member.address().is_some());
    let located = located.into_iter().filter(|(instance, member)| *instance != SignalPath::TOP || !is_pin(member));
    let (mut rows, mut enumerations) = (Vec::new(), Vec::new());
    for (instance, member) in pins.chain(located) {
        let path = instance.child(&member.name);
        let Some(target) = program.target_at(&path) else { continue };
        let scale = target.nodes.iter().find_map(|node| scales.get(&program.dataflow.driver(*node)));
        let kind = match member.role {
            Role::Input if member.is_command() => "Command",
            Role::Input => "Input",
            Role::Output => "Output",
            Role::Local => "Inner signal",
        };
        let initial =
            member.default.as_ref().filter(|value| value.ty.depth() == 0 && !member.is_command()).map(Value::to_string);
        rows.push([
            path.to_string(),
            format!("{kind}{}", if member.is_retained() { ", retained" } else { "" }),
            target.ty.to_string(),
            member.address().map(|address| address.text.clone()).unwrap_or_default(),
            scale.and_then(|it| it.unit.clone()).unwrap_or_default(),
            scale.and_then(|it| it.range.clone()).or_else(|| range_of(target.ty.innermost())).unwrap_or_default(),
            initial.unwrap_or_default(),
            member.doc().replace('\n', " "),
        ]);
        add_enumerations(&target.ty, &mut enumerations);
    }
    page.chapter("Inputs and outputs");
    page.table(
        ["Signal", "Kind", "Type", "Address", "Unit", "Range", "Starts at", "Meaning"],
        &rows,
        "There are none.",
    );
    for ty in enumerations {
        let Kind::Enum(enumeration) = ty.kind() else { continue };
        let codes = enumeration
            .variants
            .iter()
            .zip(&enumeration.numbers)
            .map(|(name, code)| [name.as_str().to_owned(), code.to_string()]);
        page.together(|page| {
            page.heading(&format!("The codes of {}", enumeration.name.as_str()));
            page.table(["Value", "Code"], &codes.collect::<Vec<_>>(), "");
        });
    }
}

fn range_of(ty: &Type) -> Option<String> {
    let range = ty.as_scalar().filter(|scalar| Scalar::is_integer(*scalar))?.repr().range();
    Some(format!("{} to {}", range.start(), range.end()))
}

fn add_enumerations(ty: &Type, found: &mut Vec<Type>) {
    let ty = ty.innermost();
    if matches!(ty.kind(), Kind::Enum(_)) && !found.contains(ty) {
        found.push(ty.clone());
    }
    ty.fields().iter().for_each(|field| add_enumerations(&field.ty, found));
}

/// By the node that gives each signal its value. A symbol counts if its parameters are named as a gauge's properties.
fn scales(engine: &Engine) -> FxHashMap<NodeId, Scale> {
    let (program, mut scales) = (engine.program(), FxHashMap::<_, Scale>::default());
    let mut widgets: Vec<&Widget> = program.panel.all().collect();
    widgets.sort_by_key(|widget| widget.span);
    for widget in widgets {
        let property = |property, name: &str| {
            let of_symbol = widget
                .picture
                .as_ref()
                .and_then(|(symbol, given)| given.get(symbol.parameters.iter().position(|it| it.0.is(name))?));
            widget.value(property).or(of_symbol)
        };
        let said =
            |probe: Option<&Probe>| probe.map(|probe| probe.read(engine).value.plain()).filter(|text| !text.is_empty());
        let shown = property(Property::Value, "value")
            .filter(|probe| probe.is_signal())
            .and_then(|probe| probe.sources().next());
        let Some(node) = widget.target(Property::Input).map(|target| target.nodes[target.nodes.len() - 1]).or(shown)
        else {
            continue;
        };
        let (scale, ends) = (
            scales.entry(program.dataflow.driver(node)).or_default(),
            [(Property::Min, "min"), (Property::Max, "max")],
        );
        let [least, most] = ends.map(|(end, name)| said(property(end, name)));
        scale.unit = scale.unit.take().or(said(property(Property::Unit, "unit")));
        scale.range = scale.range.take().or(least.zip(most).map(|(least, most)| format!("{least} to {most}")));
    }
    scales
}

/// Each signal that the diagram names, and each inner one that has an address.
pub fn cross_reference(page: &mut Page, program: &Arc<Program>) {
    let (index, mut seen) = (CrossReference::new(program), FxHashSet::default());
    let named = program
        .top
        .members
        .iter()
        .filter(|it| it.declaration.as_ref().is_some_and(|own| !own.is_numbered && !own.is_hidden));
    let paths = named.flat_map(|member| {
        let own = SignalPath::TOP.child(&member.name);
        let outputs = member.instances.first().filter(|_| member.signal.is_none() && member.dimensions.is_empty());
        let pins: Vec<_> =
            outputs.iter().flat_map(|it| it.unit.pins(Role::Output)).map(|pin| own.child(&pin.name)).collect();
        [own].into_iter().chain(pins)
    });
    let located = program
        .top
        .find_members(|_, member| member.address().is_some())
        .into_iter()
        .map(|(it, member)| it.child(&member.name));
    let row = |path: SignalPath| {
        let references = index.of(&program.target_at(&path)?, OpenBoxes::default());
        let all = |direction| {
            references.iter().filter(|it| it.direction == direction).map(place).collect::<Vec<_>>().join("\n")
        };
        Some([path.to_string(), all(Direction::Write), all(Direction::Read)])
    };
    let rows: Vec<_> = paths.chain(located).filter(|path| seen.insert(path.to_string())).filter_map(row).collect();
    page.chapter("Cross-reference");
    page.table(["Signal", "Written by", "Read by"], &rows, "There are no signals.");
}

fn place(Reference { title, detail, count, .. }: &Reference) -> String {
    let detail = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
    format!("{title}{detail}{}", if *count > 1 { format!(", {count} times") } else { String::new() })
}
