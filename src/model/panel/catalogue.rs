//! The built-in widgets and shapes, each declared once: its name, its help and the properties that it takes.

use Property::*;
use WidgetKind::Process;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum WidgetKind {
    #[default]
    Panel,
    Row,
    Column,
    Group,
    Grid,
    Stack,
    Canvas,
    Button,
    Switch,
    Lamp,
    Entry,
    Readout,
    Stopwatch,
    Digits,
    Text,
    Image,
    Key,
    FocusLost,
    Rect,
    Ellipse,
    Line,
    Polygon,
    Process(ProcessKind),
    /// A picture that the diagram declares.
    Symbol,
}

impl WidgetKind {
    pub fn has_children(self) -> bool {
        WIDGETS.iter().any(|spec| spec.kind == self && spec.has_children)
    }
}

/// The widgets of a control room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProcessKind {
    Pipe,
    Bar,
    Dial,
    Slider,
    Selector,
    Latch,
    Confirm,
    Trend,
    Pen,
    Pages,
    AlarmBanner,
    AlarmList,
    AlarmHistory,
}

#[derive(Debug)]
pub struct WidgetSpec {
    pub kind: WidgetKind,
    pub name: &'static str,
    pub help: &'static str,
    /// Its own properties, in the order that arguments with no name fill them.
    pub properties: &'static [Property],
    /// How many of those, from the first, have to be given.
    pub required: usize,
    pub has_children: bool,
}

const fn container(
    kind: WidgetKind,
    name: &'static str,
    properties: &'static [Property],
    help: &'static str,
) -> WidgetSpec {
    WidgetSpec { kind, name, help, properties, required: 0, has_children: true }
}

const fn leaf(
    kind: WidgetKind,
    name: &'static str,
    required: usize,
    properties: &'static [Property],
    help: &'static str,
) -> WidgetSpec {
    WidgetSpec { kind, name, help, properties, required, has_children: false }
}

const GAUGE: &[Property] = &[Label, Value, Min, Max, Low, High, Setpoint, Unit, Decimals];

#[rustfmt::skip]
pub const WIDGETS: &[WidgetSpec] = &[
    container(WidgetKind::Panel, "panel", &[Fill, Gap, Align, Padding, Scroll, Addresses], "The whole panel: a column that is scaled to fit the window."),
    container(WidgetKind::Row, "row", &[Gap, Align, Fill, Padding, Radius], "Puts its children side by side."),
    container(WidgetKind::Column, "column", &[Gap, Align, Fill, Padding, Radius, Wrap], "Puts its children one below the other."),
    container(WidgetKind::Group, "group", &[Label, Gap, Align, Fill, Padding, Radius, Wrap], "A column in a frame, with a title."),
    container(WidgetKind::Grid, "grid", &[Columns, Gap, Fill, Padding, Radius], "Fills equal cells with its visible children, row by row."),
    container(WidgetKind::Stack, "stack", &[Fill, Padding, Radius], "Centres its children on top of one another."),
    container(WidgetKind::Canvas, "canvas", &[Width, Height, Fill, Radius], "Puts each child at its own `x` and `y`."),
    leaf(WidgetKind::Button, "button", 2, &[Label, Press, Value, Key, Selected, Normally, Colour], "A push button. It sends a command, or works a BOOL input for as long as it is held."),
    leaf(WidgetKind::Switch, "switch", 2, &[Label, Input, Key, Colour], "Turns a BOOL input on and off."),
    leaf(WidgetKind::Lamp, "lamp", 2, &[Label, On, Colour], "Lights up while a BOOL is TRUE."),
    leaf(WidgetKind::Entry, "entry", 2, &[Label, Input, Min, Max, Unit, Decimals], "A field in which a number, a time or a text is typed. On a command it sends that, and shows `value`."),
    leaf(WidgetKind::Readout, "readout", 2, &[Label, Value, Unit, Decimals], "Shows any value."),
    leaf(WidgetKind::Stopwatch, "stopwatch", 2, &[Label, Time, Colour], "Shows a TIME as minutes and seconds, in seven segments."),
    leaf(WidgetKind::Digits, "digits", 2, &[Label, Value, Places, Colour], "Shows an integer in seven segments."),
    leaf(WidgetKind::Text, "text", 1, &[Value, Size, Colour, Bold, Align, Decimals], "A text or a value, with no frame."),
    leaf(WidgetKind::Image, "image", 1, &[Pictures, Choice], "One of the file's own pictures, as large as fits without stretching."),
    leaf(WidgetKind::Key, "key", 2, &[Key, Press, Value], "Binds a key. It takes no room."),
    leaf(WidgetKind::FocusLost, "focus_lost", 1, &[Press, Value], "Acts when the window loses the focus. It takes no room."),
    leaf(WidgetKind::Rect, "rect", 4, &[X, Y, Width, Height, Fill, Stroke, StrokeWidth, Radius], "A rectangle."),
    leaf(WidgetKind::Ellipse, "ellipse", 4, &[X, Y, Width, Height, Fill, Stroke, StrokeWidth], "The ellipse that fills a rectangle."),
    leaf(WidgetKind::Line, "line", 1, &[Points, Stroke, StrokeWidth], "A line through points."),
    leaf(WidgetKind::Polygon, "polygon", 1, &[Points, Fill, Stroke, StrokeWidth], "A closed shape. To be filled it has to be convex."),
    leaf(Process(ProcessKind::Pipe), "pipe", 1, &[Points, Flowing], "A pipe through points."),
    leaf(Process(ProcessKind::Bar), "bar", 4, GAUGE, "An upright gauge that shows the normal range and the setpoint."),
    leaf(Process(ProcessKind::Dial), "dial", 4, GAUGE, "A round gauge that shows the normal range and the setpoint."),
    leaf(Process(ProcessKind::Slider), "slider", 4, &[Label, Input, Min, Max, Unit, Decimals], "Sets a number when it is let go."),
    leaf(Process(ProcessKind::Selector), "selector", 2, &[Label, Input], "Chooses one value of an enumeration."),
    leaf(Process(ProcessKind::Latch), "latch", 2, &[Label, Input], "A button that stays down while its BOOL input is TRUE."),
    leaf(Process(ProcessKind::Confirm), "confirm", 2, &[Label, Command, Value], "A button that asks before it sends its command."),
    WidgetSpec { required: 3, ..container(Process(ProcessKind::Trend), "trend", &[Span, Min, Max], "A chart of the recent past of each `pen` in it.") },
    leaf(Process(ProcessKind::Pen), "pen", 2, &[Label, Signal, Unit, Decimals, Colour], "One line of a trend."),
    container(Process(ProcessKind::Pages), "pages", &[Tabs, Fill, Padding], "Shows one `page` at a time."),
    WidgetSpec { required: 1, ..container(WidgetKind::Column, "page", &[Label, Gap, Align, Padding], "A column that is one of `pages`.") },
    WidgetSpec { required: 1, ..container(WidgetKind::Stack, "link", &[Opens], "A click on its children turns to a page.") },
    leaf(WidgetKind::Column, "faceplate", 1, &[Of], "The panel of a macro, for one of its instances."),
    leaf(Process(ProcessKind::AlarmBanner), "alarm_banner", 0, &[], "The most pressing alarm, and how many more there are."),
    leaf(Process(ProcessKind::AlarmList), "alarm_list", 0, &[Shelve], "Every alarm that is not normal."),
    leaf(Process(ProcessKind::AlarmHistory), "alarm_history", 0, &[], "Each change of an alarm's state, newest first."),
];

/// What every widget, shape and symbol takes, by name.
pub const COMMON: &[Property] = &[
    X, Y, Width, Height, Grow, Optional, Visible, Enabled, Press, Value, Normally, RightPress, Label, Hint, Opacity,
    Rotation, ScaleX, ScaleY, Blink, Glide,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyType {
    /// Any number.
    Number,
    Bool,
    Time,
    Colour,
    Text,
    Any,
    Points,
    /// One of these texts, in any letter case.
    Choice(&'static [&'static str]),
    /// A command to send, or an input to set.
    Action,
    Input,
    /// The path of any signal.
    Signal,
    /// The path of a macro's instance.
    Instance,
    /// The name of an `image` declaration in quotes, or an array of such names.
    Pictures,
}

macro_rules! properties {
    ($($variant:ident $name:literal $ty:expr, $help:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Property { $($variant),* }

        impl Property {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn ty(self) -> PropertyType {
                use PropertyType as Is;
                match self { $(Self::$variant => $ty),* }
            }

            pub fn help(self) -> &'static str {
                match self { $(Self::$variant => $help),* }
            }
        }
    };
}

properties! {
    Addresses "addresses" Is::Bool, "With FALSE, no I/O address is shown beside a widget.";
    Align "align" Is::Choice(&["start", "centre", "end"]), "Where children sit across a row or a column, or a text in its width.";
    Blink "blink" Is::Bool, "Blinks twice a second while TRUE.";
    Bold "bold" Is::Bool, "Heavier letters.";
    Choice "choice" Is::Any, "Which picture shows, counted from 0: a BOOL, an integer or an enumeration. Past either end, none does.";
    Colour "colour" Is::Colour, "Of the letters, the light or the button.";
    Columns "columns" Is::Number, "Cells in each row.";
    Command "command" Is::Action, "The command that it sends.";
    Decimals "decimals" Is::Number, "Digits after the point.";
    Enabled "enabled" Is::Bool, "While FALSE, it and its children take no input.";
    Fill "fill" Is::Colour, "The colour of the inside.";
    Flowing "flowing" Is::Bool, "While FALSE the pipe is drawn hollow.";
    Gap "gap" Is::Number, "The space between children.";
    Glide "glide" Is::Time, "How long it takes to move to a new `x` and `y`.";
    Grow "grow" Is::Bool, "Widens it to take the room that the pane has to spare.";
    Height "height" Is::Number, "In place of its natural height.";
    High "high" Is::Number, "The top of the normal range.";
    Hint "hint" Is::Text, "Shown when the pointer rests on it.";
    Input "input" Is::Input, "The input that it shows and sets.";
    Key "key" Is::Choice(KEYS), "The key that presses it.";
    Label "label" Is::Text, "Its caption, and its name for screen readers.";
    Low "low" Is::Number, "The bottom of the normal range.";
    Max "max" Is::Number, "The greatest value that may be entered, or the top of the scale.";
    Min "min" Is::Number, "The least value that may be entered, or the bottom of the scale.";
    Normally "normally" Is::Choice(&["open", "closed"]), "With \"closed\", the BOOL input of `press` is TRUE at rest and FALSE while held.";
    Of "of" Is::Instance, "The instance, such as `pump[1]`.";
    On "on" Is::Bool, "Whether it is lit.";
    Opacity "opacity" Is::Number, "From 0, which is clear, to 1.";
    Opens "opens" Is::Text, "The label of a page.";
    Optional "optional" Is::Bool, "In a row, it is shown only if that makes the panel no smaller.";
    Padding "padding" Is::Number, "The space around the children.";
    Pictures "pictures" Is::Pictures, "The name of a picture, or several as `[\"off\", \"on\"]`.";
    Places "places" Is::Number, "How many digits there is room for.";
    Points "points" Is::Points, "Corners, as `[[x, y], [x, y]]`.";
    Press "press" Is::Action, "A click sends this command, or sets this input to `value`. A BOOL input with no `value` is TRUE while held.";
    Radius "radius" Is::Number, "Of the corners.";
    RightPress "right_press" Is::Action, "The command that a right click sends.";
    Rotation "rotation" Is::Number, "Degrees clockwise about its centre.";
    ScaleX "scale_x" Is::Number, "Stretches it sideways about its centre; below 0 it is mirrored.";
    ScaleY "scale_y" Is::Number, "Stretches it upwards about its centre; below 0 it is mirrored.";
    Scroll "scroll" Is::Bool, "The panel scrolls where it would otherwise be too small to read.";
    Selected "selected" Is::Bool, "Shows it as the one that is chosen.";
    Setpoint "setpoint" Is::Number, "Marked with a pointer.";
    Shelve "shelve" Is::Time, "How long its buttons shelve an alarm for; 10 minutes if not given.";
    Signal "signal" Is::Signal, "The path of the signal to draw.";
    Size "size" Is::Number, "The height of the letters.";
    Span "span" Is::Time, "How much of the past it shows.";
    Stroke "stroke" Is::Colour, "The colour of the outline.";
    StrokeWidth "stroke_width" Is::Number, "The width of the outline.";
    Tabs "tabs" Is::Bool, "With FALSE, only links turn its pages.";
    Time "time" Is::Time, "The time to show.";
    Unit "unit" Is::Text, "Shown after the value.";
    Value "value" Is::Any, "What it shows or, with `press`, what it sends.";
    Visible "visible" Is::Bool, "While FALSE it is not drawn, takes no input, and takes no room.";
    Width "width" Is::Number, "In place of its natural width.";
    Wrap "wrap" Is::Bool, "Splits it into as many columns as the pane has room for.";
    X "x" Is::Number, "Its left edge in a canvas or a symbol; elsewhere, how far it is moved to the right.";
    Y "y" Is::Number, "Its top edge in a canvas or a symbol; elsewhere, how far it is moved down.";
}

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "Up", "Down", "Left", "Right", "Space", "Enter", "Escape", "Backspace", "Delete", "Home", "End", "PageUp", "PageDown",
    "A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M", "N", "O", "P", "Q", "R", "S", "T", "U", "V", "W", "X",
    "Y", "Z", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "Plus", "Minus", "F2", "F3", "F4",
];
