//! Changing a diagram. Every [`Edit`] replaces ranges of the source and leaves all other bytes alone. This layer knows
//! nothing of egui.

mod body;
mod body_editing;
mod boxes;
mod bundle;
mod catalogue;
mod clipboard;
mod colouring;
mod disk;
mod document;
mod draft;
mod earlier;
mod edited_block;
mod extract;
mod layout;
mod neighbours;
mod panel;
mod patch;
pub mod recovery;
mod references;
mod refusal;
mod saving;
mod search;
mod steady;
#[cfg(test)]
mod tests;
mod text_macro;
mod types;
mod wires;

pub use body::{
    BodyEdit, BoxOffer, ChartEdit, NewElement, RungEdit, VariableField, VariableKind, WrittenBody, box_offers,
};
pub use boxes::{Field, Terminal};
pub use catalogue::{Offer, offers};
pub use colouring::Colouring;
pub use document::{Compiled, Document};
pub use draft::Draft;
pub use edited_block::{EditedBlock, View};
pub use neighbours::Edge;
pub use panel::{
    NewWidget, PictureSource, PictureUse, Setting, Signal, SymbolName, WidgetOffer, WidgetPath, WidgetPlace, is_widget,
    widget_offers,
};
pub use refusal::Refusal;
pub use saving::SaveFault;
pub use search::rank;

use crate::drawing::Point;
use crate::iec::BodyLanguage;
use crate::value::Name;
use patch::{Guard, Patch};

/// A change to the macro in view.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// `library` is what has to be brought in with `use`.
    AddBox {
        block: Name,
        library: Option<String>,
        at: Point,
    },
    AddTerminal {
        terminal: Terminal,
        at: Point,
    },
    Delete(Vec<Name>),
    /// Statements as [`EditedBlock::copy`] gives them.
    Paste {
        text: String,
        at: Point,
    },
    Rename {
        from: Name,
        to: String,
    },
    /// Renames the macro in view.
    RenameBlock(String),
    Set {
        statement: Name,
        field: Field,
        text: String,
    },
    MakeMacro {
        statements: Vec<Name>,
        name: String,
    },

    /// Declares a macro with a body in an IEC language, and adds a box of it.
    AddTextMacro {
        name: String,
        language: BodyLanguage,
        at: Point,
    },
    /// Gives the macro in view, which is empty, such a body.
    SetLanguage(BodyLanguage),
    /// It is for [`Document::edit_body`].
    Body(BodyEdit),

    Connect {
        from: Pin,
        to: Pin,
    },
    /// A constant or any expression. With no text, the pin is left open.
    Feed {
        to: Pin,
        text: String,
    },
    Invert(Pin),
    ToggleFeedback(Pin),
    /// Has each box of an array read the element so many rows down and columns to the right of its own.
    Neighbour {
        to: Pin,
        offset: [i32; 2],
        edge: Edge,
    },
    /// Declares an enumeration, and gives a statement that type. The values have commas between them.
    AddEnumeration {
        name: String,
        values: String,
        statement: Name,
    },
    SetEnumeration {
        name: Name,
        values: String,
    },
    AddInput(Name),

    Move {
        statements: Vec<Name>,
        by: Point,
    },
    Tidy,
    /// Adds a comment, or replaces the one at `position`. With no text, that is removed.
    Note {
        position: Option<usize>,
        text: String,
        at: Point,
    },

    /// Declares the panel that was made from the inputs and outputs, so that it can be changed.
    WritePanel,
    AddWidget {
        new: NewWidget,
        place: WidgetPlace,
    },
    ReplaceWidget {
        widget: WidgetPath,
        new: NewWidget,
    },
    SwapWidgets(WidgetPath, WidgetPath),
    ShowPicture {
        source: PictureSource,
        used: PictureUse,
    },
    /// Takes the picture at a position out of those that an `image` chooses among.
    RemovePicture(WidgetPath, usize),
    /// Enlarges a canvas for the widget that the last edit placed. Undo takes both back together.
    GrowCanvas {
        canvas: WidgetPath,
        values: Vec<(String, String)>,
    },
    /// A property with no text is removed.
    SetProperties {
        widget: WidgetPath,
        values: Vec<(String, String)>,
    },
    DeleteWidget(WidgetPath),
}

/// A pin of a statement's box or, with no name, the statement's own value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub statement: Name,
    pub name: Option<Name>,
}

impl Edit {
    /// The ways in which it could be written, the most natural first.
    fn patches<'a>(&self, edited: EditedBlock<'a>) -> Result<Vec<Patch<'a>>, Refusal> {
        let mut patch = Patch::new(edited);
        match self {
            Self::Connect { from, to } => return wires::connections(edited, from, to),
            Self::AddBox { block, library, at } => patch.add_box(block, library.as_deref(), *at)?,
            Self::AddTerminal { terminal, at } => patch.add_terminal(*terminal, *at),
            Self::Delete(statements) => patch.delete(statements)?,
            Self::Paste { text, at } => patch.paste(text, *at)?,
            Self::Rename { from, to } => patch.rename(from, to)?,
            Self::RenameBlock(to) => patch.rename_block(to)?,
            Self::Set { statement, field, text } => patch.set(statement, *field, text.trim())?,
            Self::MakeMacro { statements, name } => patch.make_macro(statements, name)?,
            Self::AddTextMacro { name, language, at } => patch.add_text_macro(name, *language, *at)?,
            Self::SetLanguage(language) => patch.set_language(*language),
            Self::Body(_) => return Err(Refusal::CannotBeWritten),
            Self::Feed { to, text } => return wires::constants(edited, to, text.trim()),
            Self::Neighbour { to, offset, edge } => return neighbours::from_neighbour(edited, to, *offset, *edge),
            Self::ToggleFeedback(pin) => patch.toggle_feedback(pin)?,
            Self::AddEnumeration { name, values, statement } => patch.add_enumeration(name, values, statement)?,
            Self::SetEnumeration { name, values } => patch.set_enumeration(name, values)?,
            Self::Invert(pin) => patch.invert(pin)?,
            Self::AddInput(statement) => patch.add_input(statement)?,
            Self::Move { statements, by } => patch.move_by(statements, *by),
            Self::Tidy => patch.tidy(),
            Self::Note { position, text, at } => patch.note(*position, text.trim(), *at),
            Self::WritePanel => patch.write_panel(None),
            Self::AddWidget { new, place } => patch.add_widget(new, place)?,
            Self::ReplaceWidget { widget, new } => patch.replace_widget(widget, new)?,
            Self::SwapWidgets(one, other) => patch.swap_widgets(one, other)?,
            Self::ShowPicture { source, used } => patch.show_picture(source, used)?,
            Self::RemovePicture(widget, position) => patch.remove_picture(widget, *position)?,
            Self::GrowCanvas { canvas, values } => patch.set_properties(canvas, values)?,
            Self::SetProperties { widget, values } => patch.set_properties(widget, values)?,
            Self::DeleteWidget(widget) => patch.delete_widget(widget)?,
        }
        Ok(vec![patch])
    }

    /// Whether it adds to a body of boxes. Any other edit of those names a statement, which a text body does not have.
    fn is_on_sheet(&self) -> bool {
        use Edit::{AddBox, AddTerminal, AddTextMacro, MakeMacro, Note, Paste, Tidy};
        matches!(
            self,
            AddBox { .. }
                | AddTerminal { .. }
                | AddTextMacro { .. }
                | MakeMacro { .. }
                | Note { .. }
                | Paste { .. }
                | Tidy
        )
    }

    /// A diagram passes through states that are incomplete, so only some new errors are a reason to refuse.
    fn guard(&self) -> Guard {
        match self {
            Self::Connect { to: pin, .. } | Self::Feed { to: pin, .. } | Self::Invert(pin) => {
                Guard::Statement(pin.statement.clone())
            }
            Self::Rename { .. }
            | Self::RenameBlock(_)
            | Self::ToggleFeedback(_)
            | Self::Neighbour { .. }
            | Self::SetEnumeration { .. }
            | Self::MakeMacro { .. }
            | Self::AddWidget { .. }
            | Self::ReplaceWidget { .. }
            | Self::ShowPicture { .. }
            | Self::RemovePicture(..)
            | Self::SetProperties { .. } => Guard::Everything,
            _ => Guard::Syntax,
        }
    }
}
