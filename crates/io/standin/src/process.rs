//! A running program, and its three pipes. Nothing that it does can make acnet wait past the limit.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;

use crate::Options;
use crate::family::{Group, cause_of_death};
use crate::log::Log;
use crate::patience::{Patience, wait_for};

const LONGEST_LINE: usize = 16 * 1024;
/// For a program to end by itself once its input has, and to write such things as its coverage.
const GRACE: Duration = Duration::from_millis(500);

pub(crate) struct Process {
    group: Group,
    input: Option<ChildStdin>,
    output: ChildStdout,
    pub(crate) log: Log,
    /// What it has written is at `unread`.
    buffer: Box<[u8]>,
    unread: std::ops::Range<usize>,
}

impl Process {
    pub(crate) fn start(command: &mut Command, options: &Options) -> io::Result<Process> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (group, mut child) = Group::spawn(command, options.acnet_folder.is_none())?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((input, output), log) = pipes.expect("all three are piped");
        rustix::io::ioctl_fionbio(&input, true)?;
        let (log, buffer) = (Log::of(log.into(), options.shows_log)?, vec![0; LONGEST_LINE].into());
        Ok(Process { group, input: Some(input), output, log, buffer, unread: 0..0 })
    }

    /// Writes `text`. If `listens`, it hands `take` each line that comes, until that returns false.
    /// The error is the cause of a breakdown.
    pub(crate) fn exchange(
        &mut self,
        mut text: &[u8],
        mut patience: Patience,
        mut listens: bool,
        mut take: impl FnMut(&str) -> Result<bool, String>,
    ) -> Result<(), String> {
        loop {
            if !text.is_empty() {
                text = &text[self.write(text)?..];
            }
            while listens && let Some(line) = self.next_line() {
                listens = take(&String::from_utf8_lossy(line))?;
            }
            if text.is_empty() && !listens {
                return Ok(());
            }
            let [has_output, has_log, has_room] = wait_for([
                (listens.then(|| self.output.as_fd()), PollFlags::IN),
                (self.log.fd(), PollFlags::IN),
                (self.input.as_ref().filter(|_| !text.is_empty()).map(AsFd::as_fd), PollFlags::OUT),
            ]);
            if has_log {
                self.log.read();
            }
            if has_output {
                self.read()?;
            } else if !has_room && self.group.has_ended() {
                // Something that it has started holds its pipes open.
                return Err(cause_of_death(self.group.end()));
            }
            patience.has_run_out().map_or(Ok(()), Err)?;
        }
    }

    fn write(&mut self, text: &[u8]) -> Result<usize, String> {
        match self.input.as_mut().map(|input| input.write(text)) {
            Some(Ok(written)) => Ok(written),
            Some(Err(error)) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                Ok(0)
            }
            // What it wrote before it went is still to be read, and the end of that will tell.
            _ => {
                self.input = None;
                Ok(text.len())
            }
        }
    }

    fn next_line(&mut self) -> Option<&[u8]> {
        let start = self.unread.start;
        let length = self.buffer[self.unread.clone()].iter().position(|&byte| byte == b'\n')?;
        self.unread.start += length + 1;
        Some(&self.buffer[start..start + length])
    }

    fn read(&mut self) -> Result<(), String> {
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        if self.unread.end == LONGEST_LINE {
            return Err(format!("it talks nonsense: a line of over {LONGEST_LINE} bytes"));
        }
        match self.output.read(&mut self.buffer[self.unread.end..]) {
            Ok(0) if self.ends_by_itself() => Err(cause_of_death(self.group.end())),
            Ok(0) => Err("it closed its standard output".to_owned()),
            read => {
                self.unread.end += read.unwrap_or(0);
                Ok(())
            }
        }
    }

    fn ends_by_itself(&mut self) -> bool {
        let deadline = Instant::now() + GRACE;
        while !self.group.has_ended() && Instant::now() < deadline {
            // The log closes as it ends, a moment before that can be seen.
            match self.log.fd() {
                Some(log) => drop(wait_for([(Some(log), PollFlags::IN)])),
                None => std::thread::sleep(Duration::from_micros(100)),
            }
            self.log.read();
        }
        self.group.has_ended()
    }

    /// Ends its input, which ends its run.
    pub(crate) fn dismiss(mut self) {
        self.input = None;
        self.ends_by_itself();
    }
}
