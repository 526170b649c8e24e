//! `offload run`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use unittests::prelude::*;

use super::offload;
use crate::cc::Folder;

const SONAME: &str = "libLLVMOffload.so.22.1";
const SONAME_23: &str = "libLLVMOffload.so.23.1";
const LINK_NAME: &str = "libLLVMOffload.so";
const RUNPATH: &str = "-Wl,--enable-new-dtags";
const RPATH: &str = "-Wl,--disable-new-dtags";

/// A program whose run path leads to another library of our name, which lies beside it.
struct Client {
    _folder: Folder,
    program: PathBuf,
    other: PathBuf,
}

#[derive(Clone, Copy, Debug)]
enum Load {
    Linked,
    Opened,
    OpenedByPath,
    /// By the name with no number, which is two symbolic links away from the library.
    OpenedThroughLinks,
    OpenedThroughLinksByPath,
}

impl Client {
    fn build(name: &str, load: Load, flag: &str) -> Self {
        let folder = Folder::new();
        let (program, other) = (folder.path("program"), folder.path(name));
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", &format!("-Wl,-soname,{name}"), "-o"]);
        let source = folder.write("other.c", "void *olInit(void) { return 0; }");
        process::run(cc.arg(&other).arg(source)).succeeded();

        let mut cc = Command::new("cc");
        cc.arg(folder.write("main.c", include_str!("which_library.c")));
        cc.args(["-Wall", "-Wextra", "-Werror", "-fPIC", "-Wl,-rpath,$ORIGIN"]);
        match load {
            Load::Linked => cc.arg(&other),
            Load::Opened => cc.arg(format!("-DOPEN={name:?}")),
            Load::OpenedByPath => cc.arg(format!("-DOPEN={other:?}")),
            Load::OpenedThroughLinks => cc.arg(format!("-DOPEN={LINK_NAME:?}")),
            Load::OpenedThroughLinksByPath => {
                cc.arg(format!("-DOPEN={:?}", folder.path(LINK_NAME)))
            }
        };
        if let Load::OpenedThroughLinks | Load::OpenedThroughLinksByPath = load {
            symlink("./chosen", folder.path(LINK_NAME)).unwrap();
            symlink(&other, folder.path("chosen")).unwrap();
        }
        process::run(cc.args([flag, "-ldl", "-o"]).arg(&program)).succeeded();
        Self {
            _folder: folder,
            program,
            other,
        }
    }
}

/// Gives what was printed on stderr.
#[track_caller]
fn loads(command: &mut Command, library: &Path) -> String {
    let ended = process::run(command.env_remove("LD_LIBRARY_PATH")).succeeded();
    let loaded = fs::canonicalize(ended.stdout.trim_end()).unwrap();
    assert_eq!(loaded, fs::canonicalize(library).unwrap());
    ended.stderr
}

#[track_caller]
fn assert_loads(command: &mut Command, library: &Path) {
    assert_eq!(loads(command, library), "");
}

fn ours() -> PathBuf {
    paths::built("lib").join(SONAME)
}

fn shell(script: &str) -> Command {
    offload(&["run", "--", "sh", "-c", script, "sh"])
}

/// The command in a folder of its own, with links to those of its files that are named.
fn installed_in(prefix: &Path, files: &[&str]) -> Command {
    for part in ["bin", "lib"] {
        fs::create_dir_all(prefix.join(part)).unwrap();
    }
    for file in files {
        let original = fs::canonicalize(paths::built("lib").join(file)).unwrap();
        symlink(original, prefix.join("lib").join(file)).unwrap();
    }
    fs::copy(paths::built("bin/offload"), prefix.join("bin/offload")).unwrap();
    Command::new(prefix.join("bin/offload"))
}

pub fn register(s: &mut Suite) {
    s.group("offload_run");
    redirection(s);
    thread_local_storage(s);
    passing_through(s);
    never_loaded(s);
    refusals(s);
}

fn redirection(s: &mut Suite) {
    for (kind, name, answer) in [
        ("soname", SONAME, SONAME),
        ("soname_of_23", SONAME_23, SONAME_23),
        ("link_name", LINK_NAME, SONAME),
    ] {
        for (how, load, flag) in [
            ("linked_with_runpath", Load::Linked, RUNPATH),
            ("linked_with_rpath", Load::Linked, RPATH),
            ("opened_with_runpath", Load::Opened, RUNPATH),
            ("opened_with_rpath", Load::Opened, RPATH),
            ("opened_by_path", Load::OpenedByPath, RUNPATH),
        ] {
            s.standalone(format!("redirects_the_{kind}_{how}"), move || {
                let client = Client::build(name, load, flag);
                assert_loads(&mut Command::new(&client.program), &client.other);
                let ours = ours().with_file_name(answer);
                assert_loads(offload(&["run", "--"]).arg(&client.program), &ours);
            });
        }
    }
    for load in [Load::OpenedThroughLinks, Load::OpenedThroughLinksByPath] {
        s.standalone(format!("goes_by_the_real_file_when_{load:?}"), move || {
            for name in [SONAME, SONAME_23] {
                let (client, ours) = (
                    Client::build(name, load, RUNPATH),
                    ours().with_file_name(name),
                );
                assert_loads(offload(&["run"]).arg(&client.program), &ours);
            }
            let client = Client::build("libLLVMOffload.so.24.1", load, RUNPATH);
            let said = loads(offload(&["run"]).arg(&client.program), &client.other);
            assert!(said.contains("whose ABI we do not have"), "{said}");
        });
    }
    s.standalone("finds_the_link_name_where_there_is_no_such_file", || {
        for load in [Load::Opened, Load::OpenedByPath] {
            let client = Client::build(LINK_NAME, load, RUNPATH);
            fs::remove_file(&client.other).unwrap();
            assert_loads(offload(&["run"]).arg(&client.program), &ours());
        }
    });
    for (name, reason) in [
        ("libLLVMOffload.so.21.1", "whose ABI we do not have"),
        ("libomptarget.so.22.1", "It loaded libomptarget"),
        ("xlibLLVMOffload.so", "It does not use libLLVMOffload"),
    ] {
        s.standalone(format!("leaves_{name}_alone_and_says_so"), move || {
            let client = Client::build(name, Load::Linked, RPATH);
            let said = loads(offload(&["run"]).arg(&client.program), &client.other);
            assert!(
                said.contains("never loaded") && said.contains(reason),
                "{said}"
            );
        });
    }
    s.standalone("reaches_children_in_other_folders", || {
        let client = Client::build(SONAME, Load::Linked, RPATH);
        let mut parent = shell(r#"cd / && sh -c '"$0" && true' "$1" && true"#);
        assert_loads(parent.arg(&client.program), &ours());
    });
    s.standalone("can_be_nested_more_often_than_hooks_can", || {
        let client = Client::build(SONAME, Load::Opened, RPATH);
        let mut nest = offload(&["run", "--"]);
        for _ in 0..20 {
            nest.arg(paths::built("bin/offload")).args(["run", "--"]);
        }
        assert_loads(nest.arg(&client.program), &ours());
    });
    s.standalone("works_with_a_sanitized_program", || {
        let client = Client::build(SONAME, Load::Linked, "-fsanitize=address");
        let mut run = offload(&["run"]);
        // The leak check needs ptrace, which containers may forbid.
        run.env("ASAN_OPTIONS", "detect_leaks=0");
        assert_loads(run.arg(&client.program), &ours());
    });
    s.standalone("gives_llvms_own_tool_the_cpu_device", || {
        let tool = crate::abi::llvm_file("bin/llvm-offload-device-info");
        let ended = process::run(offload(&["run", "--cpu"]).arg(tool)).succeeded();
        assert!(ended.stdout.contains("UID: CPU-0\n"), "{ended}");
    });
}

fn program_whose_library_has(bytes: usize, folder: &Folder) -> PathBuf {
    let library = folder.write(
        "tls.c",
        &format!("__thread char v[{bytes}]; int f(void) {{ return v[1]; }}"),
    );
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-ftls-model=initial-exec", "-o"]);
    process::run(cc.arg(folder.path("libtls.so")).arg(library)).succeeded();

    let mut cc = Command::new("cc");
    cc.arg(folder.write("main.c", "int f(void); int main(void) { return f(); }"));
    cc.args(["-L.", "-ltls", "-Wl,-rpath,$ORIGIN", "-o", "program"]);
    process::run(cc.current_dir(folder.path(""))).succeeded();
    folder.path("program")
}

fn thread_local_storage(s: &mut Suite) {
    s.standalone("makes_room_for_a_librarys_thread_local_variables", || {
        let folder = Folder::new();
        let program = program_whose_library_has(300_000, &folder);
        process::run(offload(&["run"]).arg(&program)).succeeded();
        let mut nested = offload(&["run"]);
        nested.arg(paths::built("bin/offload")).arg("run");
        process::run(nested.arg(&program)).succeeded();
    });
    s.standalone("makes_room_for_as_much_as_jemallocs_in_a_child", || {
        let folder = Folder::new();
        process::run(shell(r#""$1""#).arg(program_whose_library_has(3000, &folder))).succeeded();
    });
    s.standalone("leaves_room_for_a_thread_with_the_smallest_stack", || {
        let program = CProgram::build(include_str!("small_stack.c"));
        process::run(offload(&["run"]).arg(program.path())).succeeded();
    });
    s.standalone("keeps_the_users_tunables", || {
        let theirs = "glibc.malloc.check=0:glibc.rtld.optional_static_tls=0x20000";
        let mut run = shell("printf %s \"$GLIBC_TUNABLES\"");
        assert_eq!(
            process::run(run.env("GLIBC_TUNABLES", theirs)).stdout,
            theirs
        );
    });
}

fn passing_through(s: &mut Suite) {
    s.standalone("passes_arguments_as_they_are", || {
        let arguments = ["run", "printf", "[%s]", "--cpu", "a  $b", "", "--", "-h"];
        let ended = process::run(&mut offload(&arguments)).succeeded();
        assert_eq!(ended.stdout, "[--cpu][a  $b][][--][-h]");
    });
    s.standalone("passes_the_exit_status_and_signals", || {
        assert_eq!(process::run(&mut shell("exit 42")).status.code(), Some(42));
        // A Rust program ignores SIGPIPE, and the one that it starts must not inherit that.
        for signal in [libc::SIGTERM, libc::SIGPIPE] {
            let ended = process::run(&mut shell(&format!("kill -{signal} $$")));
            assert_eq!(ended.signal(), Some(signal), "{ended}");
        }
    });
    s.standalone("is_the_process_that_a_signal_is_sent_to", || {
        let mut run = shell("echo $$");
        let child = run.stdout(std::process::Stdio::piped()).spawn().unwrap();
        let expected = format!("{}\n", child.id());
        assert_eq!(
            child.wait_with_output().unwrap().stdout,
            expected.as_bytes()
        );
    });
    s.standalone("keeps_the_hooks_of_other_tools", || {
        let ended = process::run(shell("echo \"$LD_AUDIT\"").env("LD_AUDIT", "other.so"));
        let expected = "/liboffload-redirect.so:other.so\n";
        assert!(ended.stdout.ends_with(expected), "{ended}");
    });
}

fn never_loaded(s: &mut Suite) {
    for (ending, script) in [
        ("exit", "exit 3"),
        ("signal", "kill -9 $$"),
        ("exec", "exec env -i true"),
    ] {
        s.standalone(
            format!("says_once_that_nothing_was_loaded_after_its_{ending}"),
            move || {
                let mut nested = offload(&["run"]);
                nested
                    .arg(paths::built("bin/offload"))
                    .args(["run", "sh", "-c"]);
                let ended =
                    process::run(nested.arg(format!("sh -c true; echo last >&2; {script}")));
                assert!(ended.stderr.starts_with("last\noffload: "), "{ended}");
                assert_eq!(ended.stderr.matches("never loaded").count(), 1, "{ended}");
            },
        );
    }
    s.standalone("is_silent_if_any_process_loads_the_library", || {
        let openmp = Client::build("libomptarget.so.22.1", Load::Linked, RPATH);
        let client = Client::build(SONAME_23, Load::Opened, RPATH);
        let mut both = shell(r#""$1" >/dev/null && "$2" && true"#);
        both.args([&openmp.program, &client.program]);
        assert_loads(&mut both, &ours().with_file_name(SONAME_23));
    });
    s.standalone("gives_the_program_no_child_and_no_descriptor", || {
        let script = "read -r children </proc/$$/task/$$/children; echo $children; ls /proc/$$/fd";
        let plain = process::run(Command::new("sh").args(["-c", script]));
        assert_eq!(process::run(&mut shell(script)).stdout, plain.stdout);
    });
}

fn refusals(s: &mut Suite) {
    for (name, program, status) in [
        ("missing_program", "no such program", 127),
        ("folder", "/", 126),
    ] {
        s.standalone(format!("names_a_{name}_as_a_shell_does"), move || {
            let ended = process::run(&mut offload(&["run", program]));
            assert_eq!(ended.status.code(), Some(status), "{ended}");
            assert!(ended.stderr.contains(&format!("run {program}:")), "{ended}");
            assert!(!ended.stderr.contains("never loaded"), "{ended}");
        });
    }
    let hook = "liboffload-redirect.so";
    for (name, prefix, files, cause) in [
        (
            "without_its_hook",
            "a",
            vec![SONAME, SONAME_23],
            "redirect.so is missing",
        ),
        ("without_its_library", "a", vec![hook], "22.1 is missing"),
        (
            "without_the_later_library",
            "a",
            vec![SONAME, hook],
            "23.1 is missing",
        ),
        (
            "under_a_colon",
            "a:b",
            vec![SONAME, SONAME_23, hook],
            "without a colon",
        ),
    ] {
        s.standalone(format!("refuses_to_run_{name}"), move || {
            let folder = Folder::new();
            let mut command = installed_in(&folder.path(prefix), &files);
            let ended = process::run(command.args(["run", "true"]));
            assert_eq!(ended.status.code(), Some(1), "{ended}");
            assert!(ended.stderr.contains(cause), "{ended}");
        });
    }
}
