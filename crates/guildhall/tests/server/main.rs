//! Tests of the real binary, from outside: stock HTTP and WebSocket clients, the SDK and the CLI.

mod accounts;
mod bad_input;
mod callers;
mod cli;
mod cluster;
mod docs;
mod friends;
mod harness;
mod identity;
mod presence;
mod sdk;
mod stream;
mod topics;
