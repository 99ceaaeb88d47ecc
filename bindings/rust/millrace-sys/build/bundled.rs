//! Builds the repository's sources, and links them statically so that the program starts anywhere.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{LinkFolder, Result, variable};

const SOURCES: [&str; 4] = ["CMakeLists.txt", "cmake", "generated", "kernels"];
const OLDEST_TOOLKIT: u32 = 13;

pub fn build_and_link(build: &Path, folder: &LinkFolder) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    for name in SOURCES {
        let source = root.join(name);
        if !source.exists() {
            return Err("this copy of the crate lacks them; depend on the git repository".into());
        }
        println!("cargo::rerun-if-changed={}", source.display());
    }

    let nvcc = choose_nvcc()?;
    let mut configure = Command::new("cmake");
    configure
        .arg("-S")
        .arg(&root)
        .arg("-B")
        .arg(build)
        .arg("-DMILLRACE_STATIC=ON");
    configure.arg(format!("-DMILLRACE_CUDA={}", nvcc.is_some()));
    if let Some(nvcc) = &nvcc {
        configure.env("CUDACXX", nvcc);
    }
    if let Some(architectures) = variable("CUDAARCHS") {
        configure.arg(format!(
            "-DCMAKE_CUDA_ARCHITECTURES={}",
            architectures.display()
        ));
    }
    // A machine may have Ninja and no Make. A folder that is configured keeps its generator.
    if run(Command::new("ninja").arg("--version")).is_ok() {
        configure.env("CMAKE_GENERATOR", "Ninja");
    }
    // Cargo keeps the folder when the sources move to a new checkout, which CMake's cache refuses.
    run(&mut configure).or_else(|_| run(configure.arg("--fresh")))?;
    let jobs = env::var("NUM_JOBS").unwrap_or_else(|_| "1".to_owned());
    let target = ["--target", "millrace_static", "--parallel", &jobs];
    run(Command::new("cmake").arg("--build").arg(build).args(target))?;

    link_archive(&build.join("libmillrace.a"), "millrace", folder)?;
    if nvcc.is_some() {
        link_archive(
            &cached(build, "CUDA_cudart_static_LIBRARY")?,
            "cudart_static",
            folder,
        )?;
    }
    // The compiler's own C++ library may be newer than the one that the system loads.
    let compiler = cached(build, "CMAKE_CXX_COMPILER")?;
    let archive = run(Command::new(compiler).arg("-print-file-name=libstdc++.a"))?;
    match Path::new(archive.trim()) {
        archive if archive.is_absolute() => link_archive(archive, "stdc++", folder)?,
        _ => println!("cargo::rustc-link-lib=dylib=stdc++"),
    }
    Ok(())
}

/// `MILLRACE_CUDA` is ON to demand the CUDA path, OFF to leave it out, or unset to take what there is.
fn choose_nvcc() -> Result<Option<PathBuf>> {
    let setting = variable("MILLRACE_CUDA").map(|value| value.display().to_string());
    let missing = format!("no nvcc of CUDA {OLDEST_TOOLKIT} or later is in CUDACXX or on PATH");
    match setting.as_deref() {
        Some("OFF") => Ok(None),
        Some("ON") => find_nvcc()
            .map(Some)
            .ok_or(format!("MILLRACE_CUDA is ON, but {missing}")),
        Some(other) => Err(format!("MILLRACE_CUDA must be ON or OFF, got {other}")),
        None => Ok(find_nvcc().or_else(|| {
            println!("cargo::warning=Building Millrace for the CPU only: {missing}");
            None
        })),
    }
}

fn find_nvcc() -> Option<PathBuf> {
    let major_version = |nvcc: &Path| {
        let text = run(Command::new(nvcc).arg("--version")).ok()?;
        text.split_once("release ")?
            .1
            .split_once('.')?
            .0
            .parse::<u32>()
            .ok()
    };
    let candidates = match variable("CUDACXX") {
        Some(nvcc) => vec![nvcc],
        None => vec!["nvcc".into(), "/usr/local/cuda/bin/nvcc".into()],
    };
    candidates
        .into_iter()
        .find(|nvcc| major_version(nvcc) >= Some(OLDEST_TOOLKIT))
}

fn link_archive(archive: &Path, name: &str, folder: &LinkFolder) -> Result<()> {
    folder.add(archive, &format!("lib{name}.a"))?;
    println!("cargo::rustc-link-lib=static:-bundle={name}");
    Ok(())
}

/// A path that CMake found.
fn cached(build: &Path, name: &str) -> Result<PathBuf> {
    let cache = fs::read_to_string(build.join("CMakeCache.txt")).unwrap_or_default();
    cache
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.split_once('='))
        .map(|(_, path)| path.into())
        .ok_or(format!("CMake did not find {name}"))
}

/// Returns what the command printed.
fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .map_err(|error| format!("cannot run {program}: {error}"))?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{program} failed:\n{printed}{errors}"));
    }
    Ok(printed)
}
