//! The sources and flags that `offload cc` takes, checked by running the images.

use unittests::prelude::*;

use super::{Folder, STORE, TARGETS, contains, stored};

const CPU: &[Rig] = &[Rig::Cpu];
const OBJECTS: &[&str] = &[
    "objects.cpp",
    "four.c",
    "-std=c++17",
    "-std=c11",
    "-Wall",
    "-Werror",
];

fn objects() -> Folder {
    let folder = Folder::with("objects.cpp", include_str!("objects.cpp"));
    folder.write("four.c", "int from_c(void) { return 4; }");
    folder
}

pub fn register(s: &mut Suite) {
    for level in ["-O0", "-O2"] {
        s.test(format!("cxx_objects_live_and_die_at_{level}"), move |d| {
            let program = d
                .try_load(&objects().build("cpu", &[OBJECTS, &[level]].concat()))
                .unwrap();
            let [out, farewell] = [4; 2].map(|size| d.zeroed(OL_ALLOC_TYPE_DEVICE, size));
            let arguments = args![out.ptr(), 0u8, [0i16; 9], 6i16, true, farewell.ptr()];
            d.launch(None, program.kernel("objects"), Grid::new(1, 3), arguments);
            assert_eq!(out.read::<i32>(1), [456]);
            d.launch(
                None,
                program.kernel("_Z4fillIiEvPT_S0_"),
                Grid::ONE,
                args![out.ptr(), 9],
            );
            assert_eq!(out.read::<i32>(1), [9]);
            program.destroy();
            eventually(|| farewell.read::<i32>(1) == [543]);
        })
        .on(CPU);
    }
    for (target, kernels) in [
        ("sm_90", ["nvptx$device$init", "nvptx$device$fini"]),
        ("gfx90a", ["amdgcn.device.init", "amdgcn.device.fini"]),
    ] {
        s.standalone(
            format!("cxx_gets_lifetime_kernels_on_{target}"),
            move || {
                let image = objects().build(target, OBJECTS);
                assert!(kernels.iter().all(|kernel| contains(&image, kernel)));
            },
        );
    }
    for flag in ["-O0", "-O2", "-xc++"] {
        let folder = || Folder::with("k.c", include_str!("headers.c"));
        let arguments = [flag, "-Wall", "-Wextra", "-Werror", "k.c"];
        s.test(format!("math_and_inttypes_work_with_{flag}"), move |d| {
            let failed_line = stored(d, &folder().build("cpu", &arguments));
            assert_eq!(failed_line, -1);
            for gpu in &TARGETS[1..] {
                folder().build(gpu, &arguments);
            }
        })
        .on(CPU);
    }
    s.test("flags_reach_clang_from_anywhere", |d| {
        let folder = Folder::with(
            "a b.c",
            &format!("#include <more.h>\n{}", STORE.replace('7', "A + B + C")),
        );
        folder.write("more.h", "\u{feff}#define C 100\r\n");
        let image = folder.build(" CPU ", &["-DA=1", "a b.c", "-D", "B=20", "-I", "."]);
        assert_eq!(stored(d, &image), 121);
    })
    .on(CPU);
    s.test("files_share_symbols_but_not_statics", |d| {
        let half = |name, value| {
            format!("static volatile int own = {value}; int {name}(void) {{ return own; }}")
        };
        let source = STORE.replace('7', "left() + right()");
        let folder = Folder::with("main.c", &format!("int left(void), right(void);\n{source}"));
        folder.write("left.c", &half("left", 30));
        folder.write("right.c", &half("right", 4));
        assert_eq!(
            stored(d, &folder.build("cpu", &["main.c", "left.c", "right.c"])),
            34
        );
    })
    .on(CPU);
    s.test("names_and_text_that_look_like_ir_stay_as_they_are", |d| {
        let source =
            r#"const char größe[] = "call void @llvm.trap() \"\n}\n";"#.to_owned() + "\n" + STORE;
        let image = Folder::with("k.c", &source).build("cpu", &["k.c"]);
        let (program, text) = (
            d.try_load(&image).unwrap(),
            b"call void @llvm.trap() \"\n}\n\0",
        );
        assert_eq!(
            program.global("größe").place(d).read::<u8>(text.len()),
            text
        );
    })
    .on(CPU);
    s.test("the_host_can_write_to_a_constant", |d| {
        let source = "const int fixed = 1; int *const pointer = (int *)&fixed; const int zeros[9];";
        let image = Folder::with("k.c", source).build("cpu", &["k.c"]);
        let program = d.try_load(&image).unwrap();
        for name in ["fixed", "pointer", "zeros"] {
            let place = program.global(name).place(d);
            place.write(&[5]);
            assert_eq!(place.read::<i32>(1), [5], "{name}");
        }
    })
    .on(CPU);
    for target in TARGETS {
        s.standalone(
            format!("debug_information_only_on_request_on_{target}"),
            move || {
                let folder = Folder::with("telltale.c", STORE);
                let has_lines = |flags: &[&str]| {
                    let image = folder.build(target, &[&["telltale.c"], flags].concat());
                    contains(&image, ".debug_line") || contains(&image, ".loc\t")
                };
                assert!(!has_lines(&[]) && has_lines(&["-g"]) && has_lines(&["-g", "-O0"]));
            },
        );
    }
}
