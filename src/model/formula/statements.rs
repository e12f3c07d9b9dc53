//! A body that is a sequence, as its author wrote it but with a type on every part.

use std::sync::Arc;

use super::Formula;
use crate::model::Unit;
use crate::model::network::Chart;
use crate::source::Span;
use crate::value::{Name, Type, Value};

/// Its formulas read variables, and the pins of instances and steps, by their names.
pub struct TypedPou {
    pub variables: Vec<TypedVariable>,
    pub instances: Vec<TypedInstance>,
    pub functions: Vec<Arc<Unit>>,
    /// Whether the target has the very blocks that it was written for.
    pub has_blocks_of_target: bool,
    pub body: TypedBody,
}

/// Why a body cannot be exported in its own form.
pub struct NotKept {
    /// The end of "it has ...".
    pub obstacle: &'static str,
    pub span: Span,
}

pub struct TypedVariable {
    pub name: Name,
    /// Its default is the initial value.
    pub ty: Type,
    pub doc: String,
    pub is_retained: bool,
    /// Whether it starts afresh in each call.
    pub is_temporary: bool,
}

pub struct TypedInstance {
    pub name: Name,
    pub unit: Arc<Unit>,
    pub doc: String,
    pub is_retained: bool,
}

pub enum TypedBody {
    Statements(Vec<TypedStatement>),
    Chart {
        chart: Box<Chart>,
        /// One for each transition, for each association that has a time, and for each action.
        conditions: Vec<Formula>,
        times: Vec<Formula>,
        actions: Vec<Vec<TypedStatement>>,
        /// Whether conditions and times have been changed, so that it runs the same by the target's rules.
        is_adapted: bool,
    },
    /// Those of its network.
    Rungs,
}

pub struct TypedStatement {
    pub kind: TypedKind,
    pub formulas: Vec<Formula>,
    pub bodies: Vec<Vec<TypedStatement>>,
    pub span: Span,
}

pub enum TypedKind {
    Comment(String),
    /// `[variable, value]`
    Assign,
    /// Of an instance, with a formula for each of these pins.
    Call(Name, Vec<Name>),
    /// A condition for each body but the last, which runs if none holds.
    If,
    /// `[selector]`, with the first and the last value of each label, for each body but the last.
    Case(Vec<Vec<[Value; 2]>>),
    /// `[counter, first, last, step]`
    For,
    While,
    Repeat,
    Exit,
    Return,
}

impl TypedStatement {
    pub fn new(kind: TypedKind, formulas: impl Into<Vec<Formula>>, span: Span) -> Self {
        Self { kind, formulas: formulas.into(), bodies: Vec::new(), span }
    }
}
