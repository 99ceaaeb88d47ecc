use std::ffi::c_char;
use std::fmt;

use crate::Status;

/// The result of everything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. Its message names the op, the argument, what was expected and what came.
///
/// Nothing was written, unless the status is [`Status::LaunchFailure`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    status: Status,
    message: String,
}

impl Error {
    pub(crate) fn new(status: Status, message: String) -> Self {
        Self { status, message }
    }

    pub(crate) fn invalid(message: String) -> Self {
        Self::new(Status::InvalidProblem, message)
    }

    /// The kind of failure.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The buffer in which the library explains a failure.
pub(crate) struct Message([u8; 1024]);

impl Message {
    pub fn new() -> Self {
        Self([0; 1024])
    }

    pub fn buffer(&mut self) -> (*mut c_char, usize) {
        (self.0.as_mut_ptr().cast(), self.0.len())
    }

    pub fn into_error(self, code: i32) -> Error {
        let text = self.0.split(|&byte| byte == 0).next().unwrap_or_default();
        let status = Status::from_code(code).unwrap_or(Status::LaunchFailure);
        Error::new(status, String::from_utf8_lossy(text).into_owned())
    }
}
