//! The colours of a sheet, in each theme.

use eframe::egui::{Color32, Visuals};

use crate::drawing::marks::{Fill, Ink};

pub struct Palette {
    pub paper: Color32,
    /// Round the map, and between networks.
    pub margin: Color32,
    pub outline: Color32,
    pub text: Color32,
    pub faint: Color32,
    pub literal: Color32,
    pub comment: Color32,
    /// A wire that is FALSE.
    pub wire: Color32,
    /// A wire that carries anything but BOOLs, and the values on it.
    pub data: Color32,
    pub lit: Color32,
    pub bad: Color32,
    pub forced: Color32,
    pub selection: Color32,
    pub highlight: Color32,
    /// In the order of [`Fill`].
    fills: [Color32; 4],
    pub lit_fill: Color32,
    /// Inside a contact that is closed and has no power, and inside one that has or a coil that is on.
    pub closed: Color32,
    pub powered: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

const LIGHT: Palette = Palette {
    paper: rgb(0xffffff),
    margin: rgb(0xd9dee6),
    outline: rgb(0x4a5566),
    text: rgb(0x05080c),
    faint: rgb(0x1f2733),
    literal: rgb(0x5c2294),
    comment: rgb(0x0b5246),
    wire: rgb(0x6b7585),
    data: rgb(0x124a99),
    lit: rgb(0x0a9f47),
    bad: rgb(0xd12c35),
    forced: rgb(0xd96a00),
    selection: rgb(0x2f81f7),
    highlight: rgb(0xf2c200),
    fills: [rgb(0xf7f9fc), rgb(0xdde6f3), rgb(0xfdf8ea), rgb(0xe9eef4)],
    lit_fill: rgb(0xbdf0cf),
    closed: rgb(0xb4c8e6),
    powered: rgb(0x86e6a8),
};

const DARK: Palette = Palette {
    paper: rgb(0x14181e),
    margin: rgb(0x303845),
    outline: rgb(0x6f7d91),
    text: rgb(0xeef2f7),
    faint: rgb(0xc5ceda),
    literal: rgb(0xcfa8f7),
    comment: rgb(0x8fd3c4),
    wire: rgb(0x6b7686),
    data: rgb(0x72aef5),
    lit: rgb(0x3ee07f),
    bad: rgb(0xff6b70),
    forced: rgb(0xffa23e),
    selection: rgb(0x58a6ff),
    highlight: rgb(0xf5d033),
    fills: [rgb(0x1e252f), rgb(0x2c394c), rgb(0x2b2920), rgb(0x27303c)],
    lit_fill: rgb(0x175c35),
    closed: rgb(0x41597f),
    powered: rgb(0x1b7a43),
};

impl Palette {
    pub fn of(visuals: &Visuals) -> &'static Self {
        if visuals.dark_mode { &DARK } else { &LIGHT }
    }

    pub fn fill(&self, fill: Fill) -> Color32 {
        self.fills[fill as usize]
    }

    pub fn ink(&self, ink: Ink) -> Color32 {
        match ink {
            Ink::Plain | Ink::Heading => self.text,
            Ink::Faint => self.faint,
            Ink::Comment => self.comment,
            Ink::Literal | Ink::Range => self.literal,
        }
    }
}
