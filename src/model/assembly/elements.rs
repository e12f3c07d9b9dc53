//! Reading and replacing the part of an array that wires choose.
//!
//! All the indices on the way make one position among all the parts that they could lead to. The engine knows these
//! shapes, and spends no time on the elements that are not chosen.

use crate::circuit::{Builder, Comparison, Op, Signal, Wire};
use crate::value::{Repr, Type};

/// From this many elements, an array is worth keeping in one piece.
const LARGE: usize = 8;

/// A way into a value.
pub struct Access {
    /// The type that it leads to.
    pub ty: Type,
    /// Where that starts if every position is 0.
    first_leaf: usize,
    indices: Vec<Index>,
}

struct Index {
    /// An I64 that counts from 0.
    position: Wire,
    count: usize,
    leaves_each: usize,
}

impl Access {
    pub fn whole(ty: &Type) -> Self {
        Self { ty: ty.clone(), first_leaf: 0, indices: Vec::new() }
    }

    pub fn field(self, name: &crate::value::Name) -> Option<Self> {
        let part = self.ty.field(name)?;
        Some(Self { ty: part.ty, first_leaf: self.first_leaf + part.first_leaf, ..self })
    }

    pub fn element(mut self, b: &mut Builder, index: Wire) -> Option<Self> {
        let (bounds, ty) = self.ty.element()?;
        let position = position_of(b, index, bounds.first);
        self.indices.push(Index { position, count: bounds.count, leaves_each: ty.leaf_count() });
        Some(Self { ty: ty.clone(), ..self })
    }

    /// The leaves that it leads to, if it is the same ones in every scan.
    pub fn fixed(&self) -> Option<std::ops::Range<usize>> {
        let offset = |index: &Index| {
            let position = usize::try_from(index.position.constant()?).ok().filter(|it| *it < index.count)?;
            Some(position * index.leaves_each)
        };
        let first = self.first_leaf + self.indices.iter().map(offset).sum::<Option<usize>>()?;
        Some(first..first + self.ty.leaf_count())
    }

    pub fn read(&self, b: &mut Builder, whole: &Signal) -> Signal {
        let part = |first| Signal::new(self.ty.clone(), whole.wires[first..][..self.ty.leaf_count()].iter().copied());
        if let Some(leaves) = self.fixed() {
            return part(leaves.start);
        }
        let position = self.position(b);
        b.pick(position, &self.starts().into_iter().map(part).collect::<Vec<_>>())
    }

    /// With an index out of range nothing changes, and all that could have turns bad.
    pub fn replace(&self, b: &mut Builder, whole: &mut Signal, new: &Signal) {
        if let Some(leaves) = self.fixed() {
            return whole.wires[leaves].copy_from_slice(&new.wires);
        }
        let (position, starts) = (self.position(b), self.starts());
        let fits = b.is_below(position, starts.len());
        let misses = b.not(fits);
        let position = b.op(Op::MarkBad, &[position, misses]);
        for (at, start) in (0..).zip(starts) {
            let is_hit = b.compare(position, Comparison::Equal, Wire::integer(Repr::I64, at));
            for (old, new) in whole.wires[start..].iter_mut().zip(&new.wires) {
                *old = b.select(is_hit, *old, *new);
            }
        }
    }

    /// The first leaf of each part that it could lead to, row by row.
    fn starts(&self) -> Vec<usize> {
        self.indices.iter().fold(vec![self.first_leaf], |outer, index| {
            outer.iter().flat_map(|start| (0..index.count).map(move |at| start + at * index.leaves_each)).collect()
        })
    }

    /// It is out of range if any index is.
    fn position(&self, b: &mut Builder) -> Wire {
        self.indices[1..].iter().fold(self.indices[0].position, |outer, Index { position, count, .. }| {
            // No array is so long that a position within this limit could wrap around.
            let fit = [b.is_below(outer, u32::MAX as usize), b.is_below(*position, *count)];
            let (fits, row) = (b.and(&fit), b.op(Op::Mul, &[outer, Wire::integer(Repr::I64, *count as i128)]));
            let inner = b.op(Op::Add, &[row, *position]);
            b.select(fits, Wire::integer(Repr::I64, -1), inner)
        })
    }
}

/// Where an index leads in an array that starts at `first`.
pub fn position_of(b: &mut Builder, index: Wire, first: i64) -> Wire {
    let wide = b.convert(index, Repr::I64);
    if first == 0 { wide } else { b.op(Op::Sub, &[wide, Wire::integer(Repr::I64, first.into())]) }
}

/// Tells the builder of the large arrays among some registers or carried values.
pub fn note_arrays(b: &mut Builder, signal: &Signal) {
    if signal.ty.depth() > 0 {
        for column in columns(&signal.ty).into_iter().filter(|column| column.len() >= LARGE) {
            b.note_array(column.iter().filter_map(|leaf| signal.wires[*leaf].node()).collect());
        }
    }
}

/// The leaves whose paths differ only in their indices.
fn columns(ty: &Type) -> Vec<Vec<usize>> {
    if let Some((bounds, element)) = ty.element() {
        let starts = || (0..bounds.count).map(|at| at * element.leaf_count());
        let repeated = |inner: Vec<usize>| starts().flat_map(|start| inner.iter().map(move |it| start + it)).collect();
        return columns(element).into_iter().map(repeated).collect();
    }
    if ty.depth() == 0 {
        return (0..ty.leaf_count()).map(|leaf| vec![leaf]).collect();
    }
    let mut all = Vec::new();
    for part in ty.parts() {
        all.extend(columns(&part.ty).into_iter().map(|it| it.iter().map(|leaf| part.first_leaf + leaf).collect()));
    }
    all
}
