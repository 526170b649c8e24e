//! Programs and their symbols.

use unittests::prelude::*;

use crate::support::*;

pub fn register(s: &mut Suite) {
    programs(s);
    finding_symbols(s);
    asking_symbols(s);
}

fn programs(s: &mut Suite) {
    s.group("olCreateProgram");
    s.test("loads_an_image", |d| Basic::on(d).check());
    s.test("keeps_nothing_of_the_callers_bytes", |d| {
        let mut image = d.image("globals");
        let program = d.try_load(&image).unwrap();
        image.fill(0xee);
        d.launch(None, program.kernel("write"), Grid::new(1, 64), &[]);
        assert_eq!(program.global("words").place(d).read::<u32>(3), [0, 2, 4]);
    });
    s.test("each_load_has_its_own_globals", |d| {
        let preset = |program: &Program| program.global("preset").place(d);
        let (first, second) = (d.program("globals"), d.program("globals"));
        preset(&first).write(&[1u64]);
        assert_eq!(read_word(&preset(&second)), 0x1122_3344_5566_7788);
        drop(first);
        assert_eq!(
            read_word(&preset(&d.program("globals"))),
            0x1122_3344_5566_7788
        );
    });
    s.test("two_programs_share_a_kernel_name", |d| {
        let (programs, out) = (
            ["basic", "namesake"].map(|it| d.program(it)),
            word(d, OL_ALLOC_TYPE_DEVICE),
        );
        for (program, expected) in programs.iter().zip([5, !5]) {
            d.launch(
                None,
                program.kernel("store"),
                Grid::ONE,
                args![out.ptr(), 5u64],
            );
            assert_eq!(read_word(&out), expected);
        }
    });
    s.test("null_arguments", |d| {
        let image = d.image("basic");
        let (bytes, size) = (image.as_ptr().cast(), image.len());
        Device::from_raw(null_mut())
            .try_load(&image)
            .refused(OL_ERRC_INVALID_NULL_HANDLE);
        refused!(
            OL_ERRC_INVALID_NULL_POINTER,
            olCreateProgram(d.raw(), null(), size, &mut null_mut())
        );
        refused!(
            OL_ERRC_INVALID_NULL_POINTER,
            olCreateProgram(d.raw(), bytes, size, null_mut())
        );
    });

    s.group("olDestroyProgram");
    s.test("unused", |d| {
        ok!(olDestroyProgram(d.program("basic").into_raw()))
    });
    s.test("null", |_| {
        refused!(OL_ERRC_INVALID_NULL_HANDLE, olDestroyProgram(null_mut()));
    });

    s.group("olIsValidBinary");
    s.test("its_own_image", |d| assert!(d.accepts(&d.image("basic"))));
    s.test("size_zero", |d| assert!(!d.accepts(&d.image("basic")[..0])));
    s.test("on_the_host_device", |d| {
        assert!(!host().accepts(&d.image("basic")))
    });
    s.test("null_arguments", |d| {
        let bytes = c"image".as_ptr().cast();
        refused!(
            OL_ERRC_INVALID_NULL_HANDLE,
            olIsValidBinary(null_mut(), bytes, 5, &mut false)
        );
        refused!(
            OL_ERRC_INVALID_NULL_POINTER,
            olIsValidBinary(d.raw(), null(), 5, &mut false)
        );
        refused!(
            OL_ERRC_INVALID_NULL_POINTER,
            olIsValidBinary(d.raw(), bytes, 5, null_mut())
        );
    });
}

const SYMBOLS: [(&str, ol_symbol_kind_t, &str); 2] = [
    ("kernel", OL_SYMBOL_KIND_KERNEL, "read"),
    ("global", OL_SYMBOL_KIND_GLOBAL_VARIABLE, "words"),
];

fn finding_symbols(s: &mut Suite) {
    s.group("olGetSymbol");
    for (noun, kind, name) in SYMBOLS {
        s.test(noun, move |d| {
            assert!(
                !d.program("globals")
                    .try_symbol(name, kind)
                    .unwrap()
                    .is_null()
            );
        });
        s.test(format!("{noun}_has_one_handle_in_each_program"), move |d| {
            let (program, other) = (d.program("globals"), d.program("globals"));
            let [first, again, elsewhere] =
                [&program, &program, &other].map(|it| it.try_symbol(name, kind).unwrap());
            assert!(first == again && first != elsewhere);
        });
        s.test(format!("{noun}_missing"), move |d| {
            let program = d.program("globals");
            for name in ["absent", "", "malloc", "environ"] {
                program.try_symbol(name, kind).refused(OL_ERRC_NOT_FOUND);
            }
        });
        if kind == OL_SYMBOL_KIND_KERNEL {
            s.test("a_missing_kernel_gets_the_nearest_names", move |d| {
                let program = d.program("basic");
                for (name, nearest) in [
                    ("fibonaci", "fibonacci"),
                    ("IOTA", "iota"),
                    ("word", "copy_word"),
                ] {
                    (program.try_symbol(name, kind).refused(OL_ERRC_NOT_FOUND))
                        .mentions(format_args!("the nearest are [{nearest:?}, "));
                }
            })
            .on(Rig::OURS);
        }
        s.test(format!("{noun}_asked_for_as_the_other_kind"), move |d| {
            d.program("globals")
                .try_symbol(name, 1 - kind)
                .refused(OL_ERRC_NOT_FOUND);
        });
        s.test(format!("{noun}_of_null_program"), move |_| {
            refused!(
                OL_ERRC_INVALID_NULL_HANDLE,
                olGetSymbol(null_mut(), c"read".as_ptr(), kind, &mut null_mut())
            );
        });
        s.test(format!("{noun}_with_null_pointers"), move |d| {
            let program = d.program("globals");
            refused!(
                OL_ERRC_INVALID_NULL_POINTER,
                olGetSymbol(program.raw(), null(), kind, &mut null_mut())
            );
            refused!(
                OL_ERRC_INVALID_NULL_POINTER,
                olGetSymbol(program.raw(), c"read".as_ptr(), kind, null_mut())
            );
        });
    }
    s.test("unknown_kind", |d| {
        d.program("globals")
            .try_symbol("read", 0x7fff_ffff)
            .refused(OL_ERRC_INVALID_ENUMERATION);
    });
}

fn asking_symbols(s: &mut Suite) {
    s.group("olGetSymbolInfo");
    for (noun, kind, name) in SYMBOLS {
        s.test(format!("kind_of_{noun}"), move |d| {
            let program = d.program("globals");
            let symbol = Global::from_raw(program.try_symbol(name, kind).unwrap());
            assert_eq!(kind, symbol.info::<u32>(OL_SYMBOL_INFO_KIND));
            assert_eq!(symbol.info_size(OL_SYMBOL_INFO_KIND), size_of_val(&kind));
        });
    }
    s.test("address_of_global", |d| {
        let program = d.program("globals");
        assert_eq!(
            read_word(&program.global("preset").place(d)),
            0x1122_3344_5566_7788
        );
    });
    s.test("size_of_global", |d| {
        let program = d.program("globals");
        for (name, size) in [("words", 256usize), ("preset", 8)] {
            assert_eq!(
                size,
                program
                    .global(name)
                    .info::<usize>(OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE)
            );
        }
    });
    for (name, property) in [
        ("address_of_kernel", OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS),
        ("size_of_kernel", OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE),
    ] {
        s.test(name, move |d| {
            let program = d.program("globals");
            let kernel = program.kernel("read");
            kernel
                .try_info::<usize>(property)
                .refused(OL_ERRC_SYMBOL_KIND);
            kernel
                .try_query_size(property, &mut 0)
                .refused(OL_ERRC_SYMBOL_KIND);
            // Reported before a short buffer.
            kernel.try_info::<u8>(property).refused(OL_ERRC_SYMBOL_KIND);
        });
    }
}
