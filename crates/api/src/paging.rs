//! Pages of cells. A page token is the address of the last cell read.

use data_encoding::BASE64URL_NOPAD;
use guildhall_model::{Cell, Error, Result, Topic};
use guildhall_store::Scan;

use crate::Api;

/// Well within the 4 MiB that gRPC clients take by default.
const PAGE_BYTES_MAX: usize = 512 * 1024;
const TOKEN_BYTES_MAX: usize = 1024;
/// Past this, a page is short rather than slow.
const SCANS_MAX: usize = 16;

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

    let next = cells.last().filter(|_| has_more).map(token_after).unwrap_or_default();
    let now = api.env.now();
    cells.retain(|cell| cell.is_live(now));
    Ok((cells, next))
}

/// The same for up to `count` cells that are wanted, which may lie far apart.
pub async fn filled_page(
    api: &Api,
    topic: &Topic,
    scan: Scan,
    token: &str,
    count: usize,
    is_wanted: impl Fn(&Cell) -> bool + Sync,
) -> Result<(Vec<Cell>, String)> {
    let (mut wanted, mut next) = (Vec::new(), token.to_owned());
    for _ in 0..SCANS_MAX {
        let cells;
        (cells, next) = page(api, topic, scan.clone(), &next).await?;
        wanted.extend(cells.into_iter().filter(&is_wanted));
        if wanted.len() > count {
            wanted.truncate(count);
            next = token_after(&wanted[count - 1]);
        }
        if next.is_empty() || wanted.len() == count {
            break;
        }
    }
    Ok((wanted, next))
}

fn token_after(cell: &Cell) -> String {
    BASE64URL_NOPAD.encode(format!("{}\0{}", cell.r#type, cell.key).as_bytes())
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

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_token_leads_outside_the_range_that_was_asked_for(
            token in prop_oneof![any::<String>(), "[\0a-d\u{1}é]{0,6}".prop_map(|text| BASE64URL_NOPAD.encode(text.as_bytes()))],
            descending: bool,
        ) {
            let asked = Scan { descending, ..Scan::of_type("b") };
            if let Some(resumed) = resume(asked.clone(), &token) {
                prop_assert!(resumed.from >= asked.from && resumed.until.unwrap() <= asked.until.unwrap());
            }
        }

        #[test]
        fn a_token_resumes_just_after_its_cell(r#type in "\\PC{1,32}", key in "\\PC{0,32}") {
            let resumed = resume(Scan::all().descending(), &token_after(&Cell::marker(&r#type, &key, 0)));
            prop_assert_eq!(resumed.unwrap().until, Some((r#type, key)));
        }
    }
}
