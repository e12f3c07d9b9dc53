//! The reference of blocks, widgets and messages as text, made from their declarations.

use std::fmt::Write;

use crate::compile::library;
use crate::fbd::Library;
use crate::fbd::syntax::ast::{Block, Parameter};
use crate::model::Role;
use crate::model::panel::{COMMON, Property, PropertyType, WIDGETS};
use crate::primitives::{self, Pin, Primitive};
use crate::source::{Code, Sources};

/// One block, built in or from a library.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// Its family, or the `use` line that brings it in.
    pub section: String,
    pub help: String,
    pub pins: Vec<PinEntry>,
}

#[derive(Clone, Debug)]
pub struct PinEntry {
    pub kind: &'static str,
    pub name: String,
    pub ty: String,
    pub help: String,
}

/// Every block that comes with fbdsim.
pub fn entries() -> Vec<Entry> {
    let built_in = primitives::families()
        .iter()
        .flat_map(|family| family.blocks.iter().map(|block| Entry::of_primitive(block, family.name)));
    let mut entries: Vec<_> = built_in.collect();
    let mut libraries: Vec<_> = library::index().iter().collect();
    libraries.sort_by_key(|library| !library.is_standard());
    entries.extend(libraries.into_iter().flat_map(entries_in));
    let sections: Vec<_> = entries.iter().map(|entry| entry.section.clone()).collect();
    entries.sort_by_cached_key(|entry| sections.iter().position(|section| *section == entry.section));
    entries
}

fn entries_in(library: &Library) -> Vec<Entry> {
    let path = library.name();
    let section = match path.strip_prefix("standard/") {
        Some(family) => family[..1].to_uppercase() + &family[1..],
        None if library.is_standard() => "Blocks of other tools, in dialects/common".to_owned(),
        None => format!("use \"{path}\""),
    };
    let mut sources = Sources::default();
    sources.add(library.source.clone());
    library
        .blocks()
        .iter()
        .filter(|block| !block.is_diagram)
        .map(|block| Entry::of_macro(block, &sources, &section))
        .collect()
}

/// The entries, with one standing for each family of conversions.
pub fn listed() -> Vec<Entry> {
    const FAMILIES: [(&str, &str); 5] = [
        ("REAL_TO_INT", "*_TO_*"),
        ("INT_TO_STRING", "*_TO_STRING"),
        ("STRING_TO_INT", "STRING_TO_*"),
        ("BCD_TO_UINT", "BCD_TO_*"),
        ("TO_BCD_WORD", "TO_BCD_*"),
    ];
    let listed = |entry: Entry| match FAMILIES.iter().find(|(example, _)| entry.name == *example) {
        Some((example, family)) => Some(Entry { name: format!("{example} and all {family}"), ..entry }),
        None if ["Conversion", "BCD"].contains(&&*entry.section) && entry.name.contains("TO_") => None,
        None => Some(entry),
    };
    entries().into_iter().filter_map(listed).collect()
}

impl Entry {
    pub fn of_primitive(block: &Primitive, section: &str) -> Self {
        let pin = |kind, name: String, pin: &Pin| {
            let default = pin.default.map_or("", |_| " May be left unwired.");
            PinEntry { kind, name, ty: pin.ty.to_string(), help: format!("{}{default}", pin.help) }
        };
        let inputs = block.inputs.iter().map(|input| pin("in", input.name.to_string(), input));
        let more = block.more.iter().map(|(input, first)| pin("in", format!("IN{first}, IN{}, ...", first + 1), input));
        let outputs = block.outputs.iter().map(|output| pin("out", output.name.to_string(), output));
        let help =
            if block.is_generic() { format!("{} T is {}.", block.help, block.class) } else { block.help.clone() };
        Self {
            name: block.name.to_string(),
            section: section.into(),
            help,
            pins: inputs.chain(more).chain(outputs).collect(),
        }
    }

    pub fn of_macro(block: &Block, sources: &Sources, section: &str) -> Self {
        let default = |value: Option<_>| {
            value.map_or_else(String::new, |span| format!(" The default is {}.", sources.text(span)))
        };
        let parameters = block.parameters.iter().map(|parameter| {
            let (ty, given) = match parameter {
                Parameter::Constant(constant) => {
                    (sources.text(constant.ty.span), constant.default.as_ref().map(|d| d.span))
                }
                Parameter::Type { default, .. } => ("a type", default.as_ref().map(|d| d.span)),
            };
            PinEntry {
                kind: "parameter",
                name: parameter.name().name.to_string(),
                ty: ty.into(),
                help: default(given).trim().into(),
            }
        });
        let pins = block.statements.iter().filter(|statement| statement.role != Role::Local).map(|pin| {
            let given = pin.value.as_ref().filter(|_| pin.role == Role::Input).map(|value| value.span);
            PinEntry {
                kind: if pin.role == Role::Output {
                    "out"
                } else if pin.is_operable {
                    if pin.is_command { "operator command" } else { "operator in" }
                } else if pin.is_command {
                    "command"
                } else {
                    "in"
                },
                name: format!("{}{}", pin.name.name, "[...]".repeat(pin.repeats.len())),
                ty: pin.ty.as_ref().map_or("", |ty| sources.text(ty.span)).into(),
                help: format!("{}{}", pin.doc.replace('\n', " "), default(given)).trim().into(),
            }
        });
        let help = block.doc.replace('\n', " ");
        Self {
            name: block.name.name.to_string(),
            section: section.into(),
            help,
            pins: parameters.chain(pins).collect(),
        }
    }

    /// Its everyday names, which the help gives in a sentence such as "Also called latch, seal-in."
    pub fn other_names(&self) -> impl Iterator<Item = &str> {
        let list = self.help.split_once("Also called ").and_then(|(_, rest)| rest.split('.').next());
        list.into_iter().flat_map(|list| list.split(", "))
    }

    /// The first sentence of the help.
    pub fn summary(&self) -> &str {
        self.help.split_inclusive(". ").next().unwrap_or_default().trim_end()
    }
}

/// The page `docs/blocks.md`.
pub fn blocks_page() -> String {
    let mut page = String::from(
        "# Blocks\n\nEvery block also has the pins EN and ENO. `fbdsim blocks NAME` prints one entry, and \
         `fbdsim blocks --page blocks` prints this page.\n",
    );
    for section in listed().chunk_by(|a, b| a.section == b.section) {
        let title = &section[0].section;
        _ = writeln!(page, "\n## {}", if title.starts_with("use") { format!("`{title}`") } else { title.clone() });
        for entry in section {
            _ = writeln!(
                page,
                "\n### {}\n\n{}\n\n| | Pin | Type | |\n|---|---|---|---|",
                entry.name.replace('*', "\\*"),
                entry.help
            );
            entry
                .pins
                .iter()
                .for_each(|pin| _ = writeln!(page, "| {} | {} | {} | {} |", pin.kind, pin.name, pin.ty, pin.help));
        }
    }
    page
}

/// The page `docs/messages.md`.
pub fn messages_page() -> String {
    let mut page = String::from(
        "# Messages\n\nEach error and warning has a code, as in `error[unknown-name]`. A script should match on the code, since \
         the words may change.\n`fbdsim blocks --page messages` prints this page.\n",
    );
    for (title, codes) in Code::SECTIONS {
        _ = writeln!(page, "\n## {title}\n\n| Code | Meaning |\n|---|---|");
        for code in *codes {
            _ = writeln!(page, "| `{code}` | {} |", code.meaning());
        }
    }
    page
}

/// The page `docs/widgets.md`.
pub fn widgets_page() -> String {
    let list = |properties: &[Property], required: usize| {
        let name = |(position, property): (usize, &Property)| {
            format!("{0}{1}{0}", if position < required { "**" } else { "" }, property.name())
        };
        properties.iter().enumerate().map(name).collect::<Vec<_>>().join(", ")
    };
    let mut page = String::from(
        "# Widgets\n\n[Panels](panels.md) shows how these fit together. `fbdsim blocks --page widgets` prints this page.\n\n\
         Arguments with no name fill a widget's properties in the order shown; those in bold are required.\n\n\
         | Widget | Properties | |\n|---|---|---|\n",
    );
    WIDGETS.iter().for_each(|spec| {
        _ = writeln!(page, "| `{}` | {} | {} |", spec.name, list(spec.properties, spec.required), spec.help)
    });
    _ = writeln!(
        page,
        "\nEvery widget and symbol also takes: {}.\n\n| Property | Takes | |\n|---|---|---|",
        list(COMMON, 0)
    );
    for property in Property::ALL {
        let takes = match property.ty() {
            PropertyType::Choice(choices) => {
                choices.iter().map(|choice| format!("\"{choice}\"")).collect::<Vec<_>>().join(", ")
            }
            other => format!("{other:?}").to_lowercase(),
        };
        _ = writeln!(page, "| `{}` | {takes} | {} |", property.name(), property.help());
    }
    page
}
