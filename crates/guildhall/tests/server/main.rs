//! Tests of the real binary, from outside: stock HTTP and WebSocket clients, the SDK and the CLI.

mod accounts;
mod bad_input;
mod browsers;
mod callers;
mod chat;
mod cli;
mod cluster;
mod docs;
mod friends;
mod harness;
mod identity;
mod inbox;
mod limits;
mod operators;
mod presence;
mod promotions;
mod safety;
mod sdk;
mod social;
mod stream;
mod teams;
mod topics;
