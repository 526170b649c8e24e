//! Choosing the way for a copy on a queue. It is a pure function of the two sides and the shape.

/// Below this, staging registered memory is faster than waiting for the device to read it.
const SMALLEST_DIRECT_UPLOAD: usize = 128 << 10;
/// The most that a busy queue holds of sources that it has not copied yet.
pub const MOST_STAGED: usize = 64 << 20;

/// One side, as the queue's device sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// Device or managed memory of a GPU of the queue's platform.
    Gpu,
    /// Memory that the queue's platform knows, and that lies on the host.
    Host,
    /// Memory that only another platform knows.
    Foreign,
    /// The application's own.
    Pageable,
    /// The same, but pinned for the queue's device.
    Pinned,
}

#[derive(Clone, Copy)]
pub struct Facts {
    pub bytes: usize,
    pub is_linear: bool,
    /// Some byte is both read and written.
    pub overlaps: bool,
    /// The queue's device is the host's cores.
    pub runs_on_host: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// One command in the stream.
    Stream,
    /// A worker copies, in the queue's order.
    Worker,
    /// One command on the pinned pages, which the caller waits for.
    Direct,
    /// The caller copies the source into staging buffers, and the queue copies from those.
    Upload,
    /// The queue copies into staging buffers, and the caller copies out of those.
    Download,
    /// The caller waits for the queue, and then copies by itself.
    Caller,
}

/// `is_idle` is asked only where the answer matters.
pub fn plan(to: Location, from: Location, facts: Facts, is_idle: impl Fn() -> bool) -> Route {
    use Location::*;
    let is_plain = !facts.overlaps;
    match (to, from) {
        (Gpu, Gpu | Host) | (Host, Gpu) if is_plain => Route::Stream,
        (Host, Host) if is_plain && facts.runs_on_host && facts.is_linear => Route::Stream,
        (Gpu | Host | Foreign, Gpu | Host | Foreign) => Route::Worker,
        // Pinned pages come in runs that no one copy may cross, so rows are staged instead.
        (Gpu, Pinned) if facts.is_linear && facts.bytes >= SMALLEST_DIRECT_UPLOAD => Route::Direct,
        (Pinned, Gpu) if facts.is_linear => Route::Direct,
        (Gpu, Pageable | Pinned) => Route::Upload,
        (Pageable | Pinned, Gpu) => Route::Download,
        // A source is copied aside rather than keep its caller waiting.
        (Host | Foreign, Pageable) if facts.bytes <= MOST_STAGED && !is_idle() => Route::Upload,
        _ => Route::Caller,
    }
}

#[cfg(test)]
mod tests {
    use super::Location::*;
    use super::*;

    const ALL: [Location; 5] = [Gpu, Host, Foreign, Pageable, Pinned];
    const PLAIN: Facts = Facts {
        bytes: 1 << 20,
        is_linear: true,
        overlaps: false,
        runs_on_host: false,
    };

    fn every_case() -> impl Iterator<Item = (Location, Location, Facts, bool)> {
        let sides = ALL.into_iter().flat_map(|to| ALL.map(|from| (to, from)));
        sides.flat_map(|(to, from)| {
            (0..32).map(move |bits| {
                let bit = |number: u32| bits >> number & 1 == 1;
                let facts = Facts {
                    bytes: if bit(0) { 8 } else { 1 << 30 },
                    is_linear: bit(1),
                    overlaps: bit(2),
                    runs_on_host: bit(3),
                };
                (to, from, facts, bit(4))
            })
        })
    }

    #[test]
    fn the_applications_memory_is_never_left_to_queued_work() {
        for (to, from, facts, is_idle) in every_case() {
            let is_own = |side| matches!(side, Pageable | Pinned);
            let is_queued = matches!(
                plan(to, from, facts, || is_idle),
                Route::Stream | Route::Worker
            );
            assert_eq!(is_queued, !is_own(to) && !is_own(from), "{to:?} {from:?}");
        }
    }

    #[test]
    fn a_stream_gets_no_overlap_and_nothing_foreign() {
        for (to, from, facts, is_idle) in every_case() {
            if plan(to, from, facts, || is_idle) == Route::Stream {
                assert!(!facts.overlaps && to != Foreign && from != Foreign);
                assert!(to == Gpu || from == Gpu || facts.runs_on_host);
            }
        }
    }

    #[test]
    fn pinned_pages_are_used_where_that_is_faster() {
        let route = |to, from, facts| plan(to, from, facts, || unreachable!());
        assert_eq!(route(Gpu, Pinned, PLAIN), Route::Direct);
        assert_eq!(
            route(Gpu, Pinned, Facts { bytes: 64, ..PLAIN }),
            Route::Upload
        );
        assert_eq!(
            route(Pinned, Gpu, Facts { bytes: 64, ..PLAIN }),
            Route::Direct
        );
        let is_linear = false;
        assert_eq!(
            route(Pinned, Gpu, Facts { is_linear, ..PLAIN }),
            Route::Download
        );
    }

    #[test]
    fn a_busy_queue_takes_a_copy_of_a_source_up_to_a_bound() {
        let bytes = MOST_STAGED + 1;
        assert_eq!(plan(Host, Pageable, PLAIN, || false), Route::Upload);
        assert_eq!(plan(Host, Pageable, PLAIN, || true), Route::Caller);
        assert_eq!(
            plan(Host, Pageable, Facts { bytes, ..PLAIN }, || false),
            Route::Caller
        );
    }
}
