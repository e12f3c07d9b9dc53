//! The parts of a PLCopen project that are kept as text, printed as a `.st` file would have them.

use rustc_hash::FxHashSet;

use super::chart::{print_action, print_step, print_transition};
use super::ladder::{Ordering, print_rung, rungs_of_sheet};
use super::places::Places;
use super::project::{ElementKind, Initial, Pou, PouKind, Section, TypeRef, Variable};
use super::st::meaningful_parts;
use super::{BodyLanguage, IecFile};
use crate::source::{Diagnostic, Dialect, FileId, Span};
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
        // Rungs and charts run by other rules in a diagram's file, unless that names a dialect.
        let is_drawn =
            self.project.pous.iter().filter_map(Pou::text).any(|body| body.chart.is_some() || !body.rungs.is_empty());
        (!self.project.rules().is_guess || is_drawn).then_some(match self.project.dialect {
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

    /// None if its body is boxes.
    pub fn language_of(&self, name: &Name) -> Option<BodyLanguage> {
        self.pou(name)?.language()
    }

    /// A POU whose body is not boxes, with its declarations and its actions.
    pub fn print_pou(&self, name: &Name, ordering: Ordering) -> Result<String, Diagnostic> {
        let Some(pou) = self.pou(name) else { return Ok(String::new()) };
        if let Some(whole) = pou
            .text()
            .map(|body| &body.written)
            .filter(|it| it.start().start == pou.span.start && pou.name == pou.declared_name)
        {
            let is_closed = meaningful_parts(&whole.text)
                .any(|part| whole.text[part].to_ascii_uppercase().starts_with(&format!("END_{}", keyword(pou))));
            return Ok(format!(
                "{}\n{}",
                whole.text,
                if is_closed { String::new() } else { format!("END_{}\n", keyword(pou)) }
            ));
        }
        let word = keyword(pou);
        let (results, variables): (Vec<_>, Vec<_>) = pou.variables.iter().partition(|it| it.span == pou.span);
        let result: String = results.iter().filter_map(|it| Some(format!(" : {}", type_ref(&it.ty)?))).collect();
        let (declarations, (body, actions)) =
            (lists(&variables, "VAR_EXTERNAL"), self.body_and_actions(pou, ordering)?);
        let actions: String = actions.iter().map(|(name, text)| format!("\n{}\n", print_action(name, text))).collect();
        Ok(format!("{word} {}{result}\n{declarations}\n{}\n{actions}END_{word}\n", name.as_str(), body.trim_end()))
    }

    /// Whatever is drawn becomes rungs.
    fn body_and_actions(&self, pou: &Pou, ordering: Ordering) -> Result<(String, Vec<(Name, String)>), Diagnostic> {
        let (places, elements, mut body) = (Places::new(pou), pou.elements(), String::new());
        let listed = pou.text().into_iter().flat_map(|body| &body.actions);
        let mut actions: Vec<_> = listed.map(|action| (action.name.clone(), action.written.unindented())).collect();
        for (sheet, action, _) in pou.sheets().filter(|(sheet, ..)| !sheet.is_empty()) {
            let text = match &elements[sheet.clone()] {
                [only]
                    if action.is_some()
                        && let Some(statements) = &only.statements =>
                {
                    statements.written.unindented()
                }
                // These are wired to a chart's conditions, which are written as expressions.
                all if pou.language() == Some(BodyLanguage::Chart)
                    && !actions.iter().any(|it| Some(&it.0) == action)
                    && !all.iter().any(|it| matches!(it.kind, ElementKind::Block { .. })) =>
                {
                    continue;
                }
                _ => {
                    let message = format!("in `{}`: a rung has too many branches inside one another", pou.name);
                    let rungs = rungs_of_sheet(elements, sheet, &places, self.project.rules(), ordering);
                    let rungs = rungs.ok_or_else(|| Diagnostic::too_large(pou.span, message))?;
                    let printed: Vec<_> = rungs.iter().map(print_rung).collect();
                    printed.join("\n").replace(";\n//", ";\n\n//")
                }
            };
            match action.map(|name| (name, actions.iter_mut().find(|(own, _)| own == name))) {
                Some((_, Some((_, listed)))) => *listed = text,
                Some((name, None)) => actions.push((name.clone(), text)),
                None => body = text,
            }
        }
        match pou.text() {
            Some(text) if let Some(own) = &text.chart => {
                for step in &own.chart.steps {
                    let leaving =
                        own.chart.transitions.iter().filter(|it| it.from[0] == step.name).map(print_transition);
                    body.extend(
                        [print_step(step)].into_iter().chain(leaving).map(|part| part + "\n").chain(["\n".to_owned()]),
                    );
                }
            }
            Some(text) => text.written.text.trim_matches(['\r', '\n']).clone_into(&mut body),
            None => {}
        }
        Ok((body, actions))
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

fn keyword(pou: &Pou) -> &'static str {
    match pou.kind {
        PouKind::Program => "PROGRAM",
        PouKind::FunctionBlock => "FUNCTION_BLOCK",
        PouKind::Function => "FUNCTION",
    }
}

/// In the order given, which is that of the pins. `global` is the word for a list of those.
fn lists(variables: &[&Variable], global: &str) -> String {
    let head = |variable: &Variable| {
        let word = match variable.section {
            Section::Input => "VAR_INPUT",
            Section::Output => "VAR_OUTPUT",
            Section::InOut => "VAR_IN_OUT",
            Section::Local | Section::Chart => "VAR",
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
