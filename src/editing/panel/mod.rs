//! Changing the widgets of a panel, and the shapes of a symbol.

mod changes;
mod offers;
mod path;
mod pictures;
mod rebinding;
mod settings;
mod signals;
mod text;

pub use offers::{NewWidget, WidgetOffer, widget_offers};
pub use path::{SymbolName, WidgetPath, WidgetPlace};
pub use pictures::{PictureSource, PictureUse};
pub use settings::Setting;
pub use signals::Signal;
pub use text::is_widget;
