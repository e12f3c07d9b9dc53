//! One POU while it is being coded: its variables, and the statements so far.

use rustc_hash::FxHashMap;

use super::library::Library;
use super::names::LocalNames;
use crate::export::project::{DataType, Expression, Section, Statement, Variable};
use crate::model::formula::{Counter, Formula, Operator, SignalName};
use crate::value::{Bits, Name, Scalar, Type, Value};

pub struct Scope<'a> {
    pub library: &'a mut Library,
    pub variables: Vec<Variable>,
    pub taken: LocalNames,
    pub statements: Vec<Statement>,
    /// Where each signal is, and where its value from the scan before is.
    pub signals: FxHashMap<SignalName, String>,
    pub memories: FxHashMap<(SignalName, Vec<Bits>), String>,
    /// The name of each function that a formula can call, and those of its inputs.
    pub functions: FxHashMap<Name, (String, Vec<String>)>,
    /// The variables whose initial values have to be assigned in the first scan, and whether each is retained.
    pub late_starts: Vec<(String, Value, bool)>,
    constants: FxHashMap<(Option<Name>, Value), String>,
    /// The variable for each name that a counter has had, and the counters of the loops that are open.
    counter_variables: FxHashMap<(Option<Name>, usize), String>,
    open_loops: Vec<(Counter, String)>,
}

/// A variable or a part of one.
#[derive(Clone)]
pub struct Place {
    pub ty: Type,
    text: String,
    /// The first indices of an array that has more. Such a row cannot be named.
    indices: Vec<String>,
}

impl Place {
    pub fn new(text: String, ty: &Type) -> Self {
        Self { ty: ty.clone(), text, indices: Vec::new() }
    }

    pub fn text(&self) -> Option<String> {
        self.indices.is_empty().then(|| self.text.clone())
    }

    pub fn element(mut self, index: &Expression) -> Self {
        let ty = self.ty.element().map_or(&self.ty, |(_, element)| element).clone();
        self.indices.push(index.to_string());
        if ty.element().is_some() {
            Self { ty, ..self }
        } else {
            Self::new(format!("{}[{}]", self.text, self.indices.join(", ")), &ty)
        }
    }

    pub fn field(self, name: &Name, library: &mut Library) -> Self {
        let ty = self.ty.field(name).map_or(self.ty.clone(), |field| field.ty);
        Self::new(format!("{}.{}", self.text, library.field(&self.ty, name)), &ty)
    }
}

impl<'a> Scope<'a> {
    pub fn new(library: &'a mut Library) -> Self {
        let (variables, taken, statements, signals, memories, functions, late_starts) = Default::default();
        let (constants, counter_variables, open_loops) = Default::default();
        Self {
            library,
            variables,
            taken,
            statements,
            signals,
            memories,
            functions,
            late_starts,
            constants,
            counter_variables,
            open_loops,
        }
    }

    pub fn name(&mut self, wanted: &str) -> String {
        self.library.names.local(wanted, &mut self.taken)
    }

    /// The same for a name that the author gave.
    pub fn own_name(&mut self, name: &Name) -> String {
        let given = self.name(name.as_str());
        self.library.names.note(name.as_str(), given)
    }

    /// The variable starts at `initial`. It comes with a type and an initial value that do not count.
    pub fn declare(&mut self, mut variable: Variable, initial: &Value) {
        variable.ty = self.library.data_type(&initial.ty);
        match self.library.can_start_at(initial) {
            true if variable.section == Section::Constant => {
                variable.initial = Some(self.library.whole_initial(initial))
            }
            true => variable.initial = self.library.initial(initial),
            false if variable.section == Section::Input => {}
            false => self.late_starts.push((variable.name.clone(), initial.clone(), variable.is_retained)),
        }
        if variable.section == Section::Constant
            && (variable.initial.is_none() || self.library.is_for_matiec() && initial.ty.depth() > 0)
        {
            variable.section = Section::Local;
            variable.initial = variable.initial.filter(|_| !initial.is_zero());
        }
        self.variables.push(variable);
    }

    pub fn temporary(&mut self, wanted: &str, ty: &Type) -> Place {
        let (name, data_type) = (self.name(wanted), self.library.data_type(ty));
        self.variables.push(Variable::local(name.clone(), data_type));
        Place::new(name, ty)
    }

    /// Lets formulas read a place that is no signal of the routine.
    pub fn formula_of(&mut self, text: String, ty: &Type) -> Formula {
        let name = SignalName::of(&Name::new("`place`")).with_pin(&text);
        self.signals.insert(name.clone(), text);
        Formula::signal(name, ty)
    }

    pub fn constant(&mut self, name: Option<&Name>, value: Value) -> String {
        let key = (name.cloned(), value);
        if !self.constants.contains_key(&key) {
            let given = match name {
                Some(name) if self.taken.contains(name) => {
                    self.name(&format!("{}_{}", name.as_str(), key.1.ty.innermost()))
                }
                Some(name) => self.own_name(name),
                None => self.name("TABLE"),
            };
            self.declare(
                Variable { section: Section::Constant, ..Variable::local(given.clone(), DataType::String(None)) },
                &key.1,
            );
            self.constants.insert(key.clone(), given);
        }
        self.constants[&key].clone()
    }

    /// The statements that `inside` adds.
    pub fn nested(&mut self, inside: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let outer = std::mem::take(&mut self.statements);
        inside(self);
        std::mem::replace(&mut self.statements, outer)
    }

    pub fn for_each(&mut self, counters: &[Counter], inside: impl FnOnce(&mut Self)) {
        let [counter, rest @ ..] = counters else { return inside(self) };
        let key = (counter.name.clone(), self.open_loops.iter().filter(|(open, _)| open.name == counter.name).count());
        if !self.counter_variables.contains_key(&key) {
            let wanted = counter.name.as_ref().map_or(["i", "j", "k"][key.1 % 3], Name::as_str);
            let variable = self.temporary(wanted, &Scalar::Dint.into()).text;
            self.counter_variables.insert(key.clone(), variable);
        }
        let variable = self.counter_variables[&key].clone();
        self.open_loops.push((counter.clone(), variable.clone()));
        let body = self.nested(|this| this.for_each(rest, inside));
        self.open_loops.pop();
        let ends = [counter.bounds.first, counter.bounds.last()].map(|end| Expression::Text(end.to_string()));
        self.statements.push(Statement::For(variable, ends, None, body));
    }

    /// For a signal, a named constant or a counter.
    pub fn variable_of(&mut self, formula: &Formula) -> Option<String> {
        match &formula.operator {
            Operator::Signal(name) => self.signals.get(name).cloned(),
            Operator::Previous(name, initial) => self.memories.get(&(name.clone(), initial.clone())).cloned(),
            Operator::Constant(_, name) => Some(self.constant(name.as_ref(), formula.as_constant()?)),
            Operator::Counter(own) => {
                self.open_loops.iter().rfind(|(open, _)| open.id == own.id).map(|it| it.1.clone())
            }
            _ => None,
        }
    }
}
