//! Giving an address to each of a diagram's inputs, commands and outputs that has none.

use rustc_hash::FxHashMap;

use super::address::{Address, Area, Size};
use super::map::{Map, element_count, size_of};
use crate::compile::Program;
use crate::model::{Member, Role};
use crate::source::FileId;
use crate::value::Kind;

pub struct Assignment {
    pub signal: String,
    pub address: Address,
    /// Where its statement ends in the main file.
    end: usize,
}

/// A signal that Modbus cannot carry, or for which there is no room, gets none.
pub fn missing(program: &Program, map: &Map) -> Vec<Assignment> {
    let mut free = FxHashMap::default();
    let assign = |member: &Member| {
        let declaration = member.declaration.as_ref().filter(|it| it.span.file == FileId::MAIN)?;
        let (area, size, count) = needs(member)?;
        let runs = free.entry((area, size)).or_insert_with(|| free_runs(map, area, size));
        let position = runs.iter().position(|run| run.len() >= count)?;
        let first = runs[position].start;
        runs[position].start += count;
        if runs[position].is_empty() {
            runs.remove(position);
        }
        let address = Address::new(area, size, first).ok()?;
        Some(Assignment { signal: member.name.to_string(), address, end: declaration.span.range().end })
    };
    let pins = program.top.members.iter().filter(|member| member.role != Role::Local && member.address().is_none());
    pins.filter_map(assign).collect()
}

/// The kind of address, and how many in a row.
fn needs(member: &Member) -> Option<(Area, Size, usize)> {
    let ty = &member.signal.as_ref()?.ty;
    let size = match ty.innermost().kind() {
        Kind::Command(carried) if member.role == Role::Input => size_of(carried)?,
        _ => size_of(ty.innermost())?,
    };
    // Inputs go in %M, which a supervisor can write. So do wide outputs, since OpenPLC maps no %QD.
    let is_output = member.role == Role::Output && matches!(size, Size::Bit | Size::Word);
    Some((if is_output { Area::Output } else { Area::Memory }, size, element_count(ty)))
}

fn free_runs(map: &Map, area: Area, size: Size) -> Vec<std::ops::Range<usize>> {
    let mut runs = Vec::<std::ops::Range<usize>>::new();
    let addresses = (0..).map_while(|index| Address::new(area, size, index).ok()).enumerate();
    for (index, _) in addresses.filter(|(_, address)| map.occupant(*address).is_none()) {
        match runs.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

/// The main file's text with the addresses written in, and nothing else changed.
pub fn written_into(text: &str, assignments: &[Assignment]) -> String {
    let (mut written, mut from) = (String::new(), 0);
    for Assignment { address, end, .. } in assignments {
        written += &format!("{} at {address}", &text[std::mem::replace(&mut from, *end)..*end]);
    }
    written + &text[from..]
}
