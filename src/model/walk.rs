//! Finding declarations wherever they are, however deep in macros.

use super::{Member, Unit};
use crate::value::Bounds;

impl Unit {
    /// Each member of the diagram or of a macro's instance that `is_wanted`, after the path of that instance and a dot.
    pub fn find_members(&self, is_wanted: impl Fn(&Unit, &Member) -> bool) -> Vec<(String, &Member)> {
        let mut found = Vec::new();
        collect(self, "", &is_wanted, &mut found);
        found
    }
}

fn collect<'a>(
    unit: &'a Unit,
    prefix: &str,
    is_wanted: &impl Fn(&Unit, &Member) -> bool,
    found: &mut Vec<(String, &'a Member)>,
) {
    for member in unit.members.iter() {
        if is_wanted(unit, member) {
            found.push((prefix.to_owned(), member));
        }
        for (element, instance) in member.instances.iter().enumerate().filter(|(_, each)| each.unit.is_macro()) {
            let prefix = format!("{prefix}{}{}.", member.name, Bounds::suffix(&member.dimensions, element));
            collect(&instance.unit, &prefix, is_wanted, found);
        }
    }
}
