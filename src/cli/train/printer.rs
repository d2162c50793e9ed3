//! A run's lines and its progress bar, written by a thread of their own. A reader that has stalled,
//! such as a pager or a dead ssh connection, would otherwise keep a signal from saving the state.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

/// How often the bar's clock moves, and how long a stopped run waits for its last lines.
const TICK: Duration = Duration::from_millis(200);
const BAR: &str = "{bar:24} {pos}/{len} generations, {elapsed} so far";

enum Message {
    Data(String),
    Note(String),
    Advance,
}

pub struct Printer {
    messages: Sender<Message>,
    /// Disconnects when every message is written.
    drained: Receiver<()>,
}

impl Printer {
    /// The bar is drawn only if stderr is a terminal.
    pub fn start(generations: u32) -> Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let (draining, drained) = mpsc::channel();
        let style = ProgressStyle::with_template(BAR)?;
        let bar = ProgressBar::new(generations.into()).with_style(style);
        let print = move || {
            loop {
                match inbox.recv_timeout(TICK) {
                    Ok(Message::Data(line)) => bar.suspend(|| say!("{line}")),
                    Ok(Message::Note(line)) => bar.suspend(|| note!("{line}")),
                    Ok(Message::Advance) => bar.inc(1),
                    Err(RecvTimeoutError::Timeout) => bar.tick(),
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            bar.finish_and_clear();
            drop(draining);
        };
        thread::Builder::new()
            .spawn(print)
            .context("cannot start a thread")?;
        Ok(Self { messages, drained })
    }

    pub fn say(&self, line: String) {
        self.send(Message::Data(line));
    }

    pub fn note(&self, line: String) {
        self.send(Message::Note(line));
    }

    /// Counts one more generation.
    pub fn advance(&self) {
        self.send(Message::Advance);
    }

    fn send(&self, message: Message) {
        // Only a panic ends the thread early, and that has been reported.
        let _ = self.messages.send(message);
    }

    /// Waits until every line is written, but no longer than a tick once `stop` is raised.
    pub fn finish(self, stop: &AtomicBool) {
        drop(self.messages);
        while self.drained.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout)
            && !stop.load(Ordering::Relaxed)
        {}
    }
}
