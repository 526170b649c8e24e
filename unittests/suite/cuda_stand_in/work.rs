use std::thread;

use super::*;

/// Runs `call` on another thread, and shows that it returns only once `gate` is raised.
fn blocks_until(gate: &AtomicU64, has_begun: impl Fn() -> bool, call: impl Fn() -> i32 + Sync) {
    let context = make!(cuCtxGetCurrent());
    thread::scope(|scope| {
        let caller = scope.spawn(|| (cu!(cuCtxSetCurrent(context)), call(), gate.load(SeqCst)));
        eventually(has_begun);
        gate.store(1, SeqCst);
        assert_eq!(caller.join().unwrap(), (0, 0, 1));
    });
}

/// An executable graph of one launch of `store`.
fn store_graph(store: usize, out: &AtomicU64, value: usize) -> usize {
    let words = [out.as_ptr() as usize, value];
    let pointers = words.each_ref();
    // The function, six sizes of 1 in pairs, shared memory, and both forms of arguments.
    let ones = 1 << 32 | 1;
    let node = [store, ones, ones, ones, 0, pointers.as_ptr() as usize, 0];
    let graph = make!(cuGraphCreate(0));
    make!(cuGraphAddKernelNode(graph, 0, 0, node.as_ptr()));
    make!(cuGraphInstantiateWithFlags(graph, 0))
}

pub fn register(s: &mut Suite) {
    case(s, "a_spinning_kernel_holds_up_its_own_stream_only", || {
        let (busy, free, out) = (open(), make!(cuStreamCreate(1)), pinned_word());
        let [store_when, store] = [c"store_when", c"store"].map(|f| function(module("basic"), f));
        hold(store_when, busy);
        assert_eq!(launch(store, free, 0, &[out.as_ptr() as usize, 5]), 0);
        assert_eq!((cu!(cuStreamSynchronize(free)), out.load(SeqCst)), (0, 5));
        assert_eq!(cu!(cuStreamQuery(busy)), NOT_READY);
    });
    case(s, "a_shared_hardware_queue_holds_up_a_stranger", || {
        let (busy, stranger, block) = (open(), make!(cuStreamCreate(1)), make!(cuMemAlloc_v2(8)));
        let gate = hold(function(module("basic"), c"store_when"), busy);
        assert_eq!(
            [busy, stranger].map(|on| cu!(cuMemsetD8Async(block, 0, 8, on))),
            [0, 0]
        );
        let is_waiting = || CUDA.calls("cuStreamSynchronize") > 0;
        blocks_until(gate, is_waiting, || cu!(cuStreamSynchronize(stranger)));
    })
    .env("CUDA_DEVICE_MAX_CONNECTIONS", "1");
    case(s, "a_free_waits_for_a_running_kernel", || {
        let (stream, block) = (open(), make!(cuMemAlloc_v2(8)));
        let gate = hold(function(module("basic"), c"store_when"), stream);
        blocks_until(
            gate,
            || cu!(stand_in_cuda_stalls()) == 1,
            || cu!(cuMemFree_v2(block)),
        );
    });
    case(s, "a_full_stream_blocks_a_submission", || {
        let (stream, block) = (open(), make!(cuMemAlloc_v2(8)));
        let gate = hold(function(module("basic"), c"store_when"), stream);
        let is_submitting = || CUDA.calls("cuMemsetD8Async") > 0;
        blocks_until(gate, is_submitting, || {
            cu!(cuMemsetD8Async(block, 0, 8, stream))
        });
    })
    .env("STAND_IN_CUDA_QUEUE_DEPTH", "1");
    case(s, "launches_are_checked", || {
        let (stream, store) = (open(), function(module("basic"), c"store"));
        let out = pinned_word().as_ptr() as usize;
        assert_eq!(launch(store, stream, 0, &[out]), INVALID_VALUE);
        assert_eq!(launch(store, stream, 0, &[out, 1, 2]), 701);
        assert_eq!(launch(store, stream, 49 << 10, &[out, 1]), INVALID_VALUE);
        assert_eq!(cu!(cuFuncSetAttribute(store, 8, 49 << 10)), 0);
        assert_eq!(launch(store, stream, 49 << 10, &[out, 1]), 0);
    });
    for (name, image, kernel, words, code) in [
        ("a_trap_is_sticky", "trap", c"trap", &[][..], 719),
        ("a_bad_access_is_sticky", "basic", c"store", &[8, 1], 700),
    ] {
        case(s, name, move || {
            let (stream, mut block) = (open(), 0_usize);
            assert_eq!(launch(function(module(image), kernel), stream, 0, words), 0);
            assert_eq!(cu!(cuStreamSynchronize(stream)), code);
            assert_eq!(cu!(cuMemAlloc_v2(&raw mut block, 8)), code);
            assert_eq!(cu!(cuDevicePrimaryCtxRelease_v2(0)), 0);
            assert_eq!(cu!(cuDevicePrimaryCtxRetain(&raw mut block, 0)), code);
        });
    }
    stops(
        s,
        "a_graph_of_an_unloaded_module_stops_the_test",
        "cuGraphLaunch: function",
        || {
            let (stream, basic, out) = (open(), module("basic"), pinned_word());
            let graph = store_graph(function(basic, c"store"), out, 9);
            assert_eq!(cu!(cuGraphLaunch(graph, stream)), 0);
            assert_eq!((cu!(cuModuleUnload(basic)), out.load(SeqCst)), (0, 9));
            cu!(cuGraphLaunch(graph, stream));
        },
    );
    stops(
        s,
        "a_call_in_a_host_function_stops_the_test",
        "from a host function",
        || {
            extern "C" fn query(stream: usize) {
                cu!(cuStreamQuery(stream));
            }
            let stream = open();
            assert_eq!(cu!(cuLaunchHostFunc(stream, query as *const (), stream)), 0);
            cu!(cuStreamSynchronize(stream));
        },
    );
    stops(
        s,
        "constructors_need_their_array",
        "by rising priority",
        || {
            let stream = open();
            launch(
                function(module("constructors"), c"nvptx$device$init"),
                stream,
                0,
                &[],
            );
            cu!(cuStreamSynchronize(stream));
        },
    );
    case(s, "the_instant_mode_runs_nothing", || {
        let (stream, trap) = (open(), function(module("trap"), c"trap"));
        assert_eq!(launch(trap, stream, 0, &[]), 0);
        assert_eq!(cu!(cuStreamSynchronize(stream)), 0);
    })
    .env("STAND_IN_CUDA_INSTANT", "1");
}
