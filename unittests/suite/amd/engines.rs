//! Copy engines, each of which takes its copies in the order of submission.

use std::time::Duration;

use unittests::prelude::*;

use super::HSA;
use crate::support::{Basic, MIB, read_word, word};

const IN_ORDER: &str = "STAND_IN_HSA_COPIES_IN_ORDER";
const WARNING: &str = "for its copy engine";

pub fn register(s: &mut Suite) {
    s.group("amd::engines");
    let (device, host) = (OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_HOST);
    for (name, size, waiting, passing) in [
        (
            "an_upload_passes_a_download",
            8,
            [host, device],
            [device, host],
        ),
        (
            "a_download_passes_an_upload",
            8,
            [device, host],
            [host, device],
        ),
        (
            "a_large_upload_passes_a_copy_on_the_gpu",
            2 * MIB,
            [device; 2],
            [device, host],
        ),
        (
            "a_large_download_passes_a_copy_on_the_gpu",
            2 * MIB,
            [device; 2],
            [host, device],
        ),
    ] {
        s.test(name, move |d| {
            let (basic, out, [slow, fast]) = (Basic::on(d), word(d, host), [d.queue(), d.queue()]);
            let [waiting, passing] =
                [waiting, passing].map(|it| it.map(|kind| d.zeroed(kind, size)));
            passing[1].write(&[5u64]);
            let hold = basic.hold(&slow, &out, 1);
            copy(&slow, *waiting[0], *waiting[1], size);
            copy(&fast, *passing[0], *passing[1], size);
            fast.sync();
            hold.release();
            slow.sync();
            assert_eq!(read_word(&passing[0]), 5);
        })
        .on(HSA)
        .once()
        .env(IN_ORDER, "1");
    }
    s.test("a_copy_that_is_held_up_for_long_is_logged_once", move |d| {
        let (basic, [slow, fast]) = (Basic::on(d), [d.queue(), d.queue()]);
        let (from, to) = (word(d, device), [word(d, host), word(d, host)]);
        let hold = basic.hold(&slow, &from, 7);
        copy(&slow, *to[0], *from, 8);
        copy(&fast, *to[1], *from, 8);
        std::thread::scope(|scope| {
            scope.spawn(|| fast.sync());
            // Standard error is a file here.
            let log = || std::fs::read_to_string("/proc/self/fd/2").unwrap();
            while !log().contains(WARNING) {
                std::thread::sleep(Duration::from_millis(100));
            }
            hold.release();
        });
        assert_eq!(read_word(&to[1]), 7);
    })
    .on(HSA)
    .once()
    .env(IN_ORDER, "1")
    .check_output(|ended| assert_eq!(ended.stderr.matches(WARNING).count(), 1, "{ended}"));
}
