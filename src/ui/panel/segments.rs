//! Seven-segment displays.

use eframe::egui::{Align2, Color32, Pos2, Rect, Stroke, Ui, Vec2, pos2, vec2};

use super::Drawn;
use super::brush::{Brush, Lettering};
use super::metrics::text_size;
use super::props::Props;
use crate::model::panel::{Property, WidgetKind};
use crate::ui::theme::Palette;

const DIGIT: Vec2 = vec2(11.0, 20.0);
const PITCH: f32 = 17.0;
const COLON_PITCH: f32 = 7.0;
const CAPTION_SIZE: f32 = 13.0;
const CAPTION_HEIGHT: f32 = 15.0;
const BEZEL_HEIGHT: f32 = 34.0;
const BEZEL: Color32 = Color32::from_rgb(0x10, 0x14, 0x1b);
const GLOW: Color32 = Color32::from_rgb(0xff, 0xb3, 0x3b);

/// The ends of the segments a to g, on a digit that is 1 wide and 2 high.
const SEGMENTS: [[(f32, f32); 2]; 7] = [
    [(0.0, 0.0), (1.0, 0.0)],
    [(1.0, 0.0), (1.0, 1.0)],
    [(1.0, 1.0), (1.0, 2.0)],
    [(0.0, 2.0), (1.0, 2.0)],
    [(0.0, 1.0), (0.0, 2.0)],
    [(0.0, 0.0), (0.0, 1.0)],
    [(0.0, 1.0), (1.0, 1.0)],
];
/// For each digit, a bit for each segment from a upwards.
const DIGITS: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];
const MINUS: u8 = 0x40;

pub fn characters(props: Props) -> String {
    if props.widget.kind == WidgetKind::Stopwatch {
        let seconds = (props.exact(Property::Time).unwrap_or(0.0) / 1000.0) as u64;
        return format!("{:02}:{:02}", seconds / 60, seconds % 60);
    }
    let places = props.number(Property::Places).unwrap_or(3.0).clamp(1.0, 20.0) as usize;
    format!("{:places$}", props.exact(Property::Value).unwrap_or(0.0).round() as i64)
}

fn pitch(character: char) -> f32 {
    if character == ':' { COLON_PITCH } else { PITCH }
}

pub fn size(ui: &Ui, props: Props) -> Vec2 {
    let label = props.label();
    let width = characters(props).chars().map(pitch).sum::<f32>() + 12.0;
    vec2(
        width.max(text_size(ui, &label, CAPTION_SIZE).x),
        BEZEL_HEIGHT + if label.is_empty() { 0.0 } else { CAPTION_HEIGHT },
    )
}

pub fn display(drawn: &Drawn, palette: &Palette) {
    let Drawn { props, brush, size, .. } = drawn;
    brush.text(
        pos2(size.x / 2.0, 0.0),
        Align2::CENTER_TOP,
        &props.label(),
        Lettering::plain(CAPTION_SIZE, palette.faint_text),
    );
    let bezel = drawn.rect().with_min_y(size.y - BEZEL_HEIGHT);
    brush.rect(bezel, 5.0, BEZEL, Stroke::new(0.7, palette.outline));

    let (characters, glow) = (characters(*props), props.colour(Property::Colour).unwrap_or(GLOW));
    let mut left = (size.x - characters.chars().map(pitch).sum::<f32>()) / 2.0;
    for character in characters.chars() {
        let centre = pos2(left + pitch(character) / 2.0, bezel.center().y);
        match character {
            ':' => {
                [-4.5, 4.5].into_iter().for_each(|down| brush.circle(centre + vec2(0.0, down), 1.5, glow, Stroke::NONE))
            }
            '-' => digit(brush, centre, MINUS, glow),
            _ => digit(brush, centre, character.to_digit(10).map_or(0, |digit| DIGITS[digit as usize]), glow),
        }
        left += pitch(character);
    }
}

fn digit(brush: &Brush, centre: Pos2, lit: u8, glow: Color32) {
    let corner = Rect::from_center_size(centre, DIGIT).min;
    for (segment, ends) in SEGMENTS.iter().enumerate() {
        let [from, to] = ends.map(|(x, y)| corner + vec2(x, y / 2.0) * DIGIT);
        let (along, side) = ((to - from).normalized(), (to - from).normalized().rot90() * 1.3);
        let (from, to, point) = (from + along * 0.6, to - along * 0.6, along * 1.3);
        let outline = [from, from + point + side, to - point + side, to, to - point - side, from + point - side];
        brush.polygon(
            &outline,
            if lit >> segment & 1 == 1 { glow } else { BEZEL.lerp_to_gamma(glow, 0.09) },
            Stroke::NONE,
        );
    }
}
