//! What a block declares before its statements.

use super::parameters::Arguments;
use super::{Expander, positive_time};
use crate::fbd::Definition;
use crate::fbd::scope::Scope;
use crate::model::{DEFAULT_PERIOD, Definitions};
use crate::source::{CompileError, CompileResult};
use crate::value::Duration;

impl Expander<'_> {
    /// A block's parameters, constants and types, and its period, as they are when it runs on its own.
    pub fn preamble(&mut self, definition: &Definition) -> CompileResult<(Definitions, Duration)> {
        let mut locals = Arguments::defaults(self.workspace, definition)?.locals;
        let outer = Scope { budget: Some(&self.budget), ..Scope::of_file(self.workspace, definition.file) };
        let stated = definition.block.period.as_ref().map(|it| positive_time(Scope { locals: &locals, ..outer }, it));
        let period = stated.transpose()?.unwrap_or(DEFAULT_PERIOD);
        locals
            .declare(Scope { period, ..outer }, &definition.block.declarations, self.diagnostics)
            .ok_or(CompileError::Secondary)?;
        Ok((locals, period))
    }
}
