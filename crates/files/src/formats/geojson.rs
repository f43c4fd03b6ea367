//! GeoJSON (RFC 7946). Each line is an edge between its first and last positions, and lines meet where their ends are
//! equal. Coordinates are longitude and latitude, unless an old `crs` member or their size shows that they are not.

use crate::columns::{Cells, Measure, direction};
use crate::json::{Json, Object};
use crate::numbers::Numbers;
use crate::records::{Record, Records};
use crate::text::{at, counted};
use crate::{Arcs, Direction, ReadOptions};
use cablefield_numerics::{Result, ensure, invalid};
use geojson::{Geometry, GeometryValue, Position};

/// The mean radius of the Earth, in metres.
const EARTH: f64 = 6_371_008.8;

type Line = Vec<[f64; 2]>;

/// The features that have lines.
#[derive(Default)]
struct Features {
    properties: Records,
    lines: Vec<Vec<Line>>,
    /// How many geometries are no lines.
    others: usize,
}

pub fn read(root: Json, members: &Object, text: &str, options: &ReadOptions) -> Result<Arcs> {
    let mut features = Features::default();
    match members.get("features") {
        Some(list) => list.items("the list of features")?.try_for_each(|feature| features.add(feature))?,
        None => features.add(root)?,
    }
    ensure!(!features.lines.is_empty(), "this GeoJSON has no LineString or MultiLineString");
    let in_degrees = |&[x, y]: &[f64; 2]| x.abs() <= 360.0 && y.abs() <= 90.0;
    let on_sphere = members.get("crs").map_or(Ok(true), is_geographic)?
        && features.lines.iter().flatten().flatten().all(in_degrees);
    let extent = |line: &Line| -> f64 {
        let step = if on_sphere { great_circle } else { |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).hypot(a[1] - b[1]) };
        line.windows(2).map(|pair| step(pair[0], pair[1])).sum()
    };

    let header = features.properties.header();
    let ends = options.names_an_end().then(|| header.ends(options, None)).transpose()?;
    let measure = match header.chosen_measure(options, &[])? {
        None => header.length_among(&["length", "len"])?.map(Measure::Length),
        chosen => chosen,
    };
    let directed = header.find("directed")?;
    let (mut arcs, mut numbers, mut measured) = (Arcs::default(), Numbers::default(), 0);
    for (feature, lines) in features.properties.iter().zip(&features.lines) {
        let mut add = || {
            ensure!(ends.is_none() || lines.len() == 1, "--source and --target cannot name the ends of several lines");
            let extents: Vec<f64> = lines.iter().map(extent).collect();
            let whole: f64 = extents.iter().sum();
            let stated = match &measure {
                // A property that the user names may be in any unit, so geometry cannot stand in for it.
                Some(Measure::Length(column)) if options.length.is_none() && feature.cell(*column).is_empty() => None,
                Some(measure) => Some(measure.length(&feature, &header, &mut numbers)?),
                None => None,
            };
            measured += usize::from(stated.is_none());
            let direction = direction(directed.map_or("", |column| feature.cell(column)), feature.direction)?;
            for (line, &extent) in lines.iter().zip(&extents) {
                // The parts of a feature share its length in proportion to their own.
                let share = if whole > 0.0 { extent / whole } else { 1.0 / lines.len() as f64 };
                let is_unit = matches!(measure, Some(Measure::Unit));
                let length = if is_unit { 1.0 } else { stated.map_or(extent, |length| length * share) };
                let ends = vertices(&mut arcs, line, &feature, ends)?;
                arcs.push(ends, length, direction);
            }
            Ok(())
        };
        add().map_err(at(text, feature.offset))?;
    }

    arcs.notes.push(match ends {
        Some([source, target]) => {
            format!("GeoJSON lines, with ends from {} and {}", header.name(source), header.name(target))
        }
        None => "GeoJSON lines, joined where their ends coincide".into(),
    });
    arcs.notes.extend(measure.map(|measure| measure.note(&header)));
    if measured > 0 {
        let unit = if on_sphere { "in metres on the sphere" } else { "in the plane, in the unit of the coordinates" };
        arcs.notes.push(format!("measured {} {unit}", counted(measured, "feature")));
    }
    if features.others > 0 {
        arcs.notes.push(format!("skipped {} with no line", counted(features.others, "shape")));
    }
    Ok(arcs)
}

/// The ends of a line. They are labelled `x,y`, unless the columns `ends` name them.
fn vertices(arcs: &mut Arcs, line: &Line, feature: &Record, ends: Option<[usize; 2]>) -> Result<[usize; 2]> {
    let mut vertex = |end: usize| {
        // Adding zero turns -0 into 0.
        let [x, y] = line[end * (line.len() - 1)].map(|coordinate| coordinate + 0.0);
        let vertex = match ends {
            Some(columns) => {
                arcs.labels.intern(feature.get(columns[end]).ok_or_else(|| invalid!("an end is missing"))?)
            }
            None => arcs.labels.intern(&format!("{x},{y}")),
        };
        arcs.positions.get_or_insert_default().resize(arcs.labels.count(), [x, y]);
        Ok(vertex)
    };
    Ok([vertex(0)?, vertex(1)?])
}

impl Features {
    /// Adds a feature, or a bare geometry.
    fn add(&mut self, feature: Json) -> Result<()> {
        let members = feature.object("a feature")?;
        let is_bare = members.get("coordinates").or(members.get("geometries")).is_some();
        let mut lines = Vec::new();
        match if is_bare { Some(feature) } else { members.get("geometry") } {
            Some(geometry) => self.collect(geometry.parse("a geometry")?, &mut lines),
            None => self.others += 1,
        }
        if lines.iter().any(|line| line.len() < 2 || line.iter().any(|position| position.len() < 2)) {
            return Err(feature.fault("a line needs at least two positions, each of at least two numbers"));
        }
        if !lines.is_empty() {
            self.lines.push(lines.iter().map(|line| line.iter().map(|at| [at[0], at[1]]).collect()).collect());
            self.properties.begin(feature.offset(), Direction::Unstated);
            if let Some(properties) = members.get("properties") {
                properties.object("the properties")?.fill(&mut self.properties)?;
            }
        }
        Ok(())
    }

    fn collect(&mut self, geometry: Geometry, lines: &mut Vec<Vec<Position>>) {
        match geometry.value {
            GeometryValue::LineString { coordinates } if !coordinates.is_empty() => lines.push(coordinates),
            GeometryValue::MultiLineString { coordinates } if !coordinates.is_empty() => lines.extend(coordinates),
            GeometryValue::GeometryCollection { geometries } if !geometries.is_empty() => {
                geometries.into_iter().for_each(|part| self.collect(part, lines));
            }
            _ => self.others += 1,
        }
    }
}

/// Whether a `crs` member could mean degrees: CRS84 and its kin, or an EPSG code from the ranges of such systems.
fn is_geographic(crs: Json) -> Result<bool> {
    let properties = if crs.is_object() { crs.object("the crs")?.get("properties") } else { None };
    let properties = properties.map(|properties| properties.object("the crs")).transpose()?;
    let name = properties.and_then(|found| found.get("name").or(found.get("code"))).unwrap_or(crs).text()?;
    let code = name.rsplit([':', '/']).next().unwrap_or("");
    Ok(code.starts_with("CRS") || matches!(code.parse(), Ok(4000..5000 | 6318 | 6668 | 7844)))
}

/// The haversine formula, which keeps short distances accurate.
fn great_circle(a: [f64; 2], b: [f64; 2]) -> f64 {
    let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let across = a[1].to_radians().cos() * b[1].to_radians().cos() * haversine(b[0] - a[0]);
    2.0 * EARTH * (haversine(b[1] - a[1]) + across).min(1.0).sqrt().asin()
}
