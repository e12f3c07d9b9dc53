//! The rules in which the tools differ. Each is read in one place.

use super::project::Project;
use crate::source::Dialect;
use crate::value::{Scalar, Style};

/// The operator in `-x ** 2` where the sign binds first. It has a name of its own so that a warning can point at it.
pub const SIGNED_POWER: &str = "**";

/// The operator around a number such as `16#FFFF`, which as a pattern of bits also fits a signed type of its width.
pub const BIT_PATTERN: &str = "#";

pub struct Rules {
    /// The built-in library with its versions of the standard blocks, and how their names end.
    pub library: &'static str,
    pub suffix: &'static str,
    /// Neither the file nor the user has named a tool.
    pub is_guess: bool,

    /// Each coil reads its contacts afresh, so that it sees what the coil before it wrote.
    pub rereads_contacts: bool,
    /// A block's output variables are written as soon as it has run, wherever their boxes stand.
    pub stores_after_each_block: bool,
    /// Elements with no positions run in the order of the file, blocks and variables alike.
    pub runs_in_file_order: bool,
    /// A variable box on the ENO of a disabled block is not written.
    pub guards_eno: bool,
    pub runs_tasks_by_priority: bool,

    pub chart: ChartRules,
    /// A falling-edge contact is closed in the first scan if its variable is FALSE.
    pub falls_at_the_start: bool,

    /// AND and OR do not call a function on their right once their left has decided.
    pub short_circuits: bool,
    /// A FOR works out its end and its step again for each pass.
    pub rereads_end_of_loop: bool,

    /// A narrow integer stays in 32 bits from one box to the next, as it does within an expression in every tool.
    pub widens_between_boxes: bool,
    /// A real literal in an expression is an LREAL.
    pub has_long_literals: bool,
    /// `-x ** 2` is the square of `-x`.
    pub sign_binds_before_power: bool,
    /// The function DIV gives 0 for a divisor of 0, and so do MOD and `mod`.
    pub defines_zero_division: bool,
    /// A real converts to an integer through 64 bits, and to an unsigned one from 0 up.
    pub wraps_converted_reals: bool,
    pub rounds_half_away_from_zero: bool,
    /// SHR of a signed integer keeps its sign.
    pub shifts_in_the_sign: bool,
    /// A TIME or a TOD as a number is in seconds, and not in milliseconds.
    pub counts_seconds: bool,
    /// MUX gives its last input for a K out of range, and not 0.
    pub mux_takes_the_last: bool,
    /// LIMIT with MN above MX gives MN for an IN that is not above it.
    pub limit_tests_the_least_first: bool,
    /// How values are converted to and from STRING.
    pub text_style: Style,
    /// REPLACE puts in no more characters than it takes out.
    pub replace_is_limited: bool,
    /// INT_TO_BCD gives a BYTE, which is 255 above 99, and BCD_TO_INT gives -1 for a digit above 9.
    pub has_bcd_of_util: bool,

    /// What CTU, CTD and CTUD count in.
    pub counter_type: Scalar,
    /// `%MX0.0` is a bit of `%MW0`.
    pub addresses_overlap: bool,
    /// An enumeration starts at its value 0 if it has one, and not at its first.
    pub enumerations_start_at_zero: bool,
}

/// How a Sequential Function Chart runs. `docs/sfc.md` has the differences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChartRules {
    Standard,
    Matiec,
    Codesys,
}

const OPENPLC: Rules = Rules {
    library: "dialects/openplc",
    suffix: "OpenPLC",
    is_guess: false,
    rereads_contacts: true,
    stores_after_each_block: false,
    runs_in_file_order: false,
    guards_eno: true,
    runs_tasks_by_priority: false,
    chart: ChartRules::Matiec,
    falls_at_the_start: true,
    short_circuits: true,
    rereads_end_of_loop: true,
    widens_between_boxes: false,
    has_long_literals: true,
    sign_binds_before_power: true,
    defines_zero_division: true,
    wraps_converted_reals: true,
    rounds_half_away_from_zero: false,
    shifts_in_the_sign: false,
    counts_seconds: true,
    mux_takes_the_last: false,
    limit_tests_the_least_first: true,
    text_style: Style::Openplc,
    replace_is_limited: true,
    has_bcd_of_util: false,
    counter_type: Scalar::Int,
    addresses_overlap: false,
    enumerations_start_at_zero: false,
};

const OPENPLC_4: Rules = Rules {
    rereads_contacts: false,
    stores_after_each_block: true,
    counts_seconds: false,
    replace_is_limited: false,
    ..OPENPLC
};

/// OpenPLC's REPLACE is against the standard, so only a text that is known to be for OpenPLC gets it.
const GUESS: Rules = Rules { is_guess: true, replace_is_limited: false, ..OPENPLC };

/// Rungs and charts in a diagram's file are for no tool, so they have none's quirks.
const DIAGRAM: Rules =
    Rules { rereads_contacts: false, chart: ChartRules::Standard, falls_at_the_start: false, ..GUESS };

const CODESYS: Rules = Rules {
    library: "dialects/codesys",
    suffix: "CODESYS",
    is_guess: false,
    rereads_contacts: false,
    stores_after_each_block: false,
    runs_in_file_order: true,
    guards_eno: false,
    runs_tasks_by_priority: true,
    chart: ChartRules::Codesys,
    falls_at_the_start: false,
    short_circuits: false,
    rereads_end_of_loop: false,
    widens_between_boxes: true,
    has_long_literals: false,
    sign_binds_before_power: false,
    defines_zero_division: false,
    wraps_converted_reals: false,
    rounds_half_away_from_zero: true,
    shifts_in_the_sign: true,
    counts_seconds: false,
    mux_takes_the_last: true,
    limit_tests_the_least_first: false,
    text_style: Style::Codesys,
    replace_is_limited: false,
    has_bcd_of_util: true,
    counter_type: Scalar::Uint,
    addresses_overlap: true,
    enumerations_start_at_zero: true,
};

impl Project {
    pub fn rules(&self) -> &'static Rules {
        match self.names_its_tool || self.is_dialect_stated {
            true => self.dialect.rules(),
            false if self.is_in_diagram => &DIAGRAM,
            false => &GUESS,
        }
    }
}

impl Dialect {
    pub fn rules(self) -> &'static Rules {
        match self {
            Self::Openplc => &OPENPLC,
            Self::Openplc4 => &OPENPLC_4,
            Self::Codesys => &CODESYS,
        }
    }
}
