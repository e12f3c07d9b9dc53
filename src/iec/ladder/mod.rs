//! Rungs come in two forms. Wired elements are what other tools save, and what is lowered. Series and branches are
//! what is drawn, edited and written as text.

mod from_wires;
mod print;
mod reduction;
mod to_wires;

pub use from_wires::{Ordering, rungs_of_sheet};
pub use print::print_rung;
pub use to_wires::wire;

use super::dialect::Rules;
use super::places::Places;
use super::project::{Notation, Pou, Variable};
use crate::model::network::{Rung, Symbol};
use crate::value::Name;

impl Pou {
    /// Those of its body and its actions that are in ladder. None if one is too tangled to be shown as a rung.
    pub fn rungs(&self, places: &Places, rules: &Rules) -> Option<Vec<Rung>> {
        if let Some(written) = self.text().map(|body| &body.rungs).filter(|rungs| !rungs.is_empty()) {
            return Some(written.clone());
        }
        let sheets = self.sheets().filter(|(.., notation)| *notation == Notation::Ladder);
        let rungs =
            sheets.map(|(sheet, ..)| rungs_of_sheet(self.elements(), sheet, places, rules, Ordering::AsWritten));
        Some(rungs.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

/// Gives each element the address and the help of its variable.
pub fn describe_variables<'a>(rungs: &mut [Rung], declaration: impl Fn(&Name) -> Option<&'a Variable>) {
    for rung in rungs {
        rung.change_elements(&mut |element| {
            let name = match &element.symbol {
                Symbol::Box(call) => call.instance.clone(),
                other => other.operand().map(Name::new),
            };
            if let Some(variable) = name.and_then(|name| declaration(&name)) {
                (element.address, element.doc) = (variable.location().cloned(), variable.doc.trim().to_owned());
            }
        });
    }
}
