//! A picture as it is written in a `.fbd` file: an SVG as its own lines, and anything else in base64.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::syntax::{INDENT, ast};
use crate::limits;
use crate::model::panel::image::{Image, ImageError};
use crate::source::{Code, CompileResult, Diagnostic, Diagnostics, declared_twice};
use crate::value::{NameMap, quote};

/// They make a line of 100 characters.
const BYTES_IN_A_LINE: usize = 75;
/// An SVG with a longer line is no easier to read than base64, and is slow to show in an editor.
const LONGEST_LINE: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the picture {} {cause}", quote(.name))]
pub struct RefusedImage {
    pub name: String,
    pub cause: ImageError,
}

/// The `image "name" { ... }` that holds a picture file's bytes. It goes at the top level, and has no line end.
pub fn image_declaration(name: &str, bytes: &[u8]) -> Result<String, RefusedImage> {
    let image = Image::new(bytes).map_err(|cause| RefusedImage { name: name.to_owned(), cause })?;
    let is_plain = |line: &str| line.len() <= LONGEST_LINE && !line.contains(|it: char| it.is_control() && it != '\t');
    let markup = str::from_utf8(bytes).ok().map(|text| text.trim_start_matches('\u{feff}').trim());
    let lines: Vec<_> = match markup.filter(|markup| image.is_svg() && markup.lines().all(is_plain)) {
        Some(markup) => markup.lines().map(quote_markup).collect(),
        None => bytes.chunks(BYTES_IN_A_LINE).map(|chunk| format!("\"{}\"", STANDARD.encode(chunk))).collect(),
    };
    Ok(format!("image {} {{\n{INDENT}{}\n}}", quote(&name.replace('\0', "")), lines.join(&format!("\n{INDENT}"))))
}

/// In single quotes, since markup is full of double ones.
fn quote_markup(line: &str) -> String {
    format!("'{}'", line.replace('\\', "\\\\").replace('\'', "\\'"))
}

/// Checks the pictures of a diagram and of the files that it uses, which share the limits.
#[derive(Default)]
pub(super) struct ImageReader {
    count: usize,
    pixels: usize,
}

impl ImageReader {
    pub fn read(&mut self, declared: &[ast::Image], diagnostics: &mut Diagnostics) -> NameMap<Arc<Image>> {
        let mut images = NameMap::default();
        for declaration in declared {
            if self.is_full() || diagnostics.is_full() {
                break;
            }
            let ast::Ident { name, span } = &declaration.name;
            if let Some(image) = diagnostics.note(self.image(declaration))
                && images.insert(name.clone(), image).is_some()
            {
                diagnostics.add(declared_twice(*span, name));
            }
        }
        images
    }

    fn is_full(&self) -> bool {
        self.count > limits::IMAGES || self.pixels > limits::IMAGE_PIXELS
    }

    fn image(&mut self, ast::Image { name, lines, .. }: &ast::Image) -> CompileResult<Arc<Image>> {
        let bytes = match lines.first().is_some_and(|first| first.trim_start().starts_with('<')) {
            true => Ok(lines.join("\n").into_bytes()),
            false => STANDARD.decode(lines.concat()).map_err(|_| ImageError::Damaged("its text is not base64".into())),
        };
        let image = bytes.and_then(|bytes| Image::new(&bytes)).map_err(|cause| {
            let code = if cause.is_past_limit() { Code::TooLarge } else { Code::BadImage };
            Diagnostic::error(code, name.span, RefusedImage { name: name.name.as_str().to_owned(), cause }.to_string())
        })?;
        self.count += 1;
        self.pixels += image.pixel_count();
        if self.is_full() {
            let (count, millions) = (limits::IMAGES, limits::IMAGE_PIXELS / 1_000_000);
            let message = format!("with this the diagram has more than {count} pictures, or {millions} million pixels");
            return Err(Diagnostic::too_large(name.span, message).into());
        }
        Ok(image)
    }
}
