//! The maps of a run.

use super::{Picture, Scene, Subject, View};
use cablefield_graph::Graph;
use cablefield_numerics::{Result, invalid};
use cablefield_study::Run;

impl Picture {
    /// The maps of a run on its graph, side by side.
    pub fn maps(graph: &Graph, run: &Run, view: &View) -> Result<Self> {
        let scenes =
            run.maps.iter().map(|(name, map)| Ok(Scene::new(Subject::Values(graph, name, &map.mean), view)?.picture()));
        scenes
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .reduce(Self::beside)
            .ok_or_else(|| invalid!("this run has no map"))
    }
}
