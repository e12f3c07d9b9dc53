//! Names that the target takes.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::export::project::{CONFIGURATION, INSTANCE, RESOURCE, TASK};
use crate::iec::{STANDARD_BLOCKS, is_standard_function};
use crate::source::Dialect;
use crate::value::{Name, Scalar};

/// Those of the standard, but for its types, functions and blocks, and the words that start with `END_` or `VAR_`.
const KEYWORDS: &str = "ACTION ANY ANY_BIT ANY_DATE ANY_DERIVED ANY_ELEMENTARY ANY_INT ANY_MAGNITUDE ANY_NUM ANY_REAL \
    ANY_STRING ARRAY AT BY CASE CONFIGURATION CONSTANT CONTINUE DO DREF ELSE ELSIF EN ENO EXIT FALSE FOR FROM FUNCTION \
    FUNCTION_BLOCK F_EDGE IF INITIAL_STEP INTERVAL NON_RETAIN NULL OF ON PLC PRIORITY PROGRAM READ_ONLY READ_WRITE REF \
    REF_TO REPEAT RESOURCE RETAIN RETURN R_EDGE SINGLE STEP STRING STRUCT TASK THEN TO TRANSITION TRUE TYPE UNTIL VAR \
    WHILE WITH WSTRING";
/// Its library, and what its C compiler has defined.
const OF_OPENPLC: &str = "DERIVATIVE HYSTERESIS INTEGRAL PID RAMP RTC SEMA ROTARY_SWITCH TCP_CLOSE TCP_CONNECT TCP_RECEIVE \
    TCP_SEND BUFSIZ EOF FILE HUGE_VAL INFINITY NAN";
const OF_CODESYS: &str = "ABSTRACT ADR ANDN AND_THEN BIT CAL CALC CALCN EXTENDS FINAL IMPLEMENTS INDEXOF INI INTERFACE \
    INTERNAL JMP JMPC JMPCN LD LDN METHOD ORN OR_ELSE PARAMS PERSISTENT POINTER PRIVATE PROPERTY PROTECTED PUBLIC R \
    REFERENCE RET RETC RETCN RTC S ST STN SUPER THIS UNION WCHAR XORN";

/// Types and POUs share one set of names, and matiec lets no variable have one of those.
pub struct Names {
    target: Dialect,
    global: FxHashSet<Name>,
    in_any_pou: FxHashSet<Name>,
    /// Each of the author's names that had to change, and what it became.
    pub changed: BTreeSet<(String, String)>,
}

/// The names within one POU or one type.
pub type LocalNames = FxHashSet<Name>;

impl Names {
    pub fn new(target: Dialect) -> Self {
        let global = [CONFIGURATION, RESOURCE, TASK, INSTANCE].map(Name::new).into_iter().collect();
        Self { target, global, in_any_pou: FxHashSet::default(), changed: BTreeSet::new() }
    }

    /// Keeps types and POUs away from it, since a variable's name is what an HMI is tied to.
    pub fn reserve_for_variable(&mut self, name: &str) {
        self.in_any_pou.insert(Name::new(name));
    }

    /// `kind` is added to a name that is not free.
    pub fn global(&mut self, wanted: &str, kind: &str) -> String {
        let name = first_free(wanted, kind, |name| self.is_allowed(name) && !self.in_any_pou.contains(name));
        self.global.insert(name.clone());
        name.as_str().to_owned()
    }

    pub fn local(&mut self, wanted: &str, taken: &mut LocalNames) -> String {
        let name = first_free(wanted, "", |name| self.is_allowed(name) && !taken.contains(name));
        taken.insert(name.clone());
        self.in_any_pou.insert(name.clone());
        name.as_str().to_owned()
    }

    /// Gives `given` back.
    pub fn note(&mut self, own: &str, given: String) -> String {
        if own != given {
            self.changed.insert((own.to_owned(), given.clone()));
        }
        given
    }

    pub fn can_stay(&self, name: &Name) -> bool {
        plain(name.as_str()) == name.as_str() && self.is_allowed(name)
    }

    fn is_allowed(&self, name: &Name) -> bool {
        let (word, own) =
            (name.as_str().to_ascii_uppercase(), if self.target == Dialect::Codesys { OF_CODESYS } else { OF_OPENPLC });
        let is_among = |word: &str, words: &str| words.split_ascii_whitespace().any(|each| each == word);
        let stem = word.rsplit_once('_').filter(|(_, ty)| Scalar::named(ty).is_some()).map_or(&*word, |(stem, _)| stem);
        let opened = ["END_", "VAR_"].iter().find_map(|start| word.strip_prefix(start));
        let is_keyword = [KEYWORDS, own].iter().any(|words| is_among(&word, words))
            || opened.is_some_and(|rest| {
                is_among(rest, KEYWORDS)
                    || is_among(rest, "INPUT OUTPUT IN_OUT TEMP EXTERNAL GLOBAL ACCESS CONFIG STAT INST")
            });
        let is_standard =
            Scalar::named(&word).is_some() || is_standard_function(&word) || is_among(stem, STANDARD_BLOCKS);
        !is_keyword && !is_standard && !self.global.contains(name)
    }
}

fn first_free(wanted: &str, kind: &str, is_free: impl Fn(&Name) -> bool) -> Name {
    let stem = plain(wanted);
    let with_kind = (!kind.is_empty()).then(|| format!("{stem}_{kind}"));
    let numbered = (1 + usize::from(with_kind.is_some())..).map(|number| format!("{stem}_{number}"));
    let mut choices = [stem.clone()].into_iter().chain(with_kind).chain(numbered).map(|it| Name::new(&it));
    choices.find(is_free).unwrap_or_else(|| unreachable!("the numbers have no end"))
}

/// Letters, digits and single underscores, with no digit at the start and no underscore at the end.
fn plain(name: &str) -> String {
    let ascii = deunicode::deunicode(name);
    let words: Vec<_> = ascii.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let joined = words.join("_");
    match joined.chars().next() {
        Some(_) if ascii.starts_with('_') => format!("_{joined}"),
        Some(first) if first.is_ascii_alphabetic() => joined,
        _ => format!("x{joined}"),
    }
}
