//! Why a picture is refused.

use std::fmt;

use crate::limits;

/// Each completes "this picture ...".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    #[error("is not a PNG, a JPEG or an SVG")]
    UnknownFormat,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("is larger than {} MiB, which is the limit", limits::IMAGE_BYTES >> 20)]
    TooManyBytes,
    #[error("is {0} by {1} pixels, and the limit is {side} by {side}", side = limits::IMAGE_SIDE)]
    TooManyPixels(u32, u32),
    #[error("has more than {} shapes, which is the limit", limits::SVG_SHAPES)]
    TooManyShapes,
    #[error(
        "has more than {} clips, masks, patterns, markers and filter steps, which is the limit",
        limits::SVG_EFFECTS
    )]
    TooManyEffects,
    #[error("has elements that are nested more than {} deep, which is the limit", limits::NESTING)]
    TooDeep,
    #[error("holds or links to another picture; export it as a PNG")]
    HoldsPicture,
    #[error("declares XML entities; save it as a plain SVG")]
    HasEntities,
}

impl ImageError {
    pub fn is_past_limit(&self) -> bool {
        use ImageError::*;
        matches!(self, TooManyBytes | TooManyPixels(..) | TooManyShapes | TooManyEffects | TooDeep)
    }

    pub(super) fn damaged(cause: impl fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }
}
