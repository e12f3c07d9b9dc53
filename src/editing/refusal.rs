//! Why an edit cannot be made, in words for the user.

use crate::fbd::RefusedImage;
use crate::source::Diagnostic;
use crate::value::Name;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("mend the error in the source first")]
    DoesNotParse,
    /// The edit would bring in this error.
    #[error(transparent)]
    NewError(Box<Diagnostic>),
    #[error("there is no way to write that")]
    CannotBeWritten,

    #[error("that is in no file")]
    InNoFile,
    #[error("{0} is not a .fbd file; change it in the tool that wrote it, or edit the copy that `fbdsim import` makes")]
    Foreign(String),
    #[error("this is Structured Text, which is changed in the Source tab")]
    Text,
    #[error("a standard block cannot be changed; copy its boxes into a macro of your own")]
    StandardBlock,

    #[error("select {0} first")]
    SelectFirst(&'static str),
    #[error("`{0}` cannot be a name; use letters, digits and _, and no keyword")]
    NoPlainName(String),
    #[error("the rung runs through that pin")]
    PinHasPower,
    #[error("the clipboard holds no rungs")]
    NoRungsToPaste,
    #[error("a variable is an input, an output, local or retained")]
    NoSuchKind,
    #[error("there is no step `{0}`")]
    NoSuchStep(Name),
    #[error("a chart needs one step")]
    OnlyStep,
    #[error("the qualifiers are N, S, R, P, P1, P0, L, D, SD, DS and SL")]
    NoSuchQualifier,
    #[error("a priority is a whole number")]
    NoPriority,

    #[error("a name cannot be empty")]
    EmptyName,
    #[error("a name cannot hold a backtick or a line break")]
    UnquotableName,
    #[error("Structured Text names this block, and cannot quote a name; use only letters, digits and _")]
    NoNameForText,
    #[error("there is a `{0}` here already")]
    NameTaken(Name),
    #[error("there is a block called `{0}` already")]
    BlockNameTaken(String),

    #[error("there is a type called `{0}` already")]
    TypeNameTaken(Name),
    #[error("an enumeration needs values, with commas between them")]
    NoValues,
    #[error("there is no block called `{0}`")]
    NoSuchBlock(Name),
    #[error("there is no `{name}` in {block}")]
    NoSuchStatement { name: Name, block: Name },
    #[error("there is no such widget")]
    NoSuchWidget,
    #[error("{widget} has no `{property}`")]
    NoSuchProperty { widget: Name, property: String },

    #[error("it holds other widgets, which a picture cannot; select one of those")]
    HoldsWidgets,
    #[error("a {0} goes into a {1}; select one first")]
    NeedsContainer(String, &'static str),
    #[error("there is no picture called {0}")]
    NoSuchPicture(Name),
    #[error(transparent)]
    Picture(RefusedImage),
    #[error("its `{0}` is computed, so change that under Properties")]
    ComputedProperty(String),
    #[error("a widget can be added once the diagram is complete; wire each ? and mend the marked boxes first")]
    Incomplete,
    #[error("that has no signal for a widget to show")]
    NoSignal,

    #[error("`{0}` and `{1}` are both inputs")]
    BothInputs(String, String),
    #[error("`{0}` and `{1}` are both outputs")]
    BothOutputs(String, String),
    #[error("`{0}` is not a box")]
    NotABox(Name),
    #[error("`{0}` is an input, so nothing can feed it")]
    FeedsInput(Name),
    #[error("wire the pin first")]
    PinNotWired,
    #[error("`{0}` takes no more inputs")]
    NoMoreInputs(Name),
    #[error("give it a line of its own first")]
    SharesLine,
    #[error("the clipboard holds no boxes")]
    NothingToPaste,
    #[error("select the boxes that are to go into the macro")]
    NothingSelected,
    #[error("the type of `{0}` is not known; mend the errors first")]
    UnknownType(String),
}
