//! Pictures. A [`Scene`] is a graph with something on it, and a [`Plot`] is numbers against numbers. Both are plain
//! data that another plotting library can take, and both draw themselves as a [`Picture`]: one list of marks, from
//! which PNG and SVG are written.

mod analogy;
mod axis;
mod canvas;
mod clusters;
mod colour;
mod colour_map;
mod crossings;
mod figure;
mod holes;
mod layer;
mod layout;
mod loops;
mod parts;
mod path;
mod pieces;
mod plane;
mod plot;
mod raster;
mod runs;
mod scene;
mod svg;
mod view;
mod vortices;
mod words;

pub use canvas::Picture;
pub use colour::{Rgb, Scale};
pub use layer::Layer;
pub use plot::{Curve, Panel, Plot, Style};
pub use scene::{Scene, Subject};
pub use view::View;
