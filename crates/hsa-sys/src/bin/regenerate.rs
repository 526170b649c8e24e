//! Writes `src/bindings.rs` from the ROCr headers in the folder that the argument names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bindgen::{EnumVariation, RustEdition, RustTarget};

/// What this library and LLVM's call, each after `hsa_`. The stand-in runtime serves both.
const FUNCTIONS: &[&str] = &[
    "init|shut_down|status_string|system_get_info|memory_copy",
    "iterate_agents|agent_get_info|agent_iterate_isas|isa_get_info_alt",
    "signal_(create|destroy|load_scacquire|wait_scacquire)",
    "signal_(store_relaxed|store_screlease|subtract_screlease)",
    "queue_(create|destroy|inactivate|add_write_index_relaxed|load_read_index_scacquire)",
    "code_object_(deserialize|destroy|reader_create_from_memory|reader_destroy)",
    "executable_(create|create_alt|destroy|freeze|validate)",
    "executable_(load_code_object|load_agent_code_object)",
    "executable_(get_symbol_by_name|iterate_symbols|symbol_get_info)",
    "amd_(agent_iterate_memory_pools|agent_memory_pool_get_info|agents_allow_access)",
    "amd_(pointer_info|register_system_event_handler|signal_create|signal_async_handler)",
    "amd_memory_(async_copy(_rect)?|fill|lock|unlock|pool_allocate|pool_free|pool_get_info)",
    "amd_profiling_(set_profiler_enabled|get_dispatch_time)",
];

/// Types that no signature names: they travel through `void *` or lie in shared memory.
const TYPES: &[&str] = &[
    "amd_signal_(t|kind_t)",
    "hsa_(kernel_dispatch|barrier_and)_packet_t",
    "hsa_(packet_type|packet_header|fence_scope)_t",
    "hsa_(agent_feature|device_type|dim3|machine_model|queue_feature|queue_type|symbol_kind)_t",
    "hsa_amd_(agent_info|segment|memory_fault_reason|signal_attribute)_t",
    "hsa_amd_memory_pool_(access|global_flag|link_info)_t",
];

const HEADER: &str = "#include <hsa/hsa_ext_amd.h>\n#include <hsa/amd_hsa_signal.h>\n";

fn main() -> Result<()> {
    let include = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .context("name ROCr's include folder, such as /opt/rocm/include")?,
    );
    let main_header = include.join("hsa/hsa.h");
    ensure!(main_header.exists(), "{main_header:?} does not exist");

    let bindings = bindgen::builder()
        .header_contents("rocr.h", HEADER)
        .clang_arg(format!("-I{}", include.display()))
        .allowlist_function(format!("hsa_({})", FUNCTIONS.join("|")))
        .allowlist_type(TYPES.join("|"))
        // AMD's own status codes are in an enum with no name.
        .allowlist_var("HSA_STATUS_.*")
        .opaque_type("amd_queue_s")
        .dynamic_library_name("Hsa")
        .dynamic_link_require_all(true)
        .default_enum_style(EnumVariation::Consts)
        .prepend_enum_name(false)
        .generate_comments(false)
        .layout_tests(false)
        .derive_default(true)
        .derive_partialeq(true)
        .wrap_unsafe_ops(true)
        .rust_target(RustTarget::stable(85, 0).map_err(anyhow::Error::msg)?)
        .rust_edition(RustEdition::Edition2024)
        .generate()?;
    let output = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bindings.rs");
    Ok(bindings.write_to_file(output)?)
}
