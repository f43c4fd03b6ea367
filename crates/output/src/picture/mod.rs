//! Pictures. A [`Scene`] is a graph with something on it, and a [`Plot`] is numbers against numbers. Both are plain
//! data that another plotting library can take, and both draw themselves as a [`Picture`]: one list of marks, from
//! which PNG and SVG are written.

mod analogy;
mod axis;
mod canvas;
mod colour;
mod crossings;
mod figure;
mod layer;
mod layout;
mod loops;
mod parts;
mod path;
mod plane;
mod plot;
mod raster;
mod results;
mod scene;
mod svg;
mod view;
mod vortices;

pub use canvas::Picture;
pub use colour::{Rgb, Scale};
pub use layer::Layer;
pub use plot::{Curve, Panel, Plot, Style};
pub use scene::{Scene, Subject};
pub use view::View;
