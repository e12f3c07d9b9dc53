//! Keeping the rest of a sheet still when one box moves or grows.
//!
//! A sheet whose boxes overlap is stretched when it is drawn, and one with no `layout` is laid out afresh. Either would
//! move boxes that the user has not touched.

use super::patch::Patch;
use super::{Edit, EditedBlock};
use crate::drawing::{Area, Point};
use crate::value::Name;

/// How far a box looks for room, in grid units.
const FARTHEST: i32 = 40;

impl Edit {
    /// Whether boxes that it does not name should stay where they are. A sheet with no `layout` may still follow its
    /// wiring, so that a new wire changes one line of the file.
    pub(super) fn keeps_places(&self, edited: EditedBlock) -> bool {
        match self {
            Self::AddBox { .. } | Self::AddTerminal { .. } | Self::Paste { .. } | Self::Move { .. } => true,
            Self::AddTextMacro { .. } => true,
            Self::Feed { text, .. } if !text.trim().is_empty() => true,
            Self::Feed { .. }
            | Self::Connect { .. }
            | Self::Invert(_)
            | Self::AddInput(_)
            | Self::Neighbour { .. }
            | Self::Rename { .. }
            | Self::AddEnumeration { .. }
            | Self::Set { .. } => edited.block.layout.as_ref().is_some_and(|layout| !layout.positions.is_empty()),
            _ => false,
        }
    }

    /// The statements that give way if there is not room for all. `made` are those that it added or renamed.
    pub(super) fn touched(&self, made: &[Name]) -> Vec<Name> {
        match self {
            Self::Move { statements, .. } => statements.clone(),
            Self::Feed { to, .. } | Self::Connect { to, .. } | Self::Neighbour { to, .. } | Self::Invert(to) => {
                vec![to.statement.clone()]
            }
            Self::AddInput(statement) | Self::Set { statement, .. } | Self::AddEnumeration { statement, .. } => {
                vec![statement.clone()]
            }
            _ => made.to_vec(),
        }
    }
}

impl Patch<'_> {
    /// Puts each box back where it was drawn `before` the edit, or as near as there is room.
    pub(super) fn keep_places(&mut self, before: &[(Name, Point)], touched: &[Name]) {
        let (block, sheet) = (self.edited.block, self.edited.sheet());
        let wish = |name: &Name| {
            let mut stated = block.layout.iter().flat_map(|layout| &layout.positions);
            let stated = stated.rfind(|it| it.name.name == *name).map(|it| Point::within_reach(it.x, it.y));
            let drawn = before.iter().find(|(old, _)| old == name).map(|(_, at)| *at);
            if touched.contains(name) { stated.or(drawn) } else { drawn.or(stated) }
        };
        let parts = sheet.parts.iter().take(block.statements.len());
        let mut parts: Vec<_> = parts.map(|part| (part, wish(&part.owner).unwrap_or(part.at))).collect();
        if parts.iter().all(|(part, wish)| part.at == *wish) {
            return;
        }
        let mut order: Vec<_> = (0..parts.len()).collect();
        order.sort_by_key(|position| touched.contains(&parts[*position].0.owner));
        let mut taken = Vec::new();
        for position in order {
            let (part, wish) = &mut parts[position];
            let footprint = shifted(part.footprint(), wish.x - part.at.x, wish.y - part.at.y);
            let [right, down] = way_to_room(footprint, &taken);
            taken.push(shifted(footprint, right, down));
            *wish = wish.moved(right, down);
        }
        self.write_positions(parts.into_iter().map(|(part, at)| (part.owner.clone(), at)).collect(), None);
    }
}

fn shifted(area: Area, right: i32, down: i32) -> Area {
    Area { min: area.min.moved(right, down), max: area.max.moved(right, down) }
}

/// The shortest shift that clears all that is taken, with a margin for wires. It is none if the area is clear already.
fn way_to_room(area: Area, taken: &[Area]) -> [i32; 2] {
    let is_clear = |area: Area| !taken.iter().any(|other| other.overlaps(area));
    if is_clear(area) {
        return [0, 0];
    }
    let mut ways = (1..=FARTHEST).flat_map(|far| [[far, 0], [0, far], [-far, 0], [0, -far]]);
    ways.find(|[right, down]| is_clear(shifted(area, *right, *down).grown(1, 1))).unwrap_or_default()
}
