//! Going into arrays and structures, with the edge of an array spelled out.

use super::{Counter, Formula, Operator};
use crate::value::{Bits, Bounds, Name, Scalar, Type, Value};

#[derive(Clone, Debug)]
pub enum Selection {
    Field(Name),
    Index { index: Formula, wraps: bool },
    All,
}

impl Formula {
    pub fn each(bounds: Bounds, element: impl FnOnce(Self) -> Self) -> Self {
        let counter = Counter::new(None, bounds);
        let element = element(counter.formula());
        Self { ty: element.ty.clone().array(bounds), operator: Operator::Each(counter), operands: vec![element] }
    }

    /// `change` of each innermost element of an array, or else of itself.
    pub fn mapped(self, change: &impl Fn(Self) -> Self) -> Self {
        match (self.ty.element(), &self.operator) {
            (None, _) => change(self),
            (Some((bounds, _)), Operator::Compose) => {
                let parts: Vec<_> = self.operands.into_iter().map(|part| part.mapped(change)).collect();
                Self::compose(&parts[0].ty.clone().array(bounds), parts)
            }
            (Some((bounds, _)), _) => Self::each(bounds, |index| self.element(index).mapped(change)),
        }
    }

    pub fn field(mut self, name: &Name) -> Self {
        let Some(part) = self.ty.field(name) else { return self };
        match &self.operator {
            Operator::Constant(leaves, None) => Value { leaves: leaves[part.leaves()].to_vec(), ty: part.ty }.into(),
            Operator::Compose => {
                self.operands.remove(self.ty.fields().iter().take_while(|it| it.name != *name).count())
            }
            Operator::Block("SEL") => self.chosen(|whole| whole.field(name)),
            _ => Self { ty: part.ty, operator: Operator::Field(name.clone()), operands: vec![self] },
        }
    }

    /// The index has to be within the array.
    pub fn element(mut self, index: Self) -> Self {
        let Some((bounds, ty)) = self.ty.element().map(|(bounds, ty)| (bounds, ty.clone())) else { return self };
        let (position, size) = (index.as_integer().and_then(|fixed| bounds.position(fixed)), ty.leaf_count());
        let is_uniform = |leaves: &[Bits]| leaves[size..] == leaves[..leaves.len() - size];
        match (&self.operator, position) {
            (Operator::Constant(leaves, None), _) if position.is_some() || is_uniform(leaves) => {
                Value { ty, leaves: leaves[position.unwrap_or(0) * size..][..size].to_vec() }.into()
            }
            (Operator::Compose, Some(position)) => self.operands.remove(position),
            (Operator::Each(counter), _) => {
                self.operands.remove(0).with_counter(counter, &index.converted(&Scalar::Dint.into()))
            }
            (Operator::Block("SEL"), _) => self.chosen(|whole| whole.element(index.clone())),
            _ => Self { ty, operator: Operator::Element, operands: vec![self, index] },
        }
    }

    /// A part of what a SEL gives.
    fn chosen(mut self, part: impl Fn(Self) -> Self) -> Self {
        let [selector, if_false, if_true] = [(); 3].map(|()| self.operands.remove(0));
        selector.select(part(if_false), part(if_true))
    }

    /// With an index out of range it gives the fallback, or else zeros of bad quality.
    pub fn followed(self, steps: &[Selection], fallback: Option<Self>) -> Self {
        let mut conditions = Vec::new();
        let (found, is_in_range) = (self.down(steps, &mut conditions), Self::all(conditions));
        match fallback {
            Some(fallback) => is_in_range.select(fallback, found),
            None => is_in_range.clone().select(Self::zero(&found.ty), found).bad_unless(is_in_range),
        }
    }

    fn down(self, steps: &[Selection], conditions: &mut Vec<Self>) -> Self {
        let bounds = self.ty.element().map_or(Bounds::from_zero(1), |(bounds, _)| bounds);
        match steps {
            [] => self,
            [Selection::Field(name), rest @ ..] => self.field(name).down(rest, conditions),
            [Selection::Index { index, wraps }, rest @ ..] => {
                self.element(index.clone().kept_within(bounds, *wraps, conditions)).down(rest, conditions)
            }
            [Selection::All, rest @ ..] if rest.iter().all(|it| matches!(it, Selection::All)) => self,
            [Selection::All, rest @ ..] => Self::each(bounds, |index| self.element(index).down(rest, conditions)),
        }
    }

    /// A copy with one part replaced. With an index out of range it is unchanged, and bad.
    pub fn replaced(self, steps: &[Selection], part: Self) -> Self {
        let (mut ty, mut path, mut indices, mut conditions) = (self.ty.clone(), Vec::new(), Vec::new(), Vec::new());
        for (at, step) in steps.iter().enumerate() {
            let (bounds, element) = ty.element().map_or((Bounds::from_zero(1), ty.clone()), |it| (it.0, it.1.clone()));
            match step {
                Selection::Field(name) => ty = ty.field(name).map_or(element, |field| field.ty),
                Selection::Index { index, wraps } => {
                    indices.push(index.clone().kept_within(bounds, *wraps, &mut conditions));
                    ty = element;
                }
                Selection::All => {
                    let old = self.clone().down(&steps[..at], &mut Vec::new());
                    let new = Self::each(bounds, |index| old.element(index).replaced(&steps[at + 1..], part));
                    return self.replaced(&steps[..at], new);
                }
            }
            path.push(if let Selection::Field(name) = step { Some(name.clone()) } else { None });
        }
        if path.is_empty() {
            return part.converted(&ty);
        }
        let (whole, is_in_range) = (self.ty.clone(), Self::all(conditions));
        let operands = [self, part.converted(&ty), is_in_range.clone()].into_iter().chain(indices).collect();
        Self { ty: whole, operator: Operator::Replace(path), operands }.bad_unless(is_in_range)
    }

    pub fn bad_unless(self, condition: Self) -> Self {
        Self::block("MARK_BAD", &self.ty.clone(), [self, condition.inverted()])
    }
}

impl Selection {
    /// The leaves of a value that has `part` wherever the steps could lead, and its default elsewhere.
    pub fn spread(ty: &Type, steps: &[Self], part: &[Bits]) -> Vec<Bits> {
        let (mut leaves, [first, rest @ ..]) = (ty.default_leaves(), steps) else { return part.to_vec() };
        match (first, ty.element()) {
            (Self::Field(name), _) if let Some(field) = ty.field(name) => {
                leaves.splice(field.leaves(), Self::spread(&field.ty, rest, part));
            }
            (_, Some((bounds, element))) => leaves = Self::spread(element, rest, part).repeat(bounds.count),
            _ => {}
        }
        leaves
    }
}
