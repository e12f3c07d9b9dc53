//! From routines to the POUs of one target.

mod compounds;
mod declarations;
mod expressions;
mod helpers;
mod library;
mod literals;
mod names;
mod pous;
mod scope;
mod steps;
mod written;

pub use pous::Coder;
