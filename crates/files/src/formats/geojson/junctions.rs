//! Where the lines of a map meet.
//!
//! A *stop* is a place where they could: the end of a line, or a position at which two lines part ways. A *contact* is
//! a stop that is on a line or close to it. Ends that differ only by rounding are one vertex. Any other contact may be a
//! junction or a bridge, so it is joined only if `--snap` asks, and otherwise a person is told. Lines that cross with
//! no position in common never meet.

use super::search::{Near, Search};
use super::{Cable, Line, Xy, ends_of};
use crate::repeats::repeats;
use crate::text::counted;
use crate::{Arcs, Crs};
use cablefield_numerics::{Result, ensure};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// Positions that differ by this share of the largest coordinate differ by rounding.
const ROUNDING: f64 = 1e-12;
/// A loose end within this share of the median line's length from another line may have been meant to meet it.
const SUSPECT: f64 = 0.01;
/// Searching along a long segment among many stops is slow, and maps of routes have little else. So for a mere warning,
/// only the ends of lines are searched once segments have been halved this often, and once more for every 32 lines.
const HALVINGS: usize = 500;

pub struct Junctions<'a> {
    lines: &'a [Line],
    extents: &'a [f64],
    crs: Crs,
    /// The ends of lines, in the order of the file, and then the other stops.
    stops: Vec<Xy>,
    /// How many lines end at each stop that is an end.
    degrees: Vec<u32>,
    /// The two stops of each line.
    ends: Vec<[usize; 2]>,
}

#[derive(Clone, Copy)]
struct Contact {
    line: usize,
    stop: usize,
    /// The distance along the line to its nearest point, and from there to the stop.
    along: f64,
    gap: f64,
}

impl<'a> Junctions<'a> {
    pub fn new(lines: &'a [Line], extents: &'a [f64], crs: Crs) -> Self {
        let mut stops = Vec::new();
        let mut numbers = FxHashMap::with_capacity_and_hasher(lines.len(), FxBuildHasher);
        let mut stop_at = |position: Xy| {
            *numbers.entry(position.map(f64::to_bits)).or_insert_with(|| {
                stops.push(position);
                stops.len() - 1
            })
        };
        let ends: Vec<[usize; 2]> = lines.iter().map(|line| ends_of(line).map(&mut stop_at)).collect();
        let mut degrees = vec![0; ends.iter().flatten().max().map_or(0, |last| last + 1)];
        for &end in ends.iter().flatten() {
            degrees[end] += 1;
        }
        for position in partings(lines) {
            stop_at(position);
        }
        Self { lines, extents, crs, stops, degrees, ends }
    }

    /// Adds the lines to `arcs`, as the `cables` that they are. Vertices are labelled `x,y`.
    pub fn join(&self, cables: &[Cable], snap: Option<f64>, arcs: &mut Arcs) -> Result<()> {
        let largest = self.stops.iter().flatten().fold(0.0, |largest, x| x.abs().max(largest));
        let rounding = ROUNDING * largest * self.crs.scale(0.0)[1];
        let median = *self.extents.to_vec().select_nth_unstable_by(self.extents.len() / 2, f64::total_cmp).1;
        if let Some(distance) = snap {
            ensure!(
                (0.0..=median).contains(&distance),
                "--snap must be from 0 to the length of the median line, {median}, not {distance}"
            );
        }
        let stops = &self.stops[..if snap.is_some() { self.stops.len() } else { self.degrees.len() }];
        let labels: Vec<String> = stops.iter().copied().map(label).collect();
        arcs.labels.intern_all(labels.iter().map(String::as_str), drop);
        arcs.positions = Some(stops.to_vec());

        let tolerance = snap.unwrap_or(0.0).max(rounding);
        let contacts = match snap {
            Some(_) => self.contacts(tolerance, rounding, usize::MAX),
            None => self.contacts(rounding.max(SUSPECT * median), rounding, HALVINGS + self.lines.len() / 32),
        };
        let mut same = self.poles();
        let mut missed = Vec::new();
        let mut on_each_line = contacts.chunk_by(|a, b| a.line == b.line).peekable();
        for (line, cable) in cables.iter().enumerate() {
            let [tail, head] = self.ends[line];
            let extent = self.extents[line];
            // The stop where the next piece of the line starts, and how far along that is.
            let (mut start, mut passed) = (tail, 0.0);
            for contact in on_each_line.next_if(|contacts| contacts[0].line == line).unwrap_or_default() {
                let (from_start, to_head) = (contact.along - passed, extent - contact.along);
                let is_close = contact.gap <= tolerance && contact.stop < stops.len();
                if is_close && from_start.min(to_head) <= tolerance {
                    same.push([if from_start <= to_head { start } else { head }, contact.stop]);
                } else if snap.is_some() {
                    arcs.push([start, contact.stop], cable.length * from_start / extent, cable.direction);
                    (start, passed) = (contact.stop, contact.along);
                } else if contact.gap <= rounding || self.degrees.get(contact.stop) == Some(&1) {
                    missed.push(*contact);
                }
            }
            let share = if passed > 0.0 { 1.0 - passed / extent } else { 1.0 };
            arcs.push([start, head], cable.length * share, cable.direction);
        }

        let merged = arcs.merge_vertices(same);
        if let Some(distance) = snap {
            let cuts = counted(arcs.ends.len() - cables.len(), "cut");
            arcs.notes
                .note(format!("snapped lines within {distance}, with {cuts} and {} moved", counted(merged, "end")));
        } else if merged > 0 {
            arcs.notes.note(format!("joined {} to others at the same place, up to rounding", counted(merged, "end")));
        }
        if !missed.is_empty() {
            arcs.notes.warn(self.warning(missed, rounding));
        }
        Ok(())
    }

    fn warning(&self, mut missed: Vec<Contact>, rounding: f64) -> String {
        let widest = missed.iter().map(|contact| contact.gap).fold(0.0, f64::max);
        // One digit, rounded up.
        let power = widest.log10().floor();
        let rounded = format!("{}e{power}", (widest / 10f64.powf(power)).floor() + 1.0);
        let snap = if widest <= rounding { 0.0 } else { rounded.parse().unwrap_or(widest) };
        missed.sort_unstable_by_key(|contact| contact.stop);
        missed.dedup_by_key(|contact| contact.stop);
        format!(
            "lines touch or nearly touch at {} where they are not joined, such as {}: give --snap {snap} to join them",
            counted(missed.len(), "junction"),
            label(self.stops[missed[0].stop])
        )
    }

    /// Pairs of ends at a pole, where every longitude is the same place.
    fn poles(&self) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        if self.crs == Crs::Degrees {
            for latitude in [-90.0, 90.0] {
                let there: Vec<usize> =
                    (0..self.degrees.len()).filter(|&stop| self.stops[stop][1] == latitude).collect();
                pairs.extend(there.iter().map(|&stop| [there[0], stop]));
            }
        }
        pairs
    }

    /// The stops within `reach` of each line, in order along it. A line's own ends are left out.
    fn contacts(&self, reach: f64, rounding: f64, most_halvings: usize) -> Vec<Contact> {
        let mut search = Search::new(&self.stops, self.crs, reach, rounding);
        let mut is_searched = vec![false; self.degrees.len()];
        let mut contacts = Vec::new();
        for (line, positions) in self.lines.iter().enumerate() {
            let [tail, head] = self.ends[line];
            search.near.clear();
            if search.halvings < most_halvings {
                search.along(positions, 0);
            } else {
                for (end, segment) in [(tail, 0), (head, positions.len() - 2)] {
                    if !is_searched[end] {
                        search.along(&[self.stops[end]; 2], segment);
                        is_searched[end] = true;
                    }
                }
            }
            search.near.retain(|near| ![(tail, 0), (head, positions.len() - 2)].contains(&(near.stop, near.segment)));
            if !search.near.is_empty() {
                let first = contacts.len();
                self.add_contacts(line, &mut search.near, reach, &mut contacts);
                contacts[first..].sort_by(|a: &Contact, b| a.along.total_cmp(&b.along));
            }
        }
        contacts
    }

    /// Adds a contact for each time that a line passes one of the stops that are `near` it.
    fn add_contacts(&self, line: usize, near: &mut [Near], reach: f64, contacts: &mut Vec<Contact>) {
        let positions = &self.lines[line];
        let mut distances = vec![0.0];
        for pair in positions.windows(2) {
            distances.push(distances[distances.len() - 1] + self.crs.distance(pair[0], pair[1]));
        }
        let contact = |near: &Near| {
            let (share, gap) = foot(self.crs, near.position, [positions[near.segment], positions[near.segment + 1]]);
            let [before, after] = [distances[near.segment], distances[near.segment + 1]];
            Contact { line, stop: near.stop, along: before + share * (after - before), gap }
        };
        let [tail, head] = self.ends[line];
        let is_own_end = |contact: &Contact| {
            (contact.stop == tail && contact.along <= 2.0 * reach)
                || (contact.stop == head && self.extents[line] - contact.along <= 2.0 * reach)
        };
        near.sort_unstable_by_key(|near| (near.stop, near.segment));
        for passage in near.chunk_by(|a, b| a.stop == b.stop && b.segment <= a.segment + 1) {
            let others = passage.iter().map(contact).filter(|contact| contact.gap <= reach && !is_own_end(contact));
            contacts.extend(others.min_by(|a, b| a.gap.total_cmp(&b.gap)));
        }
    }
}

fn label([x, y]: Xy) -> String {
    format!("{x},{y}")
}

/// The inner positions that lines share, but for those along which they run together.
fn partings(lines: &[Line]) -> Vec<Xy> {
    let steps =
        || lines.iter().flat_map(|line| line.windows(3)).filter(|step| step[1] != step[0] && step[1] != step[2]);
    let hashes: Vec<u64> = steps().map(|step| FxBuildHasher.hash_one(step[1].map(f64::to_bits))).collect();
    let groups = repeats(&hashes);
    if groups.is_empty() {
        return Vec::new();
    }
    let steps: Vec<&[Xy]> = steps().collect();
    let part = |a: &[Xy], b: &[Xy]| a[1] == b[1] && a != b && [a[0], a[2]] != [b[2], b[0]];
    let parting = groups.iter().filter(|group| group.iter().any(|&other| part(steps[group[0]], steps[other])));
    parting.map(|group| steps[group[0]][1]).collect()
}

/// The point of a segment that is nearest to `point`, as a share of the segment, and its distance.
fn foot(crs: Crs, point: Xy, segment: [Xy; 2]) -> (f64, f64) {
    let scale = crs.scale(point[1]);
    let [a, b] = segment.map(|end| [(end[0] - point[0]) * scale[0], (end[1] - point[1]) * scale[1]]);
    let step = [b[0] - a[0], b[1] - a[1]];
    let square = step[0] * step[0] + step[1] * step[1];
    let share = if square > 0.0 { (-(a[0] * step[0] + a[1] * step[1]) / square).clamp(0.0, 1.0) } else { 0.0 };
    (share, (a[0] + share * step[0]).hypot(a[1] + share * step[1]))
}
