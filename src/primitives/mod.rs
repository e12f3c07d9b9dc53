//! The built-in blocks. Each is declared once, with its pins, its help and its circuit, and the checker, the block
//! reference and the canvas all read that declaration.

mod arithmetic;
mod bcd;
mod bits;
mod choice;
mod compare;
mod control;
mod convert;
mod count;
mod dates;
mod declaration;
mod logic;
mod memory;
mod quality;
mod strings;
mod time;

use std::sync::LazyLock;

pub use declaration::{Class, Inputs, Pin, PinType, Primitive, Typing};

use crate::value::{Name, NameMap};

/// Built-in blocks that belong together.
pub struct Family {
    pub name: &'static str,
    pub blocks: Vec<Primitive>,
}

pub fn families() -> &'static [Family] {
    static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| {
        let families = [
            ("Logic", logic::blocks()),
            ("Memory", memory::blocks()),
            ("Choice", choice::blocks()),
            ("Compare", compare::blocks()),
            ("Arithmetic", arithmetic::blocks()),
            ("Conversion", convert::blocks()),
            ("BCD", bcd::blocks()),
            ("Bits", bits::blocks()),
            ("Strings", strings::blocks()),
            ("Time", time::blocks()),
            ("Dates", dates::blocks()),
            ("Count", count::blocks()),
            ("Control", control::blocks()),
            ("Quality", quality::blocks()),
        ];
        families.into_iter().map(|(name, blocks)| Family { name, blocks }).collect()
    });
    &FAMILIES
}

pub fn all() -> impl Iterator<Item = &'static Primitive> {
    families().iter().flat_map(|family| &family.blocks)
}

pub fn named(name: &Name) -> Option<&'static Primitive> {
    static BY_NAME: LazyLock<NameMap<&Primitive>> =
        LazyLock::new(|| all().map(|primitive| (primitive.name.clone(), primitive)).collect());
    BY_NAME.get(name).copied()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_block_and_pin_has_help() {
        assert!(super::all().count() > 50);
        for block in super::all() {
            let pins = block.inputs.iter().chain(block.more.iter().map(|(pin, _)| pin)).chain(&block.outputs);
            for help in pins.map(|pin| pin.help).chain([&*block.help]) {
                assert!(help.len() > 5 && help.ends_with('.'), "{}: {help}", block.name);
            }
        }
    }
}
