//! What a soup adds to its path in an archive: its crossings, and its loops and excursions if it kept them.

use super::archive::{Reader, Writer, damaged, sound};
use cablefield_graph::{BLOCK, Blocks, Graph, Slotted};
use cablefield_numerics::{Result, memory};
use cablefield_sample::{Traffic, Walk, Walks};

pub(super) fn write(out: &mut Writer, at: &str, graph: &Graph, traffic: &Traffic) -> Result<()> {
    out.list(&format!("{at}/crossings"), &traffic.crossings_in_order(graph))?;
    write_walks(out, &format!("{at}/loops"), graph, &traffic.loops)?;
    write_walks(out, &format!("{at}/excursions"), graph, &traffic.excursions)
}

pub(super) fn read(source: &mut Reader, at: &str, graph: &Graph) -> Result<Traffic> {
    let in_order: Vec<u32> = source.exactly(&format!("{at}/crossings"), graph.edge_count())?;
    let mut crossings = memory::zeros(graph.block_count() * BLOCK);
    graph.edges().zip(in_order).for_each(|(edge, count)| crossings[edge.index()] = count);
    let loops = read_walks(source, &format!("{at}/loops"), graph)?;
    let excursions = read_walks(source, &format!("{at}/excursions"), graph)?;
    Ok(Traffic { crossings, loops, excursions })
}

fn write_walks(out: &mut Writer, at: &str, graph: &Graph, walks: &Walks) -> Result<()> {
    let edges = walks.iter().flat_map(|walk| walk.edges).map(|&edge| graph.edge_number(edge) as u64);
    out.list(&format!("{at}/start"), &memory::collect(walks.iter().map(|walk| walk.start as u64)))?;
    out.list(&format!("{at}/steps"), &memory::collect(walks.iter().map(|walk| walk.edges.len() as u64)))?;
    out.list(&format!("{at}/edge"), &memory::collect(edges))
}

fn read_walks(source: &mut Reader, at: &str, graph: &Graph) -> Result<Walks> {
    let starts: Vec<u64> = source.list(&format!("{at}/start"))?;
    let steps: Vec<u64> = source.exactly(&format!("{at}/steps"), starts.len())?;
    let numbers: Vec<u64> = source.list(&format!("{at}/edge"))?;
    let mut edges = memory::room_for(numbers.len());
    for number in numbers {
        edges.push(graph.edge(number as usize).map_err(damaged)?);
    }
    let mut unread = &edges[..];
    let mut walks = Walks::default();
    for (start, steps) in starts.into_iter().zip(steps) {
        sound(start < graph.vertex_count() as u64, "a walk starts at no vertex")?;
        let edges = unread.split_off(..steps as usize).ok_or_else(|| damaged("a walk lacks some of its edges"))?;
        walks.push(Walk { start: start as usize, edges });
    }
    Ok(walks)
}
