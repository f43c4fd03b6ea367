//! The parts of a field of angles: its windings and vortices, and for Villain its spin wave and its vortex part.
//!
//! With ρ_e the [rise](Field::rise) of an edge, its *winding* is (ρ_e − θ_head + θ_tail)/2π. The *charge* of a face is
//! the sum of ρ/2π around it, in which the angles cancel and the windings are left. The *spin wave* φ is the function, 0
//! on the boundary, whose gradient is nearest to ρ, and the *vortex part* is θ − φ on the circle.
//!
//! The rises are fixed when a field is made, so the parts are the same before and after any other question.

use crate::Field;
use cablefield_bridge::wrap;
use cablefield_graph::{BlockMask, Blocks, Gathered, Laplacian, Point};
use cablefield_numerics::unwind::remembered;
use cablefield_numerics::vector::ROUNDER;
use cablefield_numerics::{Result, bits, ensure, memory, threads, vectorized};
use cablefield_sample::{Kind, Model, clear_empty_slots, to_currents};
use std::f64::consts::TAU;
use std::sync::OnceLock;

/// How many vertices a thread takes at a time.
const PIECE: usize = 1 << 15;

/// The parts of a field that have been asked for.
#[derive(Default)]
pub(crate) struct KnownParts {
    windings: OnceLock<Vec<i32>>,
    vortices: OnceLock<Vec<i32>>,
    spin_wave: OnceLock<Vec<f64>>,
    vortex_part: OnceLock<Vec<f64>>,
}

/// Fails, naming the models that do, unless the fields of this one have windings and vortices.
pub fn check_windings(model: &dyn Model) -> Result<()> {
    ensure!(
        model.kind() == Kind::Angles,
        "{} has {}, which have no windings or vortices: the models of angles have them, which are villain, xy and weight",
        model.name(),
        model.kind().name()
    );
    Ok(())
}

/// Fails, naming the model that does, unless the fields of this one have a spin wave and a vortex part.
pub fn check_spin_wave(model: &dyn Model) -> Result<()> {
    ensure!(
        model.has_spin_wave(),
        "{} has no spin wave or vortex part: only villain is a free field plus its vortices",
        model.name()
    );
    Ok(())
}

/// Room for the values at the ends of a block's edges.
#[derive(Default)]
struct Room {
    ends: Gathered<f64>,
    lifted: Vec<f64>,
}

impl Field {
    /// For each uncut edge, in the order of their numbers, the turns n with which it [rises](Field::rise) by
    /// θ_head − θ_tail + 2πn. For Villain they are those of its bridges, and other angles take the shortest arcs.
    pub fn windings(&self) -> Result<&[i32]> {
        check_windings(&*self.model)?;
        Ok(remembered(&self.parts.windings, || Ok(self.on_uncut_graph(self.list_windings())))?)
    }

    /// The charge of each of its graph's [faces](cablefield_graph::Graph::faces): the turns that the angle makes on the
    /// way round it, anticlockwise.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
    /// use cablefield::{Graph, Sample, Villain};
    ///
    /// let field = Villain::new(&Graph::named("torus:16x16")?, 0.5)?.sample(1)?;
    /// let charges = field.vortices()?;
    /// assert!(charges.contains(&1) && charges.iter().sum::<i32>() == 0);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn vortices(&self) -> Result<&[i32]> {
        check_windings(&*self.model)?;
        Ok(remembered(&self.parts.vortices, || Ok(self.graph().faces()?.circulations(self.windings()?)))?)
    }

    /// The spin wave of a Villain field, at each vertex. It is a free field at the same β that is 0 on the boundary, or
    /// in a component with none at the first vertex. It is independent of the [vortex part](Field::vortex_part).
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_bridge::wrap, cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
    /// use cablefield::{Graph, Sample, Villain, wrap};
    ///
    /// let field = Villain::new(&Graph::named("box:9x9")?, 0.5)?.sample(1)?;
    /// let sum = field.spin_wave()?[40] + field.vortex_part()?[40];
    /// assert!(wrap(sum - field.at(40)?).abs() < 1e-12);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn spin_wave(&self) -> Result<&[f64]> {
        check_spin_wave(&*self.model)?;
        remembered(&self.parts.spin_wave, || {
            let mut values = self.divergence_of_falls();
            Laplacian::of(self.graph())?.solve(&mut values, None);
            Ok(values)
        })
        .map(Vec::as_slice)
    }

    /// The angle of a Villain field less its [spin wave](Field::spin_wave), at each vertex and in (−π, π].
    pub fn vortex_part(&self) -> Result<&[f64]> {
        let spin_wave = self.spin_wave()?;
        remembered(&self.parts.vortex_part, || {
            let mut rest = memory::zeros(spin_wave.len());
            let pieces = rest.chunks_mut(PIECE).zip(self.vertex_values().chunks(PIECE).zip(spin_wave.chunks(PIECE)));
            threads::map(spin_wave.len(), pieces, |(rest, (angles, waves))| {
                vectorized!(_ => for (rest, (angle, wave)) in rest.iter_mut().zip(angles.iter().zip(waves)) {
                    *rest = wrap(angle - wave);
                });
            });
            Ok(rest)
        })
        .map(Vec::as_slice)
    }

    /// The [vortex part](Field::vortex_part) at any point. Along an edge it turns at an even pace, since the bridge
    /// belongs to the spin wave.
    pub fn vortex_part_at(&self, point: impl Into<Point>) -> Result<f64> {
        let at_vertices = self.vortex_part()?;
        match self.check(point)? {
            Point::Vertex(vertex) => Ok(at_vertices[vertex]),
            Point::Inside { edge, offset } => {
                let [tail, head] = self.graph().ends(edge);
                let spin_wave = self.spin_wave()?;
                let rise = self.rise(edge) - (spin_wave[head] - spin_wave[tail]);
                Ok(wrap(at_vertices[tail] + rise * offset / self.graph().length(edge)))
            }
        }
    }

    /// The angles at the tails and at the heads of a block's edges, and the heads' again as lifted from the tails.
    fn ends_of_block<'a>(&'a self, block: usize, room: &'a mut Room) -> [&'a [f64]; 3] {
        let [tails, heads] = self.graph().gather(block, self.vertex_values(), &mut room.ends);
        self.edges.lift_heads(block, [tails, heads], &mut room.lifted);
        [tails, heads, &room.lifted]
    }

    /// The winding of an edge with held points is the sum of its pieces'.
    fn on_uncut_graph(&self, windings: Vec<i32>) -> Vec<i32> {
        let graph = self.graph();
        if !graph.is_cut() {
            return windings;
        }
        let mut sums = memory::zeros(graph.uncut().edge_count());
        for (piece, winding) in graph.edges().zip(windings) {
            sums[graph.numbered_place(piece, 0.0).0] += winding;
        }
        sums
    }

    fn list_windings(&self) -> Vec<i32> {
        let graph = self.graph();
        let mut windings = memory::zeros(graph.edge_count());
        let mut unfilled = windings.as_mut_slice();
        let mut blocks = memory::collect(graph.blocks_in_order().map(|block| {
            let own = unfilled.split_off_mut(..bits::count(&graph.edges_of(block)));
            (block, own.expect("the blocks hold all edges"))
        }));
        // Consecutive blocks of a lattice read the same angles.
        blocks.sort_unstable_by_key(|&(block, _)| block);
        threads::map_with(self.shared_work(), blocks, Room::default, |room, (block, windings)| {
            let [_, heads, lifted] = self.ends_of_block(block, room);
            vectorized!(_ => count_turns(heads, lifted, &graph.edges_of(block), windings));
        });
        windings
    }

    /// How much work threads may share. Spliced edges put questions to their paths, which one thread keeps in order.
    fn shared_work(&self) -> usize {
        if self.is_spliced() { 0 } else { self.graph().vertex_count() }
    }

    /// div(−ρ/ℓ) at each vertex, whose potential is the spin wave.
    fn divergence_of_falls(&self) -> Vec<f64> {
        let graph = self.graph();
        let mut divergence = memory::zeros(graph.vertex_count());
        graph.divergence(self.shared_work(), &mut divergence, |room, block, falls| {
            memory::check();
            let [tails, _, lifted] = self.ends_of_block(block, room);
            vectorized!(_ => {
                falls.iter_mut().zip(tails.iter().zip(lifted)).for_each(|(fall, (tail, head))| *fall = tail - head);
                clear_empty_slots(graph, block, falls);
                to_currents(graph, block, falls);
            });
        });
        divergence
    }
}

/// Fills `windings` with the turns from each head to its lift, for the slots of a block that hold `edges`.
#[inline(always)]
fn count_turns(heads: &[f64], lifted: &[f64], edges: &BlockMask, windings: &mut [i32]) {
    let mut filled = 0;
    for ((heads, lifted), &edges) in heads.as_chunks::<64>().0.iter().zip(lifted.as_chunks::<64>().0).zip(edges) {
        let mut turns = [0; 64];
        for slot in 0..64 {
            turns[slot] = ((lifted[slot] - heads[slot]) * (1.0 / TAU) + ROUNDER).to_bits() as i32;
        }
        let own = &mut windings[filled..][..edges.count_ones() as usize];
        filled += own.len();
        if edges == u64::MAX {
            own.copy_from_slice(&turns);
        } else {
            own.iter_mut().zip(bits::Ones(edges)).for_each(|(winding, slot)| *winding = turns[slot]);
        }
    }
}
