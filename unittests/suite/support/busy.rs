//! A device that never idles.

use std::thread::JoinHandle;

use unittests::prelude::*;

/// Until it is dropped, a thread keeps one queue of the device supplied with short kernels.
pub struct Busy {
    stop: Latch,
    thread: Option<JoinHandle<()>>,
}

impl Busy {
    pub fn on(d: Device) -> Self {
        let (stop, started) = (Latch::default(), Latch::default());
        let (stopped, start) = (stop.clone(), started.clone());
        let thread = std::thread::spawn(move || {
            let (program, queue) = (d.program("model"), d.queue());
            let words = d.zeroed(OL_ALLOC_TYPE_DEVICE, 16);
            let arguments = args![words.ptr(), words.at(8).ptr(), 0u64, 20u32].to_vec();
            let round = || {
                (0..4)
                    .for_each(|_| d.launch(&queue, program.kernel("blend"), Grid::ONE, &arguments));
                queue.event()
            };
            let mut earlier = round();
            start.raise();
            // One round is always queued behind the one that is awaited.
            while !stopped.is_raised() {
                std::mem::replace(&mut earlier, round()).sync();
            }
            queue.sync();
        });
        started.wait();
        let thread = Some(thread);
        Self { stop, thread }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.stop.raise();
        let ending = self.thread.take().unwrap().join();
        assert!(ending.is_ok() || std::thread::panicking());
    }
}
