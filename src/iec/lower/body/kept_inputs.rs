//! The inputs of instances that need a variable: those that are assigned or read by name, or that one call gives and
//! another may leave out.

use rustc_hash::FxHashSet;

use crate::iec::project::{ElementKind, Pou};
use crate::iec::tree::{Direction, Mention, Path, Step};
use crate::value::{Name, NameMap};

#[derive(Default)]
pub struct InstanceUses(NameMap<Uses>);

/// Pins are noted for whatever is called or has fields. Only those of instances are ever asked for.
#[derive(Default)]
struct Uses {
    calls: usize,
    /// Whether one call may be made several times in a scan.
    may_repeat: bool,
    /// By name, or else by position.
    given: FxHashSet<Result<Name, usize>>,
    read: FxHashSet<Name>,
    assigned: FxHashSet<Name>,
}

impl InstanceUses {
    /// `drawn_targets` is what the boxes of a drawn body write.
    pub fn of(pou: &Pou, drawn_targets: &[Path]) -> Self {
        let mut all = Self::default();
        let has_jumps = pou.elements().iter().any(|element| element.is_jump_or_label());
        for element in pou.elements() {
            if let ElementKind::Block { instance: Some(instance), .. } = &element.kind {
                let uses = all.0.entry(instance.clone()).or_default();
                let wired = element.inputs.iter().filter(|pin| !pin.sources.is_empty() || pin.expression.is_some());
                uses.given.extend(wired.map(|pin| Ok(pin.name.clone())));
                uses.may_repeat |= has_jumps || element.action.is_some();
                uses.calls += if uses.may_repeat { 2 } else { 1 };
            }
        }
        pou.mentions().into_iter().chain(drawn_targets.iter().map(Mention::Write)).for_each(|mention| all.add(mention));
        all
    }

    fn add(&mut self, mention: Mention) {
        let Path { root, steps, .. } = mention.path();
        let fields = steps.iter().filter_map(|step| if let Step::Field(name) = step { Some(name) } else { None });
        // The instance is the root or, in `GVL.timer`, the first field.
        let names: Vec<_> = [root].into_iter().chain(fields).take(3).collect();
        for (at, instance) in names.iter().enumerate().take(2) {
            let (uses, pin) = (self.0.entry((*instance).clone()).or_default(), names.get(at + 1).copied().cloned());
            match mention {
                Mention::Read(_) => uses.read.extend(pin),
                Mention::Write(_) => uses.assigned.extend(pin),
                Mention::Call { call, may_repeat } => {
                    let inputs = call.arguments.iter().filter(|argument| argument.direction == Direction::In);
                    let pins =
                        inputs.enumerate().map(|(at, it)| if it.name.is("") { Err(at) } else { Ok(it.name.clone()) });
                    uses.given.extend(pins);
                    uses.calls += if may_repeat { 2 } else { 1 };
                    uses.may_repeat |= may_repeat;
                }
            }
        }
    }

    pub fn may_repeat(&self, instance: &Name) -> bool {
        self.0.get(instance).is_some_and(|uses| uses.may_repeat)
    }

    /// `spellings` are the names that the input goes by, and `position` is its place among the inputs.
    pub fn needs_variable(&self, instance: &Name, spellings: &[Name], position: usize) -> bool {
        let Some(uses) = self.0.get(instance) else { return false };
        let is_in = |pins: &FxHashSet<Name>| spellings.iter().any(|pin| pins.contains(pin));
        let mut pins = spellings.iter().cloned().map(Ok).chain([Err(position)]);
        is_in(&uses.assigned) || (pins.any(|pin| uses.given.contains(&pin)) && (uses.calls > 1 || is_in(&uses.read)))
    }
}
