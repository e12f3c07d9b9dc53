//! The order in which a body's elements run, and which results hang on where its boxes stand.

use std::ops::Range;

use super::dialect::Rules;
use super::project::{DrawnElement, ElementKind, Notation};
use crate::value::{Name, NameMap};

/// Boxes whose tops differ by less than this are in one row.
const ROW_HEIGHT: i32 = 10;

/// An element that runs of its own accord, and pulls in what it needs.
#[derive(Clone, Copy)]
pub struct Turn {
    pub element: usize,
    /// Whether it writes a variable, and its position gave it this turn.
    pub is_placed: bool,
}

pub fn has_positions(elements: &[DrawnElement]) -> bool {
    elements.windows(2).any(|pair| pair[0].position != pair[1].position)
}

/// Those of one sheet. `network` gives the number of an element's rung or network.
pub fn turns(
    elements: &[DrawnElement],
    sheet: Range<usize>,
    notation: Notation,
    rules: &Rules,
    network: impl Fn(usize) -> usize,
) -> Vec<Turn> {
    let is_active = |it: &DrawnElement| it.is_block() || it.target().is_some() || it.is_jump_or_label();
    let (active, sheet) = (sheet.clone().filter(|at| is_active(&elements[*at])), &elements[sheet]);
    let has_positions = has_positions(sheet);
    // A CFC is numbered from 0.
    let is_all_stated = notation == Notation::Cfc || (rules.runs_in_file_order && !has_positions);
    let (mut stated, others): (Vec<_>, Vec<_>) = active.partition(|at| is_all_stated || elements[*at].order > 0);
    stated.sort_by_key(|at| elements[*at].order);
    let (blocks, sinks) = others.into_iter().partition(|at| elements[*at].is_block());
    let groups = [(stated, false), (in_rows(sinks, elements), has_positions), (in_rows(blocks, elements), false)];
    let turns = |(group, is_placed): (Vec<_>, bool)| group.into_iter().map(move |element| Turn { element, is_placed });
    let is_unstated = !groups[1].0.is_empty() || !groups[2].0.is_empty();
    let mut turns: Vec<_> = groups.into_iter().flat_map(turns).collect();
    // A jump passes over whole networks, so each has to run in one piece.
    if is_unstated && sheet.iter().any(DrawnElement::is_jump_or_label) {
        turns.sort_by_key(|turn| (network(turn.element), matches!(elements[turn.element].kind, ElementKind::Label(_))));
    }
    turns
}

fn in_rows(mut group: Vec<usize>, elements: &[DrawnElement]) -> Vec<usize> {
    group.sort_by_key(|at| elements[*at].position.y);
    let mut rest = &mut group[..];
    while let Some(top) = rest.first().map(|first| elements[*first].position.y) {
        let row;
        (row, rest) = rest.split_at_mut(rest.partition_point(|at| elements[*at].position.y < top + ROW_HEIGHT));
        row.sort_by_key(|at| (elements[*at].position.x, *at));
    }
    group
}

/// Some tools run boxes from the top down, and some in the order of the file. This finds the variables that would be
/// read or left with another value in that order.
#[derive(Default)]
pub struct OrderHazards {
    /// The element whose turn it is, if its position decided that.
    pub turn: Option<usize>,
    uses: NameMap<Uses>,
    /// Each variable, and the turn at which it showed.
    pub found: Vec<(Name, usize)>,
}

/// The latest in the file of the elements that have read a variable so far, and of those that have written it.
#[derive(Default)]
struct Uses {
    reader: Option<usize>,
    writer: Option<usize>,
    is_found: bool,
}

impl OrderHazards {
    pub fn note(&mut self, name: &Name, is_write: bool) {
        let Some(turn) = self.turn else { return };
        let uses = self.uses.entry(name.clone()).or_default();
        let is_hazard = uses.writer.max(uses.reader.filter(|_| is_write)) > Some(turn);
        let latest = if is_write { &mut uses.writer } else { &mut uses.reader };
        *latest = Some(turn).max(*latest);
        if is_hazard && !std::mem::replace(&mut uses.is_found, true) {
            self.found.push((name.clone(), turn));
        }
    }
}
