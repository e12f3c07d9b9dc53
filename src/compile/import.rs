//! A project as a file of the diagram language. Boxes stay boxes, and rungs, charts and text stay what they are.

use std::sync::Arc;

use super::{Options, Program, foreign};
use crate::fbd::{KeptText, Top, Workspace, print, print_section, print_text_block};
use crate::iec::{BodyLanguage, IecFile, Ordering, Outline};
use crate::model::ForeignFile;
use crate::model::Role;
use crate::model::network::{BlockRef, Network, NetworkNode, NodeKind, listed};
use crate::source::{Code, Diagnostic, DiagnosticResult, FileId, Language, Report, Source, Span};
use crate::value::{Name, NameMap};

/// The main file in the diagram language, or None if it is in that already. What has an error is left unwired.
pub fn import(workspace: &Arc<Workspace>, top: &Top) -> DiagnosticResult<Option<Source>> {
    let (main, Top::Network(network)) = (workspace.sources.main(), top) else { return Ok(None) };
    if main.language.is_diagram() {
        return Ok(None);
    }
    let is_part = |file| workspace.folder_of(file) == Some(FileId::MAIN) || (file == FileId::MAIN && !main.is_folder());
    let files: Vec<_> = workspace.sources.iter().filter(|(file, _)| is_part(*file)).collect();
    let project = foreign::read_project(main, &files)?;
    let mut remark = format!("Imported from {}, in the {} dialect.", main.language.name(), project.dialect());
    let (original, mut ways) = (Program::new(workspace, top, None).ok(), NameMap::<Keeping>::default());
    loop {
        let kept = match main.language {
            Language::St => Ok(whole_texts(&project, network, &files, main.is_folder())),
            _ => text_bodies(&project, network, &ways),
        };
        let imported = kept.and_then(|kept| {
            let text = print(network, project.library(), &remark, &kept);
            let imported = Source {
                path: main.path.clone(),
                is_generated: true,
                ..Source::new(main.name.trim_end_matches('/'), &text)
            };
            let original = original.as_ref().filter(|_| !kept.sections.is_empty());
            original.map_or(Ok(()), |original| compare(original, &imported, &kept)).map(|()| imported)
        });
        let Err(Obstacle { pou, error }) = imported else { return Ok(imported.ok()) };
        let next_way = |name: &Name| match (ways.get(name), project.language_of(name)) {
            _ if main.language == Language::St => None,
            (None, Some(_)) if pou.as_ref() == Some(name) => Some(Keeping::Numbered),
            (None | Some(Keeping::Numbered), Some(BodyLanguage::Ladder)) => Some(Keeping::Boxes),
            _ => None,
        };
        let all = || network.callees().into_iter().chain([network]).map(|it| &it.name);
        let with_way = |name: &Name| Some((name.clone(), next_way(name)?));
        let changed =
            pou.as_ref().and_then(with_way).map_or_else(|| all().filter_map(with_way).collect(), |only| vec![only]);
        match &changed[..] {
            [] => return Err(error),
            [(_, Keeping::Numbered)] => {}
            _ => {
                remark += &format!(
                    "\nThe rungs of {} became boxes. With rungs, {}.",
                    listed(changed.iter().map(|it| &it.0)),
                    error.message
                )
            }
        }
        ways.extend(changed);
    }
}

/// What is tried for a POU whose rungs do not run the same from the top down.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeping {
    Numbered,
    Boxes,
}

/// Why a project cannot be kept in the way that was tried, and in which POU if that is known.
struct Obstacle {
    pou: Option<Name>,
    error: Box<Diagnostic>,
}

impl Obstacle {
    fn new(pou: Option<&Name>, span: Span, message: String) -> Self {
        Self { pou: pou.cloned(), error: Diagnostic::error(Code::Unsupported, span, message).into() }
    }
}

/// Whether an import keeps all of a project that has these errors. A wrong name or type leaves a pin open, to be mended
/// in the text, but what fbdsim lacks would just be missing.
pub fn survives_import(diagnostics: &[Diagnostic]) -> bool {
    diagnostics
        .iter()
        .filter(|it| it.is_error())
        .all(|error| matches!(error.code, Code::UnknownName | Code::TypeMismatch))
}

/// Each file as it is, with the POU that runs marked as the diagram. A configuration needs no mark.
fn whole_texts(project: &IecFile, top: &Network, files: &[(FileId, &Source)], is_folder: bool) -> KeptText {
    let mut kept = KeptText { dialect: project.dialect_name(), is_everything: true, ..KeptText::default() };
    for (file, source) in files {
        let (text, list) = (&*source.text, project.list_in(*file));
        if is_folder {
            let name = std::path::Path::new(&source.name).file_name().unwrap_or_default();
            kept.sections.push(format!("// {}\n", name.to_string_lossy().replace(char::is_control, " ")));
        }
        match project.extent_of(&top.name).filter(|extent| extent.file == *file).map(Span::range) {
            Some(pou) => kept.sections.extend([
                print_section(list, &text[..pou.start]),
                print_text_block(
                    "diagram",
                    top,
                    None,
                    project.language_of(&top.name).unwrap_or(BodyLanguage::Text),
                    &text[pou.clone()],
                ),
                print_section(list, &text[pou.end..]),
            ]),
            None => kept.sections.push(print_section(list, text)),
        }
    }
    kept
}

/// The POUs that run and are not boxes, and what they need of the project's types and globals.
fn text_bodies(project: &IecFile, top: &Arc<Network>, ways: &NameMap<Keeping>) -> Result<KeptText, Obstacle> {
    let language_of = |pou: &Network| {
        let is_empty_ladder = pou.listing.is_none() && pou.drawing.is_empty();
        project.language_of(&pou.name).filter(|_| ways.get(&pou.name) != Some(&Keeping::Boxes) && !is_empty_ladder)
    };
    let mut kept = KeptText { dialect: project.dialect_name(), ..KeptText::default() };
    let (mut due, mut seen) = (vec![top], NameMap::default());
    while let Some(network) = due.pop() {
        let obstacle = |error: Diagnostic| Obstacle { pou: Some(network.name.clone()), error: error.into() };
        let ordering = if ways.contains_key(&network.name) { Ordering::Numbered } else { Ordering::AsWritten };
        let text = language_of(network).map(|it| project.print_pou(&network.name, ordering).map(|text| (it, text)));
        let text = text.transpose().map_err(obstacle)?;
        let callees =
            network.calls().filter_map(|it| if let BlockRef::Network(it) = &it.block { Some(it) } else { None });
        // What a dialect makes of a standard function in text is made again from that text.
        for callee in callees.filter(|callee| text.is_none() || project.has_pou(&callee.name)) {
            if text.is_some() && language_of(callee).is_none() {
                check_call(project, network, callee)?;
            }
            due.extend(seen.insert(callee.name.clone(), ()).is_none().then_some(callee));
        }
        match text {
            Some(text) => _ = kept.pous.insert(network.name.clone(), text),
            None => {
                check_drawn(network)?;
                kept.drawn.insert(network.name.clone(), ());
            }
        }
    }
    if !kept.pous.is_empty() {
        let declarations = project.print_declarations(kept.pous.values().map(|(_, text)| text));
        let declared = declarations.iter().flat_map(|(_, text)| Outline::of(text).declared);
        let (types, declared): (_, Vec<_>) = (project.types(), declared.collect());
        kept.types =
            declared.into_iter().filter_map(|it| Some((it.name.clone(), types.get(&it.name)?.clone()))).collect();
        kept.sections = declarations.iter().map(|(list, text)| print_section(list.as_ref(), text)).collect();
        kept.sections.push(String::new());
    }
    Ok(kept)
}

fn cannot_keep(network: &Network, span: Span, what: String) -> Obstacle {
    let message = format!("in `{}`: {what}, which the diagram language cannot say", network.name.as_str());
    Obstacle::new(Some(&network.name), span, message)
}

fn check_drawn(network: &Network) -> Result<(), Obstacle> {
    if let Some(span) = network.inline_text {
        return Err(cannot_keep(network, span, "a box runs statements".to_owned()));
    }
    if let Some(repeated) = network.loops.first() {
        return Err(cannot_keep(network, repeated.span, "a jump leads backwards".to_owned()));
    }
    if let Some(call) = network.repeated_calls.first().and_then(|calls| calls.last()).map(|call| &network.nodes[*call])
    {
        let what = format!("the instance `{}` is called more than once", call.name.as_str());
        return Err(cannot_keep(network, call.declaration.span, what));
    }
    Ok(())
}

fn check_call(project: &IecFile, caller: &Network, callee: &Network) -> Result<(), Obstacle> {
    let pins = callee.pins(Role::Input).chain(callee.pins(Role::Output)).map(|pin| (pin.clone(), ())).collect();
    let Some(obstacle) = project.obstacle_to_call(&callee.name, &pins) else { return Ok(()) };
    let is_it = |node: &&NetworkNode| matches!(&node.kind, NodeKind::Box(call) if *call.block.name() == callee.name);
    let span = caller.nodes.iter().find(is_it).map_or(caller.span, |node| node.declaration.span);
    Err(cannot_keep(caller, span, format!("text calls `{}`, a drawn POU that {obstacle}", callee.name.as_str())))
}

/// Text is read again in new surroundings, so it is checked that it has come out as the same logic.
fn compare(original: &Program, imported: &Source, kept: &KeptText) -> Result<(), Obstacle> {
    let refuse = |span, what: String| Obstacle::new(None, span, what);
    let unreadable = |Report { sources, diagnostics }: Report| {
        let first = diagnostics.iter().find(|it| it.is_error());
        let cause = first.map(|it| format!("{it} (at `{}`)", sources.text(it.span).lines().next().unwrap_or_default()));
        refuse(Span::NOWHERE, format!("its text cannot be kept in a diagram: {}", cause.unwrap_or_default()))
    };
    let copy = super::compile(imported.clone(), &|_, _| Ok(None), &Options::default()).map_err(unreadable)?;
    if kept.is_everything && !original.has_same_logic(&copy) {
        return Err(refuse(Span::NOWHERE, "its text would not run the same in a diagram".to_owned()));
    }
    let networks = |program: &Program| -> NameMap<Arc<Network>> {
        let units = program.top.macros().into_iter().chain([program.top.clone()]);
        units.filter_map(|unit| Some((unit.name.clone(), unit.network()?.clone()))).collect()
    };
    let copies = networks(&copy);
    for (name, network) in networks(original).iter().filter(|(name, _)| kept.pous.contains_key(*name)) {
        let Some(copy) = copies.get(name) else { continue };
        let theirs: NameMap<_> = copy.nodes.iter().map(|node| (node.name.clone(), node)).collect();
        let named = || network.nodes.iter().filter(|node| !node.declaration.is_numbered);
        let is_redeclared = |node: &&NetworkNode| theirs.get(&node.name).is_none_or(|copy| facts(node) != facts(copy));
        let reworked = || network.first_difference(copy).and_then(|name| named().find(|node| node.name == *name));
        if let Some(node) = named().find(is_redeclared).or_else(reworked) {
            let what = format!("in `{}`: `{}` would not be the same in a diagram", name.as_str(), node.name.as_str());
            return Err(Obstacle::new(Some(name), node.declaration.span, what));
        }
    }
    Ok(())
}

/// What the declarations decide about a node.
fn facts(node: &NetworkNode) -> impl PartialEq {
    let initial = node.ty.as_ref().map(|ty| ty.default_leaves());
    let name: &Name = &node.name;
    (name, node.role, &node.ty, initial, &node.address, node.declaration.is_retained)
}
