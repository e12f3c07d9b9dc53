//! Types, and where the parts of a compound value lie among its leaves.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Bits, Name, PathStep, Repr, Scalar, Temporal};

/// A type and its default value. The default plays no part in whether two types are equal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Type {
    kind: Kind,
    default: Option<Arc<[Bits]>>,
    /// Kept, like the depth, because structures share their parts and a walk could take exponential time.
    leaf_count: usize,
    depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Scalar(Scalar),
    Enum(Arc<Enumeration>),
    /// Up to this many bytes, eight to a leaf and padded with zeros. Letters are in UTF-8.
    String(u32),
    Array(Bounds, Arc<Type>),
    Struct(Name, Arc<[Field]>),
    /// A command that carries a value: whether it is present, then the value.
    Command(Arc<Type>),
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Enumeration {
    pub name: Name,
    pub variants: Vec<Name>,
    /// What each goes by outside the diagram, as on a field bus. A leaf holds its position.
    pub numbers: Vec<i64>,
}

impl Enumeration {
    /// A value with no number takes the one after that of the value before it.
    pub fn new(name: Name, values: impl IntoIterator<Item = (Name, Option<i64>)>) -> Self {
        let mut enumeration = Self { name, variants: Vec::new(), numbers: Vec::new() };
        for (variant, number) in values {
            let next = enumeration.numbers.last().map_or(0, |last| last.wrapping_add(1));
            enumeration.variants.push(variant);
            enumeration.numbers.push(number.unwrap_or(next));
        }
        enumeration
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
}

/// The indices of an array: `count` of them, from `first`. There is always at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bounds {
    pub first: i64,
    pub count: usize,
}

/// A piece of a compound value.
#[derive(Clone, Debug)]
pub struct Part {
    /// What to add to the whole's path to name it, such as `[3].level`.
    pub steps: Vec<PathStep>,
    pub ty: Type,
    pub first_leaf: usize,
}

impl Type {
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const TIME: Self = Self::of(Scalar::Time);

    pub const fn of(scalar: Scalar) -> Self {
        Self { kind: Kind::Scalar(scalar), default: None, leaf_count: 1, depth: 0 }
    }

    pub fn array(self, bounds: Bounds) -> Self {
        Kind::Array(bounds, Arc::new(self)).into()
    }

    /// An array with the given dimensions, outermost first; with none, the type itself.
    pub fn nested(self, dimensions: &[Bounds]) -> Self {
        dimensions.iter().rev().fold(self, |element, bounds| element.array(*bounds))
    }

    pub fn with_default(self, leaves: &[Bits]) -> Self {
        Self { default: Some(leaves.into()), ..self }
    }

    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    pub fn as_scalar(&self) -> Option<Scalar> {
        if let Kind::Scalar(scalar) = self.kind { Some(scalar) } else { None }
    }

    pub fn is_real(&self) -> bool {
        self.as_scalar().is_some_and(Scalar::is_real)
    }

    /// How many bytes a string has room for.
    pub fn capacity(&self) -> Option<u32> {
        if let Kind::String(capacity) = self.kind { Some(capacity) } else { None }
    }

    pub fn temporal(&self) -> Option<Temporal> {
        self.as_scalar()?.temporal()
    }

    pub fn element(&self) -> Option<(Bounds, &Self)> {
        if let Kind::Array(bounds, element) = &self.kind { Some((*bounds, element)) } else { None }
    }

    /// What is left when every array dimension is taken off.
    pub fn innermost(&self) -> &Self {
        self.element().map_or(self, |(_, element)| element.innermost())
    }

    pub fn leaf_count(&self) -> usize {
        self.leaf_count
    }

    /// How many arrays and structures deep the type goes.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn leaf_reprs(&self) -> Vec<Repr> {
        let mut reprs = Vec::with_capacity(self.leaf_count);
        self.add_leaves(&mut reprs, &|ty, reprs| match ty.kind {
            Kind::Scalar(scalar) => reprs.push(scalar.repr()),
            Kind::Enum(_) => reprs.push(Repr::U16),
            Kind::String(_) => reprs.extend(std::iter::repeat_n(Repr::U64, ty.leaf_count)),
            _ => {}
        });
        reprs
    }

    pub fn default_leaves(&self) -> Vec<Bits> {
        let mut leaves = Vec::with_capacity(self.leaf_count);
        self.add_leaves(&mut leaves, &|ty, leaves| match &ty.default {
            Some(stated) => leaves.extend_from_slice(stated),
            None if ty.depth == 0 => leaves.extend(std::iter::repeat_n(0, ty.leaf_count)),
            None => {}
        });
        leaves
    }

    /// Goes down into each part for which `whole` adds nothing.
    fn add_leaves<T: Copy>(&self, leaves: &mut Vec<T>, whole: &impl Fn(&Self, &mut Vec<T>)) {
        let start = leaves.len();
        whole(self, leaves);
        match &self.kind {
            _ if leaves.len() > start => {}
            Kind::Array(bounds, element) => {
                element.add_leaves(leaves, whole);
                (1..bounds.count).for_each(|_| leaves.extend_from_within(start..start + element.leaf_count));
            }
            Kind::Struct(_, fields) => fields.iter().for_each(|field| field.ty.add_leaves(leaves, whole)),
            Kind::Command(value) => [&Self::BOOL, value].iter().for_each(|part| part.add_leaves(leaves, whole)),
            _ => {}
        }
    }

    pub fn fields(&self) -> Vec<Field> {
        match &self.kind {
            Kind::Struct(_, fields) => fields.to_vec(),
            Kind::Command(value) => vec![
                Field { name: Name::new("present"), ty: Self::BOOL },
                Field { name: Name::new("value"), ty: Self::clone(value) },
            ],
            _ => Vec::new(),
        }
    }

    pub fn field(&self, name: &Name) -> Option<Part> {
        let find = |fields: &[Field]| {
            let position = fields.iter().position(|field| field.name == *name)?;
            let first_leaf = fields[..position].iter().map(|field| field.ty.leaf_count).sum();
            Some(Part {
                steps: vec![PathStep::Name(fields[position].name.clone())],
                ty: fields[position].ty.clone(),
                first_leaf,
            })
        };
        if let Kind::Struct(_, fields) = &self.kind { find(fields) } else { find(&self.fields()) }
    }

    /// The elements or fields, one level down.
    pub fn parts(&self) -> Vec<Part> {
        if let Some((bounds, _)) = self.element() {
            return (0..bounds.count).filter_map(|position| self.element_at(position)).collect();
        }
        let mut next_leaf = 0;
        let place = |field: Field| {
            let first_leaf = next_leaf;
            next_leaf += field.ty.leaf_count();
            Part { steps: vec![PathStep::Name(field.name)], ty: field.ty, first_leaf }
        };
        self.fields().into_iter().map(place).collect()
    }

    pub fn element_at(&self, position: usize) -> Option<Part> {
        let (bounds, element) = self.element()?;
        let steps = vec![PathStep::Index(bounds.index(position))];
        Some(Part { steps, ty: element.clone(), first_leaf: position * element.leaf_count() })
    }

    /// The scalars, enumerations and strings that the type is made of: one for each column of a trace.
    pub fn atoms(&self) -> Vec<Part> {
        let parts = self.parts();
        if parts.is_empty() {
            return vec![self.whole()];
        }
        parts.iter().flat_map(|part| part.ty.atoms().into_iter().map(|atom| part.join(atom))).collect()
    }

    /// The atom that holds a leaf.
    pub fn atom_at(&self, leaf: usize) -> Part {
        let part = match self.element() {
            Some((_, element)) => self.element_at(leaf / element.leaf_count()),
            None => self.parts().into_iter().find(|part| part.leaves().contains(&leaf)),
        };
        part.map_or_else(|| self.whole(), |part| part.join(part.ty.atom_at(leaf - part.first_leaf)))
    }

    fn whole(&self) -> Part {
        Part { steps: Vec::new(), ty: self.clone(), first_leaf: 0 }
    }

    /// Whether a value of this type may go where `wider` is wanted with no conversion block. A string is cut to fit.
    pub fn widens_to(&self, wider: &Self) -> bool {
        match (&self.kind, &wider.kind) {
            (Kind::Scalar(from), Kind::Scalar(to)) => from.widens_to(*to),
            (Kind::String(_), Kind::String(_)) => true,
            (Kind::Array(these, from), Kind::Array(those, to)) => these.count == those.count && from.widens_to(to),
            (Kind::Command(_), Kind::Scalar(Scalar::Bool)) => true,
            (Kind::Command(from), Kind::Command(to)) => from.widens_to(to),
            (from, to) => from == to,
        }
    }

    /// The narrowest type that both widen to with nothing cut off.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let holds = |wider: &Self, ty: &Self| ty.widens_to(wider) && ty.carried_bytes() <= wider.carried_bytes();
        let fits = |wider: &Self| holds(wider, self) && holds(wider, other);
        [self, other].into_iter().find(|own| fits(own)).cloned().or_else(|| Scalar::all().map(Self::of).find(fits))
    }

    /// The capacity of the strings that it is an array or a command of.
    fn carried_bytes(&self) -> Option<u32> {
        match &self.kind {
            Kind::Array(_, inner) | Kind::Command(inner) => inner.carried_bytes(),
            _ => self.capacity(),
        }
    }
}

impl Bounds {
    pub fn from_zero(count: usize) -> Self {
        Self { first: 0, count }
    }

    pub fn last(self) -> i64 {
        self.index(self.count - 1)
    }

    pub fn index(self, position: usize) -> i64 {
        self.first + position as i64
    }

    pub fn position(self, index: i128) -> Option<usize> {
        usize::try_from(index.checked_sub(self.first.into())?).ok().filter(|position| *position < self.count)
    }

    /// How many elements a nested array has.
    pub fn product(dimensions: &[Self]) -> usize {
        dimensions.iter().fold(1, |product, bounds| product.saturating_mul(bounds.count))
    }

    /// The indices of the element at `position` of a nested array, counted row by row.
    pub fn indices(dimensions: &[Self], position: usize) -> impl Iterator<Item = i64> + '_ {
        let index = move |(depth, bounds): (usize, &Self)| {
            bounds.index(position / Self::product(&dimensions[depth + 1..]) % bounds.count)
        };
        dimensions.iter().enumerate().map(index)
    }
}

impl Part {
    /// Its steps as they are written.
    pub fn suffix(&self) -> String {
        self.steps.iter().map(PathStep::to_string).collect()
    }

    pub fn leaves(&self) -> Range<usize> {
        self.first_leaf..self.first_leaf + self.ty.leaf_count()
    }

    fn join(&self, inner: Self) -> Self {
        Self {
            steps: self.steps.iter().cloned().chain(inner.steps).collect(),
            ty: inner.ty,
            first_leaf: self.first_leaf + inner.first_leaf,
        }
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        let (leaf_count, depth) = match &kind {
            Kind::Scalar(_) | Kind::Enum(_) => (1, 0),
            Kind::String(capacity) => (capacity.div_ceil(8) as usize, 0),
            Kind::Array(bounds, element) => (bounds.count.saturating_mul(element.leaf_count), element.depth + 1),
            Kind::Command(value) => (value.leaf_count.saturating_add(1), value.depth + 1),
            Kind::Struct(_, fields) => fields.iter().fold((0_usize, 1), |(count, depth), Field { ty, .. }| {
                (count.saturating_add(ty.leaf_count), depth.max(ty.depth + 1))
            }),
        };
        Self { kind, default: None, leaf_count, depth }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::of(scalar)
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.kind {
            Kind::Struct(name, _) => name.hash(state),
            Kind::Enum(enumeration) => enumeration.name.hash(state),
            kind => kind.hash(state),
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == 0 { write!(out, "[{}]", self.count) } else { write!(out, "[{}..{}]", self.first, self.last()) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Scalar(scalar) => out.write_str(scalar.name()),
            Kind::Enum(enumeration) => write!(out, "{}", enumeration.name),
            Kind::String(capacity) => write!(out, "STRING[{capacity}]"),
            Kind::Struct(name, _) => write!(out, "{name}"),
            Kind::Command(value) => write!(out, "command with {value}"),
            Kind::Array(..) => {
                write!(out, "{}", self.innermost())?;
                std::iter::successors(self.element(), |(_, inner)| inner.element())
                    .try_for_each(|(bounds, _)| write!(out, "{bounds}"))
            }
        }
    }
}
