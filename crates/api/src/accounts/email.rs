//! One-time codes by mail. Each address has a record, whether or not it has an account, so sends
//! and guesses are counted across all nodes and no reply tells the difference.

use std::{collections::BTreeMap, time::Duration};

use guildhall_model::{
    Error, Result, Timestamp,
    limits::{CODE_ATTEMPTS_MAX, EMAIL_CODE_LIFETIME, MAILS_PER_DAY_MAX, MAILS_PER_HOUR_MAX},
    micros,
};
use guildhall_store::Record;
use serde::{Deserialize, Serialize};

use super::{
    claims,
    rules::{Way, WayIn, wrong_code},
    typed,
};
use crate::{
    Api,
    auth::{secrets, too_soon},
    outside::{Mail, Template},
    stamps,
};

const CODE_DIGITS: usize = 8;
const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);
const LANGUAGE_BYTES_MAX: usize = 35;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    SignIn,
    Link { player: &'a str },
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Mailbox {
    sent_at: Vec<Timestamp>,
    /// By a hash of their purpose.
    codes: BTreeMap<String, Code>,
}

impl Record for Mailbox {
    const KIND: &'static str = "mailbox";

    fn lifetime(&self) -> Option<Duration> {
        Some(DAY)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Code {
    /// The digits follow from this and the cluster's secret.
    seed: String,
    /// What [`ownership`] was when it was sent.
    ownership: String,
    language: String,
    expires_at: Timestamp,
    /// An id for each wrong guess, so that a retried write does not count twice.
    wrong: Vec<String>,
    spent_by: Option<String>,
}

impl Code {
    fn is_good(&self, ownership: &str) -> bool {
        self.ownership == ownership
            && self.spent_by.is_none()
            && self.wrong.len() < CODE_ATTEMPTS_MAX
    }

    fn digits(&self, api: &Api) -> String {
        let random = u128::from_be_bytes(api.auth.secret.derive_bytes(&["email code", &self.seed]));
        format!("{:0CODE_DIGITS$}", random % 10u128.pow(CODE_DIGITS as u32))
    }
}

impl Mailbox {
    fn at(stored: Option<&Self>, now: Timestamp) -> Self {
        let mut mailbox = stored.cloned().unwrap_or_default();
        mailbox.sent_at.retain(|time| stamps::is_unexpired(time + micros(DAY), DAY, now));
        mailbox
            .codes
            .retain(|_, code| stamps::is_unexpired(code.expires_at, EMAIL_CODE_LIFETIME, now));
        mailbox
    }

    fn check_allowance(&self, now: Timestamp) -> Result<()> {
        let wait = [(MAILS_PER_HOUR_MAX, HOUR), (MAILS_PER_DAY_MAX, DAY)].map(|(count, period)| {
            self.sent_at.iter().nth_back(count - 1).map_or(0, |time| time + micros(period) - now)
        });
        match wait[0].max(wait[1]) {
            ..=0 => Ok(()),
            wait => Err(too_soon(
                &format!(
                    "one address is sent at most {MAILS_PER_HOUR_MAX} codes an hour and {MAILS_PER_DAY_MAX} a day"
                ),
                Duration::from_micros(wait as u64),
            )),
        }
    }
}

pub fn claim(api: &Api, address: &str) -> String {
    claims::name(api, "email", &[address])
}

/// Changes when the address joins or leaves an account, or that account is restored, which voids
/// its sign-in codes.
async fn ownership(api: &Api, claim: &String, purpose: Purpose<'_>) -> Result<String> {
    let owner = match purpose {
        Purpose::SignIn => claims::owner(api, claim).await?,
        Purpose::Link { .. } => None,
    };
    let times =
        owner.and_then(|(_, account)| Some((account.way_in(claim)?.added_at, account.restored_at)));
    Ok(times.map_or(String::new(), |(added_at, restored_at)| format!("{added_at} {restored_at}")))
}

fn slot(api: &Api, purpose: Purpose<'_>) -> String {
    match purpose {
        Purpose::SignIn => String::new(),
        Purpose::Link { player } => api.auth.secret.derive(&["link code", player]),
    }
}

/// Sends the same code again while it is good, since the first mail may be the one that is read.
pub async fn send_code(api: &Api, typed: &str, language: &str, purpose: Purpose<'_>) -> Result<()> {
    api.mailer()?;
    let (address, language) = (typed::email(typed)?, checked_language(language)?);
    let (claim, slot, now) = (claim(api, &address), slot(api, purpose), api.env.now());
    let fresh = Code {
        seed: api.env.random_id(),
        ownership: ownership(api, &claim, purpose).await?,
        language: language.clone(),
        expires_at: now + micros(EMAIL_CODE_LIFETIME),
        wrong: Vec::new(),
        spent_by: None,
    };
    let issue = |stored: Option<&Mailbox>| {
        let mut mailbox = Mailbox::at(stored, now);
        if api.settings.rate_limits && !mailbox.sent_at.contains(&now) {
            mailbox.check_allowance(now)?;
            mailbox.sent_at.push(now);
        }
        let good = mailbox.codes.remove(&slot).filter(|code| code.is_good(&fresh.ownership));
        let (seed, wrong) =
            good.map_or((fresh.seed.clone(), Vec::new()), |code| (code.seed, code.wrong));
        mailbox.codes.insert(slot.clone(), Code { seed, wrong, ..fresh.clone() });
        Ok(Some(mailbox))
    };
    let mailbox = api.records.update(&claim, issue).await?.expect("it has just been written");

    let template = match purpose {
        Purpose::SignIn => Template::SignInCode,
        Purpose::Link { .. } => Template::LinkCode,
    };
    let minutes = EMAIL_CODE_LIFETIME.as_secs() / 60;
    let values =
        [("code", mailbox.value.codes[&slot].digits(api)), ("minutes", minutes.to_string())];
    let sent = api.send_mail(&Mail::new(&address, &language, template, values)).await;
    if sent.is_err() {
        // An outage does not use up the allowance, unless the code was guessed at meanwhile.
        let refund = |mailbox: &mut Mailbox| {
            let unsent = mailbox.codes.extract_if(.., |_, code| code.seed == fresh.seed).next();
            if unsent.is_none_or(|(_, code)| code.wrong.is_empty()) {
                mailbox.sent_at.retain(|time| *time != now);
            }
        };
        edit(api, &claim, refund).await?;
    }
    sent
}

/// Spends a code on `work`, and gives it back if that fails. `request` is the same for a retry.
pub async fn with_code<T, F: Future<Output = Result<T>>>(
    api: &Api,
    (address, typed_code): (&str, &str),
    purpose: Purpose<'_>,
    request: &str,
    work: impl FnOnce(WayIn) -> F,
) -> Result<T> {
    api.mailer()?;
    let digits = typed::code("code", typed_code, CODE_DIGITS)?;
    let (claim, slot, guess) = (claim(api, address), slot(api, purpose), api.env.random_id());
    let (ownership, mut language) = (ownership(api, &claim, purpose).await?, None);
    let spend = |stored: Option<&Mailbox>| {
        let mut mailbox = Mailbox::at(stored, api.env.now());
        let code = mailbox.codes.get_mut(&slot).ok_or_else(wrong_code)?;
        let is_right = secrets::equal(&digits, &code.digits(api));
        language = is_right.then(|| code.language.clone());
        // The first attempt may have made the account that now owns the address.
        let is_retry = code.spent_by.as_deref() == Some(request)
            && [ownership.as_str(), ""].contains(&code.ownership.as_str());
        if is_right && is_retry || code.wrong.contains(&guess) {
            return Ok(None);
        }
        if !code.is_good(&ownership) {
            return Err(wrong_code());
        }
        if is_right {
            code.spent_by = Some(request.into());
        } else {
            code.wrong.push(guess.clone());
        }
        Ok(Some(mailbox))
    };
    api.records.update(&claim, spend).await?;
    let way = Way::Email { address: address.into(), language: language.ok_or_else(wrong_code)? };

    let outcome = work(WayIn::new(claim.clone(), way)).await;
    if outcome.is_err() {
        let give_back = |mailbox: &mut Mailbox| {
            if let Some(code) = mailbox.codes.get_mut(&slot) {
                code.spent_by.take_if(|spender| spender == request);
            }
        };
        edit(api, &claim, give_back).await?;
    }
    outcome
}

async fn edit(api: &Api, claim: &str, edit: impl Fn(&mut Mailbox) + Sync) -> Result<()> {
    let decide = |stored: Option<&Mailbox>| {
        let mut mailbox = stored.cloned().unwrap_or_default();
        edit(&mut mailbox);
        Ok(Some(mailbox))
    };
    api.records.update(claim, decide).await.map(drop)
}

fn checked_language(tag: &str) -> Result<String> {
    let tag = tag.replace('_', "-").to_ascii_lowercase();
    if tag.len() > LANGUAGE_BYTES_MAX
        || tag.contains(|c: char| !c.is_ascii_alphanumeric() && c != '-')
    {
        return Err(Error::invalid_argument("language must be a tag such as \"pt-BR\""));
    }
    Ok(tag)
}
