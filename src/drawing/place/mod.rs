//! Where the parts go: in columns along the flow, or where the macro's `layout` puts them.

mod columns;
mod fixed;
mod order;
mod rank;
mod rows;
mod squeeze;
mod widen;

pub use fixed::{fixed_positions, gap_above};
pub use squeeze::squeeze;
pub use widen::insert_connector;

use super::{LARGE, Part, PinId, Point, is_crowded, nets, wired_links};
use columns::Columns;

/// With more readers than this, a signal reaches the far ones through connectors.
const MANY_READERS: usize = 6;
/// On a crowded sheet that was arranged by hand, how far a wire may lead forwards, back, and up or down.
const FARTHEST_FORWARDS: i32 = 60;
const FARTHEST_BACK: i32 = 20;
const FARTHEST_DOWN: i32 = 24;

pub fn as_fixed(parts: &mut [Part], fixed: &[(usize, Point)]) {
    let ranks = rank::ranks(parts);
    fixed::arrange(parts, fixed, &ranks);
    let crosses_sheet = |parts: &[Part], from: PinId, to: PinId| {
        let (start, end) = (parts[from.part].output_point(from.pin), parts[to.part].input_point(to.pin));
        let is_near = (-FARTHEST_BACK..=FARTHEST_FORWARDS).contains(&(end.x - start.x))
            && (end.y - start.y).abs() <= FARTHEST_DOWN;
        !is_near && parts[from.part].member != parts[to.part].member
    };
    if is_crowded(parts) && use_connectors(parts, crosses_sheet) {
        fixed::arrange(parts, fixed, &ranks);
    }
}

/// Says whether any wire was chosen.
fn use_connectors(parts: &mut [Part], is_chosen: impl Fn(&[Part], PinId, PinId) -> bool) -> bool {
    let chosen = wired_links(parts).filter(|(to, link)| is_chosen(parts, link.from, *to)).map(|(to, _)| to);
    let chosen: Vec<_> = chosen.collect();
    chosen.iter().for_each(|to| parts[to.part].inputs[to.pin].use_connector());
    !chosen.is_empty()
}

pub fn in_columns(parts: &mut [Part]) {
    let (ranks, nets) = (rank::ranks(parts), nets(parts));
    use_connectors(parts, |_, from, to| {
        nets[&from].len() > MANY_READERS && ranks[to.part].abs_diff(ranks[from.part]) > 1
    });
    let mut columns = Columns::new(parts, &ranks);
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
