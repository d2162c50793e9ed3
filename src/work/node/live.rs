//! The machine that crucible runs on, as a node to set up.

use std::env;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::apply::Node;
use super::journal::Journal;
use crate::compat;
use crate::machine::facts::Facts;
use crate::machine::{self, Host};

pub struct ThisMachine(pub Host);

impl Node for ThisMachine {
    fn host(&self) -> &Host {
        &self.0
    }

    fn run(&mut self, words: &[&str], journal: &Journal) -> Result<()> {
        let (name, arguments) = words.split_first().context("a step has no command")?;
        let program = self
            .0
            .program(name)
            .with_context(|| format!("there is no {name}: install it"))?;
        // One pipe for both streams keeps their lines in order.
        let (output, input) = io::pipe()?;
        let mut child = Command::new(program)
            .args(arguments)
            .env("DEBIAN_FRONTEND", "noninteractive")
            // Otherwise needrestart restarts services, a running segment's among them.
            .env("NEEDRESTART_SUSPEND", "1")
            .stdin(Stdio::null())
            .stdout(input.try_clone()?)
            .stderr(input)
            .spawn()
            .with_context(|| format!("cannot start {name}"))?;
        for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
            journal.tell(String::from_utf8_lossy(&line).trim_end());
        }
        let status = child.wait()?;
        ensure!(status.success(), "`{}` failed ({status})", words.join(" "));
        Ok(())
    }

    fn facts(&mut self, nvcc: Option<&str>) -> Facts {
        if let Some(nvcc) = nvcc {
            self.0.set_variable("NVCC", nvcc);
        }
        machine::gather(&self.0)
    }

    fn prober(&self, sms: &[u32]) -> Option<String> {
        let built = |list: &'static str| list.split(',').filter_map(compat::parse_sm);
        // Machine code runs on later minors of its major, and PTX on anything later.
        let has_kernels = |&sm: &u32| {
            built(env!("CRUCIBLE_BUILD_SM")).any(|own| own / 10 == sm / 10 && own <= sm)
                || built(env!("CRUCIBLE_BUILD_PTX")).any(|own| own <= sm)
        };
        let program = env::current_exe().ok()?.into_os_string().into_string().ok();
        program.filter(|_| sms.iter().all(has_kernels))
    }
}
