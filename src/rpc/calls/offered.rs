//! Calls that a platform's callbacks take.

use super::exclusive::Exclusive;
use crate::rpc::callbacks::{self, Verdict};
use crate::rpc::wire::{Fault, Outcome, Port};

/// Offers the call to each callback. `None` if all decline it.
pub async fn serve(port: &Port) -> Option<Outcome> {
    let platform = port.device().platform();
    callbacks::get(platform, 0)?;
    port.prepare_to_block().await;
    let (exclusive, mut open) = (Exclusive::wait().await, port.lend());
    let verdicts = (0..).map_while(|index| Some(callbacks::get(platform, index)?(&mut open)));
    let verdict = { verdicts }.find(|it| !matches!(it, Verdict::Declined));
    drop(exclusive);
    let failure = match verdict {
        None if open.is_ours => return None,
        None => Some("a callback answered it and then declined it".into()),
        Some(Verdict::Failed(status)) => Some(format!("its callback returned {status:#x}")),
        Some(_) => None,
    };
    if !open.is_ours {
        failure.inspect(|cause| port.complain(cause));
        return Some(Err(Fault::HandedBack));
    }
    Some(failure.map_or(Ok(()), |cause| Err(Fault::Malformed(cause))))
}
