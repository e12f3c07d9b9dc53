//! Text that a user typed about a program. Whatever the program's language, it is read as the diagram language.

use super::Program;
use crate::fbd::syntax::ast::{Expr, Test};
use crate::fbd::syntax::parse_expression;
use crate::model::script::Script;
use crate::model::{Probe, Target};
use crate::source::{Diagnostic, DiagnosticResult, Sources};
use crate::value::{Duration, Type, Value};

impl Program {
    /// A signal's path, or any expression over signals.
    pub fn probe(&self, text: &str) -> DiagnosticResult<Probe> {
        self.probe_expression(&parse_expression(text)?, None)
    }

    pub fn condition(&self, text: &str) -> DiagnosticResult<Probe> {
        self.probe_expression(&parse_expression(text)?, Some(&Type::BOOL))
    }

    pub fn probe_expression(&self, expr: &Expr, ty: Option<&Type>) -> DiagnosticResult<Probe> {
        self.observer().probe_expression(expr, ty)
    }

    /// A literal, or any constant expression, as a value of type `ty`.
    pub fn value(&self, text: &str, ty: &Type) -> DiagnosticResult<Value> {
        self.observer().value(text, ty)
    }

    pub fn target(&self, path: &str) -> DiagnosticResult<Target> {
        self.observer().target(path)
    }

    pub fn tests(&self) -> Vec<&Test> {
        self.observer().tests()
    }

    /// The period that a test states, if that is not this program's.
    pub fn other_period(&self, test: &Test) -> Option<Duration> {
        self.observer().other_period(test)
    }

    /// `sources` holds the text of the test, which need not be one of the program's own.
    pub fn script(&self, test: &Test, sources: &Sources) -> Result<Script, Vec<Diagnostic>> {
        self.observer().script(test, sources)
    }
}
