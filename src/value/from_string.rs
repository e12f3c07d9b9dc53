//! What a conversion from STRING gives. It allocates nothing, since it runs in a scan.

use super::{Bits, Moment, Scalar, ShortText, Style};

/// It reads the value that the text starts with, and gives 0 if there is none. An integer wraps.
pub fn from_string(bytes: impl Iterator<Item = u8>, ty: Scalar, style: Style) -> Bits {
    let short = ShortText::new(bytes.skip_while(|byte| *byte == b' ' && ty != Scalar::Char));
    let text = short.as_str().trim_end();
    match ty {
        Scalar::Char => short.bytes[0].into(),
        Scalar::Bool => (text.eq_ignore_ascii_case("TRUE") || (style == Style::Openplc && text == "1")).into(),
        _ if ty.temporal().is_some() => Moment::read(text, ty).map_or(0, Moment::bits),
        _ if ty.is_real() => leading_real(text, ty),
        _ => ty.repr().wrap(leading_integer(text, style)),
    }
}

fn leading_integer(text: &str, style: Style) -> i128 {
    let text = text.split_once('#').filter(|(ty, _)| Scalar::named(ty).is_some()).map_or(text, |(_, rest)| rest);
    let (sign, text) = text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
    let mut bases = [("2#", 2), ("8#", 8), ("16#", 16)].into_iter();
    let (digits, base) =
        bases.find_map(|(prefix, base)| Some((text.strip_prefix(prefix)?, base))).unwrap_or((text, 10));
    let is_passed_over = |letter: char| match style {
        Style::Codesys => letter == '_',
        // So `1,000` is a thousand, and `1_000` is 1.
        Style::Openplc => base != 10 || letter < '.',
    };
    let digits = digits.chars().filter(|letter| letter.is_digit(base) || !is_passed_over(*letter));
    let digits = digits.map_while(|letter| letter.to_digit(base));
    sign * i128::from(digits.fold(0_u64, |number, digit| number.wrapping_mul(base.into()).wrapping_add(digit.into())))
}

fn leading_real(text: &str, ty: Scalar) -> Bits {
    let longest = text.find(|letter: char| !letter.is_ascii_digit() && !"+-.eE".contains(letter)).unwrap_or(text.len());
    let read = |end: usize| match ty {
        Scalar::Real => text[..end].parse::<f32>().ok().map(|real| real.to_bits().into()),
        _ => text[..end].parse().ok().map(f64::to_bits),
    };
    (1..=longest).rev().find_map(read).unwrap_or(0)
}
