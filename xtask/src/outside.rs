//! Runs R and Python.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// A folder under `target` for what the tools make.
pub fn scratch(name: &str) -> Result<PathBuf> {
    let folder = root().join("target/xtask").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

fn scripts() -> PathBuf {
    root().join("xtask/scripts")
}

/// Runs a command to its end, and returns what it printed.
pub fn output(command: &mut Command, input: &str) -> Result<String> {
    let name = command.get_program().display().to_string();
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child =
        child.with_context(|| format!("cannot run {name}; .ci/run shows what to install"))?;
    let mut stdin = child.stdin.take().context("no standard input")?;
    let done = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    })?;
    let printed = String::from_utf8(done.stdout)?;
    ensure!(done.status.success(), "{command:?} failed\n{printed}");
    Ok(printed)
}

/// The Python of a virtual environment that has the pinned packages.
fn python_environment() -> Result<Command> {
    let folder = scratch("python")?;
    let python = folder.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
    let (requirements, installed) =
        (scripts().join("requirements.txt"), folder.join("installed.txt"));
    if fs::read(&installed).ok() != Some(fs::read(&requirements)?) {
        output(Command::new("python3").args(["-m", "venv"]).arg(&folder), "")?;
        output(
            Command::new(&python)
                .args(["-m", "pip", "install", "--quiet", "-r"])
                .arg(&requirements),
            "",
        )?;
        // It pins old versions of pandas and scipy that it does not need.
        output(
            Command::new(&python).args([
                "-m",
                "pip",
                "install",
                "--quiet",
                "--no-deps",
                "irrCAC==0.4.4",
            ]),
            "",
        )?;
        fs::copy(&requirements, &installed)?;
    }
    Ok(Command::new(python))
}

/// An R that has mirt, which Debian does not package.
fn mirt_environment() -> Result<Command> {
    let folder = scratch("")?.canonicalize()?.join("mirt");
    if !folder.join("lib/R/library/mirt").exists() {
        let create = [
            "create",
            "--quiet",
            "--yes",
            "--channel",
            "conda-forge",
            "r-mirt=1.45.1",
            "r-jsonlite",
            "--prefix",
        ];
        output(Command::new("micromamba").args(create).arg(&folder), "")?;
    }
    Ok(Command::new(folder.join("bin/Rscript")))
}

/// A command that runs one of `xtask/scripts`.
pub fn script(name: &str) -> Result<Command> {
    let mut command = match name {
        "mirt.R" => mirt_environment()?,
        _ if name.ends_with(".py") => python_environment()?,
        _ => Command::new("Rscript"),
    };
    command.arg(scripts().join(name));
    Ok(command)
}

pub fn lint_scripts() -> Result<()> {
    for tool in [&["ruff", "format", "--check"][..], &["ruff", "check"], &["mypy"]] {
        print!(
            "{}",
            output(python_environment()?.current_dir(scripts()).arg("-m").args(tool).arg("."), "")?
        );
    }
    Ok(())
}
