//! Under a `ulimit`, loading an image fails with an error that names the cause, and the process
//! goes on.

use std::fs;

use unittests::prelude::*;

use crate::support::*;

pub fn register(s: &mut Suite) {
    s.group("limits");
    s.test("a_cpu_image_above_the_file_size_limit", |d| {
        let image = d.image("basic");
        let refusal = with_limit(libc::RLIMIT_FSIZE, image.len() - 1, || d.try_load(&image));
        let refusal = refusal.refused(OL_ERRC_OUT_OF_RESOURCES);
        refusal.mentions("ulimit -f").mentions(image.len());
        with_limit(libc::RLIMIT_FSIZE, image.len(), || d.try_load(&image)).unwrap();
    })
    .on(&[Rig::Cpu])
    .own_process();
    s.test("bitcode_under_a_small_file_size_limit", |d| {
        let image = crate::bitcode::basic(&["--target=amdgcn-amd-amdhsa"]);
        let refusal = with_limit(libc::RLIMIT_FSIZE, 2 * KIB, || d.try_load(&image));
        refusal.refused(OL_ERRC_HOST_IO).mentions("ulimit -f");
    })
    .on(&[Rig::Hsa])
    .own_process()
    .once();
    // The first has no room for what it unpacks to, and the second none for the decoder's window.
    for size in [GIB, 120 * MIB] {
        s.test(format!("no_memory_to_unpack_{size}_bytes"), move |d| {
            let (bundle, mut valid) = (bundle_of_zeros(size), false);
            let (start, length) = (bundle.as_ptr().cast(), bundle.len());
            let outcomes = with_limit(libc::RLIMIT_AS, mapped_bytes() + 160 * MIB, || {
                let asked = call!(olIsValidBinary(d.raw(), start, length, &mut valid));
                [asked, d.try_load(&bundle).map(drop)]
            });
            for outcome in outcomes {
                let refusal = outcome.refused(OL_ERRC_OUT_OF_RESOURCES);
                refusal.mentions("not enough memory").mentions(size);
            }
        })
        .on(&[Rig::Hsa])
        .own_process()
        .once();
    }
}

const GIB: usize = 1 << 30;

fn with_limit<T>(resource: libc::__rlimit_resource_t, limit: usize, work: impl FnOnce() -> T) -> T {
    let set = |rlim_cur| {
        let rlim_max = libc::RLIM_INFINITY;
        // SAFETY: the pointer is to a whole `rlimit`.
        if unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur, rlim_max }) } != 0 {
            skip("needs a process with no hard limit");
        }
    };
    set(limit as u64);
    let result = work();
    set(libc::RLIM_INFINITY);
    result
}

fn mapped_bytes() -> usize {
    let pages = fs::read_to_string("/proc/self/statm").unwrap();
    pages.split(' ').next().unwrap().parse::<usize>().unwrap() * PAGE
}

/// A compressed bundle of version 2, whose Zstandard frame has only blocks of one repeated byte.
fn bundle_of_zeros(size: usize) -> Vec<u8> {
    const BLOCK: usize = 128 * KIB;
    const WINDOW_OF_128_MIB: u8 = 17 << 3;
    let mut frame = vec![0x28, 0xb5, 0x2f, 0xfd, 0, WINDOW_OF_128_MIB];
    for left in (0..size / BLOCK).rev() {
        // The fourth byte is the one to repeat.
        frame.extend(((BLOCK as u32) << 3 | 1 << 1 | u32::from(left == 0)).to_le_bytes());
    }
    let sizes = [24 + frame.len(), size].map(|size| (size as u32).to_le_bytes());
    [b"CCOB\x02\0\x01\0", sizes.as_flattened(), &[0; 8], &frame].concat()
}
