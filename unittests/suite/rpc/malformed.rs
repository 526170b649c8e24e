//! Calls that make no sense get an error and a log line, and the server goes on.

use std::fs;

use unittests::prelude::*;

use super::client::{Client, ClientTest, op, slot_of};
use super::print::{Arg, Print, float};
use super::stream::capture;

pub fn register(s: &mut Suite) {
    s.group("rpc::malformed");
    let tests: [(&str, ClientTest, &[&str]); _] = [
        ("unknown_opcode", unknown_opcode, &["0x12345678", "unknown"]),
        (
            "absurd_length",
            absurd_length,
            &["1152921504606846976", "limit"],
        ),
        ("absurd_width", absurd_width, &["2000000000", "limit"]),
        ("too_few_arguments", too_few_arguments, &["fewer arguments"]),
        ("impossible_lanes", impossible_lanes, &["lane mask is 0x0"]),
        ("bad_stream", bad_stream, &["0xdead0 is not an open stream"]),
        (
            "bad_address",
            bad_address,
            &["no function at 0x10", "0x7770"],
        ),
        ("client_leaves", client_leaves, &["left in the middle"]),
    ];
    for (name, test, logged) in tests {
        s.test(name, move |d| survives(d, test))
            .on(Rig::OURS)
            .check_output(move |ended| {
                assert!(
                    logged.iter().all(|words| ended.stderr.contains(words)),
                    "{ended}"
                );
            });
    }

    s.test("the_doorbell_counts_a_failed_call_once", |d| {
        let client = Client::new(d, "rpc_doorbell");
        unknown_opcode(&client);
        client_leaves(&client);
        assert_eq!(client.open_calls(), Some(0));
    })
    .on(&[Rig::Hsa])
    .own_process();
    s.test("the_doorbell_is_off_without_pcie_atomics", |d| {
        assert_eq!(Client::new(d, "rpc_doorbell").open_calls(), None);
    })
    .on(&[Rig::Rocm7])
    .own_process();

    s.test("closing_standard_output_leaves_it_open", |d| {
        let c = Client::new(d, "rpc");
        assert_eq!(c.open_alone(0, op::FCLOSE).send(|_| [2]).results(), [0]);
        assert_eq!(
            c.open_alone(0, op::PUTS).send_bytes(|_| "open").results(),
            [5]
        );
    })
    .on(Rig::OURS)
    .check_output(|ended| assert_eq!(ended.stdout, "open\n"));
}

/// After `test` the server still answers, and has taken little memory.
pub fn survives(d: Device, test: impl FnOnce(&Client)) {
    let client = Client::new(d, "rpc");
    let before = peak_kib();
    test(&client);
    client.check_served(client.ports - 1);
    let after = peak_kib();
    assert!(
        after - before < 128 << 10,
        "memory grew from {before} KiB to {after}"
    );
}

fn peak_kib() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status
        .lines()
        .find(|line| line.starts_with("VmHWM:"))
        .unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

fn unknown_opcode(c: &Client) {
    let mut call = c.open(0x1234_5678);
    for _ in 0..3 {
        assert_eq!(call.send(|_| [5]).results(), c.each(|_| -1));
    }
}

fn absurd_length(c: &Client) {
    for length in [1 << 60, u64::MAX, (1 << 30) + 1] {
        assert_eq!(c.ask(op::PRINTF, |_| [length]), c.each(|_| -1));
        assert_eq!(c.ask(op::FREAD, |_| [length, 1]), c.each(|_| 0));
        let written = capture(|stream| {
            let mut call = c.open(op::WRITE);
            assert_eq!(
                call.send(|_| [stream]).send(|_| [length]).results(),
                c.each(|_| 0)
            );
            // The rest of its data could pass for a call of its own.
            assert_eq!(
                call.send(|_| [stream]).send_bytes(|_| "data").results(),
                c.each(|_| 0)
            );
        });
        assert_eq!(written, b"");
    }
    // A length within the limit costs nothing until its bytes come.
    c.open(op::ECHO).send(|_| [1 << 30]).send(|_| [0]).receive();
}

fn absurd_width(c: &Client) {
    let one = Arg::Int(1);
    for absurd in [
        Print::new("%2000000000d", [one.clone()]),
        Print::new("%99999999999999999999999c", [one.clone()]),
        Print::new("%*d", [Arg::Int(i32::MIN), one.clone()]),
        Print::new("%.*f", [Arg::Int(i32::MAX), float(1.0)]),
        Print::new(&"%1000000d".repeat(1000), vec![one; 1000]),
    ] {
        let print = |lane| {
            if lane == 0 {
                absurd.clone()
            } else {
                Print::new("x", [])
            }
        };
        let (results, text) = c.fprintf(false, print);
        assert_eq!(results, c.each(|lane| if lane == 0 { -1 } else { 1 }));
        assert_eq!(text, "x".repeat(results.len() - 1));
    }
}

fn too_few_arguments(c: &Client) {
    let mut call = c.open(op::PRINTF);
    assert_eq!(call.send_text(|_| "%d %s".into()).results(), c.each(|_| 16));
    call.send_bytes(|_| [1; 12]);
    assert_eq!(
        call.answer_strings(|_, _| panic!("asked for half a pointer")),
        c.each(|_| -1)
    );
}

fn impossible_lanes(c: &Client) {
    let mut call = c.open_alone(0, op::INCREMENT);
    call.set_mask(0);
    assert_eq!(call.send(|_| [5]).results(), [5]);
    if c.width < 64 {
        let mut call = c.open_alone(0, op::INCREMENT);
        call.set_mask(1 << 63 | 1);
        assert_eq!(call.send(|_| [5]).results(), [-1]);
    }
}

fn bad_stream(c: &Client) {
    let mut open = c.open_alone(0, op::FOPEN);
    let closed = open
        .send_text(|_| "/dev/null".into())
        .send(|_| slot_of(b"w", 0))
        .results()[0] as u64;
    assert_eq!(
        c.open_alone(0, op::FCLOSE).send(|_| [closed]).results(),
        [0]
    );
    let other_data = [0u64; 64];
    for handle in [closed, 0xdead0, 0, other_data.as_ptr() as u64] {
        for opcode in [op::FCLOSE, op::FERROR, op::FTELL] {
            assert_eq!(c.open_alone(0, opcode).send(|_| [handle]).results(), [-1]);
        }
        let mut write = c.open_alone(0, op::WRITE);
        assert_eq!(
            write.send(|_| [handle]).send_bytes(|_| "lost").results(),
            [0]
        );
    }
}

fn bad_address(c: &Client) {
    for function in [0, 0x10] {
        let mut call = c.open_alone(0, op::HOST_CALL);
        assert_eq!(call.send_bytes(|_| "").send(|_| [function]).results(), [-1]);
    }
    c.open_alone(0, op::FREE).send(|_| [0x7770]);
    c.check_served(0);
}

/// The next call is the same in all but its data, and must not be taken for the rest of the first.
fn client_leaves(c: &Client) {
    c.open(op::ECHO).send(|_| [1000]).send(|_| [0]);
    assert_eq!(
        c.open(op::ECHO).send_bytes(|_| "next").receive_bytes(),
        c.each(|_| b"next")
    );
}
