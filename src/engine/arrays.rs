//! Recognising a large array as an earlier one with a few writes, so that an indexed read or write costs the same
//! however long it is.
//!
//! In the graph a write is a choice for each element, and so is an IF around it. Those are left out of the scan, and
//! worked out when they are looked at.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::values::{ValueId, Values};
use crate::circuit::{Comparison, Dataflow, Node, NodeId, Op};
use crate::value::{Bits, Repr};

/// A shorter array is as quick element by element.
pub const FEWEST_ELEMENTS: usize = 8;
/// A read takes a few operations for each write before it. Past this it pays to work the whole array out.
const MOST_WRITES: usize = 128;
/// The search for one array looks at so many earlier ones. Nested choices could otherwise double it at each level.
const MOST_SEARCHED: usize = 8 * MOST_WRITES;
/// An element that a later write replaces, whatever it is.
const REPLACED: ValueId = ValueId::MAX;

/// An array at one point of the scan.
pub struct Version {
    pub base: Rc<[ValueId]>,
    pub writes: Vec<Write>,
}

/// With a position out of range it changes no value. With a bad one it turns every element bad.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Write {
    /// An I64 that counts from 0.
    pub position: ValueId,
    pub value: ValueId,
}

/// How an element has come about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Written(Write),
    /// By this condition.
    Chosen(ValueId),
    /// It is the register or the carried value at its own position in this array of the graph.
    Kept(usize),
    Other,
}

pub struct Arrays<'a> {
    flow: &'a Dataflow,
    /// The array of each element of the graph's arrays, and its position there.
    places: FxHashMap<NodeId, (usize, usize)>,
    versions: FxHashMap<Vec<ValueId>, Rc<Version>>,
    depth: usize,
    searched: usize,
}

impl<'a> Arrays<'a> {
    pub fn new(flow: &'a Dataflow) -> Self {
        let arrays = flow.arrays.iter().enumerate();
        let places = arrays.flat_map(|(array, ids)| ids.iter().enumerate().map(move |(at, id)| (*id, (array, at))));
        Self { flow, places: places.collect(), versions: FxHashMap::default(), depth: 0, searched: 0 }
    }

    /// The position among the graph's arrays of the one that a node is an element of.
    pub fn holding(&self, node: NodeId) -> Option<usize> {
        self.places.get(&node).map(|(array, _)| *array)
    }

    /// What the `Pick` at the node `id` gives, read past the writes to its array, if there are any.
    pub fn read(&mut self, values: &mut Values, id: NodeId, operands: &[ValueId]) -> Option<ValueId> {
        let (position, elements) = operands.split_first().filter(|(_, rest)| rest.len() >= FEWEST_ELEMENTS)?;
        let (version, repr) = (self.version(values, elements.to_vec()), self.flow.node(id).repr);
        version.writes.first()?;
        let count = values.constant_of(Repr::U64, elements.len() as Bits);
        let unsigned = values.add(Node { op: Op::Convert(Repr::I64), repr: Repr::U64 }, id, &[*position]);
        let fits = values.add(comparison(Comparison::Less, Repr::U64), id, &[unsigned, count]);
        let base: Vec<_> = [*position].into_iter().chain(version.base.iter().copied()).collect();
        let mut read = values.add(Node { op: Op::Pick, repr }, id, &base);
        for write in &version.writes {
            let is_same = values.add(comparison(Comparison::Equal, Repr::I64), id, &[*position, write.position]);
            let is_hit = values.add(Node { op: Op::And, repr: Repr::Bool }, id, &[is_same, fits]);
            read = values.add(Node { op: Op::Select, repr }, id, &[is_hit, read, write.value]);
        }
        Some(read)
    }

    pub fn version(&mut self, values: &mut Values, elements: Vec<ValueId>) -> Rc<Version> {
        if let Some(known) = self.versions.get(&elements) {
            return known.clone();
        }
        self.searched = if self.depth == 0 { 1 } else { self.searched + 1 };
        self.depth += 1;
        let found = (self.depth <= 2 * MOST_WRITES && self.searched <= MOST_SEARCHED)
            .then(|| self.with_writes(values, &elements))
            .flatten();
        self.depth -= 1;
        let version = found.unwrap_or_else(|| {
            let any = elements.iter().copied().find(|element| *element != REPLACED).unwrap_or_default();
            let base = elements.iter().map(|element| if *element == REPLACED { any } else { *element });
            Version { base: base.collect(), writes: Vec::new() }
        });
        self.versions.entry(elements).or_insert(Rc::new(version)).clone()
    }

    fn with_writes(&mut self, values: &mut Values, elements: &[ValueId]) -> Option<Version> {
        let present = || elements.iter().copied().enumerate().filter(|(_, element)| *element != REPLACED);
        let shapes: Vec<_> = present().map(|(at, element)| self.shape(values, element, at, elements.len())).collect();
        let common = majority(shapes.iter().copied())?;
        // The others were written by a constant index, or are forced.
        let (alike, others): (Vec<_>, Vec<_>) = present().zip(shapes).partition(|(_, shape)| *shape == common);
        if others.len() > MOST_WRITES.min(elements.len() / 4) {
            return None;
        }
        let mut earlier = |operand: usize| {
            let mut earlier = vec![REPLACED; elements.len()];
            alike.iter().for_each(|((at, element), _)| earlier[*at] = values.operands(*element)[operand]);
            self.version(values, earlier)
        };
        let mut version = match common {
            Shape::Other => return None,
            Shape::Written(write) => {
                let old = earlier(1);
                Version { base: old.base.clone(), writes: old.writes.iter().copied().chain([write]).collect() }
            }
            Shape::Chosen(condition) => {
                let sides = [earlier(1), earlier(2)];
                merged(values, values.get(alike[0].0.1).node_id, condition, sides)?
            }
            Shape::Kept(array) => {
                let base = self.flow.arrays[array].iter().map(|id| values.of_node[*id as usize]).collect();
                Version { base, writes: Vec::new() }
            }
        };
        for ((at, value), _) in others {
            version.writes.push(Write { position: values.constant_of(Repr::I64, at as Bits), value });
        }
        if version.writes.len() > MOST_WRITES {
            return None;
        }
        for ((_, element), _) in alike.into_iter().filter(|_| !matches!(common, Shape::Kept(_))) {
            values.bypass(element);
            if let Shape::Written(_) = common {
                values.bypass(values.operands(element)[0]);
            }
        }
        Some(version)
    }

    fn shape(&self, values: &Values, element: ValueId, at: usize, count: usize) -> Shape {
        let (it, operands) = (values.get(element), values.operands(element));
        match it.node().op {
            _ if it.is_separate => Shape::Other,
            Op::Select => match (values.get(operands[0]), values.operands(operands[0])) {
                (condition, &[position, own])
                    if condition.node() == comparison(Comparison::Equal, Repr::I64)
                        && !condition.is_separate
                        && values.constant(own) == Some(at as Bits) =>
                {
                    Shape::Written(Write { position, value: operands[2] })
                }
                _ => Shape::Chosen(operands[0]),
            },
            Op::Prev { .. } | Op::Carried { .. } => match self.places.get(&it.node_id) {
                Some((array, own)) if *own == at && self.flow.arrays[*array].len() == count => Shape::Kept(*array),
                _ => Shape::Other,
            },
            _ => Shape::Other,
        }
    }
}

/// The writes of both sides, each out of range unless its side is chosen. `id` is a node that chooses.
fn merged(values: &mut Values, id: NodeId, condition: ValueId, [no, yes]: [Rc<Version>; 2]) -> Option<Version> {
    if no.base != yes.base {
        return None;
    }
    let shared = no.writes.iter().zip(&yes.writes).take_while(|(one, other)| one == other).count();
    let (nowhere, mut writes) = (values.constant_of(Repr::I64, Bits::MAX), no.writes[..shared].to_vec());
    let mut write_either = |[no, yes]: [ValueId; 2], value| {
        let position = values.add(Node { op: Op::Select, repr: Repr::I64 }, id, &[condition, no, yes]);
        writes.push(Write { position, value });
    };
    no.writes[shared..].iter().for_each(|write| write_either([write.position, nowhere], write.value));
    yes.writes[shared..].iter().for_each(|write| write_either([nowhere, write.position], write.value));
    if no.writes.len().max(yes.writes.len()) == shared {
        // A bad condition still has to turn the array bad.
        write_either([nowhere; 2], no.base[0]);
    }
    Some(Version { base: no.base.clone(), writes })
}

fn comparison(comparison: Comparison, of: Repr) -> Node {
    Node { op: Op::Compare(comparison, of), repr: Repr::Bool }
}

/// The Boyer-Moore vote: the item that makes up over half, if any does.
pub fn majority<T: Copy + PartialEq>(items: impl Iterator<Item = T>) -> Option<T> {
    let vote = |(leader, lead), item| match lead {
        0 => (Some(item), 1),
        _ if Some(item) == leader => (leader, lead + 1),
        _ => (leader, lead - 1_usize),
    };
    items.fold((None, 0), vote).0
}
