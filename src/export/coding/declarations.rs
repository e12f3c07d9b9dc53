//! The variables for the signals of a routine, for their addresses, and for what `prev` reads.

use rustc_hash::FxHashMap;

use super::library::dimensions;
use super::scope::{Place, Scope};
use crate::export::project::{DataType, Expression, Section, Statement, Variable};
use crate::export::routine::{Routine, RoutineKind, RoutineSignal, Step, Work};
use crate::model::Role;
use crate::model::formula::{Formula, Operator, SignalName};
use crate::value::{Bits, Bounds, Type, Value};

/// Assignments for the start and the end of each scan.
#[derive(Default)]
pub struct Copies {
    pub before: Vec<(Place, Formula)>,
    pub after: Vec<(Place, Formula)>,
}

pub fn spelling(name: &SignalName) -> String {
    let parts =
        [Some(name.member.as_str()), name.pin.as_ref().map(|pin| pin.as_str()), name.is_quality.then_some("bad")];
    parts.into_iter().flatten().collect::<Vec<_>>().join("_")
}

impl Scope<'_> {
    pub fn declare_signals(&mut self, routine: &Routine, own: Vec<&RoutineSignal>, copies: &mut Copies) {
        let is_authors = |name: &SignalName| name.pin.is_none() && !name.is_quality;
        let mut by_claim = own.clone();
        by_claim.sort_by_key(|it| (!is_authors(&it.name), !self.library.names.can_stay(&it.name.member)));
        for RoutineSignal { name, role, .. } in by_claim {
            let given = match is_authors(name) {
                _ if routine.kind == RoutineKind::Function && *role == Role::Output => continue,
                true => self.own_name(&name.member),
                false => self.name(&spelling(name)),
            };
            self.signals.insert(name.clone(), given);
        }
        for signal in own.into_iter().filter(|it| routine.kind != RoutineKind::Function || it.role != Role::Output) {
            self.library.span = signal.span;
            let (name, initial) = (self.signals[&signal.name].clone(), Value::default_of(&signal.ty));
            let section = [(Role::Input, Section::Input), (Role::Output, Section::Output)]
                .into_iter()
                .find(|it| it.0 == signal.role);
            let mut variable = Variable {
                section: section.map_or(Section::Local, |(_, section)| section),
                is_retained: signal.is_retained,
                doc: signal.doc.clone(),
                ..Variable::local(name, DataType::String(None))
            };
            if let Some(address) = &signal.address {
                self.locate(signal, address, routine.kind == RoutineKind::Program, &mut variable, copies);
            }
            let is_set_outside = signal.is_operable || routine.kind == RoutineKind::Program;
            if variable.section == Section::Input && is_set_outside && !self.library.can_start_at(&initial) {
                let target = self.library.target;
                self.library.warn(format!(
                    "{target} cannot start the input `{}` at its default, so set it from outside",
                    variable.name
                ));
            }
            self.declare(variable, &initial);
        }
    }

    /// An array gets a located variable for each element.
    fn locate(
        &mut self,
        signal: &RoutineSignal,
        first: &str,
        is_in_program: bool,
        variable: &mut Variable,
        copies: &mut Copies,
    ) {
        let (element, dimensions) = (signal.ty.innermost(), dimensions(&signal.ty));
        let Some(addresses) = addresses(first, element, Bounds::product(&dimensions)).filter(|_| is_in_program) else {
            let cause = if is_in_program {
                format!("a {element} does not fit it")
            } else {
                "only a program can have one".to_owned()
            };
            self.library.warn(format!(
                "the address {first} of `{}` is only a comment in the export, since {cause}",
                variable.name
            ));
            return variable.doc += &format!(" At {first}.");
        };
        if dimensions.is_empty() || signal.role == Role::Input {
            variable.section = Section::Local;
        }
        if dimensions.is_empty() {
            return variable.address = addresses.into_iter().next();
        }
        for (at, (address, atom)) in addresses.into_iter().zip(signal.ty.atoms()).enumerate() {
            let indices: Vec<_> = Bounds::indices(&dimensions, at).map(|index| index.to_string()).collect();
            let own = self.name(&format!("{}_{}", variable.name, indices.join("_")));
            let located = Variable {
                address: Some(address),
                is_retained: variable.is_retained,
                ..Variable::local(own.clone(), DataType::String(None))
            };
            self.declare(located, &Value::default_of(&signal.ty).part(&atom));
            let part = format!("{}[{}]", variable.name, indices.join(", "));
            let (list, to, from) = if signal.role == Role::Input {
                (&mut copies.before, part, own)
            } else {
                (&mut copies.after, own, part)
            };
            list.push((Place::new(to, element), self.formula_of(from, element)));
        }
    }

    /// A signal that is read through `prev` only before it is written needs no copy. `steps` are in their order.
    pub fn declare_memories(&mut self, routine: &Routine, steps: &[&Step], copies: &mut Copies) {
        let (mut wanted, mut last_reads) = (Vec::new(), FxHashMap::<(&SignalName, &Vec<Bits>), usize>::default());
        let mut first_writes = FxHashMap::default();
        for (at, step) in steps.iter().enumerate() {
            step.writes().into_iter().for_each(|signal| _ = first_writes.entry(signal).or_insert(at));
            for formula in step.formulas() {
                formula.walk(&mut |part| {
                    if let Operator::Previous(name, initial) = &part.operator
                        && last_reads.insert((name, initial), at).is_none()
                    {
                        wanted.push((name, initial));
                    }
                });
            }
        }
        let signals: FxHashMap<_, _> = routine.signals.iter().map(|signal| (&signal.name, signal)).collect();
        for (name, initial) in wanted {
            let (signal, last_read, mut text) =
                (signals[name], last_reads[&(name, initial)], self.signals[name].clone());
            let is_one_statement = signal.ty.depth() == 0 && !matches!(steps[last_read].work, Work::Loop(_));
            let is_read_first = first_writes
                .get(name)
                .is_none_or(|write| last_read < *write || (last_read == *write && is_one_statement));
            let holds_it = signal.role != Role::Input && *initial == signal.ty.default_leaves();
            if !holds_it || !is_read_first {
                text = self.name(&format!("{}_prev", spelling(name)));
                let start = Value {
                    ty: signal.ty.clone(),
                    leaves: if holds_it { vec![0; initial.len()] } else { initial.clone() },
                };
                self.declare(
                    Variable {
                        is_retained: signal.is_retained && !holds_it,
                        ..Variable::local(text.clone(), DataType::String(None))
                    },
                    &start,
                );
                let list = if holds_it { &mut copies.before } else { &mut copies.after };
                list.push((Place::new(text.clone(), &signal.ty), signal.formula()));
            }
            self.memories.insert((name.clone(), initial.clone()), text);
        }
    }

    /// What gives the variables those initial values that their declarations could not.
    pub fn late_starts(&mut self) -> Vec<Statement> {
        self.nested(|this| {
            for is_retained in [false, true] {
                let starts: Vec<_> = this.late_starts.iter().filter(|it| it.2 == is_retained).cloned().collect();
                if !starts.is_empty() {
                    let flag = this.name("has_started");
                    this.variables.push(Variable {
                        is_retained,
                        ..Variable::local(flag.clone(), DataType::Named("BOOL".to_owned()))
                    });
                    let mut body = this.nested(|this| {
                        starts
                            .into_iter()
                            .for_each(|(name, value, _)| this.assign(&Place::new(name, &value.ty), &value.into()));
                    });
                    body.push(Statement::Assign(flag.clone(), Expression::Text("TRUE".to_owned())));
                    this.statements
                        .push(Statement::when(Expression::Operator("NOT", vec![Expression::Text(flag)]), body));
                }
            }
        })
    }
}

/// One after another. None unless the type has just the size of the address.
fn addresses(first: &str, ty: &Type, count: usize) -> Option<Vec<String>> {
    let (kind, numbers) = first.split_at(first.find(|it: char| it.is_ascii_digit())?);
    let width =
        [("B", 8), ("W", 16), ("D", 32), ("L", 64)].into_iter().find(|it| kind.ends_with(it.0)).map_or(1, |it| it.1);
    ty.as_scalar().filter(|it| it.temporal().is_none() && it.repr().width() == width)?;
    let numbers = numbers.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<usize>>>()?;
    let address = |at: usize| match numbers[..] {
        _ if at == 0 => Some(first.to_owned()),
        [byte, bit] if width == 1 => Some(format!("{kind}{}.{}", byte + (bit + at) / 8, (bit + at) % 8)),
        [word] => Some(format!("{kind}{}", word + at)),
        _ => None,
    };
    (0..count).map(address).collect()
}
