//! Pages of cells. A page token is the address of the last cell read.

use data_encoding::BASE64URL_NOPAD;
use guildhall_model::{Cell, Error, Result, Topic};
use guildhall_store::Scan;

use crate::Api;

/// Well within the 4 MiB that gRPC clients take by default.
const PAGE_BYTES_MAX: usize = 512 * 1024;
const TOKEN_BYTES_MAX: usize = 1024;

/// The live cells of one page of `scan`, and the token for the next.
pub async fn page(
    api: &Api,
    topic: &Topic,
    scan: Scan,
    token: &str,
) -> Result<(Vec<Cell>, String)> {
    let scan = resume(scan, token)
        .ok_or_else(|| Error::invalid_argument("pageToken is not one that this call returned"))?;
    let mut cells = api.store.scan(topic, &scan).await?;

    let mut bytes = 0;
    let fitting = cells.iter().take_while(|cell| {
        bytes += cell.weight();
        bytes <= PAGE_BYTES_MAX
    });
    let fitting = fitting.count();
    let has_more = fitting < cells.len() || cells.len() == scan.limit;
    cells.truncate(fitting);

    let next =
        cells.last().filter(|_| has_more).map(|last| format!("{}\0{}", last.r#type, last.key));
    let now = api.env.now();
    cells.retain(|cell| cell.is_live(now));
    Ok((cells, BASE64URL_NOPAD.encode(next.unwrap_or_default().as_bytes())))
}

fn resume(scan: Scan, token: &str) -> Option<Scan> {
    if token.is_empty() {
        return Some(scan);
    }
    let token = Some(token).filter(|token| token.len() <= TOKEN_BYTES_MAX)?;
    let address = String::from_utf8(BASE64URL_NOPAD.decode(token.as_bytes()).ok()?).ok()?;
    let (r#type, key) = address.split_once('\0')?;
    Some(scan.after(r#type, key))
}
