//! Compiles the proto files with `protox`, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

const PROTO_ROOT: &str = "../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={PROTO_ROOT}");
    let mut files = Vec::new();
    for entry in fs::read_dir(format!("{PROTO_ROOT}/guildhall/v1"))? {
        files.push(format!("guildhall/v1/{}", entry?.file_name().display()));
    }
    files.sort();
    files.push("guildhall/peer/peer.proto".into());

    let descriptors = PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin");
    let mut compiler = protox::Compiler::new([PROTO_ROOT])?;
    compiler.include_source_info(true).include_imports(true).open_files(&files)?;
    fs::write(&descriptors, compiler.encode_file_descriptor_set())?;

    let mut messages = connectrpc_build::CodeGenConfig::default();
    messages.preserve_unknown_fields = false;
    messages.unboxed_oneof_fields = vec![".".into()];
    connectrpc_build::Config::new()
        .buffa_config(messages)
        .generate_json(true)
        .emit_rerun_directives(false)
        .descriptor_set(descriptors)
        .files(&files)
        .include_file("_connectrpc.rs")
        .compile()?;
    Ok(())
}
