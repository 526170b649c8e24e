//! An image's code on a stack of its own, so that it can wait, or be abandoned after a trap.

use std::ops::Range;

use corosensei::{Coroutine, Yielder};

use crate::abi::{Item, Position, Request};
use crate::crash;
use crate::stacks::Stack;

pub struct Fibre(Coroutine<u64, Question, (), Stack>);

/// Why a fibre has paused.
#[derive(Clone, Copy)]
pub struct Question {
    pub request: Request,
    pub position: Position,
}

/// The image sees only the first field.
#[repr(C)]
struct Asker<'a> {
    item: Item,
    yielder: &'a Yielder<u64, Question>,
}

impl Fibre {
    /// No other live fibre may have this stack.
    pub fn new(
        stack: Stack,
        position: Position,
        lane: u32,
        entry: impl FnOnce(*mut Item) + 'static,
    ) -> Self {
        Self(Coroutine::with_stack(stack, move |yielder, _| {
            let item = Item {
                position,
                lane_or_idle: lane.into(),
                ask,
                width: 1,
                axis: 0,
            };
            let mut asker = Asker { item, yielder };
            let item = (&raw mut asker).cast::<Item>();
            crash::note_item(item);
            entry(item);
        }))
    }

    /// Answers the last question and runs on to the next. `None` once the code has returned.
    pub fn resume(&mut self, answer: u64) -> Option<Question> {
        let question = self.0.resume(answer).as_yield();
        crash::note_item(std::ptr::null());
        question
    }
}

impl Drop for Fibre {
    fn drop(&mut self) {
        // SAFETY: the stack holds C frames and ours above, none of which owns anything.
        unsafe { self.0.force_reset() }
    }
}

unsafe extern "C" fn ask(item: *mut Item, request: *const Request) -> u64 {
    // SAFETY: the image passes back the item that it was given, and a request on its stack.
    let (yielder, position, request) =
        unsafe { ((*item.cast::<Asker>()).yielder, (*item).position, *request) };
    let answer = yielder.suspend(Question { request, position });
    crash::note_item(item);
    answer
}

/// Where a paused fibre is: its return addresses within the image, the outermost first.
///
/// # Safety
/// The fibre that made the request has not been resumed or dropped since.
pub unsafe fn call_path(request: &Request, image: &Range<usize>, path: &mut Vec<usize>) {
    path.clear();
    // SAFETY: the stack is untouched, and every function of an image keeps a frame pointer.
    unsafe {
        let mut frame = *request.frame;
        while image.contains(&frame.return_address) {
            path.push(frame.return_address);
            frame = *frame.caller;
        }
    }
    path.reverse();
}
