//! Giving an address to each of a diagram's inputs, commands and outputs that has none.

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
    let (mut assignments, mut given) = (Vec::new(), Vec::new());
    for member in program.top.members.iter().filter(|member| member.role != Role::Local && member.address().is_none()) {
        let declaration = member.declaration.as_ref().filter(|it| it.span.file == FileId::MAIN);
        let is_free = |address: &Address| map.occupant(*address).is_none() && !given.contains(address);
        let (Some(declaration), Some(addresses)) = (declaration, room_for(member, is_free)) else { continue };
        let (signal, end) = (member.name.to_string(), declaration.span.range().end);
        assignments.push(Assignment { signal, address: addresses[0], end });
        given.extend(addresses);
    }
    assignments
}

fn room_for(member: &Member, is_free: impl Fn(&Address) -> bool) -> Option<Vec<Address>> {
    let ty = &member.signal.as_ref()?.ty;
    let size = match ty.innermost().kind() {
        Kind::Command(carried) if member.role == Role::Input => size_of(carried)?,
        _ => size_of(ty.innermost())?,
    };
    // Inputs go in %M, which a supervisor can write.
    let is_output = member.role == Role::Output && matches!(size, Size::Bit | Size::Word);
    let area = if is_output { Area::Output } else { Area::Memory };
    let mut run = Vec::new();
    for address in (0..).map_while(|index| Address::new(area, size, index).ok()) {
        if is_free(&address) {
            run.push(address)
        } else {
            run.clear()
        }
        if run.len() == element_count(ty) {
            return Some(run);
        }
    }
    None
}

/// The main file's text with the addresses written in, and nothing else changed.
pub fn written_into(text: &str, assignments: &[Assignment]) -> String {
    let mut text = text.to_owned();
    assignments.iter().rev().for_each(|each| text.insert_str(each.end, &format!(" at {}", each.address)));
    text
}
