//! Every call, and the function that answers it. The type of a function's second parameter says
//! who may call it.

use std::sync::Arc;

use guildhall_model::{Result, proto::*};

use crate::{
    Api, accounts,
    auth::{Admin, Anyone},
    friends, games, presence, topics,
    transport::Calls,
};

pub fn public(calls: Calls) -> Calls {
    calls
        .add(ACCOUNT_SERVICE_SIGN_IN_GUEST_SPEC, accounts::sign_in_guest)
        .add(ACCOUNT_SERVICE_SIGN_IN_EXTERNAL_SPEC, accounts::sign_in_external)
        .add(ACCOUNT_SERVICE_REFRESH_SPEC, accounts::refresh)
        .add(CLOCK_SERVICE_GET_TIME_SPEC, get_time)
        .add(FRIEND_SERVICE_REQUEST_SPEC, friends::request)
        .add(FRIEND_SERVICE_ACCEPT_SPEC, friends::accept)
        .add(FRIEND_SERVICE_REMOVE_SPEC, friends::remove)
        .add(FRIEND_SERVICE_BLOCK_SPEC, friends::block)
        .add(FRIEND_SERVICE_UNBLOCK_SPEC, friends::unblock)
        .add(FRIEND_SERVICE_LIST_SPEC, friends::list)
        .add(PRESENCE_SERVICE_SET_SPEC, presence::set)
        .add(TOPIC_SERVICE_PUBLISH_SPEC, topics::publish)
        .add(TOPIC_SERVICE_READ_SPEC, topics::read)
        .add(TOPIC_SERVICE_LINK_SPEC, topics::link)
        .add(TOPIC_SERVICE_UNLINK_SPEC, topics::unlink)
        .add(TOPIC_SERVICE_OPEN_SPEC, topics::open)
        .add(TOPIC_SERVICE_CLOSE_SPEC, topics::close)
}

pub fn admin(calls: Calls) -> Calls {
    calls
        .add(ADMIN_SERVICE_CREATE_GAME_SPEC, games::create)
        .add(ADMIN_SERVICE_GET_CLUSTER_STATUS_SPEC, get_cluster_status)
        .add(ADMIN_SERVICE_IMPORT_FRIENDS_SPEC, friends::import)
}

async fn get_time(api: Arc<Api>, _: Anyone, _: GetTimeRequest) -> Result<GetTimeResponse> {
    Ok(GetTimeResponse { server_time: api.env.now() })
}

async fn get_cluster_status(
    api: Arc<Api>,
    _: Admin,
    _: GetClusterStatusRequest,
) -> Result<ClusterStatus> {
    api.node.status().await
}
