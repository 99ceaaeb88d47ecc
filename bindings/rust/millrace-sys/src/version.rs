// Generated from spec/ by `./run generate`. Do not edit.

/// The release that these declarations describe.
pub const MILLRACE_VERSION: &str = "0.1.0";
/// They need a library whose `millrace_abi_version` is at least this.
pub const MILLRACE_ABI_VERSION: i32 = 1;
