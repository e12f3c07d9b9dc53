//! PNG and JPEG.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::error::ImageError;
use crate::limits;

#[derive(Clone, Copy)]
pub struct Format(ImageFormat);

impl Format {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        image::guess_format(bytes)
            .ok()
            .filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg))
            .map(Self)
    }

    /// Gives the picture's size, if all of it can be decoded.
    pub fn check(self, bytes: &[u8]) -> Result<[f32; 2], ImageError> {
        let picture = self.decode(bytes)?;
        // The JPEG decoder fills in what is missing with grey.
        if self.0 == ImageFormat::Jpeg && !has_jpeg_end(bytes) {
            return Err(ImageError::damaged("its end is missing"));
        }
        Ok([picture.width() as f32, picture.height() as f32])
    }

    pub fn pixels(self, bytes: &[u8], side: u32) -> Option<RgbaImage> {
        let mut pixels = self.decode(bytes).ok()?.into_rgba8();
        // Before it is reduced, or the colour of clear pixels would bleed into their neighbours.
        for image::Rgba([colour @ .., alpha]) in pixels.pixels_mut() {
            *colour = colour.map(|part| (u16::from(part) * u16::from(*alpha) / 255) as u8);
        }
        if pixels.width().max(pixels.height()) <= side {
            return Some(pixels);
        }
        Some(DynamicImage::from(pixels).thumbnail(side, side).into_rgba8())
    }

    /// A photograph is turned the way that its camera was held.
    fn decode(self, bytes: &[u8]) -> Result<DynamicImage, ImageError> {
        let mut decoder =
            ImageReader::with_format(Cursor::new(bytes), self.0).into_decoder().map_err(ImageError::damaged)?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > limits::IMAGE_SIDE {
            return Err(ImageError::TooManyPixels(width, height));
        }
        let orientation = decoder.orientation();
        let mut picture = DynamicImage::from_decoder(decoder).map_err(ImageError::damaged)?;
        if let Ok(orientation) = orientation {
            picture.apply_orientation(orientation);
        }
        Ok(picture)
    }
}

/// Whether the end marker follows the first scan. The segments before that are skipped, as one may hold a thumbnail.
fn has_jpeg_end(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let mut rest = &bytes[2..];
    while let [0xff, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let length = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}
