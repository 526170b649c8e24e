/// Why an image cannot be used. Each message names the cause and the values.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The image is cut short or contradicts itself.
    #[error("the image is damaged: {0}")]
    Damaged(String),
    /// The image is sound, but of a kind or version that cannot be loaded.
    #[error("{0}")]
    Unsupported(String),
    /// The image holds no code that this device can run.
    #[error("the image is built for {image}, but the device is {device}")]
    WrongTarget { image: String, device: String },
    /// Nothing is known to be wrong with the image.
    #[error("there is not enough memory for the image's {0} bytes of code")]
    OutOfMemory(u64),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn damaged(cause: impl Into<String>) -> Self {
        Self::Damaged(cause.into())
    }

    pub(crate) fn wrong_target(
        offered: impl IntoIterator<Item: ToString>,
        device: impl Into<String>,
    ) -> Self {
        // More than any toolkit has targets; a damaged image must not make the message endless.
        const MAX_NAMED: usize = 64;
        let names = offered.into_iter().take(MAX_NAMED);
        let names = Vec::from_iter(names.map(|name| name.to_string()));
        Self::WrongTarget {
            image: match names[..] {
                [] => "no device".into(),
                _ => names.join(", "),
            },
            device: device.into(),
        }
    }
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// The `size` bytes at `offset`, or an error that says how far `what` reaches.
pub(crate) fn part<'a>(bytes: &'a [u8], offset: u64, size: u64, what: &str) -> Result<&'a [u8]> {
    let end = u128::from(offset) + u128::from(size);
    if end > bytes.len() as u128 {
        let available = bytes.len();
        return Err(Error::Damaged(format!(
            "{what} ends at byte {end}, but there are only {available}"
        )));
    }
    Ok(&bytes[offset as usize..end as usize])
}

/// An empty vector with room for `size` bytes of code.
pub(crate) fn room_for(size: u64) -> Result<Vec<u8>> {
    let mut room = Vec::new();
    match room.try_reserve_exact(size as usize) {
        Ok(()) => Ok(room),
        Err(_) => Err(Error::OutOfMemory(size)),
    }
}

pub(crate) fn copy_of(code: &[u8]) -> Result<Vec<u8>> {
    let mut copy = room_for(code.len() as u64)?;
    copy.extend_from_slice(code);
    Ok(copy)
}
