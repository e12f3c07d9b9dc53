//! The user's pictures, and the textures that hold them.

use std::sync::Arc;

use eframe::egui::{ColorImage, Context, Rect, TextureFilter, TextureHandle, TextureId, TextureOptions, Vec2, vec2};
use rustc_hash::FxHashMap;

use super::props::Props;
use crate::model::panel::Property;
use crate::model::panel::image::Image;

/// An SVG is drawn again only when it is shown at twice the size, and never with more pixels than this on a side.
const LARGEST_SVG: u32 = 2048;
/// A picture that is no larger than this is taken for pixel art, and keeps its edges when it is enlarged.
const LARGEST_PIXEL_ART: f32 = 64.0;
/// Past this, textures that were not drawn in the last frame are dropped.
const CACHE_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Textures {
    /// By the picture's address and the length of the texture's longer side.
    cache: FxHashMap<(usize, u32), Texture>,
}

struct Texture {
    /// It is kept so that no other picture can take its address.
    _image: Arc<Image>,
    handle: Option<TextureHandle>,
    is_in_use: bool,
}

impl Textures {
    /// A texture that is sharp when its longer side covers `points` on the screen.
    pub fn of(&mut self, context: &Context, image: &Arc<Image>, points: f32) -> Option<TextureId> {
        let wanted = ((points * context.pixels_per_point()) as u32).clamp(16, LARGEST_SVG).next_power_of_two();
        let largest = context.input(|input| input.max_texture_side) as u32;
        let side = if image.is_svg() { wanted.min(largest) } else { largest };
        let texture = self.cache.entry((Arc::as_ptr(image) as usize, side)).or_insert_with(|| Texture {
            _image: image.clone(),
            handle: upload(context, image, side),
            is_in_use: true,
        });
        texture.is_in_use = true;
        texture.handle.as_ref().map(TextureHandle::id)
    }

    pub fn begin_frame(&mut self) {
        let handles = self.cache.values().filter_map(|texture| texture.handle.as_ref());
        let has_room = handles.map(TextureHandle::byte_size).sum::<usize>() <= CACHE_BYTES;
        self.cache.retain(|_, texture| std::mem::take(&mut texture.is_in_use) || has_room);
    }
}

fn upload(context: &Context, image: &Image, side: u32) -> Option<TextureHandle> {
    let pixels = image.pixels(side)?;
    let is_pixel_art = !image.is_svg() && Vec2::from(image.size).max_elem() <= LARGEST_PIXEL_ART;
    let options = TextureOptions {
        magnification: if is_pixel_art { TextureFilter::Nearest } else { TextureFilter::Linear },
        mipmap_mode: Some(TextureFilter::Linear),
        ..TextureOptions::LINEAR
    };
    let size = [pixels.width() as usize, pixels.height() as usize];
    Some(context.load_texture("image", ColorImage::from_rgba_premultiplied(size, &pixels), options))
}

/// Room for the largest of its pictures, so that nothing moves when another is chosen.
pub fn size(props: Props) -> Vec2 {
    let natural = props.widget.images.iter().fold(Vec2::splat(1e-3), |size, image| size.max(image.size.into()));
    match (props.number(Property::Width), props.number(Property::Height)) {
        (Some(width), None) => vec2(width, width * natural.y / natural.x),
        (None, Some(height)) => vec2(height * natural.x / natural.y, height),
        _ => natural,
    }
}

/// The picture that the widget shows now, and the part of `room` that it takes.
pub fn chosen<'a>(props: Props<'a>, room: Rect) -> Option<(&'a Arc<Image>, Rect)> {
    let position = Some(props.exact(Property::Choice).unwrap_or(0.0)).filter(|position| *position >= 0.0)?;
    let image = props.widget.images.get(position as usize)?;
    let size = Vec2::from(image.size);
    Some((image, Rect::from_center_size(room.center(), size * (room.size() / size).min_elem())))
}
