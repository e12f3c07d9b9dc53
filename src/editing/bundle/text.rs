//! Writing several files as one.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Bundle;
use super::names::{Form, Namespace, Reference, Scopes};
use crate::editing::patch::rewritten;
use crate::fbd::syntax::with_line_ends_of;
use crate::fbd::{Library, Workspace, print_section};
use crate::simulator::Rename;
use crate::source::{FileId, Language, Source, Span};
use crate::value::Name;

type Replacements = Vec<(Span, String)>;

pub fn merged(bundle: &Bundle, scopes: &Scopes) -> (String, Vec<Rename>) {
    let (workspace, main) = (scopes.workspace, &*bundle.sources.main().text);
    let (mut replacements, renames) = renaming(bundle, scopes);
    let mut order = Vec::new();
    add_in_order(bundle, FileId::MAIN, &mut order);

    let (mut uses, mut used) = (String::new(), BTreeSet::new());
    for file in order.iter().rev() {
        for (line, found) in workspace.tree(*file).uses.iter().zip(&bundle.uses[file.index()]) {
            if !bundle.holds(found.file) && used.insert(found.file) {
                uses += &format!("{}\n", bundle.sources.text(line.span));
            }
            replacements.push((with_line_end(bundle, line.span), String::new()));
        }
    }

    let mut added = uses;
    for (file, source) in order.iter().filter_map(|file| Some((*file, bundle.sources.get(*file)?))) {
        if file == FileId::MAIN {
            added += "\n// ---- The diagram's own part ----\n";
            break;
        }
        if source.language == Language::St {
            added += &as_sections(workspace, file, source);
            continue;
        }
        // Tests outside any block run only when their own file is the one that is opened.
        replacements.extend(workspace.tree(file).tests.iter().map(|test| (test.span, String::new())));
        let start = header_length(&source.text);
        let body = rewritten(&source.text, Span::new(file, start..source.text.len()), replacements.clone());
        let comments = source.text[..start].lines().map(|line| line.trim_start_matches('\u{feff}').trim());
        let comments: String = comments.filter(|line| line.starts_with("//")).map(|line| format!("{line}\n")).collect();
        added += &format!("\n// ---- From {} ----\n\n{comments}{}\n", title(source), body.trim());
    }

    // A file runs its only block, but among several it runs the last diagram.
    if let [only] = &workspace.tree(FileId::MAIN).blocks[..]
        && !only.is_diagram
    {
        replacements.push((Span { end: only.span.start + "block".len() as u32, ..only.span }, "diagram".into()));
    }
    // Constants and types see only those above them, so what was used goes before all that the main file declares.
    let first_use = workspace.tree(FileId::MAIN).uses.first().map_or(0, |used| used.span.start);
    let is_first = scopes.declared(FileId::MAIN).all(|(_, ident)| ident.span.start > first_use);
    let start = if is_first { first_use as usize } else { header_length(main) };
    let rest = rewritten(main, Span::new(FileId::MAIN, start..main.len()), replacements);
    (format!("{}{}{rest}", &main[..start], with_line_ends_of(main, &added)), renames)
}

/// A `.st` file, or those of a folder.
fn as_sections(workspace: &Workspace, file: FileId, source: &Source) -> String {
    let is_part = |each| if source.is_folder() { workspace.folder_of(each) == Some(file) } else { each == file };
    let section = |(_, part): (_, &Source)| {
        let stem = Path::new(&part.name).file_stem().map(|stem| Name::new(&stem.to_string_lossy()));
        let list = stem.filter(|_| source.is_folder() && part.text.to_uppercase().contains("VAR_GLOBAL"));
        format!("\n// ---- From {} ----\n\n{}", title(part), print_section(list.as_ref(), &part.text))
    };
    let dialect = source.dialect.map(|dialect| format!("\ndialect {}\n", format!("{dialect:?}").to_lowercase()));
    dialect.into_iter().chain(workspace.sources.iter().filter(|(each, _)| is_part(*each)).map(section)).collect()
}

/// Each file of the bundle after those that it uses.
fn add_in_order(bundle: &Bundle, file: FileId, order: &mut Vec<FileId>) {
    if bundle.files.contains(&file) && !order.contains(&file) {
        bundle.used_by(file).for_each(|used| add_in_order(bundle, used, order));
        order.push(file);
    }
}

/// Gives a new name to what would be declared twice, or would hide something from outside. The main file chooses first.
fn renaming(bundle: &Bundle, scopes: &Scopes) -> (Replacements, Vec<Rename>) {
    let references: Vec<_> = bundle.files.iter().flat_map(|file| scopes.references(*file)).collect();
    let outside = references.iter().filter(|reference| !bundle.holds(reference.declared_in));
    let mut taken: FxHashSet<_> = outside.map(|reference| (reference.space, reference.name)).collect();
    let texts = bundle.sources.iter().map(|(_, source)| source.text.to_lowercase());
    let mut written: String = texts.collect();

    let (mut replacements, mut renames, mut new_names) = (Vec::new(), Vec::new(), FxHashMap::default());
    for file in bundle.files.iter().copied() {
        for (space, ident) in scopes.declared(file).filter(|(space, ident)| !taken.insert((*space, &ident.name))) {
            let from = ident.name.as_str().to_owned();
            let mut candidates = (2_usize..).map(|number| format!("{from}_{number}"));
            let to = candidates.find(|name| !written.contains(&name.to_lowercase())).unwrap_or_default();
            written += &to.to_lowercase();
            replacements.push((ident.span, space.spell(&Name::new(&to))));
            new_names.insert((Some(file), space, &ident.name), Name::new(&to));
            if space == Namespace::Block {
                renames.push(Rename { block: None, from, to });
            }
        }
    }
    for Reference { space, name, declared_in, span, form } in references {
        match (form, new_names.get(&(declared_in, space, name))) {
            (Form::AmbiguousVariant(variant), new) => {
                replacements.push((span, format!("{}#{variant}", new.unwrap_or(name))));
            }
            (Form::Prefix, Some(new)) => replacements.push((span, format!("{new}#"))),
            (Form::Plain, Some(new)) => replacements.push((span, space.spell(new))),
            (_, None) => {}
        }
    }
    (replacements, renames)
}

/// Up to the end of the `format` line or, if there is none, of the byte-order mark.
fn header_length(text: &str) -> usize {
    let body = text.trim_start_matches('\u{feff}');
    let mut rest = body.trim_start();
    while rest.starts_with("//") {
        rest = rest.trim_start_matches(|letter| !matches!(letter, '\r' | '\n')).trim_start();
    }
    let Some((_, version)) =
        rest.split_at_checked("format".len()).filter(|(word, _)| word.eq_ignore_ascii_case("format"))
    else {
        return text.len() - body.len();
    };
    let rest = version.trim_start().trim_start_matches(|letter: char| letter.is_ascii_digit());
    text.len() - after_line_end(rest).len()
}

fn with_line_end(bundle: &Bundle, span: Span) -> Span {
    let text = bundle.sources.get(span.file).map_or("", |source| &source.text);
    Span::new(span.file, span.start as usize..text.len() - after_line_end(&text[span.end as usize..]).len())
}

/// Skips the rest of the line, if it is blank.
fn after_line_end(text: &str) -> &str {
    let rest = text.trim_start_matches([' ', '\t']);
    rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest)
}

/// Without its folder, which is nothing to those who are sent the diagram.
fn title(source: &Source) -> String {
    match source.path {
        Some(_) => {
            Path::new(&source.name).file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
        }
        None => Library::name_of(source).to_owned(),
    }
}
