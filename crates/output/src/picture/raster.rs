//! A picture as PNG.

use super::canvas::{Anchor, FONT, Mark, Picture, Xy, advance, text_width};
use super::colour::{INK, Rgb};
use ab_glyph::Font;
use cablefield_numerics::{Error, Result, invalid, memory};
use tiny_skia::{Color, FillRule, LineJoin, Paint, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

/// How far the baseline is below the middle of a line of text, in units of its size.
pub(super) const BASELINE: f64 = 0.35;

/// The lengths of a dash and of a gap.
pub(super) const DASHES: [f32; 2] = [5.0, 3.0];

/// Filling a path slows down with the number of its edges that cross one row, so long lists go in batches.
const BATCH: usize = 256;

pub(super) fn encode(pixels: &[Rgb], columns: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, columns as u32, (pixels.len() / columns) as u32);
    encoder.set_color(png::ColorType::Rgb);
    // Colours come from short tables, so they repeat exactly, and their differences do not.
    encoder.set_deflate_compression(png::DeflateCompression::Level(if pixels.len() > 3 << 20 { 2 } else { 6 }));
    encoder.set_filter(png::Filter::NoFilter);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(pixels.as_flattened())?;
        writer.finish()
    });
    written.map_err(|error| Error::Io(format!("cannot make a PNG: {error}")))?;
    Ok(bytes)
}

impl Picture {
    /// The bytes of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        let [width, height] = self.size.map(|side| (side * self.zoom).ceil());
        memory::require(10.0 * width * height, format_args!("a picture of {width} by {height} pixels"))?;
        let mut pixmap = Pixmap::new(width as u32, height as u32)
            .ok_or_else(|| invalid!("cannot make a picture of {width} by {height} pixels"))?;
        pixmap.fill(Color::WHITE);
        for (shift, mark) in &self.marks {
            Brush { pixmap: &mut pixmap, zoom: self.zoom, shift: *shift }.draw(mark);
        }
        let pixels: Vec<Rgb> = pixmap.data().as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        encode(&pixels, width as usize)
    }
}

struct Brush<'a> {
    pixmap: &'a mut Pixmap,
    zoom: f64,
    shift: Xy,
}

fn paint([r, g, b]: Rgb) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(r, g, b, 255);
    paint
}

impl Brush<'_> {
    fn pixel(&self, [x, y]: Xy) -> [f32; 2] {
        [((x + self.shift[0]) * self.zoom) as f32, ((y + self.shift[1]) * self.zoom) as f32]
    }

    fn draw(&mut self, mark: &Mark) {
        let zoom = self.zoom as f32;
        let pen = |width: f64| Stroke { width: width as f32 * zoom, line_join: LineJoin::Round, ..Stroke::default() };
        match mark {
            Mark::Segments { segments, width, colour } => segments
                .chunks(BATCH)
                .for_each(|batch| self.stroke(batch.iter().map(|ends| &ends[..]), &pen(*width), *colour)),
            Mark::Line { points, width, colour, dashed } => {
                let dash = if *dashed { StrokeDash::new(DASHES.map(|length| length * zoom).into(), 0.0) } else { None };
                self.stroke([&points[..]].into_iter(), &Stroke { dash, ..pen(*width) }, *colour);
            }
            Mark::Discs { centres, radius, colour } => {
                for &centre in centres {
                    let [x, y] = self.pixel(centre);
                    if let Some(disc) = PathBuilder::from_circle(x, y, *radius as f32 * zoom) {
                        self.pixmap.fill_path(&disc, &paint(*colour), FillRule::Winding, Transform::identity(), None);
                    }
                }
            }
            Mark::Image { corners, columns, pixels } => self.image(*corners, *columns, pixels),
            Mark::Text { at, text, size, anchor } => self.text(*at, text, *size, *anchor),
        }
    }

    fn stroke<'a>(&mut self, lines: impl Iterator<Item = &'a [Xy]>, pen: &Stroke, colour: Rgb) {
        let mut path = PathBuilder::new();
        for (index, &point) in lines.flat_map(|line| line.iter().enumerate()) {
            let [x, y] = self.pixel(point);
            if index == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        if let Some(path) = path.finish() {
            self.pixmap.stroke_path(&path, &paint(colour), pen, Transform::identity(), None);
        }
    }

    fn image(&mut self, [first, last]: [Xy; 2], columns: usize, pixels: &[Rgb]) {
        let [left, top] = self.pixel(first).map(|at| at.round() as usize);
        let [width, height] = [0, 1].map(|axis| ((last[axis] - first[axis]) * self.zoom).round() as usize);
        let nearest = |index: usize, of: usize, among: usize| (2 * index + 1) * among / (2 * of);
        let sources: Vec<usize> = (0..width).map(|x| nearest(x, width, columns)).collect();
        let stride = self.pixmap.width() as usize;
        let rows = self.pixmap.data_mut().as_chunks_mut::<4>().0.chunks_mut(stride);
        for (y, row) in rows.skip(top).take(height).enumerate() {
            let source = &pixels[nearest(y, height, pixels.len() / columns) * columns..];
            row.iter_mut().skip(left).zip(&sources).for_each(|(pixel, &x)| pixel[..3].copy_from_slice(&source[x]));
        }
    }

    fn text(&mut self, at: Xy, text: &str, size: f64, anchor: Anchor) {
        let [x, y] = self.pixel(at).map(|at| at.round() as i64);
        let size = size * self.zoom;
        let scale = size as f32 * FONT.height_unscaled() / FONT.units_per_em().unwrap_or(1.0);
        let (width, height) = (i64::from(self.pixmap.width()), i64::from(self.pixmap.height()));
        let share_before = match anchor {
            Anchor::Start => 0.0,
            Anchor::Middle | Anchor::Upright => 0.5,
            Anchor::End => 1.0,
        };
        let mut pen = -text_width(text, size) * share_before;
        for character in text.chars() {
            let place = (pen as f32, (BASELINE * size).round() as f32);
            pen += size * advance(character);
            let glyph = FONT.glyph_id(character).with_scale_and_position(scale, place);
            let Some(outline) = FONT.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|along, down, cover| {
                let (along, down) = (corner.x as i64 + i64::from(along), corner.y as i64 + i64::from(down));
                let (x, y) = if anchor == Anchor::Upright { (x + down, y - along) } else { (x + along, y + down) };
                if (0..width).contains(&x) && (0..height).contains(&y) {
                    let pixel = &mut self.pixmap.data_mut()[4 * (y * width + x) as usize..];
                    for (channel, ink) in pixel.iter_mut().zip(INK) {
                        *channel =
                            (f32::from(*channel) + cover.min(1.0) * (f32::from(ink) - f32::from(*channel))) as u8;
                    }
                }
            });
        }
    }
}
