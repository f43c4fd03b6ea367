//! Whether coordinates are degrees on the Earth or lengths in a plane, and the distances between them.

use super::{Line, Xy};
use crate::Crs;
use crate::json::Json;
use crate::text::quoted;
use cablefield_graph::Notes;
use cablefield_numerics::{Result, ensure};

/// The mean radius of the Earth, in metres.
const EARTH: f64 = 6_371_008.8;

/// What the coordinates of these lines are. RFC 7946 has only degrees on WGS 84, but older files name another system in
/// a `crs` member, and some give metres without a word. It matters only if something `is_measured`.
pub fn crs_of(
    lines: &[Line],
    member: Option<Json>,
    chosen: Option<Crs>,
    is_measured: bool,
    notes: &mut Notes,
) -> Result<Crs> {
    let all = |holds: fn(&Xy) -> bool| lines.iter().flatten().all(holds);
    let could_be_degrees = all(|&[x, y]| x.abs() <= 360.0 && y.abs() <= 90.0);
    if let Some(crs) = chosen {
        ensure!(
            crs == Crs::Planar || could_be_degrees,
            "--crs degrees needs each position to be a longitude and then a latitude, and some are too large for that"
        );
        return Ok(crs);
    }
    let other_system = member.map(name_of).transpose()?.filter(|name| !is_wgs84(name));
    match other_system {
        None if could_be_degrees => return Ok(Crs::Degrees),
        None if is_measured && all(|&[x, y]| x.abs() <= 90.0 && y.abs() <= 180.0) => notes.warn(
            "took the coordinates as planar, though they could be a latitude and then a longitude: swap them, or give \
             --crs planar",
        ),
        Some(name) => ensure!(
            !is_measured || !could_be_degrees,
            "the coordinates of the system {} could be degrees or lengths: give --crs degrees or --crs planar",
            quoted(&name)
        ),
        None => {}
    }
    Ok(Crs::Planar)
}

fn name_of(crs: Json) -> Result<String> {
    let mut name = crs;
    if crs.is_object()
        && let Some(properties) = crs.object("the crs")?.get("properties")
    {
        let properties = properties.object("the crs")?;
        name = properties.get("name").or(properties.get("code")).unwrap_or(crs);
    }
    Ok(name.text()?.into_owned())
}

/// Whether this is GeoJSON's own system, by the name that the OGC or EPSG gives it.
fn is_wgs84(name: &str) -> bool {
    matches!(name.rsplit([':', '/']).next(), Some("CRS84" | "CRS84h" | "4326"))
}

impl Crs {
    pub(super) fn distance(self, a: Xy, b: Xy) -> f64 {
        match self {
            Self::Degrees => great_circle(a, b),
            Self::Planar => (a[0] - b[0]).hypot(a[1] - b[1]),
        }
    }

    /// The length of a line.
    pub(super) fn extent(self, line: &[Xy]) -> f64 {
        line.windows(2).map(|pair| self.distance(pair[0], pair[1])).sum()
    }

    /// The length of a unit of each coordinate, where the second is `y`.
    pub(super) fn scale(self, y: f64) -> Xy {
        let degree = EARTH.to_radians();
        match self {
            Self::Degrees => [degree * y.to_radians().cos(), degree],
            Self::Planar => [1.0; 2],
        }
    }
}

/// The haversine formula, which keeps short distances accurate.
fn great_circle(a: Xy, b: Xy) -> f64 {
    let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let across = a[1].to_radians().cos() * b[1].to_radians().cos() * haversine(b[0] - a[0]);
    2.0 * EARTH * (haversine(b[1] - a[1]) + across).min(1.0).sqrt().asin()
}
