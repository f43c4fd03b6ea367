//! A picture as SVG. Text stays text.

use super::canvas::{Anchor, Mark, Picture, Xy};
use super::colour::{INK, Rgb};
use super::raster::{BASELINE, DASHES, encode};
use base64::prelude::{BASE64_STANDARD, Engine};
use cablefield_numerics::Result;

fn hex([r, g, b]: Rgb) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl Picture {
    /// The text of an SVG file. Lines and text are vectors; where a pixel stands for a vertex, that part is an image.
    pub fn svg(&self) -> Result<String> {
        let [width, height] = self.size();
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"0 0 {width} {height}\" fill=\"none\" stroke-linejoin=\"round\" \
             font-family=\"DejaVu Sans, Verdana, sans-serif\">\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n"
        );
        for (shift, mark) in &self.marks {
            svg += &element(mark, *shift)?;
            svg.push('\n');
        }
        Ok(svg + "</svg>\n")
    }
}

fn element(mark: &Mark, shift: Xy) -> Result<String> {
    let place = |[x, y]: Xy| [rounded(x + shift[0]), rounded(y + shift[1])];
    let line = |points: &[Xy]| {
        let pairs: Vec<String> = points.iter().map(|&point| place(point)).map(|[x, y]| format!("{x} {y}")).collect();
        format!("M{}", pairs.join(" "))
    };
    let stroke = |data: String, width: f64, colour: Rgb, more: &str| {
        format!("<path stroke=\"{}\" stroke-width=\"{}\"{more} d=\"{data}\"/>", hex(colour), rounded(width))
    };
    Ok(match mark {
        Mark::Segments { segments, width, colour } => {
            stroke(segments.iter().map(|ends| line(ends)).collect(), *width, *colour, "")
        }
        Mark::Line { points, width, colour, dashed } => {
            let dashes = format!(" stroke-dasharray=\"{} {}\"", DASHES[0], DASHES[1]);
            stroke(line(points), *width, *colour, if *dashed { &dashes } else { "" })
        }
        Mark::Discs { centres, radius, colour } => {
            let dots = centres.iter().map(|&centre| line(&[centre]) + "h.001").collect();
            stroke(dots, 2.0 * radius, *colour, " stroke-linecap=\"round\"")
        }
        Mark::Image { corners: [first, last], columns, pixels } => {
            let [x, y] = place(*first);
            let [width, height] = [0, 1].map(|axis| rounded(last[axis] - first[axis]));
            format!(
                "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" \
                 image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" \
                 xlink:href=\"data:image/png;base64,{}\"/>",
                BASE64_STANDARD.encode(encode(pixels, *columns)?)
            )
        }
        Mark::Text { at, text, size, anchor } => {
            let [x, y] = place(*at);
            let turn = if *anchor == Anchor::Upright { " rotate(-90)" } else { "" };
            let alignment = match anchor {
                Anchor::Start => "start",
                Anchor::Middle | Anchor::Upright => "middle",
                Anchor::End => "end",
            };
            format!(
                "<text transform=\"translate({x} {y}){turn}\" y=\"{}\" font-size=\"{}\" text-anchor=\"{}\" fill=\"{}\">{}</text>",
                rounded(BASELINE * size),
                rounded(*size),
                alignment,
                hex(INK),
                quick_xml::escape::escape(text.as_str())
            )
        }
    })
}
