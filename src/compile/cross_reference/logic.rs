//! The boxes, pins and elements of a project that write or read a net.

use rustc_hash::FxHashSet;

use super::net::{Net, Read};
use super::{Direction, Grouped, Location, Reference};
use crate::circuit::{NodeId, Op};
use crate::model::{Role, Site, Target};
use crate::source::{SignalPath, Span};
use crate::value::{Name, PathStep};

pub fn references(net: &Net, asked: &Target) -> Vec<Reference> {
    let asked: FxHashSet<_> = asked.nodes.iter().copied().collect();
    let writes = net.writers.iter().filter_map(|node| Some((*node, write(net, *node)?)));
    let reads = net.reads.iter().filter_map(|each| Some((each.by, read(net, each, &asked)?)));

    let (mut grouped, mut seen) = (Grouped::new(), FxHashSet::default());
    for (node, reference) in writes.chain(reads) {
        // The elements of an array differ only in their indices.
        let names: Vec<_> = net.program.top.site(node).places.iter().map(|place| place.member.name.clone()).collect();
        if seen.insert((reference.direction, reference.title.clone(), reference.detail.clone())) {
            grouped.add((reference.direction, names, reference.detail.clone()), reference);
        }
    }
    let mut references = uses_of_variables(net);
    references.extend(grouped.references);
    references
}

fn write(net: &Net, node: NodeId) -> Option<Reference> {
    let (site, flow) = (net.program.top.site(node), &net.program.dataflow);
    let member = site.places.last()?.member;
    let detail = match (flow.node(node).op, net.sealed_box(&site)) {
        (Op::Input { .. }, _) if member.is_command() => "a command".to_owned(),
        (Op::Input { .. }, _) => "an input".to_owned(),
        (_, Some(depth)) if site.pin_role(depth) != Some(Role::Input) => block_at(&site, depth),
        (Op::Copy, _) => match flow.node(flow.operand(node, 0)).op {
            Op::Constant(_) => "a constant".to_owned(),
            // That is only a project's variable being kept for the next scan.
            Op::Prev { .. } if net.holds_variable(&site) => return None,
            Op::Prev { .. } => "feedback".to_owned(),
            _ => "an expression".to_owned(),
        },
        _ => "an expression".to_owned(),
    };
    let address = member.address().map(|address| format!(" at {}", address.text)).unwrap_or_default();
    reference(&site, sheet_depth(net, &site), Direction::Write, detail + &address)
}

fn read(net: &Net, read: &Read, asked: &FxHashSet<NodeId>) -> Option<Reference> {
    let site = net.program.top.site(read.by);
    let (depth, is_passed_on) = (sheet_depth(net, &site), net.nodes.contains(&read.by));
    let (place, is_pin) = (site.places[depth], depth + 1 < site.places.len());

    if let Some(variable) = net.variables_at(&site, depth).and_then(|variables| variables.held_by(read.from)) {
        // Its contacts and variable boxes are listed already. Only a wire drawn straight from its writer is not.
        let network = place.unit.network()?;
        let is_drawn = network.elements_of(&place.member.name).next().is_some();
        let is_listed =
            variable.uses.iter().any(|(_, it)| it.node.is_some_and(|at| network.nodes[at].name == place.member.name));
        let is_only_handed_on = depth == 0 && is_passed_on && !is_drawn;
        if is_listed || is_only_handed_on || (!is_drawn && !variable.uses.is_empty()) {
            return None;
        }
    }
    let is_own_box =
        net.program.top.site(read.from).places.get(depth).is_some_and(|it| std::ptr::eq(it.member, place.member));
    if is_passed_on && !is_pin && (is_own_box || asked.contains(&read.by)) {
        return None;
    }
    let words = [
        is_pin.then(|| block_at(&site, depth)),
        (is_passed_on && !is_pin).then(|| "a second name".to_owned()),
        read.is_in_expression.then(|| "in an expression".to_owned()),
        read.is_prev.then(|| "from the scan before".to_owned()),
    ];
    reference(&site, depth, Direction::Read, words.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// The position in `places` of the member that stands for the node on a sheet. A wired pin belongs to its box.
fn sheet_depth(net: &Net, site: &Site) -> usize {
    let last = site.places.len() - 1;
    let is_input = site.places[last].member.role == Role::Input;
    net.sealed_box(site).unwrap_or(if is_input { last.saturating_sub(1) } else { last })
}

fn block_at(site: &Site, depth: usize) -> String {
    site.places[depth].instance().map(|instance| instance.unit.name.as_str().to_owned()).unwrap_or_default()
}

fn reference(site: &Site, depth: usize, direction: Direction, detail: String) -> Option<Reference> {
    let (place, (path, atom, _)) = (site.places[depth], site.signal()?);
    let indices =
        atom.steps.into_iter().take_while(|step| place.element.is_none() && matches!(step, PathStep::Index(_)));
    let member = place.path_in(&SignalPath::TOP).with(indices);
    let location = Location::Sheet { instance: site.instance_path(depth), member };
    let span = place.member.declaration.as_ref().map_or(Span::NOWHERE, |declaration| declaration.name_span);
    Some(match place.unit.network().and_then(|network| network.elements_of(&place.member.name).last()) {
        Some(element) => {
            let detail = format!("{path}, in {}", place.unit.name.as_str());
            Reference { direction, location, title: element.title.clone(), detail, span: element.span, count: 1 }
        }
        None => Reference { direction, location, title: path.to_string(), detail, span, count: 1 },
    })
}

/// The coils, contacts and variable boxes of each variable that the net holds, in the order in which they run.
fn uses_of_variables(net: &Net) -> Vec<Reference> {
    let (mut references, mut listed) = (Vec::new(), FxHashSet::<(SignalPath, &Name)>::default());
    for site in net.nodes.iter().map(|node| net.program.top.site(*node)) {
        for (depth, place) in site.places.iter().enumerate() {
            let Some((variables, network)) = net.variables_at(&site, depth).zip(place.unit.network()) else { continue };
            let Some((name, variable)) = variables.name_of(site.node).zip(variables.held_by(site.node)) else {
                continue;
            };
            let instance = site.instance_path(depth);
            if !listed.insert((instance.clone(), name)) {
                continue;
            }
            let pou = network.name.as_str();
            let detail = if instance.is_top() { format!("in {pou}") } else { format!("in {instance} ({pou})") };
            // A set coil also reads what it writes, and a variable box is read once for each of its wires.
            let writes = variable.uses.iter().filter(|(_, each)| each.is_write);
            let reads = variable.uses.iter().filter(|(_, each)| !each.is_write);
            let mapped: FxHashSet<_> = network.source_map.iter().map(|element| element.span).collect();
            let mut seen = FxHashSet::default();
            for (title, each) in writes.chain(reads) {
                let is_variable_box = !each.is_write && !mapped.contains(&each.span);
                if !seen.insert((each.span, each.node.filter(|_| is_variable_box))) {
                    continue;
                }
                let member = each.node.map_or(&place.member.name, |node| &network.nodes[node].name);
                let fed = if is_variable_box { format!("for {member}, ") } else { String::new() };
                references.push(Reference {
                    direction: if each.is_write { Direction::Write } else { Direction::Read },
                    location: Location::Sheet { instance: instance.clone(), member: member.clone().into() },
                    title: (*title).to_owned(),
                    detail: fed + &detail,
                    span: each.span,
                    count: 1,
                });
            }
        }
    }
    references
}
