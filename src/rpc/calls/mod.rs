//! What each opcode does.

mod custom;
mod exclusive;
mod files;
mod host;
mod offered;
mod printf;

use super::callbacks;
use super::clib::{self, Locked};
use super::wire::{Outcome, Port, Strings, opcode};
use crate::profiler::{self, Fields, Source, Span};
pub use exclusive::while_waiting;
use files::Target;
use printf::Packing;

/// What a port keeps from one call to the next, so that calls need not allocate.
#[derive(Default)]
struct Scratch {
    first: Strings,
    second: Strings,
    printf: printf::Scratch,
    last_host_function: Option<clib::HostFunction>,
}

/// Serves one port for ever. Poll it only while the port is the server's.
pub async fn serve(mut port: Port) {
    let mut scratch = Scratch::default();
    loop {
        let outcome = match port.open() {
            Ok(()) => {
                let _span = Span::begin(Source::Rpc, || describe(&port));
                call(&port, &mut scratch).await
            }
            malformed => malformed,
        };
        scratch.first.trim();
        scratch.second.trim();
        scratch.printf.trim();
        port.close(outcome).await;
    }
}

fn describe(port: &Port) -> (&'static str, Fields) {
    let fields = vec![
        ("opcode", format!("{:#x}", port.opcode()).into()),
        ("lanes", port.lanes().count().into()),
    ];
    (opcode::name(port.opcode()), fields)
}

/// The calls that never block, and output, which knows when it would.
fn suits_any_thread(code: u32) -> bool {
    use opcode::*;
    matches!(
        code,
        NOOP | WRITE_STDOUT..=PUTS | MALLOC | FREE | FEOF..=CLEARERR | PRINTF_STDOUT..=PRINTF_STREAM_PACKED
    )
}

async fn call(port: &Port, scratch: &mut Scratch) -> Outcome {
    use opcode::*;
    if callbacks::exist()
        && let Some(outcome) = offered::serve(port).await
    {
        return outcome;
    }
    let Scratch { first, second, .. } = scratch;
    if !suits_any_thread(port.opcode()) {
        port.prepare_to_block().await;
    }
    match port.opcode() {
        NOOP => {}
        EXIT => {
            port.next_turn().await?;
            clib::quick_exit(port.first_word() as i32);
        }
        ABORT => {
            port.next_turn().await?;
            profiler::finish();
            std::process::abort();
        }

        WRITE_STDOUT => files::write(port, Target::Stdout, first, b"").await?,
        WRITE_STDERR => files::write(port, Target::Stderr, first, b"").await?,
        WRITE_STREAM => files::write(port, Target::Named, first, b"").await?,
        PUTS => files::write(port, Target::Stdout, first, b"\n").await?,
        FREAD => files::read(port, first).await?,
        FGETS => files::read_line(port, first).await?,
        FOPEN => files::open(port, first).await?,
        FCLOSE => files::close(port),
        FEOF => files::query(port, Locked::at_end).await,
        FERROR => files::query(port, Locked::has_error).await,
        FTELL => files::query(port, Locked::tell).await,
        CLEARERR => files::clear_error(port).await,
        FSEEK => files::seek(port).await,
        FFLUSH => files::flush(port).await,
        UNGETC => files::unread_byte(port).await,

        code @ PRINTF_STDOUT..=PRINTF_STREAM_PACKED => {
            let target = match code {
                PRINTF_STDOUT | PRINTF_STDOUT_PACKED => Target::Stdout,
                PRINTF_STDERR | PRINTF_STDERR_PACKED => Target::Stderr,
                _ => Target::Named,
            };
            let packing = match code {
                ..=PRINTF_STREAM => Packing::Aligned,
                _ => Packing::Packed,
            };
            printf::print(port, target, packing, first, second, &mut scratch.printf).await?;
        }

        REMOVE => {
            first.receive(port).await?;
            port.reply_each(|lane| clib::remove(first.c_str(lane)));
        }
        RENAME => {
            first.receive(port).await?;
            port.next_turn().await?;
            second.receive(port).await?;
            port.reply_each(|lane| clib::rename(first.c_str(lane), second.c_str(lane)));
        }
        SYSTEM => {
            first.receive(port).await?;
            port.reply_each(|lane| clib::system(first.c_str(lane)));
        }

        MALLOC => port.reply_each(|lane| allocate(port, port.word(lane, 0))),
        FREE => port.lanes().for_each(|lane| free(port, port.word(lane, 0))),
        HOST_CALL | OFFLOAD_HOST_CALL => {
            host::call(port, first, &mut scratch.last_host_function).await?;
        }

        TEST_INCREMENT => port.reply_each(|lane| port.word(lane, 0).wrapping_add(1) as i64),
        TEST_TURNS => count_in_turns(port).await?,
        TEST_ECHO => {
            first.receive(port).await?;
            first.send(port).await?;
        }

        _ => custom::call(port, first).await?,
    }
    Ok(())
}

fn allocate(port: &Port, size: u64) -> i64 {
    if size == 0 {
        return 0;
    }
    // Running out of memory is an answer, and no mistake of the kernel's.
    let block = port.device().allocate(size as usize);
    let block = block.inspect_err(|cause| log::info!("a kernel's malloc failed: {cause}"));
    block.map_or(0, |address| address as i64)
}

fn free(port: &Port, address: u64) {
    if address != 0
        && let Err(cause) = port.device().free(address as usize)
    {
        port.complain(cause);
    }
}

/// Has every order of sends and receives. One count runs through all lanes.
async fn count_in_turns(port: &Port) -> Outcome {
    let ends_with_send = port.first_word() != 0;
    for answers in [true, true, false, true, true, !ends_with_send] {
        port.next_turn().await?;
        if answers {
            let mut count = port.lanes().last().map_or(0, |lane| port.word(lane, 0));
            port.reply_each(|_| {
                count = count.wrapping_add(1);
                count as i64
            });
        }
    }
    Ok(())
}
