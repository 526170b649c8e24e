//! One process with the libraries for 22 and 23.

use unittests::prelude::*;

use crate::support::*;

/// Makes a call of the library for 23. The test's other calls go to the one for 22.
macro_rules! newer {
    ($table:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: the test answers for the arguments, and the result is the library's.
        unsafe { Error::read(($table.$function)($($argument),*)) }
    };
}

pub fn register(s: &mut Suite) {
    s.group("both_releases");
    s.unstarted("share_no_state_and_both_run_kernels", || {
        // SAFETY: the adapter has the prototypes of 22. `libloading` opens with `RTLD_LOCAL`.
        let newer = unsafe { Functions::new(paths::built("lib/libsuite-adapter-23.so")) }.unwrap();
        let (d, mut device) = (start(), null_mut::<ol_device_impl_t>());
        let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        newer!(newer, olSyncQueue(queue.raw())).refused(OL_ERRC_UNINITIALIZED);
        newer!(newer, olInit()).unwrap();
        newer!(newer, olSyncQueue(queue.raw())).refused(OL_ERRC_INVALID_QUEUE);
        newer!(newer, olMemFree(out.ptr())).refused(OL_ERRC_INVALID_ARGUMENT);

        extern "C" fn take_first(device: ol_device_handle_t, to: *mut c_void) -> bool {
            // SAFETY: `to` is the test's handle.
            unsafe { to.cast::<ol_device_handle_t>().write(device) };
            false
        }
        newer!(
            newer,
            olIterateDevices(Some(take_first), (&raw mut device).cast())
        )
        .unwrap();
        let (property, mut size) = (v23::OL_DEVICE_INFO_HALF_FP_SUPPORT, 0);
        newer!(newer, olGetDeviceInfoSize(device, property, &mut size)).unwrap();
        (d.try_info::<bool>(property)).refused(OL_ERRC_INVALID_ENUMERATION);

        let (image, mut program, mut store, mut word) =
            (d.image("basic"), null_mut(), null_mut(), null_mut());
        newer!(
            newer,
            olCreateProgram(device, image.as_ptr().cast(), image.len(), &mut program)
        )
        .unwrap();
        newer!(
            newer,
            olGetSymbol(
                program,
                c"store".as_ptr(),
                OL_SYMBOL_KIND_KERNEL,
                &mut store
            )
        )
        .unwrap();
        newer!(newer, olMemAlloc(device, OL_ALLOC_TYPE_HOST, 8, &mut word)).unwrap();
        let store_in_newer = |value: u64| {
            let block = args![word, value];
            newer!(
                newer,
                olLaunchKernel(
                    null_mut(),
                    device,
                    store,
                    block.as_ptr().cast(),
                    16,
                    &Grid::ONE
                )
            )
            .unwrap();
            // SAFETY: it is host memory, and the kernel has ended.
            assert_eq!(unsafe { word.cast::<u64>().read() }, value);
        };
        basic.store(&queue, &out, 22);
        store_in_newer(23);
        queue.sync();
        assert_eq!(read_word(&out), 22);

        drop((basic, queue, out));
        ok!(olShutDown());
        store_in_newer(24);
        newer!(newer, olShutDown()).unwrap();
    })
    .on(Rig::OURS)
    .through(22)
    .once();
}
