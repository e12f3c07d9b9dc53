//! Reading and writing some of the bits of an integer.

use crate::iec::lower::operand::{Operand, constant, conversion, select, zero};
use crate::model::network::Term;
use crate::value::{Scalar, Type};

/// Wide enough for the bits of any integer.
const WORDS: Type = Type::of(Scalar::Lword);

#[derive(Clone)]
pub struct BitField {
    pub first: u32,
    pub ty: Type,
}

pub fn has_bits(ty: &Type) -> bool {
    ty.as_scalar().is_some_and(|scalar| scalar.is_integer() || scalar.is_bit_string())
}

fn mask(bits: &BitField) -> Term {
    let width = bits.ty.leaf_reprs()[0].width();
    constant(Scalar::Lword, ((1 << width) - 1) << bits.first)
}

pub fn extract(word: &Operand, bits: &BitField) -> Term {
    let wide = word.converted(Scalar::Lword);
    match bits.ty.as_scalar().filter(|scalar| *scalar != Scalar::Bool) {
        None => Term::operator("NE", &WORDS, [Term::operator("AND", &WORDS, [wide, mask(bits)]), zero(&WORDS)]),
        Some(to) => {
            conversion(Term::call("SHR", &WORDS, [wide, constant(Scalar::Dint, bits.first.into())]), Scalar::Lword, to)
        }
    }
}

/// `word` with some of its bits replaced.
pub fn insert(word: &Operand, bits: &BitField, value: Term) -> Term {
    let kept =
        Term::operator("AND", &WORDS, [word.converted(Scalar::Lword), Term::operator("NOT", &WORDS, [mask(bits)])]);
    let placed = match bits.ty.as_scalar().filter(|scalar| *scalar != Scalar::Bool) {
        None => select(value, &WORDS, zero(&WORDS), mask(bits)),
        Some(from) => {
            let moved = [conversion(value, from, Scalar::Lword), constant(Scalar::Dint, bits.first.into())];
            Term::operator("AND", &WORDS, [Term::call("SHL", &WORDS, moved), mask(bits)])
        }
    };
    conversion(
        Term::operator("OR", &WORDS, [kept, placed]),
        Scalar::Lword,
        word.ty.as_scalar().unwrap_or(Scalar::Lword),
    )
}
