//! What another crate must not write, since a later release could then break it.
//!
//! The structs that grow are made from their defaults:
//!
//! ```
//! let mut options = millrace::sys::millrace_resize_options::default();
//! options.antialias = 1;
//! assert_eq!(options.struct_size as usize, size_of_val(&options));
//! ```
//!
//! They have no literals, and their padding has no name:
//!
//! ```compile_fail,E0639
//! millrace::sys::millrace_minmax_options { struct_size: 4 };
//! ```
//!
//! ```compile_fail,E0639
//! millrace::sys::millrace_exec { threads: 1, ..Default::default() };
//! ```
//!
//! ```compile_fail,E0616
//! millrace::sys::millrace_resize_options::default().padding0;
//! ```
//!
//! The traits of dtypes are sealed:
//!
//! ```compile_fail,E0277
//! struct Mine;
//! impl millrace::ResizeDtypes for Mine {}
//! ```
//!
//! ```compile_fail,E0277
//! struct Mine;
//! impl millrace::ScanDefault for Mine { type Out = f32; }
//! ```
//!
//! ```compile_fail,E0277
//! struct Mine;
//! impl millrace::Admits<f32> for Mine {}
//! ```
//!
//! ```compile_fail,E0277
//! struct Mine;
//! impl millrace::Admits<Mine> for f32 {}
//! ```
//!
//! `select` has no default axis or index:
//!
//! ```compile_fail,E0061
//! let _ = millrace::select(&[1_u8, 2]);
//! ```
