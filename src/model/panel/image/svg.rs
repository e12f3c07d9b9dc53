//! SVG. It is given no way to reach a file, the network or the system's fonts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use image::RgbaImage;
use quick_xml::events::Event;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, Group, ImageHrefResolver, Node, fontdb};

use super::error::ImageError;
use crate::limits;

pub struct Drawing(usvg::Tree);

/// Every text is set in the window's own font.
static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    for font in [epaint_default_fonts::UBUNTU_LIGHT, epaint_default_fonts::NOTO_EMOJI_REGULAR] {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(font)));
    }
    // The family that stands in for any that is missing.
    fonts.set_serif_family("Ubuntu");
    Arc::new(fonts)
});

impl Drawing {
    pub fn parse(bytes: &[u8]) -> Result<Self, ImageError> {
        let text = str::from_utf8(bytes).map_err(|_| ImageError::UnknownFormat)?.trim_start_matches('\u{feff}').trim();
        check_markup(text)?;
        let holds_picture = AtomicBool::new(false);
        let refuse = || {
            holds_picture.store(true, Ordering::Relaxed);
            None
        };
        let options = usvg::Options {
            image_href_resolver: ImageHrefResolver {
                resolve_data: Box::new(|_, _, _| refuse()),
                resolve_string: Box::new(|_, _| refuse()),
            },
            fontdb: FONTS.clone(),
            max_depth: limits::NESTING as u32,
            ..usvg::Options::default()
        };
        let tree = usvg::Tree::from_str(text, &options).map_err(|error| match error {
            usvg::Error::ParsingFailed(roxmltree::Error::NodesLimitReached) => ImageError::TooManyShapes,
            usvg::Error::ParsingFailed(cause) => ImageError::damaged(cause),
            other => ImageError::damaged(other),
        })?;
        if holds_picture.load(Ordering::Relaxed) {
            return Err(ImageError::HoldsPicture);
        }
        Work::default().add(tree.root(), 0)?;
        Ok(Self(tree))
    }

    pub fn size(&self) -> [f32; 2] {
        [self.0.size().width(), self.0.size().height()]
    }

    pub fn pixels(&self, side: u32) -> Option<RgbaImage> {
        let [width, height] = self.size();
        let [across, down] = self.size().map(|length| (length / width.max(height) * side as f32).round().max(1.0));
        let mut pixmap = Pixmap::new(across as u32, down as u32)?;
        resvg::render(&self.0, Transform::from_scale(across / width, down / height), &mut pixmap.as_mut());
        RgbaImage::from_raw(pixmap.width(), pixmap.height(), pixmap.take())
    }
}

/// The parser recurses and expands entities, so the text is first read by one that does neither.
fn check_markup(text: &str) -> Result<(), ImageError> {
    if !text.starts_with('<') {
        return Err(ImageError::UnknownFormat);
    }
    let (mut reader, mut depth, mut elements, mut effects) = (quick_xml::Reader::from_str(text), 0_usize, 0, 0);
    loop {
        let event = reader.read_event().map_err(ImageError::damaged)?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                let name = tag.local_name().into_inner();
                if elements == 0 && name != b"svg" {
                    return Err(ImageError::UnknownFormat);
                }
                elements += 1;
                effects += usize::from(matches!(name, b"clipPath" | b"mask" | b"pattern" | b"marker" | b"filter"));
                depth += usize::from(matches!(event, Event::Start(_)));
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::DocType(declarations) if declarations.contains(&b'<') => return Err(ImageError::HasEntities),
            Event::Eof => return Ok(()),
            _ => {}
        }
        Work { shapes: elements, effects }.check(depth)?;
    }
}

/// What drawing takes, with each use of a shared part counted.
#[derive(Default)]
struct Work {
    shapes: usize,
    effects: usize,
}

impl Work {
    fn add(&mut self, group: &Group, depth: usize) -> Result<(), ImageError> {
        self.effects += group.filters().iter().map(|filter| filter.primitives().len()).sum::<usize>();
        self.effects += usize::from(group.mask().is_some()) + usize::from(group.clip_path().is_some());
        for node in group.children() {
            self.shapes += 1;
            let mut outcome = self.check(depth);
            node.subroots(|root| outcome = outcome.clone().and_then(|()| self.add(root, depth + 1)));
            outcome?;
            if let Node::Group(inner) = node {
                self.add(inner, depth + 1)?;
            }
        }
        self.check(depth)
    }

    fn check(&self, depth: usize) -> Result<(), ImageError> {
        if depth > limits::NESTING {
            Err(ImageError::TooDeep)
        } else if self.shapes > limits::SVG_SHAPES {
            Err(ImageError::TooManyShapes)
        } else if self.effects > limits::SVG_EFFECTS {
            Err(ImageError::TooManyEffects)
        } else {
            Ok(())
        }
    }
}
