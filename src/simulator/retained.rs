//! The values that a diagram keeps from one run to the next with `retain`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::circuit::Sample;
use crate::compile::{Engine, Program};
use crate::model::{NodeValues, Reading, Variable, VariableKind};
use crate::value::{Bits, Name, NameMap, Number, Scalar, Type, Value};

/// By path. Each scalar or string has an entry of its own, so an array that grows keeps what it had.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retained(BTreeMap<String, Entry>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(rename = "type")]
    pub ty: String,
    /// A literal of the diagram language.
    pub value: String,
    #[serde(default, rename = "bad", skip_serializing_if = "std::ops::Not::not")]
    pub is_bad: bool,
}

impl Retained {
    /// The values after the engine's last scan. An input counts as it was set, whatever it is forced to.
    pub fn of(engine: &Engine) -> Self {
        let entry = |variable: &Variable| {
            let sample = |node: &_| match variable.kind {
                VariableKind::Wire => engine.sample(*node),
                VariableKind::Stored | VariableKind::Moment => engine.stored(*node),
            };
            let samples: Vec<_> = variable.nodes.iter().map(sample).collect();
            let leaves = samples.iter().map(|sample| sample.bits.wrapping_sub(zero_of(variable, engine))).collect();
            let value = Value { ty: variable.ty.clone(), leaves };
            let is_bad = samples.iter().any(|sample| sample.is_bad);
            (variable.path.to_string(), Reading { value, is_bad })
        };
        engine.program().state().retained.iter().map(entry).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&String, &Entry)> {
        self.0.iter()
    }

    /// Takes the newer values, and keeps those that `newer` does not know. A value of another type is set aside, in
    /// case its signal is given that type again.
    pub fn update(&mut self, newer: Self) {
        let mut spellings: Option<NameMap<String>> = None;
        for (path, entry) in newer.0 {
            let old = self.0.remove(&path).or_else(|| {
                let all = || self.0.keys().map(|path| (Name::new(path), path.clone())).collect();
                let spelling = spellings.get_or_insert_with(all).get(&Name::new(&path))?;
                self.0.remove(spelling)
            });
            if let Some(old) = old.filter(|old| old.ty != entry.ty) {
                self.0.remove(&aside(&path, &entry.ty));
                self.0.insert(aside(&path, &old.ty), old);
            }
            self.0.insert(path, entry);
        }
    }

    /// Those of its entries that `earlier` does not have as they are.
    pub fn changes_since(&self, earlier: &Self) -> Self {
        let changed = self.0.iter().filter(|(path, entry)| earlier.0.get(*path) != Some(entry));
        Self(changed.map(|(path, entry)| (path.clone(), entry.clone())).collect())
    }

    /// Whether the two have different values for one path.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.0.iter().any(|(path, entry)| other.0.get(path).is_some_and(|theirs| theirs != entry))
    }

    /// An engine that is ready for scan 0, and goes on where the run that left these values stopped.
    pub fn start(&self, program: Arc<Program>, seed: u64) -> Engine {
        let mut engine = Engine::new(program, seed);
        self.restore(&mut engine);
        engine
    }

    /// Sets the state that the engine's next scan will find.
    pub fn restore(&self, engine: &mut Engine) {
        let program = engine.program().clone();
        for (variable, value, is_bad) in self.fitting(&program) {
            for (leaf, register) in &variable.registers {
                let bits = value.leaves[*leaf].wrapping_add(zero_of(variable, engine));
                engine.store(*register, Sample { bits, is_bad });
            }
        }
    }

    /// Only what it has for those of a program's variables that are `wanted`, in their present types.
    pub fn for_program(&self, program: &Program, wanted: impl Fn(&Variable) -> bool) -> Self {
        let entry = |(variable, value, is_bad): (&Variable, Value, bool)| {
            (variable.path.to_string(), Reading { value, is_bad })
        };
        self.fitting(program).filter(|(variable, ..)| wanted(variable)).map(entry).collect()
    }

    /// A value fits if it can be read as the signal's present type, so that widening a counter does not lose it.
    fn fitting<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = (&'a Variable, Value, bool)> {
        let entries: NameMap<_> = self.0.iter().map(|(path, entry)| (Name::new(path), entry)).collect();
        let variables = if self.is_empty() { &[] } else { &program.state().retained[..] };
        variables.iter().filter_map(move |variable| {
            let key = variable.path.to_string();
            let latest = *entries.get(&Name::new(&key))?;
            let ty = variable.ty.to_string();
            let set_aside = (latest.ty != ty).then(|| entries.get(&Name::new(&aside(&key, &ty))).copied());
            let set_aside = set_aside.flatten();
            // If the other type could take the value, the run went on from it, and the latest value is the better.
            let went_on =
                |old: &Entry| Scalar::named(&latest.ty).is_some_and(|ty| old.read(&ty.into(), program).is_some());
            let mut candidates = [set_aside.filter(|old| !went_on(old)), Some(latest), set_aside].into_iter().flatten();
            candidates.find_map(|entry| Some((variable, entry.read(&variable.ty, program)?, entry.is_bad)))
        })
    }
}

impl FromIterator<(String, Reading)> for Retained {
    fn from_iter<I: IntoIterator<Item = (String, Reading)>>(values: I) -> Self {
        let entry = |Reading { value, is_bad }| Entry { ty: value.ty.to_string(), value: value.to_string(), is_bad };
        Self(values.into_iter().map(|(path, reading)| (path, entry(reading))).collect())
    }
}

impl Entry {
    fn read(&self, ty: &Type, program: &Program) -> Option<Value> {
        program.value(&self.value, ty).ok().or_else(|| {
            let whole = self.value.parse::<f64>().ok().filter(|real| real.fract() == 0.0)?;
            let scalar = ty.as_scalar().filter(|scalar| scalar.is_integer())?;
            Some(Value::scalar(scalar, scalar.accept(Number::Integer(whole as i128))?))
        })
    }
}

/// A reading of the clock is kept as a time from the next scan, since each run has a clock of its own.
fn zero_of(variable: &Variable, engine: &Engine) -> Bits {
    if variable.kind == VariableKind::Moment { engine.time_at(engine.scans()).bits() } else { 0 }
}

fn aside(path: &str, ty: &str) -> String {
    format!("{path}: {ty}")
}
