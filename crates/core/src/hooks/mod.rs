//! Hooks: before a player's call takes effect, the game's server may allow it, deny it or rewrite
//! its text.
//!
//! A feature registers a [`HookPoint`], and calls [`Hooks::ask`] before it takes any lock or writes
//! anything. Each game has its own limit on waiting calls and its own breaker, so one game's hook
//! cannot slow another game.

mod breaker;
mod settings;
mod verdict;

use guildhall_metrics::METRICS;
use guildhall_model::proto::{HookFailure, HookRequest};
use parking_lot::{Mutex, RwLock};
use tokio::{sync::Semaphore, time::timeout};

pub use self::verdict::HookPoint;
use self::{breaker::Breaker, settings::Setting, verdict::Verdict};
use crate::{
    app::{App, Registration},
    basics::*,
    cache::Cache,
    callers::Player,
    context::Core,
    gate_pass,
    listeners::Listeners,
    util::to_json,
    web::{Signer, Web},
};

const REFRESH_INTERVAL: Duration = Duration::from_millis(900);
/// When this many calls wait for one game's hook, the next ones count as failures of the hook.
const WAITING_PER_CORE: usize = 256;
/// A retry that reaches the same node within this time gets the same verdict, without a request.
const VERDICT_LIFETIME: Duration = Duration::from_mins(10);
const VERDICTS_MAX: usize = 4096;
const FAILURES_KEPT_FOR: Duration = days(7);

pub struct Hooks {
    core: Arc<Core>,
    web: Option<Arc<dyn Web>>,
    points: Mutex<Vec<&'static str>>,
    /// The hook of each game that has one, and the version of the record that they are from.
    games: RwLock<Versioned<BTreeMap<String, Arc<GameHook>>>>,
    pub describers: Listeners<dyn PlayerDescriber>,
}

/// A feature that adds what it knows of the player to a hook's request.
#[async_trait]
pub trait PlayerDescriber: Send + Sync {
    async fn describe(&self, request: &mut HookRequest) -> Result<()>;
}

/// One game's hook on this node. It is made anew when its setting changes.
struct GameHook {
    setting: Setting,
    signer: Signer,
    waiting: Semaphore,
    breaker: Mutex<Breaker>,
    verdicts: Cache<String, Verdict>,
}

impl<F: Send + Sync + 'static> Registration<'_, F> {
    /// Lets the admin choose these points for a hook.
    pub fn hooks(self, points: &[HookPoint]) -> Self {
        self.app.feature::<Hooks>().points.lock().extend(points.iter().map(|point| point.name));
        self
    }
}

/// Returns the `retry_id` of a call that has a timestamp in place of a client id.
pub fn retry_id_of(timestamp: Timestamp) -> String {
    if timestamp == 0 { String::new() } else { timestamp.to_string() }
}

/// Starts a game's series at zero. A series that first appears above zero shows no increase.
fn declare_metric(game: &str) {
    for outcome in ["allowed", "rewritten", "denied", "failed"] {
        METRICS.hook_calls_total.with_label_values(&[game, outcome]);
    }
}

impl Hooks {
    pub fn install(app: &mut App, web: Option<Arc<dyn Web>>) {
        declare_metric("");
        app.add(Self {
            core: app.core(),
            web,
            points: Mutex::default(),
            games: RwLock::default(),
            describers: Listeners::default(),
        })
        .every(REFRESH_INTERVAL, Self::refresh);
    }

    pub fn is_asked(&self, point: HookPoint, game: &str) -> bool {
        self.hook_at(point, game).is_some()
    }

    fn hook_at(&self, point: HookPoint, game: &str) -> Option<Arc<GameHook>> {
        let games = self.games.read();
        games.get(game).filter(|hook| hook.setting.points.contains(point.name)).cloned()
    }

    /// Asks the hook of a player's game, if it has one at this point. Returns the rewritten text,
    /// if there is one, or the refusal.
    ///
    /// `retry_id` is the call's client id or timestamp, or is empty. `has_taken_effect` is awaited
    /// only after a refusal: a retry of a call that has succeeded must succeed too.
    pub async fn ask(
        &self,
        point: HookPoint,
        player: &Player,
        retry_id: &str,
        request: impl FnOnce() -> HookRequest,
        has_taken_effect: impl AsyncFnOnce() -> Result<bool>,
    ) -> Result<Option<String>> {
        if !self.is_asked(point, &player.game) {
            return Ok(None);
        }
        let request =
            HookRequest { game: player.game.clone(), player_id: player.id.clone(), ..request() };
        // This is boxed, so that it makes the calls of a game without hooks no larger.
        Box::pin(async move {
            match self.ask_about(point, retry_id, request).await {
                Err(_) if has_taken_effect().await? => Ok(None),
                outcome => outcome,
            }
        })
        .await
    }

    /// Does the same for a request that names its own game and player.
    pub async fn ask_about(
        &self,
        point: HookPoint,
        retry_id: &str,
        mut request: HookRequest,
    ) -> Result<Option<String>> {
        let Some(hook) = self.hook_at(point, &request.game) else { return Ok(None) };
        request.point = point.name.into();
        request.id = self.core.retry_key(&to_json(&request), retry_id)?;
        for describer in self.describers.all() {
            describer.describe(&mut request).await?;
        }
        gate_pass::give_back();

        let verdict = self.fetch_verdict(&hook, point, &request, !retry_id.is_empty()).await;
        let outcome = verdict.as_deref().map_or("failed", Verdict::as_str);
        METRICS.hook_calls_total.with_label_values(&[request.game.as_str(), outcome]).inc();
        match verdict {
            Ok(verdict) => verdict.outcome(),
            Err(cause) => {
                self.record_failure(&hook, &request, cause);
                if hook.setting.allows_on_failure {
                    return Ok(None);
                }
                bail!(permission_denied, HookFailed, "the game cannot check this just now")
            }
        }
    }

    async fn fetch_verdict(
        &self,
        hook: &GameHook,
        point: HookPoint,
        request: &HookRequest,
        may_be_retried: bool,
    ) -> Result<Arc<Verdict>, String> {
        let post = async { self.post(hook, point, request).await.map_err(Error::unavailable) };
        let fetch = async {
            if may_be_retried {
                hook.verdicts.get(&request.id, VERDICT_LIFETIME, post).await
            } else {
                post.await.map(Arc::new)
            }
        };
        let deadline = hook.setting.deadline();
        let Ok(verdict) = timeout(deadline, fetch).await else {
            hook.breaker.lock().note(false);
            return Err(format!("it did not answer within {deadline:?}"));
        };
        verdict.map_err(|error| error.message.unwrap_or_default())
    }

    async fn post(
        &self,
        hook: &GameHook,
        point: HookPoint,
        request: &HookRequest,
    ) -> Result<Verdict, String> {
        let _place = hook.waiting.try_acquire().or(Err("too many calls are waiting for it"))?;
        if !hook.breaker.lock().lets_through() {
            return Err("it has failed too often, and is given a rest".into());
        }
        let web = self.web.as_ref().ok_or("this server makes no web requests")?;
        let body = to_json(request);
        let headers = hook.signer.headers(&request.id, self.core.now(), &body);
        let answer = web.ask_json(&hook.setting.url, &headers, body).await;
        let verdict = answer.and_then(|body| Verdict::read(point, &request.text, &body));
        hook.breaker.lock().note(verdict.is_ok());
        verdict
    }

    /// Logs a failure and stores it for the admin, unless one has just been.
    fn record_failure(&self, hook: &GameHook, request: &HookRequest, cause: String) {
        if !hook.breaker.lock().may_report() {
            return;
        }
        tracing::warn!(game = request.game, point = request.point, cause, "a hook has failed");
        let time = self.core.now();
        let failure = HookFailure { time, point: request.point.clone(), cause };
        let cell = Cell::new(self.core.new_entry_id(time), "", to_json(&failure), time);
        let cell = cell.expiring(time + micros(FAILURES_KEPT_FOR));
        let topic = settings::failures_topic(&request.game);
        let core = self.core.clone();
        self.core.env.spawn(async move { drop(core.post_one(topic, cell).await) });
    }

    fn start(&self, game: &str, setting: Setting) -> GameHook {
        declare_metric(game);
        GameHook {
            signer: Signer::new(&self.core, &setting.seed),
            waiting: Semaphore::new(WAITING_PER_CORE * self.core.env.cores()),
            breaker: Mutex::default(),
            verdicts: Cache::new(VERDICTS_MAX),
            setting,
        }
    }
}
