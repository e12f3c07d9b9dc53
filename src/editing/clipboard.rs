//! Copying and pasting. The clipboard holds statements as they are written, so a text editor can be either end.

use super::patch::{Patch, rewritten, unindented};
use super::{EditedBlock, Refusal};
use crate::compile;
use crate::drawing::Point;
use crate::model::Role;
use crate::source::{FileId, Source};
use crate::value::Name;

/// How far below one another pasted boxes go that bring no position.
const ROW_HEIGHT: i32 = 5;

impl EditedBlock<'_> {
    pub fn copy(self, names: &[Name]) -> String {
        let patch = Patch::new(self);
        let statements = self.block.statements.iter().filter(|statement| names.contains(&statement.name.name));
        let lines =
            statements.map(|it| unindented(self.text(patch.with_comments(it.span)), patch.indent_of(it.span)) + "\n");
        let positions = patch.drawn_positions().into_iter().filter(|(name, _)| names.contains(name));
        let positions: String = positions.map(|(name, at)| format!(" {name} {}, {} ", at.x, at.y)).collect();
        format!("{}layout {{{positions}}}\n", lines.collect::<String>())
    }
}

impl Patch<'_> {
    /// Names that are taken get a number, and the wires among the pasted statements follow.
    pub(super) fn paste(&mut self, text: &str, at: Point) -> Result<(), Refusal> {
        let text = format!("block Pasted {{\n{text}\n}}");
        let workspace = compile::load(Source::new("", &text), &|_, _| Ok(None)).ok();
        let pasted = workspace.as_ref().and_then(|it| Some((it, it.tree(FileId::MAIN).blocks.first()?)));
        let (workspace, block) = pasted.filter(|(_, it)| !it.statements.is_empty()).ok_or(Refusal::NothingToPaste)?;
        let clip = Patch::new(EditedBlock { workspace, block, ..self.edited });

        let old: Vec<_> = block.statements.iter().map(|statement| statement.name.name.clone()).collect();
        let mut new = Vec::new();
        old.iter().for_each(|name| new.push(self.edited.free_name(name, &new)));
        let idents =
            block.statements.iter().map(|it| &it.name).chain(block.mentions().into_iter().map(|it| &it.read.root));
        let renamed =
            idents.filter_map(|it| Some((it.span, new[old.iter().position(|old| *old == it.name)?].to_string())));
        let renamed: Vec<_> = renamed.collect();
        for role in [Role::Input, Role::Output, Role::Local] {
            let lines = block.statements.iter().filter(|statement| statement.role == role).map(|statement| {
                let lines = rewritten(&text, clip.with_comments(statement.span), renamed.clone());
                unindented(&lines, clip.indent_of(statement.span))
            });
            let lines = lines.collect::<Vec<_>>().join("\n");
            if !lines.is_empty() {
                self.add_statements(role, &lines);
            }
        }
        if block.pins(Role::Output).next().is_some() {
            self.name_the_only_output();
        }

        let place = |(row, name): (i32, &Name)| {
            let stated = block.layout.iter().flat_map(|layout| &layout.positions).find(|it| it.name.name == *name);
            stated.map_or(Point { x: 0, y: row * ROW_HEIGHT }, |it| Point::within_reach(it.x, it.y))
        };
        let places: Vec<_> = (0..).zip(&old).map(place).collect();
        let corner = places.iter().fold(places[0], |a, b| Point { x: a.x.min(b.x), y: a.y.min(b.y) });
        self.place_new(
            new.into_iter().zip(places.iter().map(|it| it.moved(at.x - corner.x, at.y - corner.y))).collect(),
        );
        Ok(())
    }
}
