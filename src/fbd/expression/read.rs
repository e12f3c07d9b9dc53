//! Following a path to its wires: indices, `[*]`, `prev`, `else` and `with`.

use std::ops::Range;

use super::resolved_path::{PathRoot, Projection, into_value};
use super::{Lowering, not_constant};
use crate::circuit::{Comparison, NodeId, Op, Signal, System, Wire};
use crate::fbd::syntax::ast::{Expr, Read, Step};
use crate::model::{Instance, Member, within_limits};
use crate::source::{Code, CompileResult, SignalPath, Span, fail, fail_with_hint};
use crate::value::{Bits, Bounds, Name, Number, PathStep, Repr, Type};

/// A [`Projection`] whose index has been worked out.
enum Move<'a> {
    Into { count: usize, position: IndexPosition },
    Member { name: &'a Name, to_boxes: bool },
    AlwaysEnabled,
    Field(Range<usize>),
}

#[derive(Clone, Copy)]
enum IndexPosition {
    Fixed(usize),
    /// An I64 that counts from 0.
    Wired(Wire),
    All,
}

#[derive(Clone, Copy)]
enum Cursor<'a> {
    Boxes(&'a [Instance], NodeId),
    Wires(&'a [Wire], NodeId),
}

/// What to do at the end of a path.
struct Ending {
    reprs: Vec<Repr>,
    /// For `prev`, what each leaf reads in the first scan.
    initial: Option<Vec<Bits>>,
    span: Span,
}

impl<'a> Cursor<'a> {
    fn at(member: &'a Member, base: NodeId, to_boxes: bool) -> Self {
        if to_boxes {
            Self::Boxes(&member.instances, base)
        } else {
            Self::Wires(member.signal.as_ref().map_or(&[], |signal| &signal.wires), base)
        }
    }

    fn element(self, position: usize, count: usize) -> Self {
        fn nth<T>(all: &[T], position: usize, count: usize) -> &[T] {
            let size = all.len() / count;
            &all[position * size..][..size]
        }
        match self {
            Self::Boxes(boxes, base) => Self::Boxes(nth(boxes, position, count), base),
            Self::Wires(wires, base) => Self::Wires(nth(wires, position, count), base),
        }
    }
}

impl Lowering<'_, '_> {
    pub fn read(&mut self, read: &Read) -> CompileResult<Signal> {
        let path = self.scope.resolve_path(read)?;
        if let PathRoot::Boxes(member) | PathRoot::Wires(member) = path.start
            && !self.scope.has_wires
        {
            return Err(not_constant(read.span).hint(format!("`{}` is a signal", member.name)).into());
        }
        let ty = within_limits(path.ty(), read.span)?;
        let fallback = read.fallback.as_ref().map(|fallback| self.lower_as(fallback, &ty)).transpose()?;
        let mut in_range = Vec::new();
        let moves = self.moves(&path.projections, fallback.is_some().then_some(&mut in_range))?;
        if let Some(fallback) = fallback.as_ref().filter(|_| in_range.contains(&Wire::FALSE)) {
            return Ok(fallback.clone());
        }

        let seed;
        let cursor = match &path.start {
            PathRoot::Boxes(member) => Cursor::at(member, self.scope.base, true),
            PathRoot::Wires(member) => Cursor::at(member, self.scope.base, false),
            PathRoot::Constant(signal) => Cursor::Wires(&signal.wires, 0),
            PathRoot::Literal(signal) => Cursor::Wires(&signal.wires, 0),
            PathRoot::Seed => {
                seed = [self.builder.system(System::Seed)];
                Cursor::Wires(&seed, 0)
            }
        };
        let ending = Ending { reprs: path.end.leaf_reprs(), initial: self.initial(read, &path.end)?, span: read.span };
        let mut found = Signal::new(ty, []);
        self.walk(cursor, &moves, &ending, &mut found)?;
        Ok(match fallback.filter(|_| !in_range.is_empty()) {
            Some(fallback) => {
                let is_in_range = self.builder.and(&in_range);
                self.builder.select_signal(is_in_range, &fallback, &found)
            }
            None => found,
        })
    }

    /// The path as traces and recordings spell it, with its indices worked out.
    pub fn canonical_path(&mut self, read: &Read) -> CompileResult<SignalPath> {
        let resolved = self.scope.resolve_path(read)?;
        let root = match resolved.start {
            PathRoot::Boxes(member) | PathRoot::Wires(member) => &member.name,
            _ => &read.root.name,
        };
        let mut steps = Vec::new();
        for (projection, step) in resolved.projections.iter().zip(self.moves(&resolved.projections, None)?) {
            match (projection, step) {
                (Projection::Index { bounds, .. }, Move::Into { position: IndexPosition::Fixed(at), .. }) => {
                    steps.push(PathStep::Index(bounds.index(at)));
                }
                (Projection::Index { index: Some(index), .. }, _) => return Err(not_constant(index.span).into()),
                (Projection::Index { .. }, _) => steps.push(PathStep::All),
                (Projection::Member { name, .. }, _) => steps.push(PathStep::Name(Name::clone(name))),
                (Projection::AlwaysEnabled, _) => steps.push(PathStep::Name(Name::new("ENO"))),
                (Projection::Field { steps: field, .. }, _) => steps.extend_from_slice(field),
            }
        }
        Ok(SignalPath::from(root.clone()).with(steps))
    }

    fn initial(&self, read: &Read, ty: &Type) -> CompileResult<Option<Vec<Bits>>> {
        match &read.initial {
            _ if !read.is_prev => Ok(None),
            _ if self.scope.is_observer => fail_with_hint(
                Code::NeedsBox,
                read.span,
                "`prev` needs state, so it can only be used in logic",
                "give it a name in the diagram, as in `before = prev x`, and use that here",
            ),
            Some(initial) => Ok(Some(self.scope.constant(initial, Some(ty))?.leaves)),
            None => Ok(Some(ty.default_leaves())),
        }
    }

    /// With `in_range`, an index out of range is no fault: the conditions for all being in range are added to it.
    fn moves<'a>(
        &mut self,
        projections: &[Projection<'a, '_>],
        mut in_range: Option<&mut Vec<Wire>>,
    ) -> CompileResult<Vec<Move<'a>>> {
        let mut moves = Vec::with_capacity(projections.len());
        for projection in projections {
            moves.push(match projection {
                Projection::Index { bounds, index: None, .. } => {
                    Move::Into { count: bounds.count, position: IndexPosition::All }
                }
                Projection::Index { bounds, index: Some(index), wraps } => {
                    let position = self.position(*bounds, index, *wraps, in_range.as_deref_mut())?;
                    Move::Into { count: bounds.count, position }
                }
                Projection::Member { name, to_boxes } => Move::Member { name, to_boxes: *to_boxes },
                Projection::AlwaysEnabled => Move::AlwaysEnabled,
                Projection::Field { leaves, .. } => Move::Field(leaves.clone()),
            });
        }
        Ok(moves)
    }

    fn position(
        &mut self,
        bounds: Bounds,
        index: &Expr,
        wraps: bool,
        in_range: Option<&mut Vec<Wire>>,
    ) -> CompileResult<IndexPosition> {
        let fixed = match self.scope.untyped(index)? {
            Some(Number::Integer(fixed)) => fixed,
            _ => {
                let signal = self.lower(index, None)?;
                if !signal.ty.as_scalar().is_some_and(|ty| ty.is_integer()) {
                    return fail(
                        Code::TypeMismatch,
                        index.span,
                        format!("an index is an integer, and this is {}", signal.ty),
                    );
                }
                match signal.wire().constant().map(|bits| signal.wire().repr().number(bits)) {
                    Some(Number::Integer(fixed)) => fixed,
                    _ => return Ok(IndexPosition::Wired(self.wired_position(bounds, signal.wire(), wraps, in_range))),
                }
            }
        };
        let (first, count) = (i128::from(bounds.first), bounds.count as i128);
        let wrapped = if wraps && bounds.position(fixed).is_none() {
            (fixed % count - first).rem_euclid(count) + first
        } else {
            fixed
        };
        match (bounds.position(wrapped), in_range) {
            (Some(position), _) => Ok(IndexPosition::Fixed(position)),
            (None, Some(in_range)) => {
                in_range.push(Wire::FALSE);
                Ok(IndexPosition::Fixed(0))
            }
            (None, None) => fail_with_hint(
                Code::OutOfRange,
                index.span,
                format!("the index {fixed} is outside {}..{}", bounds.first, bounds.last()),
                "say what happens at the edge: `a[i - 1] else 0` or `a[wrap i - 1]`",
            ),
        }
    }

    fn wired_position(&mut self, bounds: Bounds, index: Wire, wraps: bool, in_range: Option<&mut Vec<Wire>>) -> Wire {
        let b = &mut *self.builder;
        let mut position = b.convert(index, Repr::I64);
        if bounds.first != 0 {
            position = b.op(Op::Sub, &[position, Wire::integer(Repr::I64, bounds.first.into())]);
        }
        if wraps {
            let count = Wire::integer(Repr::I64, bounds.count as i128);
            let remainder = b.op(Op::Mod, &[position, count]);
            let positive = b.op(Op::Add, &[remainder, count]);
            position = b.op(Op::Mod, &[positive, count]);
        } else if let Some(in_range) = in_range {
            let fits = b.is_below(position, bounds.count);
            in_range.push(fits);
            position = b.select(fits, position.zero(), position);
        }
        position
    }

    fn walk(&mut self, cursor: Cursor, moves: &[Move], ending: &Ending, found: &mut Signal) -> CompileResult<()> {
        let differs = || {
            fail(Code::TypeMismatch, ending.span, "the boxes of this array differ here, so they cannot be read as one")
        };
        let Some((first, rest)) = moves.split_first() else {
            let Cursor::Wires(wires, base) = cursor else { return differs() };
            self.check_size(0, 0, ending.span)?;
            if !wires.iter().map(|wire| wire.repr()).eq(ending.reprs.iter().copied()) {
                return differs();
            }
            for (leaf, wire) in wires.iter().map(|wire| wire.shifted(base)).enumerate() {
                found
                    .wires
                    .push(ending.initial.as_ref().map_or(wire, |initial| self.builder.prev(wire, initial[leaf])));
            }
            return Ok(());
        };
        let next = match (first, cursor) {
            (Move::Into { count, position: IndexPosition::Fixed(position) }, _) => cursor.element(*position, *count),
            (Move::Into { count, position: IndexPosition::All }, _) => {
                return (0..*count)
                    .try_for_each(|position| self.walk(cursor.element(position, *count), rest, ending, found));
            }
            (Move::Into { count, position: IndexPosition::Wired(wire) }, _) => {
                self.scope.spend(4 * count, ending.span)?;
                let mut items = vec![Signal::new(found.ty.clone(), []); *count];
                for (position, item) in items.iter_mut().enumerate() {
                    self.walk(cursor.element(position, *count), rest, ending, item)?;
                }
                found.wires.extend(self.builder.pick(*wire, &items).wires);
                return Ok(());
            }
            (Move::AlwaysEnabled, _) => Cursor::Wires(&[Wire::TRUE], 0),
            (Move::Member { name, to_boxes }, Cursor::Boxes([instance], base)) => match instance.unit.members.get(name)
            {
                Some(member) => Cursor::at(member, base + instance.offset, *to_boxes),
                None => return differs(),
            },
            (Move::Field(leaves), Cursor::Wires(wires, base)) if leaves.end <= wires.len() => {
                Cursor::Wires(&wires[leaves.clone()], base)
            }
            _ => return differs(),
        };
        self.walk(next, rest, ending, found)
    }

    /// A copy of `whole` with one part replaced. With an index out of range it is unchanged, and bad.
    pub(super) fn replace(&mut self, mut whole: Signal, steps: &[Step], part: &Expr) -> CompileResult<Signal> {
        let mut projections = Vec::new();
        let ty = into_value(whole.ty.clone(), steps, &mut projections)?;
        let moves = self.moves(&projections, None)?;
        let part = self.lower_as(part, &ty)?;
        self.overwrite(&mut whole.wires, &moves, Wire::TRUE, &part.wires);
        for step in moves {
            if let Move::Into { count, position: IndexPosition::Wired(position) } = step {
                let fits = self.builder.is_below(position, count);
                let misses = self.builder.not(fits);
                whole.wires.iter_mut().for_each(|wire| *wire = self.builder.op(Op::MarkBad, &[*wire, misses]));
            }
        }
        Ok(whole)
    }

    fn overwrite(&mut self, wires: &mut [Wire], moves: &[Move], condition: Wire, part: &[Wire]) {
        match moves.split_first() {
            Some((Move::Field(leaves), rest)) => self.overwrite(&mut wires[leaves.clone()], rest, condition, part),
            Some((Move::Into { count, position }, rest)) => {
                for (at, element) in wires.chunks_mut(wires.len() / count).enumerate() {
                    let is_hit = match *position {
                        IndexPosition::Fixed(position) if position != at => continue,
                        IndexPosition::Fixed(_) | IndexPosition::All => condition,
                        IndexPosition::Wired(wire) => {
                            let is_at =
                                self.builder.compare(wire, Comparison::Equal, Wire::integer(Repr::I64, at as i128));
                            if condition == Wire::TRUE { is_at } else { self.builder.and(&[condition, is_at]) }
                        }
                    };
                    self.overwrite(element, rest, is_hit, part);
                }
            }
            _ => wires.iter_mut().zip(part).for_each(|(old, new)| *old = self.builder.select(condition, *old, *new)),
        }
    }
}
