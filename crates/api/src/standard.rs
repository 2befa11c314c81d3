//! gRPC's own services, health and reflection. They need no credentials, and tell only what
//! `/readyz` and the proto files do.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use connectrpc::{
    CodecFormat, EncodedResponse, EncodedStream, Response, dispatcher::RequestStream,
};
use futures::{StreamExt, stream};
use guildhall_core::decode;
use guildhall_model::{
    Error, Result,
    grpc::{
        health::v1::{
            HealthCheckRequest, HealthCheckResponse, health_check_response::ServingStatus,
        },
        reflection::v1::{
            server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
            *,
        },
    },
    reflection::{FILES, File},
};

use crate::{codec::encode, server::Server};

pub const CHECK: &str = "grpc.health.v1.Health/Check";
pub const WATCH: &str = "grpc.health.v1.Health/Watch";
pub const REFLECT: [&str; 2] = [
    "grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
    "grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
];
const WATCH_INTERVAL: Duration = Duration::from_millis(250);
const NOT_FOUND: i32 = 5;

type Services = BTreeSet<&'static str>;

fn is_known(services: &Services, request: &[u8], format: CodecFormat) -> Result<bool> {
    let HealthCheckRequest { service } = decode(request, format)?;
    Ok(service.is_empty() || services.contains(service.as_str()))
}

fn health(server: &Server, is_known: bool) -> HealthCheckResponse {
    let status = match server.readiness() {
        _ if !is_known => ServingStatus::SERVICE_UNKNOWN,
        Ok(()) => ServingStatus::SERVING,
        Err(_) => ServingStatus::NOT_SERVING,
    };
    HealthCheckResponse { status: status.into() }
}

pub fn check(
    server: &Server,
    services: &Services,
    request: &[u8],
    format: CodecFormat,
) -> Result<EncodedResponse> {
    if !is_known(services, request, format)? {
        return Err(Error::not_found("this listener has no such service"));
    }
    Response::new(health(server, true)).encode::<HealthCheckResponse>(format)
}

pub fn watch(
    server: Arc<Server>,
    services: &Services,
    request: &[u8],
    format: CodecFormat,
) -> Result<EncodedStream> {
    let is_known = is_known(services, request, format)?;
    let changes = stream::unfold((server, None), move |(server, sent)| async move {
        while sent == Some(health(&server, is_known)) {
            tokio::time::sleep(WATCH_INTERVAL).await;
        }
        let status = health(&server, is_known);
        Some((Ok(encode(&status, format).into()), (server, Some(status))))
    });
    Ok(Box::pin(changes))
}

pub fn reflect(services: Services, requests: RequestStream, format: CodecFormat) -> EncodedStream {
    Box::pin(requests.map(move |request| {
        let request: ServerReflectionRequest = decode(&request?, format)?;
        let response = ServerReflectionResponse {
            valid_host: request.host.clone(),
            message_response: Some(answer(&services, &request)),
            original_request: request.into(),
        };
        Ok(encode(&response, format).into())
    }))
}

fn answer(services: &Services, request: &ServerReflectionRequest) -> MessageResponse {
    let file = match &request.message_request {
        Some(MessageRequest::ListServices(_)) => {
            let service =
                services.iter().map(|name| ServiceResponse { name: name.to_string() }).collect();
            return ListServiceResponse { service }.into();
        }
        Some(MessageRequest::FileByFilename(name)) => named(name),
        Some(MessageRequest::FileContainingSymbol(symbol)) => {
            let holds = |outer: &&str| {
                symbol
                    .strip_prefix(outer)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            FILES.iter().find(|file| file.symbols.iter().any(holds))
        }
        // The other requests are about extensions, and our files have none.
        None => None,
    };
    let Some(file) = file else {
        return ErrorResponse {
            error_code: NOT_FOUND,
            error_message: "there is no such file or symbol".into(),
        }
        .into();
    };
    // The file is sent with all the files that it imports, directly or not.
    let mut files = vec![file];
    let mut next = 0;
    while let Some(file) = files.get(next) {
        let imports =
            file.imports.iter().filter(|name| files.iter().all(|sent| sent.name != **name));
        files.extend(Vec::from_iter(imports.filter_map(|name| named(name))));
        next += 1;
    }
    FileDescriptorResponse {
        file_descriptor_proto: files.iter().map(|file| file.descriptor.into()).collect(),
    }
    .into()
}

fn named(name: &str) -> Option<&'static File> {
    FILES.iter().find(|file| file.name == name)
}
