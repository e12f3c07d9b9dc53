//! The user's own pictures: PNG, JPEG and SVG. Each is measured before it is decoded, and reads nothing but its bytes.

mod error;
mod raster;
mod svg;
#[cfg(test)]
pub mod tests;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use image::RgbaImage;

pub use error::ImageError;

use crate::limits;

/// A picture that is within the limits, and has been decoded once without an error.
pub struct Image {
    bytes: Box<[u8]>,
    /// The width and the height, in pixels.
    pub size: [f32; 2],
    content: Content,
}

enum Content {
    Raster(raster::Format),
    Svg(Box<svg::Drawing>),
}

impl Image {
    /// Every edit compiles the file again, so a picture that is still in use is shared and not decoded anew.
    pub fn new(bytes: &[u8]) -> Result<Arc<Self>, ImageError> {
        static IN_USE: Mutex<Vec<Weak<Image>>> = Mutex::new(Vec::new());
        let in_use = || IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = in_use().iter().filter_map(Weak::upgrade).find(|known| *known.bytes == *bytes) {
            return Ok(known);
        }
        let image = Arc::new(Self::checked(bytes)?);
        let mut in_use = in_use();
        in_use.retain(|known| known.strong_count() > 0);
        in_use.push(Arc::downgrade(&image));
        Ok(image)
    }

    fn checked(bytes: &[u8]) -> Result<Self, ImageError> {
        if bytes.len() > limits::IMAGE_BYTES {
            return Err(ImageError::TooManyBytes);
        }
        let (size, content) = match raster::Format::of(bytes) {
            Some(format) => (format.check(bytes)?, Content::Raster(format)),
            None => {
                let drawing = svg::Drawing::parse(bytes)?;
                (drawing.size(), Content::Svg(Box::new(drawing)))
            }
        };
        Ok(Self { bytes: bytes.into(), size, content })
    }

    pub fn is_svg(&self) -> bool {
        matches!(self.content, Content::Svg(_))
    }

    /// What it counts against [`limits::IMAGE_PIXELS`]. An SVG has no pixels until it is drawn.
    pub fn pixel_count(&self) -> usize {
        if self.is_svg() { 0 } else { self.size[0] as usize * self.size[1] as usize }
    }

    /// An SVG is drawn with its longer side `side` pixels long. Another picture is only ever reduced to that.
    /// The colours are multiplied by the alpha.
    pub fn pixels(&self, side: u32) -> Option<RgbaImage> {
        match &self.content {
            Content::Raster(format) => format.pixels(&self.bytes, side),
            Content::Svg(drawing) => drawing.pixels(side),
        }
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Image").field("size", &self.size).finish_non_exhaustive()
    }
}
