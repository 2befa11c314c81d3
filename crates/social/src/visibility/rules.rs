//! What hides each kind of cell. No I/O.
//!
//! A feature that adds a cell about a game, or with a player's text, adds a line here.

use std::borrow::Cow;

use guildhall_core::{
    Label, Labeller, Labels, Reader, Rule, Shown, Tag, TagBits, hidden_in, prelude::*,
};
use guildhall_identity::games::Policy;
use guildhall_model::{TopicKind, views};

use super::tags::{self, GameCode};

/// This is the kind of a notification about a mention.
pub const MENTION: &str = "mention";

pub struct Rules {
    policy: Arc<Policy>,
    /// Each private game, with the tag of the readers who are in it.
    private: BTreeMap<GameCode, Tag>,
}

/// The fields of a cell's JSON that any rule looks at.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields<'a> {
    #[serde(borrow)]
    game: Cow<'a, str>,
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(borrow)]
    text: Cow<'a, str>,
    #[serde(borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    tag: Cow<'a, str>,
    #[serde(borrow)]
    description: Cow<'a, str>,
    #[serde(borrow)]
    application_text: Cow<'a, str>,
    #[serde(borrow)]
    room_id: Cow<'a, str>,
    #[serde(borrow)]
    author_id: Cow<'a, str>,
    only_for_friends: bool,
    edited_at: Option<serde::de::IgnoredAny>,
}

impl<'a> Fields<'a> {
    fn of(stored: &'a str) -> Self {
        // Most links have no scope, and a marker has no value.
        if stored.len() <= "{}".len() {
            return Self::default();
        }
        serde_json::from_str(hidden_in::split(stored).1).unwrap_or_default()
    }
}

/// Returns the players whose relation to a reader decides whether they see these cells.
pub fn authors(topic: &Topic, cells: &[Cell]) -> BTreeSet<String> {
    let author = |cell: &Cell| match topic.kind()? {
        TopicKind::Chat { .. } if cell.key == MESSAGE => {
            Some(Fields::of(&cell.value).author_id.into())
        }
        TopicKind::Chat { .. } => Some(views::reaction(cell)?.0.into()),
        TopicKind::Room { .. } => (cell.r#type == TYPING).then(|| cell.key.clone()),
        _ => None,
    };
    let mut authors = BTreeSet::from_iter(cells.iter().filter_map(author));
    if let Some(TopicKind::Chat { .. }) = topic.kind() {
        let later = cells.iter().flat_map(|cell| hidden_in::later_authors(&cell.value));
        authors.extend(later.map(String::from));
    }
    authors.remove("");
    authors
}

impl Rules {
    pub fn new(policy: Arc<Policy>) -> Self {
        let games = policy.private_since.keys();
        Self {
            private: games.map(|game| (GameCode::of(game), tags::in_game(game))).collect(),
            policy,
        }
    }

    pub fn show(&self, reader: &Reader, topic: &Topic, cells: &[Cell]) -> Vec<Cell> {
        let labels = self.label(topic, cells);
        labels.apply(cells, &labels.judge(reader)).into_owned()
    }
}

impl Labeller for Rules {
    fn label(&self, topic: &Topic, cells: &[Cell]) -> Labels {
        let mut labels = Labels::default();
        let Some(kind) = topic.kind() else { return labels };
        // This is the last message's id, and its rules.
        let mut message = ("", Vec::new());
        for (index, cell) in cells.iter().enumerate() {
            let subjects = &mut labels.subjects;
            let mut draft = Draft { rules: self, label: Label::default(), subjects };
            match kind {
                TopicKind::Player { .. } => {
                    draft.in_player_topic(&cell.r#type, &cell.key, &cell.value)
                }
                TopicKind::Home { .. } => draft.in_home(cell),
                TopicKind::Game { .. } => draft.in_game_topic(cell),
                TopicKind::Room { .. } => draft.in_room(cell),
                TopicKind::Chat { .. } if cell.key == MESSAGE => {
                    draft.message(cell);
                    // A reaction's cell comes after its message's.
                    if cells.get(index + 1).is_some_and(|next| next.r#type == cell.r#type) {
                        message = (&cell.r#type, draft.label.rules.clone());
                    }
                }
                TopicKind::Chat { .. } if message.0 == cell.r#type => {
                    draft.reaction(cell, &message.1)
                }
                TopicKind::Chat { .. } => draft.reaction(cell, &[]),
                _ => break,
            }
            let label = draft.label;
            labels.add(index, label);
        }
        labels
    }

    fn tag_from(&self, cell: &Cell) -> Option<Tag> {
        (cell.r#type == RELATION).then(|| tags::related(&cell.key, Relation::parse(&cell.value)))
    }
}

/// The label of one cell, while it is being made.
struct Draft<'a> {
    rules: &'a Rules,
    label: Label,
    subjects: &'a mut TagBits,
}

/// The rules for each kind of cell.
impl Draft<'_> {
    fn in_player_topic(&mut self, r#type: &str, key: &str, value: &str) {
        match r#type {
            PROFILE => {
                let name = self.hide_where_silenced(value, Shown::Redacted);
                if key != "avatar" {
                    self.filter_words(name, Shown::Redacted);
                }
            }
            ONLINE => {
                self.about_game(value);
                self.about_game_in(key);
            }
            SEEN => self.about_game(key),
            OPEN_TEAM | LISTED_TEAM => {
                let Fields { game, name, .. } = Fields::of(value);
                self.about_game(&game);
                self.about_game_in(key);
                self.room_texts(value, &[("name", &name)]);
            }
            _ => self.about_game(r#type.strip_prefix(PRESENCE_PREFIX).unwrap_or_default()),
        }
    }

    fn in_home(&mut self, cell: &Cell) {
        let Cell { r#type, key, value, .. } = cell;
        match r#type.as_str() {
            LINK if let Some(custom) = key.strip_prefix("custom/") => {
                self.about_game(custom.split('/').next().unwrap_or_default());
            }
            LINK | ROOM | INBOX | APPLICATION => {
                let fields = Fields::of(value);
                self.about_game(&fields.game);
                self.about_game_in(key);
                if !fields.room_id.is_empty() {
                    self.notification_about_room(value, &fields);
                }
            }
            READ | INBOX_MARK => self.about_game_in(key),
            PLAYED => self.about_game(key),
            DISMISSED => self.about_game(value),
            ONLINE | SEEN => self.in_player_topic(r#type, key, value),
            _ => {
                let Some(r#type) = r#type.strip_prefix(HIDDEN_PREFIX) else { return };
                self.in_player_topic(r#type, key, views::hidden_value(cell).unwrap_or_default());
                for value in [&mut self.label.value, &mut self.label.redacted].into_iter().flatten()
                {
                    *value = views::hide(&Cell::new(r#type, key, value.as_str(), 0)).value;
                }
            }
        }
    }

    fn notification_about_room(&mut self, stored: &str, fields: &Fields<'_>) {
        let Fields { kind, text, application_text, .. } = fields;
        if kind == MENTION {
            self.hide_where_silenced(stored, Shown::Withheld);
            return;
        }
        // An applicant is a stranger, whose text is kept from those who chat only with friends.
        if !application_text.is_empty() {
            self.add(Some(tags::friends_only()), Vec::new(), Shown::Redacted);
            self.add(Some(tags::chat_off()), Vec::new(), Shown::Redacted);
        }
        self.room_texts(stored, &[("text", text), ("applicationText", application_text)]);
    }

    fn in_game_topic(&mut self, cell: &Cell) {
        if cell.r#type == PROMOTION
            && let Ok(campaign) = serde_json::from_str::<Campaign>(&cell.value)
        {
            campaign.named_games().for_each(|game| self.about_game(game));
        }
    }

    fn in_room(&mut self, cell: &Cell) {
        if cell.r#type == INFO {
            let Fields { name, tag, description, .. } = Fields::of(&cell.value);
            let texts = [("name", &*name), ("tag", &tag), ("description", &description)];
            self.room_texts(&cell.value, &texts);
        } else if cell.r#type == TYPING {
            self.hide_where_silenced(&cell.value, Shown::Withheld);
            self.written_by(&cell.key, cell, false);
        }
    }

    fn message(&mut self, cell: &Cell) {
        let Fields { author_id, text, only_for_friends, edited_at, .. } = Fields::of(&cell.value);
        if author_id.is_empty() {
            return;
        }
        // A reader may hold the text from before the edit.
        let outcome = if edited_at.is_some() { Shown::Redacted } else { Shown::Withheld };
        self.hide_where_silenced(&cell.value, outcome);
        self.filter_words(&text, outcome);
        self.written_by(&author_id, cell, only_for_friends);
    }

    fn reaction(&mut self, cell: &Cell, rules_of_message: &[Rule]) {
        let Some((player, emoji)) = views::reaction(cell) else { return };
        self.hide_where_silenced(&cell.value, Shown::Withheld);
        self.filter_words(emoji, Shown::Withheld);
        self.written_by(player, cell, false);
        let withholding = |rule: &Rule| Rule { outcome: Shown::Withheld, ..rule.clone() };
        self.label.rules.extend(rules_of_message.iter().map(withholding));
    }
}

/// The rules that several kinds of cell share.
impl Draft<'_> {
    fn add(&mut self, when: Option<Tag>, unless: Vec<Tag>, outcome: Shown) {
        self.label.rules.push(Rule { when, unless, outcome });
    }

    /// A cell about a private game is shown only in that game.
    fn about_game(&mut self, game: &str) {
        if !game.is_empty() {
            self.about_code(GameCode::of(game));
        }
    }

    fn about_game_in(&mut self, key: &str) {
        GameCode::find_in(key).into_iter().for_each(|code| self.about_code(code));
    }

    fn about_code(&mut self, code: GameCode) {
        self.subjects.add(TagBits::of([code.subject()]));
        if let Some(in_game) = self.rules.private.get(&code) {
            self.add(None, vec![*in_game], Shown::Withheld);
        }
    }

    /// Hides a value in the games that are stored with it, and returns it without them.
    fn hide_where_silenced<'v>(&mut self, stored: &'v str, outcome: Shown) -> &'v str {
        let (games, value) = hidden_in::split(stored);
        for game in games {
            self.add(Some(tags::in_game(game)), Vec::new(), outcome);
        }
        self.label.value = (value.len() < stored.len()).then(|| value.into());
        value
    }

    fn filter_words(&mut self, text: &str, outcome: Shown) {
        self.subjects.add(TagBits::of([tags::players_text()]));
        for (game, filter) in &self.rules.policy.filters {
            if filter.finds(text) {
                self.add(Some(tags::in_game(game)), Vec::new(), outcome);
            }
        }
    }

    /// If any of a room's texts is hidden, it is still shown, with those fields of the cell's JSON left out.
    fn room_texts(&mut self, stored: &str, texts: &[(&str, &str)]) {
        let value = self.hide_where_silenced(stored, Shown::Redacted);
        texts.iter().for_each(|(_, text)| self.filter_words(text, Shown::Redacted));
        if !self.label.rules.is_empty()
            && let Ok(Value::Object(mut fields)) = serde_json::from_str(value)
        {
            fields.retain(|field, _| texts.iter().all(|(hidden, _)| hidden != field));
            self.label.redacted = Some(to_json(&fields));
        }
    }

    fn written_by(&mut self, author: &str, cell: &Cell, is_only_for_friends: bool) {
        let mut friends = Vec::new();
        for id in hidden_in::later_authors(&cell.value).chain([author]) {
            friends.extend([tags::related(id, Some(Relation::Friend)), tags::is(id)]);
            self.add(Some(tags::related(id, Some(Relation::Blocked))), Vec::new(), Shown::Withheld);
        }
        let kept_to_friends = (!is_only_for_friends).then(tags::friends_only);
        self.add(kept_to_friends, friends, Shown::Withheld);
        self.add(Some(tags::chat_off()), Vec::new(), Shown::Withheld);
    }
}
