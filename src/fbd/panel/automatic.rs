//! The panel of a diagram that declares none, made from its inputs and outputs.

use crate::fbd::syntax::ast::Element;
use crate::fbd::syntax::parse_element;
use crate::model::{Access, Member, Role, Unit};
use crate::value::{Type, quote};

/// Past this many on one side, the watch list serves better.
const MOST_WIDGETS: usize = 1000;
/// A larger array or structure is left out.
const MOST_PARTS: usize = 96;
/// A longer side is split into as many columns as the pane has room for.
const WIDGETS_IN_A_COLUMN: usize = 12;

pub fn panel(top: &Unit) -> Option<Element> {
    parse_element(&source(top)).ok()
}

/// The panel's text, with no indents.
pub fn source(top: &Unit) -> String {
    let pins = || top.pins(Role::Input).chain(top.pins(Role::Output));
    let side = |title: &str, role: Role| {
        let mut all = pins().filter(|pin| side_of(pin) == role).flat_map(widgets_for);
        let mut widgets: Vec<_> = all.by_ref().take(MOST_WIDGETS).collect();
        if all.next().is_some() {
            widgets.push("text(\"Watch the rest in the inspector\")".to_owned());
        }
        let layout = if widgets.len() > WIDGETS_IN_A_COLUMN { ", gap: 4, wrap: TRUE, grow: TRUE" } else { "" };
        let group = format!("group(\"{title}\", align: \"start\"{layout}) {{\n{}\n}}\n", widgets.join("\n"));
        if widgets.is_empty() { String::new() } else { group }
    };
    let title = quote(top.name.as_str());
    let (inputs, outputs) = (side("Inputs", Role::Input), side("Outputs", Role::Output));
    format!(
        "panel(scroll: TRUE) {{\ntext({title}, size: 20, bold: TRUE)\nrow(align: \"start\") {{\n{inputs}{outputs}}}\n}}"
    )
}

/// The kind of widget that suits a scalar or a string.
pub fn fitting_widget(access: Access, ty: &Type) -> &'static str {
    match (access, *ty == Type::BOOL) {
        (Access::Command, _) => "button",
        (Access::Input, true) => "switch",
        (Access::Input, false) => "entry",
        (_, true) => "lamp",
        (_, false) => "readout",
    }
}

/// An input that the program also writes is still the operator's.
fn side_of(pin: &Member) -> Role {
    if pin.address().is_some_and(|address| address.is_held) { Role::Input } else { pin.role }
}

fn widgets_for(member: &Member) -> impl Iterator<Item = String> {
    let ty = member.signal.as_ref().map(|signal| &signal.ty).filter(|ty| ty.leaf_count() <= MOST_PARTS);
    let carries_value = member.is_command() && ty.is_some_and(|ty| *ty.innermost() != Type::BOOL);
    let atoms = ty.filter(|_| !carries_value || member.role == Role::Output).map(Type::atoms).unwrap_or_default();
    let access = match side_of(member) {
        Role::Input if member.is_command() => Access::Command,
        Role::Input => Access::Input,
        _ => Access::Wire,
    };
    atoms.into_iter().map(move |atom| {
        let label = quote(&format!("{}{}", member.name.as_str(), atom.suffix()));
        format!("{}({label}, {}{})", fitting_widget(access, &atom.ty), member.name, atom.suffix())
    })
}
