//! A player's tokens, kept fresh, and the server's time that comes with them.

use std::time::Duration;

use guildhall_model::{
    ErrorCode, Result, Timestamp, limits::TIMESTAMP_AHEAD_MAX, micros, proto::Tokens,
};
use parking_lot::Mutex;

use crate::{Endpoint, clock::Clock};

type Saver = Box<dyn FnMut(&str) + Send>;

pub struct Session {
    pub endpoint: Endpoint,
    pub player_id: String,
    pub game: String,
    pub is_new: bool,
    state: Mutex<State>,
    saver: Mutex<Option<Saver>>,
    refreshing: tokio::sync::Mutex<()>,
}

struct State {
    tokens: Tokens,
    clock: Clock,
    refused: bool,
    /// The share of a token's life after which it is refreshed. It differs between players, so
    /// that those who signed in together do not refresh together.
    refresh_share: f64,
}

impl Session {
    pub fn new(endpoint: Endpoint, tokens: Tokens) -> Self {
        let (env, player_id, game, is_new) =
            (endpoint.env(), tokens.player_id.clone(), tokens.game.clone(), tokens.created);
        let (clock, refresh_share) =
            (Clock::new(env, tokens.server_time), 0.5 + env.random_fraction() / 4.0);
        let state = Mutex::new(State { tokens, clock, refused: false, refresh_share });
        Self {
            endpoint,
            player_id,
            game,
            is_new,
            state,
            saver: Mutex::default(),
            refreshing: Default::default(),
        }
    }

    pub fn on_refresh_token(&self, saver: Saver) {
        *self.saver.lock() = Some(saver);
        self.save();
    }

    fn save(&self) {
        if let Some(save) = &mut *self.saver.lock() {
            let refresh_token = self.state.lock().tokens.refresh_token.clone();
            save(&refresh_token);
        }
    }

    pub fn now(&self) -> Timestamp {
        self.state.lock().clock.now()
    }

    /// The age band, and whether the player chats only with friends.
    pub fn age(&self) -> (String, bool) {
        let tokens = &self.state.lock().tokens;
        (tokens.age_band.clone(), tokens.chats_only_with_friends)
    }

    pub async fn stamp(&self) -> Result<Timestamp> {
        self.refresh_if_due().await?;
        Ok(self.state.lock().clock.stamp())
    }

    /// Returns the stamp, or a new one if it is far from the server's time as that is now known.
    pub fn corrected(&self, stamp: Timestamp) -> Timestamp {
        let clock = &mut self.state.lock().clock;
        if (stamp - clock.now()).abs() > micros(TIMESTAMP_AHEAD_MAX) {
            clock.stamp()
        } else {
            stamp
        }
    }

    pub async fn tokens(&self) -> Result<Tokens> {
        self.refresh_if_due().await?;
        Ok(self.state.lock().tokens.clone())
    }

    pub async fn access_token(&self) -> Result<String> {
        self.refresh_if_due().await?;
        Ok(self.state.lock().tokens.access_token.clone())
    }

    /// Notes that the server did not take this token, so that the next one is fresh.
    pub fn refused(&self, access_token: &str) {
        let mut state = self.state.lock();
        state.refused |= state.tokens.access_token == access_token;
    }

    pub fn until_due(&self) -> Duration {
        let State { tokens, clock, refused, refresh_share } = &*self.state.lock();
        if *refused || clock.has_jumped(self.endpoint.env()) {
            return Duration::ZERO;
        }
        let life = Duration::from_micros((tokens.expires_at - tokens.server_time).max(0) as u64);
        life.mul_f64(*refresh_share).saturating_sub(clock.age())
    }

    async fn refresh_if_due(&self) -> Result<()> {
        let _only_one = self.refreshing.lock().await;
        if !self.until_due().is_zero() {
            return Ok(());
        }
        let refresh_token = self.state.lock().tokens.refresh_token.clone();
        let refreshed = Box::pin(self.endpoint.refresh(&refresh_token)).await;
        let (mut state, env) = (self.state.lock(), self.endpoint.env());
        let usable = !state.refused
            && !state.clock.has_jumped(env)
            && state.clock.now() < state.tokens.expires_at;
        match refreshed {
            Ok(tokens) => {
                state.clock.correct(env, tokens.server_time);
                (state.tokens, state.refused) = (tokens, false);
                drop(state);
                self.save();
                Ok(())
            }
            Err(error) if usable && error.code != ErrorCode::Unauthenticated => Ok(()),
            Err(error) => Err(error),
        }
    }
}
