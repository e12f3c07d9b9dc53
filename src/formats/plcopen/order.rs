//! The order in which a body's elements run, and which results hang on where its boxes stand.

use super::model::{Element, Language};
use crate::compile::library::Dialect;
use crate::value::{Name, NameMap};

/// Boxes whose tops differ by less than this are in one row.
const ROW_HEIGHT: i32 = 10;

/// An element that runs of its own accord, and pulls in what it needs.
#[derive(Clone, Copy)]
pub struct Turn {
    pub element: usize,
    /// Whether its position gave it this turn.
    pub is_placed: bool,
}

pub fn has_positions(elements: &[Element]) -> bool {
    elements.windows(2).any(|pair| pair[0].position != pair[1].position)
}

pub fn turns(elements: &[Element], language: Language, dialect: Dialect) -> Vec<Turn> {
    let active = (0..elements.len()).filter(|at| elements[*at].is_block() || elements[*at].is_sink());
    let is_placed = has_positions(elements);
    // CODESYS numbers a CFC from 0, and lists the elements of its networks in the order in which they run.
    let is_all_stated = language == Language::Cfc || (dialect == Dialect::Codesys && !is_placed);
    let (mut stated, others): (Vec<_>, Vec<_>) = active.partition(|at| is_all_stated || elements[*at].order > 0);
    stated.sort_by_key(|at| elements[*at].order);
    let (blocks, sinks) = others.into_iter().partition(|at| elements[*at].is_block());
    let placed = [sinks, blocks].into_iter().flat_map(|group| in_rows(group, elements));
    let stated = stated.into_iter().map(|element| Turn { element, is_placed: false });
    stated.chain(placed.map(|element| Turn { element, is_placed })).collect()
}

fn in_rows(mut group: Vec<usize>, elements: &[Element]) -> Vec<usize> {
    group.sort_by_key(|at| elements[*at].position.y);
    let mut rest = &mut group[..];
    while let Some(top) = rest.first().map(|first| elements[*first].position.y) {
        let row;
        (row, rest) = rest.split_at_mut(rest.partition_point(|at| elements[*at].position.y < top + ROW_HEIGHT));
        row.sort_by_key(|at| (elements[*at].position.x, *at));
    }
    group
}

/// Finds the variables that one turn writes and another uses, where only positions say which comes first.
#[derive(Default)]
pub struct Races {
    /// The element whose turn it is, if its position decided that.
    pub turn: Option<usize>,
    /// All tools run rungs from the top, so there only an order that differs from the file's is in doubt.
    pub is_ladder: bool,
    uses: NameMap<Uses>,
    pub found: Vec<Name>,
}

#[derive(Default)]
struct Uses {
    /// The least and the greatest element that has read it.
    readers: Option<[usize; 2]>,
    writer: Option<usize>,
    is_found: bool,
}

impl Races {
    pub fn note(&mut self, name: &Name, is_write: bool) {
        let Some(turn) = self.turn else { return };
        let uses = self.uses.entry(name.clone()).or_default();
        let mut rivals = uses.readers.filter(|_| is_write).into_iter().flatten().chain(uses.writer);
        let is_race = rivals.any(|rival| rival > turn || (rival < turn && !self.is_ladder));
        if is_write {
            uses.writer = Some(turn);
        } else {
            uses.readers = Some(uses.readers.map_or([turn; 2], |[least, most]| [least.min(turn), most.max(turn)]));
        }
        if is_race {
            self.add(name);
        }
    }

    pub fn add(&mut self, name: &Name) {
        if self.turn.is_some() && !std::mem::replace(&mut self.uses.entry(name.clone()).or_default().is_found, true) {
            self.found.push(name.clone());
        }
    }
}
