//! Launches whose arguments are pointers and sizes.

use unittests::prelude::*;

use super::{Launch, argument, test};
use crate::support::*;

pub fn register(s: &mut Suite) {
    s.group("launch_with_pointers");
    test(s, "gives_each_parameter_its_value", |d| {
        let (program, queue) = (d.program("arguments"), d.queue());
        let out = d.zeroed(OL_ALLOC_TYPE_DEVICE, 48);
        // The second launch finds the kernel bound to the queue.
        for (queue, sign) in [(None, 1), (Some(&queue), -1), (Some(&queue), 2)] {
            let (a, c, e, f) = (sign as i8, 3 * sign as i16, 5 * sign as i64, 6 * sign);
            let arguments = [
                argument(&a),
                argument(&2.5f64),
                argument(&c),
                argument(&4.5f32),
                argument(&e),
                argument(&f),
                argument(&out.address),
            ];
            let launch = Launch::new(d, queue, program.kernel("scalars"));
            launch.run(&arguments).unwrap();
            queue.inspect(|queue| queue.sync());
            let sign = f64::from(sign);
            let expected = [sign, 2.5, 3.0 * sign, 4.5, 5.0 * sign, 6.0 * sign];
            assert_eq!(out.read::<f64>(6), expected);
        }
    });
    test(s, "takes_a_large_struct_at_any_alignment", |d| {
        let (program, out) = (d.program("arguments"), d.alloc(OL_ALLOC_TYPE_DEVICE, 4000));
        let bytes = noise(4001, 1);
        let table = (bytes[1..].as_ptr().cast(), 4000);
        let launch = Launch::new(d, None, program.kernel("by_value")).over(Grid::new(10, 100));
        (launch.run(&[argument(&0u8), table, argument(&out.address)])).unwrap();
        assert_same(&out.read::<u8>(4000), &bytes[1..], "the table");
    });
    test(s, "a_size_of_0_means_zeros", |d| {
        let (program, queue) = (d.program("basic"), d.queue());
        let out = word(d, OL_ALLOC_TYPE_DEVICE);
        let store = |value| {
            let launch = Launch::new(d, &queue, program.kernel("store"));
            launch.run(&[argument(&out.address), value]).unwrap();
            queue.sync();
            read_word(&out)
        };
        for unread in [null(), std::ptr::dangling()] {
            assert_eq!(store(argument(&u64::MAX)), u64::MAX);
            assert_eq!(store((unread, 0)), 0);
        }
    });
    test(s, "a_long_run_keeps_each_launchs_values", |d| {
        let (program, queue) = (d.program("basic"), d.queue());
        let (state, other) = (word(d, OL_ALLOC_TYPE_DEVICE), word(d, OL_ALLOC_TYPE_DEVICE));
        let (basic, mix) = (Basic::on(d), program.kernel("mix"));
        let hold = basic.hold(&queue, &other, 0);
        for value in 0..200u64 {
            let launch = Launch::new(d, &queue, mix);
            (launch.run(&[argument(&state.address), argument(&value)])).unwrap();
        }
        hold.release();
        queue.sync();
        assert_eq!(read_word(&state), mixed(0..200));
        if rig() == Rig::Cuda {
            let plain = Driver::stand_in_of(d).calls("cuLaunchKernel");
            assert!(plain < 150, "{plain} launches went in no graph");
        }
    })
    .own_process();
    test(s, "needs_no_arrays_and_no_properties", |d| {
        let program = d.program("basic");
        let (q, kernel) = (null_mut(), program.kernel("nothing").raw());
        ok!(olxLaunchKernel(
            q,
            d.raw(),
            kernel,
            &Grid::ONE,
            null(),
            0,
            null_mut(),
            null()
        ));
    });
    mistakes(s);
}

fn mistakes(s: &mut Suite) {
    test(s, "refuses_a_wrong_count_size_or_pointer", |d| {
        let (program, queue) = (d.program("basic"), d.queue());
        let out = word(d, OL_ALLOC_TYPE_DEVICE);
        let (place, value) = (argument(&out.address), argument(&7u64));
        let launch = || Launch::new(d, &queue, program.kernel("store"));
        // Before and after the kernel is bound to the queue.
        for _ in 0..2 {
            for (arguments, cause) in [
                (&[place][..], "2 arguments, but 1"),
                (&[place, value, value], "2 arguments, but 3"),
                (&[place, argument(&7u32)], "8 bytes for argument 1, but 4"),
                (&[(value.0, usize::MAX), value], "8 bytes for argument 0"),
                (&[place, (null(), 8)], "argument 1 is NULL"),
            ] {
                let error = launch().run(arguments).refused(OL_ERRC_INVALID_ARGUMENT);
                error.mentions("\"store\"").mentions(cause);
            }
            launch().run(&[place, argument(&1u64)]).unwrap();
        }
        queue.sync();
        assert_eq!(read_word(&out), 1);
    });
    test(s, "refuses_missing_arrays", |d| {
        let program = d.program("basic");
        let (device, kernel) = (d.raw(), program.kernel("nothing").raw());
        let launch = |count, pointers, sizes| {
            call!(olxLaunchKernel(
                null_mut(),
                device,
                kernel,
                &Grid::ONE,
                null(),
                count,
                pointers,
                sizes
            ))
        };
        let mut pointer = null_mut();
        launch(0, &raw mut pointer, null()).refused(OL_ERRC_INVALID_ARGUMENT);
        launch(0, null_mut(), &0).refused(OL_ERRC_INVALID_ARGUMENT);
        launch(1, null_mut(), null()).refused(OL_ERRC_INVALID_ARGUMENT);
        launch(usize::MAX, &raw mut pointer, &0).refused(OL_ERRC_INVALID_SIZE);
    });
    test(s, "refuses_a_bad_property", |d| {
        let program = d.program("basic");
        let launch = || Launch::new(d, None, program.kernel("nothing"));
        let known = OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE;
        let unknown = launch().with(known, &false).with(77, &true).run(&[]);
        unknown.refused(OL_ERRC_INVALID_ENUMERATION).mentions(77);
        (launch().with(known, null()).run(&[])).refused(OL_ERRC_INVALID_NULL_POINTER);
    });
    test(s, "a_variable_is_reported_before_a_bad_property", |d| {
        let program = d.program("rpc_custom");
        let variable = Kernel::from_raw(program.global(offload_images::RPC_CLIENT).raw());
        (Launch::new(d, None, variable).with(77, null()).run(&[])).refused(OL_ERRC_SYMBOL_KIND);
    });
}
