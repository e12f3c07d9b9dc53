//! How IEC 60617 draws the logic gates. Each is known by the name of its built-in block.

/// Each with its sign, and whether it has a circle at its output.
const GATES: [(&str, &str, bool); 7] = [
    ("AND", "&", false),
    ("NAND", "&", true),
    ("OR", "≥1", false),
    ("NOR", "≥1", true),
    ("XOR", "=1", false),
    ("XNOR", "=1", true),
    ("NOT", "1", true),
];

pub fn gate_sign(block: &str) -> Option<&'static str> {
    GATES.into_iter().find(|(name, ..)| name.eq_ignore_ascii_case(block)).map(|(_, sign, _)| sign)
}

pub fn is_inverting(block: &str) -> bool {
    GATES.into_iter().any(|(name, _, inverts)| inverts && name.eq_ignore_ascii_case(block))
}
