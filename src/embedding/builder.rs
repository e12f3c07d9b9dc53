//! Loading a diagram.

use std::path::Path;
use std::time::Duration;

use super::{Error, Simulator};
use crate::compile::{self, Options};
use crate::formats::open;
use crate::host::Desktop;
use crate::source::{Dialect, Source};
use crate::value;

/// The choices that the command line gives as `--top`, `--dialect`, `--period` and `--seed`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    top: Option<String>,
    dialect: Option<Dialect>,
    period: Option<Duration>,
    seed: u64,
}

impl Simulator {
    /// Loads a diagram, a PLCopen project or a built-in diagram such as `"traffic_light"`.
    pub fn open(file: impl AsRef<Path>) -> Result<Self, Error> {
        Self::builder().open(file)
    }

    /// Compiles the text of a `.fbd` file. Its `use` lines find only the built-in libraries.
    pub fn from_source(text: &str) -> Result<Self, Error> {
        Self::builder().compile(text)
    }

    /// Loads with other choices than the file's own.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

impl Builder {
    /// The macro or POU to run, in place of the file's last diagram or its configuration.
    pub fn top(self, name: impl Into<String>) -> Self {
        Self { top: Some(name.into()), ..self }
    }

    /// The dialect of a PLCopen project, in place of the one that its file suggests.
    pub fn dialect(self, dialect: Dialect) -> Self {
        Self { dialect: Some(dialect), ..self }
    }

    /// The time between scans, in place of the diagram's own. It is a whole number of microseconds.
    pub fn period(self, period: Duration) -> Self {
        Self { period: Some(period), ..self }
    }

    /// The value of `SEED`, in place of 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// As [`Simulator::open`].
    pub fn open(&self, file: impl AsRef<Path>) -> Result<Simulator, Error> {
        let program = open::program(&Desktop, file.as_ref(), &self.options()?).map_err(Error::of_report)?;
        Ok(Simulator::new(program.into(), self.seed))
    }

    /// As [`Simulator::from_source`].
    pub fn compile(&self, text: &str) -> Result<Simulator, Error> {
        let program = compile::compile(Source::new("source", text), &|_, _| Ok(None), &self.options()?);
        Ok(Simulator::new(program.map_err(Error::of_report)?.into(), self.seed))
    }

    fn options(&self) -> Result<Options, Error> {
        Ok(Options { top: self.top.clone(), dialect: self.dialect, period: self.period.map(exact).transpose()? })
    }
}

fn exact(period: Duration) -> Result<value::Duration, Error> {
    match i64::try_from(period.as_micros()) {
        Ok(micros @ 1..) if period.subsec_nanos().is_multiple_of(1000) => Ok(value::Duration::from_micros(micros)),
        _ => Err(Error::of_cause(format!(
            "{period:?} cannot be a period, which is a whole number of microseconds above 0"
        ))),
    }
}
