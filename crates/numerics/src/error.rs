//! The one error type. Its variants say what a caller can do about a failure; the message names the cause.

/// Why a request was refused or did not finish.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter or the content of a file makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A vertex, edge, column or observable of that name does not exist.
    #[error("{0}")]
    Unknown(String),
    /// The request is past a limit or does not fit in memory.
    #[error("{0}")]
    TooLarge(String),
    /// A file could not be read or written.
    #[error("{0}")]
    Io(String),
    /// The [`Stop`](crate::Stop) flag was raised.
    #[error("stopped before the work was done")]
    Stopped,
}

/// A value, or the reason why there is none.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The same error, with the file, line or option that it concerns in front.
    #[must_use]
    pub fn within(mut self, place: impl std::fmt::Display) -> Self {
        if let Self::Invalid(text) | Self::Unknown(text) | Self::TooLarge(text) | Self::Io(text) = &mut self {
            *text = format!("{place}: {text}");
        }
        self
    }
}

/// An [`Error::Invalid`] with a formatted message.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)+) => { $crate::Error::Invalid(format!($($message)+)) };
}

/// Returns an [`Error::Invalid`] unless the condition holds. Write it so that NaN fails it.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::invalid!($($message)+));
        }
    }};
}
