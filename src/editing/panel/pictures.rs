//! Bringing a picture into the file, and showing it.

use std::path::Path;
use std::sync::Arc;

use super::text::WidgetText;
use super::{NewWidget, WidgetOffer, WidgetPath, WidgetPlace};
use crate::editing::patch::Patch;
use crate::editing::{EditedBlock, Refusal};
use crate::fbd::syntax::ast::Ident;
use crate::fbd::{RefusedImage, image_declaration};
use crate::formats::files::{self, FileError};
use crate::host::Host;
use crate::limits;
use crate::model::panel::image::Image;
use crate::model::panel::{Property, WidgetKind};
use crate::source::{FileId, Span};
use crate::value::{Name, quote};

/// The longer side of a picture that is new on the panel lies between these, in panel units.
const FIRST_SIDE: [f32; 2] = [40.0, 120.0];

#[derive(Clone, Debug, PartialEq)]
pub enum PictureSource {
    File {
        name: String,
        bytes: Arc<[u8]>,
    },
    /// One that the diagram has already.
    Declared(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub enum PictureUse {
    New(WidgetPlace),
    /// An `image` takes it in place of the picture at this position, or after its last. Any other widget, and all the
    /// shapes of a symbol, give way to an `image`.
    In(WidgetPath, usize),
}

impl PictureSource {
    /// Of a file past the limit, it reads just enough for that to be refused.
    pub fn read(host: &dyn Host, file: &Path) -> Result<Self, FileError> {
        let bytes = files::read_start(host, file, limits::IMAGE_BYTES + 1)?.into();
        Ok(Self::File { name: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(), bytes })
    }
}

impl PictureUse {
    pub fn widget(&self) -> &WidgetPath {
        match self {
            Self::New(place) => &place.path,
            Self::In(path, _) => path,
        }
    }
}

impl EditedBlock<'_> {
    /// The pictures that an `image` chooses among.
    pub fn pictures_of(self, path: &WidgetPath) -> Vec<Name> {
        let written = self.setting_of(path, Property::Pictures).and_then(|setting| setting.value?.as_quoted_names());
        written.into_iter().flatten().map(|ident| ident.name).collect()
    }

    /// The pictures that a widget could show.
    pub fn pictures_in_sight(self, path: &WidgetPath) -> Vec<Name> {
        let mut names: Vec<_> = self.workspace.image_names(self.file_of(path)).collect();
        names.sort_unstable();
        names.into_iter().map(Name::new).collect()
    }

    /// The file that a widget is in, or would be.
    pub(super) fn file_of(self, path: &WidgetPath) -> FileId {
        path.outwards().find_map(|path| self.widget_span(&path)).unwrap_or(self.block.span).file
    }
}

impl Patch<'_> {
    pub(in crate::editing) fn show_picture(
        &mut self,
        source: &PictureSource,
        used: &PictureUse,
    ) -> Result<(), Refusal> {
        let edited = self.edited;
        let (name, size) = self.declare_picture(source, edited.file_of(used.widget()))?;
        let (offer, path, position) = match used {
            PictureUse::In(path, position) => (WidgetOffer::named("image"), path, *position),
            PictureUse::New(place) => {
                let longer = size[0].max(size[1]);
                let size = size.map(|side| (side * longer.clamp(FIRST_SIDE[0], FIRST_SIDE[1]) / longer).ceil());
                let text = image(WidgetText::new("image"), &name, size.map(|side| side.to_string()));
                return self.add_widget(&NewWidget { text, library: None }, place);
            }
        };
        if edited.widget_kind(path) == Some(WidgetKind::Image) {
            let mut names = edited.pictures_of(path);
            match names.get_mut(position) {
                Some(old) => *old = name,
                None => names.push(name),
            }
            return self.set_properties(path, &[("pictures".to_owned(), picture_list(&names))]);
        }
        let symbol = edited.element(path).map_or(path.symbol.clone(), |element| edited.symbol_of(element));
        let stated = symbol.and_then(|symbol| edited.symbol(&symbol)).map(|symbol| symbol.size.each_ref());
        let size = stated.map_or(FIRST_SIDE.map(|_| FIRST_SIDE[0].to_string()), |size| {
            size.map(|it| edited.text(it.span).to_owned())
        });
        let Some(element) = edited.element(path) else {
            let new = NewWidget { text: image(WidgetText::new("image"), &name, size), library: None };
            let Some((_, others)) = edited.children(path).split_first() else {
                return self.add_widget(&new, &WidgetPlace { path: path.child(0), at: None });
            };
            others.iter().for_each(|shape| self.remove_entry(shape.span));
            return self.replace_widget(&path.child(0), &new);
        };
        if path.is_root() || !element.children.is_empty() {
            return Err(Refusal::HoldsWidgets);
        }
        let (mut text, _) = edited.kept_of(path, &offer, true).ok_or(Refusal::NoSuchWidget)?;
        let written = |property| edited.setting_of(path, property).filter(|it| it.value.is_some()).map(|it| it.source);
        if let Some(state) = [Property::Selected, Property::On, Property::Input].into_iter().find_map(written) {
            text.set("choice", state);
        }
        // A picture has no memory, so a click has to set the opposite of what a switch shows.
        let is_switch = edited.spec_of(element).is_some_and(|spec| ["switch", "latch"].contains(&spec.name));
        if let Some(input) = written(Property::Input).filter(|_| is_switch) {
            text.set("press", input);
            text.set("value", &format!("not {input}"));
        } else if let Some(value) = written(Property::Press).and(written(Property::Value)) {
            text.set("value", value);
        }
        self.replace_widget(path, &NewWidget { text: image(text, &name, size), library: None })
    }

    pub(in crate::editing) fn remove_picture(&mut self, path: &WidgetPath, position: usize) -> Result<(), Refusal> {
        let names = self.edited.pictures_of(path).into_iter().enumerate();
        let names: Vec<_> = names.filter(|(at, _)| *at != position).map(|(_, name)| name).collect();
        self.set_properties(path, &[("pictures".to_owned(), picture_list(&names))])
    }

    /// Gives the picture's name and size. A file that has been brought in before is not stored twice.
    fn declare_picture(&mut self, source: &PictureSource, file: FileId) -> Result<(Name, [f32; 2]), Refusal> {
        let workspace = self.edited.workspace;
        let known = |name: &Name| {
            Some(workspace.image(file, &Ident { name: name.clone(), span: Span::new(file, 0..0) }).ok()??.1)
        };
        let (stem, bytes) = match source {
            PictureSource::File { name, bytes } => (name.replace(|letter: char| letter.is_control(), ""), bytes),
            PictureSource::Declared(name) => {
                return Ok((name.clone(), known(name).ok_or_else(|| Refusal::NoSuchPicture(name.clone()))?.size));
            }
        };
        let refused = |cause| Refusal::Picture(RefusedImage { name: stem.clone(), cause });
        let size = Image::new(bytes).map_err(refused)?.size;
        let mut name = Name::new(&stem);
        for number in 2_usize.. {
            let declaration = image_declaration(name.as_str(), bytes).map_err(Refusal::Picture)?;
            let mut declared = workspace.tree(file).images.iter();
            if declared.any(|image| self.edited.text(image.span).lines().eq(declaration.lines())) {
                break;
            }
            if !workspace.image_names(file).any(|taken| Name::new(taken) == name) {
                let end = self.file_text(Span::new(file, 0..0)).trim_end().len();
                self.replace(Span::new(file, end..end), format!("\n\n{declaration}"));
                break;
            }
            name = Name::new(&format!("{stem} {number}"));
        }
        Ok((name, size))
    }
}

fn image(mut text: WidgetText, picture: &Name, [width, height]: [String; 2]) -> String {
    text.set("pictures", &quote(picture.as_str()));
    text.set_if_absent("width", &width);
    text.set_if_absent("height", &height);
    text.tidied().to_string()
}

fn picture_list(names: &[Name]) -> String {
    let list = names.iter().map(|name| quote(name.as_str())).collect::<Vec<_>>().join(", ");
    if names.len() > 1 { format!("[{list}]") } else { list }
}
