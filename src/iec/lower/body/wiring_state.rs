//! What is known of each element of a body at this point of the scan.

use rustc_hash::FxHashSet;

use crate::iec::lower::operand::{Operand, select, zero};
use crate::iec::project::{DrawnElement, Source};
use crate::iec::tree::Expression;
use crate::model::network::Term;
use crate::value::{Name, NameMap};

/// Contacts in series. With none, it is the power rail.
pub type Power = Vec<Operand>;

pub struct WiringState {
    pub elements: Vec<ElementState>,
    /// Moves on whenever a remembered power may have changed.
    pub generation: usize,
    /// The variables and instances that the powers of this generation were read from.
    sources: FxHashSet<Name>,
    /// Whether contacts are being read, as opposed to the inputs of a block.
    pub is_reading_contacts: bool,
    /// How many elements power has been followed through, which has a limit.
    pub steps: usize,
    /// The variables whose block has run, and which are still to be written.
    pub unstored: NameMap<()>,
}

#[derive(Default)]
pub struct ElementState {
    /// The elements that its outputs are wired to, each with the output.
    pub readers: Vec<Source>,
    pub is_reached: bool,
    /// Whether it has written its variable.
    pub has_written: bool,
    /// What a block gave when it ran.
    pub results: Option<CallResults>,
    /// What stands for a function's result if that was read before it ran.
    pub early: Option<Operand>,
    /// What a contact, a coil or a connector passed on, and in which generation.
    pub power: Option<(usize, Power)>,
    /// Its power is being worked out, so to come upon it again is a loop.
    pub is_pending: bool,
    /// What a contact read last.
    pub reading: Option<Term>,
    /// The node that a block became, or that a coil or a variable box wrote.
    pub node: Option<usize>,
    /// How many edges it has detected in this run of its sheet.
    pub edges: usize,
}

/// What a block gave when it ran.
pub struct CallResults {
    pub node: Option<usize>,
    /// The first is a function's result. There are none if the call has an error.
    pub pins: Vec<ResultPin>,
    /// Its ENO.
    pub succeeded: Term,
    /// Whether its EN has a wire.
    pub is_guarded: bool,
    pub is_function: bool,
}

#[derive(Clone)]
pub struct ResultPin {
    pub name: Name,
    pub value: Operand,
    /// It reads 0 unless this is TRUE.
    pub valid: Option<Term>,
    /// The variable that an in-out pin stands for.
    pub variable: Option<Expression>,
}

impl WiringState {
    pub fn new(drawn: &[DrawnElement]) -> Self {
        let mut elements: Vec<_> = drawn.iter().map(|_| ElementState::default()).collect();
        for (reader, element) in drawn.iter().enumerate() {
            for source in element.sources() {
                elements[source.element].readers.push(Source { element: reader, pin: source.pin.clone() });
            }
        }
        Self {
            elements,
            generation: 0,
            sources: FxHashSet::default(),
            is_reading_contacts: false,
            steps: 0,
            unstored: NameMap::default(),
        }
    }

    /// For a sheet that is about to run, as an action does for each call.
    pub fn start_afresh(&mut self, sheet: std::ops::Range<usize>) {
        for state in &mut self.elements[sheet] {
            // A transition may have read a function already, before its sheet runs.
            let early = state.early.take().filter(|_| state.results.is_none());
            *state = ElementState { readers: std::mem::take(&mut state.readers), early, ..ElementState::default() };
        }
    }

    pub fn note_read(&mut self, name: &Name) {
        if self.is_reading_contacts {
            self.sources.insert(name.clone());
        }
    }

    /// With `is_read_again`, the contacts that have read it do so afresh for the next coil.
    pub fn note_write(&mut self, name: &Name, is_read_again: bool) {
        self.unstored.remove(name);
        if is_read_again && self.sources.contains(name) {
            self.forget_power();
        }
    }

    pub fn is_unstored(&self, name: &Name) -> bool {
        self.unstored.contains_key(name)
    }

    /// Has every contact read afresh when its power is next needed.
    pub fn forget_power(&mut self) {
        (self.generation, self.sources) = (self.generation + 1, FxHashSet::default());
    }

    pub fn has_power(&self, element: usize) -> bool {
        self.elements[element].power.as_ref().is_some_and(|(made, _)| *made == self.generation)
    }
}

impl CallResults {
    pub fn faulty() -> Self {
        Self { node: None, pins: Vec::new(), succeeded: Term::Open, is_guarded: false, is_function: false }
    }

    /// Tools call a function's result OUT, Out1, Out2, nothing, or by the function's name.
    pub fn pin(&self, name: Option<&Name>) -> Option<ResultPin> {
        match name {
            _ if self.succeeded == Term::Open && self.pins.is_empty() => {
                Some(ResultPin::new(Name::new(""), Operand::faulty()))
            }
            Some(name) if name.is("ENO") => {
                Some(ResultPin::new(name.clone(), Operand::boolean(self.succeeded.clone())))
            }
            _ => {
                let named = self.pins.iter().find(|pin| Some(&pin.name) == name);
                named.or(self.pins.first().filter(|_| self.is_function || name.is_none())).cloned()
            }
        }
    }
}

impl ResultPin {
    pub fn new(name: Name, value: Operand) -> Self {
        Self { name, value, valid: None, variable: None }
    }

    /// What a wire from it carries.
    pub fn exposed(self) -> Term {
        let Operand { term, ty, .. } = self.value;
        select(self.valid.unwrap_or(Term::boolean(true)), &ty, zero(&ty), term)
    }
}
