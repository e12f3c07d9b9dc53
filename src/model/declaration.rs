//! What the source says about a member, in no language's syntax.

use crate::source::{DiagnosticResult, Span};
use crate::value::{Duration, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
    Local,
}

#[derive(Clone, Debug, Default)]
pub struct Declaration {
    pub span: Span,
    pub name_span: Span,
    /// Of what feeds it, where that is one piece of text.
    pub value_span: Option<Span>,
    pub doc: String,
    /// For each of the member's dimensions, the name of its index, if it has one.
    pub indices: Vec<Option<Name>>,
    /// Whether its name is made up of a stem and a number, since the author gave it none.
    pub is_numbered: bool,
    /// Whether it is only a step on the way, such as the AND of some contacts, which an explanation passes over.
    pub is_hidden: bool,
    pub is_command: bool,
    pub is_retained: bool,
    /// Whether only the value is retained, and not the state that it comes from.
    pub retains_only_value: bool,
    /// With no wire, this input of a macro is left to the operator.
    pub is_operable: bool,
    pub address: Option<DeclaredAddress>,
}

/// A place on the field bus, such as `%QX0.1`.
#[derive(Clone, Debug, Default)]
pub struct DeclaredAddress {
    pub text: String,
    /// How long the bus may leave an input unwritten before it turns bad. Only serving needs it, so an error in it
    /// is kept until then.
    pub timeout: Option<DiagnosticResult<Duration>>,
    /// Whether the value that `prev` will read of this wire can be replaced from outside, as a PLC's variable can.
    pub is_writable: bool,
    /// Whether it is replaced again in every later scan, as an input that the program also writes is.
    pub is_held: bool,
    pub span: Span,
}

impl DeclaredAddress {
    /// How many places of its kind another address lies behind this one, however the two are spelt.
    pub fn distance_to(&self, other: &str) -> Option<usize> {
        let ((kind, own), (other_kind, theirs)) = (parts(&self.text)?, parts(other)?);
        match (&own[..], &theirs[..]) {
            _ if kind != other_kind => None,
            ([own], [theirs]) => theirs.checked_sub(*own),
            ([byte, bit], [their_byte, their_bit]) if kind.1 == 'X' && *their_bit < 8 => {
                (their_byte.checked_mul(8)? + their_bit).checked_sub(byte.checked_mul(8)?.checked_add(*bit)?)
            }
            _ => (own == theirs).then_some(0),
        }
    }
}

/// Its area and size, and its numbers.
fn parts(address: &str) -> Option<((char, char), Vec<usize>)> {
    let (letters, numbers) =
        address.strip_prefix('%')?.split_at_checked(address.find(|it: char| it.is_ascii_digit())? - 1)?;
    let mut letters = letters.chars().map(|letter| letter.to_ascii_uppercase());
    Some((
        (letters.next()?, letters.next().unwrap_or('X')),
        numbers.split('.').map(|it| it.parse().ok()).collect::<Option<_>>()?,
    ))
}
