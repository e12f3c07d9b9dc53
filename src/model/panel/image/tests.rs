use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};

use super::*;

/// A picture of one colour.
pub fn plain(format: ImageFormat, [width, height]: [u32; 2], colour: [u8; 3]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, height, Rgb(colour)).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn svg(body: &str) -> Vec<u8> {
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 40 20\">\n  {body}\n</svg>\n").into_bytes()
}

fn refusal(bytes: &[u8]) -> ImageError {
    Image::new(bytes).unwrap_err()
}

#[test]
fn each_format_gives_its_size_and_its_colour() {
    let [png, jpeg] = [ImageFormat::Png, ImageFormat::Jpeg].map(|format| plain(format, [40, 20], [255, 0, 0]));
    for bytes in [png, jpeg, svg(r#"<rect width="40" height="20" fill="red"/>"#)] {
        let image = Image::new(&bytes).unwrap();
        let pixels = image.pixels(20).unwrap();
        let [red, green, _, alpha] = pixels.get_pixel(5, 5).0;
        assert_eq!((image.size, pixels.dimensions()), ([40.0, 20.0], (20, 10)));
        assert!(red > 250 && green < 5 && alpha == 255);
        assert!(Arc::ptr_eq(&image, &Image::new(&bytes).unwrap()));
    }
}

#[test]
fn a_text_in_a_font_that_is_missing_is_drawn() {
    let image = Image::new(&svg(r#"<text y="18" font-size="20" font-family="Nowhere">88</text>"#)).unwrap();
    assert!(image.pixels(80).unwrap().pixels().any(|pixel| pixel.0[3] > 200));
}

#[test]
fn a_picture_that_is_cut_short_is_refused() {
    let [png, jpeg] = [ImageFormat::Png, ImageFormat::Jpeg].map(|format| plain(format, [64, 64], [1, 2, 3]));
    for bytes in [png, jpeg, svg("<g/>")] {
        assert!(matches!(refusal(&bytes[..bytes.len() - 30]), ImageError::Damaged(_)));
        assert!((0..bytes.len() - 30).all(|length| Image::new(&bytes[..length]).is_err()));
    }
    for other in [&b"GIF89a"[..], b"<html/>", b""] {
        assert_eq!(refusal(other), ImageError::UnknownFormat);
    }
}

#[test]
fn the_size_is_refused_from_the_header_alone() {
    let wide = plain(ImageFormat::Png, [limits::IMAGE_SIDE + 1, 8], [0; 3]);
    assert_eq!(refusal(&wide[..wide.len() - 30]), ImageError::TooManyPixels(limits::IMAGE_SIDE + 1, 8));
    assert!(Image::new(&plain(ImageFormat::Png, [limits::IMAGE_SIDE, 1], [0; 3])).is_ok());
    assert_eq!(refusal(&vec![0; limits::IMAGE_BYTES + 1]), ImageError::TooManyBytes);
}

#[test]
fn an_svg_cannot_show_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("other.svg");
    std::fs::write(&file, svg(r#"<rect width="40" height="20"/>"#)).unwrap();
    let linked = svg(&format!(r#"<image href="{}" width="40" height="20"/>"#, file.display()));
    assert_eq!(refusal(&linked), ImageError::HoldsPicture);
    let entity = format!(r#"<!DOCTYPE svg [<!ENTITY other SYSTEM "{}">]>"#, file.display());
    assert_eq!(refusal(&[entity.as_bytes(), &svg("&other;")].concat()), ImageError::HasEntities);
}

#[test]
fn an_svg_that_would_take_too_long_is_refused() {
    assert_eq!(refusal(&svg(&"<g>".repeat(100_000))), ImageError::TooDeep);

    let tenfold =
        |level| format!(r#"<g id="g{level}">{}</g>"#, format!(r##"<use href="#g{}"/>"##, level - 1).repeat(10));
    let levels: String = (1..=4).map(tenfold).collect();
    assert_eq!(refusal(&svg(&format!(r#"<rect id="g0" width="1" height="1"/>{levels}"#))), ImageError::TooManyShapes);

    let mask =
        |n| format!(r#"<mask id="m{n}"><rect width="9" height="9" fill="white" mask="url(#m{})"/></mask>"#, n + 1);
    let chain: String = (0..limits::SVG_EFFECTS).map(mask).collect();
    assert!(refusal(&svg(&format!(r#"{chain}<rect width="9" height="9" mask="url(#m0)"/>"#))).is_past_limit());
}
