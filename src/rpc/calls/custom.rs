//! Opcodes that the program serves, a step at a time. No step waits for the client, so a slow or
//! dead one costs no thread.

use super::exclusive::Exclusive;
use crate::rpc::handlers::{self, Call, Handler};
use crate::rpc::wire::{Fault, Outcome, PerLane, Port, Strings};
use crate::types::RpcStep;

pub async fn call(port: &Port, strings: &mut Strings) -> Outcome {
    let handler = handlers::find(port.opcode());
    let handler = handler.ok_or_else(|| Fault::Malformed("the opcode is unknown".into()))?;
    strings.clear(port);
    let (mut steps, mut state) = (0u32, 0);
    loop {
        let exclusive = Exclusive::wait().await;
        let next = step(port, &*handler, steps, &mut state, strings)?;
        drop(exclusive);
        match next {
            RpcStep::Done => return Ok(()),
            RpcStep::NextTurn => port.next_turn().await?,
            RpcStep::Receive => strings.receive(port).await?,
            RpcStep::Send => strings.send(port).await?,
            RpcStep::Fail => return Err(Fault::Malformed("its handler refused it".into())),
        }
        steps = steps.saturating_add(1);
    }
}

/// The handler works on a copy of the packet, so that it may use plain loads and stores.
fn step(
    port: &Port,
    handler: &Handler,
    steps: u32,
    state: &mut usize,
    strings: &mut Strings,
) -> Outcome<RpcStep> {
    let mut words: PerLane<_> = [[0; _]; _];
    port.lanes().for_each(|lane| words[lane] = port.slot(lane));
    let next = handler(Call {
        opcode: port.opcode(),
        steps,
        lanes: port.mask(),
        words: &mut words,
        strings: strings.as_mut_slice(),
        state,
    });
    let next = next.map_err(|cause| Fault::Malformed(cause.to_string()))?;
    port.lanes()
        .for_each(|lane| port.reply_slot(lane, words[lane]));
    Ok(next)
}
