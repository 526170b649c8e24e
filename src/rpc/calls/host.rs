//! Calls of the program's own functions.

use super::exclusive::Exclusive;
use crate::rpc::clib::HostFunction;
use crate::rpc::wire::{Outcome, Port, Strings, opcode};

/// `last` saves checking the same address again and again.
pub async fn call(port: &Port, data: &mut Strings, last: &mut Option<HostFunction>) -> Outcome {
    data.receive(port).await?;
    port.next_turn().await?;
    let _exclusive = Exclusive::wait().await;
    port.reply_each(|lane| {
        let address = port.word(lane, 0);
        *last = last
            .filter(|function| function.address() == address)
            .or_else(|| HostFunction::at(address));
        match last {
            Some(function) => function.call(&mut data[lane]) as i64,
            None => {
                port.complain(format_args!("the host has no function at {address:#x}"));
                opcode::failure(port.opcode())
            }
        }
    });
    Ok(())
}
