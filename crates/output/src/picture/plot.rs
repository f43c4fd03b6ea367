//! Numbers against numbers, with error bars, in a grid of panels.

use super::axis::Axis;
use super::canvas::{Anchor, Mark, TEXT, Xy, shortened, text_width};
use super::colour::WHITE;
use super::figure::Legend;
use super::{Picture, Rgb, View};
use cablefield_numerics::Result;
use indexmap::IndexSet;

/// A plot has no more panels than this.
pub(super) const MOST_PANELS: usize = 60;

/// A panel names this many fitted lines, in letters of this size.
const MOST_FITS: usize = 8;
const FIT_TEXT: f64 = 11.0;

/// How a curve is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Dots with error bars, joined by a thin line. A dot with no error is hollow.
    Measured,
    /// A dashed line.
    Exact,
    /// A dashed line through another curve's points. Its name is written in the panel, and not in the legend.
    Fit,
    /// A line, broken at each NaN.
    Path,
}

/// The points of one curve.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Its entry in the legend, unless it is empty.
    pub name: String,
    /// Its colour.
    pub colour: Rgb,
    /// How it is drawn.
    pub style: Style,
    /// The x, the y and the error of y of each point. The error is NaN if there is none.
    pub points: Vec<[f64; 3]>,
}

/// A pair of axes with curves.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    /// What runs across.
    pub x_name: String,
    /// What runs up.
    pub y_name: String,
    /// If there are any, the names of x = 0, 1, 2 and so on.
    pub categories: Vec<String>,
    /// Whether a power law is expected, so that both axes are logarithmic where they can be.
    pub is_power_law: bool,
    /// Whether y is an angle.
    pub is_angle: bool,
    /// Its curves.
    pub curves: Vec<Curve>,
}

/// Panels that share a legend.
#[derive(Clone, Debug)]
pub struct Plot {
    /// The title, unless the view has one.
    pub title: String,
    /// Its panels.
    pub panels: Vec<Panel>,
}

impl Plot {
    /// Draws it, with the title and the size of `view`.
    pub fn picture(&self, view: &View) -> Result<Picture> {
        view.check_size()?;
        let count = self.panels.len().max(1);
        let columns = if count == 4 { 2 } else { count.min(3) };
        let cell = if count == 1 { [640.0, 380.0] } else { [360.0, 270.0] };
        let width = cell[0] * columns as f64;
        let height = cell[1] * count.div_ceil(columns) as f64;
        let named = self.panels.iter().flat_map(|panel| &panel.curves).filter(|curve| curve.style != Style::Fit);
        let entries: IndexSet<_> = named.map(|curve| (curve.name.as_str(), curve.colour)).collect();
        let legend = Legend::new(entries.into_iter(), width - 20.0);
        let zoom = view.size.map_or(2.0, |size| size as f64 / width);
        let mut picture = Picture::new([width, 30.0 + height + legend.height() + 6.0], zoom);
        picture.title(if view.title.is_empty() { &self.title } else { &view.title });
        for (index, panel) in self.panels.iter().enumerate() {
            let [left, top] = [cell[0] * (index % columns) as f64, 30.0 + cell[1] * (index / columns) as f64];
            panel.draw(&mut picture, [[left, top + 8.0], [left + cell[0] - 18.0, top + cell[1] - 46.0]]);
        }
        legend.draw(&mut picture, [width / 2.0, 30.0 + height]);
        Ok(picture)
    }
}

impl Panel {
    fn axes(&self) -> [Axis; 2] {
        let points = || self.curves.iter().flat_map(|curve| &curve.points).filter(|point| point[1].is_finite());
        let is_path = self.curves.iter().any(|curve| curve.style == Style::Path);
        let log_from = |usual| {
            if self.is_power_law {
                1.0
            } else if is_path {
                f64::INFINITY
            } else {
                usual
            }
        };
        let mut across = Axis::around(points().map(|point| point[0]), log_from(12.0));
        if !self.categories.is_empty() {
            let ticks = self.categories.iter().enumerate().map(|(index, name)| (index as f64, name.clone())).collect();
            across = Axis { range: [-0.5, self.categories.len() as f64 - 0.5], is_log: false, ticks };
        }
        let heights = points().flat_map(|&[_, y, error]| [y, y - error, y + error]);
        // A point that is 0 within its error is drawn on the frame, so that the others keep their logarithmic axis.
        let is_log = self.is_power_law && points().any(|point| point[1] > 0.0);
        let heights = heights.filter(|&y| !is_log || y > 0.0);
        [across, if self.is_angle { Axis::angles() } else { Axis::around(heights, log_from(100.0)) }]
    }

    fn draw(&self, picture: &mut Picture, [[outer, top], [right, bottom]]: [Xy; 2]) {
        let [across, up] = self.axes();
        let labels = up.ticks.iter().map(|tick| text_width(&tick.1, TEXT)).fold(0.0, f64::max);
        let left = outer + labels.max(34.0) + 34.0;
        let place = |x, y| [left + across.share(x) * (right - left), bottom - up.share(y) * (bottom - top)];
        let room = (right - left) / across.ticks.len() as f64;
        let widest = across.ticks.iter().map(|tick| text_width(&tick.1, TEXT) + 6.0).fold(0.0, f64::max);
        let every = if self.categories.is_empty() { (widest / room).ceil().max(1.0) as usize } else { 1 };
        for (value, label) in across.ticks.iter().step_by(every) {
            let x = place(*value, up.range[0])[0];
            picture.rules(vec![[[x, bottom], [x, bottom + 3.5]]]);
            let size = (TEXT * room * every as f64 / widest).clamp(8.0, TEXT);
            picture.text([x, bottom + 13.0], &shortened(label, size, room * every as f64), size, Anchor::Middle);
        }
        for (value, label) in &up.ticks {
            let y = place(across.range[0], *value)[1];
            picture.add(Mark::Segments {
                segments: vec![[[left, y], [right, y]]],
                width: 0.5,
                colour: [232, 233, 236],
            });
            picture.rules(vec![[[left - 3.5, y], [left, y]]]);
            picture.text([left - 6.0, y], label, TEXT, Anchor::End);
        }
        let fits = Vec::from_iter(self.curves.iter().filter(|curve| curve.style == Style::Fit));
        for curve in &self.curves {
            curve.draw(picture, fits.iter().any(|fit| fit.colour == curve.colour), place);
        }
        name_fits(picture, &fits, [left, right], top);
        picture.frame([[left, top], [right, bottom]]);
        picture.text(
            [(left + right) / 2.0, bottom + 32.0],
            &shortened(&self.x_name, 13.0, right - left),
            13.0,
            Anchor::Middle,
        );
        let name = shortened(&self.y_name, 13.0, bottom - top);
        picture.text([left - labels - 19.0, (top + bottom) / 2.0], &name, 13.0, Anchor::Upright);
    }
}

/// Lists the fitted lines in the upper corner that they leave free.
fn name_fits(picture: &mut Picture, fits: &[&Curve], [left, right]: [f64; 2], top: f64) {
    let rises = |fit: &Curve| fit.points[0][1] < fit.points[fit.points.len() - 1][1];
    let width = fits.iter().map(|fit| text_width(&fit.name, FIT_TEXT)).fold(0.0, f64::max);
    let x = if fits.first().is_some_and(|fit| rises(fit)) { left + 8.0 } else { right - width - 30.0 };
    for (row, fit) in fits.iter().take(MOST_FITS).enumerate() {
        let y = top + 12.0 + 14.0 * row as f64;
        picture.add(Mark::Line { points: vec![[x, y], [x + 18.0, y]], width: 1.3, colour: fit.colour, dashed: true });
        picture.text([x + 22.0, y], &fit.name, FIT_TEXT, Anchor::Start);
    }
}

impl Curve {
    /// Dots are joined unless a line `has_fit` them.
    fn draw(&self, picture: &mut Picture, has_fit: bool, place: impl Fn(f64, f64) -> Xy) {
        let colour = self.colour;
        let width = match self.style {
            Style::Measured => 0.8,
            Style::Exact => 1.3,
            Style::Path | Style::Fit => 1.0,
        };
        let joined = if has_fit && self.style == Style::Measured { &[] } else { &self.points[..] };
        for run in joined.split(|point| !point[1].is_finite()).filter(|run| run.len() > 1) {
            let points = run.iter().map(|&[x, y, _]| place(x, y)).collect();
            picture.add(Mark::Line { points, width, colour, dashed: matches!(self.style, Style::Exact | Style::Fit) });
        }
        if matches!(self.style, Style::Path | Style::Fit) || (self.style == Style::Exact && self.points.len() > 1) {
            return;
        }
        let mut centres = Vec::new();
        let mut hollow = Vec::new();
        let mut segments = Vec::new();
        for &[x, y, error] in self.points.iter().filter(|point| point[1].is_finite()) {
            centres.push(place(x, y));
            if error.is_nan() {
                hollow.push(place(x, y));
                continue;
            }
            let ends = [place(x, y - error), place(x, y + error)];
            segments.extend(ends.map(|[x, y]| [[x - 3.5, y], [x + 3.5, y]]).into_iter().chain([ends]));
        }
        picture.add(Mark::Segments { segments, width: 1.0, colour });
        picture.add(Mark::Discs { centres, radius: 2.6, colour });
        picture.add(Mark::Discs { centres: hollow, radius: 1.7, colour: WHITE });
    }
}
