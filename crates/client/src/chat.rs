//! Rooms and their messages.

use connectrpc::Spec;
use guildhall_model::{
    Result,
    proto::{self, *},
};

use crate::{GameServer, Player, actor::Actor, endpoint::Request, player::all_pages};

/// The calls on one room. Its live state is in [`crate::Live`].
#[derive(Clone)]
pub struct RoomRef {
    pub(crate) actor: Actor,
    pub(crate) id: String,
}

impl Player {
    /// Makes no call.
    pub fn room(&self, room_id: &str) -> RoomRef {
        RoomRef { actor: Actor::Player(self.clone()), id: room_id.into() }
    }

    pub async fn open_direct(&self, player_id: &str) -> Result<RoomRef> {
        let request = OpenDirectRequest { player_id: player_id.into() };
        Ok(self.room(
            &self
                .call::<RoomResponse>(proto::CHAT_SERVICE_OPEN_DIRECT_SPEC, request)
                .await?
                .room_id,
        ))
    }

    pub async fn create_group(&self, name: &str) -> Result<RoomRef> {
        let request = CreateGroupRequest { name: name.into(), client_id: self.client_id() };
        Ok(self.room(
            &self
                .call::<RoomResponse>(proto::CHAT_SERVICE_CREATE_GROUP_SPEC, request)
                .await?
                .room_id,
        ))
    }

    /// Unlike [`crate::Live::rooms`], it also counts what is unread in idle rooms.
    pub async fn rooms(&self) -> Result<Vec<Room>> {
        all_pages(|page_token| async {
            let page: ListRoomsResponse = self
                .call(proto::CHAT_SERVICE_LIST_ROOMS_SPEC, ListRoomsRequest { page_token })
                .await?;
            Ok((page.rooms, page.next_page_token))
        })
        .await
    }
}

impl GameServer {
    /// One of this game's rooms or teams. Makes no call.
    pub fn room(&self, room_id: &str) -> RoomRef {
        RoomRef { actor: Actor::Game(self.clone()), id: room_id.into() }
    }

    /// Makes or changes the room with this key. Every player of the game is in one that is `open`.
    pub async fn put_room(&self, key: &str, name: &str, open: bool) -> Result<RoomRef> {
        let request = PutGameRoomRequest { key: key.into(), name: name.into(), open };
        Ok(self.room(
            &self
                .call::<RoomResponse>(proto::CHAT_SERVICE_PUT_GAME_ROOM_SPEC, request)
                .await?
                .room_id,
        ))
    }

    /// The role is `member` or `moderator`.
    pub async fn add_to_room(&self, room_id: &str, player_id: &str, role: &str) -> Result<()> {
        let request = RoomRoleRequest {
            room_id: room_id.into(),
            player_id: player_id.into(),
            role: role.into(),
        };
        self.room(room_id).call(proto::CHAT_SERVICE_ADD_MEMBER_SPEC, request).await
    }

    pub async fn delete_room(&self, room_id: &str) -> Result<()> {
        self.room(room_id)
            .call(
                proto::CHAT_SERVICE_DELETE_GAME_ROOM_SPEC,
                RoomRequest { room_id: room_id.into() },
            )
            .await
    }
}

impl RoomRef {
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns the message's id.
    pub async fn send(&self, text: &str) -> Result<String> {
        self.send_with(text, "", "").await
    }

    /// With metadata, or the id of the message that it answers, or both.
    pub async fn send_with(&self, text: &str, metadata: &str, reply_to: &str) -> Result<String> {
        let (room_id, client_id) = (self.id.clone(), self.actor.client_id());
        let request = SendRequest {
            room_id,
            client_id,
            text: text.into(),
            metadata: metadata.into(),
            reply_to: reply_to.into(),
        };
        Ok(self
            .actor
            .call::<SendResponse>(proto::CHAT_SERVICE_SEND_SPEC, request)
            .await?
            .message_id)
    }

    /// Replaces those of the two that are given.
    pub async fn edit(
        &self,
        message_id: &str,
        text: Option<&str>,
        metadata: Option<&str>,
    ) -> Result<()> {
        let request = EditMessageRequest {
            room_id: self.id.clone(),
            message_id: message_id.into(),
            text: text.map(Into::into),
            metadata: metadata.map(Into::into),
            timestamp: 0,
        };
        self.actor
            .call_stamped::<ChatResponse>(proto::CHAT_SERVICE_EDIT_SPEC, request)
            .await
            .map(drop)
    }

    pub async fn delete(&self, message_id: &str) -> Result<()> {
        self.call(proto::CHAT_SERVICE_DELETE_SPEC, self.message(message_id)).await
    }

    /// Adds a reaction, or takes it back.
    pub async fn react(&self, message_id: &str, emoji: &str, is_on: bool) -> Result<()> {
        let request = ReactRequest {
            room_id: self.id.clone(),
            message_id: message_id.into(),
            emoji: emoji.into(),
            remove: !is_on,
            timestamp: 0,
        };
        self.actor
            .call_stamped::<ChatResponse>(proto::CHAT_SERVICE_REACT_SPEC, request)
            .await
            .map(drop)
    }

    /// It lasts for six seconds, so call it every few while the player types.
    pub async fn set_typing(&self, is_typing: bool) -> Result<()> {
        self.call(
            proto::CHAT_SERVICE_SET_TYPING_SPEC,
            SetTypingRequest { room_id: self.id.clone(), stopped: !is_typing },
        )
        .await
    }

    pub async fn mark_read(&self, message_id: &str) -> Result<()> {
        self.call(proto::CHAT_SERVICE_MARK_READ_SPEC, self.message(message_id)).await
    }

    /// A page before a message, or the newest for an empty id. Newest first; empty at the beginning.
    pub async fn before(&self, message_id: &str) -> Result<Vec<ChatMessage>> {
        self.history(HistoryRequest { before: message_id.into(), ..Default::default() }).await
    }

    /// A page after a message. Oldest first; empty at the end.
    pub async fn after(&self, message_id: &str) -> Result<Vec<ChatMessage>> {
        self.history(HistoryRequest { after: message_id.into(), ..Default::default() }).await
    }

    /// Reports a message's author to the moderators, with a copy of the messages around it.
    pub async fn report(&self, message_id: &str, reason: &str) -> Result<()> {
        let (room_id, client_id) = (self.id.clone(), self.actor.client_id());
        let request = ReportRequest {
            room_id,
            client_id,
            message_id: message_id.into(),
            reason: reason.into(),
            player_id: String::new(),
        };
        self.actor
            .call::<ReportResponse>(proto::SAFETY_SERVICE_REPORT_SPEC, request)
            .await
            .map(drop)
    }

    pub async fn members(&self) -> Result<Vec<Member>> {
        all_pages(|page_token| async {
            let request = ListMembersRequest { room_id: self.id.clone(), page_token };
            let page: ListMembersResponse =
                self.actor.call(proto::CHAT_SERVICE_LIST_MEMBERS_SPEC, request).await?;
            Ok((page.members, page.next_page_token))
        })
        .await
    }

    pub async fn invite(&self, player_id: &str) -> Result<()> {
        self.call(proto::CHAT_SERVICE_INVITE_SPEC, self.member(player_id)).await
    }

    /// Accepts an invitation to a group.
    pub async fn join(&self) -> Result<()> {
        self.call(proto::CHAT_SERVICE_JOIN_SPEC, RoomRequest { room_id: self.id.clone() }).await
    }

    /// Also declines an invitation.
    pub async fn leave(&self) -> Result<()> {
        self.call(proto::CHAT_SERVICE_LEAVE_SPEC, RoomRequest { room_id: self.id.clone() }).await
    }

    pub async fn kick(&self, player_id: &str) -> Result<()> {
        self.call(proto::CHAT_SERVICE_KICK_SPEC, self.member(player_id)).await
    }

    /// The role is `member`, `moderator` or `leader`.
    pub async fn set_role(&self, player_id: &str, role: &str) -> Result<()> {
        let request = RoomRoleRequest {
            room_id: self.id.clone(),
            player_id: player_id.into(),
            role: role.into(),
        };
        self.call(proto::CHAT_SERVICE_SET_ROLE_SPEC, request).await
    }

    pub async fn rename(&self, name: &str) -> Result<()> {
        self.call(
            proto::CHAT_SERVICE_RENAME_SPEC,
            RenameRoomRequest { room_id: self.id.clone(), name: name.into() },
        )
        .await
    }

    async fn history(&self, request: HistoryRequest) -> Result<Vec<ChatMessage>> {
        let mut request = HistoryRequest { room_id: self.id.clone(), ..request };
        loop {
            let page: HistoryResponse =
                self.actor.call(proto::CHAT_SERVICE_HISTORY_SPEC, request.clone()).await?;
            if !page.messages.is_empty() || page.next_page_token.is_empty() {
                return Ok(page.messages);
            }
            request.page_token = page.next_page_token;
        }
    }

    fn message(&self, message_id: &str) -> MessageRequest {
        MessageRequest { room_id: self.id.clone(), message_id: message_id.into() }
    }

    fn member(&self, player_id: &str) -> RoomMemberRequest {
        RoomMemberRequest { room_id: self.id.clone(), player_id: player_id.into() }
    }

    async fn call(&self, spec: Spec, request: impl Request) -> Result<()> {
        self.actor.call::<ChatResponse>(spec, request).await.map(drop)
    }
}
