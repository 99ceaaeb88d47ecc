//! The crate as a user meets it. The kernels' own tests are in C++ and Python.

#[macro_use]
mod devices;

mod arrays;
mod cuda;
mod errors;
mod ops;
mod sizing;
mod views;

#[test]
fn the_crate_has_the_version_of_the_spec() {
    assert_eq!(env!("CARGO_PKG_VERSION"), millrace::sys::MILLRACE_VERSION);
    assert_eq!(millrace::version(), millrace::sys::MILLRACE_VERSION);
}

#[test]
fn everything_can_cross_threads() {
    fn check<T: Send + Sync>() {}
    check::<millrace::Context>();
    check::<millrace::Error>();
    check::<millrace::Tensor<f32>>();
    check::<millrace::View<'_, f32>>();
    check::<millrace::ViewMut<'_, f32>>();
}
