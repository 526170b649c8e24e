//! What LLVM 22.1's library gets wrong or leaves out, and the tests that show it.

use unittests::prelude::*;

const BOTH: &[Rig] = Rig::LLVM;
const CUDA: &[Rig] = &[Rig::LlvmCuda];

pub fn register(s: &mut Suite) {
    on_every_device(s);
    on_cuda(s);
}

#[rustfmt::skip]
fn on_every_device(s: &mut Suite) {
    s.defect(BOTH, "it trusts every handle that is not NULL", &[
        "handles::destroyed_*", "handles::*_from_before_a_restart", "handles::made_up_*",
        "handles::another_kind_as_*",
    ]);
    s.defect(BOTH, "its printf misreads long double, narrowed ints, %n and null strings", &[
        "rpc::library::long_double", "rpc::printf::*::awkward_arguments",
    ]);
    s.racy_defect(BOTH, "its printf gives a lane its neighbours' empty replies as strings", &[
        "rpc::printf::*::lanes_with_unequal_numbers_of_strings", "rpc::library::divergent_lanes",
    ]);
    s.defect(BOTH, "it crashes when given work for the host device", &["handles::the_host_device_*"]);
    s.defect(BOTH, "running out of memory is UNKNOWN", &["olMemAlloc::*_too_large"]);
    s.defect(BOTH, "an unknown allocation type passes as MANAGED", &["olMemAlloc::unknown_type"]);
    s.defect(BOTH, "it divides by the pattern's size", &["olMemFill::empty_pattern"]);
    s.defect(BOTH, "a fill with no queue crashes", &["olMemFill::with_no_queue"]);
    s.defect(BOTH, "it wants an array even for no events", &["olWaitEvents::count_zero_takes_null"]);
    s.defect(BOTH, "its details leave the values out", &["errors::details_name_the_values"]);
    s.racy_defect(BOTH, "it keeps every error, with no limit", &["errors::take_bounded_memory"]);
    s.racy_defect(BOTH, "its table of errors has no lock", &["errors::from_many_threads"]);
    s.defect(BOTH, "it checks no launch against the device", &[
        "launches::*_is_refused", "olLaunchKernel::kernel_of_another_device",
    ]);
    s.defect(BOTH, "it checks no copy or fill against its block", &["bounds::*_past_the_end"]);
    s.defect(BOTH, "it refuses a queued copy between two host handles", &[
        "bounds::*_under_any_device_handle", "bounds::host_to_host_between_device_copies",
        "copy::pageable_to_pageable::queued", "copy::pageable_to_registered::queued",
        "copy::pageable_to_host::queued", "copy::registered_to_pageable::queued",
        "copy::registered_to_registered::queued", "copy::registered_to_host::queued",
        "copy::host_to_pageable::queued", "copy::host_to_registered::queued",
        "copy::host_to_host::queued",
    ]);
    s.racy_defect(BOTH, "a copy reads its source ahead of a host function", &[
        "copies::*::source_is_what_a_host_function_wrote",
    ]);
    s.racy_defect(BOTH, "an event reads its queue after that is freed", &[
        "lifetimes::an_event_answers_after_its_queue_is_gone",
    ]);
    s.racy_defect(BOTH, "a block freed in use is handed out again, or the free waits for the work", &[
        "lifetimes::*_freed_in_use_is_not_reused", "lifetimes::a_block_freed_while_*",
    ]);
    s.defect(BOTH, "some bad images are UNKNOWN", &["images::empty", "images::valid_means_that_it_loads"]);
    s.racy_defect(BOTH, "it reads past the end of an image", &["images::*cut_short"]);
    s.defect(BOTH, "olInit opens every device", &["start::the_first_*", "start::makes_nothing_*"]);
}

#[rustfmt::skip]
fn on_cuda(s: &mut Suite) {
    s.defect(CUDA, "the driver's refusal of an image is UNKNOWN", &[
        "images::text", "images::noise", "images::only_a_magic_number", "images::a_host_library",
        "images::*::cubin_for_another_processor",
    ]);
    s.defect(CUDA, "a fault is UNKNOWN", &["faults::*"]);
    s.defect(CUDA, "a fill must be aligned to its pattern", &["fill::*::unaligned"]);
    s.defect(CUDA, "it fills no memory of the program's own", &["fill::pageable::*", "fill::registered::*"]);
    s.racy_defect(CUDA, "a long pattern takes a driver call a byte, which block once the stream is full", &[
        "copies::a_fill_pattern_is_read_at_once", "lifetimes::staged_bytes_never_become_a_block",
    ]);
    s.racy_defect(CUDA, "a kernel's free waits for that kernel", &["rpc::opcodes::malloc_and_free"]);
    s.defect(CUDA, "host functions run where the driver forbids calls to it", &[
        "threads::a_host_function_uses_the_library",
    ]);
    s.defect(CUDA, "some calls use whichever context is current", &[
        "threads::each_call_is_the_first_on_its_thread", "copy::global_to_other_device::*",
        "copy::other_device_to_global::*", "across_devices::a_queue_waits_for_each_other_device",
        "across_devices::a_value_goes_round_all_devices",
    ]);
    s.defect(CUDA, "it runs no constructors of PTX or of a fatbin", &["images::ptx*", "images::*::fatbin*::works"]);
    s.defect(CUDA, "it calls an image invalid if that is not aligned", &["images::at_an_odd_address"]);
}
