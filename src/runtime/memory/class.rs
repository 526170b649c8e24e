//! Size classes: eight to each doubling, so that rounding wastes at most an eighth.

pub const ALIGNMENT: usize = 256;
/// GPU drivers round to this themselves.
const LARGEST_STEP: usize = 2 << 20;
/// Blocks up to this size always share spans, as they share a pool in LLVM's library.
pub const LARGEST_SMALL: usize = 8 << 10;
/// Blocks up to this size may share a span; a larger one has its own.
const LARGEST_SHARED: usize = 256 << 10;
const FIRST_SHARED_SPAN: usize = 64 << 10;

pub const SHARED_CLASSES: usize = Class::of(LARGEST_SHARED).index + 1;

#[derive(Clone, Copy)]
pub struct Class {
    pub size: usize,
    index: usize,
}

impl Class {
    /// `size` is at most `isize::MAX`.
    #[inline]
    pub const fn of(size: usize) -> Self {
        let step = match size.next_power_of_two() / 16 {
            ..ALIGNMENT => ALIGNMENT,
            LARGEST_STEP.. => LARGEST_STEP,
            step => step,
        };
        let steps = (size + step - 1) >> step.ilog2();
        Self {
            size: steps * step,
            index: 8 * (step / ALIGNMENT).ilog2() as usize + steps,
        }
    }

    /// Its place among the classes whose blocks may share spans.
    #[inline]
    pub fn bin(self) -> Option<usize> {
        (self.index < SHARED_CLASSES).then_some(self.index)
    }

    /// Spans start small, since pinning costs time by the byte, and grow with use.
    pub fn blocks_per_span(self, spans_so_far: usize) -> usize {
        let bytes = (FIRST_SHARED_SPAN << (2 * spans_so_far.min(3))).min(LARGEST_STEP);
        (bytes / self.size).max(1)
    }

    /// The largest unshared span that may serve it.
    pub fn largest_fit(self) -> usize {
        self.size + self.size / 4
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes() -> impl Iterator<Item = usize> {
        let around = |power: u32| (0..=16).map(move |part| (1usize << power) / 16 * (16 + part));
        let edges = (4..40).flat_map(around);
        edges.flat_map(|size| [size - 1, size, size + 1])
    }

    #[test]
    fn a_class_is_aligned_and_wastes_at_most_an_eighth() {
        for size in sizes() {
            let class = Class::of(size).size;
            assert!(class >= size && class.is_multiple_of(ALIGNMENT), "{size}");
            assert!(class - size < (size / 8).max(ALIGNMENT), "{size}");
        }
    }

    #[test]
    fn each_bin_has_one_size_and_its_spans_stay_within_a_driver_page() {
        let mut by_bin = [None; SHARED_CLASSES];
        for class in (1..=LARGEST_SHARED).map(Class::of) {
            let known = by_bin[class.bin().unwrap()].get_or_insert(class.size);
            assert_eq!(*known, class.size);
            assert!(class.blocks_per_span(9) * class.size <= LARGEST_STEP);
        }
        assert_eq!(Class::of(LARGEST_SHARED + 1).bin(), None);
    }
}
