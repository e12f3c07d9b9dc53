//! Variables that share memory, because their addresses overlap.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::project::{Project, Variable};
use crate::value::{Kind, Type};

#[derive(Debug)]
pub struct Overlaps {
    /// Of the variables that start at each bit of an area, the first of the widest.
    widest: BTreeMap<(char, u64), (Range<u64>, Variable)>,
    /// Every variable that has an address, for those that are not laid out in memory.
    first_at: FxHashMap<String, Variable>,
    /// Those with an initial value.
    initialised: Vec<Variable>,
    is_memory: bool,
    counts_bytes: bool,
}

/// A variable as a part of another.
pub struct Overlap<'a> {
    pub whole: &'a Variable,
    /// Counted from the lowest bit.
    pub first_bit: u32,
}

impl Overlaps {
    pub fn new(project: &Project) -> Self {
        Self::laid_out(project, project.rules().addresses_overlap)
    }

    /// Unless `is_memory`, only variables at the very same address are one.
    pub fn laid_out(project: &Project, is_memory: bool) -> Self {
        let ((widest, first_at, initialised), counts_bytes) = (Default::default(), project.counts_bytes);
        let mut overlaps = Self { widest, first_at, initialised, is_memory, counts_bytes };
        let declared = project.globals.iter().chain(project.pous.iter().flat_map(|pou| &pou.variables));
        declared.filter(|variable| variable.location().is_some()).for_each(|variable| overlaps.add(variable.clone()));
        for element in project.pous.iter().flat_map(|pou| pou.elements()) {
            for text in element.texts().filter(|text| text.contains('%')) {
                let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"%.".contains(letter));
                words.filter_map(|word| Variable::direct(word, element.span)).for_each(|direct| overlaps.add(direct));
            }
        }
        overlaps
    }

    fn add(&mut self, variable: Variable) {
        if let Some((area, bits)) = self.bits(&variable) {
            let widest = self.widest.entry((area, bits.start)).or_insert_with(|| (bits.clone(), variable.clone()));
            if bits.end > widest.0.end {
                *widest = (bits, variable.clone());
            }
        }
        self.initialised.extend(variable.initial.is_some().then(|| variable.clone()));
        self.first_at.entry(variable.address.clone().unwrap_or_default()).or_insert(variable);
    }

    /// The variable that stands for the memory at this one's address. That may be this one itself.
    pub fn of(&self, variable: &Variable) -> Option<Overlap<'_>> {
        let Some((area, bits)) = self.bits(variable) else {
            return self.first_at.get(variable.location()?).map(|whole| Overlap { whole, first_bit: 0 });
        };
        let mut starts = self.widest.range((area, bits.start.saturating_sub(63))..=(area, bits.start));
        let (_, (whole_bits, whole)) = starts.find(|(_, (whole, _))| whole.end >= bits.end)?;
        Some(Overlap { whole, first_bit: (bits.start - whole_bits.start) as u32 })
    }

    /// A variable that lies in this one's memory only because its type is larger than its address says.
    pub fn overrun_by(&self, variable: &Variable, ty: &Type) -> Option<&Variable> {
        let (area, bits) = self.bits(variable).filter(|(_, bits)| bits.end - bits.start > 1)?;
        let end = bits.start + 8 * least_bytes(ty);
        let beyond = (bits.end < end).then(|| self.widest.range((area, bits.end)..(area, end)))?;
        beyond.map(|(_, (_, inner))| inner).next()
    }

    /// The others in a variable's memory that have an initial value, each with its first bit.
    pub fn initialised_parts(&self, whole: &Variable) -> impl Iterator<Item = (&Variable, u32)> {
        let within =
            move |part: &Variable| self.of(part).filter(|it| it.whole.span == whole.span && part.span != whole.span);
        self.initialised.iter().filter_map(move |part| Some((part, within(part)?.first_bit)))
    }

    /// The area, such as `M`, and the bits in it.
    fn bits(&self, variable: &Variable) -> Option<(char, Range<u64>)> {
        let mut letters = variable.location().filter(|_| self.is_memory)?.strip_prefix('%')?.chars();
        let (area, rest) = (letters.next()?, letters.as_str());
        let number = rest.trim_start_matches(char::is_alphabetic);
        let (first, width) = match (&rest[..rest.len() - number.len()], number.split_once('.')) {
            ("X" | "", Some((byte, bit))) => {
                (8 * u64::from(byte.parse::<u32>().ok()?) + u64::from(bit.parse::<u8>().ok()?), 1)
            }
            (size, None) => {
                let width = 8 << ["B", "W", "D", "L"].iter().position(|letter| *letter == size)?;
                (u64::from(number.parse::<u32>().ok()?) * if self.counts_bytes { 8 } else { width }, width)
            }
            _ => return None,
        };
        Some((area, first..first + width))
    }
}

/// The size of a type in CODESYS, without the padding, which depends on the device.
pub fn least_bytes(ty: &Type) -> u64 {
    match ty.kind() {
        _ if let Some((bounds, element)) = ty.element() => bounds.count as u64 * least_bytes(element),
        Kind::Scalar(scalar) if scalar.temporal().is_some() && !scalar.counts_nanos() => 4,
        Kind::Scalar(scalar) => scalar.repr().width().div_ceil(8).into(),
        Kind::String(capacity) => u64::from(*capacity) + 1,
        Kind::Enum(_) => 2,
        _ => ty.fields().iter().map(|field| least_bytes(&field.ty)).sum(),
    }
}
