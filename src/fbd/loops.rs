//! The error for wires that form a loop, which points at the wire that runs furthest back in the text.

use super::Workspace;
use crate::circuit::NodeId;
use crate::model::Unit;
use crate::source::{Code, Diagnostic, Span};

/// Of a longer loop, the message names so many wires at each end.
const WIRES_AT_EACH_END: usize = 6;

pub fn describe_loop(workspace: &Workspace, top: &Unit, cycle: &[NodeId]) -> Diagnostic {
    let in_units = cycle.iter().filter(|node| (**node as usize) < top.circuit.size);
    let sites: Vec<_> = in_units.map(|node| top.site(*node)).collect();
    let mut names: Vec<_> = sites.iter().map(|site| site.box_path().to_string()).collect();
    names.dedup();
    if names.len() > 1 && names.first() == names.last() {
        names.pop();
    }
    names.push(names[0].clone());
    let between = WIRES_AT_EACH_END..names.len().saturating_sub(WIRES_AT_EACH_END);
    if between.len() > WIRES_AT_EACH_END {
        names.splice(between.clone(), [format!("({} more)", between.len())]);
    }

    // The loop is closed in the innermost body that holds all of it.
    let depth = sites.iter().map(|site| site.shared_depth(&sites[0])).min().unwrap_or(0);
    let places: Vec<_> = sites.iter().filter_map(|site| site.places.get(depth).or(site.places.last())).collect();
    let wires = places.iter().zip(places.iter().cycle().skip(1)).filter_map(|(from, to)| {
        let reads = workspace.statement_of(to.unit, to.member)?.value.as_ref()?.reads();
        let read = reads.into_iter().find(|read| !read.is_prev && read.root.name == from.member.name)?;
        Some((from.member.declaration.as_ref()?.span, read))
    });
    let backwards = wires.max_by_key(|(source, read)| i64::from(source.start) - i64::from(read.span.start));

    let span = backwards.map_or(Span::NOWHERE, |(_, read)| read.span);
    let error =
        Diagnostic::error(Code::Loop, span, format!("these wires form a loop within one scan: {}", names.join(" -> ")));
    let hint = "put `prev` before this wire, or another in the loop, to read its value from the scan before";
    let instance = Some(sites[0].instance_path(depth)).filter(|path| !path.is_top());
    Diagnostic { instance: instance.map(|path| path.to_string()), ..error.hint(hint) }
}
