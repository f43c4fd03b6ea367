//! The order in which Wilson's algorithm takes the roots, which is free.
//!
//! On a box, a band of them through the middle comes first. No later walk passes that, so the two halves are independent:
//! threads share them, and each is halved in its turn. The halves depend on the box alone, so threads change no bit.

use super::ground::{Ground, Site};
use super::wilson::{Region, Room, Wilson};
use super::{LoopSoup, Traffic, Walks, layers};
use cablefield_graph::BLOCK;
use cablefield_numerics::{Key, Result, Stop, bits, memory, threads};
use std::ops::Range;

/// A region with fewer sites than this is not halved.
const LEAST_HALVED: usize = 1 << 17;

/// Adds a soup's loops to the `traffic`.
pub(super) fn add_loops<G: Ground>(
    model: &LoopSoup,
    ground: &G,
    traffic: &mut Traffic,
    key: Key,
    stop: &Stop,
) -> Result<()> {
    let vertices = model.graph.vertex_count();
    let mut marks = memory::zeros(vertices.div_ceil(G::SPACING));
    for (intensity, layer) in layers(model.intensity()).zip(0..) {
        // Does the middle band of a region, or all of it if it has none.
        let work_on = |room: &mut Room, (region, band): (&mut Region, &Option<Range<Site>>)| {
            let key = key.with(layer).with(region.sites.start as u64).with(region.sites.end as u64);
            let starts = band.clone().unwrap_or(region.sites.clone());
            let mut loops = Walks::default();
            let kept = model.keeps_loops.then_some(&mut loops);
            Wilson::new(ground, intensity, region, room, kept, key).walk_from_all(starts, stop)?;
            Ok(loops)
        };
        bits::for_each(ground.roots().words(), |root| marks[root / G::SPACING] = 1);
        let crossings = &mut traffic.crossings;
        let mut regions = vec![Region { sites: 0..vertices, marks: &mut marks, first_edge: 0, crossings }];
        while !regions.is_empty() {
            let bands = Vec::from_iter(regions.iter().map(|region| middle_band(ground, &region.sites)));
            let shared = if regions.len() > 1 { vertices } else { 0 };
            let found: Vec<Result<Walks>> =
                threads::map_with(shared, regions.iter_mut().zip(&bands), Room::default, work_on);
            for loops in found {
                loops?.iter().for_each(|walk| traffic.loops.push(walk));
            }
            let halved =
                regions.into_iter().zip(bands).filter_map(|(region, band)| Some(halves::<G>(region, band?.start)));
            regions = halved.flatten().collect();
        }
    }
    Ok(())
}

/// A band through the middle of some sites that no move can jump, if they are worth halving.
fn middle_band(ground: &impl Ground, sites: &Range<Site>) -> Option<Range<Site>> {
    let reach = ground.reach().filter(|&reach| sites.len() >= LEAST_HALVED.max(4 * reach))?;
    let start = sites.start + (sites.len() - reach) / 2 / BLOCK * BLOCK;
    Some(start..start + reach)
}

/// The parts of a region of a lattice before a band, and from the band on.
fn halves<G: Ground>(region: Region<'_>, middle: Site) -> [Region<'_>; 2] {
    let Region { sites, marks, first_edge, crossings } = region;
    let before = middle - sites.start;
    let axes = crossings.len() / sites.len().next_multiple_of(BLOCK);
    let (early_marks, late_marks) = marks.split_at_mut(before / G::SPACING);
    let (early, late) = crossings.split_at_mut(before * axes);
    [
        Region { sites: sites.start..middle, marks: early_marks, first_edge, crossings: early },
        Region { sites: middle..sites.end, marks: late_marks, first_edge: middle * axes, crossings: late },
    ]
}
