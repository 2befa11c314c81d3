//! The public proto files, as gRPC's reflection sends them.

pub struct File {
    pub name: &'static str,
    pub imports: &'static [&'static str],
    /// The full names of the file's services and messages.
    pub symbols: &'static [&'static str],
    /// An encoded `FileDescriptorProto`.
    pub descriptor: &'static [u8],
}

pub static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
