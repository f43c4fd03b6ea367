//! Drawing a scene, with its title, colour bar and legend.

use super::canvas::{Anchor, Mark, TEXT, Xy, shortened, text_width};
use super::colour::{INK, WHITE};
use super::{Layer, Picture, Rgb, Scene, Subject, View};
use cablefield_graph::Graph;
use cablefield_numerics::{Result, ensure};
use cablefield_study::Run;

const MARGIN: f64 = 14.0;
const BAR: f64 = 12.0;
const ROW: f64 = 18.0;

/// A legend lists no more than this.
const MOST_ENTRIES: usize = 24;

/// Names with their colours, in centred rows.
pub(super) struct Legend {
    rows: Vec<Vec<(String, Rgb, f64)>>,
}

impl Legend {
    pub fn new<'a>(entries: impl Iterator<Item = (&'a str, Rgb)>, room: f64) -> Self {
        let mut rows: Vec<Vec<_>> = Vec::new();
        let mut used = 0.0;
        for (index, (name, colour)) in entries.filter(|entry| !entry.0.is_empty()).take(MOST_ENTRIES + 1).enumerate() {
            let name = if index == MOST_ENTRIES { "…".to_string() } else { shortened(name, TEXT, room - 32.0) };
            let width = text_width(&name, TEXT) + 32.0;
            match rows.last_mut() {
                Some(row) if used + width <= room => {
                    row.push((name, colour, width));
                    used += width;
                }
                _ => {
                    rows.push(vec![(name, colour, width)]);
                    used = width;
                }
            }
        }
        Self { rows }
    }

    pub fn height(&self) -> f64 {
        ROW * self.rows.len() as f64
    }

    pub fn draw(&self, picture: &mut Picture, [middle, top]: Xy) {
        for (index, row) in self.rows.iter().enumerate() {
            let row_width: f64 = row.iter().map(|(_, _, width)| width).sum();
            let mut x = middle - row_width / 2.0;
            let y = top + ROW * (index as f64 + 0.5);
            for (name, colour, width) in row {
                discs(picture, vec![[x + 12.0, y]], 4.5, *colour);
                picture.text([x + 22.0, y], name, TEXT, Anchor::Start);
                x += width;
            }
        }
    }
}

/// White discs get a rim.
fn discs(picture: &mut Picture, centres: Vec<Xy>, radius: f64, colour: Rgb) {
    if colour == WHITE {
        picture.add(Mark::Discs { centres: centres.clone(), radius, colour: INK });
    }
    picture.add(Mark::Discs { centres, radius: if colour == WHITE { 0.72 * radius } else { radius }, colour });
}

/// The items of each colour that has any.
fn by_colour<T>(layer: &Layer, items: impl Iterator<Item = T>, values: &[f64]) -> impl Iterator<Item = (Vec<T>, Rgb)> {
    let mut groups: Vec<(Vec<T>, Rgb)> = layer.scale.colours.iter().map(|&colour| (Vec::new(), colour)).collect();
    for (item, &value) in items.zip(values) {
        groups[layer.scale.index(value)].0.push(item);
    }
    groups.into_iter().filter(|group| !group.0.is_empty())
}

impl Scene {
    /// The pixels of a PNG to a point.
    fn zoom(&self) -> f64 {
        (self.size as f64 / 600.0).max(1.0)
    }

    fn extent(&self) -> Xy {
        [self.bounds[1][0] - self.bounds[0][0], (self.bounds[1][1] - self.bounds[0][1]) * self.aspect]
    }

    fn points_a_unit(&self) -> f64 {
        self.size as f64 / self.zoom() / self.extent()[0].max(self.extent()[1])
    }

    /// The width of a layer of weight 1, in points, when the longer side is 600 points.
    pub fn line_width(&self) -> f64 {
        let edge = self.spacing * self.points_a_unit();
        (0.42 * edge).min(1.35 * edge.sqrt()).clamp(1.7, 10.0)
    }

    /// Draws it.
    pub fn picture(&self) -> Picture {
        let scale = self.points_a_unit();
        let zoom = self.zoom();
        let [width, height] = self.extent().map(|side| (side * scale).max(if self.grid.is_some() { 8.0 } else { 0.0 }));
        let bar = self.layers.iter().find(|layer| !layer.scale.ticks.is_empty());
        let labels =
            bar.iter().flat_map(|bar| &bar.scale.ticks).map(|tick| text_width(&tick.1, TEXT)).fold(0.0, f64::max);
        let room = width.max(360.0);
        let tall = if bar.is_some() { height.max(160.0) } else { height };
        let flat = self.layers.iter().filter(|layer| layer.scale.colours.len() == 1);
        let legend = Legend::new(flat.map(|layer| (layer.name.as_str(), layer.scale.colours[0])), room);
        let top = if self.title.is_empty() { MARGIN } else { 36.0 };
        let right = 2.0 * MARGIN + room;
        let bar_width = if bar.is_some() { BAR + labels + 36.0 } else { 0.0 };
        let size = [right + bar_width, top + tall + legend.height() + MARGIN];

        let mut picture = Picture::new(size, zoom);
        let [left, upper] = [(right - width) / 2.0, top + (tall - height) / 2.0].map(|at| (at * zoom).round() / zoom);
        if let Some([columns, _]) = self.grid {
            let corners = [[left, upper], [left + width, upper + height]];
            picture.add(Mark::Image { corners, columns, pixels: self.pixels() });
        }
        let place = |[x, y]: Xy| {
            [left + (x - self.bounds[0][0]) * scale, upper + (self.bounds[1][1] - y) * self.aspect * scale]
        };
        for layer in &self.layers {
            self.draw(&mut picture, layer, place);
        }
        picture.title(&self.title);
        legend.draw(&mut picture, [right / 2.0, top + tall + 7.0]);
        if let Some(layer) = bar {
            let length = (0.7 * tall).max(150.0);
            colour_bar(&mut picture, layer, [right, top + (tall - length) / 2.0], length, labels);
        }
        picture
    }

    /// The layers' images, one over the other, in rows from the top.
    fn pixels(&self) -> Vec<Rgb> {
        let [columns, rows] = self.grid.unwrap_or_default();
        let mut pixels = vec![WHITE; columns * rows];
        for Layer { image, scale, .. } in &self.layers {
            for (row, values) in pixels.chunks_mut(columns).rev().zip(image.chunks(columns)) {
                for (pixel, &value) in row.iter_mut().zip(values).filter(|pair| !pair.1.is_nan()) {
                    *pixel = scale.colours[scale.index(value.into())];
                }
            }
        }
        pixels
    }

    fn draw(&self, picture: &mut Picture, layer: &Layer, place: impl Fn(Xy) -> Xy) {
        let width = self.line_width() * layer.weight;
        // Segments that meet would show a seam of paper, so they overlap by a fraction of a pixel.
        let overlap = 0.4 / picture.zoom;
        let segments = layer.segments.iter().map(|ends| {
            let [from, to] = ends.map(&place);
            let more = overlap / (to[0] - from[0]).hypot(to[1] - from[1]).max(1e-9);
            [(from, to), (to, from)].map(|(end, other)| [0, 1].map(|k| end[k] + more * (end[k] - other[k])))
        });
        for (segments, colour) in by_colour(layer, segments, &layer.values) {
            picture.add(Mark::Segments { segments, width, colour });
        }
        for (centres, colour) in by_colour(layer, layer.points.iter().map(|&point| place(point)), &layer.point_values) {
            // Far out, dots are as large as they can be without hiding the image.
            let sparse = (120.0 / (centres.len() as f64).sqrt()).clamp(0.3, 3.5);
            discs(picture, centres, if self.grid.is_some() { sparse } else { width * layer.dot / 2.0 }, colour);
        }
    }
}

impl Picture {
    /// Scenes side by side.
    pub fn row(scenes: &[Scene]) -> Self {
        scenes.iter().map(Scene::picture).reduce(Self::beside).unwrap_or_else(|| Self::new([0.0; 2], 1.0))
    }

    /// The maps of a run on its graph, side by side.
    pub fn maps(graph: &Graph, run: &Run, view: &View) -> Result<Self> {
        ensure!(!run.maps.is_empty(), "this run has no map");
        let scenes = run.maps.iter().map(|(name, map)| Scene::new(Subject::Values(graph, name, &map.mean), view));
        Ok(Self::row(&scenes.collect::<Result<Vec<_>>>()?))
    }
}

fn colour_bar(picture: &mut Picture, Layer { name, scale, .. }: &Layer, [left, top]: Xy, length: f64, labels: f64) {
    let right = left + BAR;
    let corners = [[left, top], [right, top + length]];
    picture.add(Mark::Image { corners, columns: 1, pixels: scale.colours.iter().rev().copied().collect() });
    picture.frame(corners);
    for (value, label) in &scale.ticks {
        let y = top + length * (scale.range[1] - value) / (scale.range[1] - scale.range[0]);
        picture.rules(vec![[[right, y], [right + 3.5, y]]]);
        picture.text([right + 6.0, y], label, TEXT, Anchor::Start);
    }
    let anchor = if name.chars().count() == 1 { Anchor::Middle } else { Anchor::Upright };
    picture.text([right + labels + 20.0, top + length / 2.0], &shortened(name, 13.0, length), 13.0, anchor);
}
