//! A call that blocks, or a client that stops, holds up its own port and no other.

use std::io::{Read, Write, pipe};
use std::os::fd::AsRawFd;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use unittests::prelude::*;

use super::client::{Call, Client, ClientTest, op};
use super::lifetime::server_threads;
use super::stream::Stream;
use super::{HostFunction, address};
use crate::support::{cuda_ordinal, cuda_primary_context, cuda_stalls};

const PORTS: usize = 40;
const FREE_PORT: usize = PORTS - 1;

pub fn register(s: &mut Suite) {
    let tests: [(&str, ClientTest); _] = [
        ("read", read),
        ("write_to_a_full_pipe", full_pipe),
        ("system", system),
        ("host_call", host_call),
        ("host_calls_never_overlap", host_calls_in_turn),
        ("stopped_clients", stopped_clients),
    ];
    for (image, _) in super::IMAGES {
        s.group(format!("{image}::blocking"));
        for (name, test) in tests {
            s.test(name, move |d| test(&Client::new(d, image)))
                .on(Rig::OURS)
                .once()
                .env("OFFLOAD_RPC_PORTS", PORTS.to_string());
        }
    }
    s.group("rpc::blocking");
    s.unstarted("shutdown_leaves_a_blocked_call_behind", shutdown)
        .on(Rig::OURS)
        .once();
    s.test(
        "malloc_fails_rather_than_deadlock",
        malloc_behind_the_drivers_lock,
    )
    .on(&[Rig::Cuda])
    .own_process()
    .once();
}

/// The program's own free waits for the kernel, and lets no other call into the driver.
fn malloc_behind_the_drivers_lock(d: Device) {
    let (client, mut own) = (Client::new(d, "rpc"), 0usize);
    let context = cuda_primary_context(cuda_ordinal(d));
    cuda!(cuCtxSetCurrent(context));
    cuda!(cuMemAlloc_v2(&raw mut own, 8usize));
    let free = std::thread::spawn(move || {
        cuda!(cuCtxSetCurrent(context));
        cuda!(cuMemFree_v2(own));
    });
    eventually(|| cuda_stalls() == 1);
    assert_eq!(client.ask(op::MALLOC, |_| [1 << 20]), client.each(|_| 0));
    drop(client);
    free.join().unwrap();

    let client = Client::new(d, "rpc");
    eventually(|| client.ask(op::MALLOC, |_| [1 << 20])[0] != 0);
}

/// The call ends after its program and the library have gone, and finds its port still there.
fn shutdown() {
    let (mut from, to) = pipe().unwrap();
    let stream = Stream::new(to, c"w");
    let client = Client::new(start(), "rpc");
    let mut call = client.open_alone(0, op::FPRINTF);
    call.send(|_| [stream.handle()])
        .send_text(|_| "%1000000d".into())
        .results();
    call.send_bytes(|_| 1i32.to_le_bytes());
    from.read_exact(&mut [0]).unwrap();
    drop(client);
    ok!(olShutDown());

    let reader = std::thread::spawn(move || from.read_to_end(&mut Vec::new()).unwrap());
    eventually(|| server_threads().is_empty());
    drop(stream);
    assert_eq!(reader.join().unwrap(), 1_000_000 - 1);
}

fn read(c: &Client) {
    let (from, mut to) = pipe().unwrap();
    let stream = Stream::new(from, c"r");
    let mut call = c.open_alone(0, op::FGETS);
    call.send(|_| [100, stream.handle()]);
    c.check_served(FREE_PORT);
    assert!(!call.is_ours());
    to.write_all(b"late\n").unwrap();
    assert_eq!(call.receive_bytes(), [b"late\n\0"]);
    c.check_served(0);
}

/// Many ports wait for one stream, and they do not take a thread each.
fn full_pipe(c: &Client) {
    const SIZE: usize = 16 << 10;
    let (mut from, to) = pipe().unwrap();
    // SAFETY: the descriptor is open.
    assert!(unsafe { libc::fcntl(to.as_raw_fd(), libc::F_SETPIPE_SZ, 4096) } > 0);
    let stream = Stream::new(to, c"w");
    let size = |port| if port == 0 { SIZE } else { 1 };
    let write = |port| {
        let mut call = c.open_alone(port, op::WRITE);
        call.send(|_| [stream.handle()])
            .send_bytes(|_| vec![port as u8; size(port)]);
        c.check_served(FREE_PORT);
        call
    };
    let mut calls: Vec<_> = (0..FREE_PORT).map(write).collect();
    assert!(!calls.iter().any(Call::is_ours));
    assert!(server_threads().len() < 10);

    let reader = std::thread::spawn(move || from.read_to_end(&mut Vec::new()).unwrap());
    for (port, call) in calls.iter_mut().enumerate() {
        assert_eq!(call.results(), [size(port) as i64]);
    }
    drop(stream);
    assert_eq!(reader.join().unwrap(), SIZE + FREE_PORT - 1);
}

fn system(c: &Client) {
    let folder = tempfile::tempdir().unwrap();
    let sign = folder.path().join("go");
    let command = |_| format!("until test -e '{}'; do sleep 0.01; done", sign.display());
    let mut call = c.open_alone(0, op::SYSTEM);
    call.send_text(command);
    c.check_served(FREE_PORT);
    assert!(!call.is_ours());
    std::fs::write(&sign, "").unwrap();
    assert_eq!(call.results(), [0]);
}

fn call_host(c: &Client, port: usize, function: HostFunction) -> Call<'_> {
    let mut call = c.open_alone(port, op::HOST_CALL);
    call.send_bytes(|_| "").send(|_| [address(function)]);
    call
}

/// The first host call waits inside the library for the second.
fn host_call(c: &Client) {
    static LATCH: LazyLock<Latch> = LazyLock::new(Latch::default);
    static QUEUE: OnceLock<Queue> = OnceLock::new();
    extern "C" fn wait(_: *mut c_void) -> u64 {
        QUEUE.wait().sync();
        1
    }
    extern "C" fn raise(_: *mut c_void) -> u64 {
        LATCH.raise();
        2
    }
    let queue = QUEUE.get_or_init(|| devices()[0].queue());
    queue.host_function(|| LATCH.wait());
    let mut first = call_host(c, 0, wait);
    c.check_served(FREE_PORT);
    assert_eq!(call_host(c, 1, raise).results(), [2]);
    assert_eq!(first.results(), [1]);
}

/// Each lasts long enough for another thread to take over the ports.
fn host_calls_in_turn(c: &Client) {
    static IS_RUNNING: AtomicBool = AtomicBool::new(false);
    extern "C" fn overlaps(_: *mut c_void) -> u64 {
        let overlaps = IS_RUNNING.swap(true, SeqCst);
        std::thread::sleep(Duration::from_millis(300));
        IS_RUNNING.store(false, SeqCst);
        overlaps.into()
    }
    let calls: Vec<_> = (0..3).map(|port| call_host(c, port, overlaps)).collect();
    c.check_served(FREE_PORT);
    for mut call in calls {
        assert_eq!(call.results(), [0]);
    }
}

/// One goes on much later, and the others never do.
fn stopped_clients(c: &Client) {
    let stop = |port| {
        let mut call = c.open_alone(port, op::ECHO);
        call.send(|_| [60, 1, 2, 3, 4, 5, 6, 7]);
        call
    };
    let mut calls: Vec<_> = (0..FREE_PORT).map(stop).collect();
    c.check_served(FREE_PORT);
    let whole: Vec<u8> = (1..=8u64).flat_map(u64::to_le_bytes).take(60).collect();
    assert_eq!(calls[3].send(|_| [8]).receive_bytes(), [whole]);
}
