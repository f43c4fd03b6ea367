//! A picture as a list of marks, in points from its top left corner.

use super::colour::{INK, Rgb};
use crate::check_destination;
use ab_glyph::{Font, FontRef};
use cablefield_files::write_atomically;
use cablefield_numerics::Result;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

pub(super) type Xy = [f64; 2];

pub(super) static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is valid"));

/// The size of labels, in points.
pub(super) const TEXT: f64 = 12.0;

/// Which part of a text is at its place. The text is centred across its line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
    /// The middle, of a text that runs upwards.
    Upright,
}

#[derive(Clone, Debug)]
pub(super) enum Mark {
    /// Separate segments, which end flat.
    Segments {
        segments: Vec<[Xy; 2]>,
        width: f64,
        colour: Rgb,
    },
    Line {
        points: Vec<Xy>,
        width: f64,
        colour: Rgb,
        dashed: bool,
    },
    Discs {
        centres: Vec<Xy>,
        radius: f64,
        colour: Rgb,
    },
    /// Rows of pixels from the top, stretched between two corners without smoothing.
    Image {
        corners: [Xy; 2],
        columns: usize,
        pixels: Vec<Rgb>,
    },
    Text {
        at: Xy,
        text: String,
        size: f64,
        anchor: Anchor,
    },
}

/// A finished picture, which can be had as PNG or as SVG.
#[derive(Clone, Debug)]
pub struct Picture {
    pub(super) size: Xy,
    /// The pixels of a PNG to a point.
    pub(super) zoom: f64,
    /// Each mark, with how far it is moved to the right and down.
    pub(super) marks: Vec<(Xy, Mark)>,
}

/// The advance of a character, in units of the text's size.
pub(super) fn advance(character: char) -> f64 {
    f64::from(FONT.h_advance_unscaled(FONT.glyph_id(character)) / FONT.units_per_em().unwrap_or(1.0))
}

pub(super) fn text_width(text: &str, size: f64) -> f64 {
    size * text.chars().map(advance).sum::<f64>()
}

/// The text, with its middle left out if it is wider than `room`.
pub(super) fn shortened(text: &str, size: f64, room: f64) -> String {
    if text_width(text, size) <= room {
        return text.to_string();
    }
    let half = |characters: &mut dyn Iterator<Item = char>| -> Vec<char> {
        let mut left = (room / size - advance('…')) / 2.0;
        let fits = |&character: &char| {
            left -= advance(character);
            left >= 0.0
        };
        characters.take_while(fits).collect()
    };
    let start = String::from_iter(half(&mut text.chars()));
    let end = String::from_iter(half(&mut text.chars().rev()).into_iter().rev());
    format!("{start}…{end}")
}

impl Picture {
    /// The extensions that [`Picture::write`] knows.
    pub const EXTENSIONS: [&str; 2] = ["png", "svg"];

    pub(super) fn new(size: Xy, zoom: f64) -> Self {
        Self { size, zoom, marks: Vec::new() }
    }

    pub(super) fn add(&mut self, mark: Mark) {
        self.marks.push(([0.0; 2], mark));
    }

    pub(super) fn text(&mut self, at: Xy, text: &str, size: f64, anchor: Anchor) {
        // XML has no way to write most control characters, nor the last two of the basic plane.
        let text =
            text.replace(|character: char| character.is_control() || "\u{fffe}\u{ffff}".contains(character), " ");
        if !text.is_empty() {
            self.add(Mark::Text { at, text, size, anchor });
        }
    }

    /// A title across the top, made smaller and then shorter until it fits.
    pub(super) fn title(&mut self, text: &str) {
        let room = self.size[0] - TEXT;
        let size = (0.99 * room / text_width(text, 1.0)).clamp(10.0, 14.0);
        self.text([self.size[0] / 2.0, 18.0], &shortened(text, size, room), size, Anchor::Middle);
    }

    pub(super) fn rules(&mut self, segments: Vec<[Xy; 2]>) {
        self.add(Mark::Segments { segments, width: 0.8, colour: INK });
    }

    pub(super) fn frame(&mut self, [[left, top], [right, bottom]]: [Xy; 2]) {
        let points = vec![[left, top], [right, top], [right, bottom], [left, bottom], [left, top]];
        self.add(Mark::Line { points, width: 0.8, colour: INK, dashed: false });
    }

    /// This picture with another on its right.
    #[must_use]
    pub fn beside(mut self, other: Self) -> Self {
        let left = self.size[0];
        self.size = [left + other.size[0], self.size[1].max(other.size[1])];
        self.paste(other, [left, 0.0]);
        self
    }

    /// This picture with another below it, in the middle if that is narrower.
    #[must_use]
    pub fn above(mut self, other: Self) -> Self {
        let top = self.size[1];
        self.size = [self.size[0].max(other.size[0]), top + other.size[1]];
        let left = ((self.size[0] - other.size[0]) / 2.0).round();
        self.paste(other, [left, top]);
        self
    }

    fn paste(&mut self, other: Self, [left, top]: Xy) {
        self.marks.extend(other.marks.into_iter().map(|([x, y], mark)| ([left + x, top + y], mark)));
    }

    /// Its width and height in points, which is how large to show it. A PNG has more pixels than that.
    pub fn size(&self) -> [usize; 2] {
        self.size.map(|side| side.ceil() as usize)
    }

    /// Writes it as its extension says, whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let extension = Self::EXTENSIONS[check_destination(path, &Self::EXTENSIONS)?];
        let bytes = if extension == "png" { self.png()? } else { self.svg()?.into() };
        write_atomically(path, |out| out.write_all(&bytes))
    }
}
