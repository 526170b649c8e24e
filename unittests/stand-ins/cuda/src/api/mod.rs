//! The exported functions, in the sections of `cuda.h`.
//!
//! Where `cuda.h` renames a function to `_v2`, the old name takes 32-bit sizes or behaves
//! differently. It is left out, so that a client which asks for it fails to start.

mod context;
mod copy;
mod device;
mod graph;
mod graph_node;
mod memory;
mod module;
mod pointer;
mod stream;
