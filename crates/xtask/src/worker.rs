//! A second copy of this program, which runs a driver so that the driver's crash costs only one job.
//!
//! Requests and answers are MessagePack, on the worker's standard input and output.

use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A worker that takes longer over one request ends itself.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Worker {
    command: Command,
    running: Option<(Child, BufReader<ChildStdout>)>,
}

impl Worker {
    /// The process starts with the first request, and again after a crash.
    pub fn new(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Self { command, running: None }
    }

    pub fn ask<Answer: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<Answer> {
        let (mut process, mut answers) = match self.running.take() {
            Some(running) => running,
            None => {
                let mut process = self.command.spawn().context("cannot start the driver's process")?;
                let answers = process.stdout.take().context("no pipe from the driver")?;
                (process, BufReader::new(answers))
            }
        };
        let sent = process.stdin.as_mut().context("no pipe to the driver")?.write_all(&rmp_serde::to_vec(request)?);
        let Some(answer) =
            sent.ok().and_then(|()| rmp_serde::from_read::<_, Result<Answer, String>>(&mut answers).ok())
        else {
            drop(answers);
            return Err(anyhow!("the driver ended with {}", process.wait()?));
        };
        self.running = Some((process, answers));
        answer.map_err(|message| anyhow!(message))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes the worker's input, which ends it.
        let _ = self.running.take().map(|(mut process, _)| process.wait());
    }
}

/// This program, started by the loader of a Debian suite's tree so that it finds that tree's Mesa.
pub fn with_mesa(suite: &str, preload: Option<&Path>) -> Result<Command> {
    let root = crate::tools::home().join(suite);
    let libraries = root.join("usr/lib/x86_64-linux-gnu");
    ensure!(libraries.is_dir(), "Mesa is not in {}; `.ci/run radv` installs it", root.display());
    let mut command = Command::new(libraries.join("ld-linux-x86-64.so.2"));
    command
        .args(["--inhibit-cache", "--library-path"])
        .arg(libraries)
        .args(preload.into_iter().flat_map(|library| ["--preload".as_ref(), library]))
        .arg(std::env::current_exe()?);
    Ok(command)
}

/// The same, set up for RADV.
pub fn with_radv(suite: &str, preload: Option<&Path>, lanes: u32) -> Result<Command> {
    let (root, mut command) = (crate::tools::home().join(suite), with_mesa(suite, preload)?);
    command
        .env("VK_DRIVER_FILES", root.join("usr/share/vulkan/icd.d/radeon_icd.json"))
        .env("VK_LOADER_LAYERS_DISABLE", "~all~")
        .env("RADV_DEBUG", format!("nocache,nonggc,{}", std::env::var("RADV_DEBUG").unwrap_or_default()))
        .env("RADV_PERFTEST", if lanes == 32 { "cswave32,pswave32,gewave32" } else { "" });
    Ok(command)
}

/// The other end of a [`Worker`].
pub fn serve<Request: DeserializeOwned, Answer: Serialize>(
    mut answer: impl FnMut(Request) -> Result<Answer>,
) -> Result<()> {
    while let Ok(request) = rmp_serde::from_read(std::io::stdin().lock()) {
        let (_answering, answered) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            if answered.recv_timeout(TIMEOUT) == Err(RecvTimeoutError::Timeout) {
                eprintln!("the driver has not finished after {TIMEOUT:?}");
                std::process::abort();
            }
        });
        let mut output = std::io::stdout().lock();
        output.write_all(&rmp_serde::to_vec(&answer(request).map_err(|error| format!("{error:#}")))?)?;
        output.flush()?;
    }
    Ok(())
}
