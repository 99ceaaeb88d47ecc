use crate::sys;

/// Other crates cannot name it, and so cannot implement a trait that requires it.
pub trait Sealed {}

/// A type that a tensor may hold.
///
/// Arrays such as `[f32; 2]` (a complex number) and `[u8; 4]` (a pixel) are for the ops that only
/// move elements. Every element is plain data, for which all-zero bytes are a value.
pub trait Element: Sealed + Copy + Send + Sync + 'static {
    /// How the C ABI spells it.
    const DTYPE: sys::millrace_dtype;
}

/// Stands for the dtype of an optional tensor that is not given.
#[derive(Clone, Copy, Debug)]
pub enum Absent {}

impl Sealed for Absent {}

/// Holds optional tensors that share a dtype to the first one that is given.
#[diagnostic::on_unimplemented(message = "this tensor must hold `{Self}`, not `{T}`")]
pub trait Admits<T: Element>: Sealed {}

impl<T: Element> Admits<T> for Absent {}
impl<T: Element> Admits<T> for T {}
