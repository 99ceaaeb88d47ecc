//! Finds the library: `MILLRACE_LIBRARY`, then pkg-config, then a build of the bundled sources.

mod bundled;
mod prebuilt;
#[path = "../src/version.rs"]
mod version;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

type Result<T> = std::result::Result<T, String>;

/// Reads a variable, and has Cargo build again when it changes. An empty one counts as unset.
fn variable(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

/// The one folder in which the linker looks, which holds links to the libraries.
///
/// Cargo puts it on the loader's path for `cargo run` and `cargo test`, since it lies in the
/// target folder; and nothing else that lies beside a library can shadow the system's.
struct LinkFolder(PathBuf);

impl LinkFolder {
    fn new(path: PathBuf) -> Result<Self> {
        let _ = fs::remove_dir_all(&path); // absent on the first build
        fs::create_dir_all(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        println!("cargo::rustc-link-search=native={}", path.display());
        Ok(Self(path))
    }

    fn add(&self, library: &Path, name: &str) -> Result<()> {
        std::os::unix::fs::symlink(library, self.0.join(name))
            .map_err(|error| format!("cannot link to {}: {error}", library.display()))
    }
}

fn link() -> Result<()> {
    println!("cargo::rerun-if-changed=build");
    if variable("DOCS_RS").is_some() {
        return Ok(());
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo did not set OUT_DIR")?);
    let folder = LinkFolder::new(out.join("link"))?;

    if let Some(path) = variable("MILLRACE_LIBRARY") {
        return prebuilt::link(&path, &folder).map_err(|cause| {
            format!(
                "MILLRACE_LIBRARY: {cause}.\nSet it to the absolute path of libmillrace.so {} or \
                 later, or unset it to use pkg-config or the bundled sources.",
                version::MILLRACE_VERSION
            )
        });
    }
    let not_installed = match prebuilt::ask_pkg_config() {
        Ok(path) => {
            return prebuilt::link(&path, &folder).map_err(|cause| {
                format!("pkg-config: {cause}.\nInstall Millrace again, or set MILLRACE_LIBRARY.")
            });
        }
        Err(cause) => cause,
    };
    bundled::build_and_link(&out.join("cmake"), &folder).map_err(|cause| {
        format!(
            "The Millrace library was not found, and could not be built.\n\
             - MILLRACE_LIBRARY is not set. Set it to the absolute path of libmillrace.so.\n\
             - pkg-config {not_installed}. Add the folder of millrace.pc to PKG_CONFIG_PATH.\n\
             - The bundled sources need CMake 3.25 and a C++20 compiler: {cause}"
        )
    })
}

fn main() -> ExitCode {
    match link() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
