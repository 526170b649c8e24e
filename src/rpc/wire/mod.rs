//! The protocol: where things lie in the shared buffer, and how a port passes between client and server.

mod affinity;
#[expect(unsafe_code, reason = "it shares memory with a device")]
mod buffer;
mod channel;
mod layout;
pub mod opcode;
mod port;
mod strings;

pub use affinity::Thread;
pub use channel::Channel;
pub use layout::Layout;
pub use port::{Fault, OpenPort, Outcome, PerLane, Port, SLOT_BYTES, later};
pub use strings::{MAX_STRING, Strings};
