//! What an integer can come to, so that no guard is written where nothing can go wrong.

use super::{Formula, Operator};
use crate::value::{Bounds, Scalar, Type};

impl Formula {
    /// The least and the most that an integer can be.
    pub fn range(&self) -> [i128; 2] {
        self.exact_range().unwrap_or_else(|| range_of(&self.ty))
    }

    /// None if it may wrap around, or if nothing is known of it.
    pub fn exact_range(&self) -> Option<[i128; 2]> {
        let is_whole = |it: &Self| it.ty.as_scalar().is_some_and(|ty| !ty.is_real() && ty.temporal().is_none());
        let ranges = || self.operands.iter().map(Self::range);
        let pairwise = |join: fn(i128, i128) -> i128| ranges().reduce(|a, b| [join(a[0], b[0]), join(a[1], b[1])]);
        let divisor = || self.operands[1].as_integer().filter(|divisor| *divisor > 0);
        let [least, most] = match &self.operator {
            _ if !is_whole(self) || !self.operands.iter().all(is_whole) => None,
            Operator::Constant(..) => self.as_integer().map(|number| [number; 2]),
            Operator::Counter(counter) => Some([counter.bounds.first, counter.bounds.last()].map(i128::from)),
            Operator::Convert => ranges().next(),
            Operator::Block("ADD") => pairwise(i128::saturating_add),
            Operator::Block("MIN") => pairwise(i128::min),
            Operator::Block("MAX") => pairwise(i128::max),
            Operator::Block("SEL") => ranges().skip(1).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]),
            Operator::Block("SUB") => ranges().reduce(|a, b| [a[0] - b[1], a[1] - b[0]]),
            Operator::Block("NEG") => ranges().next().map(|[least, most]| [-most, -least]),
            Operator::Block("MUL") => ranges().reduce(|a, b| {
                let corners = || a.into_iter().flat_map(|x| b.map(|y| x.saturating_mul(y)));
                [corners().fold(i128::MAX, i128::min), corners().fold(i128::MIN, i128::max)]
            }),
            Operator::Block("DIV") => divisor().map(|divisor| self.operands[0].range().map(|end| end / divisor)),
            Operator::Block("MOD") => {
                divisor().map(|divisor| [if self.operands[0].range()[0] < 0 { 1 - divisor } else { 0 }, divisor - 1])
            }
            _ => None,
        }?;
        let [lowest, highest] = range_of(&self.ty);
        (lowest <= least && most <= highest).then_some([least, most])
    }

    pub fn shifted(self, by: i128) -> Self {
        let step = Self::number(&self.ty, by.abs());
        if by == 0 { self } else { self.combined(if by > 0 { "ADD" } else { "SUB" }, step) }
    }

    /// An index that is never outside `bounds`. Unless it wraps, the conditions under which it is unchanged are added.
    pub fn kept_within(mut self, bounds: Bounds, wraps: bool, conditions: &mut Vec<Self>) -> Self {
        let ([first, last], count) = ([bounds.first, bounds.last()].map(i128::from), bounds.count as i128);
        let ([least, most], [lowest, highest]) = (self.range(), range_of(&self.ty));
        if first <= least && most <= last {
            return self;
        }
        let reach = least.abs().max(most) + first.abs() + 2 * count;
        if first < lowest || last > highest || (wraps && (lowest == 0 || reach > highest)) {
            self = self.converted(&if reach > i32::MAX.into() { Scalar::Lint } else { Scalar::Dint }.into());
        }
        let number = |number| Self::number(&self.ty, number);
        if wraps {
            let remainder = |position: Self| position.combined("MOD", number(count));
            let positive = match least - first {
                0.. => self.clone().shifted(-first),
                below if below >= -count => self.clone().shifted(count - first),
                _ => remainder(self.clone().shifted(-first)).shifted(count),
            };
            return remainder(positive).shifted(first);
        }
        let mut kept = self.clone();
        for (is_passed, comparison, limit, end) in
            [(least < first, "GE", "MAX", first), (most > last, "LE", "MIN", last)]
        {
            if is_passed {
                conditions.push(self.clone().compared(comparison, number(end)));
                kept = kept.combined(limit, number(end));
            }
        }
        kept
    }
}

fn range_of(ty: &Type) -> [i128; 2] {
    let range = ty.as_scalar().unwrap_or(Scalar::Lint).repr().range();
    [*range.start(), *range.end()]
}
