//! The graphs that have a name, like `box:65x65` or `annulus:8x32`.

use crate::cells::{Cell, Cells};
use crate::graph::{CableSystem, Shape};
use crate::{Graph, Lattice, Network};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, ensure, invalid, memory};

/// Each family of graphs, with an example of its sizes.
pub const FAMILIES: [(&str, &str); 11] = [
    ("box", "65x65"),
    ("grid", "8x8"),
    ("torus", "64x64"),
    ("cylinder", "64x32"),
    ("path", "9"),
    ("cycle", "9"),
    ("disc", "32"),
    ("annulus", "8x32"),
    ("tree", "2x10"),
    ("triangular", "33x33"),
    ("honeycomb", "33x33"),
];

/// The families in which a side like `64p` is periodic.
const HAVE_PERIODIC_SIDES: [&str; 5] = ["box", "grid", "path", "triangular", "honeycomb"];

/// What a vertex of a generated network costs, with its edges and position.
const BYTES_A_VERTEX: f64 = 64.0;

impl Graph {
    /// The graph named `family:sizes`, with unit edges.
    ///
    /// | name | graph | boundary |
    /// | --- | --- | --- |
    /// | `box:65x65x65`, `grid:8x8`, `torus:64x64` | vertices a side, in any dimension | a box's outer layer |
    /// | `cylinder:64x32` | the same, periodic along all axes but the last | none |
    /// | `box:49^7` | seven sides of 49 | as before |
    /// | `path:9`, `cycle:9` | that many vertices | none |
    /// | `disc:32`, `annulus:8x32` | the square lattice within these radii | the rims |
    /// | `tree:2x10` | children of a vertex × generations | none |
    /// | `triangular:33x33`, `honeycomb:33x33` | vertices in a row × rows | the rim |
    ///
    /// A `p` after a side of a box, a grid or a tiling makes that axis periodic, and takes its faces off the boundary.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// use cablefield::Graph;
    ///
    /// assert_eq!(Graph::named("box:8px5")?.boundary().len(), 16);
    /// assert_eq!(Graph::named("honeycomb:8px6p")?.edge_count(), 72);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn named(name: &str) -> Result<Self> {
        let (family, sizes) = name.trim().split_once(':').unwrap_or((name, ""));
        let Some((_, example)) = FAMILIES.iter().find(|known| known.0 == family) else {
            let examples = FAMILIES.map(|(family, sizes)| format!("{family}:{sizes}")).join(", ");
            return Err(invalid!("unknown graph '{name}': give a file, or one like {examples}"));
        };
        let misspelt = || invalid!("cannot read the sizes of '{name}': write whole numbers, as in {family}:{example}");
        let (sizes, periodic) = read_sizes(sizes).ok_or_else(misspelt)?;
        let graph = catch(|| match (family, sizes.as_slice()) {
            _ if periodic.contains(&true) && !HAVE_PERIODIC_SIDES.contains(&family) => {
                Err(invalid!("only the sides of these can be made periodic: {}", HAVE_PERIODIC_SIDES.join(", ")))
            }
            ("box", sides) if periodic.contains(&true) => periodic_box(sides, &periodic),
            ("box", sides) => Self::boxed(sides),
            ("grid", sides) | ("path", sides @ [_]) => Self::periodic_grid(sides, &periodic),
            ("cylinder", sides @ [_, _, ..]) => {
                Self::periodic_grid(sides, &Vec::from_iter((1..=sides.len()).map(|axis| axis < sides.len())))
            }
            ("torus", sides) | ("cycle", sides @ [_]) => Self::torus(sides),
            ("disc", &[radius]) => annulus(0, radius),
            ("annulus", &[inner, outer]) if inner > 0 => annulus(inner, outer),
            ("tree", &[children, generations]) => tree(children, generations),
            ("triangular", &[columns, rows]) => tiling(columns, rows, &periodic, false),
            ("honeycomb", &[columns, rows]) => tiling(columns, rows, &periodic, true),
            _ => Err(invalid!("cannot read its sizes: write whole numbers, as in {family}:{example}")),
        });
        graph.map_err(|error| error.within(name))
    }

    /// The lattice with these sides and no boundary.
    pub fn grid(sides: &[usize]) -> Result<Self> {
        Self::periodic_grid(sides, &vec![false; sides.len()])
    }

    /// The periodic lattice with these sides.
    pub fn torus(sides: &[usize]) -> Result<Self> {
        Self::periodic_grid(sides, &vec![true; sides.len()])
    }

    /// The lattice with these sides and no boundary, in which each axis is periodic or not.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// let cylinder = cablefield::Graph::periodic_grid(&[8, 5], &[true, false])?;
    /// assert_eq!(cylinder.edge_count(), 8 * 5 + 8 * 4);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn periodic_grid(sides: &[usize], periodic: &[bool]) -> Result<Self> {
        let graph = CableSystem::new(Shape::Lattice(Lattice::new(sides, periodic)?)).finish();
        graph.build()?;
        Ok(graph)
    }

    /// The lattice with these sides whose outer layer is held at 0. It takes no memory until it is [built](Self::build).
    pub fn boxed(sides: &[usize]) -> Result<Self> {
        ensure!(sides.iter().all(|&side| side >= 3), "each side of a box must be at least 3, to have an inside");
        let lattice = Lattice::new(sides, &vec![false; sides.len()])?;
        Ok(CableSystem::new(Shape::Lattice(lattice)).finish().with_rim_held())
    }
}

/// The cylinder whose ends are held at 0.
fn periodic_box(sides: &[usize], periodic: &[bool]) -> Result<Graph> {
    ensure!(periodic.contains(&false), "a box that is periodic along every axis has no face to hold: it is a torus");
    let has_inside = sides.iter().zip(periodic).all(|(&side, &wraps)| wraps || side >= 3);
    ensure!(has_inside, "each side of a box that is not periodic must be at least 3, to have an inside");
    let cylinder = Graph::periodic_grid(sides, periodic)?;
    cylinder.with_boundary(cylinder.rim()?.into_iter().map(|vertex| (vertex, crate::Held::Default)))
}

/// The sizes in a text like `8px5` or `49^7`, and whether each is periodic.
fn read_sizes(text: &str) -> Option<(Vec<usize>, Vec<bool>)> {
    let mut sizes = Vec::new();
    for item in text.split(['x', 'X', '×', ',']) {
        let (size, times) = item.split_once('^').unwrap_or((item, "1"));
        let times: std::num::NonZeroU8 = times.trim().parse().ok()?;
        let (size, wraps) = size.trim().strip_suffix('p').map_or((size.trim(), false), |size| (size, true));
        sizes.extend(std::iter::repeat_n((size.parse::<usize>().ok()?, wraps), times.get().into()));
    }
    Some(sizes.into_iter().unzip())
}

/// The name of the same lattice with these axes periodic, and no others. One choice stands for all axes.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*}; }
/// assert_eq!(cablefield::periodic_name("box:8x5", &[true, false])?, "box:8px5");
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
pub fn periodic_name(name: &str, periodic: &[bool]) -> Result<String> {
    let unfit = || invalid!("'{name}' has no axes to make periodic: name a lattice, like grid:8x8 or honeycomb:8x8");
    let (family, sizes) = name.trim().split_once(':').ok_or_else(unfit)?;
    let family = match family {
        "torus" | "cylinder" | "cycle" => "grid",
        _ if HAVE_PERIODIC_SIDES.contains(&family) => family,
        _ => return Err(unfit()),
    };
    let (sizes, _) = read_sizes(sizes).ok_or_else(unfit)?;
    ensure!(
        periodic.len() == 1 || periodic.len() == sizes.len(),
        "'{name}' has {} axes, and {} are said to be periodic or not",
        sizes.len(),
        periodic.len()
    );
    let spelt = |(size, &wraps): (&usize, &bool)| if wraps { format!("{size}p") } else { size.to_string() };
    Ok(format!("{family}:{}", Vec::from_iter(sizes.iter().zip(periodic.iter().cycle()).map(spelt)).join("x")))
}

fn annulus(inner: usize, outer: usize) -> Result<Graph> {
    let least = inner.saturating_add(2);
    ensure!(outer >= least, "the outer radius must be at least {least}");
    memory::require(4.0 * (outer as f64).powi(2) * BYTES_A_VERTEX, "the graph")?;
    let [inner, outer] = [inner, outer].map(|radius| radius as i64);
    let cells = Cells::new(-outer..outer + 1, |x| {
        let top = (outer * outer - x * x).isqrt();
        // The hole has the cells with |y| up to this.
        match (inner * inner - x * x - 1).checked_isqrt() {
            Some(hole) => [-top..-hole, hole + 1..top + 1],
            None => [-top..top + 1, 0..0],
        }
    });
    let neighbours = |[x, y]: Cell| [[x + 1, y], [x, y + 1], [x - 1, y], [x, y - 1]];
    let side = |[x, y]: Cell| if x * x + y * y < inner * inner { "inner" } else { "outer" };
    let center = if inner > 0 { [(inner + outer) / 2, 0] } else { [0, 0] };
    cells.into_graph(neighbours, |cell| cell.map(|x| x as f64), side, center)
}

fn tiling(columns: usize, rows: usize, periodic: &[bool], honeycomb: bool) -> Result<Graph> {
    ensure!(columns >= 3 && rows >= 3, "each side must be at least 3, to have an inside");
    ensure!(!periodic[1] || rows.is_multiple_of(2), "its rows alternate, so only an even number of them closes up");
    ensure!(
        !periodic[0] || !honeycomb || columns.is_multiple_of(2),
        "the vertices of a row alternate, so only an even number of them closes up"
    );
    memory::require(columns as f64 * rows as f64 * BYTES_A_VERTEX, "the graph")?;
    let [columns, rows] = [columns as i64, rows as i64];
    let height = 0.75f64.sqrt();
    // A honeycomb is a brick wall: each vertex is joined upwards or downwards, in turn. Triangles shift every other row.
    let upwards = |[x, y]: Cell| if (x + y) % 2 == 0 { 1 } else { -1 };
    let wrapped = |cell: Cell| {
        [0, 1].map(|axis| if periodic[axis] { cell[axis].rem_euclid([columns, rows][axis]) } else { cell[axis] })
    };
    let neighbours = |[x, y]: Cell| {
        let slant = x + 2 * (y % 2) - 1;
        let across = if honeycomb { y + upwards([x, y]) } else { y + 1 };
        let all = [[x + 1, y], [x - 1, y], [x, across], [slant, y + 1], [x, y - 1], [slant, y - 1]];
        all.into_iter().take(if honeycomb { 3 } else { 6 }).map(wrapped)
    };
    let position = |[x, y]: Cell| {
        if honeycomb {
            [x as f64 * height, 1.5 * y as f64 + 0.25 * upwards([x, y]) as f64]
        } else {
            [x as f64 + 0.5 * (y % 2) as f64, y as f64 * height]
        }
    };
    let side = |[x, y]: Cell| {
        if x < 0 {
            "left"
        } else if x >= columns {
            "right"
        } else if y < 0 {
            "bottom"
        } else {
            "top"
        }
    };
    let cells = Cells::new(0..columns, |_| [0..rows, 0..0]);
    let patch = cells.into_graph(neighbours, position, side, [columns / 2, rows / 2])?;
    if !periodic.contains(&true) {
        return Ok(patch);
    }
    let spacing = if honeycomb { [height, 1.5] } else { [1.0, height] };
    patch.with_periods([0, 1].map(|axis| periodic[axis].then(|| spacing[axis] * [columns, rows][axis] as f64)))
}

fn tree(children: usize, generations: usize) -> Result<Graph> {
    ensure!(children >= 1, "a vertex of a tree needs at least one child");
    let levels = generations as f64 + 1.0;
    let size = if children == 1 { levels } else { ((children as f64).powf(levels) - 1.0) / (children - 1) as f64 };
    memory::require(size * BYTES_A_VERTEX, "the graph")?;
    let mut network = Network::new(size.round() as usize);
    for child in 1..network.vertices {
        network.add_edge((child - 1) / children, child, 1.0);
    }
    let ring = |generation: usize| {
        let count = children.pow(generation as u32);
        (0..count).map(move |k| {
            let (sin, cos) = (std::f64::consts::TAU * (k as f64 + 0.5) / count as f64).sin_cos();
            [generation as f64 * cos, generation as f64 * sin]
        })
    };
    network.positions = Some((0..=generations).flat_map(ring).collect());
    let mut cables = CableSystem::of(network)?;
    cables.groups.push(("center".into(), vec![0]));
    Ok(cables.finish())
}
