//! GeoJSON (RFC 7946). Each line is an edge between its first and last positions. `surface.rs` says what a distance is,
//! and `junctions.rs` where lines meet.

mod junctions;
mod search;
mod surface;
mod tree;

use crate::columns::{Cells, Header, Measure, direction};
use crate::json::{Json, Object};
use crate::numbers::Numbers;
use crate::records::{Record, Records};
use crate::text::{at, counted};
use crate::{Arcs, Crs, Direction, ReadOptions};
use cablefield_numerics::{Result, ensure, invalid};
use geojson::{Geometry, GeometryValue, Position};
use junctions::Junctions;
use std::ops::Range;

type Xy = [f64; 2];
type Line = Vec<Xy>;

/// The features that have lines.
#[derive(Default)]
struct Features {
    properties: Records,
    lines: Vec<Line>,
    /// The lines of each feature.
    parts: Vec<Range<usize>>,
    /// How many geometries are points, and how many are polygons or empty.
    points: usize,
    others: usize,
}

/// A line as a cable.
#[derive(Clone, Copy)]
struct Cable {
    length: f64,
    direction: Direction,
}

pub fn read(root: Json, members: &Object, text: &str, options: &ReadOptions) -> Result<Arcs> {
    let features = Features::of(root, members)?;
    let header = features.properties.header();
    let named_ends = if options.names_an_end() { Some(header.ends(options, None)?) } else { None };
    ensure!(named_ends.is_none() || options.snap.is_none(), "give --snap or --source and --target, not both");
    let measure = match header.chosen_measure(options, &[])? {
        None => header.length_among(&["length", "len"])?.map(Measure::Length),
        chosen => chosen,
    };
    let is_stated = |feature: &Record| match measure {
        // A property that the user names may be in any unit, so geometry cannot stand in for it.
        Some(Measure::Length(column)) => options.length.is_some() || !feature.cell(column).is_empty(),
        Some(_) => true,
        None => false,
    };
    let measured = features.properties.iter().filter(|feature| !is_stated(feature)).count();

    let mut arcs = Arcs::default();
    arcs.notes.note(match named_ends {
        Some([source, target]) => {
            format!("GeoJSON lines, with ends from {} and {}", header.name(source), header.name(target))
        }
        None => "GeoJSON lines, joined where their ends coincide".into(),
    });
    let is_measured = measured > 0 || options.snap.is_some_and(|distance| distance > 0.0);
    let crs = surface::crs_of(&features.lines, members.get("crs"), options.crs, is_measured, &mut arcs.notes)?;
    let extents: Vec<f64> = features.lines.iter().map(|line| crs.extent(line)).collect();
    let is_unit = matches!(measure, Some(Measure::Unit));
    let directed = header.find("directed")?;
    let mut numbers = Numbers::default();
    let mut cables = Vec::with_capacity(extents.len());
    for (feature, parts) in features.properties.iter().zip(&features.parts) {
        let mut add = || {
            let stated = match &measure {
                Some(measure) if is_stated(&feature) => Some(measure.length(&feature, &header, &mut numbers)?),
                _ => None,
            };
            let direction = direction(directed.map_or("", |column| feature.cell(column)), feature.direction)?;
            let whole: f64 = extents[parts.clone()].iter().sum();
            for &extent in &extents[parts.clone()] {
                // The parts of a feature share its length in proportion to their own.
                let share = if whole > 0.0 { extent / whole } else { 1.0 / parts.len() as f64 };
                cables.push(Cable { length: stated.map_or(extent, |length| length * share), direction });
            }
            Ok(())
        };
        add().map_err(at(text, feature.offset))?;
    }
    match named_ends {
        Some(columns) => features.join_by_name(columns, &cables, &mut arcs, text)?,
        None => Junctions::new(&features.lines, &extents, crs).join(&cables, options.snap, &mut arcs)?,
    }
    if is_unit {
        arcs.lengths.fill(1.0);
    }
    features.add_notes(measure, &header, measured, crs, &mut arcs);
    Ok(arcs)
}

impl Features {
    fn of(root: Json, members: &Object) -> Result<Self> {
        ensure!(
            members.get("geometryType").is_none(),
            "cannot read Esri JSON: save its lines as GeoJSON, as `ogr2ogr lines.geojson FILE` does"
        );
        let mut features = Self::default();
        match members.get("features") {
            Some(list) => list.items("the list of features")?.try_for_each(|feature| features.add(feature))?,
            None => features.add(root)?,
        }
        ensure!(!features.lines.is_empty(), "this GeoJSON has no LineString or MultiLineString");
        Ok(features)
    }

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
            self.parts.push(self.lines.len()..self.lines.len() + lines.len());
            // Adding zero turns -0 into 0.
            self.lines.extend(lines.iter().map(|line| line.iter().map(|at| [at[0] + 0.0, at[1] + 0.0]).collect()));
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
                for part in geometries {
                    self.collect(part, lines);
                }
            }
            GeometryValue::Point { .. } | GeometryValue::MultiPoint { .. } => self.points += 1,
            _ => self.others += 1,
        }
    }

    /// Adds each line as an arc between the vertices that two of its properties name.
    fn join_by_name(&self, columns: [usize; 2], cables: &[Cable], arcs: &mut Arcs, text: &str) -> Result<()> {
        for (feature, parts) in self.properties.iter().zip(&self.parts) {
            let mut add = || {
                ensure!(parts.len() == 1, "--source and --target cannot name the ends of several lines");
                let mut ends = [0; 2];
                for (end, position) in ends_of(&self.lines[parts.start]).into_iter().enumerate() {
                    let label = feature.get(columns[end]).ok_or_else(|| invalid!("an end is missing"))?;
                    ends[end] = arcs.labels.intern(label);
                    arcs.positions.get_or_insert_default().resize(arcs.labels.count(), position);
                }
                arcs.push(ends, cables[parts.start].length, cables[parts.start].direction);
                Ok(())
            };
            add().map_err(at(text, feature.offset))?;
        }
        Ok(())
    }

    /// Says where the lengths came from, given how many features were `measured`, and what was left out.
    fn add_notes(&self, measure: Option<Measure>, header: &Header, measured: usize, crs: Crs, arcs: &mut Arcs) {
        if let Some(measure) = measure {
            arcs.notes.note(measure.note(header));
        }
        let unit = match crs {
            Crs::Degrees => "in metres on the sphere",
            Crs::Planar => "in the plane, in the unit of the coordinates",
        };
        let sentence = format!("measured {} {unit}", counted(measured, "feature"));
        if measured == self.parts.len() {
            arcs.notes.note(sentence);
        } else if measured > 0 {
            arcs.notes.warn(sentence + ", and the stated lengths of the others may be in another unit");
        }
        let skipped = format!("skipped {} with no line", counted(self.points + self.others, "shape"));
        if self.others > 0 {
            arcs.notes.warn(skipped);
        } else if self.points > 0 {
            arcs.notes.note(skipped);
        }
    }
}

fn ends_of(line: &[Xy]) -> [Xy; 2] {
    [line[0], line[line.len() - 1]]
}
