//! What stands behind the `#` in a link to the web page. A browser never sends that part to the server.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use crate::limits;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct PageLink {
    /// A built-in diagram or exercise, or a file that this browser has kept.
    pub name: Option<PathBuf>,
    /// The text of the file of that name, if the link carries it.
    pub text: Option<Vec<u8>>,
    pub is_panel_only: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("the diagram in this link is damaged; most likely the link has been cut short")]
    Damaged,
    #[error("the diagram in this link is larger than {} MiB, which is the limit", limits::FILE_BYTES >> 20)]
    TooLarge,
    #[error("this link has a part `{0}`; it may have `open=`, `text=` and `panel`")]
    UnknownPart(String),
    #[error("this diagram needs a link of over {} characters; hand on its file instead", limits::LINK_CHARACTERS)]
    TooLong,
}

impl PageLink {
    pub fn read(fragment: &str) -> Result<Self, LinkError> {
        let mut link = Self::default();
        for (key, value) in form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()) {
            match &*key {
                "open" => link.name = Some(value.into_owned().into()),
                "text" => link.text = Some(unpacked(&value)?),
                "panel" => link.is_panel_only = true,
                _ => return Err(LinkError::UnknownPart(key.into_owned())),
            }
        }
        Ok(link)
    }

    pub fn to(name: &Path) -> Self {
        Self { name: Some(name.to_owned()), ..Self::default() }
    }

    pub fn fragment(&self) -> Result<String, LinkError> {
        let mut parts = form_urlencoded::Serializer::new(String::new());
        parts.extend_pairs(self.name.iter().map(|name| ("open", name.to_string_lossy())));
        parts.extend_keys_only::<_, &str>(self.is_panel_only.then_some("panel"));
        parts.extend_pairs(self.text.iter().map(|text| ("text", packed(text))));
        let fragment = format!("#{}", parts.finish().replace("%2F", "/"));
        if fragment.len() > limits::LINK_CHARACTERS { Err(LinkError::TooLong) } else { Ok(fragment) }
    }
}

fn packed(text: &[u8]) -> String {
    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    URL_SAFE_NO_PAD.encode(packer.write_all(text).and_then(|()| packer.finish()).expect("memory can be written"))
}

fn unpacked(value: &str) -> Result<Vec<u8>, LinkError> {
    let (bytes, mut text) = (URL_SAFE_NO_PAD.decode(value).map_err(|_| LinkError::Damaged)?, Vec::new());
    let mut reader = GzDecoder::new(&bytes[..]).take(limits::FILE_BYTES as u64 + 1);
    reader.read_to_end(&mut text).map_err(|_| LinkError::Damaged)?;
    if text.len() > limits::FILE_BYTES { Err(LinkError::TooLarge) } else { Ok(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_reads_back_and_one_that_is_cut_short_anywhere_is_refused() {
        let text = include_bytes!("../../diagrams/motor_starter.fbd").to_vec();
        let link = PageLink { name: Some("Tür & Tor.fbd".into()), text: Some(text), is_panel_only: true };
        let fragment = link.fragment().unwrap();
        assert_eq!(PageLink::read(&fragment).unwrap(), link);
        for end in fragment.find("text=").unwrap() + 5..fragment.len() {
            assert!(matches!(PageLink::read(&fragment[..end]), Err(LinkError::Damaged)), "{end}");
        }
        assert_eq!(PageLink::to(Path::new("course/02_seal_in")).fragment().unwrap(), "#open=course/02_seal_in");
    }

    #[test]
    fn a_link_that_unpacks_to_too_much_is_refused() {
        let fragment = format!("#text={}", packed(&vec![b' '; limits::FILE_BYTES + 1]));
        assert!(matches!(PageLink::read(&fragment), Err(LinkError::TooLarge)));
    }
}
