//! Copies and fills.

mod copy;
mod fill;
mod host;
mod side;
mod staged;

use std::sync::Arc;

use super::queue::{HostStep, Kept, Op, Queue};
use crate::error::Result;
use crate::profiler::Transfer;
pub use copy::copy;
pub use fill::fill;

/// Has a worker do `work` in the queue's order.
fn submit_on_host(
    queue: &Arc<Queue>,
    transfer: Transfer,
    writes_program_memory: bool,
    kept: Option<Kept>,
    work: impl FnOnce() -> Result<()> + Send + 'static,
) -> Result<()> {
    queue.submit(
        Op::Host(HostStep {
            run: Box::new(work),
            writes_program_memory,
            transfer: Some(transfer),
        }),
        &[],
        kept,
    )
}
