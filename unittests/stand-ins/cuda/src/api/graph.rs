//! Graphs that are chains of kernels, fills and copies.

use parking_lot::Mutex;
use stand_in_common::stop;

use super::copy::{Side3D, Strided};
use super::graph_node::{FillRequest, Node};
use crate::context;
use crate::entry::{self, Out, driver};
use crate::error::{INVALID_VALUE, Result, require};
use crate::handles::{Handle, Table};
use crate::launch::Request;
use crate::stream::{self, Mark, Operation};

/// Each holds its nodes, in order.
static GRAPHS: Table<Mutex<Vec<Handle>>> = Table::new("graph");
static NODES: Table<Node> = Table::new("graph node");
static EXECUTABLES: Table<Mutex<Executable>> = Table::new("executable graph");

struct Executable {
    handles: Vec<Handle>,
    nodes: Vec<Node>,
    last_run: Option<Mark>,
}

fn add(
    out: Out<Handle>,
    graph: Handle,
    before: Option<&Handle>,
    count: usize,
    node: Node,
) -> Result {
    let graph = GRAPHS.get(graph);
    let mut nodes = graph.lock();
    if count > 1 || before.filter(|_| count > 0) != nodes.last() {
        stop!(
            "{}: only chains are modelled; follow the last node alone",
            entry::function()
        );
    }
    out.set_with(|| Ok(*nodes.push_mut(NODES.add(node))))
}

fn patch(executable: Handle, node: Handle, new: Node) -> Result {
    // The node must outlive its use here, and so must the graph that it is in.
    NODES.get(node);
    let executable = EXECUTABLES.get(executable);
    let mut executable = executable.lock();
    // Handles only ever rise.
    let index = executable
        .handles
        .binary_search(&node)
        .map_err(|_| INVALID_VALUE)?;
    require(executable.nodes[index].can_become(&new), INVALID_VALUE)?;
    executable.nodes[index] = new;
    Ok(())
}

driver! { Plain:
    fn cuGraphCreate(out: Out<Handle>, flags: u32) {
        require(flags == 0, INVALID_VALUE)?;
        out.set_with(|| Ok(GRAPHS.add(Mutex::default())))
    }

    fn cuGraphDestroy(graph: Handle) {
        for &node in GRAPHS.remove(graph).lock().iter() {
            NODES.remove(node);
        }
        Ok(())
    }

    fn cuGraphAddKernelNode(
        out: Out<Handle>,
        graph: Handle,
        before: Option<&Handle>,
        count: usize,
        request: Option<&Request>,
    ) {
        // SAFETY: the caller's arguments.
        add(out, graph, before, count, unsafe { Node::kernel(request) }?)
    }

    fn cuGraphAddMemsetNode(
        out: Out<Handle>,
        graph: Handle,
        before: Option<&Handle>,
        count: usize,
        request: Option<&FillRequest>,
        context: Handle,
    ) {
        add(out, graph, before, count, Node::fill(request, context)?)
    }

    fn cuGraphAddMemcpyNode(
        out: Out<Handle>,
        graph: Handle,
        before: Option<&Handle>,
        count: usize,
        request: Option<&Strided<Side3D, 3>>,
        context: Handle,
    ) {
        add(out, graph, before, count, Node::copy(request, context)?)
    }

    fn cuGraphInstantiateWithFlags(out: Out<Handle>, graph: Handle, flags: u64) {
        context::current()?;
        require(flags == 0, INVALID_VALUE)?;
        let handles = GRAPHS.get(graph).lock().clone();
        let nodes: Vec<_> = handles.iter().map(|&node| Node::clone(&NODES.get(node))).collect();
        nodes.iter().for_each(|node| drop(node.check_live()));
        let executable = Executable { handles, nodes, last_run: None };
        out.set_with(|| Ok(EXECUTABLES.add(Mutex::new(executable))))
    }

    fn cuGraphExecDestroy(executable: Handle) {
        EXECUTABLES.remove(executable);
        Ok(())
    }
}

driver! { Work:
    fn cuGraphExecKernelNodeSetParams(executable: Handle, node: Handle, request: Option<&Request>) {
        // SAFETY: the caller's arguments.
        patch(executable, node, unsafe { Node::kernel(request) }?)
    }

    fn cuGraphExecMemsetNodeSetParams(
        executable: Handle,
        node: Handle,
        request: Option<&FillRequest>,
        context: Handle,
    ) {
        patch(executable, node, Node::fill(request, context)?)
    }

    fn cuGraphExecMemcpyNodeSetParams(
        executable: Handle,
        node: Handle,
        request: Option<&Strided<Side3D, 3>>,
        context: Handle,
    ) {
        patch(executable, node, Node::copy(request, context)?)
    }

    fn cuGraphLaunch(executable: Handle, stream: Handle) {
        context::current()?;
        let (executable, stream) = (EXECUTABLES.get(executable), stream::get(stream)?);
        let mut executable = executable.lock();
        let nodes = executable.nodes.clone();
        let regions: Vec<_> = nodes.iter().flat_map(Node::check_live).collect();
        require(nodes.iter().all(|node| node.can_run_in(&stream.context)), INVALID_VALUE)?;
        // An executable graph runs once at a time, whatever the streams.
        if let Some(earlier) = executable.last_run.take() {
            stream.follow(earlier);
        }
        let run = Operation::device(move |context| {
            let until_fault = nodes.iter().take_while(|_| context.check().is_ok());
            // SAFETY: the regions are kept until below.
            until_fault.for_each(|node| unsafe { node.run(context) });
            drop(regions);
        });
        executable.last_run = Some(stream.submit(run));
        Ok(())
    }
}
