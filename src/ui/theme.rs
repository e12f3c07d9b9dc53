//! The window's colours and spacing, light and dark.

use eframe::egui::{Color32, Context, CornerRadius, FontData, FontDefinitions, Stroke, Theme, Ui, Visuals, vec2};

use crate::source::Highlight;

#[derive(Clone, Copy)]
pub struct Palette {
    pub background: Color32,
    /// Bars, groups and side panels.
    pub surface: Color32,
    /// Fields and read-outs.
    pub well: Color32,
    pub control: Color32,
    pub outline: Color32,
    pub text: Color32,
    pub faint_text: Color32,
    pub accent: Color32,
    pub on: Color32,
    /// Forces, and a view of the past.
    pub caution: Color32,
    /// Errors and bad quality.
    pub fault: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const LIGHT: Palette = Palette {
    background: rgb(0xe9ecf0),
    surface: rgb(0xf6f7f9),
    well: rgb(0xffffff),
    control: rgb(0xdfe3e9),
    outline: rgb(0xbcc3cd),
    text: rgb(0x161b22),
    faint_text: rgb(0x59636f),
    accent: rgb(0x2563c9),
    on: rgb(0x1d9a4e),
    caution: rgb(0xa85b00),
    fault: rgb(0xc42b36),
};

const DARK: Palette = Palette {
    background: rgb(0x171a20),
    surface: rgb(0x20242c),
    well: rgb(0x111318),
    control: rgb(0x333945),
    outline: rgb(0x444c5a),
    text: rgb(0xe6e9ee),
    faint_text: rgb(0x9ba4b1),
    accent: rgb(0x5b9bf5),
    on: rgb(0x3fcf77),
    caution: rgb(0xf2a93b),
    fault: rgb(0xff6b72),
};

impl Palette {
    pub fn colour_of(&self, highlight: Option<Highlight>) -> Color32 {
        match highlight {
            None => self.text,
            Some(Highlight::Comment) => self.faint_text,
            Some(Highlight::Keyword) => self.accent,
            Some(Highlight::Literal) => self.caution,
            Some(Highlight::Callee) => self.on,
        }
    }

    pub fn of(ui: &Ui) -> Self {
        if ui.visuals().dark_mode { DARK } else { LIGHT }
    }

    /// The one that can be read on a colour that a diagram has chosen.
    pub fn on_top_of(fill: Color32) -> Self {
        if fill.intensity() < 0.5 { DARK } else { LIGHT }
    }

    /// The edge of a panel's button or field, dark enough to show on a projector.
    pub fn control_outline(&self) -> Stroke {
        Stroke::new(1.0, self.outline.lerp_to_gamma(self.text, 0.25))
    }

    fn apply(self, visuals: &mut Visuals) {
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (self.surface, self.surface, self.well);
        (visuals.error_fg_color, visuals.warn_fg_color, visuals.hyperlink_color) =
            (self.fault, self.caution, self.accent);
        visuals.weak_text_color = Some(self.faint_text);
        visuals.faint_bg_color = self.surface.lerp_to_gamma(self.control, 0.35);
        visuals.selection.bg_fill = self.surface.lerp_to_gamma(self.accent, 0.3);
        visuals.selection.stroke = Stroke::new(1.0, self.text);
        visuals.widgets.noninteractive.bg_stroke.color = self.surface.lerp_to_gamma(self.outline, 0.7);
        let widgets = &mut visuals.widgets;
        for (state, lift) in [
            (&mut widgets.inactive, 0.0),
            (&mut widgets.hovered, 0.1),
            (&mut widgets.active, 0.2),
            (&mut widgets.open, 0.1),
        ] {
            state.bg_fill = self.control.lerp_to_gamma(self.text, lift);
            (state.weak_bg_fill, state.fg_stroke.color, state.corner_radius) =
                (state.bg_fill, self.text, CornerRadius::same(4));
        }
        widgets.noninteractive.fg_stroke.color = self.text;
    }
}

pub fn install(context: &Context) {
    context.set_fonts(fonts());
    for (theme, palette) in [(Theme::Light, LIGHT), (Theme::Dark, DARK)] {
        context.style_mut_of(theme, |style| {
            palette.apply(&mut style.visuals);
            style.spacing.button_padding = vec2(7.0, 3.0);
            style.spacing.item_spacing = vec2(7.0, 5.0);
            style.interaction.selectable_labels = false;
        });
    }
}

/// A character that a font lacks is taken from the next: emoji, then icons, then arrows and mathematical signs.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    for (name, font) in [
        ("emoji", epaint_default_fonts::NOTO_EMOJI_REGULAR),
        ("icons", epaint_default_fonts::EMOJI_ICON),
        ("signs", epaint_default_fonts::HACK_REGULAR),
    ] {
        fonts.font_data.insert(name.to_owned(), FontData::from_static(font).into());
        fonts.families.values_mut().for_each(|family| family.push(name.to_owned()));
    }
    fonts
}
