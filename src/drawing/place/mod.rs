//! Where the parts go: in columns along the flow, or where the macro's `layout` puts them.

mod columns;
mod fixed;
mod order;
mod rank;
mod rows;
mod squeeze;
mod widen;

pub use fixed::fixed_positions;
pub use squeeze::squeeze;
pub use widen::insert_connector;

use super::{LARGE, Part, PinId, Point, nets, wired_links};
use columns::Columns;

/// With more readers than this, a signal reaches the far ones through connectors.
const MANY_READERS: usize = 6;
/// On a large sheet, the most columns and grid units that a wire may span.
const LONGEST_IN_COLUMNS: usize = 4;
const LONGEST: i32 = 100;

pub fn place(parts: &mut [Part], fixed: &[(usize, Point)]) {
    let ranks = rank::ranks(parts);
    let arrange = |parts: &mut [Part]| match fixed {
        [] => in_columns(parts, &ranks),
        _ => fixed::arrange(parts, fixed, &ranks),
    };
    let is_large = parts.len() > LARGE;
    if fixed.is_empty() {
        let nets = nets(parts);
        use_connectors(parts, |_, from, to| {
            let span = ranks[to.part].abs_diff(ranks[from.part]);
            let is_popular = nets[&from].len() > MANY_READERS;
            (is_popular && span > 1) || (is_large && span > LONGEST_IN_COLUMNS)
        });
    }
    arrange(parts);
    let is_long = |parts: &[Part], from: PinId, to: PinId| {
        parts[from.part].output_point(from.pin).distance(parts[to.part].input_point(to.pin)) > LONGEST
    };
    if is_large && use_connectors(parts, is_long) {
        arrange(parts);
    }
}

/// Says whether any wire was chosen.
fn use_connectors(parts: &mut [Part], is_chosen: impl Fn(&[Part], PinId, PinId) -> bool) -> bool {
    let chosen = wired_links(parts).filter(|(to, link)| is_chosen(parts, link.from, *to)).map(|(to, _)| to);
    let chosen: Vec<_> = chosen.collect();
    chosen.iter().for_each(|to| parts[to.part].inputs[to.pin].use_connector());
    !chosen.is_empty()
}

fn in_columns(parts: &mut [Part], ranks: &[usize]) {
    let mut columns = Columns::new(parts, ranks);
    order::untangle(&mut columns, parts.len() <= LARGE);
    let rows = rows::rows(&columns, parts.len() <= LARGE);
    let mut left = 0;
    for (column, slots) in columns.slots.iter().enumerate() {
        let members: Vec<_> = slots.iter().copied().filter(|slot| *slot < parts.len()).collect();
        let widest = |measure: fn(&Part) -> i32| members.iter().map(|part| measure(&parts[*part])).max().unwrap_or(0);
        let (lead, input_width) = (widest(Part::lead), widest(|part| part.width));
        let width = match column {
            0 => input_width + widest(Part::trail),
            _ => widest(|part| part.lead() + part.width + part.trail()),
        };
        for position in members {
            let part = &mut parts[position];
            let indent = if column == 0 { input_width - part.width } else { lead };
            part.at = Point { x: left + indent.min(width - part.width - part.trail()), y: rows[position] };
        }
        // The router has more room than it needs, and `squeeze` takes back the rest.
        left += width + 3 + columns.tracks(column, &rows) * 2;
    }
}
