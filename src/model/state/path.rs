//! The names of pieces of state, most of which are no signals.

use std::fmt;

use crate::source::SignalPath;
use crate::value::{Bits, Repr};

/// As text it is the key in a store of retained values, so its spelling must not change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StatePath {
    Signal(SignalPath),
    /// A register of the box at this path: `pid.prev integral`, `timer.#start`.
    Register(SignalPath, Register),
}

/// A path in it starts inside the box. The seed has none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    Previous(Option<SignalPath>),
    PreviousConstant(Repr, Bits),
    /// What a wire holds while the box is disabled.
    Held(Option<SignalPath>),
    /// A register that a built-in block or a schedule has named.
    Named(&'static str),
}

impl fmt::Display for StatePath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signal(path) => write!(out, "{path}"),
            Self::Register(owner, register) if owner.is_top() => write!(out, "{register}"),
            Self::Register(owner, register) => write!(out, "{owner}.{register}"),
        }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Previous(Some(wire)) => write!(out, "prev {wire}"),
            Self::Previous(None) => out.write_str("prev SEED"),
            Self::PreviousConstant(repr, bits) => write!(out, "prev {repr:?} {bits}"),
            Self::Held(Some(wire)) => write!(out, "held {wire}"),
            Self::Held(None) => out.write_str("held SEED"),
            Self::Named(name) => write!(out, "#{name}"),
        }
    }
}
