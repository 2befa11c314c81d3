//! The calls about channels, and about the settings that any room can have.

use guildhall_model::{
    Result,
    proto::{self, *},
};

use crate::{GameServer, Player, RoomRef};

impl Player {
    /// Fetches the game's channels, in the order of their keys.
    pub async fn channels(&self) -> Result<Vec<Channel>> {
        let reply: ListChannelsResponse =
            self.call(proto::CHAT_SERVICE_LIST_CHANNELS_SPEC, ListChannelsRequest {}).await?;
        Ok(reply.channels)
    }

    /// Joins an instance of a channel, and returns its room. [`RoomRef::leave`] leaves it.
    ///
    /// Without an `instance`, the player gets the first that has a free seat. With one, the call
    /// fails with [`crate::Reason::Full`] if that has none.
    pub async fn join_channel(&self, channel_id: &str, instance: Option<u32>) -> Result<RoomRef> {
        let request =
            JoinChannelRequest { channel_id: channel_id.into(), instance: instance.unwrap_or(0) };
        let joined: JoinChannelResponse =
            self.call(proto::CHAT_SERVICE_JOIN_CHANNEL_SPEC, request).await?;
        Ok(self.room(&joined.room_id))
    }
}

impl GameServer {
    /// Creates or changes a channel, and returns the room of its first instance.
    ///
    /// The same key always gives the same channel. [`Self::delete_room`] deletes it.
    pub async fn put_channel(&self, channel: PutChannelRequest) -> Result<RoomRef> {
        let put: RoomResponse = self.call(proto::CHAT_SERVICE_PUT_CHANNEL_SPEC, channel).await?;
        Ok(self.room(&put.room_id))
    }

    /// Fetches the game's channels, in the order of their keys.
    pub async fn channels(&self) -> Result<Vec<Channel>> {
        let reply: ListChannelsResponse =
            self.call(proto::CHAT_SERVICE_LIST_CHANNELS_SPEC, ListChannelsRequest {}).await?;
        Ok(reply.channels)
    }
}

impl RoomRef {
    /// Sets the room's slow mode, its guard against repeated text, or both. The SDK fills in `room_id`.
    ///
    /// Those who moderate the room may do this. In a direct room, both players may.
    pub async fn configure(&self, changes: ConfigureRoomRequest) -> Result<()> {
        let request = ConfigureRoomRequest { room_id: self.id.clone(), ..changes };
        self.call(proto::CHAT_SERVICE_CONFIGURE_SPEC, request).await
    }

    /// Pins a message, or unpins it if `is_on` is false. A room can have ten pinned messages.
    ///
    /// Those who may call [`Self::configure`] may do this.
    pub async fn pin(&self, message_id: &str, is_on: bool) -> Result<()> {
        let request =
            PinRequest { room_id: self.id.clone(), message_id: message_id.into(), remove: !is_on };
        self.call(proto::CHAT_SERVICE_PIN_SPEC, request).await
    }

    /// Fetches the pinned messages. [`crate::Live::rooms`] has their ids, in each room's `settings`.
    pub async fn pinned(&self) -> Result<Vec<ChatMessage>> {
        let request = RoomRequest { room_id: self.id.clone() };
        let reply: HistoryResponse =
            self.actor.call(proto::CHAT_SERVICE_LIST_PINNED_SPEC, request).await?;
        Ok(reply.messages)
    }
}
