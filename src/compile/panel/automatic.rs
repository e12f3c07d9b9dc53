//! The panel of a diagram that declares none, made from its inputs and outputs.

use crate::compile::{Member, Unit};
use crate::syntax::ast::{Element, Role};
use crate::syntax::parse_element;
use crate::value::{Type, quote};

/// Past this many on one side a panel is no longer readable, and the watch list serves better.
const MOST_WIDGETS: usize = 96;
const WIDGETS_IN_A_COLUMN: usize = 12;

pub fn panel(top: &Unit) -> Option<Element> {
    parse_element(&source(top)).ok()
}

/// As it would be written in the file.
pub fn source(top: &Unit) -> String {
    let side = |title: &str, role: Role| {
        let widgets: Vec<_> = top.pins(role).flat_map(widgets_for).take(MOST_WIDGETS).collect();
        let columns = widgets
            .chunks(WIDGETS_IN_A_COLUMN)
            .map(|some| format!("column(align: \"start\") {{ {} }}", some.join(" ")));
        let columns = columns.collect::<Vec<_>>().join(" ");
        if widgets.is_empty() {
            columns
        } else {
            format!("group(\"{title}\") {{ row(align: \"start\", gap: 24) {{ {columns} }} }}")
        }
    };
    let title = quote(top.name.as_str());
    let (inputs, outputs) = (side("Inputs", Role::Input), side("Outputs", Role::Output));
    format!("panel {{ text({title}, size: 20, bold: TRUE) row(align: \"start\") {{ {inputs} {outputs} }} }}")
}

fn widgets_for(member: &Member) -> impl Iterator<Item = String> {
    let ty = member.signal.as_ref().map(|signal| &signal.ty).filter(|ty| ty.leaf_count() <= MOST_WIDGETS);
    let carries_value = member.is_command() && ty.is_some_and(|ty| *ty.innermost() != Type::BOOL);
    let atoms = ty.filter(|_| !carries_value || member.role == Role::Output).map(Type::atoms).unwrap_or_default();
    atoms.into_iter().map(|atom| {
        let widget = match (member.role, atom.ty == Type::BOOL) {
            (Role::Input, _) if member.is_command() => "button",
            (Role::Input, true) => "switch",
            (Role::Input, false) => "entry",
            (_, true) => "lamp",
            (_, false) => "readout",
        };
        let label = quote(&format!("{}{}", member.name.as_str(), atom.suffix));
        format!("{widget}({label}, `{}`{})", member.name.as_str(), atom.suffix)
    })
}
