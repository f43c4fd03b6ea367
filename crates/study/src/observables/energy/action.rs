//! The action and the curvature of each model's edges, and their sums over a field.

use super::kernels::{ByLength, SphereTerms, terms_of_jumps};
use super::villain;
use cablefield_bridge::{Angle, Weight, radians, wrap};
use cablefield_graph::{BLOCK, Blocks, Edge, Gathered, Graph, Slotted, conductances};
use cablefield_numerics::{Result, bits, invalid, sum, threads, vectorized};
use cablefield_sample::{BLOCKS_A_PIECE, Bridges, Model, State, add_squared_differences};

/// −β ∂ ln w/∂β and β² ∂² ln w/∂β², of one edge or summed over several.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Terms {
    pub action: f64,
    pub curvature: f64,
}

impl std::iter::Sum for Terms {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), |total, own| Self {
            action: total.action + own.action,
            curvature: total.curvature + own.curvature,
        })
    }
}

/// How the weights of a model depend on β.
pub(crate) struct Action {
    beta: f64,
    rule: Rule,
}

enum Rule {
    Villain,
    /// w^(β/ℓ), for XY and weights of the user's own.
    Power(Weight),
    /// The action is β|σ − σ′|²/2ℓ, for heights and O(n).
    Chords {
        are_unit_vectors: bool,
    },
    /// The action is β[c(φ − φ′)² + g(φ² + φ′²)]/2, with these conductances c and g.
    Massive(ByLength<[f64; 2]>),
    Sphere(SphereTerms),
    /// The terms of each pair of states, by rows.
    Jumps {
        states: usize,
        terms: ByLength<Vec<Terms>>,
    },
}

/// What a thread needs for one block.
struct Room {
    angles: Gathered<Angle>,
    reals: Gathered<f64>,
    states: Gathered<u8>,
    /// How far apart the ends of each edge are: an angle, or a squared chord.
    apart: [f64; BLOCK],
    actions: [f64; BLOCK],
    curvatures: [f64; BLOCK],
}

impl Action {
    pub fn of(model: &dyn Model) -> Result<Self> {
        let graph = model.graph();
        let beta = model.beta();
        let rule = match model.bridges() {
            Bridges::Brownian if model.has_spin_wave() => Rule::Villain,
            Bridges::Brownian if model.is_gaussian() || model.has_whole_heights() => {
                Rule::Chords { are_unit_vectors: false }
            }
            Bridges::Bonds(None) => Rule::Chords { are_unit_vectors: true },
            Bridges::Bonds(Some(weight)) => Rule::Power(weight),
            Bridges::Massive(mass) => Rule::Massive(ByLength::new(graph, |length| conductances(mass, length))),
            Bridges::Jumps(generator) => Rule::Jumps {
                states: generator.stationary().len(),
                terms: ByLength::new(graph, |length| terms_of_jumps(&generator, length / beta)),
            },
            Bridges::Loops(_) => return Err(invalid!("a loop soup has no action: try occupation or cluster_size")),
            Bridges::Diffusion(_) | Bridges::Brownian => {
                let unknown =
                    || invalid!("this weight is known only up to a factor that depends on beta: try edge_cosine");
                Rule::Sphere(SphereTerms::new(model.kind().sphere().ok_or_else(unknown)?, graph, beta))
            }
        };
        Ok(Self { beta, rule })
    }

    /// The constant energy that [`Action::sum`] leaves out, so that small fluctuations keep their digits.
    pub fn energy_at_rest(&self, graph: &Graph) -> f64 {
        let log_weight = match &self.rule {
            Rule::Chords { are_unit_vectors: true } => 1.0,
            Rule::Power(weight) if weight.is_xy() => 1.0,
            // The energies of a table are counted from its angle 0.
            Rule::Power(weight) => {
                let rows = weight.table().into_iter().flatten();
                rows.min_by(|a, b| wrap(a[0]).abs().total_cmp(&wrap(b[0]).abs())).map_or(0.0, |row| row[1].ln())
            }
            _ => return 0.0,
        };
        let conductance = match graph.unit_lattice() {
            Some(_) => graph.edge_count() as f64,
            None => graph.edges().map(|edge| graph.length(edge).recip()).sum(),
        };
        -log_weight * conductance
    }

    /// The sums over all edges.
    pub fn sum(&self, graph: &Graph, state: State) -> Terms {
        let blocks = graph.block_count();
        let pieces = (0..blocks).step_by(BLOCKS_A_PIECE);
        let of_piece = |room: &mut Room, first: usize| -> Terms {
            (first..blocks.min(first + BLOCKS_A_PIECE)).map(|block| self.of_block(graph, block, state, room)).sum()
        };
        threads::map_with(graph.vertex_count(), pieces, Room::new, of_piece).into_iter().sum()
    }

    fn of_block(&self, graph: &Graph, block: usize, state: State, room: &mut Room) -> Terms {
        let edges = graph.edges_of(block);
        let slots = bits::extent(&edges);
        let lengths = &graph.lengths_of(block)[..slots];
        let beta = self.beta;
        room.find_apart(graph, block, state, slots);
        let apart = &room.apart[..slots];
        let actions = &mut room.actions[..slots];
        let curvatures = &mut room.curvatures[..slots];
        match (&self.rule, state) {
            (Rule::Villain, _) => villain::set_terms(graph, beta, apart, lengths, actions, curvatures),
            (Rule::Power(weight), _) => {
                actions.copy_from_slice(apart);
                weight.replace_by_energies(actions, lengths, beta);
            }
            (Rule::Chords { .. }, _) => vectorized!(_ => for slot in 0..slots {
                actions[slot] = beta / 2.0 * apart[slot] / lengths[slot];
            }),
            (Rule::Massive(conductances), State::Heights(heights)) => {
                let [tails, heads] = graph.gather(block, heights, &mut room.reals);
                for slot in 0..slots {
                    let [between, to_ground] = conductances.of(Edge::of(block, slot));
                    let squares = tails[slot].powi(2) + heads[slot].powi(2);
                    actions[slot] = beta / 2.0 * (between * apart[slot] + to_ground * squares);
                }
            }
            (Rule::Sphere(sphere), _) => bits::for_each(&edges, |slot| {
                Terms { action: actions[slot], curvature: curvatures[slot] } =
                    sphere.at(lengths[slot] / beta, apart[slot]);
            }),
            (Rule::Jumps { states: count, terms }, State::States(states, _)) => {
                let [tails, heads] = graph.gather(block, states, &mut room.states);
                for slot in 0..slots {
                    let pair = usize::from(tails[slot]) * count + usize::from(heads[slot]);
                    Terms { action: actions[slot], curvature: curvatures[slot] } =
                        terms.of(Edge::of(block, slot))[pair];
                }
            }
            _ => unreachable!("a model's rule is for its own kind of spins"),
        }
        let empty = edges.map(|word| !word);
        bits::for_each(&empty[..slots.div_ceil(64)], |slot| {
            room.actions[slot] = 0.0;
            room.curvatures[slot] = 0.0;
        });
        Terms { action: sum(&room.actions[..slots]), curvature: sum(&room.curvatures[..slots]) }
    }
}

impl Room {
    fn new() -> Self {
        Self {
            angles: Gathered::default(),
            reals: Gathered::default(),
            states: Gathered::default(),
            apart: [0.0; BLOCK],
            actions: [0.0; BLOCK],
            curvatures: [0.0; BLOCK],
        }
    }

    fn find_apart(&mut self, graph: &Graph, block: usize, state: State, slots: usize) {
        let apart = &mut self.apart[..slots];
        match state {
            State::Angles(angles) => {
                let [tails, heads] = graph.gather(block, angles, &mut self.angles);
                vectorized!(_ => for (angle, (tail, head)) in apart.iter_mut().zip(tails.iter().zip(heads)) {
                    *angle = radians(head.wrapping_sub(*tail));
                });
            }
            State::Heights(heights) => {
                apart.fill(0.0);
                add_squared_differences(apart, graph.gather(block, heights, &mut self.reals));
            }
            State::Vectors(parts) => {
                apart.fill(0.0);
                for part in parts {
                    add_squared_differences(apart, graph.gather(block, part, &mut self.reals));
                }
            }
            State::States(..) => {}
        }
    }
}
