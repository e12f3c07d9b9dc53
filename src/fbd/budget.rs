//! A bound on the compiler's own work, which constants and copies take without making the diagram any larger.

use std::cell::Cell;

use crate::limits;
use crate::source::{CompileResult, Diagnostic, Span};

/// How many single values have been handled so far.
#[derive(Default)]
pub struct CompileBudget(Cell<usize>);

impl CompileBudget {
    pub fn spent(&self) -> usize {
        self.0.get()
    }

    /// Refuses to go on if `more` would pass the limit.
    pub fn check(&self, more: usize, span: Span) -> CompileResult<()> {
        if self.spent().saturating_add(more) <= limits::EFFORT {
            return Ok(());
        }
        let message =
            format!("with this the compiler would handle more than {} values, which is the limit", limits::EFFORT);
        Err(Diagnostic::too_large(span, message).hint("work out a large array once, and give it a name").into())
    }

    pub fn spend(&self, values: usize, span: Span) -> CompileResult<()> {
        self.check(values, span)?;
        self.0.set(self.spent() + values);
        Ok(())
    }
}
