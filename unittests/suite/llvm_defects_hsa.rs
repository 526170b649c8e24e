//! What LLVM 22.1's library gets wrong or leaves out on AMD GPUs alone.

use unittests::prelude::*;

const HSA: &[Rig] = &[Rig::LlvmHsa];

#[rustfmt::skip]
pub fn register(s: &mut Suite) {
    s.defect(HSA, "it aborts on a fault", &["faults::*"]);
    s.defect(HSA, "it has no occupancy", &[
        "olCalculateOptimalOccupancy::gives_a_size_that_runs",
        "olCalculateOptimalOccupancy::with_local_memory", "olCalculateOptimalOccupancy::is_*",
    ]);
    s.defect(HSA, "it calls every event complete", &[
        "olGetEventInfo::is_complete", "order::an_event_between_host_functions_ignores_the_second",
    ]);
    s.defect(HSA, "it goes by the caller's argument size, and never checks it", &[
        "olLaunchKernel::too_few_argument_bytes", "launches::extra_argument_bytes_are_ignored",
        "images::at_an_odd_address", "images::with_nothing_readable_behind_it",
    ]);
    s.racy_defect(HSA, "it unloads a program whose kernels are in flight", &[
        "lifetimes::a_program_outlasts_its_queued_kernels",
        "lifetimes::destructors_run_after_queued_kernels",
    ]);
    s.racy_defect(HSA, "a blocked host function holds up the queues that share its HSA queue", &[
        "order::forty_blocked_host_functions_stall_no_other_queue",
    ]);
    s.racy_defect(HSA, "a launch waits for a slot, which a blocked host function never frees", &[
        "long_runs::of_many_lengths_behind_a_host_function",
    ]);

    s.defect(HSA, "it waits for a copy of size 0, which never signals", &["olMemcpy::size_zero"]);
    s.defect(HSA, "it hands overlapping ranges to the copy engine", &["bounds::*_onto_itself"]);
    s.defect(HSA, "it takes a range that starts in registered memory to be all registered", &[
        "registration::a_copy_may_reach_beyond_the_range",
    ]);
    s.racy_defect(HSA, "it reads and writes the program's memory after the call has returned", &[
        "copies::pageable::small_source_does_not_wait_for_a_busy_queue",
        "copies::*::destination_is_written_on_return", "copies::registered::*source*",
        "copies::a_fill_pattern_is_read_at_once",
    ]);
    s.defect(HSA, "it names a GPU for a copy that cannot reach the other GPU's global", &[
        "copy::global_to_other_device::*", "copy::other_device_to_global::*",
    ]);
    s.racy_defect(HSA, "it mixes up two GPUs' streams or signals when one call involves both", &[
        "copy::pageable_to_other_device::queued", "copy::registered_to_other_device::queued",
        "copy::host_to_other_device::queued", "copy::other_device_to_*::queued",
        "bounds::a_queue_of_another_device", "across_devices::one_wait_for_events_of_all_devices",
        "across_devices::a_value_goes_round_all_devices",
    ]);
    s.defect(HSA, "it fills no memory of the program's own", &["fill::pageable::*", "fill::registered::*"]);
    s.defect(HSA, "a fill of whole words must be aligned", &["fill::*::words::unaligned"]);
}
