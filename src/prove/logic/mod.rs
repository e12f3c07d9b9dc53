//! Circuits of single bits. Nothing here knows of diagrams.

mod aig;
mod aiger;
pub mod words;

pub use aig::{Aig, Gate, Lit, System};
