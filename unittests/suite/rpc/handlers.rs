//! The program's handlers for opcodes of its own.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use unittests::prelude::*;

use super::client::{Client, op};
use crate::support::*;

const OURS: u32 = 0x7800_0001;
const ITEMS: usize = 96;

/// What a C handler sees.
struct Port<'a>(&'a mut olx_rpc_port_t);

impl Port<'_> {
    fn lanes(&self) -> impl Iterator<Item = usize> + use<> {
        let mask = self.0.Lanes;
        (0..64).filter(move |lane| mask >> lane & 1 != 0)
    }

    fn words(&mut self, lane: usize) -> &mut [u64; 8] {
        // SAFETY: each lane has eight.
        unsafe { &mut *self.0.Words.add(8 * lane).cast() }
    }

    fn string(&mut self, lane: usize) -> &mut olx_rpc_string_t {
        // SAFETY: each lane has one.
        unsafe { &mut *self.0.Strings.add(lane) }
    }

    fn bytes(&mut self, lane: usize) -> &[u8] {
        let string = *self.string(lane);
        // SAFETY: the library has pointed it at that many.
        unsafe { std::slice::from_raw_parts(string.Data.cast(), string.Size) }
    }
}

fn try_serve<F: Fn(Port) -> olx_rpc_step_t + Sync + 'static>(
    opcode: u32,
    one_way: bool,
    handler: F,
) -> Outcome {
    extern "C" fn run<F: Fn(Port) -> olx_rpc_step_t>(
        port: *mut olx_rpc_port_t,
        handler: *mut c_void,
    ) -> olx_rpc_step_t {
        // SAFETY: the port is the library's, and the handler is the box that is leaked below.
        unsafe { (*handler.cast::<F>())(Port(&mut *port)) }
    }
    let handler = Box::into_raw(Box::new(handler)).cast();
    call!(olxRegisterRpcHandler(
        opcode,
        Some(run::<F>),
        handler,
        one_way
    ))
}

fn serve(opcode: u32, handler: impl Fn(Port) -> olx_rpc_step_t + Sync + 'static) {
    try_serve(opcode, false, handler).unwrap();
}

/// Answers each string with itself twice, from memory that it keeps in the call's state.
fn repeat(mut port: Port) -> olx_rpc_step_t {
    match port.0.Steps {
        0 => OLX_RPC_STEP_RECEIVE,
        1 => {
            let answers = Vec::from_iter(port.lanes().map(|lane| port.bytes(lane).repeat(2)));
            for (lane, answer) in port.lanes().zip(&answers) {
                let string = port.string(lane);
                (string.Data, string.Size) = (answer.as_ptr() as _, answer.len());
            }
            port.0.State = Box::into_raw(Box::new(answers)).cast();
            OLX_RPC_STEP_SEND
        }
        _ => {
            // SAFETY: this is the box of the step before.
            drop(unsafe { Box::from_raw(port.0.State.cast::<Vec<Vec<u8>>>()) });
            OLX_RPC_STEP_DONE
        }
    }
}

/// Runs the kernel `trade`, and gives its lengths and its answers.
fn trade(d: Device, opcode: u32, text: &[u8]) -> (Vec<u64>, Vec<u8>) {
    let (program, text) = (
        d.program("rpc_custom"),
        d.alloc_with(OL_ALLOC_TYPE_DEVICE, text),
    );
    let [answers, lengths] = [256, 8].map(|each| d.zeroed(OL_ALLOC_TYPE_DEVICE, each * ITEMS));
    let arguments = args![opcode, text.ptr(), answers.ptr(), lengths.ptr()];
    d.launch(
        None,
        program.kernel("trade"),
        Grid::new(1, ITEMS as u32),
        arguments,
    );
    (lengths.read(ITEMS), answers.read(256 * ITEMS))
}

fn test<'a>(s: &'a mut Suite, name: &str, body: fn(Device)) -> &'a mut unittests::Test {
    s.test(name, body).on(Rig::OURS).own_process()
}

pub fn register(s: &mut Suite) {
    s.group("rpc::olx_handlers");
    test(
        s,
        "a_call_of_two_turns_reaches_the_handler_of_its_opcode",
        |d| {
            for opcode in [0, 1] {
                serve(opcode, move |mut port| {
                    assert_eq!(port.0.Opcode, opcode);
                    for lane in port.lanes() {
                        port.words(lane)[0] = port.words(lane)[7] + 1000 * u64::from(opcode) + 1;
                    }
                    [OLX_RPC_STEP_NEXT_TURN, OLX_RPC_STEP_DONE][port.0.Steps as usize]
                });
            }
            let (program, answers) = (
                d.program("rpc_custom"),
                d.zeroed(OL_ALLOC_TYPE_DEVICE, 8 * 300),
            );
            d.launch(
                None,
                program.kernel("talk"),
                Grid::new(3, 100),
                args![answers.ptr()],
            );
            let expected = (0..300u64).map(|id| 2 * id + 3 * (1000 * (id % 2) + 1));
            assert_eq!(answers.read::<u64>(300), Vec::from_iter(expected));
        },
    );
    test(
        s,
        "a_host_call_that_waits_lets_a_one_way_call_be_served",
        |d| {
            let (program, told) = (d.program("rpc_custom"), Latch::default());
            let raised = told.clone();
            try_serve(OURS, true, move |_| {
                raised.raise();
                OLX_RPC_STEP_DONE
            })
            .unwrap();
            super::host_calls::inside(d, |_, _| {
                let queue = d.queue();
                d.launch(&queue, program.kernel("tell"), Grid::ONE, args![OURS]);
                eventually(|| queue.is_empty());
                assert!(told.is_raised());
            });
        },
    );
    test(s, "strings_go_both_ways", |d| {
        serve(OURS, repeat);
        let text = noise(3 * ITEMS, 1);
        let (lengths, answers) = trade(d, OURS, &text);
        for (id, answer) in answers.chunks(256).enumerate() {
            let mut expected = text[..3 * id].repeat(2);
            assert_eq!(lengths[id], expected.len() as u64);
            expected.resize(256, 0);
            assert_same(answer, &expected, id);
        }
    });
    test(s, "a_client_in_the_manner_of_llvm_is_served", |d| {
        serve(OURS, repeat);
        let client = Client::new(d, "rpc");
        let answers = client
            .open(OURS)
            .send_bytes(super::own_text)
            .receive_bytes();
        assert_eq!(
            answers,
            client.each(|lane| super::own_text(lane).repeat(2).into_bytes())
        );
    });
    test(s, "a_wait_covers_one_way_calls", |d| {
        let sum = Arc::new(AtomicU64::new(0));
        let shared = sum.clone();
        let add = move |mut port: Port| {
            linger();
            for lane in port.lanes() {
                shared.fetch_add(port.words(lane)[0], SeqCst);
            }
            OLX_RPC_STEP_DONE
        };
        try_serve(OURS, true, add).unwrap();
        let program = d.program("rpc_custom");
        d.launch(None, program.kernel("tell"), Grid::new(2, 5), args![OURS]);
        assert_eq!(sum.load(SeqCst), 45);
    });
    test(s, "a_handler_may_use_the_library", |d| {
        let block = d.alloc_with(OL_ALLOC_TYPE_DEVICE, &[17u64]);
        let place = *block;
        serve(OURS, move |mut port| {
            port.lanes()
                .for_each(|lane| port.words(lane)[0] = read_word(&place));
            OLX_RPC_STEP_DONE
        });
        let client = Client::new(d, "rpc");
        assert_eq!(client.ask(OURS, |_| [0]), client.each(|_| 17));
    });
    test(s, "failed_calls_end_and_say_why", |d| {
        serve(1, |_| OLX_RPC_STEP_FAIL);
        serve(2, |_| 99);
        serve(3, |mut port| {
            port.lanes()
                .for_each(|lane| port.string(lane).Size = usize::MAX);
            OLX_RPC_STEP_SEND
        });
        serve(4, repeat);
        ok!(olxUnregisterRpcHandler(4));
        for opcode in 1..=4 {
            assert_eq!(trade(d, opcode, &[0; 3 * ITEMS]).0, [u64::MAX; ITEMS]);
        }
    })
    .once()
    .check_output(|ended| {
        for cause in [
            "refused it",
            "99 is not a value",
            "the limit is",
            "opcode is unknown",
        ] {
            assert!(ended.stderr.contains(cause), "{ended}");
        }
    });
    test(
        s,
        "an_opcode_has_one_handler_until_the_last_shutdown",
        |_| {
            serve(OURS, repeat);
            for taken in [OURS, op::NOOP, 0x63ff_ffff, op::OFFLOAD_HOST_CALL] {
                let refusal = try_serve(taken, false, repeat).refused(OL_ERRC_INVALID_ARGUMENT);
                refusal.mentions(format!("{taken:#x}"));
            }
            refused!(
                OL_ERRC_INVALID_NULL_POINTER,
                olxRegisterRpcHandler(5, None, null_mut(), false)
            );
            ok!(olShutDown());
            ok!(olInit());
            refused!(OL_ERRC_NOT_FOUND, olxUnregisterRpcHandler(OURS));
        },
    )
    .once();
}
