//! The parts of a PLCopen project that are kept as text, printed as a `.st` file would have them.

use rustc_hash::FxHashSet;

use super::IecFile;
use super::project::{Initial, Pou, PouKind, Section, TypeRef, Variable};
use super::st::meaningful_parts;
use crate::source::{Code, Diagnostic, Dialect, FileId, Span};
use crate::value::{Name, NameMap};

const INDENT: &str = "    ";

impl IecFile {
    pub fn has_pou(&self, name: &Name) -> bool {
        self.pou(name).is_some()
    }

    fn pou(&self, name: &Name) -> Option<&Pou> {
        self.project.pous.iter().find(|pou| pou.name == *name)
    }

    /// The name that the globals of one file of a folder have as a list.
    pub fn list_in(&self, file: FileId) -> Option<&Name> {
        self.project.globals.iter().filter(|global| global.span.file == file).find_map(|global| global.list.as_ref())
    }

    /// What a diagram's `dialect` line calls its rules. None if neither the file nor the user has named a tool.
    pub fn dialect_name(&self) -> Option<&'static str> {
        (!self.project.rules().is_guess).then_some(match self.project.dialect {
            Dialect::Openplc => "openplc",
            Dialect::Openplc4 => "openplc4",
            Dialect::Codesys if self.project.counts_bytes => "twincat",
            Dialect::Codesys => "codesys",
        })
    }

    /// Where a POU of a `.st` file stands in that, from its first word to its last.
    pub fn extent_of(&self, name: &Name) -> Option<Span> {
        let written = &self.pou(name)?.text()?.written;
        Some(written.span_of(written.file?, 0..written.text.len()))
    }

    /// A POU whose body is text, with its declarations. `xml` is the text of the project's file.
    pub fn print_pou(&self, name: &Name, xml: &str) -> Result<Option<String>, Diagnostic> {
        let Some((pou, body)) = self.pou(name).and_then(|pou| Some((pou, pou.text()?))) else { return Ok(None) };
        let word = match pou.kind {
            PouKind::Program => "PROGRAM",
            PouKind::FunctionBlock => "FUNCTION_BLOCK",
            PouKind::Function => "FUNCTION",
        };
        let (results, variables): (Vec<_>, Vec<_>) = pou.variables.iter().partition(|it| it.span == pou.span);
        let result: String = results.iter().filter_map(|it| Some(format!(" : {}", type_ref(&it.ty)?))).collect();
        let (declarations, statements) =
            (lists(&variables, "VAR_EXTERNAL"), body.written.text.trim_matches(['\r', '\n']));
        let mut text =
            format!("{word} {}{result}\n{declarations}\n{}\nEND_{word}\n", name.as_str(), statements.trim_end());
        for (action, statements) in actions(pou, xml)? {
            text += &format!("\nACTION {action}:\n{}\nEND_ACTION\n", statements.trim_end());
        }
        Ok(Some(text))
    }

    /// The types and globals that these texts need. Globals are by the name of their list, and the rest has none.
    pub fn print_declarations<'a>(&self, texts: impl Iterator<Item = &'a String>) -> Vec<(Option<Name>, String)> {
        let (mut words, mut due): (FxHashSet<Name>, Vec<String>) = (FxHashSet::default(), texts.cloned().collect());
        let shares_memory = self.project.dialect.rules().addresses_overlap;
        let all: Vec<_> = self.project.types.values().chain(&self.project.globals).collect();
        let mut is_kept = vec![false; all.len()];
        while !due.is_empty() {
            for text in std::mem::take(&mut due) {
                words.extend(meaningful_parts(&text).map(|part| Name::new(&text[part])));
            }
            for (declared, is_kept) in all.iter().zip(&mut is_kept).filter(|(_, is_kept)| !**is_kept) {
                *is_kept = words.contains(&declared.name)
                    || (shares_memory && declared.location().is_some())
                    || matches!(&declared.ty, TypeRef::Enum(values) if values.iter().any(|it| words.contains(&it.0)));
                due.extend(declaration(declared).filter(|_| *is_kept));
            }
        }
        let kept = all.into_iter().zip(is_kept).filter_map(|(declared, is_kept)| is_kept.then_some(declared));
        let (globals, types): (Vec<_>, Vec<_>) = kept.partition(|declared| declared.section == Section::Global);
        let types: String =
            types.into_iter().filter_map(declaration).map(|it| format!("TYPE\n{it}END_TYPE\n")).collect();
        let by_list =
            globals.chunk_by(|a, b| a.list == b.list).map(|list| (list[0].list.clone(), lists(list, "VAR_GLOBAL")));
        [(None, types)].into_iter().chain(by_list).filter(|(_, text)| !text.is_empty()).collect()
    }

    /// Why text cannot call this POU once it is a macro of the diagram language, which has only inputs and outputs.
    pub fn obstacle_to_call(&self, name: &Name, pins: &NameMap<()>) -> Option<String> {
        let pou = self.pou(name)?;
        let declared = |pin: &Name| pou.variables.iter().find(|variable| variable.name == *pin);
        let is_plain =
            |it: &Variable| it.section != Section::InOut && it.section != Section::Global && it.location().is_none();
        let in_out = pou.variables.iter().find(|variable| variable.section == Section::InOut);
        let shared = pins.keys().find(|pin| !declared(pin).is_some_and(is_plain));
        match (in_out, shared) {
            _ if pou.kind == PouKind::Program => Some("is a program".to_owned()),
            (Some(in_out), _) => Some(format!("has the in-out `{}`", in_out.name.as_str())),
            (_, Some(pin)) => {
                Some(format!("uses a global or located variable, or writes an input (`{}`)", pin.as_str()))
            }
            _ => None,
        }
    }
}

/// The name and the text of each.
fn actions(pou: &Pou, xml: &str) -> Result<Vec<(String, String)>, Diagnostic> {
    let refuse = |what: String| Diagnostic::error(Code::Unsupported, pou.span, format!("in `{}`: {what}", pou.name));
    if pou.text().is_none_or(|body| body.actions.is_empty() && pou.elements().is_empty()) {
        return Ok(Vec::new());
    }
    let document = roxmltree::Document::parse(xml).map_err(|cause| refuse(cause.to_string()))?;
    let is = |node: &roxmltree::Node, tag: &str| node.tag_name().name() == tag;
    let own = document.descendants().filter(|node| is(node, "pou") && node.range().contains(&pou.span.range().start));
    let called = |name: &str| pou.mentions().iter().any(|mention| mention.path().root.is(name));
    let mut found = Vec::new();
    for action in own.flat_map(|pou| pou.descendants()).filter(|node| is(node, "action")) {
        let name = action.attribute("name").unwrap_or_default();
        let mut bodies = action.children().filter(|node| is(node, "body")).flat_map(|body| body.children());
        match bodies.find(|node| is(node, "ST") || is(node, "IL")) {
            Some(body) => {
                let text = body.descendants().filter(|node| node.is_text()).filter_map(|node| node.text());
                found.push((name.to_owned(), text.collect()));
            }
            None if called(name) => return Err(refuse(format!("the action `{name}` is drawn, and its POU is text"))),
            None => {}
        }
    }
    Ok(found)
}

/// In the order given, which is that of the pins. `global` is the word for a list of those.
fn lists(variables: &[&Variable], global: &str) -> String {
    let head = |variable: &Variable| {
        let word = match variable.section {
            Section::Input => "VAR_INPUT",
            Section::Output => "VAR_OUTPUT",
            Section::InOut => "VAR_IN_OUT",
            Section::Local => "VAR",
            Section::Temporary => "VAR_TEMP",
            Section::Global => global,
        };
        let kinds = [(variable.is_constant, " CONSTANT"), (variable.is_retained, " RETAIN")];
        format!("{word}{}", kinds.map(|(is_so, word)| if is_so { word } else { "" }).concat())
    };
    let list = |list: &[&Variable]| {
        format!("{}\n{}END_VAR\n", head(list[0]), list.iter().filter_map(|it| declaration(it)).collect::<String>())
    };
    variables.chunk_by(|a, b| head(a) == head(b)).map(list).collect()
}

/// None for one that has no usable type, and so cannot be in use.
fn declaration(variable: &Variable) -> Option<String> {
    let address = variable.address.as_ref().map(|address| format!(" AT {address}")).unwrap_or_default();
    let initial = variable.initial.as_ref().map(|it| format!(" := {}", initial(it))).unwrap_or_default();
    let doc = variable.doc.split_whitespace().collect::<Vec<_>>().join(" ");
    let (name, ty) = (variable.name.as_str(), type_ref(&variable.ty)?);
    let text = format!("{name}{address} : {ty}{initial};{}{doc}", if doc.is_empty() { "" } else { " // " });
    Some(text.lines().map(|line| format!("{INDENT}{line}\n")).collect())
}

fn type_ref(ty: &TypeRef) -> Option<String> {
    Some(match ty {
        TypeRef::Named(name) if name.is("") => return None,
        TypeRef::Named(name) => name.as_str().to_owned(),
        TypeRef::String(length) => format!("STRING{}", length.as_ref().map(|it| format!("[{it}]")).unwrap_or_default()),
        TypeRef::Array(ranges, element) => {
            format!("ARRAY[{}] OF {}", with_commas(ranges.iter().map(|range| range.join(".."))), type_ref(element)?)
        }
        TypeRef::Enum(values) => {
            let value = |(name, number): &(Name, Option<String>)| {
                format!("{}{}", name.as_str(), number.as_ref().map(|it| format!(" := {it}")).unwrap_or_default())
            };
            format!("({})", with_commas(values.iter().map(value)))
        }
        TypeRef::Subrange(limits, base) => format!("{}({})", type_ref(base)?, limits.join("..")),
        TypeRef::Struct(fields) => {
            format!("STRUCT\n{}END_STRUCT", fields.iter().map(declaration).collect::<Option<String>>()?)
        }
        TypeRef::Faulty(_) => return None,
    })
}

fn initial(value: &Initial) -> String {
    match value {
        Initial::Simple(text) => text.clone(),
        Initial::Array(runs) => {
            let run = |(count, value): &(usize, Option<Initial>)| match value.as_ref().map(initial) {
                Some(value) if *count == 1 => value,
                value => format!("{count}({})", value.unwrap_or_default()),
            };
            format!("[{}]", with_commas(runs.iter().map(run)))
        }
        Initial::Struct(members) if members.is_empty() => "()".to_owned(),
        Initial::Struct(members) => {
            format!(
                "({})",
                with_commas(members.iter().map(|(name, it)| format!("{} := {}", name.as_str(), initial(it))))
            )
        }
    }
}

fn with_commas(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
