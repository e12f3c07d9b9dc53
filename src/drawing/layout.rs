//! Laying a sheet out: as its author placed it, or else as networks one below another.

use super::{Area, LARGE, Note, Part, PartKind, PinId, Point, Sheet, Wire, area_of, links, networks, place, route};

/// How often the parts are placed again after wires that found no way have become connectors.
const RETRIES: usize = 2;
/// The clear rows on each side of the line between two networks.
const GAP: i32 = 1;

/// `fixed` has the parts that the author placed.
pub fn as_placed(sheet: &mut Sheet, fixed: &[(usize, Point)]) {
    let place = |parts: &mut [Part]| {
        place::as_fixed(parts, fixed);
        sheet.comments = comments_beside(parts);
        sheet.comments.iter().map(Note::area).collect()
    };
    sheet.wires = place_and_route(&mut sheet.parts, place);
}

/// Each comment is put in the nearest room above its part.
fn comments_beside(parts: &[Part]) -> Vec<Note> {
    let mut taken: Vec<_> = parts.iter().map(Part::footprint).collect();
    let comment = |part: &Part| {
        let mut note = Note::comment(&part.comment, part.at);
        note.at.y += place::gap_above(note.area().grown(1, 0), &taken);
        taken.push(note.area());
        note
    };
    parts.iter().filter(|part| !part.comment.is_empty()).map(comment).collect()
}

pub fn in_networks(sheet: &mut Sheet) {
    let networks = networks::networks(&sheet.parts);
    let mut slots: Vec<_> = sheet.parts.drain(..).map(Some).collect();
    let mut top = 0;
    for members in networks {
        let mut parts: Vec<_> = members.iter().filter_map(|member| slots[*member].take()).collect();
        if top > 0 {
            sheet.dividers.push(top + GAP - 1);
            top += 2 * GAP;
        }
        for text in captions(&parts) {
            let note = Note::comment(&text, Point { x: 0, y: top });
            top = note.area().max.y + 1;
            sheet.comments.push(note);
        }
        let mut wires = lay_out_network(&mut parts, &members);
        let area = area_of(&parts, &wires).unwrap_or_default();
        let points = wires.iter_mut().flat_map(|wire| &mut wire.points);
        for point in points.chain(parts.iter_mut().map(|part| &mut part.at)) {
            point.y += top - area.min.y;
        }
        top += area.max.y - area.min.y + 1;
        sheet.wires.extend(wires);
        members.iter().zip(parts).for_each(|(member, part)| slots[*member] = Some(part));
    }
    sheet.parts = slots.into_iter().flatten().collect();
}

/// The comments of a network. One that stood in the middle of it says which box it is about.
fn captions(parts: &[Part]) -> Vec<String> {
    let first_box = parts.iter().filter(|part| !part.is_terminal()).map(|part| part.member).min();
    let caption = |part: &Part| match Some(part.member) == first_box || part.kind == PartKind::Output {
        true => part.comment.clone(),
        false => format!("{}: {}", part.name, part.comment),
    };
    parts.iter().filter(|part| !part.comment.is_empty()).map(caption).collect()
}

/// `members` has the position that each of the parts has on the sheet. What comes from other parts gets a connector.
fn lay_out_network(parts: &mut [Part], members: &[usize]) -> Vec<Wire> {
    let positions: rustc_hash::FxHashMap<_, _> = members.iter().copied().zip(0..).collect();
    let sources: Vec<_> = links(parts).map(|(to, link)| (to, link.from)).collect();
    for (to, from) in &sources {
        let inlet = &mut parts[to.part].inputs[to.pin];
        match positions.get(&from.part) {
            Some(part) => inlet.relink(PinId { part: *part, ..*from }),
            None => inlet.use_connector(),
        }
    }
    let mut wires = place_and_route(parts, |parts| {
        place::in_columns(parts);
        Vec::new()
    });
    place::squeeze(parts, &mut wires);

    sources.into_iter().for_each(|(to, from)| parts[to.part].inputs[to.pin].relink(from));
    for wire in &mut wires {
        (wire.from.part, wire.to.part) = (members[wire.from.part], members[wire.to.part]);
    }
    wires
}

/// `place` gives what else the wires have to go round.
fn place_and_route(parts: &mut [Part], mut place: impl FnMut(&mut [Part]) -> Vec<Area>) -> Vec<Wire> {
    let mut retries = if parts.len() > LARGE { 0 } else { RETRIES };
    loop {
        let obstacles = place(parts);
        let route::Routed { mut wires, failed } = route::route(parts, &obstacles, retries == 0);
        failed.iter().for_each(|pin| place::insert_connector(parts, &mut wires, *pin));
        if failed.is_empty() || retries == 0 {
            return wires;
        }
        retries -= 1;
    }
}
