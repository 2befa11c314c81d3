//! Compiles the proto files with `protox`, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use protox::prost_reflect::{DescriptorPool, FileDescriptor, prost::Message};

const PROTO_ROOT: &str = "../../proto";
const PEER: &str = "guildhall/peer/peer.proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={PROTO_ROOT}");
    let mut files = Vec::new();
    for entry in fs::read_dir(format!("{PROTO_ROOT}/guildhall/v1"))? {
        files.push(format!("guildhall/v1/{}", entry?.file_name().display()));
    }
    files.sort();
    files.extend(["grpc/health.proto", "grpc/reflection.proto", PEER].map(String::from));

    let descriptors = PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin");
    let mut compiler = protox::Compiler::new([PROTO_ROOT])?;
    compiler.include_source_info(true).include_imports(true).open_files(&files)?;
    fs::write(&descriptors, compiler.encode_file_descriptor_set())?;

    fs::write(descriptors.with_file_name("files.rs"), describe(&compiler.descriptor_pool()))?;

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

/// The source of `reflection::FILES`.
fn describe(pool: &DescriptorPool) -> String {
    let describe = |file: FileDescriptor| {
        let mut descriptor = file.file_descriptor_proto().clone();
        descriptor.source_code_info = None;
        let mut symbols = Vec::from_iter(file.services().map(|item| item.full_name().to_owned()));
        symbols.extend(file.messages().map(|item| item.full_name().to_owned()));
        format!(
            "File {{ name: {:?}, imports: &{:?}, symbols: &{symbols:?}, descriptor: b\"{}\" }},",
            file.name(),
            descriptor.dependency,
            descriptor.encode_to_vec().escape_ascii(),
        )
    };
    format!(
        "&[{}]",
        String::from_iter(pool.files().filter(|file| file.name() != PEER).map(describe))
    )
}
