//! The examples that verify identity tokens, running as a game's server would.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use super::{Http, Process, ROOT};

pub struct Example(Process);

impl Example {
    /// In JavaScript and in Python.
    pub fn both(server: &Http, game: &str) -> [Self; 2] {
        let python = format!("{ROOT}/target/tools/python/bin/python");
        [("node", "verify.mjs"), (&python, "verify.py")].map(|(program, script)| {
            let mut command = Command::new(program);
            command.current_dir(format!("{ROOT}/examples/verify-token")).env("no_proxy", "*");
            command
                .args([script, &server.url(), game])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped());
            Self(Process(command.spawn().expect("scripts/test installs Node and Python")))
        })
    }

    /// The player, unless the token is refused.
    pub fn verify(&mut self, token: &str) -> Option<String> {
        let Process(child) = &mut self.0;
        let mut line = String::new();
        writeln!(child.stdin.as_mut().unwrap(), "{token}").unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let player = line.trim().strip_prefix("player ");
        assert!(player.is_some() || line.starts_with("refused: "), "{line}");
        player.map(String::from)
    }
}
